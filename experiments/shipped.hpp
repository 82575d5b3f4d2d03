#pragma once

#include <string>
#include <vector>

#include "framework/settings/setting.hpp"

namespace ferrel::detail {

/// The experiments of experiments/yaml, which are part of the program.
std::vector<std::string> shipped_experiments();

/// Reads a file or, if there is no such file, a shipped experiment. Without a `name` it takes the file's.
Setting load_experiment(const std::string& path_or_name);

/// A shipped experiment, whatever files there are.
Setting shipped_experiment(const std::string& name);

}  // namespace ferrel::detail
