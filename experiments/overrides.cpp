#include "experiments/overrides.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "couplers/branch.hpp"
#include "couplers/model.hpp"
#include "framework/component/supplier.hpp"
#include "io/experiment_file.hpp"

namespace ferrel::detail {
namespace {

constexpr std::size_t longest_path = 16;
constexpr std::array<std::string_view, 6> framework_keys{"type", "name", "every", "resolution", "lag", "ranks"};
constexpr std::array<std::string_view, 3> maps_at_top{"planet", "initial", "levels"};

std::string text_of(const Setting& map, std::string_view key) {
  const Setting* value = map.find(key);
  return value == nullptr ? "" : value->text;
}

std::vector<std::string> split_at_dots(std::string_view key) {
  std::vector<std::string> path(1);
  for (const char letter : key) {
    if (letter == '.') {
      path.emplace_back();
    } else if (letter != ' ') {
      path.back() += letter;
    }
  }
  return path;
}

void mark(Setting& setting, const std::string& where) {
  setting.where = where;
  for (Setting& item : setting.items) mark(item, where);
  for (Setting::Entry& entry : setting.entries) mark(entry.second, where);
}

/// The component or stream with a name, or else the one component of that type.
Setting& find_listed(Setting& experiment, const std::string& wanted, const Registry& registry) {
  std::vector<std::string> names;
  std::vector<Setting*> of_type;
  for (const char* key : {"components", "output"}) {
    Setting* list = experiment.find(key);
    if (list == nullptr) continue;
    for (Setting& entry : list->items) {
      const ComponentType* type = registry.find(text_of(entry, "type"));
      names.push_back(entry.find("name") == nullptr && type != nullptr ? default_name(*type, entry)
                                                                       : text_of(entry, "name"));
      if (names.back() == wanted) return entry;
      if (text_of(entry, "type") == wanted) of_type.push_back(&entry);
    }
  }
  if (of_type.size() == 1) return *of_type.front();
  names.insert(names.end(), {"planet", "checkpoint"});
  throw InputError(fmt::format("nothing is named '{}'; the names are {}.{}", wanted, fmt::join(names, ", "),
                               did_you_mean(wanted, names)));
}

/// What was itself given by --set stays, and so becomes an error.
void drop_foreign_options(Setting& component, const Registry& registry, Faults& faults) {
  const Setting given_type = *component.find("type");
  const ComponentType* type = registry.find(given_type.text);
  if (type == nullptr) return;
  const std::vector<OptionDescription> options = describe(*type, registry).options;
  std::erase_if(component.entries, [&](const Setting::Entry& entry) {
    const auto& [key, value] = entry;
    if (value.where.starts_with("--set") || std::ranges::count(framework_keys, key) > 0) return false;
    if (std::ranges::count(options, key, &OptionDescription::key) > 0) return false;
    faults.warn(given_type.where,
                fmt::format("dropped '{}: {}', since {} has no such option.", key, to_string(value), type->type));
    return true;
  });
}

void apply(Setting& experiment, const std::string& assignment, const Registry& registry, Faults& faults) {
  const std::size_t equals = assignment.find('=');
  const std::vector<std::string> path = split_at_dots(assignment.substr(0, equals));
  const std::size_t value_start = assignment.find_first_not_of(' ', equals + 1);
  if (equals == std::string::npos || value_start == std::string::npos || path.size() > longest_path ||
      std::ranges::count(path, "") > 0) {
    throw InputError("write KEY=VALUE, such as resolution=200km or radiation.type=gray.");
  }
  const std::string text = assignment.substr(value_start);
  Setting value = text.find_first_of("[{\"'") == 0 ? parse_yaml(text, "the value") : Setting::scalar(text);
  mark(value, "--set " + assignment);

  const bool is_schedule = path[0] == "checkpoint" && find_entry(experiment, "output", path[0]) == nullptr;
  const bool is_listed = path.size() > 1 && !is_schedule && std::ranges::count(maps_at_top, path[0]) == 0;
  Setting* parent = is_listed ? &find_listed(experiment, path[0], registry) : &experiment;
  for (std::size_t i = is_listed ? 1 : 0; i + 1 < path.size(); ++i) {
    parent =
        parent->find(path[i]) != nullptr ? parent->find(path[i]) : &parent->set(path[i], Setting::map({}, value.where));
    if (!parent->is_map())
      throw InputError(fmt::format("'{0}' has no keys inside it. Give all of it: {0}=...", path[i]));
  }
  parent->set(path.back(), std::move(value));
  if (is_listed && path.size() == 2 && path[1] == "type") drop_foreign_options(*parent, registry, faults);
}

}  // namespace

void apply_overrides(Setting& experiment, const std::vector<std::string>& assignments, const Registry& registry,
                     Faults& faults) {
  for (const std::string& assignment : assignments) {
    try {
      apply(experiment, assignment, registry, faults);
    } catch (const InputError& error) {
      faults.add("--set " + assignment, error.what());
    }
  }
}

}  // namespace ferrel::detail
