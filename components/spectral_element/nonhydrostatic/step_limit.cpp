#include "components/spectral_element/nonhydrostatic/step_limit.hpp"

#include <cmath>

#include "components/spectral_element/vertical.hpp"

namespace ferrel::spectral_element::detail::nonhydrostatic {
namespace {

constexpr double most_damping = 1.8;

/// Along one side of an element [m-2].
double laplacian_along(double width) { return GaussLobatto(degree).largest_laplacian_eigenvalue() / square(width / 2); }

}  // namespace

/// An element is 3.26 spacings wide at the middle of a face. Along the cube's edges it is sheared, and its Laplacian
/// is up to three times that along one side.
Fineness fineness_of_sphere(double spacing) {
  return {spacing, plain_courant_number, 3 * laplacian_along(3.25 * spacing), standard_divergence_ratio, most_damping};
}

/// The greatest wavenumber along a line is 1.83 / spacing. Sound that turns by 2.2 radians a step leaves a margin for
/// strong winds. The wind of a slice is all divergence, which therefore gets no extra viscosity.
Fineness fineness_of_box(double spacing, int dimensions) {
  return {spacing, 2.2 / (1.83 * std::sqrt(dimensions)), dimensions * laplacian_along(degree * spacing), 1,
          most_damping};
}

}  // namespace ferrel::spectral_element::detail::nonhydrostatic
