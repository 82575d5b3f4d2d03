#pragma once

#include <cstddef>

#include "framework/device/cuda_limits.hpp"
#include "framework/device/view.hpp"

namespace ferrel {

/// One lane for each of `count` columns and their padding, `rows` times over. Lanes do not communicate.
struct Columns {
  Index count = 0;
  int rows = 1;
};

/// One scalar thread for each of `count` items, `rows` times over, on every device.
struct Items {
  Index count = 0;
  int rows = 1;
};

/// `count` teams of `N` lanes that work together, `rows` times over, row after row.
template <int N = lane_count>
struct Teams {
  static_assert(N >= 1 && N <= detail::most_block_threads(true), "A team has 1 to 128 lanes, to fit a GPU's block.");

  Index count = 0;
  int rows = 1;
  int shared_bytes = 0;  ///< Memory that a team's lanes share: `team.shared<T>()`.
  int workers = 0;       ///< If set, `team.worker()` is below it. It may not exceed `Device::workers()`.
};

namespace detail {

/// Any of the shapes above.
struct Extent {
  Index count = 0;
  int rows = 1;
  int team_size = 0;  // 0 without teams
  int shared_bytes = 0;
  int workers = 0;
  bool packed = false;  // whether a CPU takes `lane_count` items at a time

  bool operator==(const Extent&) const = default;
};

constexpr Extent extent_of(Columns shape) { return {.count = padded(shape.count), .rows = shape.rows, .packed = true}; }
constexpr Extent extent_of(Items shape) { return {.count = shape.count, .rows = shape.rows}; }
template <int N>
constexpr Extent extent_of(Teams<N> shape) {
  return {shape.count, shape.rows, N, static_cast<int>(padded((shape.shared_bytes + 3) / 4) * 4), shape.workers};
}

inline constexpr int most_shared_bytes = 96 * 1024;

/// Part of a launch on the host: work items `[begin, end)` of one row.
struct HostWork {
  Index begin = 0;
  Index end = 0;
  int row = 0;
  int worker = 0;
  std::byte* shared = nullptr;
  int shared_bytes = 0;
};

struct HostEntry {
  void (*cpu)(const void* kernel, const HostWork&);
  void (*checked)(const void* kernel, const HostWork&);
};

/// FERREL_KERNEL instantiates the first under the host compiler, and the second under nvcc.
template <class Kernel>
HostEntry host_entry();
template <class Kernel>
const void* cuda_entry();

}  // namespace detail
}  // namespace ferrel
