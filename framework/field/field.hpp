#pragma once

#include <memory>
#include <span>
#include <vector>

#include "framework/device/device.hpp"
#include "framework/grid/space.hpp"

namespace ferrel {

enum class Precision { f32, f64 };
enum class ValueType { f32, f64, i32, i64 };

template <class T>
constexpr ValueType value_type_of() {
  using Plain = std::remove_const_t<T>;
  if constexpr (std::is_same_v<Plain, float>)
    return ValueType::f32;
  else if constexpr (std::is_same_v<Plain, double>)
    return ValueType::f64;
  else if constexpr (std::is_same_v<Plain, std::int32_t>)
    return ValueType::i32;
  else {
    static_assert(std::is_same_v<Plain, std::int64_t>, "fields hold float, double, int32_t or int64_t");
    return ValueType::i64;
  }
}

constexpr bool is_real(ValueType type) { return type == ValueType::f32 || type == ValueType::f64; }
constexpr std::size_t size_of(ValueType type) { return type == ValueType::f32 || type == ValueType::i32 ? 4 : 8; }

/// Calls `function` with a `float` or a `double`, whichever `type` names.
template <class Function>
decltype(auto) with_real(ValueType type, Function&& function) {
  return type == ValueType::f32 ? function(float{}) : function(double{});
}

/// As `with_real`, for integers too.
template <class Function>
void with_type(ValueType type, const Function& function) {
  if (type == ValueType::i32) return function(std::int32_t{});
  if (type == ValueType::i64) return function(std::int64_t{});
  with_real(type, function);
}

/// `[row][column]`. In memory each row is padded to a multiple of 16.
struct Shape {
  Index rows = 1;
  Index columns = 1;

  Index size() const { return rows * columns; }
  Index stride() const { return padded(columns); }
  bool operator==(const Shape&) const = default;
};

namespace detail {
struct Storage {
  ValueType type;
  Shape shape;
  std::shared_ptr<Device> device;
  std::shared_ptr<void> memory;
  std::shared_ptr<const Space> space;
};
}  // namespace detail

/// A handle to an array on a device, of a type known at run time. Copies of a handle refer to the same array.
class AnyField {
 public:
  AnyField() = default;
  /// A field with no memory yet.
  AnyField(ValueType type, Shape shape, std::shared_ptr<const Space> space = nullptr);

  ValueType type() const { return storage().type; }
  Shape shape() const { return storage().shape; }
  /// The points of which this rank holds some; null if the field is not split among ranks.
  const std::shared_ptr<const Space>& space() const { return storage().space; }
  std::size_t bytes() const { return shape().rows * shape().stride() * size_of(type()); }
  bool has_memory() const { return storage_ && storage_->memory; }
  Device& device() const;

  /// Gives every handle of this field new memory, with no values in it, or the memory of `other`.
  void allocate(Device& device) const;
  void share(const AnyField& other) const;
  /// Returns the memory to the device's pool now, rather than when the last handle goes.
  void release() const;

  /// A default handle gives an empty view.
  template <class T>
  View<T> view() const {
    if (!storage_) return {};
    return {static_cast<T*>(data(value_type_of<T>())), static_cast<std::int32_t>(shape().rows),
            static_cast<std::int32_t>(shape().stride()), device().mark()};
  }

  /// The device address, if the field has memory of that type.
  void* data(ValueType expected) const;

 protected:
  void* host_address(Index row, Index column) const;

 private:
  detail::Storage& storage() const;
  std::shared_ptr<detail::Storage> storage_;
};

/// A field of `T`; `Field<const T>` is read-only. It turns into a `View` where a kernel wants one.
template <class T>
class Field : public AnyField {
 public:
  Field() = default;
  explicit Field(const AnyField& field) : AnyField(field) {}
  template <class U>
    requires std::is_same_v<const U, T>
  Field(const Field<U>& field) : AnyField(field) {}

  View<T> view() const { return AnyField::view<T>(); }
  template <class U>
    requires std::is_same_v<U, T> || std::is_same_v<U, const T>
  operator View<U>() const {
    return AnyField::view<U>();
  }

  /// Host indexing: an error on any device but `cpu`. Use `to_host` there.
  T& operator()(Index row, Index column) const { return *static_cast<T*>(host_address(row, column)); }
};

inline Device& device_of(const AnyField& field) { return field.device(); }

/// The launch shape over all of a field's values.
inline Columns all_of(const AnyField& field) { return {field.shape().columns, static_cast<int>(field.shape().rows)}; }

/// Sets every value, padding included; queued on the device.
void fill(const AnyField& field, double value);
/// Copies between two fields of one type, shape and device; queued on the device.
void copy(const AnyField& source, const AnyField& target);

/// Sets a field from `[row][column]` values without padding, converting each. Padding repeats the last column.
void upload(const AnyField& field, std::span<const double> values);
void upload(const AnyField& field, std::span<const float> values);
void upload(const AnyField& field, std::span<const std::int32_t> values);
void upload(const AnyField& field, std::span<const std::int64_t> values);

/// Copies a field, without its padding, into `bytes` at `host`.
void download(const AnyField& field, void* host, std::size_t bytes, CopyFor reason);

/// The values as `[row][column]`, without padding.
template <class T>
std::vector<std::remove_const_t<T>> to_host(const Field<T>& field, CopyFor reason = CopyFor::field) {
  std::vector<std::remove_const_t<T>> values(field.shape().size());
  download(field, values.data(), values.size() * sizeof(T), reason);
  return values;
}
/// As above, for a field of either precision.
std::vector<double> to_host_as_double(const AnyField& field, CopyFor reason = CopyFor::field);

/// A field with no values in it (NaN on `checked`).
template <class T>
Field<T> allocate(Device& device, Shape shape) {
  const AnyField field(value_type_of<T>(), shape);
  field.allocate(device);
  return Field<T>(field);
}

template <class T>
Field<std::remove_const_t<T>> allocate_like(const Field<T>& other) {
  const AnyField field(other.type(), other.shape(), other.space());
  field.allocate(other.device());
  return Field<std::remove_const_t<T>>(field);
}

template <class T>
Field<T> zeros(Device& device, Shape shape) {
  Field<T> field = allocate<T>(device, shape);
  fill(field, 0);
  return field;
}

/// A table or metric: built on the host, usually in double, and rounded to `T`.
template <class T, class Source>
Field<const T> constant(Device& device, Shape shape, const std::vector<Source>& values) {
  const Field<T> field = allocate<T>(device, shape);
  upload(field, std::span<const Source>(values));
  return field;
}

}  // namespace ferrel
