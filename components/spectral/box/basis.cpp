#include "components/spectral/box/basis.hpp"

#include <fmt/core.h>

#include <cmath>

#include "framework/error.hpp"

namespace ferrel::spectral {
namespace {

constexpr Index most_points = Index{1} << 24;

void require_count(Index count, Index fewest, const char* what) {
  if (count >= fewest && count <= most_points) return;
  throw InputError(fmt::format("A basis was given {} as its {}. Use {} to {}.", count, what, fewest, most_points));
}

/// Fejer's first rule on [-1, 1]: the integral of the polynomial through the values at n Gauss-Chebyshev points.
std::vector<double> fejer_weights(Index n) {
  std::vector<double> cosine(2 * n);
  for (Index i = 0; i < 2 * n; ++i)
    cosine[i] = std::cos(std::numbers::pi * static_cast<double>(i) / static_cast<double>(n));
  std::vector<double> weights(n);
  for (Index j = 0; 2 * j < n; ++j) {
    double sum = 0;
    for (Index k = (n - 1) / 2; k > 0; --k)
      sum += cosine[k * (2 * j + 1) % (2 * n)] / static_cast<double>(4 * k * k - 1);
    weights[j] = weights[n - 1 - j] = 2 * (1 - 2 * sum) / static_cast<double>(n);
  }
  return weights;
}

}  // namespace

Basis::Basis(Kind kind, Index size, double from, double to)
    : kind_(kind), size_(size), points_(size), highest_mode_(0), from_(from), to_(to) {
  require_count(size, 1, "size");
  if (!std::isnormal(to - from)) {
    throw InputError(fmt::format("A basis runs from {} to {}. Give it two finite ends that differ.", from, to));
  }
  highest_mode_ = is_fourier() ? size / 2 : size - 1;
}

Basis Basis::real_fourier(Index size, double from, double to) { return {Kind::real_fourier, size, from, to}; }
Basis Basis::complex_fourier(Index size, double from, double to) { return {Kind::complex_fourier, size, from, to}; }
Basis Basis::chebyshev(Index size, double from, double to) { return {Kind::chebyshev, size, from, to}; }

Basis Basis::with_points(Index points) const {
  require_count(points, size_, "number of points");
  Basis basis = *this;
  basis.points_ = points;
  if (is_fourier() && points > size_) basis.highest_mode_ = (size_ - 1) / 2;
  return basis;
}

std::vector<double> Basis::grid() const {
  std::vector<double> coordinates(points_);
  const auto n = static_cast<double>(points_);
  for (Index j = 0; j < points_; ++j) {
    // As a sine, -cos(pi (j + 1/2) / n) is exactly odd about the middle.
    const double gauss = std::sin(std::numbers::pi * static_cast<double>(2 * j + 1 - points_) / (2 * n));
    coordinates[j] = is_fourier() ? from_ + (to_ - from_) * static_cast<double>(j) / n
                                  : (from_ + to_) / 2 + (to_ - from_) / 2 * gauss;
  }
  return coordinates;
}

std::vector<double> Basis::weights() const {
  const double length = std::abs(to_ - from_);
  std::vector<double> weights =
      is_fourier() ? std::vector(points_, 2 / static_cast<double>(points_)) : fejer_weights(points_);
  for (double& weight : weights) weight *= length / 2;
  return weights;
}

}  // namespace ferrel::spectral
