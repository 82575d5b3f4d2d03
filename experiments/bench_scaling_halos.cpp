#include "experiments/bench_scaling_halos.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "components/spectral_element/halo_plan.hpp"
#include "components/spectral_element/sphere_grid.hpp"
#include "components/spectral_element/vertical.hpp"

namespace ferrel::detail {

using spectral_element::detail::CubedSphere;
using spectral_element::detail::HaloPlan;
using spectral_element::detail::Partition;

PartitionTimes time_partitions(int elements_per_edge, int ranks) {
  auto last = std::chrono::steady_clock::now();
  const auto lap = [&] {
    const auto before = std::exchange(last, std::chrono::steady_clock::now());
    return std::chrono::duration<double>(last - before).count();
  };
  const auto sphere = std::make_shared<const CubedSphere>(elements_per_edge, spectral_element::detail::degree);
  const double common = lap();
  PartitionTimes times{common, common, common};
  for (int rank = 0; rank < ranks; ++rank) {
    const Partition part(*sphere, rank, ranks);
    const HaloPlan plan(*sphere, part);
    const Grid grid = grid_of(sphere, part, 1.0);
    const double own = lap();
    times.slowest_rank = std::max(times.slowest_rank, common + own);
    times.all_ranks += own;
  }
  return times;
}

HaloForecast forecast_exchange(const CubedSphere& sphere, int ranks, const HaloAssumptions& assumed) {
  HaloForecast most;
  for (int rank = 0; rank < ranks; ++rank) {
    const HaloPlan plan(sphere, Partition(sphere, rank, ranks));
    const auto boundary = static_cast<int>(plan.boundary().size());
    const auto messages = static_cast<int>(plan.neighbours().size());
    double bytes = 0;
    for (const auto& neighbour : plan.neighbours()) bytes += plan.slots_for(neighbour.sent) * assumed.slot_bytes;
    const double seconds =
        boundary * assumed.element_time + std::max((plan.elements() - boundary) * assumed.element_time,
                                                   messages * assumed.latency + bytes / assumed.bandwidth);
    most = {std::max(most.elements, plan.elements()), std::max(most.boundary_elements, boundary),
            std::max(most.messages, messages), std::max(most.bytes, bytes), std::max(most.seconds, seconds)};
  }
  return most;
}

}  // namespace ferrel::detail
