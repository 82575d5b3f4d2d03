#pragma once

#include <filesystem>

#include "experiments/command_line.hpp"
#include "framework/settings/setting.hpp"

namespace ferrel::detail {

/// `ferrel run`. Unless it is null, `given` stands in for the experiment that the arguments name. Returns the
/// folder of a run that is no sweep.
std::filesystem::path run_experiment(const Arguments& arguments, const Setting* given);

}  // namespace ferrel::detail
