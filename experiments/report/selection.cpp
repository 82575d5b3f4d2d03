#include "experiments/report/selection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace ferrel::detail {
namespace {

using Indices = std::vector<std::size_t>;

constexpr std::size_t most_records = 100;
constexpr std::size_t few_frames = 3, several_frames = 8, few_levels = 3;
constexpr std::size_t shortest_series = 100, longest_series = 1000;
constexpr int fewest_rows = 45;

/// Many fields share a grid, and finding the nearest columns takes a while.
class Grids {
 public:
  void give(Subject& subject, int rows) {
    for (Side& side : subject.sides) {
      std::shared_ptr<const DrawnGrid>& grid = known_[{side.field->grid.get(), rows}];
      if (!grid) grid = std::make_shared<const DrawnGrid>(side.field->grid, rows);
      side.grid = grid;
    }
  }

 private:
  std::map<std::pair<const StoredGrid*, int>, std::shared_ptr<const DrawnGrid>> known_;
};

int finest_rows(const Subject& subject) {
  return std::min(DrawnGrid::finest_rows(*subject.sides.front().field->grid),
                  DrawnGrid::finest_rows(*subject.sides.back().field->grid));
}

std::size_t level_count(const Subject& subject) { return subject.sides.front().levels.size(); }

/// Two runs and their difference make three.
std::size_t picture_count(const Subject& subject) { return 2 * subject.sides.size() - 1; }

/// `choose` takes a side's records and gives the frame's.
template <class Choose>
Frame frame_of(const Subject& subject, std::string name, bool is_mean, Choose choose) {
  Frame frame{std::move(name), is_mean};
  for (const Side& side : subject.sides) frame.records.push_back(choose(side.records));
  return frame;
}

std::vector<Frame> means_of(const Subject& subject) {
  const std::size_t first = subject.sides.front().records.size(), last = subject.sides.back().records.size();
  const auto second_half = [](const Indices& all) { return Indices(all.begin() + std::ssize(all) / 2, all.end()); };
  std::vector<Frame> frames;
  if (std::max(first, last) > 1) frames.push_back(frame_of(subject, "Mean", true, std::identity{}));
  if (std::min(first, last) > 3) frames.push_back(frame_of(subject, "Mean of the second half", true, second_half));
  return frames;
}

std::size_t most_frames(const Subject& subject) {
  const std::size_t records = subject.is_paired ? subject.sides.front().records.size() : 1;
  return means_of(subject).size() + std::min(records, most_records);
}

/// The means, and then evenly spaced records that end with the last.
void choose_frames(Subject& subject, std::size_t count) {
  subject.frames = means_of(subject);
  if (!subject.is_paired) {
    const auto last = [](const Indices& all) { return Indices{all.back()}; };
    subject.frames.push_back(frame_of(subject, "Last record", false, last));
    return;
  }
  const std::size_t records = subject.sides.front().records.size(), kept = count - subject.frames.size();
  for (std::size_t i = 1; i <= kept; ++i) {
    const auto one = [&](const Indices& all) { return Indices{all[i * records / kept - 1]}; };
    subject.frames.push_back(frame_of(subject, "", false, one));
  }
  if (kept < records)
    subject.notes.push_back(fmt::format("The page keeps {} of {} records; means and series use all.", kept, records));
}

/// First the levels that meteorologists look at, and then those farthest from any that is chosen.
void choose_levels(Subject& subject, std::size_t count) {
  const Side& side = subject.sides.front();
  const std::size_t all = side.levels.size();
  std::set<std::size_t> chosen;
  const auto choose_least = [&](const auto& cost) {
    std::size_t best = 0;
    for (std::size_t level = 1; level < all; ++level) best = cost(level) < cost(best) ? level : best;
    if (chosen.size() < count) chosen.insert(best);
  };
  if (side.field->levels && side.grid->is_planet()) {
    const Axis& axis = *side.field->levels;
    const double surface = axis.name == "plev" ? 1e5 : 1;
    for (const double height : {0.85, 0.5, 0.25, 1.0, 0.1, 0.7, 0.01})
      choose_least([&](std::size_t level) { return std::abs(axis.values[side.levels[level]] / surface - height); });
  } else {
    chosen.insert(all / 2);
  }
  while (chosen.size() < count) {
    choose_least([&](std::size_t level) {
      std::size_t distance = all;
      for (const std::size_t other : chosen)
        distance = std::min(distance, std::max(level, other) - std::min(level, other));
      return all - distance;
    });
  }
  subject.shown_levels.assign(chosen.begin(), chosen.end());
  if (count < all) subject.notes.push_back(fmt::format("The page keeps maps of {} of {} levels.", count, all));
}

std::size_t values_of_frames(const Subject& subject, std::size_t frames, std::size_t map_levels) {
  const DrawnGrid &a = *subject.sides.front().grid, &b = *subject.sides.back().grid;
  constexpr std::size_t overhead = 25;  // each level's limits and mean take the room of this many values
  const std::size_t room = subject.sides.front().field->grid->kind == StoredGrid::Kind::spectrum ? 8 : 1;  // unpacked
  const std::size_t section = room * std::max(a.section_size(), b.section_size()) + overhead;
  return picture_count(subject) * frames *
         (map_levels * std::max(a.map_size(), b.map_size()) + level_count(subject) * section);
}

std::size_t values_of_series(const Subject& subject, std::size_t levels, std::size_t most_times) {
  const std::size_t records =
      std::max(subject.sides.front().stream->records().size(), subject.sides.back().stream->records().size());
  return picture_count(subject) * levels * std::min(records, most_times);
}

/// Returns the values that the subject takes. They exceed the share only if it is too small for anything of use.
std::size_t fit(Subject& subject, std::size_t share, Grids& grids) {
  const bool has_map = subject.sides.front().grid->map_size() + subject.sides.back().grid->map_size() > 0;
  std::size_t frames = most_frames(subject), levels = level_count(subject);
  subject.most_times = std::clamp(share / (4 * picture_count(subject) * levels), shortest_series, longest_series);
  const auto values = [&](std::size_t frame_limit, std::size_t level_limit) {
    const std::size_t kept = has_map ? std::min(levels, level_limit) : levels;
    return values_of_frames(subject, std::min(frames, frame_limit), kept) +
           values_of_series(subject, kept, subject.most_times);
  };
  for (int rows = finest_rows(subject); rows >= 2 * fewest_rows && values(several_frames, few_levels) > share;) {
    rows = (rows + 1) / 2;
    grids.give(subject, rows);
  }
  while (has_map && levels > 1 && values(levels > few_levels ? several_frames : few_frames, levels) > share) --levels;
  while (frames > few_frames && values(frames, levels) > share) --frames;
  choose_frames(subject, frames);
  choose_levels(subject, levels);
  return values(frames, levels);
}

}  // namespace

void select_to_fit(std::vector<Subject*> subjects, std::size_t most_values) {
  Grids grids;
  std::map<const Subject*, std::size_t> wants;
  for (Subject* subject : subjects) {
    grids.give(*subject, finest_rows(*subject));
    wants[subject] = values_of_frames(*subject, most_frames(*subject), level_count(*subject)) +
                     values_of_series(*subject, level_count(*subject), longest_series);
  }
  std::ranges::stable_sort(subjects, {}, [&](const Subject* subject) { return wants[subject]; });
  std::size_t left = most_values;
  for (std::size_t i = 0; i < subjects.size(); ++i)
    left -= std::min(left, fit(*subjects[i], left / (subjects.size() - i), grids));
}

}  // namespace ferrel::detail
