#pragma once

// What reports add to a run folder.

#include <string_view>

namespace ferrel::detail {

inline constexpr std::string_view wiring_file = "wiring.json";
inline constexpr std::string_view report_file = "report.html";
inline constexpr std::string_view comparison_file = "comparison.html";

}  // namespace ferrel::detail
