#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "experiments/simulation.hpp"

namespace ferrel::detail {

/// As `prepare`, without the experiment's output. Throws InputError if the command line asks for some, or if the model
/// does not fit in memory.
Simulation prepare_benchmark(Setting experiment, const CommandLine& line);

/// Takes all steps of a model that has been started, and returns the seconds that its slowest rank needed.
double time_steps(Model& model);

/// The first entries of a benchmark's JSON: its name, and where and how it ran.
nlohmann::ordered_json report_head(const std::string& benchmark, const How& how);

}  // namespace ferrel::detail
