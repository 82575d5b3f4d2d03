#pragma once

#include <cstddef>
#include <map>

#include "framework/device/view.hpp"

namespace ferrel {

class Device;

struct MemoryStatistics {
  std::size_t used_bytes = 0;    ///< Held by fields.
  std::size_t pooled_bytes = 0;  ///< Freed, and kept for reuse.
  std::size_t peak_bytes = 0;    ///< The greatest `used_bytes`.
  Index allocations = 0;         ///< Blocks handed out,
  Index reuses = 0;              ///< and how many of them came from the pool.
};

namespace detail {

/// A device's memory. A freed block is kept for the next request of its size; queued work that still uses it is safe,
/// since the queue runs in order.
class MemoryPool {
 public:
  explicit MemoryPool(Device& device) : device_(device) {}

  void* allocate(std::size_t bytes);
  void free(void* block, std::size_t bytes);
  /// Returns the pooled blocks to the system.
  void release_unused();

  const MemoryStatistics& statistics() const { return statistics_; }

 private:
  Device& device_;
  std::multimap<std::size_t, void*> unused_;
  MemoryStatistics statistics_;
};

}  // namespace detail
}  // namespace ferrel
