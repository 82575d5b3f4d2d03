#pragma once

namespace ferrel {
class Registry;
}

namespace ferrel::detail {

void register_surface(Registry& registry);

}  // namespace ferrel::detail
