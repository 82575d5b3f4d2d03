#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace ferrel::detail {

/// A file that belongs in the data folder.
struct CatalogueEntry {
  std::string_view group;
  std::size_t bytes;
  std::string_view sha256;
  std::string_view address;  ///< Of the original.

  std::string name() const { return std::string(address.substr(address.rfind('/') + 1)); }
};

/// The files of catalogue.txt in that group, or all if it is empty. Throws InputError if there is no such group.
std::vector<CatalogueEntry> catalogue(const std::string& group);

}  // namespace ferrel::detail
