#include "components/surface/register.hpp"

#include "components/common/roles.hpp"
#include "components/surface/fixed_sst.hpp"
#include "components/surface/land.hpp"
#include "components/surface/prescribed_sst.hpp"
#include "components/surface/sea_ice.hpp"
#include "components/surface/slab_ocean.hpp"

namespace ferrel::detail {

void register_surface(Registry& registry) {
  registry.add_built_in<FixedSst>("fixed_sst", "A sea whose temperature depends on latitude alone", roles::surface());
  registry.add_built_in<Land>("land", "A bucket of water, snow, and two layers of soil");
  registry.add_built_in<PrescribedSst>("prescribed_sst", "A sea whose temperature is a field", roles::surface());
  registry.add_built_in<SeaIce>("sea_ice", "Ice on a freezing sea, prescribed or thermodynamic");
  registry.add_built_in<SlabOcean>("slab_ocean", "A motionless ocean mixed layer", roles::surface());
}

}  // namespace ferrel::detail
