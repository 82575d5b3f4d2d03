#pragma once

#include <map>
#include <string>
#include <vector>

#include "framework/component/registry.hpp"
#include "framework/settings/setting.hpp"

namespace ferrel::detail {

/// The built-in types and those of the plugins that were asked for.
struct Plugins {
  struct Origin {
    std::string pinned;  ///< The library's name, as it is to be saved.
    bool is_listed;      ///< By `plugins`, and not only in FERREL_PLUGIN_PATH.
    bool replaces_built_in;
  };

  Registry registry;
  std::map<std::string, Origin> origins;  ///< By type.
  std::vector<std::string> listed;        ///< As they are to be saved.

  /// The value of `plugins` with which a resolved experiment runs again, whatever FERREL_PLUGIN_PATH is.
  Setting pinned(const Setting& resolved) const;
  /// Of each built-in type that a plugin stands in for in a resolved experiment.
  std::vector<std::string> warnings(const Setting& resolved) const;
};

/// Takes `plugins` out of an experiment and out of the assignments of --set, and loads those libraries and the ones in
/// FERREL_PLUGIN_PATH. All ranks of the job call it, and all throw one InputError if any cannot. `swept` is as for
/// `apply_overrides`.
///
/// A model never sees the key, so no checkpoint holds it. Never give it an experiment that the user did not name.
Plugins take_plugins(Setting& experiment, std::vector<std::string>& assignments,
                     const std::vector<std::string>& swept = {});

}  // namespace ferrel::detail
