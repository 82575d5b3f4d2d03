#pragma once

#include "components/spectral_element/stability.hpp"

namespace ferrel::spectral_element::detail::nonhydrostatic {

[[nodiscard]] Fineness fineness_of_sphere(double spacing);
/// A line has one dimension and a plane two.
[[nodiscard]] Fineness fineness_of_box(double spacing, int dimensions);

}  // namespace ferrel::spectral_element::detail::nonhydrostatic
