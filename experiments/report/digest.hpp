#pragma once

#include <vector>

#include "experiments/report/subjects.hpp"

namespace ferrel::detail {

using ValueRows = std::vector<std::vector<double>>;

/// The numbers that the page shows of one side of a subject, or of the difference between two.
struct Digest {
  ValueRows maps;             ///< By frame, then by shown level. None if the grid has no map; likewise the sections.
  ValueRows sections;         ///< By frame, then by level.
  ValueRows profiles;         ///< By frame: each level's `DrawnGrid::total`.
  ValueRows series;           ///< By shown level: the total at each of `times`.
  std::vector<double> times;  ///< [s] since the first side's start.
  std::size_t block = 1;      ///< The most records that one point of a series stands for.
};

/// Reads each side's records once. Two sides get a third digest, the second less the first, which has maps and sections
/// if their drawn axes agree, and series if they are paired. Throws InputError.
std::vector<Digest> digests_of(const Subject& subject);

}  // namespace ferrel::detail
