#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "framework/device/memory_pool.hpp"
#include "framework/device/shapes.hpp"

namespace ferrel {

enum class DeviceKind { cpu, cuda, checked };

/// Why data cross between host and device. Only `field` copies are a fault while stepping.
enum class CopyFor { field, output, health, message };

namespace detail {

inline constexpr std::size_t most_argument_bytes = 3072;  // CUDA allows a kernel 4 KiB in all

struct Launch {
  const char* label;
  Extent extent;
  HostEntry host;
  const void* cuda;
  const void* arguments;
  std::size_t argument_bytes;
};

}  // namespace detail

/// Where fields live and kernels run. Work is queued in order; copies to or from the host wait for it.
/// One host thread at a time may use a device.
class Device : public std::enable_shared_from_this<Device> {
 public:
  /// `name` is auto, cpu, cuda, cuda:N or checked. `threads` = 0 lets OpenMP choose.
  static std::shared_ptr<Device> open(std::string_view name, int threads = 0);
  /// The names that `open` accepts on this machine, `auto` aside.
  static std::vector<std::string> available();

  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  virtual DeviceKind kind() const = 0;
  virtual std::string name() const = 0;         ///< As given to `open`.
  virtual std::string description() const = 0;  ///< The hardware, for people.
  virtual int threads() const { return 1; }     ///< Host threads that run kernels.
  virtual int workers() const = 0;              ///< Teams of 16 that can run at once.
  virtual std::size_t free_bytes() const;       ///< Memory that could still be allocated.

  template <class Kernel>
  void launch(typename Kernel::Shape shape, const Kernel& kernel) {
    static_assert(std::is_trivially_copyable_v<Kernel>, "a kernel holds only values and views");
    static_assert(sizeof(Kernel) <= detail::most_argument_bytes, "put large tables in a field");
    const void* cuda = nullptr;
    if constexpr (FERREL_HAS_CUDA) cuda = detail::cuda_entry<Kernel>();
    submit({Kernel::label, detail::extent_of(shape), detail::host_entry<Kernel>(), cuda, &kernel, sizeof(Kernel)});
  }

  /// Waits for all queued work.
  virtual void synchronize() = 0;

  /// Adds the time that the device spends from now until the next call to `*seconds`, at the latest by the next
  /// `synchronize`. Null stops the timing.
  virtual void charge_time_to(double* seconds);

  void copy_to_host(void* host, const void* source, std::size_t bytes, CopyFor reason);
  void copy_from_host(void* target, const void* host, std::size_t bytes, CopyFor reason);
  /// How many copies between host and device have been made for a reason.
  Index copies(CopyFor reason) const { return copies_[static_cast<int>(reason)]; }

  detail::MemoryPool& memory() { return pool_; }
  /// The `View::mark` of this device's memory.
  std::uint64_t mark() const { return mark_; }

 protected:
  Device();

  virtual void enqueue(const detail::Launch& launch) = 0;
  virtual void transfer(void* target, const void* source, std::size_t bytes) = 0;
  /// Null if there is no room. A derived destructor calls `memory().release_unused()`.
  virtual void* obtain(std::size_t bytes) = 0;
  virtual void give_back(void* block, std::size_t bytes) = 0;
  /// Called each time a block is handed out, new or from the pool.
  virtual void refresh(void* /*block*/, std::size_t /*bytes*/) {}

 private:
  friend class detail::MemoryPool;
  void submit(const detail::Launch& launch);

  detail::MemoryPool pool_;
  std::uint64_t mark_;
  Index copies_[4] = {};
  double* timer_ = nullptr;
  double timer_start_ = 0;
};

inline void synchronize(Device& device) { device.synchronize(); }

}  // namespace ferrel
