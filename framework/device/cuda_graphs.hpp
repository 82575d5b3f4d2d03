#pragma once

#include <cuda_runtime_api.h>

#include <list>

#include "framework/device/cuda_planner.hpp"
#include "framework/device/launch_queue.hpp"

namespace ferrel::detail {

/// The CUDA graphs of the sequences of kernels that a device has lately run.
class GraphCache {
 public:
  GraphCache();
  GraphCache(const GraphCache&) = delete;
  GraphCache& operator=(const GraphCache&) = delete;
  ~GraphCache();

  /// Sends a queue that is not empty to a stream of the current GPU, as one graph.
  void launch(const LaunchQueue& queue, CudaPlanner& planner, cudaStream_t stream);

 private:
  class Graph;
  std::list<Graph> graphs_;  // the last one used comes first
};

}  // namespace ferrel::detail
