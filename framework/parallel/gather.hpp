#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "framework/parallel/routes.hpp"

namespace ferrel::detail {

/// Fetches the values at chosen points of a space from whichever ranks hold them. All ranks make the same calls.
class Gather {
 public:
  /// `wanted` holds global indices, in any order. Fields of reals of that type, and of up to `most_rows` rows, can then
  /// be fetched. Throws RunError on all ranks if no rank holds a wanted point.
  Gather(Device& device, const Space& space, const std::vector<Index>& wanted, ValueType type, Index most_rows);

  /// Queues the work that sets column j of `target` to point `wanted[j]` of `source`, in their first `rows` rows. It
  /// allocates nothing, and leaves the target's padding as it is.
  void fetch(const AnyField& source, Index rows, const AnyField& target) const;
  /// The same on the host, for one value at each local point.
  std::vector<double> fetch(std::span<const double> own) const;

 private:
  Gather(Device& device, const Communicator& ranks, PointRoutes routes, ValueType type, Index most_rows);

  Communicator ranks_;
  PointRoutes routes_;
  Field<const std::int32_t> sent_points_;
  Field<const std::int32_t> received_places_;
  Messages messages_;
};

}  // namespace ferrel::detail
