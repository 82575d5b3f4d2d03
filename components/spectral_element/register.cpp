#include "components/spectral_element/register.hpp"

#include "components/common/roles.hpp"
#include "components/spectral_element/hydrostatic_core.hpp"
#include "components/spectral_element/nonhydrostatic/register.hpp"
#include "components/spectral_element/shallow_water/shallow_water.hpp"

namespace ferrel::detail {

void register_spectral_element(Registry& registry) {
  registry.add_built_in<spectral_element::detail::HydrostaticCore>(
      "spectral_element", "Moist hydrostatic dynamics and tracer transport on a cubed sphere", roles::dynamics());
  spectral_element::detail::nonhydrostatic::register_on_sphere(registry);
  spectral_element::detail::nonhydrostatic::register_in_box(registry);
  registry.add_built_in<spectral_element::detail::ShallowWater>("shallow_water", "One layer of fluid on a cubed sphere",
                                                                {.supplies_grid = true});
}

}  // namespace ferrel::detail
