#include "couplers/branch.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ferrel::detail {
namespace {

std::string shown(const Setting* setting) {
  constexpr std::size_t longest = 100;
  if (setting == nullptr) return "(none)";
  std::string text = to_string(*setting);
  if (text.size() <= longest) return text;
  const std::size_t cut = text.rfind(' ', longest);
  return cut == std::string::npos ? text : text.substr(0, cut) + " ...";
}

void compare(const std::string& key, const Setting* stored, const Setting* present, std::vector<std::string>& lines);

void compare_maps(const std::string& prefix, const Setting& stored, const Setting& present,
                  std::vector<std::string>& lines) {
  for (const auto& [key, value] : present.entries) compare(prefix + key, stored.find(key), &value, lines);
  for (const auto& [key, value] : stored.entries) {
    if (present.find(key) == nullptr) compare(prefix + key, &value, nullptr, lines);
  }
}

void compare(const std::string& key, const Setting* stored, const Setting* present, std::vector<std::string>& lines) {
  if (stored != nullptr && present != nullptr) {
    if (stored->is_map() && present->is_map()) return compare_maps(key + ".", *stored, *present, lines);
    if (*stored == *present) return;
  }
  lines.push_back(fmt::format("{}: {} -> {}", key, shown(stored), shown(present)));
}

/// The names in one experiment's list that the other's has, or lacks.
std::vector<std::string> names(const Setting& experiment, const char* list, const Setting& other, bool in_other) {
  std::vector<std::string> found;
  if (const Setting* entries = experiment.find(list)) {
    for (const Setting& entry : entries->items) {
      std::string name = text_at(entry, {"name"});
      if ((find_entry(other, list, name) != nullptr) == in_other) found.push_back(std::move(name));
    }
  }
  return found;
}

void compare_lists(const char* list, const Setting& stored, const Setting& present, std::vector<std::string>& lines) {
  const std::vector<std::string> shared = names(present, list, stored, true);
  for (const std::string& name : shared) {
    const Setting& before = *find_entry(stored, list, name);
    const Setting& now = *find_entry(present, list, name);
    if (text_at(before, {"type"}) == text_at(now, {"type"})) {
      compare_maps(name + ".", before, now, lines);
    } else {
      compare(name + ".type", before.find("type"), now.find("type"), lines);
    }
  }
  for (const std::string& name : names(present, list, stored, false))
    lines.push_back(fmt::format("{}: {} is new", list, name));
  for (const std::string& name : names(stored, list, present, false))
    lines.push_back(fmt::format("{}: {} is gone", list, name));
  if (const std::vector<std::string> order = names(stored, list, present, true); order != shared)
    lines.push_back(fmt::format("order of {}: {} -> {}", list, fmt::join(order, ", "), fmt::join(shared, ", ")));
}

}  // namespace

std::vector<std::string> differences(const Setting& stored, const Setting& present) {
  const auto without_lists = [](Setting experiment) {
    experiment.erase("components");
    experiment.erase("output");
    return experiment;
  };
  std::vector<std::string> lines;
  compare_maps("", without_lists(stored), without_lists(present), lines);
  compare_lists("components", stored, present, lines);
  compare_lists("output", stored, present, lines);
  return lines;
}

const Setting* find_entry(const Setting& experiment, std::string_view list, const std::string& name) {
  const Setting* entries = experiment.find(list);
  if (entries == nullptr) return nullptr;
  const auto found =
      std::ranges::find(entries->items, name, [](const Setting& entry) { return text_at(entry, {"name"}); });
  return found == entries->items.end() ? nullptr : &*found;
}

std::string text_at(const Setting& setting, std::initializer_list<std::string_view> path) {
  const Setting* found = &setting;
  for (const std::string_view key : path) {
    found = found->find(key);
    if (found == nullptr) return "";
  }
  return found->text;
}

}  // namespace ferrel::detail
