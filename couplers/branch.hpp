#pragma once

// How the experiment of a restart differs from the stored one.

#include <string>
#include <string_view>
#include <vector>

#include "framework/settings/setting.hpp"

namespace ferrel::detail {

/// A line for each difference between two `Moment::experiment`s, such as "gases.co2: 0.0004 -> 0.00056".
std::vector<std::string> differences(const Setting& stored, const Setting& present);

/// The entry of that name under "components" or "output", or null.
const Setting* find_entry(const Setting& experiment, std::string_view list, const std::string& name);

/// The text at a path of keys; empty if there is none.
std::string text_at(const Setting& setting, std::initializer_list<std::string_view> path);

}  // namespace ferrel::detail
