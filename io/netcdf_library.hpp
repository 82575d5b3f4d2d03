// What every user of NetCDF-C++4 needs.
#pragma once

#include <exception>
#include <filesystem>
#include <string>

namespace ferrel::detail {

/// Without the place in its own source, which the library puts on a second line.
inline std::string reason_of(const std::exception& error) {
  const std::string text = error.what();
  return text.substr(0, text.find('\n'));
}

/// Absolute and normal, because the library takes a path that looks like a URL for one. Links are followed in the
/// folder's name, since ".." leads elsewhere after one.
inline std::string local_name(const std::filesystem::path& path) {
  const std::filesystem::path whole = std::filesystem::absolute(path);
  std::error_code error;  // opening the file will say what is wrong
  const std::filesystem::path folder = std::filesystem::weakly_canonical(whole.parent_path(), error);
  return error ? whole.lexically_normal() : folder / whole.filename();
}

/// Of a file or a variable. One with no text is left out.
void put_attributes(const auto& owner, const auto& attributes) {
  for (const auto& [name, text] : attributes) {
    if (!text.empty()) owner.putAtt(name, text);
  }
}

}  // namespace ferrel::detail
