#pragma once

// For test programs that link ferrel_experiments.

#include "experiments/builtin.hpp"
#include "experiments/overrides.hpp"
#include "experiments/shipped.hpp"

namespace ferrel::testing {

/// Settings for a coarse grid.
inline std::vector<std::string> coarse_grid(const std::string& name) {
  if (name == "rayleigh-benard") return {"flow.x_modes=16", "flow.z_modes=12", "flow.rayleigh=1e4", "flow.noise=0.5"};
  if (name == "taylor-green") return {"flow.modes=8"};
  if (name == "density-current" || name == "mountain-wave") return {"flow.x_elements=4", "flow.layers=8"};
  std::vector<std::string> settings{"resolution=1700km", "levels=8"};
  if (name.starts_with("earth")) settings.emplace_back("planet.topography.file=etopo60.cdf");
  if (name == "earth-slab") {  // any map will do for a q-flux
    settings.insert(settings.end(), {"q_flux.file=etopo60.cdf", "q_flux.units=mW/m2"});
  }
  return settings;
}

inline bool is_box(const std::string& name) { return coarse_grid(name).front().starts_with("flow."); }

/// A shipped experiment on a coarse grid and with no output, unless `settings` say otherwise.
inline Setting tiny_experiment(const std::string& name, std::vector<std::string> settings = {}) {
  Setting experiment = detail::shipped_experiment(name);
  const std::vector<std::string> grid = coarse_grid(name);
  settings.insert(settings.begin(), "output=[]");
  settings.insert(settings.begin(), grid.begin(), grid.end());
  detail::Faults faults;
  detail::apply_overrides(experiment, settings, builtin_registry(), faults);
  faults.throw_if_any();
  return experiment;
}

}  // namespace ferrel::testing
