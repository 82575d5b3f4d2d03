#pragma once

#include <map>
#include <string>
#include <string_view>

namespace ferrel::detail {

/// The files of yaml, report/page or a folder of templates, under experiments, which are part of the program. Each is
/// named without its last suffix.
std::map<std::string, std::string_view> embedded_files(std::string_view folder);

}  // namespace ferrel::detail
