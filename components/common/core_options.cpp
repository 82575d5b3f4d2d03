#include "components/common/core_options.hpp"

#include <cmath>

#include "components/common/initial_state.hpp"

namespace ferrel::detail {

CoreOptions CoreOptions::read(Declarations& d) {
  const auto& planet = d.service<Planet>();
  const auto& initial = d.service<InitialState>();
  const double temperature = d.option("reference_temperature", "K")
                                 .help("A typical surface temperature, which sets the step; by default the initial one")
                                 .within(30, 1400)
                                 .or_default(initial.temperature);
  const double viscosity = d.option("viscosity").help("Multiplies the hyperviscosity").within(0, 100).or_default(1);
  const double sponge = d.option("sponge").help("Multiplies the viscosity near the top").within(0, 100).or_default(1);

  const double sound_speed = std::sqrt(planet.gas_constant * temperature / (1 - planet.kappa()));
  return {temperature, sound_speed, viscosity, sponge};
}

}  // namespace ferrel::detail
