#include <cuda_runtime_api.h>
#include <fmt/core.h>

#include <array>
#include <vector>

#include "framework/device/backends.hpp"
#include "framework/device/cuda_error.hpp"
#include "framework/device/cuda_graphs.hpp"
#include "framework/device/cuda_stream.hpp"
#include "framework/device/trace_range.hpp"

namespace ferrel::detail {
namespace {

/// Queues launches, and sends each sequence of them to one stream as a graph.
class CudaDevice final : public MeasuredDevice {
 public:
  CudaDevice(int ordinal, const Tuning& tuning)
      : MeasuredDevice(tuning), ordinal_(ordinal), planner_(tuning, properties_) {
    select();
    require(cudaGetDeviceProperties(&properties_, ordinal), "cudaGetDeviceProperties");
    require(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "cudaStreamCreate");
    for (Stamp& stamp : stamps_) require(cudaEventCreate(&stamp.event), "cudaEventCreate");
  }
  ~CudaDevice() override {
    queue_.clear();
    cudaSetDevice(ordinal_);
    cudaStreamSynchronize(stream_);
    memory().release_unused();
    for (const Stamp& stamp : stamps_) cudaEventDestroy(stamp.event);
    cudaStreamDestroy(stream_);
  }

  DeviceKind kind() const override { return DeviceKind::cuda; }
  std::string name() const override { return "cuda:" + std::to_string(ordinal_); }
  std::string description() const override {
    return std::string(properties_.name) + ", " + std::to_string(properties_.totalGlobalMem >> 20) + " MB";
  }
  std::string identity() const { return {properties_.uuid.bytes, sizeof(properties_.uuid.bytes)}; }
  int workers() const override {
    return properties_.multiProcessorCount * properties_.maxThreadsPerMultiProcessor / lane_count;
  }
  std::size_t free_bytes() const override {
    select();
    std::size_t free = 0;
    std::size_t total = 0;
    require(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
    return free;
  }

  void synchronize() override {
    flush();
    require(cudaStreamSynchronize(stream_), "a queued kernel");
    while (stamped_ - settled_ > 1) settle_oldest();
  }

  cudaStream_t flushed_stream() {
    flush();
    return stream_;
  }

  /// Events time the work, and are read long after it is done, so that the host need not wait.
  void charge_time_to(double* seconds) override {
    flush();
    charged_ = seconds;
    stamp(nullptr);
  }

 private:
  struct Stamp {
    cudaEvent_t event = nullptr;
    double* timer = nullptr;         // of the time until the next stamp
    double* kernel_timer = nullptr;  // likewise
  };

  void select() const { require(cudaSetDevice(ordinal_), "cudaSetDevice"); }

  void stamp(double* kernel_timer) {
    if (stamped_ - settled_ == stamps_.size()) settle_oldest();
    Stamp& next = stamps_[stamped_++ % stamps_.size()];
    next.timer = charged_;
    next.kernel_timer = kernel_timer;
    require(cudaEventRecord(next.event, stream_), "cudaEventRecord");
  }

  void settle_oldest() {
    const Stamp& from = stamps_[settled_++ % stamps_.size()];
    const Stamp& until = stamps_[settled_ % stamps_.size()];
    if (from.timer == nullptr && from.kernel_timer == nullptr) return;
    float milliseconds = 0;
    require(cudaEventSynchronize(until.event), "a queued kernel");
    require(cudaEventElapsedTime(&milliseconds, from.event, until.event), "cudaEventElapsedTime");
    for (double* timer : {from.timer, from.kernel_timer}) {
      if (timer != nullptr) *timer += 1e-3 * static_cast<double>(milliseconds);
    }
  }

  void enqueue(const Launch& launch) override {
    if (launch.cuda == nullptr) {
      throw RunError(fmt::format(
          "The kernel {} has no code for {}. For a C++ plugin's kernels, build it and Ferrel with CUDA 12.8 or later.",
          launch.label, name()));
    }
    queue_.push(launch);
    if (queue_.size() == longest_graph) flush();
  }

  void flush() {
    select();
    if (queue_.size() == 0) return;
    is_measuring() ? send_one_by_one() : graphs_.launch(queue_, planner_, stream_);
    queue_.clear();
  }

  /// Each kernel lies between two events. The host's work comes first, so that little of it falls between them.
  void send_one_by_one() {
    ++stats()->batches;
    kernel_timers_.clear();
    for (std::size_t i = 0; i < queue_.size(); ++i) {
      KernelRecord& record = stats()->count(queue_[i]);
      const GpuUse use = planner_.use(queue_[i]);
      if (record.extent == queue_[i].extent) record.gpu = use;
      kernel_timers_.push_back(&record.seconds);
    }
    for (std::size_t i = 0; i < queue_.size(); ++i) {
      const TraceRange range(queue_[i].label);
      const KernelNode node(queue_[i], planner_);
      const cudaKernelNodeParams& call = *node.parameters();
      stamp(kernel_timers_[i]);
      require(cudaLaunchKernel(call.func, call.gridDim, call.blockDim, call.kernelParams, call.sharedMemBytes, stream_),
              queue_[i].label);
    }
    stamp(nullptr);
  }

  void transfer(void* target, const void* source, std::size_t bytes) override {
    if (bytes == 0) return;
    flush();
    require(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault, stream_), "a copy");
    synchronize();
  }

  void* obtain(std::size_t bytes) override {
    select();
    void* block = nullptr;
    const cudaError_t status = cudaMalloc(&block, bytes);
    if (status == cudaErrorMemoryAllocation) {
      cudaGetLastError();
      return nullptr;
    }
    require(status, "cudaMalloc");
    return block;
  }
  void give_back(void* block, std::size_t /*bytes*/) override {
    if (queue_.size() > 0) flush();
    cudaStreamSynchronize(stream_);
    cudaFree(block);
  }

  static constexpr std::size_t longest_graph = 1024;

  int ordinal_;
  cudaDeviceProp properties_{};
  CudaPlanner planner_;
  cudaStream_t stream_ = nullptr;
  LaunchQueue queue_;
  GraphCache graphs_;
  std::array<Stamp, 512> stamps_;
  std::size_t stamped_ = 0;
  std::size_t settled_ = 0;
  double* charged_ = nullptr;
  std::vector<double*> kernel_timers_;
};

}  // namespace

CudaSearch find_cuda() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess) return {0, cudaGetErrorString(status)};
  return {count, "no GPU was found"};
}

std::shared_ptr<Device> open_cuda(int ordinal, const Tuning& tuning) {
  return std::make_shared<CudaDevice>(ordinal, tuning);
}

std::string cuda_identity(const Device& device) { return dynamic_cast<const CudaDevice&>(device).identity(); }

cudaStream_t flushed_stream(Device& device) { return dynamic_cast<CudaDevice&>(device).flushed_stream(); }

}  // namespace ferrel::detail
