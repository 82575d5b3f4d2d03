#include "experiments/extension.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>

#include "couplers/branch.hpp"
#include "experiments/builtin.hpp"
#include "experiments/key_path.hpp"
#include "experiments/shipped.hpp"
#include "framework/component/input_file.hpp"
#include "framework/component/supplier.hpp"
#include "framework/settings/lists.hpp"
#include "io/experiment_file.hpp"

namespace ferrel::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_parents = 8;
constexpr std::size_t most_entries = 256;

std::optional<Setting> take(Setting& map, std::string_view key) {
  if (map.find(key) == nullptr) return std::nullopt;
  Setting value = std::move(*map.find(key));
  map.erase(key);
  return value;
}

void require_short(const Setting& list) {
  if (list.items.size() <= most_entries) return;
  throw InputError(fmt::format("the list has {} entries; the limit is {}.", list.items.size(), most_entries));
}

/// Whether two maps describe things of different kinds, whose keys should not mix.
bool differ_in_kind(const Setting& base, const Setting& change) {
  const Setting *before = base.find("type"), *now = change.find("type");
  return now != nullptr && (before != nullptr ? *before != *now : base.find("file") != nullptr);
}

/// The changes that one file makes to its parent.
class Extension {
 public:
  explicit Extension(Setting parent) : experiment_(std::move(parent)) { experiment_.erase("name"); }

  Setting apply(Setting changes) && {
    for (const char* key : {"components", "output"}) {
      if (const Setting* list = experiment_.find(key)) attempt(*list, key, [&] { require_short(*list); });
    }
    faults_.throw_if_any();
    if (const std::optional<Setting> keys = take(changes, "remove"))
      attempt(*keys, "remove", [&] { remove_all(*keys); });
    for (const Setting::Entry& change : changes.entries)
      attempt(change.second, change.first, [&] { change_top(change.first, change.second); });
    faults_.throw_if_any();
    experiment_.where = changes.where;
    return std::move(experiment_);
  }

 private:
  void attempt(const Setting& place, std::string_view key, const std::function<void()>& work) {
    try {
      work();
    } catch (const InputError& error) {
      faults_.add(place.where, fmt::format("{}: {}", key, error.what()));
    }
  }

  void remove_all(const Setting& keys) {
    require_short(keys);
    for (const Setting& key : items_of(keys)) attempt(key, "remove", [&] { remove(key.text); });
  }

  void remove(const std::string& key) {
    KeyPath path = split_key(key);
    if (path.empty()) throw InputError("give a list of names and keys, such as [betts_miller, planet.topography].");
    Setting* map = take_listed(experiment_, path, registry_);
    if (map == nullptr && path.size() == 1 && experiment_.find(path[0]) == nullptr)
      return erase_entry(only_entry(path[0]));
    if (path.empty()) return erase_entry(*map);
    if (map == nullptr) map = &experiment_;
    for (std::size_t i = 0; map != nullptr && i + 1 < path.size(); ++i) map = map->find(path[i]);
    if (map == nullptr || !take(*map, path.back()))
      throw InputError(fmt::format("the experiment that this one extends does not give '{}'.", key));
  }

  const Setting& only_entry(const std::string& name) {
    const Setting& entry = find_listed(experiment_, {"components", "output"}, name, registry_);
    const Setting* stream = find_entry(experiment_, "output", name);
    if (stream == nullptr || stream == &entry) return entry;
    throw InputError(fmt::format("'{0}' is a component and a stream. Write components.{0} or output.{0}.", name));
  }

  void erase_entry(const Setting& entry) {
    for (Setting::Entry& list : experiment_.entries) {
      std::vector<Setting>& items = list.second.items;
      const auto found = std::ranges::find(items, &entry, [](const Setting& item) { return &item; });
      if (found == items.end()) continue;
      items.erase(found);
      return;
    }
  }

  void change_top(const std::string& key, const Setting& value) {
    Setting* base = experiment_.find(key);
    if (key == "plugins" && base != nullptr) {
      *base = Setting::list(items_of(*base), value.where);
      std::ranges::copy(items_of(value), std::back_inserter(base->items));
    } else if ((key == "components" || key == "output") && !value.items.empty()) {
      require_short(value);
      if (base == nullptr || !base->is_list()) base = &experiment_.set(key, Setting::list());
      base->where = value.where;
      changed_.clear();
      for (const Setting& entry : value.items) attempt(entry, key, [&] { change_list(key, entry); });
    } else {
      change_key(experiment_, key, value);
    }
  }

  static void change_key(Setting& map, const std::string& key, const Setting& value) {
    Setting* base = map.find(key);
    if (base == nullptr || !value.is_map()) {
      map.set(key, value);
    } else if (key == "initial" && value.find("file") != nullptr && base->find("file") == nullptr) {
      *base = value;
    } else if (base->is_map()) {
      change_map(*base, value);
    } else if ((key == "initial" || key == "topography") && value.find("type") == nullptr &&
               value.find("file") == nullptr) {
      throw InputError(fmt::format("this would replace '{}: {}' of {}. Give its 'type' or 'file' here too.", key,
                                   to_string(*base), base->where));
    } else {
      *base = value;
    }
  }

