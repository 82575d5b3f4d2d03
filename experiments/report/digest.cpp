#include "experiments/report/digest.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

namespace ferrel::detail {
namespace {

using Record = StoredStream::Record;
using Values = std::vector<double>;

/// In a mean, records count by their length, and instants alike.
double weight_of(const Record& record) { return record.end > record.begin ? seconds(record.end - record.begin) : 1; }

/// A weighted mean at each of many points, over the values that are not missing. It is exact while they are all equal.
class RunningMean {
 public:
  void add(std::span<const double> values, double weight) {
    means_.resize(values.size(), std::numeric_limits<double>::quiet_NaN());
    weights_.resize(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (!std::isfinite(values[i])) continue;
      weights_[i] += weight;
      means_[i] = std::isnan(means_[i]) ? values[i] : means_[i] + (values[i] - means_[i]) * (weight / weights_[i]);
    }
  }
  const Values& means() const { return means_; }

 private:
  Values means_, weights_;
};

/// Its series have a point for every record of the stream, and no times yet.
Digest read_side(const Subject& subject, std::size_t place) {
  const Side& side = subject.sides[place];
  const DrawnGrid& grid = *side.grid;
  const std::size_t frames = subject.frames.size(), levels = side.levels.size(), shown = subject.shown_levels.size();
  Digest digest{ValueRows(grid.map_size() > 0 ? frames * shown : 0),
                ValueRows(grid.section_size() > 0 ? frames * levels : 0), ValueRows(frames), ValueRows(shown)};
  const auto level_of = [&](std::span<const double> values, std::size_t level) {
    const std::size_t points = side.field->grid->areas.size();
    return values.subspan(side.levels[level] * points, points);
  };
  const auto draw = [&](std::size_t frame, std::span<const double> values) {
    for (std::size_t i = 0; i < shown && !digest.maps.empty(); ++i)
      digest.maps[frame * shown + i] = grid.map(level_of(values, subject.shown_levels[i]));
    for (std::size_t level = 0; level < levels; ++level) {
      if (!digest.sections.empty()) digest.sections[frame * levels + level] = grid.section(level_of(values, level));
      digest.profiles[frame].push_back(grid.total(level_of(values, level)));
    }
  };

  std::vector<RunningMean> means(frames);
  side.stream->read(*side.field, [&](std::size_t record, std::span<const double> values) {
    for (std::size_t i = 0; i < shown; ++i)
      digest.series[i].push_back(grid.total(level_of(values, subject.shown_levels[i])));
    for (std::size_t frame = 0; frame < frames; ++frame) {
      const std::vector<std::size_t>& records = subject.frames[frame].records[place];
      if (!std::ranges::binary_search(records, record)) continue;
      means[frame].add(values, weight_of(side.stream->records()[record]));
      if (record != records.back()) continue;
      draw(frame, means[frame].means());
      means[frame] = {};
    }
  });
  return digest;
}

ValueRows less(ValueRows minuend, const ValueRows& subtrahend) {
  for (std::size_t i = 0; i < minuend.size(); ++i)
    std::ranges::transform(minuend[i], subtrahend[i], minuend[i].begin(), std::minus{});
  return minuend;
}

ValueRows at_records(const ValueRows& series, const std::vector<std::size_t>& records) {
  ValueRows chosen(series.size());
  for (std::size_t level = 0; level < series.size(); ++level) {
    for (const std::size_t record : records) chosen[level].push_back(series[level][record]);
  }
  return chosen;
}

Digest difference(const Subject& subject, const Digest& a, const Digest& b) {
  const Side &first = subject.sides[0], &second = subject.sides[1];
  const std::vector<Axis>&ours = first.grid->axes(), &theirs = second.grid->axes();
  const bool have_one_grid =
      std::ranges::equal(ours, theirs, [](const Axis& x, const Axis& y) { return are_alike(&x, &y); });
  Digest result{.profiles = less(b.profiles, a.profiles)};
  if (have_one_grid) result.maps = less(b.maps, a.maps);
  // All drawn grids of a subject have the same latitudes.
  if (have_one_grid || (first.grid->is_planet() && second.grid->is_planet()))
    result.sections = less(b.sections, a.sections);
  if (subject.is_paired)
    result.series = less(at_records(b.series, second.records), at_records(a.series, first.records));
  return result;
}

/// Replaces series that have a point for each of `records` by their means over equal blocks of them.
void shorten_series(Digest& digest, const std::vector<Record>& records, Duration lead, std::size_t most_times) {
  digest.block = (records.size() + most_times - 1) / most_times;
  ValueRows shorter(digest.series.size());
  for (std::size_t first = 0; first < records.size(); first += digest.block) {
    const std::size_t end = std::min(first + digest.block, records.size());
    digest.times.push_back(std::midpoint(seconds(records[first].begin + lead), seconds(records[end - 1].end + lead)));
    for (std::size_t level = 0; level < shorter.size(); ++level) {
      RunningMean mean;
      for (std::size_t i = first; i < end; ++i) mean.add({&digest.series[level][i], 1}, weight_of(records[i]));
      shorter[level].push_back(mean.means().front());
    }
  }
  digest.series = std::move(shorter);
}

}  // namespace

std::vector<Digest> digests_of(const Subject& subject) {
  std::vector<Digest> digests;
  for (std::size_t place = 0; place < subject.sides.size(); ++place) digests.push_back(read_side(subject, place));
  if (digests.size() == 2) digests.push_back(difference(subject, digests[0], digests[1]));
  if (digests.size() == 3 && subject.is_paired) {
    const Side& first = subject.sides.front();
    std::vector<Record> shared;
    for (const std::size_t record : first.records) shared.push_back(first.stream->records()[record]);
    shorten_series(digests.back(), shared, first.lead, subject.most_times);
  }
  for (std::size_t place = 0; place < subject.sides.size(); ++place) {
    const Side& side = subject.sides[place];
    shorten_series(digests[place], side.stream->records(), side.lead, subject.most_times);
  }
  return digests;
}

}  // namespace ferrel::detail
