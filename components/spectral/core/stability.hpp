#pragma once

#include "components/common/core_options.hpp"

namespace ferrel::spectral::detail {

/// Damping, and the longest step. All follow from the shortest wave and the speed of sound, so a planet scaled in size
/// and day gives the same flow.
struct Stability {
  double diffusion_rate;    ///< At the truncation [s-1].
  double sponge_viscosity;  ///< At the top [m2 s-1].
  double longest_step;      ///< [s]

  static Stability of(int truncation, const Planet& planet, const ferrel::detail::CoreOptions& options);
};

}  // namespace ferrel::spectral::detail
