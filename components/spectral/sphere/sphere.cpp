#include "components/spectral/sphere/sphere.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "components/spectral/fft/lines.hpp"
#include "framework/error.hpp"
#include "framework/parallel/transposition.hpp"

namespace ferrel::spectral {
namespace {

using std::numbers::pi;

/// With rings in pairs, a multiple of it leaves a rank's rows without padding.
constexpr int longitude_step = lane_count / 2;

int unaliased_longitudes(int truncation) {
  for (int count = (3 * truncation / longitude_step + 1) * longitude_step;; count += longitude_step) {
    if (detail::suits_fft(count)) return count;
  }
}

Sphere::Points checked_points(int truncation, Sphere::Points points) {
  if (truncation < 0 || truncation > Sphere::highest_truncation) {
    throw InputError(
        fmt::format("A sphere's truncation must be from 0 to {}, not {}.", Sphere::highest_truncation, truncation));
  }
  if (points.longitudes == 0) points.longitudes = unaliased_longitudes(truncation);
  if (points.longitudes <= 2 * truncation || points.longitudes > Sphere::most_longitudes ||
      points.longitudes % longitude_step != 0) {
    throw InputError(fmt::format("At T{} the longitudes must be a multiple of {} from {} to {}, not {}.", truncation,
                                 longitude_step, 2 * truncation + 1, Sphere::most_longitudes, points.longitudes));
  }
  if (points.rings == 0) points.rings = points.longitudes / 2;
  if (points.rings <= truncation || points.rings > Sphere::most_rings || points.rings % 2 != 0) {
    throw InputError(fmt::format("At T{} the rings must be an even number from {} to {}, not {}.", truncation,
                                 truncation + 1, Sphere::most_rings, points.rings));
  }
  return points;
}

struct Ring {
  double latitude;
  double weight;
};

/// A root of the Legendre polynomial of degree `rings`, by Newton's method, and half its Gaussian weight. The extra
/// digits keep 1 - x^2 accurate near the poles.
Ring gaussian_ring(int ring, int rings) {
  using Wide = long double;
  const double guess = std::cos(pi * (ring + 0.75) / (rings + 0.5));
  auto x = static_cast<Wide>(guess);
  Wide slope = 0;
  for (Wide change = 1; std::abs(change) > 1e-18L;) {
    Wide previous = 1;
    Wide value = x;
    for (int n = 1; n < rings; ++n) {
      const Wide ratio = Wide(n) / (n + 1);
      previous = std::exchange(value, x * value + ratio * (x * value - previous));
    }
    slope = rings * (previous - x * value) / ((1 - x) * (1 + x));
    change = value / slope;
    x -= change;
  }
  return {static_cast<double>(std::asin(x)), static_cast<double>(1 / ((1 - x) * (1 + x) * slope * slope))};
}

std::array<double, 4> cubic_weights(const std::array<double, 4>& nodes, double x) {
  std::array<double, 4> weights{1, 1, 1, 1};
  for (int i = 0; i < 4; ++i) {
    for (int j = 0; j < 4; ++j) {
      if (j != i) weights[i] *= (x - nodes[j]) / (nodes[i] - nodes[j]);
    }
  }
  return weights;
}

/// Cubic along the rings and along the meridian, which runs on over the poles.
std::vector<StencilTerm> bicubic(const std::vector<double>& latitudes, int longitudes, double longitude,
                                 double latitude) {
  const auto rings = static_cast<int>(latitudes.size());
  const auto first =
      static_cast<int>(std::ranges::lower_bound(latitudes, latitude, std::greater{}) - latitudes.begin()) - 2;
  const auto mirrored = [&](int ring) { return ring < 0 ? -1 - ring : ring < rings ? ring : 2 * rings - 1 - ring; };
  std::array<double, 4> nodes{};
  for (int j = 0; j < 4; ++j) {
    const int ring = first + j;
    nodes[j] = latitudes[mirrored(ring)];
    if (mirrored(ring) != ring) nodes[j] = std::copysign(pi, nodes[j]) - nodes[j];
  }
  const std::array<double, 4> across = cubic_weights(nodes, latitude);

  const double turns = longitude / (2 * pi);
  const double place = (turns - std::floor(turns)) * longitudes;
  const std::array<double, 4> along = cubic_weights({-1, 0, 1, 2}, place - std::floor(place));

  std::vector<StencilTerm> terms;
  for (int j = 0; j < 4; ++j) {
    const int ring = mirrored(first + j);
    const int west = static_cast<int>(place) - 1 + (ring == first + j ? longitudes : longitudes / 2);
    for (int i = 0; i < 4; ++i)
      terms.push_back({Index{ring} * longitudes + (west + i) % longitudes, across[j] * along[i]});
  }
  return terms;
}

/// Its type tells a Gaussian grid from others.
struct Stencil {
  int truncation;
  int longitudes;
  std::vector<double> latitudes;

