#pragma once

namespace ferrel {
class Registry;
}

namespace ferrel::detail {

void register_radiation(Registry& registry);

}  // namespace ferrel::detail
