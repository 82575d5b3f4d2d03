#pragma once

#include <string>
#include <vector>

#include "framework/settings/faults.hpp"
#include "framework/settings/setting.hpp"

namespace ferrel {
class Registry;
}

namespace ferrel::detail {

/// Applies each KEY=VALUE of --set in turn. KEY is a dotted path that starts at a top-level key or at the name of a
/// component or an output stream. VALUE is plain text, or YAML if it starts with a bracket or a quote.
/// A new `type` drops the file's options that it lacks, with a warning.
void apply_overrides(Setting& experiment, const std::vector<std::string>& assignments, const Registry& registry,
                     Faults& faults);

}  // namespace ferrel::detail
