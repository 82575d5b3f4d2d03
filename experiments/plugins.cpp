#include "experiments/plugins.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <set>
#include <sstream>

#include "couplers/branch.hpp"
#include "experiments/builtin.hpp"
#include "experiments/how.hpp"
#include "experiments/key_path.hpp"
#include "experiments/overrides.hpp"
#include "framework/component/input_file.hpp"
#include "framework/settings/lists.hpp"
#include "plugins/library.hpp"
#include "plugins/python.hpp"

namespace ferrel::detail {
namespace {

namespace fs = std::filesystem;

constexpr const char* path_variable = "FERREL_PLUGIN_PATH";

/// `plugins.depth=3` is for a component of that name.
bool sets_plugins(const std::string& assignment) { return key_of(assignment) == "plugins"; }

std::vector<Setting> take_names(Setting& experiment, std::vector<std::string>& assignments,
                                const std::vector<std::string>& swept, Faults& faults) {
  std::vector<std::string> ours;
  std::ranges::copy_if(assignments, std::back_inserter(ours), sets_plugins);
  std::erase_if(assignments, sets_plugins);
  apply_overrides(experiment, ours, Registry{}, faults, swept);
  if (experiment.find("plugins") == nullptr) return {};
  const Setting given = *experiment.find("plugins");
  experiment.erase("plugins");
  const std::vector<Setting> names = items_of(given);
  if (std::ranges::all_of(names, &Setting::is_scalar)) return names;
  faults.add(given.where, "'plugins' must be a list of files, such as [build/drag.so].");
  return {};
}

/// Each entry of the path is a library, or a folder of them.
std::vector<fs::path> libraries_in(const std::string& path, Faults& faults) {
  std::vector<fs::path> files;
  std::istringstream entries(path);
  for (std::string entry; std::getline(entries, entry, ':');) {
    std::error_code error;
    if (entry.empty()) continue;  // never the working folder
    if (fs::is_regular_file(entry, error)) {
      files.push_back(fs::absolute(entry));
      continue;
    }
    std::set<fs::path> found;
    for (const fs::directory_entry& file : fs::directory_iterator(fs::absolute(entry), error)) {
      if (file.path().extension() == ".so") found.insert(file.path());
    }
    if (error) faults.add(path_variable, fmt::format("cannot read '{}': {}.", entry, error.message()));
    files.insert(files.end(), found.begin(), found.end());
  }
  return files;
}

class Loader {
 public:
  explicit Loader(Plugins& plugins) : plugins_(plugins) {}

  /// The listed ones come first, and their types beat those of the path.
  void load(const InputFile& file, bool is_listed) {
    std::error_code ignored;
    if (std::ranges::any_of(loaded_, [&](const fs::path& other) { return fs::equivalent(other, file.path, ignored); }))
      return;
    loaded_.push_back(file.path);
    if (is_listed) plugins_.listed.push_back(file.pinned);
    const std::vector<ComponentType> types = load_plugin(file.path);
    // All of such a library is passed over: pinned beside the other, it would clash.
    const auto is_beaten = [&](const ComponentType& entry) {
      const auto other = plugins_.origins.find(entry.type);
      return !is_listed && other != plugins_.origins.end() && other->second.is_listed;
    };
    if (std::ranges::any_of(types, is_beaten)) return;
    for (const ComponentType& type : types) {
      const Plugins::Origin origin{file.pinned, is_listed, plugins_.registry.find(type.type) != nullptr};
      if (const auto [other, is_new] = plugins_.origins.try_emplace(type.type, origin); !is_new) {
        throw InputError(fmt::format("the plugins {} and {} both add the type '{}'. Remove one.", other->second.pinned,
                                     file.pinned, type.type));
      }
      plugins_.registry.add(type);
    }
  }

 private:
  Plugins& plugins_;
  std::vector<fs::path> loaded_;
};

std::set<std::string> types_in(const Setting& resolved) {
  std::set<std::string> types;
  for (const Setting& entry : resolved.find("components")->items) types.insert(text_at(entry, {"type"}));
  return types;
}

}  // namespace

Setting Plugins::pinned(const Setting& resolved) const {
  std::vector<std::string> files = listed;
  for (const std::string& type : types_in(resolved)) {
    if (origins.contains(type) && std::ranges::count(files, origins.at(type).pinned) == 0)
      files.push_back(origins.at(type).pinned);
  }
  Setting list = Setting::list();
  for (const std::string& file : files) list.items.push_back(Setting::scalar(file));
  return list;
}

std::vector<std::string> Plugins::warnings(const Setting& resolved) const {
  std::vector<std::string> lines;
  for (const std::string& type : types_in(resolved)) {
    if (origins.contains(type) && origins.at(type).replaces_built_in)
      lines.push_back(fmt::format("The plugin {} replaces the built-in type {}.", origins.at(type).pinned, type));
  }
  return lines;
}

Plugins take_plugins(Setting& experiment, std::vector<std::string>& assignments,
                     const std::vector<std::string>& swept) {
  const Communicator& ranks = program_ranks();
  const char* variable = std::getenv(path_variable);
  const std::string path = ranks.broadcast(variable != nullptr ? variable : "");  // a launcher may not pass it on
  Plugins plugins{builtin_registry()};
  ranks.together([&] {
    Faults faults;
    Loader loader(plugins);
    const auto attempt = [&](const std::string& where, const std::function<void()>& work) {
      try {
        work();
      } catch (const InputError& error) {
        faults.add(where, (ranks.rank() > 0 ? fmt::format("on rank {}, ", ranks.rank()) : "") + error.what());
      }
    };
    for (const Setting& name : take_names(experiment, assignments, swept, faults)) {
      attempt(name.where, [&] { loader.load(find_input_file(name.text, name.where, builtin_services()), true); });
    }
    for (const fs::path& file : libraries_in(path, faults)) {
      attempt(path_variable, [&] { loader.load(find_input_file(file, "", {}), false); });
    }
    for (const ComponentType& type : script_types()) attempt("", [&] { plugins.registry.add(type); });
    faults.throw_if_any();
  });
  return plugins;
}

}  // namespace ferrel::detail
