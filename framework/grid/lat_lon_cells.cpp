#include "framework/grid/lat_lon_cells.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <numbers>

#include "framework/error.hpp"
#include "framework/parallel/transposition.hpp"

namespace ferrel::detail {
namespace {

using std::numbers::pi;

/// The share of a step by which a file's coordinates may be off: many are stored in single precision.
constexpr double slack = 0.01;
/// [rad] A point this close to a regional grid is in it.
constexpr double hair = 1e-12;

double degrees(double angle) { return angle * 180 / pi; }

bool is_ascending(const std::vector<double>& values) {
  return std::ranges::adjacent_find(values, std::greater_equal{}) == values.end();
}

Bands in_ascending_order(const char* name, std::vector<double> points, std::vector<double> edges) {
  if (points.empty()) throw InputError(fmt::format("A grid needs {}, and there are none.", name));
  const auto is_finite = [](double value) { return std::isfinite(value); };
  if (!std::ranges::all_of(points, is_finite) || !std::ranges::all_of(edges, is_finite))
    throw InputError(fmt::format("One of the {} or of their bounds is missing or infinite.", name));
  if (!edges.empty() && edges.size() != points.size() + 1)
    throw InputError(fmt::format("{} {} need {} edges, not {}.", points.size(), name, points.size() + 1, edges.size()));

  const bool reversed = points.front() > points.back();
  if (reversed) std::ranges::reverse(points);
  if (!edges.empty() && edges.front() > edges.back()) std::ranges::reverse(edges);
  if (const auto at = std::ranges::adjacent_find(points, std::greater_equal{}); at != points.end()) {
    throw InputError(fmt::format("The {} must all rise or all fall, but {:g} and {:g} degrees are out of order.", name,
                                 degrees(at[0]), degrees(at[1])));
  }
  if (!is_ascending(edges)) throw InputError(fmt::format("The bounds of the {} must all rise or all fall.", name));
  const Index given = std::ssize(points);
  return {std::move(points), std::move(edges), given, reversed};
}

void check_points_lie_in_bands(const char* name, const Bands& bands) {
  for (Index band = 0; band < bands.size(); ++band) {
    const double low = bands.edges[band];
    const double high = bands.edges[band + 1];
    if (low < high && std::abs(bands.points[band] - (low + high) / 2) <= (0.5 + slack) * (high - low)) continue;
    throw InputError(fmt::format("One of the {}, {:g} degrees, lies outside its bounds, {:g} to {:g}.", name,
                                 degrees(bands.points[band]), degrees(low), degrees(high)));
  }
}

/// Half way between the points, and half a step beyond the ends.
std::vector<double> edges_between(const std::vector<double>& points) {
  const std::size_t last = points.size() - 1;
  std::vector<double> edges{points[0] - (points[1] - points[0]) / 2};
  for (std::size_t i = 0; i < last; ++i) edges.push_back((points[i] + points[i + 1]) / 2);
  edges.push_back(points[last] + (points[last] - points[last - 1]) / 2);
  return edges;
}

Bands latitude_bands(std::span<const double> latitudes, std::span<const double> given_edges) {
  Bands bands =
      in_ascending_order("latitudes", {latitudes.begin(), latitudes.end()}, {given_edges.begin(), given_edges.end()});
  auto& [points, edges, given, reversed] = bands;
  for (double* end : {&points.front(), &points.back()}) {
    if (std::abs(*end) > pi / 2 * (1 + 1e-6))
      throw InputError(fmt::format("A latitude of {:g} degrees lies beyond the pole.", degrees(*end)));
    *end = std::clamp(*end, -pi / 2, pi / 2);
  }
  if (edges.empty()) edges = given == 1 ? std::vector{-pi / 2, pi / 2} : edges_between(points);
  const double reach = given_edges.empty() ? 0.5 + slack : slack;  // in bands
  if (edges[0] - reach * (edges[1] - edges[0]) <= -pi / 2) edges[0] = -pi / 2;
  if (edges[given] + reach * (edges[given] - edges[given - 1]) >= pi / 2) edges[given] = pi / 2;
  check_points_lie_in_bands("latitudes", bands);
  return bands;
}

void set_longitudes(LatLonCells& cells, std::span<const double> longitudes, std::span<const double> given_edges) {
  cells.longitudes = in_ascending_order("longitudes", unwrapped(longitudes, 2 * pi), unwrapped(given_edges, 2 * pi));
  auto& [points, edges, given, reversed] = cells.longitudes;
  const double step = given > 1 ? points[1] - points[0] : 0;
  while (points.size() > 1 && points.back() >= points[0] + 2 * pi - slack * step) points.pop_back();

  if (edges.empty()) {
    edges = points.size() == 1 ? std::vector{points[0] - pi, points[0] + pi} : edges_between(points);
    cells.periodic = edges.back() - edges[0] >= 2 * pi - (edges[1] - edges[0]) / 2;
    if (cells.periodic) edges[0] = (points.back() - 2 * pi + points[0]) / 2;
  } else {
    edges.resize(points.size() + 1);
    const double turns = std::round((points[0] - (edges[0] + edges[1]) / 2) / (2 * pi));
    for (double& edge : edges) edge += 2 * pi * turns;
    cells.periodic = std::ssize(points) < given || edges.back() - edges[0] >= 2 * pi - slack * (edges[1] - edges[0]);
    if (std::ssize(points) < given) edges[0] = std::min(edges[0], (points.back() - 2 * pi + points[0]) / 2);
  }
  if (cells.periodic) edges.back() = edges[0] + 2 * pi;
  check_points_lie_in_bands("longitudes", cells.longitudes);
}

struct Share {
  Index band;
  double weight;
};
using Pair = std::array<Share, 2>;

/// Linear between two points, and constant beyond the ends.
Pair between(const std::vector<double>& points, double value) {
  if (points.size() == 1) return {{{0, 1}, {0, 0}}};
  const Index low = interval_of(points, value);
  const double part = std::clamp((value - points[low]) / (points[low + 1] - points[low]), 0.0, 1.0);
  return {{{low, 1 - part}, {low + 1, part}}};
}

Pair along_ring(const LatLonCells& cells, double longitude) {
  const std::vector<double>& points = cells.longitudes.points;
  const double at = cells.in_own_turn(longitude);
  if (!cells.periodic || (at >= points[0] && at <= points.back())) return between(points, at);
  const double part = (at + (at < points[0] ? 2 * pi : 0) - points.back()) / (points[0] + 2 * pi - points.back());
  return {{{cells.longitudes.size() - 1, 1 - part}, {0, part}}};
}

Index heavier(const Pair& pair) { return pair[pair[1].weight > pair[0].weight ? 1 : 0].band; }

bool holds(const LatLonCells& cells, Place place) {
  return place.latitude >= cells.latitudes.edges[0] - hair && place.latitude <= cells.latitudes.edges.back() + hair &&
         cells.in_own_turn(place.longitude) <= cells.longitudes.edges.back() + hair;
}

}  // namespace

std::vector<double> unwrapped(std::span<const double> longitudes, double full_turn) {
  std::vector<double> values(longitudes.begin(), longitudes.end());
  if (std::ranges::is_sorted(values) || std::ranges::is_sorted(values, std::greater{})) return values;
  for (std::size_t i = 1; i < values.size(); ++i)
    values[i] -= full_turn * std::nearbyint((values[i] - values[i - 1]) / full_turn);
  return values;
}

double sine_difference(double south, double north) {
  return 2 * std::cos((north + south) / 2) * std::sin((north - south) / 2);
}

Index interval_of(std::span<const double> edges, double value) {
  return std::upper_bound(edges.begin() + 1, edges.end() - 1, value) - edges.begin() - 1;
}

bool LatLonCells::is_global() const {
  return periodic && latitudes.edges[0] == -pi / 2 && latitudes.edges.back() == pi / 2;
}

double LatLonCells::area(Index i, Index j) const {
  return (longitudes.edges[i + 1] - longitudes.edges[i]) * sine_difference(latitudes.edges[j], latitudes.edges[j + 1]);
}

double LatLonCells::in_own_turn(double longitude) const {
  return longitude - 2 * pi * std::floor((longitude - longitudes.edges[0] + hair) / (2 * pi));
}

std::vector<StencilTerm> LatLonCells::bilinear(Place place) const {
  std::vector<StencilTerm> terms;
  if (!holds(*this, place)) return terms;
  const auto add_ring = [&](Share ring, double longitude) {
    for (const Share share : along_ring(*this, longitude)) {
      const double weight = ring.weight * share.weight;
      if (weight > 1e-12) terms.push_back({column(share.band, ring.band), weight});  // less is rounding
    }
  };
  const Index ring = place.latitude > 0 ? latitudes.size() - 1 : 0;
  const double pole = place.latitude > 0 ? pi / 2 : -pi / 2;
  const double last = latitudes.points[ring];
  const bool is_closed = periodic && latitudes.size() > 1 && latitudes.edges[ring > 0 ? ring + 1 : 0] == pole;
  if (is_closed && (place.latitude - last) * pole > 0 && last != pole) {
    const double beyond = (place.latitude - last) / (2 * (pole - last));
    add_ring({ring, 1 - beyond}, place.longitude);
    add_ring({ring, beyond}, place.longitude + pi);
  } else {
    for (const Share share : between(latitudes.points, place.latitude)) add_ring(share, place.longitude);
  }
  return terms;
}

std::vector<StencilTerm> LatLonCells::nearest(Place place) const {
  if (!holds(*this, place)) return {};
  const Index i = heavier(along_ring(*this, place.longitude));
  const double apart = longitudes.size() > 1 ? place.longitude - longitudes.points[i] : 0;
  // Where that meridian comes closest.
  const double foot = std::atan2(std::sin(place.latitude), std::cos(place.latitude) * std::cos(apart));
  return {{column(i, heavier(between(latitudes.points, foot))), 1.0}};
}

Cells lat_lon_cells(std::span<const double> longitudes, std::span<const double> latitudes,
                    std::span<const double> longitude_edges, std::span<const double> latitude_edges) {
  const auto cells = std::make_shared<LatLonCells>();
  set_longitudes(*cells, longitudes, longitude_edges);
  cells->latitudes = latitude_bands(latitudes, latitude_edges);
  return {.lat_lon = cells};
}

Mesh lat_lon_mesh(const Cells& cells, double radius, const Communicator& ranks) {
  const LatLonCells& all = *cells.lat_lon;
  if (all.longitudes.size() < all.longitudes.given)
    throw InputError("The last longitude repeats the first, a turn later. Leave it out.");
  const auto space = std::make_shared<Space>(Space{"columns", all.size(), {}, ranks});
  const auto grid = std::make_shared<Grid>(Grid{.space = space});
  const AxisPart own = even_part(all.size(), ranks.size(), ranks.rank());
  for (Index column = own.first; column < own.first + own.count; ++column) {
    const Place place = all.place(column);
    space->global_index.push_back(column);
    grid->longitude.push_back(std::fmod(place.longitude - 2 * pi * std::floor(place.longitude / (2 * pi)), 2 * pi));
    grid->latitude.push_back(place.latitude);
    grid->area.push_back(radius * radius * all.area(all.longitude_band(column), all.latitude_band(column)));
  }
  grid->stencil = [kept = cells.lat_lon](double longitude, double latitude) {
    return kept->bilinear({longitude, latitude});
  };
  return {grid, cells};
}

Cells regular_cells(int longitudes, int latitudes) {
  // Dividing first gives edges that two grids share the same bits in both.
  const auto steps = [](int count, double first_step, int parts, double start, double length) {
    std::vector<double> values;
    for (int i = 0; i < count; ++i) values.push_back(start + length * ((i + first_step) / parts));
    return values;
  };
  return lat_lon_cells(steps(longitudes, 0.5, longitudes, 0, 2 * pi), steps(latitudes, 0.5, latitudes, -pi / 2, pi),
                       steps(longitudes + 1, 0, longitudes, 0, 2 * pi),
                       steps(latitudes + 1, 0, latitudes, -pi / 2, pi));
}

Mesh lat_lon_mesh(int longitudes, int latitudes, double radius, const Communicator& ranks) {
  return lat_lon_mesh(regular_cells(longitudes, latitudes), radius, ranks);
}

}  // namespace ferrel::detail
