#pragma once

// Problems that the solvers' tests share, and right sides computed on the host.

#include <cmath>
#include <functional>
#include <numbers>
#include <vector>

#include "components/spectral/box/box_transform.hpp"
#include "components/spectral/solvers/equations.hpp"
#include "components/spectral/solvers/explicit_terms.hpp"
#include "tests/support/largest_difference.hpp"

namespace ferrel::spectral::problems {

inline constexpr double pi = std::numbers::pi;
using Function = std::function<double(double x, double y, double z)>;

/// The coefficients of one field for each part of each function: a complex field takes two.
template <class Real>
Field<Real> expand(Device& device, const Box& box, const std::vector<Function>& functions) {
  std::vector<double> values;
  for (const Function& function : functions) {
    const std::vector<double> part = box.sample(function);
    values.insert(values.end(), part.begin(), part.end());
  }
  const int fields = static_cast<int>(functions.size()) / box.grid_parts();
  const Field<Real> coefficients = zeros<Real>(device, box.coefficient_shape(fields));
  BoxTransform<Real>(device, box).forward(constant<Real>(device, box.grid_shape(fields), values), coefficients, fields);
  return coefficients;
}

inline double distance(const AnyField& a, const AnyField& b) {
  return ferrel::testing::largest_difference(to_host_as_double(a), to_host_as_double(b));
}

/// One unknown on a Chebyshev line, at the argument x of its polynomials.
inline double value_at(const AnyField& coefficients, int size, int unknown, double x) {
  const std::vector<double> series = to_host_as_double(coefficients);
  double sum = 0;
  for (int n = 0; n < size; ++n) sum += series[unknown * size + n] * std::cos(n * std::acos(x));
  return sum;
}

struct Point {
  double time, x, z;  ///< `z` is along the last axis.
  std::vector<double> u;
};

/// Sources that are functions of the unknowns' values at each grid point.
template <class Real>
class Pointwise : public ExplicitTerms<Real> {
 public:
  using Rule = std::function<std::vector<double>(const Point&)>;
  Pointwise(Device& device, const Equations& equations, Rule rule)
      : transform_(device, equations.box()),
        rule_(std::move(rule)),
        unknowns_(equations.size()),
        sources_(equations.sources()),
        values_(zeros<Real>(device, equations.box().grid_shape(unknowns_))),
        results_(zeros<Real>(device, equations.box().grid_shape(sources_))),
        x_(equations.box().sample([](double x, double, double) { return x; })),
        z_(equations.box().sample(
            [&](double x, double y, double z) { return std::array{x, y, z}[equations.box().dimensions() - 1]; })) {}

  void evaluate(const Stage& stage, const Field<const Real>& state, const Field<Real>& terms) override {
    transform_.backward(state, values_, unknowns_);
    const std::vector<double> values = to_host_as_double(values_);
    const std::size_t points = x_.size();
    std::vector<double> results(sources_ * points);
    for (std::size_t i = 0; i < points; ++i) {
      Point point{stage.time, x_[i], z_[i], {}};
      for (int field = 0; field < unknowns_; ++field) point.u.push_back(values[field * points + i]);
      const std::vector<double> result = rule_(point);
      for (int field = 0; field < sources_; ++field) results[field * points + i] = result[field];
    }
    upload(results_, results);
    transform_.forward(results_, terms, sources_);
  }

 private:
  BoxTransform<Real> transform_;
  Rule rule_;
  int unknowns_, sources_;
  Field<Real> values_, results_;
  std::vector<double> x_, z_;
};

/// Convection about the conducting state, in thermal diffusion times, at a Prandtl number of one. Its unknowns are the
/// streamfunction, with the mean flow in its mean mode, and the temperature's departure.
inline Equations convection(const Box& box, double rayleigh, bool no_slip) {
  Equations e(box);
  const Unknown psi = e.unknown("psi"), theta = e.unknown("theta");
  e.equation(psi, time_derivative(laplacian(psi)) - laplacian(laplacian(psi)) - rayleigh * derivative(theta, 0));
  e.mean_equation(psi, time_derivative(psi) - laplacian(psi));
  e.equation(theta, time_derivative(theta) - laplacian(theta) - derivative(psi, 0));
  for (const Wall wall : {Wall::lower, Wall::upper}) {
    e.condition(wall, psi);
    e.condition(wall, derivative(psi, 1, no_slip ? 1 : 2));
    e.mean_condition(wall, derivative(psi, 1, no_slip ? 0 : 1));
    e.condition(wall, theta);
  }
  return e;
}

/// Its second column has this wavenumber.
inline Box channel(double wavenumber, int polynomials, double from, double to) {
  return Box({Basis::real_fourier(4, 0, 2 * pi / wavenumber).dealiased(), Basis::chebyshev(polynomials, from, to)});
}

}  // namespace ferrel::spectral::problems
