#pragma once

#include "components/common/thermodynamics.hpp"
#include "components/common/vertical.hpp"
#include "framework/device/shapes.hpp"

namespace ferrel::detail {

/// Pressures and heights of a column in hydrostatic balance. A layer's pressure is the mean of its faces'.
template <class Real>
struct Hydrostatic {
  using Shape = Columns;
  static constexpr const char* label = "hydrostatic";
  Thermodynamics<Real> air;
  Real top_pressure;  ///< [Pa], positive
  View<const Real> dry_air_mass, temperature, humidity_mixing_ratio, surface_geopotential;
  View<Real> pressure, face_pressure, surface_pressure, height, face_height;

  template <class Lanes>
  FERREL_FUNCTION void operator()(Lanes at) const;
};

/// The dry air's mass in each layer [kg m-2].
template <class Real>
struct LayerMass {
  using Shape = Columns;
  static constexpr const char* label = "layer_mass";
  Vertical<Real> vertical;
  Real gravity;
  View<const Real> surface_anomaly;
  View<Real> mass;

  template <class Lanes>
  FERREL_FUNCTION void operator()(Lanes at) const;
};

}  // namespace ferrel::detail
