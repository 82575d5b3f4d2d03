// `ferrel new`: writes the files of a folder of experiments/templates, with @NAME@ filled in.

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cerrno>
#include <cstdio>
#include <filesystem>

#include "experiments/builtin.hpp"
#include "experiments/commands.hpp"
#include "experiments/embedded.hpp"
#include "experiments/how.hpp"
#include "experiments/reference/schema.hpp"
#include "experiments/shipped.hpp"

namespace ferrel::detail {
namespace {

namespace fs = std::filesystem;

constexpr const char* schema_file = "ferrel.schema.json";  // as the templates name it
constexpr std::size_t longest_name = 64;
const std::string small_letters = "abcdefghijklmnopqrstuvwxyz";
const std::string digits = "0123456789";

void require_one_of(const std::string& what, const std::string& word, const std::vector<std::string>& choices) {
  if (std::ranges::count(choices, word) > 0) return;
  throw InputError(fmt::format("{} is '{}', and must be one of: {}.{}", what, word, fmt::join(choices, ", "),
                               did_you_mean(word, choices)));
}

/// A name goes into files' names, commands and code, so it is one that needs no quotes in any of them.
void require_plain(const std::string& name, const std::string& first, const std::string& later, const char* advice) {
  if (name.size() <= longest_name && name.find_first_of(first) == 0 &&
      name.find_first_not_of(first + later) == std::string::npos) {
    return;
  }
  throw InputError(fmt::format("'{}' cannot be the name. Use up to {} {}. The files go in the working folder.", name,
                               longest_name, advice));
}

/// A component is named after its type, and so stands beside the roles, the top-level keys and YAML's words.
void require_unused(const std::string& name, const Catalogue& catalogue) {
  const auto is_type = [&](const TypeDescription& other) {
    return other.type->type == name || other.type->role.name == name;
  };
  const auto is_key = [&](const Key& key) { return key.description.key == name; };
  const bool is_reserved = name == "coupler" || name == "null" || name == "true" || name == "false";
  if (is_reserved || std::ranges::any_of(catalogue.types, is_type) || std::ranges::any_of(catalogue.top, is_key))
    throw InputError(fmt::format("'{0}' already has a meaning in experiments. Choose another, such as my_{0}.", name));
}

/// False if there is something of that name. The file is whole, or else absent.
bool create(const fs::path& path, std::string_view text) {
  std::FILE* file = std::fopen(path.c_str(), "wx");
  if (file == nullptr && errno == EEXIST) return false;
  const bool is_written = file != nullptr && std::fwrite(text.data(), 1, text.size(), file) == text.size();
  if (file != nullptr && std::fclose(file) == 0 && is_written) {
    fmt::print("wrote {}\n", path.string());
    return true;
  }
  const std::string reason = std::generic_category().message(errno);
  if (file != nullptr) fs::remove(path);
  throw RunError(fmt::format("cannot write {}: {}.", path.string(), reason));
}

InputError taken(const std::string& file) {
  return InputError(fmt::format("{} already exists, and is left as it is. Choose another name.", file));
}

std::string filled(std::string_view text, const std::string& name) {
  return boost::replace_all_copy(std::string(text), "@NAME@", name);
}

void new_experiment(std::string name, const std::string& shipped, const Catalogue& catalogue) {
  require_one_of("--from", shipped, shipped_experiments());
  const std::string suffix = name.ends_with(".yml") ? ".yml" : ".yaml";
  if (name.ends_with(suffix)) name.resize(name.size() - suffix.size());
  require_plain(name, small_letters + "ABCDEFGHIJKLMNOPQRSTUVWXYZ" + digits, "_-.",
                "letters, digits, '_', '-' and '.', as in warm-sea");

  const std::string file = name + suffix;
  std::string text = filled(embedded_files("templates/experiment").at("NAME.yaml"), file);
  text += embedded_files("yaml").at(shipped);
  boost::replace_first(text, "\nname: " + shipped + "\n", "\n");  // the file's name serves, also for a copy
  if (!create(file, text)) throw taken(file);
  if (!create(schema_file, schema_text(catalogue)))
    fmt::print("kept {0}; to renew it: ferrel schema > {0}\n", schema_file);
  fmt::print("\nNext:\n  ferrel run {}\n", file);
}

void new_component(const std::string& name, const std::string& language, const Catalogue& catalogue) {
  require_one_of("--language", language, {"cpp", "python"});
  require_plain(name, small_letters, digits + "_", "small letters, digits and '_', from a letter, as in my_drag");
  require_unused(name, catalogue);

  const fs::path folder = name;
  std::error_code error;
  if (!fs::create_directory(folder, error)) {
    if (!error || error == std::errc::file_exists) throw taken(name);
    throw RunError(fmt::format("cannot make the folder {}: {}.", name, error.message()));
  }
  const std::string plugin = language == "cpp" ? "build/" + name + ".so" : name + ".py";
  auto files = embedded_files("templates/" + language);
  files.merge(embedded_files("templates/component"));
  for (const auto& [file, text] : files) {
    create(folder / boost::replace_first_copy(file, "NAME", name),
           boost::replace_all_copy(filled(text, name), "@PLUGIN@", plugin));
  }
  create(folder / schema_file, schema_text(catalogue));
  fmt::print("\nNext:\n  cd {0}\n{1}  ferrel run {0}.yaml\n  ferrel verify {0} --set plugins={2}\n", name,
             language == "cpp" ? "  cmake -B build && cmake --build build\n" : "", plugin);
}

}  // namespace

void new_command(const Arguments& arguments) {
  CommandLine line("new",
                   "Writes a starting point that runs, and replaces nothing. KIND is one of:\n"
                   "  experiment  NAME.yaml, a copy of a shipped experiment\n"
                   "  component   the folder NAME, with a plugin and an experiment that uses it");
  line.positional("KIND")
      .positional("NAME")
      .option("from", "SHIPPED", "the experiment to copy (default: aquaplanet)")
      .option("language", "NAME", "of the component: cpp (the default) or python");
  if (!line.parse(arguments)) return;
  require_one_rank("new");
  const std::string kind = *line.text("KIND"), name = *line.text("NAME");
  require_one_of("KIND", kind, {"experiment", "component"});
  if (const char* other = kind == "experiment" ? "language" : "from"; line.has(other))
    throw InputError(fmt::format("--{} has no meaning for a new {}. Remove it.", other, kind));

  const Registry registry = builtin_registry();
  const Catalogue catalogue = catalogue_of(registry);
  if (kind == "experiment") return new_experiment(name, line.text("from").value_or("aquaplanet"), catalogue);
  new_component(name, line.text("language").value_or("cpp"), catalogue);
}

}  // namespace ferrel::detail
