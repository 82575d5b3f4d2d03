#pragma once

// A faulty component may crash or hang, so the checks run in workers: copies of this process, which find the names of
// their checks in the environment and print a line for each.

#include <chrono>
#include <deque>
#include <string>

#include "experiments/verify/checks.hpp"

namespace ferrel::detail::verify {

/// In a worker's environment: the names of its checks, parted by commas.
inline constexpr const char* here_variable = "FERREL_VERIFY_HERE";

/// What a worker does.
void work_here(Host host, const std::deque<Check>& checks);

/// Has workers make the checks, and prints the report. A worker gets `patience` for each check. `launcher` starts
/// ranks, unless MPIEXEC names another.
void check_all(const Host& host, std::deque<Check> checks, std::chrono::seconds patience, const std::string& launcher);

}  // namespace ferrel::detail::verify
