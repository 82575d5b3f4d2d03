#pragma once

#include <map>
#include <string>

#include "components/radiation/radiation_solver.hpp"

namespace ferrel::detail::radiate {

/// The solver's inputs, by their keys in `Air`.
template <class Real>
std::map<std::string, AnyField> inputs_of(const RadiationSolver<Real>& solver) {
  const RadiationOptions& options = solver.options();
  std::map<std::string, AnyField> inputs = {{"layer_pressure", solver.layer_pressure()},
                                            {"level_pressure", solver.level_pressure()},
                                            {"layer_temperature", solver.layer_temperature()},
                                            {"level_temperature", solver.level_temperature()},
                                            {"surface_temperature", solver.surface_temperature()},
                                            {"surface_emissivity", solver.surface_emissivity()},
                                            {"surface_albedo", solver.surface_albedo()},
                                            {"cos_zenith", solver.cos_zenith()},
                                            {"irradiance", solver.irradiance()}};
  for (const auto& [gas, layout] : options.gases) inputs[gas] = solver.volume_mixing_ratio(gas);
  for (const std::string& species : options.aerosols) inputs[species] = solver.aerosol_mass(species);
  if (!options.aerosols.empty()) inputs["relative_humidity"] = solver.relative_humidity();
  if (!options.clouds) return inputs;
  inputs.insert({{"cloud_fraction", solver.cloud_fraction()},
                 {"liquid_water", solver.liquid_water_path()},
                 {"ice_water", solver.ice_water_path()},
                 {"liquid_radius", solver.liquid_radius()},
                 {"ice_diameter", solver.ice_diameter()}});
  if (options.overlap == CloudOverlap::exponential_random && options.layers > 1)
    inputs["overlap_parameter"] = solver.overlap_parameter();
  return inputs;
}

}  // namespace ferrel::detail::radiate
