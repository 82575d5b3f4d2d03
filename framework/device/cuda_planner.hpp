#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <map>
#include <set>
#include <tuple>

#include "framework/device/kernel_stats.hpp"

namespace ferrel::detail {

/// Cuts launches into blocks as the settings ask. It asks the runtime about a kernel only if they need that, and then
/// once. Its GPU must be the current one.
class CudaPlanner {
 public:
  CudaPlanner(const Tuning& tuning, const cudaDeviceProp& gpu) : tuning_(tuning), gpu_(gpu) {}

  /// It also lets the kernel have the shared memory that these blocks need.
  Blocks blocks(const Launch& launch);
  GpuUse use(const Launch& launch);

 private:
  void widen(const Launch& launch);
  const cudaFuncAttributes& attributes(const Launch& launch);
  int resident(const Launch& launch, const Blocks& cut);

  Tuning tuning_;
  const cudaDeviceProp& gpu_;
  std::set<const void*> widened_;
  std::map<const void*, cudaFuncAttributes> attributes_;
  std::map<std::tuple<const void*, int, int>, int> resident_;
};

/// One launch in the runtime's terms. It points into itself, so it stays where it is built.
class KernelNode {
 public:
  KernelNode(const Launch& launch, CudaPlanner& planner) : blocks_(planner.blocks(launch)) {
    arguments_ = {const_cast<void*>(launch.arguments), &blocks_.extent};
    parameters_.func = const_cast<void*>(launch.cuda);
    parameters_.gridDim = dim3(blocks_.grid[0], blocks_.grid[1]);
    parameters_.blockDim = dim3(blocks_.threads[0], blocks_.threads[1]);
    parameters_.sharedMemBytes = blocks_.shared_bytes;
    parameters_.kernelParams = arguments_.data();
  }
  KernelNode(const KernelNode&) = delete;
  KernelNode& operator=(const KernelNode&) = delete;

  const cudaKernelNodeParams* parameters() const { return &parameters_; }

 private:
  Blocks blocks_;
  std::array<void*, 2> arguments_{};
  cudaKernelNodeParams parameters_{};
};

}  // namespace ferrel::detail
