#include "tests/components/spectral_element/probes.kernels.hpp"

#include "components/spectral_element/assembly.hpp"
#include "components/spectral_element/operators.hpp"
#include "framework/device/kernel.hpp"

namespace ferrel::spectral_element::detail {

template <class Real, int Degree>
template <class Team>
FERREL_FUNCTION void ApplyOperators<Real, Degree>::operator()(Team team) const {
  using Value = Nodal<Real, Team>;
  const Element<Real, Degree, Team> element(team, tables);
  const Index in = team.index() * probe_input::count;
  const Index out = team.index() * probe_output::count;
  const Value f = team.load(input, in + probe_input::scalar);
  const Horizontal<Value> v{team.load(input, in + probe_input::east), team.load(input, in + probe_input::north)};
  const Horizontal<Value> gradient = element.gradient(element.slopes(f));
  const Horizontal<Value> laplacian = element.laplacian(v, Real(1));
  team.store(output, out + probe_output::gradient_east, gradient.east);
  team.store(output, out + probe_output::gradient_north, gradient.north);
  team.store(output, out + probe_output::divergence, element.divergence(element.flux(v)));
  team.store(output, out + probe_output::vorticity, element.vorticity(v));
  team.store(output, out + probe_output::laplacian, element.laplacian(f));
  team.store(output, out + probe_output::laplacian_east, laplacian.east);
  team.store(output, out + probe_output::laplacian_north, laplacian.north);
  team.store(output, out + probe_output::curl_of_gradient, element.vorticity(gradient));
}

template <class Real, int Degree>
template <class Team>
FERREL_FUNCTION void AssembleProbes<Real, Degree>::operator()(Team team) const {
  const Assembly<Real, Degree, Team> assemble(team, tables, input, probe_output::count);
  team.store(output, team.index() * probe_output::count + team.row(), assemble(team.row()));
}

template <class Real>
template <class Team>
FERREL_FUNCTION void StreamFlux<Real>::operator()(Team team) const {
  Nodal<Real, Team> stream(Real(0));
  for (int i = 0; i < 4; ++i) stream += weights[i] * team.load(patterns, 4 * team.index() + i);
  const auto slope = Element<Real, degree, Team>(team, tables).slopes(stream);
  team.store(flux, 2 * team.index(), slope.eta);
  team.store(flux, 2 * team.index() + 1, -slope.xi);
}

}  // namespace ferrel::spectral_element::detail

FERREL_KERNEL_INSTANCE(ferrel::spectral_element::detail::ApplyOperators<float, 3>);
FERREL_KERNEL_INSTANCE(ferrel::spectral_element::detail::ApplyOperators<double, 3>);
FERREL_KERNEL_INSTANCE(ferrel::spectral_element::detail::ApplyOperators<double, 5>);
FERREL_KERNEL_INSTANCE(ferrel::spectral_element::detail::AssembleProbes<float, 3>);
FERREL_KERNEL_INSTANCE(ferrel::spectral_element::detail::AssembleProbes<double, 3>);
FERREL_KERNEL_INSTANCE(ferrel::spectral_element::detail::AssembleProbes<double, 5>);
FERREL_KERNEL(ferrel::spectral_element::detail::StreamFlux);
