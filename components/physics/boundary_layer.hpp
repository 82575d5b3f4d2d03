#pragma once

#include "components/common/fields.hpp"
#include "components/common/surface_fields.hpp"
#include "components/physics/boundary_layer.kernels.hpp"
#include "framework/component/component.hpp"

namespace ferrel::detail {

/// Bulk fluxes from the surface, and diffusion up to where the bulk Richardson number reaches 1 (Frierson, Held
/// and Zurita-Gotor 2006). Both are one implicit step, stable at any length. Friction heats the air.
template <class Real>
class BoundaryLayer final : public Component {
 public:
  void declare(Declarations& d) override {
    constexpr double usual_roughness = 3.21e-5;
    roughness_ =
        d.option("roughness", "m").help("For momentum, heat and water").within(1e-9, 10).or_default(usual_roughness);
    if (d.flag("surface_fields").help("Takes roughness and wetness from the surface").or_default(false)) {
      roughness_by_column_ = d.imports<Real>(fields::surface_roughness_length).within(1e-10, 100);
      wetness_ = d.imports<Real>(fields::surface_wetness);
      heat_transfer_ = d.owns<Real>(fields::surface_heat_transfer_coefficient);
      if (roughness_ != usual_roughness)
        d.fault("roughness", "has no meaning with surface_fields. Give it to the surface.");
    }
    gustiness_ = d.option("gustiness", "m s-1").help("Unresolved wind speed").within(1e-3, 100).or_default(1.0);
    thermodynamics_ = Thermodynamics<Real>::of(d.service<Planet>());

    temperature_ = d.updates<Real>(fields::air_temperature);
    vapor_ = d.updates<Real>(fields::humidity_mixing_ratio);
    eastward_wind_ = d.updates<Real>(fields::eastward_wind);
    northward_wind_ = d.updates<Real>(fields::northward_wind);
    dry_mass_ = d.imports<Real>(fields::dry_air_mass);
    height_ = d.imports<Real>(fields::geopotential_height);
    face_height_ = d.imports<Real>(fields::geopotential_height_at_faces);
    surface_pressure_ = d.imports<Real>(fields::surface_air_pressure);
    surface_temperature_ = d.imports<Real>(fields::surface_temperature);

    depth_ = d.owns<Real>({"atmosphere_boundary_layer_thickness", "m", Levels::none, 0});
    evaporation_ = d.owns<Real>(fields::water_evapotranspiration_flux);
    latent_heat_flux_ = d.owns<Real>(fields::surface_upward_latent_heat_flux);
    sensible_heat_flux_ = d.owns<Real>(fields::surface_upward_sensible_heat_flux);
    eastward_stress_ = d.owns<Real>(fields::surface_downward_eastward_stress);
    northward_stress_ = d.owns<Real>(fields::surface_downward_northward_stress);
    screen_temperature_ = d.owns<Real>(fields::near_surface_air_temperature);
    surface_heating_ = d.adds_to<Real>(fields::surface_downward_heat_flux);
    d.budget_flux(Budget::water, "evaporation", evaporation_);
    d.budget_flux(Budget::energy, "surface", surface_heating_, -1);

    exchange_ = d.scratch<Real>("exchange", Levels::centres);
    elimination_ =
        d.scratch<Real>("elimination", {(Mix<Real>::quantities + 1) * Index{d.levels()}, d.grid().columns()});
  }

  void run(const Step& step) override {
    const SurfaceAir<Real> air{thermodynamics_,
                               temperature_,
                               vapor_,
                               eastward_wind_,
                               northward_wind_,
                               dry_mass_,
                               height_,
                               face_height_,
                               surface_pressure_,
                               surface_temperature_,
                               roughness_by_column_,
                               wetness_,
                               Real(roughness_)};
    step.device().launch(step.columns(), FindExchange<Real>{air, exchange_, depth_, heat_transfer_, Real(gustiness_)});
    step.device().launch(step.columns(), Mix<Real>{.air = air,
                                                   .exchange = exchange_,
                                                   .elimination = elimination_,
                                                   .evaporation = evaporation_,
                                                   .latent_heat_flux = latent_heat_flux_,
                                                   .sensible_heat_flux = sensible_heat_flux_,
                                                   .surface_heating = surface_heating_,
                                                   .eastward_stress = eastward_stress_,
                                                   .northward_stress = northward_stress_,
                                                   .screen_temperature = screen_temperature_,
                                                   .seconds = Real(step.seconds())});
  }

 private:
  double roughness_ = 0;
  double gustiness_ = 0;
  Thermodynamics<Real> thermodynamics_;
  Field<Real> temperature_, vapor_, eastward_wind_, northward_wind_;
  Field<const Real> dry_mass_, height_, face_height_, surface_pressure_, surface_temperature_;
  Field<const Real> roughness_by_column_, wetness_;
  Field<Real> depth_, evaporation_, latent_heat_flux_, sensible_heat_flux_, eastward_stress_, northward_stress_;
  Field<Real> screen_temperature_, surface_heating_, heat_transfer_;
  Field<Real> exchange_, elimination_;
};

}  // namespace ferrel::detail
