#include "experiments/report/streams_json.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "experiments/report/digest.hpp"
#include "experiments/report/selection.hpp"

namespace ferrel::detail {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t most_values_of_a_run = 3'000'000;  // 8 MB, packed

/// Two bytes a value, the low one first, in base64. The codes 0 to 65534 span the range, and 65535 is missing.
Json packed(const std::vector<double>& values) {
  constexpr long missing = 65535;
  double low = std::numeric_limits<double>::infinity(), high = -low;
  for (const double value : values) {
    low = std::fmin(low, value);
    high = std::fmax(high, value);
  }
  std::string bytes;
  for (const double value : values) {
    const long code = std::isnan(value) ? missing : high == low ? 0 : std::lround((value - low) / (high - low) * 65534);
    bytes += static_cast<char>(code & 255);
    bytes += static_cast<char>(code >> 8);
  }
  namespace iterators = boost::archive::iterators;
  using Base64 = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
  const std::string codes(Base64(bytes.data()), Base64(bytes.data() + bytes.size()));
  return {{"low", low}, {"high", high}, {"codes", codes}};
}

Json packed(const ValueRows& slices) {
  Json list = Json::array();
  for (const std::vector<double>& slice : slices) list.push_back(packed(slice));
  return list;
}

Json axis_json(const Axis& axis) { return {{"name", axis.name}, {"unit", axis.unit}, {"values", axis.values}}; }

const char* kind_of(const Side& side) {
  using enum StoredGrid::Kind;
  if (side.grid->is_planet()) return "planet";
  if (side.field->grid->kind == point) return side.stream->calendar() ? "column" : "number";
  return side.field->grid->kind == spectrum ? "spectrum" : "box";
}

/// `side` gives the axes, for a difference too.
Json digest_json(const Digest& digest, const Side& side) {
  Json axes = Json::array();
  for (const Axis& axis : side.grid->axes()) axes.push_back(axis_json(axis));
  // A spectrum spans too many powers of ten to be packed.
  const bool is_spectrum = side.field->grid->kind == StoredGrid::Kind::spectrum;
  return {{"kind", kind_of(side)},       {"axes", axes},
          {"maps", packed(digest.maps)}, {"sections", is_spectrum ? Json(digest.sections) : packed(digest.sections)},
          {"profiles", digest.profiles}, {"series", packed(digest.series)},
          {"times", digest.times},       {"block", digest.block}};
}

Json frames_json(const Subject& subject) {
  Json frames = Json::array();
  for (const Frame& frame : subject.frames) {
    std::vector<std::string> times;
    for (std::size_t place = 0; place < subject.sides.size(); ++place) {
      const StoredStream& stream = *subject.sides[place].stream;
      const std::vector<std::size_t>& records = frame.records[place];
      times.push_back(stream.time_text(stream.records()[records.front()].begin, stream.records()[records.back()].end));
    }
    frames.push_back({{"name", frame.name}, {"isMean", frame.is_mean}, {"times", times}});
  }
  return frames;
}

/// Null in a box.
Json clock_json(const Subject& subject) {
  const StoredStream& stream = *subject.sides.front().stream;
  const std::optional<Calendar>& calendar = stream.calendar();
  if (!calendar) return nullptr;
  const double year = seconds(calendar->between({.year = 2000}, {.year = 2400})) / 400;
  return {{"start", subject.is_paired ? stream.time_text({}, {}) : "each run's start"}, {"year", year}};
}

std::vector<std::string> notes_of(const Subject& subject, const Digest& last) {
  std::vector<std::string> notes = subject.notes;
  const Side &a = subject.sides.front(), &b = subject.sides.back();
  const bool is_coarser = a.grid->is_coarser_than_stored() || b.grid->is_coarser_than_stored();
  const bool do_grids_differ = a.field->grid->areas.size() != b.field->grid->areas.size();
  if (a.grid->is_planet() && b.grid->is_planet()) {
    const double spacing = 180 / static_cast<double>(a.grid->section_size());
    if (do_grids_differ) notes.emplace_back("The grids differ, which alone makes some difference.");
    if (a.field->grid->kind == StoredGrid::Kind::scattered || b.field->grid->kind == StoredGrid::Kind::scattered) {
      notes.push_back(fmt::format("For maps and zonal means, the model's columns are resampled to {:.3g}°.", spacing));
    } else if (is_coarser) {
      notes.push_back(fmt::format("Drawn as means over cells of {:.3g}°.", spacing));
    }
    return notes;
  }
  if (is_coarser) notes.emplace_back("Drawn as means over neighbouring points.");
  if (last.sections.empty() && a.grid->section_size() + b.grid->section_size() > 0)
    notes.emplace_back("The grids differ, so only totals over them are subtracted.");
  return notes;
}

Json subject_json(const Subject& subject) {
  const std::vector<Digest> digests = digests_of(subject);
  const Side& first = subject.sides.front();
  Json sides = Json::array();
  for (std::size_t place = 0; place < digests.size(); ++place) {
    const bool is_difference = place == 2;
    sides.push_back(digest_json(digests[place], is_difference ? first : subject.sides[place]));
    sides.back()["run"] = is_difference ? 2 : subject.sides[place].run;
  }
  Json levels = nullptr;
  if (const std::optional<Axis>& stored = first.field->levels) {
    Axis shared{stored->name, stored->unit};
    for (const std::size_t level : first.levels) shared.values.push_back(stored->values[level]);
    levels = axis_json(shared);
  }
  return {{"name", first.field->name},
          {"longName", first.field->long_name},
          {"unit", first.field->unit},
          {"methods", first.field->cell_methods},
          {"notes", notes_of(subject, digests.back())},
          {"clock", clock_json(subject)},
          {"frames", frames_json(subject)},
          {"levels", std::move(levels)},
          {"shownLevels", subject.shown_levels},
          {"sides", std::move(sides)}};
}

struct Group {
  std::string name;
  std::array<const StoredStream*, 2> streams{};
  std::vector<Subject> subjects;
};

std::vector<Group> groups_of(const std::vector<std::vector<StoredStream>>& runs) {
  std::vector<Group> groups;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    for (const StoredStream& stream : runs[run]) {
      auto group = std::ranges::find(groups, stream.name(), &Group::name);
      if (group == groups.end()) group = groups.insert(group, {stream.name()});
      group->streams.at(run) = &stream;
    }
  }
  for (Group& group : groups) group.subjects = subjects_of(group.streams[0], group.streams[1], runs.size() == 2);
  return groups;
}

}  // namespace

Json streams_json(const std::vector<std::vector<StoredStream>>& runs) {
  std::vector<Group> groups = groups_of(runs);
  std::vector<Subject*> subjects;
  for (Group& group : groups) {
    for (Subject& subject : group.subjects) subjects.push_back(&subject);
  }
  select_to_fit(subjects, runs.size() * most_values_of_a_run);

  Json list = Json::array();
  for (const Group& group : groups) {
    Json notes = Json::array(), fields = Json::array();
    for (std::size_t run = 0; run < runs.size(); ++run) {
      if (group.streams.at(run) == nullptr) continue;
      for (const std::string& note : group.streams.at(run)->notes())
        notes.push_back(runs.size() == 1 ? note : fmt::format("{}: {}", "AB"[run], note));
    }
    for (const Subject& subject : group.subjects) fields.push_back(subject_json(subject));
    list.push_back({{"name", group.name}, {"notes", std::move(notes)}, {"fields", std::move(fields)}});
  }
  return list;
}

}  // namespace ferrel::detail
