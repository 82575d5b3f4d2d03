#include "tests/components/spectral_element/toolkit/column_probes.kernels.hpp"

#include "components/spectral_element/toolkit/extruded_element.hpp"
#include "components/spectral_element/toolkit/tridiagonal.hpp"
#include "framework/device/kernel.hpp"

namespace ferrel::spectral_element::detail {

template <class Real>
template <class Lanes>
FERREL_FUNCTION void SolveInPlace<Real>::operator()(Lanes at) const {
  const auto row = [&](int k) {
    return TridiagonalRow<Value<Lanes, Real>>{at.load(above, k), at.load(diagonal, k), at.load(below, k),
                                              at.load(right, k)};
  };
  solve_tridiagonal(right.rows, row, Profile(at, right), Profile(at, work));
}

template <class Real>
template <class Lanes>
FERREL_FUNCTION void SecondDerivative<Real>::operator()(Lanes at) const {
  const auto column = column_of(at, tables);
  const FixedGradient<Real> insulated{0};
  const auto slope = [&](int face) {
    return column.derivative_at_face(Profile(at, input), face, insulated, insulated);
  };
  for (int k = 0; k < column.layers(); ++k) at.store(result, k, column.derivative_at_centre(slope, k));
}

template <class Real, int Degree>
template <class Team>
FERREL_FUNCTION void ExtrudedOperators<Real, Degree>::operator()(Team team) const {
  const ExtrudedElement element(team, tables);
  using V = Nodal<Real, Team>;
  const auto column = element.column();
  const auto scalar = element.profile(input, 0, 3), east = element.profile(input, 1, 3),
             upward = element.profile(input, 2, 3);
  const auto through = [&](int face) {
    return element.flux_through(face, {column.to_face(east, face), V(Real(0))}, upward(face));
  };
  for (int k = 0; k < column.layers(); ++k) {
    const int first = k * extruded_output::count;
    element.store(output, first + extruded_output::centre_height, element.centre_height(k));
    element.store(output, first + extruded_output::gradient, element.gradient_at_height(scalar, k).east);
    element.store(output, first + extruded_output::spreading,
                  element.volume_divergence({east(k), V(Real(0))}, through, k));
    element.store(output, first + extruded_output::column_depth, column.integral([](int) { return Real(1); }));
  }
}

}  // namespace ferrel::spectral_element::detail

FERREL_KERNEL(ferrel::spectral_element::detail::SolveInPlace);
FERREL_KERNEL(ferrel::spectral_element::detail::SecondDerivative);
FERREL_KERNEL_INSTANCE(ferrel::spectral_element::detail::ExtrudedOperators<double, 3>);
FERREL_KERNEL_INSTANCE(ferrel::spectral_element::detail::ExtrudedOperators<double, 4>);
