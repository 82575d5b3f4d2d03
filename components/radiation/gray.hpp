#pragma once

#include <cmath>

#include "components/common/fields.hpp"
#include "components/radiation/between_calls.hpp"
#include "components/radiation/gray.kernels.hpp"
#include "components/radiation/radiative_fluxes.hpp"
#include "components/radiation/sunlight.hpp"
#include "components/radiation/surface_albedo.hpp"

namespace ferrel::detail {

/// Two-stream gray radiation (Frierson, Held and Zurita-Gotor 2006). With sigma = p / p_s the optical depths are
///
///     longwave:  (tau_equator + (tau_pole - tau_equator) sin^2 latitude) (f sigma + (1 - f) sigma^4)
///     shortwave: tau_shortwave sigma^4
///
/// They do not depend on water vapour or any other gas.
template <class Real>
class Gray final : public Component {
 public:
  void declare(Declarations& d) override {
    equator_depth_ =
        d.option("equator_optical_depth").help("Longwave optical depth at the equator").within(0, 1e4).or_default(6.0);
    pole_depth_ =
        d.option("pole_optical_depth").help("Longwave optical depth at the poles").within(0, 1e4).or_default(1.5);
    linear_fraction_ = d.option("linear_fraction")
                           .help("Part of the longwave depth that is linear in pressure")
                           .within(0, 1)
                           .or_default(0.1);
    shortwave_depth_ =
        d.option("shortwave_optical_depth").help("Absorption of sunlight by the air").within(0, 1e4).or_default(0.2);
    albedo_.declare(d, "Of the surface; it stands for clouds too", 0.34);

    temperature_ = d.imports<Real>(fields::air_temperature);
    face_pressure_ = d.imports<Real>(fields::air_pressure_at_faces);
    surface_temperature_ = d.imports<Real>(fields::surface_temperature);
    sunlight_.declare(d);
    fluxes_.declare(d);
    between_.declare(d, surface_temperature_, 1);
    between_.add(d, "", four_fluxes_of(fluxes_));
  }

  void initialize(const Step& step) override {
    std::vector<double> depths;
    for (const double latitude : step.grid().latitude) {
      depths.push_back(std::lerp(equator_depth_, pole_depth_, std::pow(std::sin(latitude), 2)));
    }
    longwave_depth_ = constant<Real>(step.device(), {1, step.grid().columns()}, depths);
    albedo_.initialize(step);
    sunlight_.initialize(step);
  }

  void run(const Step& step) override {
    sunlight_.run(step);
    const bool follows = between_.follows_in(step);
    if (follows) solve(step, between_.warmer_surface(step), between_.warmer_longwave_up());
    solve(step, surface_temperature_, fluxes_.longwave_up);
    if (follows) {
      between_.remember(step);
      between_.follow(step, sunlight_);
    }
    fluxes_.run(step);
  }

  bool runs_between() const override { return between_.follows(); }

  void run_between(const Step& step) override {
    between_.follow(step, sunlight_);
    fluxes_.run(step);
  }

 private:
  void solve(const Step& step, View<const Real> surface_temperature, View<Real> longwave_up) const {
    step.device().launch(step.columns(), GrayFluxes<Real>{.temperature = temperature_,
                                                          .face_pressure = face_pressure_,
                                                          .surface_temperature = surface_temperature,
                                                          .longwave_depth = longwave_depth_,
                                                          .cos_zenith = sunlight_.cos_zenith(),
                                                          .irradiance = sunlight_.irradiance(),
                                                          .longwave_up = longwave_up,
                                                          .longwave_down = fluxes_.longwave_down,
                                                          .shortwave_up = fluxes_.shortwave_up,
                                                          .shortwave_down = fluxes_.shortwave_down,
                                                          .linear_fraction = Real(linear_fraction_),
                                                          .shortwave_depth = Real(shortwave_depth_),
                                                          .albedo = albedo_.field()});
  }

  double equator_depth_ = 0;
  double pole_depth_ = 0;
  double linear_fraction_ = 0;
  double shortwave_depth_ = 0;
  SurfaceAlbedo<Real> albedo_;
  Field<const Real> temperature_;
  Field<const Real> face_pressure_;
  Field<const Real> surface_temperature_;
  Field<const Real> longwave_depth_;
  Sunlight<Real> sunlight_;
  RadiativeFluxes<Real> fluxes_;
  BetweenCalls<Real> between_;
};

}  // namespace ferrel::detail
