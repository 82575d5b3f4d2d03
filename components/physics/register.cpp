#include "components/physics/register.hpp"

#include "components/physics/betts_miller.hpp"
#include "components/physics/boundary_layer.hpp"
#include "components/physics/condensation.hpp"
#include "components/physics/held_suarez.hpp"
#include "components/physics/rayleigh_drag.hpp"
#include "framework/component/registry.hpp"

namespace ferrel::detail {

void register_physics(Registry& registry) {
  registry.add_built_in<BettsMiller>("betts_miller", "Convection by relaxation to a moist adiabat");
  registry.add_built_in<BoundaryLayer>("boundary_layer", "Bulk surface fluxes and implicit turbulent mixing");
  registry.add_built_in<Condensation>("condensation", "Rain from supersaturated air");
  registry.add_built_in<HeldSuarez>("held_suarez", "Newtonian cooling and Rayleigh friction");
  registry.add_built_in<RayleighDrag>("rayleigh_drag", "Linear drag on the winds near the top");
}

}  // namespace ferrel::detail
