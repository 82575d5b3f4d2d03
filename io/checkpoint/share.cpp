#include "io/checkpoint/share.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "framework/error.hpp"
#include "framework/parallel/transposition.hpp"
#include "io/checkpoint/checksum.hpp"

namespace ferrel::detail {
namespace {

/// A number that looks random. Runs of points join up from 0 to N if their ends' marks cancel but for those two.
std::uint64_t mark_of(Index point) {
  constexpr std::array<std::byte, 4> word{};
  return checksum(word.data(), point, 1);
}

/// Whether each rank holds one ascending run of points, and a field that `fits` them.
bool is_split_in_runs(const Space& space, bool fits) {
  const std::vector<Index>& points = space.global_index;
  const bool has_break =
      std::ranges::adjacent_find(points, [](Index a, Index b) { return b != a + 1; }) != points.end();
  std::array<std::uint64_t, 3> sums{has_break || !fits ? 1U : 0U, points.size(), 0};  // breaks, points, marks
  if (!points.empty()) sums[2] = mark_of(points.back() + 1) - mark_of(points.front());
  space.ranks.sum(sums);
  return sums == std::array<std::uint64_t, 3>{0, static_cast<std::uint64_t>(space.global_size),
                                              mark_of(space.global_size) - mark_of(0)};
}

[[noreturn]] void refuse(const Space& space) {
  throw RunError(fmt::format("the ranks do not hold each of the {} points of the space '{}' exactly once",
                             space.global_size, space.name));
}

}  // namespace

Share::Share(const StateField& field, const StoredField& array)
    : field_(field.field), array_(array), box_{0, 0, array.shape} {
  const std::shared_ptr<const Space>& space = field_.space();
  array_.points_along_rows = field.points_along_rows;
  if (!space) return;
  ranks_ = space->ranks;
  if (space->global_size > 0) rows_per_point_ = array.shape.rows / space->global_size;
  place(space->size() > 0 ? space->global_index.front() : 0, space->size());
  const bool fits = field_.shape() == box_.shape || field_.shape().size() + box_.shape.size() == 0;
  trades_ = !is_split_in_runs(*space, fits);
  if (!trades_) return;
  ranks_.together([&] {
    if (fits) return;
    throw RunError(fmt::format("'{}' is {} x {} on a rank that holds {} points of the space '{}'", array.name,
                               field_.shape().rows, field_.shape().columns, space->size(), space->name));
  });
  plan_trade(*space);
}

void Share::place(Index first_point, Index points) {
  box_points_ = points;
  box_ = array_.points_along_rows
             ? Box{first_point * rows_per_point_, 0, {points * rows_per_point_, array_.shape.columns}}
             : Box{0, first_point, {array_.shape.rows, points}};
}

void Share::plan_trade(const Space& space) {
  std::vector<Index> starts(ranks_.size() + 1);
  for (int rank = 0; rank <= ranks_.size(); ++rank)
    starts[rank] = even_part(space.global_size, ranks_.size(), rank).first;
  place(starts[ranks_.rank()], starts[ranks_.rank() + 1] - starts[ranks_.rank()]);

  field_points_for_.resize(ranks_.size());
  std::vector<std::vector<Index>> in_their_boxes(ranks_.size());
  ranks_.together([&] {
    for (Index i = 0; i < space.size(); ++i) {
      const Index point = space.global_index[i];
      if (point < 0 || point >= space.global_size) refuse(space);
      const auto rank = std::ranges::upper_bound(starts, point) - starts.begin() - 1;
      field_points_for_[rank].push_back(i);
      in_their_boxes[rank].push_back(point - starts[rank]);
    }
  });
  box_points_for_ = ranks_.all_to_all(in_their_boxes);
  ranks_.together([&] {
    std::vector<int> holders(box_points_);
    for (const std::vector<Index>& points : box_points_for_)
      for (const Index point : points) ++holders[point];
    if (std::ranges::count(holders, 1) != box_points_) refuse(space);
  });
}

std::vector<std::byte> Share::pack(const std::vector<std::byte>& values, Index held,
                                   const std::vector<Index>& points) const {
  if (values.empty()) return {};
  const Index layers = array_.points_along_rows ? 1 : array_.shape.rows;
  const std::size_t run = values.size() / layers / held;  // bytes of a point that lie together
  std::vector<std::byte> message(layers * points.size() * run);
  std::byte* next = message.data();
  for (Index layer = 0; layer < layers; ++layer) {
    for (const Index point : points) next = std::copy_n(&values[(layer * held + point) * run], run, next);
  }
  return message;
}

void Share::unpack(const std::vector<std::byte>& message, const std::vector<Index>& points, Index held,
                   std::vector<std::byte>& values) const {
  if (values.empty()) return;
  const Index layers = array_.points_along_rows ? 1 : array_.shape.rows;
  const std::size_t run = values.size() / layers / held;
  const std::byte* next = message.data();
  for (Index layer = 0; layer < layers; ++layer) {
    for (const Index point : points) {
      std::copy_n(next, run, &values[(layer * held + point) * run]);
      next += run;
    }
  }
}

std::size_t Share::offset_in_box(const Box& piece) const {
  return ((piece.row - box_.row) * box_.shape.columns + piece.column - box_.column) * size_of(array_.type);
}

void Share::begin_taking() {
  if (!trades_) return;
  std::vector<std::vector<std::byte>> messages;
  ranks_.together([&] {
    std::vector<std::byte> values(field_.shape().size() * size_of(array_.type));
    ferrel::download(field_, values.data(), values.size(), CopyFor::output);
    for (const std::vector<Index>& points : field_points_for_)
      messages.push_back(pack(values, field_.space()->size(), points));
  });
  messages = ranks_.all_to_all(messages);
  box_values_.resize(box_.shape.size() * size_of(array_.type));
  for (int rank = 0; rank < ranks_.size(); ++rank)
    unpack(messages[rank], box_points_for_[rank], box_points_, box_values_);
}

const std::byte* Share::take(const Box& piece) {
  if (trades_) return &box_values_[offset_in_box(piece)];
  return download({piece.row - box_.row, piece.column - box_.column, piece.shape});
}

void Share::give(const Box& piece, const std::byte* values) {
  if (!trades_) return upload({piece.row - box_.row, piece.column - box_.column, piece.shape}, values);
  box_values_.resize(box_.shape.size() * size_of(array_.type));
  std::copy_n(values, piece.shape.size() * size_of(array_.type), &box_values_[offset_in_box(piece)]);
}

void Share::end_giving() {
  if (!trades_) return;
  std::vector<std::vector<std::byte>> messages;
  for (const std::vector<Index>& points : box_points_for_) messages.push_back(pack(box_values_, box_points_, points));
  messages = ranks_.all_to_all(messages);
  ranks_.together([&] {
    const Shape shape = field_.shape();
    std::vector<std::byte> values(shape.size() * size_of(array_.type));
    for (int rank = 0; rank < ranks_.size(); ++rank)
      unpack(messages[rank], field_points_for_[rank], field_.space()->size(), values);
    for (const Box& part : pieces_of({0, 0, shape}, array_.type))
      upload(part, &values[(part.row * shape.columns + part.column) * size_of(array_.type)]);
  });
}

std::byte* Share::address_of(const Box& part) const {
  return static_cast<std::byte*>(field_.data(field_.type())) +
         (part.row * field_.shape().stride() + part.column) * size_of(field_.type());
}

const std::byte* Share::download(const Box& part) {
  const std::size_t row_bytes = part.shape.columns * size_of(field_.type());
  const std::size_t stride_bytes = part.shape.stride() * size_of(field_.type());
  const std::byte* padded_rows = address_of(part);
  staged_.resize(std::max(staged_.size(), part.shape.rows * stride_bytes));
  if (field_.device().kind() != DeviceKind::cpu) {
    field_.device().copy_to_host(staged_.data(), padded_rows, part.shape.rows * stride_bytes, CopyFor::output);
    padded_rows = staged_.data();
  }
  if (row_bytes == stride_bytes || part.shape.rows == 1) return padded_rows;
  for (Index row = 0; row < part.shape.rows; ++row)
    std::memmove(&staged_[row * row_bytes], padded_rows + row * stride_bytes, row_bytes);
  return staged_.data();
}

void Share::upload(const Box& part, const std::byte* values) {
  const Shape shape = part.shape;
  const std::size_t bytes = shape.rows * shape.stride() * size_of(field_.type());
  const bool is_staged = field_.device().kind() != DeviceKind::cpu;
  if (is_staged) staged_.resize(std::max(staged_.size(), bytes));
  std::byte* const padded_rows = is_staged ? staged_.data() : address_of(part);
  with_type(field_.type(), [&]<class T>(T) {
    for (Index row = 0; row < shape.rows; ++row) {
      const std::byte* from = values + row * shape.columns * size_of(array_.type);
      T* to = reinterpret_cast<T*>(padded_rows) + row * shape.stride();
      if (array_.type == field_.type()) {
        std::memcpy(to, from, shape.columns * sizeof(T));
      } else {
        with_real(array_.type, [&]<class Stored>(Stored) {
          const auto* stored = reinterpret_cast<const Stored*>(from);
          std::transform(stored, stored + shape.columns, to, [](Stored value) { return static_cast<T>(value); });
        });
      }
      std::fill(to + shape.columns, to + shape.stride(), to[shape.columns - 1]);
    }
  });
  if (is_staged) field_.device().copy_from_host(address_of(part), staged_.data(), bytes, CopyFor::output);
}

}  // namespace ferrel::detail
