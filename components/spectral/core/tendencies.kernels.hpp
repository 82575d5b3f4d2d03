#pragma once

#include "components/common/thermodynamics.hpp"
#include "components/common/vertical.hpp"
#include "framework/device/shapes.hpp"

// The part of a step that is taken on the grid.
namespace ferrel::spectral::detail {

using ferrel::detail::ReferenceAtmosphere;
using ferrel::detail::Vertical;

/// Adds `sign` times each level's constant to the temperature.
template <class Real>
struct ShiftTemperature {
  using Shape = Columns;
  static constexpr const char* label = "shift_temperature";
  Vertical<Real> vertical;
  Real sign;
  View<Real> temperature;

  template <class Lanes>
  FERREL_FUNCTION void operator()(Lanes at) const;
};

/// The weight of each layer's vapour [Pa].
template <class Real>
struct VaporWeight {
  using Shape = Columns;
  static constexpr const char* label = "vapor_weight";
  Vertical<Real> vertical;
  View<const Real> surface_anomaly, humidity;
  View<Real> weight;

  template <class Lanes>
  FERREL_FUNCTION void operator()(Lanes at) const;
};

template <class Real>
struct VectorViews {
  View<Real> east, north;
};

/// The adiabatic equations, but for the gradient of the Bernoulli function. Results replace inputs, as noted.
template <class Real>
struct Tendencies {
  using Shape = Columns;
  static constexpr const char* label = "spectral_tendencies";
  Vertical<Real> vertical;
  ReferenceAtmosphere<Real> reference;
  Thermodynamics<Real> air;
  View<const Real> coriolis, surface_geopotential, surface_anomaly;
  VectorViews<const Real> wind;
  View<const Real> temperature;  ///< Departure.
  View<const Real> humidity;     ///< Empty if the air is dry.
  VectorViews<const Real> vapor_weight_gradient;
  VectorViews<Real> anomaly_gradient;      ///< Its eastward part becomes the anomaly's tendency.
  VectorViews<Real> temperature_gradient;  ///< Becomes the acceleration.
  View<Real> vorticity;                    ///< Becomes the Bernoulli function.
  View<Real> divergence;                   ///< Becomes the temperature's tendency.
  View<Real> omega;

  template <class Lanes>
  FERREL_FUNCTION void operator()(Lanes at) const;
};

/// Turns the kinetic energy that the damping took into heat.
template <class Real>
struct FrictionalHeating {
  using Shape = Columns;
  static constexpr const char* label = "frictional_heating";
  Thermodynamics<Real> air;
  VectorViews<const Real> wind, lost_wind;
  View<const Real> humidity;  ///< Empty if the air is dry.
  View<Real> temperature;

  template <class Lanes>
  FERREL_FUNCTION void operator()(Lanes at) const;
};

/// The greatest wind speed on each ring of each level.
template <class Real>
struct FastestOnRings {
  using Shape = Teams<lane_count>;
  static constexpr const char* label = "fastest_on_rings";
  int longitudes;
  VectorViews<const Real> wind;
  View<Real> fastest;  ///< [level][ring]

  template <class Team>
  FERREL_FUNCTION void operator()(Team team) const;
};

template <class Real>
struct FastestOnLevels {
  using Shape = Items;
  static constexpr const char* label = "fastest_on_levels";
  int rings;
  View<const Real> on_rings;
  View<Real> fastest;

  template <class Lanes>
  FERREL_FUNCTION void operator()(Lanes at) const;
};

}  // namespace ferrel::spectral::detail
