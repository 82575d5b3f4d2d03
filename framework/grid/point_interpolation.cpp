#include "framework/grid/point_interpolation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <list>
#include <numbers>
#include <tuple>

#include "framework/error.hpp"
#include "framework/grid/interpolation.hpp"
#include "framework/grid/two_stencils.hpp"

namespace ferrel {
namespace {

constexpr double missing = std::numeric_limits<double>::quiet_NaN();

/// The tables and memory for fields of one kind.
template <class Real>
struct Plan {
  detail::Interpolation<Real> interpolation;
  std::vector<Field<Real>> results;  // one for each component
};

/// One point's values in a `[row][point]` array.
struct Profile {
  const double* first;
  Index rows;
  Index step;

  double operator[](Index row) const { return first[row * step]; }
  double last() const { return (*this)[rows - 1]; }
};

bool is_between(double x, double a, double b) { return (a <= x && x <= b) || (b <= x && x <= a); }

/// `ends` has the ends of the column in its first and last rows.
double value_at(double height, const Profile& values, const Profile& levels, const Profile& ends) {
  if (!is_between(height, ends[0], ends.last())) return missing;
  for (Index row = 0; row < levels.rows; ++row) {
    if (height == levels[row]) return values[row];  // even if the next is missing
    if (row == 0 || !is_between(height, levels[row - 1], levels[row])) continue;
    const double fraction = (height - levels[row - 1]) / (levels[row] - levels[row - 1]);
    return values[row - 1] + fraction * (values[row] - values[row - 1]);
  }
  const double from_first = std::abs(height - levels[0]);
  const double from_last = std::abs(height - levels.last());
  // Between the outermost levels only a missing height leads here.
  if (std::isnan(from_first + from_last) || is_between(height, levels[0], levels.last())) return missing;
  return from_first <= from_last ? values[0] : values.last();
}

void require_places(const std::vector<double>& longitudes, const std::vector<double>& latitudes) {
  if (longitudes.size() != latitudes.size()) {
    throw InputError(fmt::format("{} longitudes were given with {} latitudes. Give one of each for every point.",
                                 longitudes.size(), latitudes.size()));
  }
  for (std::size_t point = 0; point < latitudes.size(); ++point) {
    if (std::isfinite(longitudes[point]) && std::abs(latitudes[point]) <= detail::greatest_latitude) continue;
    throw InputError(
        fmt::format("Point {}, at longitude {} and latitude {}, is not on the sphere. Give angles in radians.", point,
                    longitudes[point], latitudes[point]));
  }
}

}  // namespace

struct PointInterpolation::Parts {
  Grid grid;
  std::vector<detail::Place> places;
  std::tuple<std::list<Plan<float>>, std::list<Plan<double>>> plans;

  Index points() const { return std::ssize(places); }

  void require_on_grid(const std::vector<AnyField>& components) const {
    const AnyField& first = components.front();
    for (const AnyField& field : components) {
      const Device& device = field.device();
      if (!is_real(field.type())) throw RunError("Only fields of f32 or f64 can be interpolated to points.");
      if (field.shape().columns != grid.columns() || field.shape().rows == 0) {
        throw RunError(fmt::format("A field of {} x {} was to be interpolated from a grid of {} columns.",
                                   field.shape().rows, field.shape().columns, grid.columns()));
      }
      if (field.shape() != first.shape() || field.type() != first.type() || &device != &first.device()) {
        throw RunError("The two components of an interpolated vector must have one shape, type and device.");
      }
    }
  }

  template <class Real>
  const Plan<Real>& plan_for(Device& device, Index rows, std::size_t components) {
    auto& known = std::get<std::list<Plan<Real>>>(plans);
    for (const Plan<Real>& plan : known) {
      const Field<Real>& result = plan.results.front();
      if (&result.device() == &device && result.shape().rows == rows && plan.results.size() == components) return plan;
    }
    Plan<Real> plan{{device, grid, points(), [&](Index point) { return places[point]; }, rows, components}, {}};
    while (plan.results.size() < components) plan.results.push_back(allocate<Real>(device, {rows, points()}));
    return known.emplace_back(std::move(plan));
  }

