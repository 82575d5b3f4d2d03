#include "framework/device/cuda_graphs.hpp"

#include <algorithm>
#include <vector>

#include "framework/device/cuda_error.hpp"
#include "framework/device/trace_range.hpp"

namespace ferrel::detail {

/// A chain of kernels, instantiated once. Setting a node's parameters affects only later launches of the graph, so it
/// is safe while an earlier one still runs.
class GraphCache::Graph {
 public:
  Graph() = default;
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph() {
    if (instance_ != nullptr) cudaGraphExecDestroy(instance_);
    if (graph_ != nullptr) cudaGraphDestroy(graph_);
  }

  bool fits(const LaunchQueue& queue) const { return instance_ != nullptr && launches_.has_kernels_of(queue); }

  void launch(const LaunchQueue& queue, CudaPlanner& planner, cudaStream_t stream) {
    const TraceRange range("graph");
    if (instance_ == nullptr) {
      build(queue, planner);
    } else {
      for (std::size_t i = 0; i < queue.size(); ++i) {
        if (!queue.differs_at(i, launches_)) continue;
        require(cudaGraphExecKernelNodeSetParams(instance_, nodes_[i], KernelNode(queue[i], planner).parameters()),
                queue[i].label);
      }
    }
    launches_ = queue;
    require(cudaGraphLaunch(instance_, stream), queue[0].label);
  }

 private:
  void build(const LaunchQueue& queue, CudaPlanner& planner) {
    require(cudaGraphCreate(&graph_, 0), "cudaGraphCreate");
    nodes_.resize(queue.size());
    for (std::size_t i = 0; i < queue.size(); ++i) {
      require(cudaGraphAddKernelNode(&nodes_[i], graph_, i > 0 ? &nodes_[i - 1] : nullptr, i > 0 ? 1 : 0,
                                     KernelNode(queue[i], planner).parameters()),
              queue[i].label);
    }
    require(cudaGraphInstantiate(&instance_, graph_, 0), "cudaGraphInstantiate");
  }

  LaunchQueue launches_;
  std::vector<cudaGraphNode_t> nodes_;
  cudaGraph_t graph_ = nullptr;
  cudaGraphExec_t instance_ = nullptr;
};

GraphCache::GraphCache() = default;
GraphCache::~GraphCache() = default;

void GraphCache::launch(const LaunchQueue& queue, CudaPlanner& planner, cudaStream_t stream) {
  constexpr std::size_t most_graphs = 256;
  const auto found = std::ranges::find_if(graphs_, [&](const Graph& graph) { return graph.fits(queue); });
  if (found != graphs_.end()) {
    graphs_.splice(graphs_.begin(), graphs_, found);
  } else {
    if (graphs_.size() == most_graphs) graphs_.pop_back();  // CUDA lets it finish
    graphs_.emplace_front();
  }
  graphs_.front().launch(queue, planner, stream);
}

}  // namespace ferrel::detail
