#include "framework/device/cuda_planner.hpp"

#include <algorithm>

#include "framework/device/cuda_error.hpp"

namespace ferrel::detail {

Blocks CudaPlanner::blocks(const Launch& launch) {
  const Blocks all = blocks_for(launch.extent, tuning_);
  // A block gets more than 48 KiB of shared memory, its static part included, only by asking.
  if (all.shared_bytes > 32 * 1024 && widened_.insert(launch.cuda).second) widen(launch);
  if (tuning_.max_waves == 0) return all;
  return at_most(Index{tuning_.max_waves} * gpu_.multiProcessorCount * resident(launch, all), all);
}

/// To ask for more than the GPU has is an error, however little the kernel then uses.
void CudaPlanner::widen(const Launch& launch) {
  constexpr int most_static_bytes = most_block_threads(true) * sizeof(double);  // for a team's shuffles
  const int bytes = std::min(most_shared_bytes, static_cast<int>(gpu_.sharedMemPerBlockOptin) - most_static_bytes);
  require(cudaFuncSetAttribute(launch.cuda, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes), launch.label);
}

GpuUse CudaPlanner::use(const Launch& launch) {
  const Blocks cut = blocks(launch);
  const cudaFuncAttributes& kernel = attributes(launch);
  const double at_once = resident(launch, cut);
  const int warps = (cut.threads_each() + warp_threads - 1) / warp_threads;
  return {.blocks = cut,
          .registers = kernel.numRegs,
          .local_bytes = static_cast<int>(kernel.localSizeBytes),
          .shared_bytes = static_cast<int>(kernel.sharedSizeBytes) + cut.shared_bytes,
          .occupancy = at_once * warps * warp_threads / gpu_.maxThreadsPerMultiProcessor,
          .waves = static_cast<double>(cut.grid[0]) * cut.grid[1] / (at_once * gpu_.multiProcessorCount)};
}

const cudaFuncAttributes& CudaPlanner::attributes(const Launch& launch) {
  if (const auto found = attributes_.find(launch.cuda); found != attributes_.end()) return found->second;
  cudaFuncAttributes attributes{};
  require(cudaFuncGetAttributes(&attributes, launch.cuda), launch.label);
  return attributes_[launch.cuda] = attributes;
}

/// Blocks on one multiprocessor at once. If none fits, the launch will say why.
int CudaPlanner::resident(const Launch& launch, const Blocks& cut) {
  int& count = resident_[{launch.cuda, cut.threads_each(), cut.shared_bytes}];
  if (count == 0) {
    require(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&count, launch.cuda, cut.threads_each(), cut.shared_bytes),
            launch.label);
    count = std::max(count, 1);
  }
  return count;
}

}  // namespace ferrel::detail
