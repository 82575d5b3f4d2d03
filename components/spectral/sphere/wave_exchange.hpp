#pragma once

#include <optional>

#include "components/spectral/sphere/sphere.hpp"
#include "framework/parallel/messages.hpp"

namespace ferrel::spectral::detail {

/// Holds the waves, which are the Fourier coefficients of the rings, and moves them between two splits. An item is one
/// order on one ring, for all fields of a pass.
///
/// - By order: a rank has its own orders on all rings, in one block for each rank that owns rings.
/// - By ring: a rank has all orders on its own rings, in one block for each rank that owns orders.
///
/// A schedule lays out the inside of a block as it likes. On one rank the two splits are the same memory.
class WaveExchange {
 public:
  WaveExchange(Device& device, const Sphere& sphere, ValueType type, Index widest);

  /// The most fields whose waves take about `bytes` on a rank, in steps of `step` and no more than cover `fields`.
  static int capacity(const Sphere& sphere, ValueType type, int fields, int step, std::size_t bytes);
  static std::size_t bytes_needed(const Sphere& sphere, ValueType type, Index widest);

  /// Where to put the waves, and then the call that moves them and says where they are.
  const AnyField& by_order() const { return to_rings_ ? to_rings_->outbox() : alone_; }
  const AnyField& send_to_rings(Index width) const { return send(to_rings_, width); }
  const AnyField& by_ring() const { return to_orders_ ? to_orders_->outbox() : alone_; }
  const AnyField& send_to_orders(Index width) const { return send(to_orders_, width); }

  /// [the orders of all lower ranks, its rank's orders, its place among those][order]
  View<const int> order_blocks() const { return order_blocks_; }
  /// [north, south][pair]: a ring's place when all ranks' rings are put in a row.
  View<const int> ring_places() const { return ring_places_; }
  int first_pair() const { return first_pair_; }
  int local_pairs() const { return local_pairs_; }

 private:
  const AnyField& send(const std::optional<Messages>& messages, Index width) const;

  AnyField alone_;
  std::optional<Messages> to_rings_;
  std::optional<Messages> to_orders_;
  Field<const int> order_blocks_;
  Field<const int> ring_places_;
  int first_pair_ = 0;
  int local_pairs_ = 0;
};

}  // namespace ferrel::spectral::detail
