#include "components/spectral_element/columns.kernels.hpp"

#include "components/spectral_element/operators.hpp"
#include "framework/device/kernel.hpp"

namespace ferrel::spectral_element::detail {

template <class Real>
template <class Launched>
FERREL_FUNCTION void ToElements<Real>::operator()(Launched launched) const {
  using Team = ElementTeam<Launched>;
  Team team(launched, tables);
  const Layers<Real, Team> levels{team, vertical};
  const auto column = team.load(tables.links, team.index() * link_row::count + link_row::column);
  const auto ownership = team.load(tables.metric, team.index() * metric_row::count + metric_row::ownership);
  const auto anomaly = team.gather(surface_anomaly, 0, column);
  for (int level = team.row(); level < place.levels; level += place.parts) {
    auto value = team.gather(columns, level, column);
    if (as == As::temperature_departure) value -= levels.temperature(level);
    if (as == As::amount) value *= levels.thickness(level, anomaly);
    // The other copies read this rank's first column, of which not even a zero's sign or a NaN may get through.
    team.store(elements, (team.index() * place.levels + level) * place.variables + place.variable,
               select(ownership > Real(0), ownership * value, Nodal<Real, Team>(Real(0))));
  }
}

}  // namespace ferrel::spectral_element::detail

FERREL_KERNEL(ferrel::spectral_element::detail::ToElements);
