#pragma once

namespace ferrel {
class Registry;
}

namespace ferrel::detail {

void register_single_column(Registry& registry);

}  // namespace ferrel::detail
