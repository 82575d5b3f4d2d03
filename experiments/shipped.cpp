#include "experiments/shipped.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <map>
#include <optional>

#include "experiments/embedded.hpp"
#include "experiments/extension.hpp"
#include "experiments/how.hpp"
#include "framework/error.hpp"
#include "framework/settings/faults.hpp"
#include "io/experiment_file.hpp"

namespace ferrel::detail {
namespace {

namespace fs = std::filesystem;

const std::map<std::string, std::string_view>& shipped_texts() {
  static const std::map<std::string, std::string_view> texts = embedded_files("yaml");
  return texts;
}

/// What a path that is no file may be short for: one with a suffix, a run's experiment, or that of `new component`.
std::optional<fs::path> file_meant_by(const fs::path& path) {
  const std::string name = (path / "").parent_path().filename().string();
  std::error_code ignored;
  for (const fs::path& file : {fs::path(path.string() + ".yaml"), fs::path(path.string() + ".yml"),
                               path / "experiment.yaml", path / (name + ".yaml")}) {
    if (fs::is_regular_file(file, ignored)) return file;
  }
  return std::nullopt;
}

void refuse_other_things(const fs::path& path, const std::optional<fs::path>& meant) {
  const auto refuse = [&](std::string_view what) { throw InputError(fmt::format("{} {}", path.string(), what)); };
  const std::string advice = meant ? fmt::format("Did you mean '{}'?", meant->string()) : "Give a YAML file.";
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) refuse("is a folder. " + advice);
  if (meant) refuse("does not exist. " + advice);
  if (path.extension() == ".py" || path.extension() == ".so")
    refuse("is not an experiment. Give the YAML file that lists it under 'plugins'.");
  if (path.extension() == ".h5") refuse("is not an experiment. Give a YAML file, and the checkpoint with --restart.");
}

}  // namespace

std::vector<std::string> shipped_experiments() {
  std::vector<std::string> names;
  for (const auto& [name, text] : shipped_texts()) names.push_back(name);
  return names;
}

Setting shipped_experiment(const std::string& name) {
  if (!shipped_texts().contains(name)) {
    throw InputError(fmt::format("'{}' is neither a file nor a shipped experiment ({}).{}", name,
                                 fmt::join(shipped_experiments(), ", "), did_you_mean(name, shipped_experiments())));
  }
  return parse_yaml(shipped_texts().at(name), "shipped " + name + ".yaml");
}

Setting load_experiment(const std::string& path_or_name) {
  const fs::path path = path_or_name;
  std::error_code ignored;
  const bool is_file = fs::exists(path, ignored) && !fs::is_directory(path, ignored);
  const bool is_shipped = !is_file && shipped_texts().contains(path_or_name);
  const std::optional<fs::path> meant = is_file ? std::nullopt : file_meant_by(path);
  if (is_shipped && meant && !meant->has_parent_path() && program_ranks().rank() == 0)
    fmt::print(stderr, "warning: '{}' is the shipped experiment, and not {}.\n", path_or_name, meant->string());
  if (!is_shipped) refuse_other_things(path, meant);
  Setting experiment = is_file || path.has_parent_path() ? with_parents(read_experiment_file(path), path)
                                                         : shipped_experiment(path_or_name);
  if (experiment.find("name") == nullptr) {
    experiment.entries.insert(experiment.entries.begin(),
                              {"name", Setting::scalar(path.stem().string(), path_or_name)});
  }
  return experiment;
}

}  // namespace ferrel::detail
