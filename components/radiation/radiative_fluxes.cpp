#include "components/radiation/radiative_fluxes.hpp"

#include "components/common/fields.hpp"
#include "components/radiation/radiative_fluxes.kernels.hpp"

namespace ferrel::detail {

template <class Real>
void RadiativeFluxes<Real>::declare(Declarations& d) {
  longwave_up = d.scratch<Real>("longwave_up", Levels::faces);
  longwave_down = d.scratch<Real>("longwave_down", Levels::faces);
  shortwave_up = d.scratch<Real>("shortwave_up", Levels::faces);
  shortwave_down = d.scratch<Real>("shortwave_down", Levels::faces);

  heating_ = d.tendency_of<Real>(fields::air_temperature, "W m-2");
  net_top_ = d.owns<Real>({"toa_net_downward_radiative_flux", "W m-2"});
  net_surface_ = d.adds_to<Real>(fields::surface_downward_heat_flux);
  top_longwave_up_ = d.owns<Real>(fields::toa_outgoing_longwave_flux);
  top_shortwave_up_ = d.owns<Real>(fields::toa_outgoing_shortwave_flux);
  top_shortwave_down_ = d.owns<Real>(fields::toa_incoming_shortwave_flux);
  surface_longwave_up_ = d.owns<Real>(fields::surface_upwelling_longwave_flux_in_air);
  surface_longwave_down_ = d.owns<Real>(fields::surface_downwelling_longwave_flux_in_air);
  surface_shortwave_up_ = d.owns<Real>(fields::surface_upwelling_shortwave_flux_in_air);
  surface_shortwave_down_ = d.owns<Real>(fields::surface_downwelling_shortwave_flux_in_air);

  d.budget_flux(Budget::energy, "top", net_top_);
  d.budget_flux(Budget::energy, "surface", net_surface_, -1);
}

template <class Real>
void RadiativeFluxes<Real>::run(const Step& step) const {
  step.device().launch(
      step.columns(),
      ExportFluxes<Real>{.longwave_up = {longwave_up, top_longwave_up_, surface_longwave_up_},
                         .longwave_down = {longwave_down, {}, surface_longwave_down_},
                         .shortwave_up = {shortwave_up, top_shortwave_up_, surface_shortwave_up_},
                         .shortwave_down = {shortwave_down, top_shortwave_down_, surface_shortwave_down_},
                         .heating = heating_,
                         .net_top = net_top_,
                         .net_surface = net_surface_});
}

template class RadiativeFluxes<float>;
template class RadiativeFluxes<double>;

}  // namespace ferrel::detail
