#include "couplers/respelling.hpp"

#include <algorithm>
#include <filesystem>

#include "couplers/branch.hpp"

namespace ferrel::detail {
namespace {

/// The value of a map's key, spelt in one way.
std::string meaning(const Setting& map, const OptionDescription& option) {
  Faults faults;
  Options options("", map, faults);
  const Setting* given = map.find(option.key);
  std::string text = given != nullptr ? to_string(*given) : "";
  if (option.key == "grid" || option.key == "levels") std::erase(text, ' ');  // lengths that their owners parse
  if (option.type == "number") text = Setting::number(options.option(option.key, option.unit).required()).text;
  if (option.type == "duration" || option.type == "period") text = to_string(options.period(option.key).required());
  return faults.empty() ? text : "";
}

/// What a map means by a key. One that lacks it was written before the option existed, and so means the default.
std::string meaning_or_default(const Setting& map, const OptionDescription& option) {
  if (map.find(option.key) != nullptr || option.default_value.empty()) return meaning(map, option);
  return meaning(Setting::map({{option.key, Setting::scalar(option.default_value)}}), option);
}

void respell(Setting* stored, const Setting& present, const std::vector<OptionDescription>& options) {
  if (stored == nullptr) return;
  for (const OptionDescription& option : options) {
    const std::string value = meaning(present, option);
    if (!value.empty() && value == meaning_or_default(*stored, option))
      stored->set(option.key, *present.find(option.key));
  }
  std::ranges::stable_sort(stored->entries, {}, [&](const Setting::Entry& entry) {
    return std::ranges::find(present.entries, entry.first, &Setting::Entry::first);
  });
}

/// Whether two spellings of `planet.topography` mean one ground. A restart needs no file, so one that is gone is known
/// by its name.
bool is_same_ground(Setting stored, const Setting& present, const Services& services) {
  const std::filesystem::path before = text_at(stored, {"file"}), now = text_at(present, {"file"});
  const auto is_gone = [&](const std::filesystem::path& name) {
    const auto* data = services.find<DataFolder>();
    std::error_code ignored;
    return !std::filesystem::exists(data != nullptr ? data->path / name : name, ignored);
  };
  if (before.filename() == now.filename() && (is_gone(before) || is_gone(now))) {
    stored.set("file", Setting::scalar(now.string()));
  }
  respell(&stored, present, {{.key = "smoothing", .type = "number", .unit = "1"}});
  return stored == present;
}

}  // namespace

const Setting* topography_of(const Setting& experiment) {
  const Setting* planet = experiment.find("planet");
  return planet != nullptr ? planet->find("topography") : nullptr;
}

Setting in_words_of(const Plan& plan, Setting stored) {
  respell(&stored, plan.resolved, plan.top_keys);
  if (const Setting *before = topography_of(stored), *now = topography_of(plan.resolved);
      before != nullptr && now != nullptr && is_same_ground(*before, *now, plan.surroundings.services)) {
    stored.find("planet")->set("topography", *now);
  }
  if (const Setting* planet = plan.resolved.find("planet")) respell(stored.find("planet"), *planet, plan.planet_keys);
  for (std::size_t i = 0; i < plan.members.size(); ++i) {
    const Member& member = plan.members[i];
    Setting* list = stored.find(member.is_stream ? "output" : "components");
    for (std::size_t place = 0; list != nullptr && place < list->items.size(); ++place) {
      Setting& entry = list->items[place];
      const std::string name = text_at(entry, {"name"});
      if (name.empty() ? place == i && !member.is_stream : name == member.name())
        respell(&entry, member.declared->resolved(), member.declared->described());
    }
  }
  return stored;
}

}  // namespace ferrel::detail
