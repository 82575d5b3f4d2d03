#include "components/single_column/register.hpp"

#include "components/common/roles.hpp"
#include "components/single_column/single_column.hpp"

namespace ferrel::detail {

void register_single_column(Registry& registry) {
  registry.add_built_in<SingleColumn>("single_column", "One hydrostatic column with no dynamics", roles::dynamics());
}

}  // namespace ferrel::detail
