#include "tests/cuda_graphs/stand_in.hpp"

#include <cuda_runtime_api.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <deque>

#include "framework/field/field.kernels.hpp"

using ferrel::stand_in::Note;
using ferrel::stand_in::resolve;
using ferrel::stand_in::runtime;

// Real kernels would bring the real runtime with them.
template <class Kernel>
ferrel::detail::HostEntry ferrel::detail::host_entry() {
  return {};
}
template <class Kernel>
const void* ferrel::detail::cuda_entry() {
  static char address = 0;
  return &address;
}
#define STAND_IN_FOR(...)                                                       \
  template ferrel::detail::HostEntry ferrel::detail::host_entry<__VA_ARGS__>(); \
  template const void* ferrel::detail::cuda_entry<__VA_ARGS__>()
#define STAND_IN_FOR_FIELDS_OF(T)        \
  STAND_IN_FOR(ferrel::detail::Fill<T>); \
  STAND_IN_FOR(ferrel::detail::Copy<T>)
STAND_IN_FOR(Note<0>);
STAND_IN_FOR(Note<1>);
STAND_IN_FOR_FIELDS_OF(float);
STAND_IN_FOR_FIELDS_OF(double);
STAND_IN_FOR_FIELDS_OF(std::int32_t);
STAND_IN_FOR_FIELDS_OF(std::int64_t);

struct CUgraphNode_st {
  const void* function;
  int value;
  std::size_t position;
  ferrel::stand_in::Call call;
};
struct CUgraph_st {
  std::deque<CUgraphNode_st> nodes;
};
struct CUgraphExec_st {
  std::deque<CUgraphNode_st> nodes;
};
struct CUstream_st {
  bool is_eager = false;
  std::vector<std::function<void()>> work;
  std::size_t done = 0;

  void run_until(std::size_t end) {
    while (done < end) work[done++]();
  }
  cudaError_t add(std::function<void()> task) {
    work.push_back(std::move(task));
    if (is_eager) run_until(work.size());
    return cudaSuccess;
  }
};
struct CUevent_st {
  cudaStream_t stream = nullptr;
  std::size_t position = 0;
  float milliseconds = 0;
};

namespace {

int value_of(const cudaKernelNodeParams* parameters) { return *static_cast<int*>(parameters->kernelParams[0]); }

ferrel::stand_in::Call call_of(const cudaKernelNodeParams* parameters) {
  return {{parameters->gridDim.x, parameters->gridDim.y},
          {parameters->blockDim.x, parameters->blockDim.y},
          parameters->sharedMemBytes,
          *static_cast<ferrel::detail::Extent*>(parameters->kernelParams[1])};
}

bool fits_shared_memory(const void* function, std::size_t bytes) {
  return static_cast<int>(bytes) <= (runtime.widened.contains(function) ? runtime.widened[function] : 48 * 1024);
}

cudaError_t submit(const CUgraphNode_st& node, cudaStream_t stream) {
  const auto& [grid, threads, shared_bytes, extent] = runtime.last_call = node.call;
  const int size = static_cast<int>(threads[0] * threads[1]);
  if (grid[0] == 0 || grid[1] == 0 || grid[1] > 65535 || size == 0 || size > runtime.most_threads ||
      !fits_shared_memory(node.function, shared_bytes)) {
    return cudaErrorInvalidConfiguration;
  }
  runtime.submitted.push_back(node.value);
  stream->add([value = node.value] {
    runtime.ran.push_back(value);
    if (runtime.actions.contains(value)) runtime.actions[value]();
  });
  return runtime.refuses_launches ? cudaErrorLaunchFailure : cudaSuccess;
}

std::deque<CUstream_st> streams;
std::map<const void*, std::vector<std::byte>> hidden;  // by the address that the device gave out

}  // namespace

void* ferrel::stand_in::resolve(const void* address) {
  const auto found = hidden.find(address);
  return found == hidden.end() ? const_cast<void*>(address) : found->second.data();
}

int ferrel::stand_in::resident(int threads) {
  const int whole_warps = (threads + 31) / 32 * 32;
  return std::min({32, 2048 / whole_warps, 65536 / (runtime.registers * whole_warps)});
}

