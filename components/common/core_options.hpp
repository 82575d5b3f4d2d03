#pragma once

#include "components/common/planet.hpp"
#include "framework/component/component.hpp"

namespace ferrel::detail {

/// The options that mean the same in every core of the atmosphere.
struct CoreOptions {
  double reference_temperature;  ///< [K]
  double sound_speed;            ///< At that temperature [m s-1].
  double viscosity, sponge;      ///< Multiply the core's standard strengths.

  static CoreOptions read(Declarations& d);
};

/// The longest default coupling step [s] that the physics allows.
inline double longest_coupling_step(const Planet& planet) {
  constexpr double fewest_couplings_a_day = 47;  // which allows 30 min on Earth
  return planet.rotation_period / fewest_couplings_a_day;
}

}  // namespace ferrel::detail
