#pragma once

#include <vector>

namespace ferrel::spectral_element::detail {

/// The degree + 1 Gauss-Lobatto-Legendre points on [-1, 1], in ascending order, and the Lagrange basis through them.
/// The quadrature is exact up to degree 2 * degree - 1. Points and weights are symmetric to the last bit.
class GaussLobatto {
 public:
  explicit GaussLobatto(int degree);

  [[nodiscard]] int degree() const { return static_cast<int>(points_.size()) - 1; }
  [[nodiscard]] double point(int i) const { return points_[i]; }
  [[nodiscard]] double weight(int i) const { return weights_[i]; }

  /// Slope at point `at` of the basis polynomial that is 1 at point `basis`.
  [[nodiscard]] double derivative(int at, int basis) const;

  /// Value at `x` of the basis polynomial that is 1 at point `basis`.
  [[nodiscard]] double basis(int basis, double x) const;

  /// Largest eigenvalue of the assembled -d2/dx2 on a periodic line of such elements, which limits explicit diffusion.
  [[nodiscard]] double largest_laplacian_eigenvalue() const;

 private:
  std::vector<double> points_;
  std::vector<double> weights_;
};

}  // namespace ferrel::spectral_element::detail
