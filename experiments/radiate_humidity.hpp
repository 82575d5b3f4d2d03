#pragma once

#include <algorithm>
#include <cmath>

namespace ferrel::detail::radiate {

/// The relative humidity with which aerosols grow, from 0 to 1; from [Pa], [K] and [kg kg-1]. It is not the model's own
/// formula, so that fluxes can be compared with those of RTE-RRTMGP's all-sky example.
inline double aerosol_humidity(double pressure, double temperature, double specific_humidity) {
  const double saturation = std::exp(17.67 * (temperature - 273.16) / (temperature - 29.65));  // 1 at the triple point
  return std::min(0.00263 * pressure * std::max(specific_humidity, 1e-7) / saturation, 1.0);
}

}  // namespace ferrel::detail::radiate
