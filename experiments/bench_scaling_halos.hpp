#pragma once

#include "components/spectral_element/cubed_sphere.hpp"

// What the partitions of a large grid say about many ranks, without running on them.
namespace ferrel::detail {

/// Of making each rank's elements, halo plan and columns [s].
struct PartitionTimes {
  double sphere;        ///< The part that is the same on every rank.
  double slowest_rank;  ///< With the sphere.
  double all_ranks;     ///< One after the other, with the sphere once.
};

PartitionTimes time_partitions(int elements_per_edge, int ranks);

/// The inputs of the model, for one exchange and the kernels before it.
struct HaloAssumptions {
  double latency;       ///< Of each message [s].
  double bandwidth;     ///< Of what a rank sends [B s-1].
  double element_time;  ///< For all levels of one element [s].
  double slot_bytes;    ///< Of sixteen nodes in a message.
};

/// Each is the greatest over the ranks.
struct HaloForecast {
  int elements = 0;
  int boundary_elements = 0;
  int messages = 0;
  double bytes = 0;
  double seconds = 0;
};

/// A rank computes its boundary, and then its interior while its messages go out one after the other:
///
///     seconds = boundary * element_time + max(interior * element_time, messages * latency + bytes / bandwidth)
HaloForecast forecast_exchange(const spectral_element::detail::CubedSphere& sphere, int ranks,
                               const HaloAssumptions& assumed);

}  // namespace ferrel::detail
