#include "plugins/library.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>

#include "plugins/cpp_plugin.hpp"
#include "plugins/foreign_component.hpp"
#include "plugins/python.hpp"

namespace ferrel::detail {
namespace {

template <class Function>
Function* find_symbol(void* library, const char* name) {
  return reinterpret_cast<Function*>(dlsym(library, name));
}

template <class Function>
Function* require_symbol(void* library, const char* name) {
  if (auto* function = find_symbol<Function>(library, name)) return function;
  throw InputError(fmt::format(
      "lacks the symbol {}. Define it with FERREL_PLUGIN, FERREL_CPP_PLUGIN or the Fortran module ferrel; see "
      "docs/plugins.md.",
      name));
}

/// All symbols are bound now, so that a missing one cannot end a run later.
void* open_library(const std::string& file) {
  if (void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL)) return library;
  std::string reason = dlerror();
  if (reason.starts_with(file + ": ")) reason.erase(0, file.size() + 2);
  const auto mentions = [&](const char* words) { return reason.find(words) != std::string::npos; };
  std::string fix = "It must be a shared library for this machine, and LD_LIBRARY_PATH must find those that it needs.";
  if (mentions("undefined symbol")) {
    fix = mentions("6ferrel") ? fmt::format("Build it again against this program: {}.", cpp_build())
                              : "Link it with the file or library that defines that symbol.";
  }
  throw InputError(fmt::format("cannot be loaded: {}. {}", reason, fix));
}

std::vector<ComponentType> c_types(void* library, const std::string& file) {
  const std::int32_t version = require_symbol<std::int32_t()>(library, "ferrel_plugin_version")();
  if (version < 1 || version > FERREL_PLUGIN_VERSION) {
    throw InputError(
        fmt::format("was built for version {} of the plugin interface, and this Ferrel's is {}. Build it against this "
                    "Ferrel's ferrel_plugin.h, or use a newer Ferrel.",
                    version, FERREL_PLUGIN_VERSION));
  }
  std::vector<ForeignType> given;
  Visit visit{.types = &given};
  visit.make(require_symbol<int(const FerrelCall*)>(library, "ferrel_plugin_register"), {});
  if (visit.error) throw InputError("failed to register: " + *visit.error);
  std::vector<ComponentType> types;
  for (const ForeignType& type : given) types.push_back(component_type_of(type, file));
  return types;
}

std::vector<ComponentType> cpp_types(void* library, std::string_view build) {
  if (build != cpp_build()) {
    throw InputError(
        fmt::format("was built for '{}', but this program is '{}'. Delete the plugin's build folder, in which CMake "
                    "remembers the other Ferrel, and build it again with this `ferrel` first on the PATH.",
                    build, cpp_build()));
  }
  auto* const add_types = require_symbol<void(Registry&)>(library, "ferrel_cpp_plugin_register");
  Registry registry;
  try {
    add_types(registry);
  } catch (const std::exception& error) {
    throw InputError(fmt::format("failed to register: {}", error.what()));
  }
  std::vector<ComponentType> types;
  for (const std::string& name : registry.types()) types.push_back(*registry.find(name));
  return types;
}

std::vector<ComponentType> library_types(const std::string& file) {
  void* library = open_library(file);
  auto* const build = find_symbol<const char*()>(library, "ferrel_cpp_plugin_build");
  return build != nullptr ? cpp_types(library, build()) : c_types(library, file);
}

void check_names(const std::vector<ComponentType>& types) {
  if (types.empty()) throw InputError("adds no type of component.");
  for (const ComponentType& entry : types) {
    const std::string& name = entry.type;
    if (!is_made_of(name, "_-") || name == "output")
      throw InputError(
          fmt::format("cannot name a type '{}'. Use letters, digits, '_' and '-', and not 'output'.", name));
    if (std::ranges::count(types, name, &ComponentType::type) > 1)
      throw InputError(fmt::format("adds the type '{}' twice.", name));
  }
}

}  // namespace

std::vector<ComponentType> load_plugin(const std::filesystem::path& file) {
  try {
    const KeptFloatMode kept;  // -ffast-math links start-up code that turns flush-to-zero on
    std::vector<ComponentType> types = file.extension() == ".py" ? python_types(file) : library_types(file);
    check_names(types);
    return types;
  } catch (const InputError& error) {
    throw InputError(fmt::format("the plugin {} {}", file.string(), error.what()));
  }
}

}  // namespace ferrel::detail
