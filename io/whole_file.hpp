#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace ferrel::detail {

/// Writes a draft, whose name is the file's with an ending, and renames it once it is on the disk. A failure, which is
/// a std::system_error, leaves no draft, and `file` as it was.
void write_whole_file(const std::filesystem::path& file, std::string_view bytes, const std::string& ending = ".part");

}  // namespace ferrel::detail
