#pragma once

#include "components/common/vertical.hpp"

namespace ferrel::spectral_element::detail {

/// The degree of the elements of the atmosphere; their 16 nodes fill a team.
inline constexpr int degree = 3;
inline constexpr int nodes = (degree + 1) * (degree + 1);

namespace layer_row = ferrel::detail::layer_row;
using ferrel::detail::Layers;
using ferrel::detail::ReferenceAtmosphere;
using ferrel::detail::Vertical;

}  // namespace ferrel::spectral_element::detail
