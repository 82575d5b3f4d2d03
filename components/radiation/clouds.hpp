#pragma once

#include "components/common/fields.hpp"
#include "components/radiation/clouds.kernels.hpp"
#include "framework/component/component.hpp"

namespace ferrel::detail {

/// Clouds for radiation alone, after the large-scale part of SimCloud (Liu et al. 2021). Where the relative humidity H
/// exceeds H_c, they cover (Sundqvist et al. 1989)
///
///     1 - sqrt((1 - H) / (1 - H_c)),   H_c = H_upper + (H_surface - H_upper) exp(1 - (p_s / p)^n).
///
/// Their water and its phase depend on temperature. They take nothing from the vapour, and give nothing to it.
template <class Real>
class DiagnosticClouds final : public Component {
 public:
  void declare(Declarations& d) override {
    const auto number = [&](const char* key, const char* unit, const char* help, double lowest, double highest,
                            double usual) {
      return static_cast<Real>(d.option(key, unit).help(help).within(lowest, highest).or_default(usual));
    };
    scheme_ = {
        number("surface_humidity", "1", "Relative humidity above which clouds form at the surface", 0, 0.999, 0.6),
        number("upper_humidity", "1", "The same far above it", 0, 0.999, 0.65),
        number("exponent", "1", "How fast the first gives way to the second", 0, 100, 3.1),
        number("cold_water", "kg kg-1", "Water in a cloud at cold_temperature and below", 0, 0.1, 3e-7),
        number("warm_water", "kg kg-1", "Water in a cloud at warm_temperature and above", 0, 0.1, 3e-4),
        number("cold_temperature", "K", "See cold_water", 20, 1500, 245),
        number("warm_temperature", "K", "See warm_water", 20, 1500, 280),
        number("ice_temperature", "K", "Below it clouds are all ice", 20, 1500, 233.15),
        number("liquid_temperature", "K", "Above it clouds are all liquid", 20, 1500, 273.15)};
    if (scheme_.warm_temperature <= scheme_.cold_temperature)
      d.fault("warm_temperature", "must be above cold_temperature.");
    if (scheme_.liquid_temperature <= scheme_.ice_temperature)
      d.fault("liquid_temperature", "must be above ice_temperature.");
    liquid_size_ =
        d.option("liquid_radius", "m").help("Effective radius of droplets").within(1e-7, 1e-3).or_default(10e-6);
    ice_size_ = d.option("ice_radius", "m").help("Effective radius of ice").within(1e-7, 1e-3).or_default(25e-6);

    temperature_ = d.imports<Real>(fields::air_temperature);
    vapor_ = d.imports<Real>(fields::humidity_mixing_ratio);
    pressure_ = d.imports<Real>(fields::air_pressure);
    surface_pressure_ = d.imports<Real>(fields::surface_air_pressure);
    cover_ = d.owns<Real>(fields::cloud_area_fraction);
    fraction_ = d.owns<Real>(fields::cloud_area_fraction_in_atmosphere_layer);
    liquid_ = d.owns<Real>(fields::mass_fraction_of_cloud_liquid_water_in_air).supplied_by_user();
    ice_ = d.owns<Real>(fields::mass_fraction_of_cloud_ice_in_air).supplied_by_user();
    liquid_radius_ = d.owns<Real>(fields::effective_radius_of_cloud_liquid_water_particles);
    ice_radius_ = d.owns<Real>(fields::effective_radius_of_cloud_ice_particles);
  }

  void initialize(const Step& /*step*/) override {
    fill(liquid_radius_, liquid_size_);
    fill(ice_radius_, ice_size_);
  }

  void cold_start(const Step& step) override { run(step); }

  void run(const Step& step) override {
    step.device().launch(step.columns(),
                         DiagnoseClouds<Real>{Thermodynamics<Real>::of(step.service<Planet>()), scheme_, temperature_,
                                              vapor_, pressure_, surface_pressure_, fraction_, liquid_, ice_, cover_});
  }

 private:
  CloudScheme<Real> scheme_{};
  double liquid_size_ = 0, ice_size_ = 0;  ///< [m]
  Field<const Real> temperature_, vapor_, pressure_, surface_pressure_;
  Field<Real> cover_, fraction_, liquid_, ice_, liquid_radius_, ice_radius_;
};

}  // namespace ferrel::detail
