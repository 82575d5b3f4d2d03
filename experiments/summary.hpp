#pragma once

#include <string>

#include "experiments/simulation.hpp"
#include "io/checkpoint/checkpoint.hpp"

namespace ferrel::detail {

/// A line each: the grid and the step; the device, precision and memory; the ranks, if there are several.
std::string heading(const Simulation& simulation);
/// Each component with its period and fields, then the lags.
std::string wiring_text(const WiringReport& wiring);
std::string fields_text(const std::vector<FieldReport>& fields);

/// Where a run goes on from, what differs from the stored run, and which state starts afresh.
std::string restart_text(const Simulation& simulation, const Checkpoint& source, const BranchReport& branch);
Provenance provenance_of(const Simulation& simulation);

// Of a run whose steps took `wall_seconds`. All ranks call them.
std::string timing_text(const Simulation& simulation, double wall_seconds);
std::string summary_json(const Simulation& simulation, double wall_seconds);

}  // namespace ferrel::detail
