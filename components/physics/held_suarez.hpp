#pragma once

#include <cmath>

#include "components/common/fields.hpp"
#include "components/physics/held_suarez.kernels.hpp"
#include "framework/component/component.hpp"

namespace ferrel::detail {

/// The forcing of Held and Suarez (1994), with sigma = p / p_s and b = max(0, (sigma - 0.7) / 0.3):
///
///     dv/dt = -k_f b v,   dT/dt = -(k_a + (k_s - k_a) b cos^4 latitude) (T - T_eq),
///     T_eq = max(200 K, (315 K - dT_y sin^2 latitude - dtheta_z ln(p / p_0) cos^2 latitude) (p / p_0)^kappa).
///
/// As in the paper, friction does not heat the air.
template <class Real>
class HeldSuarez final : public Component {
 public:
  void declare(Declarations& d) override {
    const auto kelvin = [&](std::string_view key, std::string_view help, double usual) {
      return Real(d.option(key, "K").help(help).within(0, 1500).or_default(usual));
    };
    const auto contrast = [&](std::string_view key, std::string_view help, double usual) {
      return Real(d.option(key, "K").difference().help(help).within(0, 1500).or_default(usual));
    };
    const auto rate = [&](std::string_view key, std::string_view help, double days) {
      return Real(1 / d.option(key, "s").help(help).at_least(1).or_default(days * 86400));
    };
    kernel_.equator_temperature = kelvin("equator_temperature", "Equilibrium at the equator's surface", 315);
    kernel_.stratosphere_temperature = kelvin("stratosphere_temperature", "The least equilibrium temperature", 200);
    kernel_.meridional_contrast = contrast("meridional_contrast", "From equator to pole", 60);
    kernel_.vertical_contrast = contrast("vertical_contrast", "Potential temperature gained in a scale height", 10);
    kernel_.air_rate = rate("air_timescale", "Of cooling in the free atmosphere", 40);
    kernel_.surface_rate = rate("surface_timescale", "Of cooling at the equator's surface", 4);
    kernel_.friction_rate = rate("friction_timescale", "Of friction at the surface", 1);
    kernel_.thermodynamics = Thermodynamics<Real>::of(d.service<Planet>());
    kernel_.reference_pressure = Real(d.service<Planet>().surface_pressure);

    temperature_ = d.updates<Real>(fields::air_temperature);
    eastward_wind_ = d.updates<Real>(fields::eastward_wind);
    northward_wind_ = d.updates<Real>(fields::northward_wind);
    vapor_ = d.imports<Real>(fields::humidity_mixing_ratio);
    dry_mass_ = d.imports<Real>(fields::dry_air_mass);
    pressure_ = d.imports<Real>(fields::air_pressure);
    surface_pressure_ = d.imports<Real>(fields::surface_air_pressure);
    energy_gain_ = d.owns<Real>({"held_suarez_energy_input", "W m-2"});
    d.budget_flux(Budget::energy, "relaxation", energy_gain_);
  }

  void initialize(const Step& step) override {
    std::vector<double> values = step.grid().latitude;
    for (double& value : values) value = square(std::cos(value));
    cos_squared_ = constant<Real>(step.device(), {1, step.grid().columns()}, values);
  }

  void run(const Step& step) override {
    auto kernel = kernel_;
    kernel.temperature = temperature_;
    kernel.eastward_wind = eastward_wind_;
    kernel.northward_wind = northward_wind_;
    kernel.vapor = vapor_;
    kernel.dry_mass = dry_mass_;
    kernel.pressure = pressure_;
    kernel.surface_pressure = surface_pressure_;
    kernel.cos_squared = cos_squared_;
    kernel.energy_gain = energy_gain_;
    kernel.seconds = Real(step.seconds());
    step.device().launch(step.columns(), kernel);
  }

 private:
  RelaxHeldSuarez<Real> kernel_{};  ///< Its parameters only
  Field<Real> temperature_, eastward_wind_, northward_wind_, energy_gain_;
  Field<const Real> vapor_, dry_mass_, pressure_, surface_pressure_, cos_squared_;
};

}  // namespace ferrel::detail
