#pragma once

#include "framework/component/registry.hpp"

namespace ferrel::detail {

/// Adds the type `output`, of which each entry of an experiment's `output:` list is a component. See docs/output.md.
void register_output(Registry& registry);

}  // namespace ferrel::detail
