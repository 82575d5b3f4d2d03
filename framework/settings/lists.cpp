#include "framework/settings/lists.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace ferrel::detail {

std::vector<Setting> items_of(const Setting& setting) {
  return setting.is_list() ? setting.items : std::vector{setting};
}

std::vector<std::string> read_texts(Options& options, std::string_view key, const Setting& given,
                                    std::string_view wanted) {
  constexpr std::size_t most_texts = 1000;
  const std::vector<Setting> items = items_of(given);
  std::vector<std::string> texts;
  if (items.empty() || !std::ranges::all_of(items, &Setting::is_scalar)) {
    options.fault(key, fmt::format("needs {}.", wanted));
  } else if (items.size() > most_texts) {
    options.fault(key, fmt::format("the list has {} entries; the limit is {}.", items.size(), most_texts));
  } else {
    std::ranges::transform(items, std::back_inserter(texts), &Setting::text);
  }
  return texts;
}

}  // namespace ferrel::detail
