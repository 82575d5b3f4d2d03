#pragma once

// What FERREL_KERNEL_STATS gathers on a device. See docs/gpu.md.

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "framework/device/cuda_blocks.hpp"
#include "framework/device/device.hpp"
#include "framework/device/tuning.hpp"

namespace ferrel::detail {

/// How a launch sits on a GPU.
struct GpuUse {
  Blocks blocks{};
  int registers = 0;     ///< Of a thread,
  int local_bytes = 0;   ///< and its stack, spills included.
  int shared_bytes = 0;  ///< Of a block.
  double occupancy = 0;  ///< The share of a multiprocessor's warps that such blocks can fill.
  double waves = 0;      ///< Blocks launched, over those that the GPU holds at once.
};

struct KernelRecord {
  std::string label;
  Index calls = 0;
  double seconds = 0;
  double bytes = 0;           ///< The sum of `KernelStats::bytes_in_view` over the calls.
  Extent extent;              ///< Of the largest call,
  std::optional<GpuUse> gpu;  ///< as is this.
};

class KernelStats {
 public:
  explicit KernelStats(std::uint64_t mark) : mark_(mark) {}

  /// A view does not tell the size of its values, so each field does when it gets its memory.
  void note_field(const void* data, std::size_t bytes, std::size_t value_bytes);
  /// The memory that the views among a launch's arguments span. Each byte counts once, whether the kernel reads it,
  /// writes it, does both or does neither.
  std::size_t bytes_in_view(const Launch& launch);

  /// Counts a call. The caller adds its time to the record, which stays where it is.
  KernelRecord& count(const Launch& launch);
  /// Runs a launch on the host by `work`, and counts it with its time.
  template <class Work>
  void time(const Launch& launch, const Work& work) {
    KernelRecord& record = count(launch);
    const double start = now();
    work();
    record.seconds += now() - start;
  }

  /// Returns the records so far, the slowest first, and forgets them. Synchronize the device before.
  std::vector<KernelRecord> take();

  bool is_paused = false;
  /// Whether `time` reads the thread's processor time, which other programs do not disturb, and not the wall's.
  bool reads_processor_time = false;
  Index steps = 0;    ///< Of a model.
  Index batches = 0;  ///< Of launches, each of which would have been one CUDA graph.

 private:
  struct Block {
    std::size_t bytes;
    std::size_t value_bytes;
  };
  double now() const;

  std::uint64_t mark_;
  std::map<std::uintptr_t, Block> fields_;
  std::map<std::tuple<const char*, decltype(HostEntry::cpu), const void*>, KernelRecord> records_;
  std::vector<std::pair<std::uintptr_t, std::uintptr_t>> spans_;
};

/// A device that can keep statistics.
class MeasuredDevice : public Device {
 public:
  /// Null unless they are asked for.
  KernelStats* stats() { return stats_ ? &*stats_ : nullptr; }

 protected:
  explicit MeasuredDevice(const Tuning& tuning) {
    if (tuning.kernel_stats) stats_.emplace(mark());
  }
  bool is_measuring() const { return stats_ && !stats_->is_paused; }

 private:
  std::optional<KernelStats> stats_;
};

/// Null unless the device keeps statistics.
KernelStats* kernel_stats(Device& device);

/// Leaves out of the statistics what runs while it lives. Synchronize the device before it ends.
class Unmeasured {
 public:
  explicit Unmeasured(Device& device);
  Unmeasured(const Unmeasured&) = delete;
  Unmeasured& operator=(const Unmeasured&) = delete;
  ~Unmeasured();

 private:
  KernelStats* stats_;
  bool was_paused_ = false;
};

}  // namespace ferrel::detail
