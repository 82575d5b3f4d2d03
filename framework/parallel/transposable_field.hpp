#pragma once

#include <array>
#include <span>
#include <vector>

#include "framework/parallel/transposition.hpp"

namespace ferrel {

/// A 2-D or 3-D array, or a batch of them, that is split among ranks so that one axis is whole on each. Layout `a` is
/// the one in which axis `a` is whole; it starts in layout 0. See docs/transforms.md.
///
/// The constructor and the transposes are collective. Only the constructor allocates.
class TransposableField {
 public:
  struct Description {
    std::vector<Index> shape;  ///< Of the global array.
    ValueType type = ValueType::f64;
    bool is_complex = false;
    Index batch = 1;
    /// How many ways the first and the second split axis are cut. {ranks, 1} gives slabs, and is the only one in 2-D.
    /// Left out, it is the one that leaves the fewest values on the fullest rank, and slabs if they are as good.
    std::array<int, 2> process_grid = {};
  };

  /// The values start as zeros.
  TransposableField(Device& device, const Communicator& ranks, Description description);

  const Description& description() const { return description_; }
  int active_layout() const { return active_; }

  /// How many points this rank holds along each axis, and the global index of the first. It may hold none.
  std::span<const Index> local_shape(int layout) const { return layout_at(layout).shape; }
  std::span<const Index> local_shape() const { return local_shape(active_); }
  std::span<const Index> local_start(int layout) const { return layout_at(layout).start; }
  std::span<const Index> local_start() const { return local_start(active_); }

  /// This rank's values in the active layout. A column is a line along the whole axis. Columns count through the batch
  /// and then the other axes, the last fastest. Point i is in row i, or, if complex, in rows 2 i and 2 i + 1.
  const AnyField& values() const;

  /// Queues the move to another layout.
  void transpose_to(int layout);
  /// The same in two halves. Work queued between them overlaps with the messages, and cannot use this field's values.
  void start_transpose_to(int layout);
  void finish_transpose();

  const TransposeStatistics& statistics() const { return transposition_.statistics(); }
  void reset_statistics() { transposition_.reset_statistics(); }
  /// Makes each stage of a transpose wait for the device. Without that, a GPU's times are only those of queueing.
  void take_times(bool wanted) { transposition_.take_times(wanted); }

 private:
  struct Layout {
    std::vector<Index> shape;
    std::vector<Index> start;
    AnyField values;
    detail::ArrayPart part;
  };
  static Layout layout_of(const Description& description, int rank, int whole);
  detail::Transposition lay_out(Device& device, const Communicator& ranks);
  const Layout& layout_at(int layout) const;

  Description description_;
  std::vector<Layout> layouts_;
  detail::Transposition transposition_;
  int active_ = 0;
  bool is_under_way_ = false;
};

}  // namespace ferrel
