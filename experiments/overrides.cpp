#include "experiments/overrides.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>

#include "couplers/model.hpp"
#include "experiments/key_path.hpp"
#include "framework/component/framework_keys.hpp"
#include "io/experiment_file.hpp"

namespace ferrel::detail {
namespace {

void mark(Setting& setting, const std::string& where) {
  setting.where = where;
  for (Setting& item : setting.items) mark(item, where);
  for (Setting::Entry& entry : setting.entries) mark(entry.second, where);
}

/// What was itself given by --set stays, and so becomes an error.
void drop_foreign_options(Setting& component, const Registry& registry, Faults& faults) {
  const Setting given_type = *component.find("type");
  const ComponentType* type = registry.find(given_type.text);
  if (type == nullptr) return;
  const std::vector<OptionDescription> options = describe(*type, registry).options;
  std::erase_if(component.entries, [&](const Setting::Entry& entry) {
    const auto& [key, value] = entry;
    if (is_override(value) || is_framework_key(key)) return false;
    if (std::ranges::count(options, key, &OptionDescription::key) > 0) return false;
    faults.warn(given_type.where,
                fmt::format("dropped '{}: {}', since {} has no such option.", key, to_string(value), type->type));
    return true;
  });
}

/// A map with a `type` or a `file` is plainly meant as a whole.
void warn_of_lost_keys(const Setting& before, const Setting& now, const std::string& key, Faults& faults) {
  if (now.entries.empty() || now.find("type") != nullptr || now.find("file") != nullptr) return;
  std::vector<std::string> lost;
  for (const Setting::Entry& entry : before.entries) {
    if (now.find(entry.first) == nullptr) lost.push_back(entry.first);
  }
  if (lost.empty()) return;
  faults.warn(
      now.where,
      fmt::format("this replaces the whole map, and drops its {}. To keep the rest, set each key alone, as {}.{}.",
                  fmt::join(lost, ", "), key, now.entries.front().first));
}

void apply(Setting& experiment, const std::string& assignment, const std::string& origin, const Registry& registry,
           Faults& faults) {
  const std::size_t equals = assignment.find('=');
  KeyPath path = split_key(assignment.substr(0, equals));
  const std::string text = equals == std::string::npos ? "" : boost::trim_copy(assignment.substr(equals + 1));
  if (path.empty() || text.empty())
    throw InputError("write KEY=VALUE, such as resolution=200km or radiation.type=gray.");
  if (path == KeyPath{"extend"} || path == KeyPath{"remove"})
    throw InputError(fmt::format("'{}' works only in an experiment's file.", path[0]));
  Setting value = text.find_first_of("[{\"'") == 0 ? parse_yaml(text, "the value") : Setting::scalar(text);
  mark(value, origin);

  Setting* const entry = take_listed(experiment, path, registry);
  if (path.empty()) throw InputError("name one of its keys too, as in radiation.every=3h.");
  Setting* parent = entry != nullptr ? entry : &experiment;
  for (std::size_t i = 0; i + 1 < path.size(); ++i) {
    parent =
        parent->find(path[i]) != nullptr ? parent->find(path[i]) : &parent->set(path[i], Setting::map({}, value.where));
    if (!parent->is_map())
      throw InputError(fmt::format("'{0}' has no keys inside it. Give all of it: {0}=...", path[i]));
  }
  if (const Setting* before = parent->find(path.back()))
    warn_of_lost_keys(*before, value, assignment.substr(0, equals), faults);
  parent->set(path.back(), std::move(value));
  if (entry != nullptr && path == KeyPath{"type"}) drop_foreign_options(*parent, registry, faults);
}

}  // namespace

void apply_overrides(Setting& experiment, const std::vector<std::string>& assignments, const Registry& registry,
                     Faults& faults, const std::vector<std::string>& swept) {
  for (const std::string& assignment : assignments) {
    const std::string origin = (std::ranges::count(swept, assignment) > 0 ? "--sweep " : "--set ") + assignment;
    try {
      apply(experiment, assignment, origin, registry, faults);
    } catch (const InputError& error) {
      faults.add(origin, error.what());
    }
  }
}

Setting settings_of(const CommandLine& line) {
  Setting settings;
  for (const std::string& text : line.all("set")) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos) throw InputError(fmt::format("--set {}: write KEY=VALUE.", text));
    settings.set(text.substr(0, equals), Setting::scalar(text.substr(equals + 1), "--set " + text));
  }
  return settings;
}

bool is_override(const Setting& value) {
  return value.where.starts_with("--set ") || value.where.starts_with("--sweep ");
}

}  // namespace ferrel::detail
