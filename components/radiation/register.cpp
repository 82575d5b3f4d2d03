#include "components/radiation/register.hpp"

#include "components/common/roles.hpp"
#include "components/radiation/clouds.hpp"
#include "components/radiation/gases.hpp"
#include "components/radiation/gray.hpp"
#include "components/radiation/rrtmgp.hpp"

namespace ferrel::detail {

void register_radiation(Registry& registry) {
  registry.add_built_in<DiagnosticClouds>("clouds", "Clouds from relative humidity and temperature, for radiation");
  registry.add_built_in<Gases>("gases", "Well-mixed gases and analytic ozone");
  registry.add_built_in<Gray>("gray", "Gray two-stream radiation", roles::radiation());
  registry.add_built_in<Rrtmgp>("rrtmgp", "Radiation by gases, clouds and aerosols, with the optics of RRTMGP",
                                roles::radiation());
}

}  // namespace ferrel::detail
