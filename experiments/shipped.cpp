#include "experiments/shipped.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <map>

#include "experiments/embedded.hpp"
#include "experiments/extension.hpp"
#include "framework/error.hpp"
#include "framework/settings/faults.hpp"
#include "io/experiment_file.hpp"

namespace ferrel::detail {
namespace {

const std::map<std::string, std::string_view>& shipped_texts() {
  static const std::map<std::string, std::string_view> texts = embedded_files("yaml");
  return texts;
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
  const std::filesystem::path path = path_or_name;
  std::error_code ignored;
  const bool is_folder = std::filesystem::is_directory(path, ignored);
  if (is_folder && !shipped_texts().contains(path_or_name)) {
    throw InputError(
        fmt::format("{} is a folder. To repeat a run, give {}.", path_or_name, (path / "experiment.yaml").string()));
  }
  const bool is_file = !is_folder && (path.has_parent_path() || std::filesystem::exists(path, ignored));
  Setting experiment = is_file ? with_parents(read_experiment_file(path), path) : shipped_experiment(path_or_name);
  if (experiment.find("name") == nullptr) {
    experiment.entries.insert(experiment.entries.begin(),
                              {"name", Setting::scalar(path.stem().string(), path_or_name)});
  }
  return experiment;
}

}  // namespace ferrel::detail
