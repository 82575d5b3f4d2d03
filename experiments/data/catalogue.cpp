#include "experiments/data/catalogue.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "framework/error.hpp"

namespace ferrel::detail {
namespace {

constexpr CatalogueEntry entries[]{
#include <data_catalogue.inc>  // written by CMakeLists.txt
};

}  // namespace

std::vector<CatalogueEntry> catalogue(const std::string& group) {
  std::vector<CatalogueEntry> chosen;
  std::set<std::string_view> groups;
  for (const CatalogueEntry& entry : entries) {
    groups.insert(entry.group);
    if (group.empty() || entry.group == group) chosen.push_back(entry);
  }
  if (chosen.empty())
    throw InputError(fmt::format("there is no group of data '{}'. Give {}.", group, fmt::join(groups, " or ")));
  return chosen;
}

}  // namespace ferrel::detail
