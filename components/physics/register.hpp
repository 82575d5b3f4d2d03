#pragma once

namespace ferrel {
class Registry;
}

namespace ferrel::detail {

void register_physics(Registry& registry);

}  // namespace ferrel::detail
