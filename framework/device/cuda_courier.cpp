#include <algorithm>

#include "framework/device/courier.hpp"
#include "framework/device/cuda_error.hpp"
#include "framework/device/cuda_stream.hpp"

namespace ferrel::detail {
namespace {

/// Copies go on a stream of their own, which events tie to the device's stream, so kernels run beside them.
class CudaCourier final : public Courier {
 public:
  CudaCourier(Device& device, const Boxes& boxes, bool direct)
      : device_(device), main_(flushed_stream(device)), boxes_(boxes), reach_(boxes), direct_(direct) {
    cudaStream_t stream = nullptr;
    require(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "cudaStreamCreate");
    side_.reset(stream);
    for (Event* owner : {&packed_, &delivered_}) {
      cudaEvent_t event = nullptr;
      require(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "cudaEventCreate");
      owner->reset(event);
    }
    if (direct || boxes.out_bytes + boxes.in_bytes == 0) return;
    void* block = nullptr;
    require(cudaMallocHost(&block, boxes.out_bytes + boxes.in_bytes), "cudaMallocHost");
    pinned_.reset(block);
    reach_.out = static_cast<std::byte*>(block);
    reach_.in = reach_.out + boxes.out_bytes;
  }
  ~CudaCourier() override { cudaStreamSynchronize(side_.get()); }

  Boxes reach() const override { return reach_; }

  void mark(std::size_t bytes) override {
    flushed_stream(device_);
    require(cudaEventRecord(packed_.get(), main_), "cudaEventRecord");
    require(cudaStreamWaitEvent(side_.get(), packed_.get(), 0), "cudaStreamWaitEvent");
    if (direct_ || bytes == 0) return;
    copy(reach_.out, boxes_.out, bytes);
    device_.copy_to_host(nullptr, nullptr, 0, CopyFor::message);  // only counts it
  }

  /// The side stream runs in order, so the last delivery has left the pinned inbox too.
  void collect() override {
    flushed_stream(device_);
    require(cudaStreamSynchronize(side_.get()), "a queued kernel");
  }

  void pass(std::byte* target, const std::byte* source, std::size_t bytes) override {
    if (direct_) return copy(target, source, bytes);
    std::copy_n(source, bytes, target);
  }

  void deliver(std::size_t bytes) override {
    if (!direct_ && bytes > 0) {
      copy(boxes_.in, reach_.in, bytes);
      device_.copy_from_host(nullptr, nullptr, 0, CopyFor::message);  // only counts it
    }
    require(cudaEventRecord(delivered_.get(), side_.get()), "cudaEventRecord");
    require(cudaStreamWaitEvent(main_, delivered_.get(), 0), "cudaStreamWaitEvent");
  }

 private:
  template <auto release>
  struct Release {
    void operator()(auto* handle) const { release(handle); }
  };
  using Event = std::unique_ptr<CUevent_st, Release<cudaEventDestroy>>;

  void copy(void* target, const void* source, std::size_t bytes) const {
    require(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault, side_.get()), "the copy of a message");
  }

  Device& device_;
  cudaStream_t main_;  // the device's
  Boxes boxes_;
  Boxes reach_;
  bool direct_;
  std::unique_ptr<CUstream_st, Release<cudaStreamDestroy>> side_;
  Event packed_, delivered_;
  std::unique_ptr<void, Release<cudaFreeHost>> pinned_;
};

}  // namespace

std::unique_ptr<Courier> open_cuda_courier(Device& device, const Boxes& boxes, bool direct) {
  return std::make_unique<CudaCourier>(device, boxes, direct);
}

}  // namespace ferrel::detail
