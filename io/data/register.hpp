#pragma once

#include "framework/component/registry.hpp"

namespace ferrel::detail {

/// Adds the type `data`. See docs/data.md.
void register_data(Registry& registry);

}  // namespace ferrel::detail
