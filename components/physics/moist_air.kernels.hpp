#pragma once

#include "components/common/thermodynamics.hpp"
#include "framework/device/shapes.hpp"

namespace ferrel::detail {

/// What a scheme that makes rain reads and changes.
template <class Real>
struct MoistAir {
  Thermodynamics<Real> thermodynamics;
  View<Real> temperature;                 ///< [K]
  View<Real> vapor;                       ///< Per dry mass [kg kg-1]
  View<const Real> dry_mass;              ///< [kg m-2]
  View<const Real> pressure;              ///< [Pa]
  View<const Real> eastward_wind;         ///< [m s-1]
  View<const Real> northward_wind;        ///< [m s-1]
  View<const Real> surface_geopotential;  ///< [m2 s-2]
  View<Real> rain;                        ///< [kg m-2 s-1]
  View<Real> rain_energy;                 ///< What the rain takes out of the air [W m-2]

  /// The energy of a kilogram of water that condenses in a layer at `temperature_there` and falls out [J kg-1].
  template <class Lanes, class V>
  FERREL_FUNCTION V energy_of_rain(const Lanes& at, int level, const V& temperature_there) const {
    const V kinetic = (square(at.load(eastward_wind, level)) + square(at.load(northward_wind, level))) / 2;
    return thermodynamics.liquid_enthalpy(temperature_there) + kinetic + at.load(surface_geopotential);
  }
};

/// Air at saturation, or below it.
template <class V>
struct Adjusted {
  V temperature;  ///< [K]
  V condensed;    ///< Per dry mass [kg kg-1]
  V saturation;   ///< The saturation mixing ratio at the new temperature [kg kg-1]
};

/// Condenses what exceeds saturation, at constant pressure, and warms the air by the latent heat. The water leaves at
/// the old temperature. Energy is exact however far Newton's method gets.
template <int Iterations, class Real, class V>
FERREL_FUNCTION Adjusted<V> saturate(const Thermodynamics<Real>& air, const V& temperature, const V& vapor,
                                     const V& pressure) {
  const V latent_heat = air.latent_heat(temperature);
  Adjusted<V> result{temperature, V(0), V(0)};
  for (int iteration = 0; iteration < Iterations; ++iteration) {
    const V saturation = air.saturation_mixing_ratio(result.temperature, pressure);
    const V slope = saturation * (1 + saturation / air.epsilon()) * air.latent_heat(result.temperature) /
                    (Real(air.vapor_gas_constant) * square(result.temperature));  // Clausius-Clapeyron [K-1]
    const V left = vapor - result.condensed;
    const V step = (left - saturation) / (1 + slope * latent_heat / air.heat_capacity(left));
    result.condensed = max(min(result.condensed + step, vapor), 0);
    const V warmed = temperature + latent_heat * result.condensed / air.heat_capacity(vapor - result.condensed);
    result.saturation = saturation + slope * (warmed - result.temperature);
    result.temperature = warmed;
    if (iteration == 0 && !any(result.condensed > 0)) break;
  }
  return result;
}

}  // namespace ferrel::detail
