#include "experiments/report/subjects.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace ferrel::detail {
namespace {

using Indices = std::vector<std::size_t>;

Indices first_indices(std::size_t count) {
  Indices indices(count);
  std::iota(indices.begin(), indices.end(), std::size_t{0});
  return indices;
}

Side whole(int run, const StoredStream& stream, const StoredField& field) {
  return {run, &stream, &field, first_indices(field.level_count()), first_indices(stream.records().size())};
}

const StoredField* find_field(const StoredStream* stream, const std::string& name) {
  if (stream == nullptr) return nullptr;
  const auto found = std::ranges::find(stream->fields(), name, &StoredField::name);
  return found == stream->fields().end() ? nullptr : &*found;
}

/// False if the levels cannot be compared. Only pressure levels mean the same whatever the others are.
bool keep_shared_levels(Subject& subject) {
  Side &a = subject.sides[0], &b = subject.sides[1];
  const std::optional<Axis>&ours = a.field->levels, &theirs = b.field->levels;
  if (!ours || !theirs) return !ours && !theirs;
  if (are_alike(&*ours, &*theirs)) return true;
  if (ours->name != "plev" || theirs->name != "plev") return false;
  a.levels.clear();
  b.levels.clear();
  for (std::size_t level = 0; level < ours->values.size(); ++level) {
    const auto twin = std::ranges::find(theirs->values, ours->values[level]);
    if (twin == theirs->values.end()) continue;
    a.levels.push_back(level);
    b.levels.push_back(twin - theirs->values.begin());
  }
  subject.notes.emplace_back("Only the pressure levels that both runs have are shown.");
  return !a.levels.empty();
}

/// Records are twins if they cover the same dates of one calendar.
void keep_shared_records(Subject& subject) {
  Side &a = subject.sides[0], &b = subject.sides[1];
  const std::optional<Calendar>& calendar = a.stream->calendar();
  const bool has_one_calendar = calendar == b.stream->calendar();
  const Duration lead =
      has_one_calendar && calendar ? calendar->between(a.stream->start(), b.stream->start()) : Duration{0};
  const auto &ours = a.stream->records(), &theirs = b.stream->records();
  // Days as doubles lose the clock's last digits after some centuries.
  const Duration slack{calendar ? 500 : 0};
  Indices in_a, in_b;
  for (std::size_t i = 0, j = 0; has_one_calendar && i < ours.size() && j < theirs.size();) {
    const Duration gap = theirs[j].begin + lead - ours[i].begin;
    if (abs(gap) <= slack && abs(theirs[j].end + lead - ours[i].end) <= slack) {
      in_a.push_back(i++);
      in_b.push_back(j++);
    } else {
      ++(gap > Duration{0} ? i : j);
    }
  }
  subject.is_paired = !in_a.empty();
  if (!subject.is_paired) {
    subject.notes.push_back(fmt::format(
        "{}, so each run is shown over its own times, and its time series counts from its own start.",
        has_one_calendar ? "No record of A covers the same time as one of B" : "The runs have different calendars"));
    return;
  }
  if (in_a.size() < std::max(ours.size(), theirs.size())) {
    subject.notes.push_back(
        fmt::format("Means and differences are of the records that both runs have: {} of A's {} "
                    "and B's {}.",
                    in_a.size(), ours.size(), theirs.size()));
  }
  a.records = std::move(in_a);
  b.records = std::move(in_b);
  b.lead = lead;
}

/// Empty if `subject` can show their difference.
std::string compare(Subject& subject) {
  const StoredField &a = *subject.sides[0].field, &b = *subject.sides[1].field;
  if (a.unit != b.unit) return "The runs have this field in different units, so each is shown alone.";
  if (!keep_shared_levels(subject)) return "The runs have this field on different levels, so each is shown alone.";
  keep_shared_records(subject);
  if (a.cell_methods != b.cell_methods)
    subject.notes.push_back(fmt::format("A's records hold '{}', and B's '{}'.", a.cell_methods, b.cell_methods));
  return "";
}

}  // namespace

std::vector<Subject> subjects_of(const StoredStream* first, const StoredStream* second, bool has_two_runs) {
  std::vector<Subject> subjects;
  const auto add_alone = [&](const Side& side, const std::string& note) {
    subjects.push_back({.sides = {side}});
    if (has_two_runs) subjects.back().notes.push_back(note);
  };
  const std::vector<StoredField> none;
  for (const StoredField& field : first != nullptr ? first->fields() : none) {
    const StoredField* twin = find_field(second, field.name);
    if (twin == nullptr) {
      add_alone(whole(0, *first, field), "Only A has this field.");
      continue;
    }
    const std::vector<Side> sides{whole(0, *first, field), whole(1, *second, *twin)};
    Subject both{sides};
    const std::string obstacle = compare(both);
    if (obstacle.empty()) {
      subjects.push_back(std::move(both));
    } else {
      for (const Side& side : sides) add_alone(side, obstacle);
    }
  }
  for (const StoredField& field : second != nullptr ? second->fields() : none) {
    if (find_field(first, field.name) == nullptr) add_alone(whole(1, *second, field), "Only B has this field.");
  }
  return subjects;
}

}  // namespace ferrel::detail
