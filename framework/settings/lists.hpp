#pragma once

// Wherever a list is wanted, one value stands for a list of one.

#include <string>
#include <string_view>
#include <vector>

#include "framework/settings/options.hpp"

namespace ferrel::detail {

std::vector<Setting> items_of(const Setting& setting);

/// The 1 to 1,000 plain values that were given for a key. For anything else it gives none, and reports that the key
/// needs what `wanted` says: "a list of names, such as [ta, ps]".
std::vector<std::string> read_texts(Options& options, std::string_view key, const Setting& given,
                                    std::string_view wanted);

}  // namespace ferrel::detail
