#pragma once

#include <string>
#include <vector>

#include "experiments/command_line.hpp"
#include "framework/settings/faults.hpp"
#include "framework/settings/setting.hpp"

namespace ferrel {
class Registry;
}

namespace ferrel::detail {

/// Applies each KEY=VALUE of --set in turn. KEY is a dotted path that starts at a top-level key or at the name of a
/// component or an output stream. VALUE is plain text, or YAML if it starts with a bracket or a quote.
/// A new `type` drops the file's options that it lacks, with a warning. Messages put those assignments that are
/// also among `swept` down to --sweep.
void apply_overrides(Setting& experiment, const std::vector<std::string>& assignments, const Registry& registry,
                     Faults& faults, const std::vector<std::string>& swept = {});

/// For a command with no experiment: its --set arguments, as a flat map.
Setting settings_of(const CommandLine& line);

/// Whether `apply_overrides` gave the value, and not a file.
bool is_override(const Setting& value);

}  // namespace ferrel::detail
