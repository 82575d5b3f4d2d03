#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace ferrel::detail {

/// Is kept free, so that the framework can add keys under it without taking a name from anybody's component.
inline constexpr std::string_view reserved_key = "coupling";

/// Whether a key of a component's entry is the framework's, and so no option of the component.
inline bool is_framework_key(std::string_view key) {
  constexpr std::array<std::string_view, 7> keys{"type", "name", "every", "resolution", "ranks", "lag", reserved_key};
  return std::ranges::count(keys, key) > 0;
}

}  // namespace ferrel::detail
