#include "io/checkpoint/box.hpp"

#include <algorithm>

#include "io/checkpoint/checksum.hpp"

namespace ferrel::detail {

std::vector<Box> pieces_of(const Box& box, ValueType type) {
  if (box.shape.size() == 0) return {};
  const auto most_values = static_cast<Index>(piece_bytes / size_of(type));
  const Index columns = std::min(box.shape.columns, most_values);
  const Index rows = most_values / padded(columns);
  std::vector<Box> pieces;
  for (Index row = 0; row < box.shape.rows; row += rows) {
    for (Index column = 0; column < box.shape.columns; column += columns) {
      const Shape shape{std::min(rows, box.shape.rows - row), std::min(columns, box.shape.columns - column)};
      pieces.push_back({box.row + row, box.column + column, shape});
    }
  }
  return pieces;
}

std::uint64_t checksum_of(const StoredField& array, const Box& box, const std::byte* values) {
  const auto words = static_cast<Index>(size_of(array.type) / 4);  // of a value
  if (box.shape.columns == array.shape.columns)
    return checksum(values, box.row * array.shape.columns * words, box.shape.size() * words);
  const Index row_words = box.shape.columns * words;
  std::uint64_t sum = 0;
  for (Index row = 0; row < box.shape.rows; ++row)
    sum +=
        checksum(values + 4 * row * row_words, ((box.row + row) * array.shape.columns + box.column) * words, row_words);
  return sum;
}

}  // namespace ferrel::detail
