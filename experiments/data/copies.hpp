#pragma once

// Copies of the catalogue's files: reading one that is right, and storing it.

#include <filesystem>
#include <string>
#include <string_view>

#include "experiments/data/catalogue.hpp"

namespace ferrel::detail {

bool is_web_address(std::string_view place);

/// The bytes of a local file or a web address. Throws RunError, with the reason alone, unless they are the entry's.
std::string read_copy(const CatalogueEntry& entry, const std::string& place);

/// Writes under another name and renames, so a failure, which is a RunError, leaves `file` as it was.
void store_copy(const std::filesystem::path& file, std::string_view bytes);

}  // namespace ferrel::detail
