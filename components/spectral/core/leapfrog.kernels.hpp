#pragma once

#include "components/common/vertical.hpp"
#include "framework/device/shapes.hpp"

// The part of a step that is taken on the coefficients.
namespace ferrel::spectral::detail {

using ferrel::detail::Vertical;

/// Rows of a table of what depends on a coefficient's degree n.
namespace degree_row {
enum : int {
  wavenumber,      ///< The square root of n (n + 1), over the radius [m-1].
  wind_laplacian,  ///< (n (n + 1) - 2) over the radius squared, which spares solid rotation [m-2].
  diffusion,       ///< Of temperature [s-1].
  wind_diffusion,  ///< [s-1]
  count
};
}  // namespace degree_row

/// Rows of a table of the gravity waves of an isothermal atmosphere at rest.
namespace wave_row {
enum : int {
  inverse_thickness,  ///< [Pa-1]
  half_depth,         ///< Half a layer's geopotential depth, per kelvin [m2 s-2 K-1].
  half_warming,       ///< Half the adiabatic warming per pascal [K Pa-1].
  lapse,              ///< The reference atmosphere's warming on the level, per pascal at the surface [K Pa-1].
  count
};
}  // namespace wave_row

/// The prognostic variables, or their rates, as `[2 * level + part][coefficient]`.
template <class Real>
struct FlowViews {
  View<Real> vorticity, divergence, temperature, surface;
};

/// One filtered, semi-implicit leapfrog step, and then the damping. Its two rows are the real and imaginary parts.
///
/// The earlier time level is kept as the `rate` R = (X - earlier X) / dt. With F the whole tendency and L its gravity
/// waves, the step solves (1 - dt L) Z = F - R, where 2 dt Z is the second difference of X in time.
template <class Real>
struct Leapfrog {
  using Shape = Columns;
  static constexpr const char* label = "leapfrog";
  Vertical<Real> vertical;
  View<const Real> degrees, waves;
  Real surface_volume;  ///< Of that atmosphere [m3 kg-1].
  Real seconds;
  View<const Real> has_rate;  ///< One value. If it is zero, the step is a forward one.
  View<const Real> fastest;   ///< The greatest wind speed on each level.
  FlowViews<Real> tendency;   ///< The divergence's lacks the Bernoulli function's part. All are overwritten,
  View<Real> bernoulli;       ///< as is this.
  FlowViews<Real> state, rate;
  View<Real> damped_vorticity, damped_divergence;  ///< What the damping takes is added to these.

  template <class Lanes>
  FERREL_FUNCTION void operator()(Lanes at) const;
};

}  // namespace ferrel::spectral::detail
