#pragma once

#include "framework/device/device.hpp"

namespace ferrel::detail {

/// Waits for a device's queued work and, on a GPU, for whatever other libraries of this process have queued there, on
/// any stream.
void wait_for_all_streams(Device& device);

}  // namespace ferrel::detail
