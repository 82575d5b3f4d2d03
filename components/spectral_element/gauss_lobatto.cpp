#include "components/spectral_element/gauss_lobatto.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <stdexcept>

namespace ferrel::spectral_element::detail {
namespace {

/// Legendre polynomial by Bonnet's recursion.
double legendre(int degree, double x) {
  double previous = 0.0;
  double current = 1.0;
  for (int n = 0; n < degree; ++n) {
    const double next = ((2 * n + 1) * x * current - n * previous) / (n + 1);
    previous = current;
    current = next;
  }
  return current;
}

}  // namespace

GaussLobatto::GaussLobatto(int degree) {
  if (degree < 1) throw std::invalid_argument("a Gauss-Lobatto rule needs a degree of 1 or more");
  points_.assign(degree + 1, 0.0);
  for (int i = 0; 2 * i < degree; ++i) {
    // Newton's method on x P_n - P_(n-1), whose derivative is (n + 1) P_n, from the Chebyshev points.
    double x = -std::cos(std::numbers::pi * i / degree);
    for (int iteration = 0; iteration < 20; ++iteration) {
      x -= (x * legendre(degree, x) - legendre(degree - 1, x)) / ((degree + 1) * legendre(degree, x));
    }
    points_[i] = x;
    points_[degree - i] = -x;
  }
  for (const double x : points_) weights_.push_back(2.0 / (degree * (degree + 1) * std::pow(legendre(degree, x), 2)));
}

double GaussLobatto::derivative(int at, int basis) const {
  const int n = degree();
  if (at != basis) return legendre(n, points_[at]) / (legendre(n, points_[basis]) * (points_[at] - points_[basis]));
  if (at == 0) return -0.25 * n * (n + 1);
  return at == n ? 0.25 * n * (n + 1) : 0.0;
}

double GaussLobatto::basis(int basis, double x) const {
  double value = 1.0;
  for (int i = 0; i <= degree(); ++i) {
    if (i != basis) value *= (x - points_[i]) / (points_[basis] - points_[i]);
  }
  return value;
}

double GaussLobatto::largest_laplacian_eigenvalue() const {
  // Power iteration on a ring of two elements, which holds both the modes that repeat and those that alternate.
  const int n = degree();
  const int size = 2 * n;
  std::vector<double> mode(size, 0.0);
  mode[0] = 1.0;
  double eigenvalue = 0.0;
  for (int iteration = 0; iteration < 400; ++iteration) {
    std::vector<double> image(size, 0.0);
    for (const int first : {0, n}) {
      for (int at = 0; at <= n; ++at) {
        double slope = 0.0;
        for (int j = 0; j <= n; ++j) slope += derivative(at, j) * mode[(first + j) % size];
        for (int i = 0; i <= n; ++i) {
          const double mass = (i == 0 || i == n ? 2.0 : 1.0) * weights_[i];
          image[(first + i) % size] += weights_[at] * derivative(at, i) * slope / mass;
        }
      }
    }
    eigenvalue = std::abs(std::ranges::max(image, {}, [](double x) { return std::abs(x); }));
    for (int i = 0; i < size; ++i) mode[i] = image[i] / eigenvalue;
  }
  return eigenvalue;
}

}  // namespace ferrel::spectral_element::detail
