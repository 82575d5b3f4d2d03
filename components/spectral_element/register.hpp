#pragma once

#include "framework/component/registry.hpp"

namespace ferrel::detail {

void register_spectral_element(Registry& registry);

}  // namespace ferrel::detail
