#pragma once

#include <string>
#include <string_view>

namespace ferrel::detail {

/// The files of page/ as one HTML document around the JSON that they draw.
std::string page_around(std::string_view json);

}  // namespace ferrel::detail
