#pragma once

#include "experiments/how.hpp"
#include "framework/component/registry.hpp"

namespace ferrel::detail {

/// Throws InputError if an experiment is far too large for the device's free memory. Laying out millions of columns
/// takes seconds, so it judges by two coarser copies, and leaves a near thing to the model's own count. All of `how`'s
/// ranks call it.
void refuse_hopeless_grids(const Setting& experiment, const Registry& registry, const How& how);

}  // namespace ferrel::detail
