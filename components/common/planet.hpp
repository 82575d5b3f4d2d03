#pragma once

#include <cstdint>
#include <numbers>

namespace ferrel {

class Options;

/// The one home of planetary constants; the defaults are Earth's. Components get it by `service<Planet>()`.
struct Planet {
  double radius = 6.37122e6;                   ///< [m]
  double gravity = 9.80665;                    ///< [m s-2]
  double rotation_period = 86164.0989;         ///< [s] sidereal
  double gas_constant = 287.04;                ///< [J kg-1 K-1] of dry air
  double heat_capacity = 1004.64;              ///< [J kg-1 K-1] of dry air, at constant pressure
  double surface_pressure = 1e5;               ///< [Pa] of dry air, where the surface is at height 0
  double obliquity = 23.44;                    ///< [deg]
  double eccentricity = 0.0167;                ///< [1]
  double orbital_period = 365.256363 * 86400;  ///< [s]
  double solar_constant = 1361;                ///< [W m-2] at the semi-major axis

  double rotation_rate() const { return 2 * std::numbers::pi / rotation_period; }  ///< [rad s-1]
  double kappa() const { return gas_constant / heat_capacity; }
  double area() const { return 4 * std::numbers::pi * radius * radius; }  ///< [m2]
};

/// The experiment's `resolution`: the mean spacing of columns [m].
struct Resolution {
  double spacing = 400e3;
};

/// The experiment's `seed`.
struct Seed {
  std::uint64_t value = 0;
};

namespace detail {

inline constexpr double molar_gas_constant = 8.314462618;  ///< [J mol-1 K-1]

Planet read_planet(Options& options);

}  // namespace detail

}  // namespace ferrel
