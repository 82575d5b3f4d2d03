#include "components/spectral_element/stability.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace ferrel::spectral_element::detail {

Stability stability_on(const Fineness& grid, double sound_speed, double viscosity, double sponge,
                       double other_damping) {
  Stability result{.hyperviscosity = viscosity * standard_hyperviscosity * sound_speed * std::pow(grid.spacing, 3),
                   .divergence_ratio = grid.divergence_ratio,
                   .sponge_viscosity = sponge * standard_sponge * sound_speed * grid.spacing,
                   .longest_step = grid.courant_number * grid.spacing / sound_speed};
  const double roughest = std::sqrt(grid.divergence_ratio) * grid.laplacian;
  const double damping_rate = (result.hyperviscosity * roughest + result.sponge_viscosity) * roughest + other_damping;
  if (damping_rate > 0.0) result.longest_step = std::min(result.longest_step, grid.most_damping / damping_rate);
  return result;
}

Stability stability_of(const CubedSphere& sphere, double radius, double sound_speed, double viscosity, double sponge) {
  // The inverse metric of the equiangular map has a trace of at most 3, along the cube's edges.
  const double half_element = 0.25 * std::numbers::pi * radius / sphere.elements_per_edge();
  const double laplacian = 3.0 * sphere.rule().largest_laplacian_eigenvalue() / (half_element * half_element);
  return stability_on(
      {radius * sphere.spacing(), plain_courant_number, laplacian, standard_divergence_ratio, greatest_damping},
      sound_speed, viscosity, sponge);
}

}  // namespace ferrel::spectral_element::detail
