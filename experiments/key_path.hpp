#pragma once

// The dotted keys by which --set and `remove` name a part of an experiment.

#include <string>
#include <string_view>
#include <vector>

#include "framework/component/registry.hpp"
#include "framework/settings/setting.hpp"

namespace ferrel::detail {

using KeyPath = std::vector<std::string>;

/// Empty if the key has an empty part, or too many.
KeyPath split_key(std::string_view key);

/// The key of KEY=VALUE, with no blanks around its parts.
std::string key_of(std::string_view assignment);

/// Of a component or stream: its `name`, or else what its type gives it.
std::string entry_name(const Setting& entry, const Registry& registry);

/// The entry with a name, or else the only one of that type, in the first of the lists that has one. Throws InputError.
Setting& find_listed(Setting& experiment, const std::vector<std::string>& lists, const std::string& wanted,
                     const Registry& registry);

/// If a path leads into a component or a stream, returns that and drops the part that names it: "radiation", or
/// "output.daily". Otherwise null. Throws InputError.
Setting* take_listed(Setting& experiment, KeyPath& path, const Registry& registry);

}  // namespace ferrel::detail