  std::vector<StencilTerm> operator()(double longitude, double latitude) const {
    return bicubic(latitudes, longitudes, longitude, latitude);
  }
};

}  // namespace

Sphere::Sphere(int truncation, double radius, const Communicator& ranks, Points points)
    : truncation_(truncation), radius_(radius) {
  if (!(radius > 0 && std::isfinite(radius))) {
    throw InputError(fmt::format("A sphere's radius must be positive and finite, not {} m.", radius));
  }
  points = checked_points(truncation, points);
  longitudes_ = points.longitudes;
  latitude_.resize(points.rings);
  weight_.resize(points.rings);
  for (int north = 0, south = points.rings - 1; north < south; ++north, --south) {
    const Ring ring = gaussian_ring(north, points.rings);
    latitude_[north] = ring.latitude;
    latitude_[south] = -ring.latitude;
    weight_[north] = weight_[south] = ring.weight;
  }

  const auto columns = std::make_shared<Space>(Space{"columns", Index{points.rings} * longitudes_, {}, ranks});
  const auto grid = std::make_shared<Grid>(Grid{.space = columns});
  grid_ = grid;
  for (int ring = 0; ring < points.rings; ++ring) {
    if (rank_of_ring(ring) != ranks.rank()) continue;
    grid->latitude.insert(grid->latitude.end(), longitudes_, latitude_[ring]);
    grid->area.insert(grid->area.end(), longitudes_, 4 * pi * radius * radius * weight_[ring] / longitudes_);
    for (int i = 0; i < longitudes_; ++i) {
      columns->global_index.push_back(Index{ring} * longitudes_ + i);
      grid->longitude.push_back(2 * pi * i / longitudes_);
    }
  }
  grid->stencil = Stencil{truncation, longitudes_, latitude_};

  Space coefficients{"spherical_harmonics", global_index(truncation, truncation) + 1, {}, ranks};
  for (int order = 0; order <= truncation; ++order) {
    if (rank_of_order(order) != ranks.rank()) continue;
    for (int degree = order; degree <= truncation; ++degree) {
      coefficients.global_index.push_back(global_index(degree, order));
      degrees_.push_back(degree);
      orders_.push_back(order);
    }
  }
  coefficients_ = std::make_shared<Space>(std::move(coefficients));
}

std::optional<Sphere> Sphere::of(const Grid& grid, double radius) {
  const auto* made = grid.stencil.target<Stencil>();
  if (made == nullptr) return std::nullopt;
  return Sphere(made->truncation, radius, grid.ranks(), {made->longitudes, static_cast<int>(made->latitudes.size())});
}

int Sphere::rank_of_ring(int ring) const {
  const int pair = std::min(ring, rings() - 1 - ring);
  int rank = ranks().size() - 1;
  while (ferrel::detail::even_part(rings() / 2, ranks().size(), rank).first > pair) --rank;
  return rank;
}

/// Orders are dealt out forth and back, so that long and short columns of the triangle make up for each other.
int Sphere::rank_of_order(int order) const {
  const int turn = order % (2 * ranks().size());
  return std::min(turn, 2 * ranks().size() - 1 - turn);
}

}  // namespace ferrel::spectral
