#pragma once

#include "components/surface/open_sea.hpp"
#include "components/surface/sea_profile.hpp"
#include "components/surface/slab_ocean.kernels.hpp"
#include "components/surface/start_order.hpp"
#include "framework/component/component.hpp"

namespace ferrel::detail {

/// A mixed layer of fixed depth: rho c h dT/dt = F_net + Q - what ice takes. Its temperature is a double at either
/// precision, since a step's warming is often less than a float can hold.
template <class Real>
class SlabOcean final : public Component {
 public:
  void declare(Declarations& d) override {
    const double depth = d.option("depth", "m").help("Mixed-layer depth").positive().or_default(20.0);
    heat_capacity_ = seawater_heat_capacity * depth;
    profile_.declare(d);
    if (d.choice("start", {"profile", "field"})
            .help("The field is initial_sea_surface_temperature")
            .or_default("profile") == "field") {
      constexpr FieldKind valid = fields::sea_surface_temperature;
      initial_ = d.imports<double>({"initial_sea_surface_temperature", "K", Levels::none, valid.lowest, valid.highest});
      starts_from_field_ = true;
      profile_.refuse(d, "has no effect with 'start: field'. Remove one of the two.");
    }
    const bool has_q_flux = d.flag("q_flux").help("Takes ocean_heat_flux_convergence").or_default(false);
    shares_surface_ = d.flag("surface_fields").help("Shares the surface with land and sea_ice").or_default(false);

    heating_ = d.imports<Real>(fields::surface_downward_heat_flux).time_mean();
    if (has_q_flux) convergence_ = d.imports<Real>(fields::ocean_heat_flux_convergence).time_mean();
    temperature_ = d.owns<double>(shares_surface_ ? fields::sea_surface_temperature : fields::surface_temperature);
    d.runs_at_end_of_period();
    if (shares_surface_) {
      sea_.declare(d);
      ice_uptake_ = d.imports<Real>(fields::sea_ice_heat_uptake).time_mean().or_default(0);
      heating_at_sea_ = d.owns<Real>({"sea_heat_uptake", "W m-2"});
      d.budget_flux(Budget::energy, "surface", heating_at_sea_);
      d.budget_flux(Budget::energy, "ice", ice_uptake_, -1);
    } else {
      d.budget_flux(Budget::energy, "surface", heating_);
    }
    if (has_q_flux) {
      convergence_at_sea_ = d.owns<Real>({"applied_q_flux", "W m-2"});
      d.budget_flux(Budget::energy, "q_flux", convergence_at_sea_);
    }
    d.budget_store(Budget::energy, temperature_, heat_capacity_);
  }

  void cold_start(const Step& step) override {
    if (starts_from_field_) {
      require_started(step, initial_, "slab_ocean", "the writer of initial_sea_surface_temperature");
    }
    upload(temperature_, starts_from_field_ ? to_host_as_double(initial_) : profile_.on(step.grid()));
    if (shares_surface_) sea_.show(step, temperature_);
  }

  void run(const Step& step) override {
    step.device().launch(step.columns(),
                         WarmSlab<Real>{temperature_, heating_, step.seconds() / heat_capacity_, sea_.land(),
                                        ice_uptake_, heating_at_sea_, convergence_, convergence_at_sea_});
    if (shares_surface_) sea_.show(step, temperature_);
  }

 private:
  double heat_capacity_ = 0;  ///< [J m-2 K-1]
  bool starts_from_field_ = false;
  bool shares_surface_ = false;
  SeaProfile profile_;
  OpenSea<Real> sea_;
  Field<const double> initial_;
  Field<const Real> heating_, convergence_, ice_uptake_;
  Field<Real> heating_at_sea_, convergence_at_sea_;
  Field<double> temperature_;
};

}  // namespace ferrel::detail