  /// `[component][row][point]`
  std::vector<double> horizontally(const std::vector<AnyField>& components) {
    Device& device = components.front().device();
    const Index rows = components.front().shape().rows;
    std::vector<double> values;
    with_real(components.front().type(), [&]<class Real>(Real) {
      const Plan<Real>& plan = plan_for<Real>(device, rows, components.size());
      std::vector<Field<const Real>> typed;
      for (const AnyField& component : components) typed.emplace_back(component);
      const std::vector<View<Real>> results(plan.results.begin(), plan.results.end());
      plan.interpolation.apply(device, typed, static_cast<int>(rows), results);
      for (const Field<Real>& result : plan.results) {
        const std::vector<Real> part = to_host(result, CopyFor::output);
        values.insert(values.end(), part.begin(), part.end());
      }
    });
    return values;
  }
};

PointInterpolation::PointInterpolation(const Grid& grid, std::vector<double> longitudes, std::vector<double> latitudes)
    : parts_(std::make_shared<Parts>()) {
  if (!grid.space || !grid.stencil) {
    throw InputError("This grid has no stencil, so it cannot be interpolated to longitudes and latitudes.");
  }
  grid.ranks().together([&] { require_places(longitudes, latitudes); });
  parts_->grid = detail::sharpened(grid);
  constexpr double pi = std::numbers::pi;
  for (std::size_t point = 0; point < longitudes.size(); ++point) {
    const double longitude =
        std::fmod(std::fmod(longitudes[point], 2 * pi) + (longitudes[point] < 0 ? 2 * pi : 0), 2 * pi);
    parts_->places.push_back({longitude, std::clamp(latitudes[point], -pi / 2, pi / 2)});
  }
}

std::vector<double> PointInterpolation::on_levels(const Quantity& quantity) const {
  parts_->grid.ranks().together([&] { parts_->require_on_grid(quantity.components_); });
  return parts_->horizontally(quantity.components_);
}

std::vector<double> PointInterpolation::at_heights(const Quantity& quantity, const Heights& of,
                                                   std::span<const double> heights) const {
  return vertically(quantity, of, heights, false);
}

std::vector<double> PointInterpolation::along_track(const Quantity& quantity, const Heights& of,
                                                    std::span<const double> heights) const {
  return vertically(quantity, of, heights, true);
}

std::vector<double> PointInterpolation::vertically(const Quantity& quantity, const Heights& of,
                                                   std::span<const double> heights, bool is_track) const {
  const Index points = parts_->points();
  const bool has_faces = of.faces.has_memory();
  parts_->grid.ranks().together([&] {
    parts_->require_on_grid(quantity.components_);
    parts_->require_on_grid({of.levels});
    if (has_faces) parts_->require_on_grid({of.faces});
    if (const Index rows = quantity.components_.front().shape().rows; rows != of.levels.shape().rows) {
      throw RunError(fmt::format("A field of {} rows was given heights of {} rows. Give the height of each value.",
                                 rows, of.levels.shape().rows));
    }
    if (has_faces && of.faces.shape().rows < 2) {
      throw RunError("The heights of the faces need two rows or more: the first and last are the top and the ground.");
    }
    if (is_track && std::ssize(heights) != points) {
      throw InputError(
          fmt::format("A track of {} points was given {} heights. Give one for each.", points, heights.size()));
    }
    if (std::ranges::any_of(heights, [](double height) { return std::isnan(height); })) {
      throw InputError("A height to interpolate to is NaN.");
    }
  });
  const std::vector<double> values = parts_->horizontally(quantity.components_);
  const std::vector<double> levels = parts_->horizontally({of.levels});
  const std::vector<double> ends = has_faces ? parts_->horizontally({of.faces}) : levels;
  const Index rows = of.levels.shape().rows;
  const Index end_rows = has_faces ? of.faces.shape().rows : rows;

  std::vector<double> results;
  for (Index component = 0; component < std::ssize(quantity.components_); ++component) {
    for (Index height = 0; height < (is_track ? 1 : std::ssize(heights)); ++height) {
      for (Index point = 0; point < points; ++point) {
        results.push_back(value_at(heights[is_track ? point : height],
                                   {&values[component * rows * points + point], rows, points},
                                   {&levels[point], rows, points}, {&ends[point], end_rows, points}));
      }
    }
  }
  return results;
}

}  // namespace ferrel
