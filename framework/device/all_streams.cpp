#include "framework/device/all_streams.hpp"

#include "framework/error.hpp"

#if FERREL_HAS_CUDA
#include "framework/device/cuda_stream.hpp"
#endif

namespace ferrel::detail {

void wait_for_all_streams(Device& device) {
  device.synchronize();
#if FERREL_HAS_CUDA
  if (device.kind() != DeviceKind::cuda) return;
  flushed_stream(device);  // makes it the current device
  if (const cudaError_t status = cudaDeviceSynchronize(); status != cudaSuccess)
    throw RunError("Another library's work failed on " + device.name() + ": " + cudaGetErrorString(status));
#endif
}

}  // namespace ferrel::detail
