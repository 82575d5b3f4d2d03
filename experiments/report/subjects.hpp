#pragma once

#include <string>
#include <vector>

#include "experiments/report/drawn_grid.hpp"
#include "experiments/report/stored_stream.hpp"

namespace ferrel::detail {

/// A field as one run has it.
struct Side {
  int run;
  const StoredStream* stream;
  const StoredField* field;
  std::vector<std::size_t> levels;   ///< Those that the other side has too.
  std::vector<std::size_t> records;  ///< If the sides are paired, those that the other has too; else all.
  Duration lead{0};                  ///< From the first side's start to this one's, if they are paired.
  std::shared_ptr<const DrawnGrid> grid;
};

/// A choice of time: one record, or the mean of several.
struct Frame {
  std::string name;  ///< Empty for a record that all sides have.
  bool is_mean = false;
  std::vector<std::vector<std::size_t>> records;  ///< Of each side, in order.
};

/// A field of one run, or of two that can be compared, and what the page keeps of it.
struct Subject {
  std::vector<Side> sides;
  bool is_paired = true;  ///< Whether the sides' `records` cover the same times. A lone side's do.
  std::vector<std::string> notes;

  std::vector<Frame> frames;
  std::vector<std::size_t> shown_levels;  ///< The places in `Side::levels` that have maps and time series.
  std::size_t most_times = 0;             ///< In a time series.
};

/// The fields of a stream in the first run and the second. Either may be null.
std::vector<Subject> subjects_of(const StoredStream* first, const StoredStream* second, bool has_two_runs);

}  // namespace ferrel::detail
