#include "framework/device/memory_pool.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "framework/device/device.hpp"
#include "framework/error.hpp"

namespace ferrel::detail {
namespace {

std::size_t block_size(std::size_t bytes) {
  constexpr std::size_t grain = 256;
  return std::max(grain, (bytes + grain - 1) / grain * grain);
}

}  // namespace

void* MemoryPool::allocate(std::size_t bytes) {
  bytes = block_size(bytes);
  void* block = nullptr;
  if (const auto found = unused_.find(bytes); found != unused_.end()) {
    block = found->second;
    unused_.erase(found);
    statistics_.pooled_bytes -= bytes;
    ++statistics_.reuses;
  } else if (block = device_.obtain(bytes); block == nullptr) {
    release_unused();
    block = device_.obtain(bytes);
  }
  if (block == nullptr) {
    throw RunError(
        fmt::format("{} is out of memory: {} MB are in use and {} MB more are needed. Use a coarser grid or f32.",
                    device_.name(), statistics_.used_bytes >> 20, bytes >> 20));
  }
  device_.refresh(block, bytes);
  ++statistics_.allocations;
  statistics_.used_bytes += bytes;
  statistics_.peak_bytes = std::max(statistics_.peak_bytes, statistics_.used_bytes);
  return block;
}

void MemoryPool::free(void* block, std::size_t bytes) {
  bytes = block_size(bytes);
  unused_.emplace(bytes, block);
  statistics_.used_bytes -= bytes;
  statistics_.pooled_bytes += bytes;
}

void MemoryPool::release_unused() {
  for (const auto& [bytes, block] : unused_) device_.give_back(block, bytes);
  unused_.clear();
  statistics_.pooled_bytes = 0;
}

}  // namespace ferrel::detail
