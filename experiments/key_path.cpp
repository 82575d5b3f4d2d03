#include "experiments/key_path.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/trim.hpp>

#include "couplers/branch.hpp"
#include "framework/component/supplier.hpp"

namespace ferrel::detail {
namespace {

constexpr std::size_t longest_path = 16;
constexpr std::array<std::string_view, 3> maps_at_top{"planet", "initial", "levels"};

}  // namespace

KeyPath split_key(std::string_view key) {
  KeyPath path(1);
  for (const char letter : key) {
    if (letter == '.') {
      path.emplace_back();
    } else {
      path.back() += letter;
    }
  }
  for (std::string& part : path) boost::trim(part);
  return path.size() > longest_path || std::ranges::count(path, "") > 0 ? KeyPath{} : path;
}

std::string key_of(std::string_view assignment) {
  return fmt::format("{}", fmt::join(split_key(assignment.substr(0, assignment.find('='))), "."));
}

std::string entry_name(const Setting& entry, const Registry& registry) {
  if (const Setting* name = entry.find("name")) return name->text;
  const ComponentType* type = registry.find(text_at(entry, {"type"}));
  return type != nullptr ? default_name(*type, entry) : text_at(entry, {"type"});
}

Setting& find_listed(Setting& experiment, const std::vector<std::string>& lists, const std::string& wanted,
                     const Registry& registry) {
  std::vector<std::string> names;
  std::vector<Setting*> of_type;
  for (const std::string& key : lists) {
    Setting* list = experiment.find(key);
    if (list == nullptr) continue;
    for (Setting& entry : list->items) {
      if (!entry.is_map()) continue;
      names.push_back(entry_name(entry, registry));
      if (names.back() == wanted) return entry;
      if (text_at(entry, {"type"}) == wanted) of_type.push_back(&entry);
    }
  }
  if (of_type.size() == 1) return *of_type.front();
  if (lists.size() > 1) names.insert(names.end(), {"planet", "checkpoint"});
  if (names.empty()) throw InputError(fmt::format("nothing is named '{}', since '{}' is empty.", wanted, lists[0]));
  throw InputError(fmt::format("nothing is named '{}'; the names are {}.{}", wanted, fmt::join(names, ", "),
                               did_you_mean(wanted, names)));
}

Setting* take_listed(Setting& experiment, KeyPath& path, const Registry& registry) {
  const std::string head = path.front();
  const bool is_named_so = find_entry(experiment, "output", head) != nullptr;
  if (path.size() == 1 || (head == "checkpoint" && !is_named_so) || std::ranges::count(maps_at_top, head) > 0)
    return nullptr;
  std::vector<std::string> lists{"components", "output"};
  if (std::ranges::count(lists, head) > 0 && (path.size() > 2 || !is_named_so)) {
    lists = {head};
    path.erase(path.begin());
  }
  Setting& entry = find_listed(experiment, lists, path.front(), registry);
  path.erase(path.begin());
  return &entry;
}

}  // namespace ferrel::detail
