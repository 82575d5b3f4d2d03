#include "components/spectral_element/toolkit/element_space.kernels.hpp"

#include "components/spectral_element/assembly.hpp"
#include "framework/device/kernel.hpp"

namespace ferrel::spectral_element::detail {

template <class Real>
template <class Team>
FERREL_FUNCTION void SpreadColumns<Real>::operator()(Team team) const {
  const int pieces = array.stride / lane_count;
  const int piece = static_cast<int>(team.index());
  const Index first_row = Index{piece / pieces} * place.rows + place.first;
  const auto column = team.load_at(node_columns, team.index() * lane_count);
  for (int row = 0; row < columns.rows; ++row) {
    team.store_at(array, (first_row + row * place.step) * array.stride + piece % pieces * lane_count,
                  team.gather(columns, row, column));
  }
}

template <class Real>
template <class Lanes>
FERREL_FUNCTION void CopyFromOwners<Real>::operator()(Lanes at) const {
  const auto offset = [&](Index entry) {
    const Index row = Index{at.read(copies, entry)} * place.rows + place.first + at.row() * place.step;
    return row * array.stride + at.read(copies, entry + 1);
  };
  at.write(array, offset(4 * at.index()), at.read(array, offset(4 * at.index() + 2)));
}

template <class Real>
template <class Lanes>
FERREL_FUNCTION void CollectColumns<Real>::operator()(Lanes at) const {
  const auto owner = at.load(owners, 0) * (place.rows * array.stride) + at.load(owners, 1);
  for (int row = at.row(); row < columns.rows; row += parts) {
    at.store(columns, row, at.gather(array, place.first + row * place.step, owner));
  }
}

template <class Real>
template <class Lanes>
FERREL_FUNCTION void SumElements<Real>::operator()(Lanes at) const {
  double sum = 0;
  for (int node = 0; node < nodes; ++node) {
    sum += at.read(areas, at.index(), node) * to<double>(at.read(array, at.index() * rows + row, node));
  }
  at.write(sums, at.index(), sum);
}

template <class Real, int Degree>
template <class Team>
FERREL_FUNCTION void Dss<Real, Degree>::operator()(Team team) const {
  const Assembly<Real, Degree, Team> assemble(team, tables, array, rows);
  for (int row = team.row(); row < rows; row += parts) team.store(result, team.index() * rows + row, assemble(row));
}

}  // namespace ferrel::spectral_element::detail

FERREL_KERNEL(ferrel::spectral_element::detail::SpreadColumns);
FERREL_KERNEL(ferrel::spectral_element::detail::CopyFromOwners);
FERREL_KERNEL(ferrel::spectral_element::detail::CollectColumns);
FERREL_KERNEL(ferrel::spectral_element::detail::SumElements);
FERREL_KERNEL_INSTANCE(ferrel::spectral_element::detail::Dss<float, 2>);
FERREL_KERNEL_INSTANCE(ferrel::spectral_element::detail::Dss<double, 2>);
FERREL_KERNEL_INSTANCE(ferrel::spectral_element::detail::Dss<float, 3>);
FERREL_KERNEL_INSTANCE(ferrel::spectral_element::detail::Dss<double, 3>);
FERREL_KERNEL_INSTANCE(ferrel::spectral_element::detail::Dss<float, 4>);
FERREL_KERNEL_INSTANCE(ferrel::spectral_element::detail::Dss<double, 4>);
FERREL_KERNEL_INSTANCE(ferrel::spectral_element::detail::Dss<float, 5>);
FERREL_KERNEL_INSTANCE(ferrel::spectral_element::detail::Dss<double, 5>);
FERREL_KERNEL_INSTANCE(ferrel::spectral_element::detail::Dss<float, 6>);
FERREL_KERNEL_INSTANCE(ferrel::spectral_element::detail::Dss<double, 6>);
FERREL_KERNEL_INSTANCE(ferrel::spectral_element::detail::Dss<float, 7>);
FERREL_KERNEL_INSTANCE(ferrel::spectral_element::detail::Dss<double, 7>);
