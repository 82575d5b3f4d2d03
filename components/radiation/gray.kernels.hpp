#pragma once

#include "framework/device/shapes.hpp"

namespace ferrel::detail {

/// See `Gray`.
template <class Real>
struct GrayFluxes {
  using Shape = Columns;
  static constexpr const char* label = "gray_fluxes";

  View<const Real> temperature;          ///< [K]
  View<const Real> face_pressure;        ///< [Pa]
  View<const Real> surface_temperature;  ///< [K]
  View<const Real> longwave_depth;       ///< Of the whole column
  View<const Real> cos_zenith;
  View<const Real> irradiance;  ///< [W m-2]
  View<Real> longwave_up;       ///< On faces, as are the next three [W m-2]
  View<Real> longwave_down;
  View<Real> shortwave_up;
  View<Real> shortwave_down;
  Real linear_fraction;
  Real shortwave_depth;
  View<const Real> albedo;
  View<const Real> surface_emissivity = {};  ///< If not given, the surface is black.

  template <class Lanes>
  FERREL_FUNCTION void operator()(Lanes at) const;
};

}  // namespace ferrel::detail
