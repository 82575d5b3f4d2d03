#pragma once

namespace ferrel {
class Registry;
}

namespace ferrel::detail {

void register_spectral(Registry& registry);

}  // namespace ferrel::detail
