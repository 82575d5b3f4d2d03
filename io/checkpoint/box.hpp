#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "framework/component/snapshot.hpp"

namespace ferrel::detail {

/// A rectangle of an array. Its values in memory are `[row][column]`, without padding.
struct Box {
  Index row = 0;
  Index column = 0;
  Shape shape{0, 0};
};

/// About the most of an array that is in host memory at once.
inline constexpr std::size_t piece_bytes = std::size_t{1} << 18;

/// Cuts a box into pieces of whole rows, or of one row if that is too long; there at multiples of 16 columns.
std::vector<Box> pieces_of(const Box& box, ValueType type);

/// The part of an array's checksum that the values of a box give.
std::uint64_t checksum_of(const StoredField& array, const Box& box, const std::byte* values);

}  // namespace ferrel::detail