void ferrel::stand_in::add_to_stream(CUstream_st* stream, int value) {
  stream->add([value] { runtime.ran.push_back(value); });
}

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned) { return *graph = new CUgraph_st, cudaSuccess; }
cudaError_t cudaGraphDestroy(cudaGraph_t graph) { return delete graph, cudaSuccess; }
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t instance) { return delete instance, cudaSuccess; }
cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count,
                                   const cudaKernelNodeParams* parameters) {
  const bool is_chained = graph->nodes.empty() ? count == 0 : count == 1 && *after == &graph->nodes.back();
  *node = &graph->nodes.emplace_back(
      CUgraphNode_st{parameters->func, value_of(parameters), graph->nodes.size(), call_of(parameters)});
  return is_chained ? cudaSuccess : cudaErrorInvalidValue;
}
cudaError_t cudaGraphInstantiate(cudaGraphExec_t* instance, cudaGraph_t graph, unsigned long long) {
  ++runtime.instantiations;
  return *instance = new CUgraphExec_st{graph->nodes}, cudaSuccess;
}
cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t instance, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* parameters) {
  ++runtime.patches;
  instance->nodes.at(node->position).value = value_of(parameters);
  instance->nodes.at(node->position).call = call_of(parameters);
  return node->function == parameters->func ? cudaSuccess : cudaErrorInvalidValue;
}
cudaError_t cudaGraphLaunch(cudaGraphExec_t instance, cudaStream_t stream) {
  for (const CUgraphNode_st& node : instance->nodes) {
    if (const cudaError_t status = submit(node, stream); status != cudaSuccess) return status;
  }
  return cudaSuccess;
}
cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments, size_t shared_bytes,
                             cudaStream_t stream) {
  const cudaKernelNodeParams parameters{nullptr, grid, block, static_cast<unsigned>(shared_bytes), arguments};
  return submit({function, value_of(&parameters), 0, call_of(&parameters)}, stream);
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return *event = new CUevent_st, cudaSuccess; }
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned) { return cudaEventCreate(event); }
cudaError_t cudaEventDestroy(cudaEvent_t event) { return delete event, cudaSuccess; }
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return *event = {stream, stream->work.size(), static_cast<float>(runtime.submitted.size())}, cudaSuccess;
}
cudaError_t cudaEventSynchronize(cudaEvent_t event) { return event->stream->run_until(event->position), cudaSuccess; }
cudaError_t cudaEventElapsedTime(float* time, cudaEvent_t from, cudaEvent_t until) {
  return *time = until->milliseconds - from->milliseconds, cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned) {
  return *stream = &streams.emplace_back(CUstream_st{(runtime.eager_streams >> runtime.streams++ & 1) != 0}),
         cudaSuccess;
}
cudaError_t cudaStreamDestroy(cudaStream_t) { return cudaSuccess; }
cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return ++runtime.waits, stream->run_until(stream->work.size()), cudaSuccess;
}
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned) {
  return stream->add([recorded = *event] { recorded.stream->run_until(recorded.position); });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind, cudaStream_t stream) {
  return stream->add([=] { std::memcpy(resolve(to), resolve(from), bytes); });
}
cudaError_t cudaMalloc(void** block, size_t bytes) {
  if (runtime.is_full) return cudaErrorMemoryAllocation;
  if (!runtime.hides_memory) return cudaMallocHost(block, bytes);
  ++runtime.allocations;
  *block = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return hidden[*block].resize(bytes), cudaSuccess;
}
cudaError_t cudaFree(void* block) {
  if (!hidden.contains(block)) return cudaFreeHost(block);
  return munmap(block, hidden.extract(block).mapped().size()), cudaSuccess;
}
cudaError_t cudaMallocHost(void** block, size_t bytes) {
  return ++runtime.allocations, *block = std::calloc(bytes, 1), cudaSuccess;
}
cudaError_t cudaFreeHost(void* block) { return std::free(block), cudaSuccess; }
cudaError_t cudaMemGetInfo(size_t*, size_t*) { return cudaSuccess; }

cudaError_t cudaGetDeviceCount(int* count) { return *count = runtime.gpus, cudaSuccess; }
cudaError_t cudaSetDevice(int ordinal) { return runtime.selected = ordinal, cudaSuccess; }
cudaError_t cudaGetDevice(int* ordinal) { return *ordinal = runtime.selected, cudaSuccess; }
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int ordinal) {
  properties->multiProcessorCount = runtime.multiprocessors;
  properties->maxThreadsPerMultiProcessor = 2048;
  properties->sharedMemPerBlockOptin = runtime.most_shared_bytes;
  return properties->uuid.bytes[15] = static_cast<char>(runtime.first_gpu + ordinal), cudaSuccess;
}
cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute, int bytes) {
  if (bytes > runtime.most_shared_bytes) return cudaErrorInvalidValue;
  return runtime.widened[function] = bytes, cudaSuccess;
}
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void*) {
  attributes->numRegs = runtime.registers;
  attributes->maxThreadsPerBlock = runtime.most_threads;
  return ++runtime.questions, cudaSuccess;
}
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function, int threads,
                                                          size_t shared_bytes) {
  *blocks = ferrel::stand_in::resident(threads);
  return ++runtime.questions, fits_shared_memory(function, shared_bytes) ? cudaSuccess : cudaErrorInvalidValue;
}
cudaError_t cudaGetLastError() { return cudaSuccess; }
const char* cudaGetErrorString(cudaError_t) { return "refused"; }
