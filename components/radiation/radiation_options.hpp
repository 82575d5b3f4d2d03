#pragma once

#include <map>
#include <string>
#include <vector>

#include "components/radiation/rrtmgp_particles.kernels.hpp"

namespace ferrel {

using CloudOverlap = detail::rrtmgp::Overlap;       ///< maximum_random, exponential_random
using IceRoughness = detail::rrtmgp::IceRoughness;  ///< smooth, medium, rough

/// What a gas varies with, and so the shape of its field.
enum class GasLayout {
  constant,    ///< 1 x 1
  profile,     ///< layers x 1
  well_mixed,  ///< 1 x columns
  field,       ///< layers x columns
};

/// What a `RadiationSolver` is built for. See docs/radiation-solver.md.
struct RadiationOptions {
  enum class Scheme { rrtmgp, gray };
  /// What the solver works out at the levels, from the layers.
  enum class Interpolate { nothing, temperature, temperature_and_pressure };
  /// Whether input beyond the tables is refused, or takes their edge and is counted.
  enum class OutsideTables { stop, clamp };

  Index columns = 1;
  int layers = 0;
  Scheme scheme = Scheme::rrtmgp;
  bool surface_first = false;  ///< Row 0 of every field is the lowest, not the highest.
  Interpolate interpolate = Interpolate::nothing;
  bool layer_above_top = false;  ///< Adds clear, isothermal air from the top level up to zero pressure.
  OutsideTables outside_tables = OutsideTables::stop;

  std::map<std::string, GasLayout> gases = {};  ///< by the tables' names: h2o, co2, o3, ...
  std::vector<std::string> aerosols = {};       ///< by MERRA's species: dust1, sulfate, ...
  bool clouds = false;
  CloudOverlap overlap = CloudOverlap::maximum_random;
  IceRoughness ice_roughness = IceRoughness::medium;
  bool reduced_tables = false;
  int longwave_angles = 1;           ///< 1 to 4, without scattering
  bool longwave_two_stream = false;  ///< with scattering, in place of the angles
  bool surface_by_band = false;      ///< Emissivity and albedo have a row for each band.
  bool diffuse_albedo = false;       ///< Diffuse light has an albedo of its own.
  bool band_fluxes = false;
  bool clear_sky = false;  ///< Also solves without the clouds.

  double gray_linear_fraction = 0.1;  ///< of the longwave depth; the rest goes with pressure to the fourth
  double gray_shortwave_depth = 0.2;

  double gravity = 9.80665;              ///< [m s-2]
  double heat_capacity = 1004.64;        ///< of air, at constant pressure [J kg-1 K-1]
  double dry_air_molar_mass = 0.028964;  ///< [kg mol-1]

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & columns & layers & scheme & surface_first & interpolate & layer_above_top & outside_tables;
    archive & gases & aerosols & clouds & overlap & ice_roughness & reduced_tables;
    archive & longwave_angles & longwave_two_stream & surface_by_band & diffuse_albedo & band_fluxes & clear_sky;
    archive & gray_linear_fraction & gray_shortwave_depth & gravity & heat_capacity & dry_air_molar_mass;
  }
};

}  // namespace ferrel
