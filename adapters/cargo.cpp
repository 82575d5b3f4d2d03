#include "adapters/cargo.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "framework/error.hpp"

namespace ferrel::detail {
namespace {

constexpr int mantissa_gap = 52 - 23;

struct NamedView {
  AnyView view;
  std::string name;
};

ValueType type_of(Precision precision) { return precision == Precision::f32 ? ValueType::f32 : ValueType::f64; }

/// What the copies of a handle have in common; null for a default handle, which refuses every question.
const void* identity_of(const AnyField& field) {
  try {
    return &field.space();
  } catch (const RunError&) {
    return nullptr;
  }
}

std::byte* memory_of(const AnyField& field) { return static_cast<std::byte*>(field.data(field.type())); }

/// Copies values and padding through a bounded buffer on the host.
template <class From, class To>
void transfer(const AnyField& source, const AnyField& target) {
  const std::size_t count = source.bytes() / sizeof(From);
  std::vector<From> read(std::min(count, std::size_t{1} << 20));
  std::vector<To> converted(std::is_same_v<From, To> ? 0 : read.size());
  for (std::size_t first = 0; first < count; first += read.size()) {
    const std::size_t size = std::min(read.size(), count - first);
    source.device().copy_to_host(read.data(), memory_of(source) + first * sizeof(From), size * sizeof(From),
                                 CopyFor::field);
    if constexpr (sizeof(From) < sizeof(To)) std::transform(read.data(), read.data() + size, converted.data(), widen);
    if constexpr (sizeof(From) > sizeof(To)) std::transform(read.data(), read.data() + size, converted.data(), narrow);
    const void* values = converted.empty() ? static_cast<const void*>(read.data()) : converted.data();
    target.device().copy_from_host(memory_of(target) + first * sizeof(To), values, size * sizeof(To), CopyFor::field);
  }
}

void transfer(const AnyField& source, const AnyField& target) {
  if (source.type() == target.type())
    return with_type(source.type(), [&]<class T>(T) { transfer<T, T>(source, target); });
  if (source.type() == ValueType::f32) return transfer<float, double>(source, target);
  transfer<double, float>(source, target);
}

bool lies_in(const AnyView& view, const AnyField& field) {
  if (view.mark != field.device().mark() || view.type != field.type()) return false;
  const auto first = reinterpret_cast<std::uintptr_t>(view.data);
  const auto start = reinterpret_cast<std::uintptr_t>(memory_of(field));
  return first >= start && first + Index{view.rows} * view.stride * size_of(view.type) <= start + field.bytes();
}

}  // namespace

double widen(float value) {
  if (!std::isnan(value)) return value;
  const std::uint64_t bits = std::bit_cast<std::uint32_t>(value);
  return std::bit_cast<double>(bits >> 31 << 63 | std::uint64_t{0x7FF} << 52 | (bits & 0x7F'FFFF) << mantissa_gap);
}

float narrow(double value) {
  if (!std::isnan(value)) return static_cast<float>(value);
  const auto bits = std::bit_cast<std::uint64_t>(value);
  const std::uint64_t payload = std::max<std::uint64_t>(bits >> mantissa_gap & 0x7F'FFFF, 1);  // 0 is infinity
  return std::bit_cast<float>(static_cast<std::uint32_t>(bits >> 63 << 31 | 0xFFU << 23 | payload));
}

std::optional<Precision> Cargo::precision() {
  precision_heeded_ = true;
  return precision_;
}

void Cargo::put_field(const AnyField& field) {
  if (field.has_memory()) parents_.push_back(field);
  put(field);
}

void Cargo::put_view(const AnyView& view, std::string name) { put(NamedView{view, std::move(name)}); }

AnyField Cargo::take_field(std::optional<ValueType> type) {
  const auto source = take<AnyField>();
  if (identity_of(source) == nullptr) return {};
  if (!type) type = is_real(source.type()) && precision() ? type_of(*precision_) : source.type();
  if (precision_ && is_real(*type) && *type != type_of(*precision_)) holds_other_precision_ = true;
  return moved(source, *type);
}

AnyView Cargo::take_view(ValueType type) {
  const NamedView source = take<NamedView>();
  const AnyView& view = source.view;
  if (view.data == nullptr) return {};
  const auto parent = std::ranges::find_if(parents_, [&](const AnyField& field) { return lies_in(view, field); });
  if (parent == parents_.end()) {
    throw RunError(fmt::format(
        "adapt met a view{} of {} rows whose field is not in the object. Serialize the field too, or adapt both in one "
        "struct or pair.",
        source.name.empty() ? "" : fmt::format(" in '{}'", source.name), view.rows));
  }
  const std::size_t offset = (static_cast<std::byte*>(view.data) - memory_of(*parent)) / size_of(view.type);
  return {memory_of(moved(*parent, type)) + offset * size_of(type), type, view.rows, view.stride, target_->mark()};
}

AnyField Cargo::moved(const AnyField& source, ValueType type) {
  if (type != source.type() && !(is_real(type) && is_real(source.type()))) throw_mismatch();
  const auto as_wanted = [&](const AnyField& field) {
    if (field.type() == type) return field;
    throw RunError(
        "adapt was to give one field two precisions: a Field<T> or View<T> keeps its T, and an AnyField follows the "
        "precision. Let all handles and views of a field change together.");
  };
  if (const auto known = moved_handles_.find(identity_of(source)); known != moved_handles_.end()) {
    return as_wanted(known->second);
  }
  const AnyField result(type, source.shape(), source.space());
  if (source.has_memory()) {
    if (const auto [shared, is_new] = moved_memory_.emplace(memory_of(source), result); is_new) {
      result.allocate(*target_);
      transfer(source, result);
    } else {
      result.share(as_wanted(shared->second));
    }
  }
  sources_.push_back(source);
  return moved_handles_[identity_of(source)] = result;
}

void Cargo::finish() const {
  if (!parts_.empty()) throw_mismatch();
  if (holds_other_precision_ && !precision_heeded_) {
    throw RunError(
        "adapt cannot change the precision of a Field<T>, which is part of its type. Name the type of the result, "
        "as in adapt<Air<double>>(device, air), or hold an AnyField.");
  }
}

void Cargo::throw_mismatch() {
  throw RunError(
      "adapt found that the result loads other parts than the source saved. Both must serialize the same members "
      "in the same order, and only float and double may stand for each other.");
}

}  // namespace ferrel::detail
