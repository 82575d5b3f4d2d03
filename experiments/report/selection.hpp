#pragma once

#include <vector>

#include "experiments/report/subjects.hpp"

namespace ferrel::detail {

/// Chooses each subject's drawn grids, frames, levels and length of series, so that all hold about `most_values`.
/// Each gets an equal share, and what a small one leaves goes to the larger ones.
void select_to_fit(std::vector<Subject*> subjects, std::size_t most_values);

}  // namespace ferrel::detail
