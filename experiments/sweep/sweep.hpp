#pragma once

#include "experiments/command_line.hpp"
#include "framework/settings/setting.hpp"

namespace ferrel::detail {

// `blank` has a command's options, and has not yet parsed `arguments`, which hold a --sweep. All ranks call these.

/// Checks every member, takes their folders, and runs one after another, each on all ranks.
void run_sweep(Setting experiment, const CommandLine& blank, const Arguments& arguments);

/// Checks every member, and shows its size.
void check_sweep(Setting experiment, const CommandLine& blank, const Arguments& arguments);

}  // namespace ferrel::detail