  static void change_map(Setting& base, const Setting& change) {
    if (differ_in_kind(base, change)) base.entries.clear();
    base.where = change.where;
    for (const auto& [key, value] : change.entries) change_key(base, key, value);
  }

  /// The entry that one of the extending file stands for; null if it is new.
  Setting* counterpart(const std::string& list, const Setting& change) {
    const std::string name = entry_name(change, registry_);
    if (name.empty()) throw InputError(fmt::format("'{}' needs a 'name' or a 'type'.", to_string(change)));
    if (list == "components" && change.find("type") == nullptr)
      return &find_listed(experiment_, {list}, name, registry_);
    const ComponentType* type = registry_.find(text_at(change, {"type"}));
    const bool goes_by_role = change.find("name") == nullptr && (type == nullptr || !is_supplier(*type));
    std::vector<Setting*> renamed;
    for (Setting& entry : experiment_.find(list)->items) {
      if (entry_name(entry, registry_) == name) return &entry;
      const Setting bare = Setting::map({{"type", Setting::scalar(text_at(entry, {"type"}))}});
      if (goes_by_role && entry_name(bare, registry_) == name) renamed.push_back(&entry);
    }
    if (renamed.size() > 1) throw InputError(fmt::format("there are several of '{}'. Give a 'name'.", name));
    return renamed.empty() ? nullptr : renamed.front();
  }

  void change_list(const std::string& list, Setting change) {
    const std::optional<Setting> before = take(change, "before"), after = take(change, "after");
    if (before && after) throw InputError("give 'before' or 'after', not both.");
    std::vector<Setting>& entries = experiment_.find(list)->items;
    Setting* entry = counterpart(list, change);
    const bool is_new = entry == nullptr;
    if (is_new) entry = &entries.emplace_back(change);
    if (const std::string name = entry_name(*entry, registry_); !changed_.insert(name).second)
      throw InputError(fmt::format("'{}' is listed twice. Join the two entries, or give one another 'name'.", name));
    if (!is_new) {
      if (change.find("type") == nullptr) change.erase("name");  // which may be a type
      if (const Setting* name = entry->find("name")) change.set("name", *name);
      change_map(*entry, change);
    }
    if (!before && !after) return;

    const Setting moved = *entry;
    erase_entry(*entry);
    const Setting& neighbour = find_listed(experiment_, {list}, to_string(before ? *before : *after), registry_);
    entries.insert(entries.begin() + (&neighbour - entries.data()) + (after ? 1 : 0), moved);
  }

  Setting experiment_;
  Registry registry_ = builtin_registry();
  std::set<std::string> changed_;  // the names in the present list
  Faults faults_;
};

/// Empty for a shipped experiment.
fs::path file_of_parent(const Setting& name) {
  if (!name.is_scalar()) throw InputError("give one file, or one shipped experiment.");
  try {
    return find_input_file(name.text, name.where, {}).path;
  } catch (const InputError& error) {
    const std::vector<std::string> shipped = shipped_experiments();
    if (std::ranges::count(shipped, name.text) > 0) return {};
    throw InputError(fmt::format("{} The shipped experiments are {}.{}", error.what(), fmt::join(shipped, ", "),
                                 did_you_mean(fs::path(name.text).stem().string(), shipped)));
  }
}

/// The model, which suggests all other keys, never sees these two.
void check_keys_of_extension(const Setting& experiment) {
  Faults faults;
  for (const auto& [key, value] : experiment.entries) {
    if (key == "extend" || key == "remove") continue;
    if (const std::string advice = did_you_mean(key, {"extend", "remove"}); !advice.empty())
      faults.add(value.where, fmt::format("the experiment has no option '{}'.{}", key, advice));
  }
  if (const Setting* keys = experiment.find("remove"); keys != nullptr && experiment.find("extend") == nullptr)
    faults.add(keys->where, "'remove' works only beside 'extend'.");
  faults.throw_if_any();
}

/// `files` are the experiment's own, and before it those that led to it.
Setting extended(Setting experiment, std::vector<std::string> files) {
  check_keys_of_extension(experiment);
  const std::optional<Setting> name = take(experiment, "extend");
  if (!name) return experiment;
  Faults faults;
  try {
    const fs::path file = file_of_parent(*name);
    std::error_code absent;
    const bool is_circle = std::ranges::any_of(files, [&](auto& other) { return fs::equivalent(other, file, absent); });
    files.push_back(file);
    if (is_circle)
      throw InputError(fmt::format("these files go round in a circle: {}.", fmt::join(files, " extends ")));
    if (files.size() > most_parents + 1)
      throw InputError(fmt::format("the chain is longer than the limit of {} parents.", most_parents));
  } catch (const InputError& error) {
    faults.add(name->where, fmt::format("extend: {}", error.what()));
  }
  faults.throw_if_any();
  Setting parent = files.back().empty() ? shipped_experiment(name->text) : read_experiment_file(files.back());
  return Extension(extended(std::move(parent), files)).apply(std::move(experiment));
}

}  // namespace

Setting with_parents(Setting experiment, const fs::path& file) { return extended(std::move(experiment), {file}); }

}  // namespace ferrel::detail
