#include "components/spectral/sphere/spherical_transform.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <type_traits>

#include "components/spectral/agreement.hpp"
#include "components/spectral/sphere/schedule.hpp"
#include "framework/error.hpp"

namespace ferrel::spectral {
namespace {

using detail::Pass;

int checked_fields(int fields) {
  if (fields < 1)
    throw InputError(fmt::format("A spherical transform needs room for 1 field or more, not {}.", fields));
  return fields;
}

template <class T>
void require_shape(const View<T>& view, Index rows, Index columns, std::size_t group, const char* what) {
  if (view.rows < 0) {
    throw RunError(fmt::format("Group {} of a spherical transform names rows that its {} lack.", group, what));
  }
  if (view.rows == rows && view.stride == padded(columns)) return;
  throw RunError(
      fmt::format("Group {} of a spherical transform has {} of {} rows by {} padded columns; it needs {} by {}.", group,
                  what, view.rows, view.stride, rows, padded(columns)));
}

template <class Group>
void require_shapes(std::span<const Group> groups, Index columns, Index coefficients) {
  for (std::size_t g = 0; g < groups.size(); ++g) {
    const Group& group = groups[g];
    const Index rows = group.values[0].rows;
    for (int component = 0; component < group.components(); ++component) {
      require_shape(group.values[component], rows, columns, g, "grid values");
      if (group.coefficients[component].rows == 0 && group.coefficients[1 - component].rows != 0) continue;
      require_shape(group.coefficients[component], 2 * rows, coefficients, g, "coefficients");
    }
  }
}

/// A pass serves both directions, so its views do not say which of them are only read.
template <class Real>
View<Real> part_of(View<const Real> view, int first, int rows) {
  if (view.rows == 0) return {};
  return {const_cast<Real*>(view.from_row(first).data), rows, view.stride, view.mark};
}

/// Cuts the groups into passes of about equal size.
template <class Real, class Group, class Run>
void in_passes(std::span<const Group> groups, int capacity, const Run& run) {
  Index fields = 0;
  for (const Group& group : groups) fields += group.fields();
  if (fields == 0) return;
  const Index passes = (fields + capacity - 1) / capacity;
  const auto size = static_cast<int>(std::min<Index>(capacity, padded((fields + passes - 1) / passes)));

  Pass<Real> pass{.fields_in_call = fields};
  for (const int components : {2, 1}) {
    for (const Group& group : groups) {
      if (group.components() != components) continue;
      for (int first = 0; first < group.values[0].rows;) {
        const int rows = std::min(group.values[0].rows - first, (size - pass.fields) / components);
        auto& part = pass.groups[pass.group_count++];
        part.kind = group.kind;
        for (int component = 0; component < 2; ++component) {
          part.values[component] = part_of<Real>(group.values[component], first, rows);
          part.coefficients[component] = part_of<Real>(group.coefficients[component], 2 * first, 2 * rows);
        }
        first += rows;
        pass.fields += part.fields();
        if (components == 2) pass.vector_fields = pass.fields;
        if (pass.fields < size && pass.group_count < pass.most_groups) continue;
        run(pass);
        pass = {.fields_in_call = fields};
      }
    }
  }
  if (pass.fields > 0) run(pass);
}

template <class A, class B>
bool overlap(const View<A>& a, const View<B>& b) {
  const std::less<const A*> is_before;
  return a.size() > 0 && b.size() > 0 && is_before(a.data, b.data + b.size()) && is_before(b.data, a.data + a.size());
}

template <class Group>
bool overwrites(std::span<const Group> writers, std::span<const Group> readers, bool is_to_grid) {
  for (const Group& writer : writers) {
    for (const Group& reader : readers) {
      for (const auto& values : (is_to_grid ? writer : reader).values) {
        for (const auto& coefficients : (is_to_grid ? reader : writer).coefficients) {
          if (overlap(values, coefficients)) return true;
        }
      }
    }
  }
  return false;
}

/// A pass reads all its inputs before it writes, so an output spoils only the inputs of later passes.
template <class Real, class Group>
void require_inputs_to_last(std::span<const Group> groups, int capacity) {
  constexpr bool is_to_grid = std::is_same_v<Group, typename SphericalTransform<Real>::ToGrid>;
  if (!overwrites(groups, groups, is_to_grid)) return;
  const auto groups_of = [](const Pass<Real>& pass) { return std::span(pass.groups, pass.group_count); };
  Index writers = 0;
  in_passes<Real>(groups, capacity, [&](const Pass<Real>& writer) {
    ++writers;
    Index readers = 0;
    in_passes<Real>(groups, capacity, [&](const Pass<Real>& reader) {
      if (++readers <= writers || !overwrites(groups_of(writer), groups_of(reader), is_to_grid)) return;
      throw RunError(
          "An output of a spherical transform overlaps an input that is read later. Give the output memory of its "
          "own.");
    });
  });
}

}  // namespace

template <class Real>
SphericalTransform<Real>::SphericalTransform(Device& device, const Sphere& sphere, int fields)
    : ranks_(sphere.ranks()), columns_(sphere.grid()->columns()), coefficients_(sphere.coefficients()->size()) {
  detail::agreed(ranks_, fields, "A spherical transform's number of fields");
  ranks_.together([&] {
    schedule_ = device.kind() == DeviceKind::cpu
                    ? detail::StreamedSchedule<Real>::make(device, sphere, checked_fields(fields))
                    : detail::TiledSchedule<Real>::make(device, sphere, checked_fields(fields));
  });
}

template <class Real>
SphericalTransform<Real>::SphericalTransform(SphericalTransform&&) noexcept = default;
template <class Real>
SphericalTransform<Real>& SphericalTransform<Real>::operator=(SphericalTransform&&) noexcept = default;
template <class Real>
SphericalTransform<Real>::~SphericalTransform() = default;

template <class Real>
std::size_t SphericalTransform<Real>::bytes_needed(DeviceKind device, const Sphere& sphere, int fields) {
  return device == DeviceKind::cpu ? detail::StreamedSchedule<Real>::bytes_needed(sphere, checked_fields(fields))
                                   : detail::TiledSchedule<Real>::bytes_needed(sphere, checked_fields(fields));
}

/// Together, since a rank without rings or without orders sees no fault.
template <class Real>
template <class Group>
void SphericalTransform<Real>::check(std::span<const Group> groups) const {
  ranks_.together([this, &groups] {  // few enough captures that std::function allocates nothing
    require_shapes(groups, columns_, coefficients_);
    require_inputs_to_last<Real>(groups, schedule_->capacity());
  });
}

template <class Real>
void SphericalTransform<Real>::to_grid(std::span<const ToGrid> groups) const {
  check(groups);
  in_passes<Real>(groups, schedule_->capacity(), [&](const Pass<Real>& pass) { schedule_->to_grid(pass); });
}

template <class Real>
void SphericalTransform<Real>::to_coefficients(std::span<const ToCoefficients> groups) const {
  check(groups);
  in_passes<Real>(groups, schedule_->capacity(), [&](const Pass<Real>& pass) { schedule_->to_coefficients(pass); });
}

template class SphericalTransform<float>;
template class SphericalTransform<double>;

}  // namespace ferrel::spectral
