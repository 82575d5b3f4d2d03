#include "experiments/earlier_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "couplers/branch.hpp"
#include "experiments/key_path.hpp"
#include "experiments/run_controls.hpp"
#include "framework/error.hpp"
#include "io/experiment_file.hpp"

namespace ferrel::detail {
namespace {

constexpr std::array free_keys{"name", "duration", "wall_limit", "device", "precision", "threads"};

std::set<std::string> keys_of(const std::vector<std::string>& assignments) {
  std::set<std::string> keys;
  for (const std::string& assignment : assignments) {
    std::string key = key_of(assignment);
    const bool names_list = key.starts_with("components.") || key.starts_with("output.");
    if (names_list && std::ranges::count(key, '.') > 1) key.erase(0, key.find('.') + 1);
    if (std::ranges::count(free_keys, key) == 0) keys.insert(key);
  }
  return keys;
}

/// How narrowly a --set of the key aims at what changed in the experiment: 0 if it misses, and otherwise the number of
/// its parts. It may name a component by its type, or give a whole list.
std::ptrdiff_t aim(std::string key, const std::string& changed, const Setting& experiment) {
  const std::string owner = changed.substr(0, changed.find('.')), head = key.substr(0, key.find('.'));
  const bool is_list = key == "components" || key == "output";
  if (is_list && (changed == "order of " + key || (owner != changed && find_entry(experiment, key, owner) != nullptr)))
    return 1;
  const Setting* component = find_entry(experiment, "components", owner);
  const bool is_name =
      find_entry(experiment, "components", head) != nullptr || find_entry(experiment, "output", head) != nullptr;
  if (head != key && !is_name && component != nullptr && text_at(*component, {"type"}) == head)
    key.replace(0, head.size(), owner);
  return changed == key || changed.starts_with(key + ".") ? 1 + std::ranges::count(key, '.') : 0;
}

/// A resolved experiment leaves out the components' default names. A stored one has them.
Setting with_names(const Model& model) {
  Setting experiment = model.resolved();
  std::vector<Setting>& entries = experiment.find("components")->items;
  for (std::size_t i = 0; i < entries.size(); ++i)
    entries[i].set("name", Setting::scalar(model.wiring().components.at(i).name));
  return experiment;
}

Setting only(const Setting& experiment, std::initializer_list<const char*> keys) {
  Setting part = Setting::map();
  for (const char* key : keys) {
    if (const Setting* value = experiment.find(key)) part.set(key, *value);
  }
  return part;
}

}  // namespace

EarlierRun::EarlierRun(const RunRecord& record) : file_(record.path() / "experiment.yaml") {
  const std::string text = record.read("experiment.yaml");
  if (!text.empty()) experiment_ = parse_yaml(text, file_.string());
  std::istringstream keys(record.read(RunRecord::set_keys_name));
  for (std::string key; std::getline(keys, key);) set_keys_.insert(key);
}

std::vector<std::string> EarlierRun::control_differences(const Setting& pinned) const {
  if (experiment_.find("checkpoint") == nullptr) return {};
  const std::initializer_list<const char*> keys{"checkpoint", "trace_hashes", "plugins"};
  return differences(only(experiment_, keys), only(pinned, keys));
}

void EarlierRun::require_repeated(const Setting& stored, const Model& model,
                                  const std::vector<std::string>& assignments,
                                  const std::vector<std::string>& differences) const {
  const std::set<std::string> given = keys_of(assignments);
  const Setting present = with_names(model);
  std::vector<std::string> unmeant;
  for (const std::string& difference : differences) {
    const std::string changed = difference.substr(0, difference.find(": "));
    const auto best_aim = [&](const std::set<std::string>& keys) {
      std::ptrdiff_t best = 0;
      for (const std::string& key : keys)
        best = std::max({best, aim(key, changed, stored), aim(key, changed, present)});
      return best;
    };
    if (best_aim(set_keys_) > best_aim(given)) unmeant.push_back(difference);
  }
  if (unmeant.empty()) return;
  throw InputError(
      fmt::format("the run in {} was given a --set that is now left out, which would change it:\n  {}\n"
                  "Repeat the --set, or name {} as the experiment. To make the change, --set the new value.",
                  file_.parent_path().string(), fmt::join(unmeant, "\n  "), file_.string()));
}

void EarlierRun::require_same(const Model& model, const Setting& pinned) const {
  if (experiment_.entries.empty()) return;
  Setting before = model.respelt(experiment_);
  Setting now = pinned;
  for (Setting* experiment : {&before, &now}) {
    for (const char* key : free_keys) experiment->erase(key);
    for (const char* key : RunControls::keys) experiment->erase(key);
    if (Setting* components = experiment->find("components")) {
      for (Setting& entry : components->items) entry.erase("ranks");
    }
  }
  if (before.entries.empty() || before == now) return;
  throw InputError(
      fmt::format("{} holds a run of other settings, which has no checkpoint yet. Name {} as the "
                  "experiment to start it again, or replace it with --overwrite in place of --resume.",
                  file_.parent_path().string(), file_.string()));
}

void EarlierRun::replace(const RunRecord& record, const Setting& pinned,
                         const std::vector<std::string>& assignments) const {
  std::set<std::string> keys = keys_of(assignments);
  keys.insert(set_keys_.begin(), set_keys_.end());
  if (keys.empty()) {
    record.remove(RunRecord::set_keys_name);
  } else {
    record.write(RunRecord::set_keys_name, fmt::format("{}\n", fmt::join(keys, "\n")));
  }
  record.write("experiment.yaml", to_yaml(pinned));
}

}  // namespace ferrel::detail
