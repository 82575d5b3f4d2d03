#pragma once

#include "components/spectral_element/cubed_sphere.hpp"

namespace ferrel::spectral_element::detail {

/// Viscosities, and the longest step that both they and the waves allow. All follow from the grid's spacing and the
/// speed of sound, so a planet scaled in size and day gives the same flow.
struct Stability {
  double hyperviscosity;    ///< On vorticity, temperature and tracers [m4 s-1].
  double divergence_ratio;  ///< How much more on divergence.
  double sponge_viscosity;  ///< At the top [m2 s-1].
  double longest_step;      ///< [s]
};

/// How fine a grid is, and what a core's step can bear on it.
struct Fineness {
  double spacing;           ///< Mean [m].
  double courant_number;    ///< The longest stable step, in the time that sound takes over a spacing.
  double laplacian;         ///< The greatest eigenvalue of minus the horizontal Laplacian [m-2].
  double divergence_ratio;  ///< Stability::divergence_ratio
  double most_damping;      ///< In one forward step, which is unstable beyond 2.
};

/// `viscosity` and `sponge` multiply the standard strengths. `other_damping` is the greatest rate of any other [s-1].
[[nodiscard]] Stability stability_on(const Fineness& grid, double sound_speed, double viscosity, double sponge,
                                     double other_damping = 0);

/// That of the hydrostatic core.
[[nodiscard]] Stability stability_of(const CubedSphere& sphere, double radius, double sound_speed, double viscosity,
                                     double sponge);

// In units of the spacing and the speed of sound.
inline constexpr double standard_hyperviscosity = 7.5e-4;
inline constexpr double standard_sponge = 2.5e-3;
inline constexpr double standard_divergence_ratio = 4.0;

/// The Lamb wave alone is stable up to about 1.5. The rest allows for winds of a third of its speed, and for warm air.
inline constexpr double plain_courant_number = 1.07;

/// A forward step is stable while it damps by less than 2.
inline constexpr double greatest_damping = 1.9;

}  // namespace ferrel::spectral_element::detail
