#pragma once

#include "components/common/energy_fixer.kernels.hpp"
#include "components/spectral_element/vertical.hpp"

namespace ferrel::spectral_element::detail {

using ferrel::detail::ColumnEnergy;
using ferrel::detail::FixerFlux;
using ferrel::detail::RestoreEnergy;

}  // namespace ferrel::spectral_element::detail
