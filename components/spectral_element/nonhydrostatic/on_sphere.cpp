#include <fmt/core.h>

#include <algorithm>

#include "components/common/core_options.hpp"
#include "components/common/roles.hpp"
#include "components/spectral_element/fastest_wind.hpp"
#include "components/spectral_element/nonhydrostatic/columns.kernels.hpp"
#include "components/spectral_element/nonhydrostatic/register.hpp"
#include "components/spectral_element/nonhydrostatic/solver.hpp"
#include "components/spectral_element/nonhydrostatic/step_limit.hpp"
#include "components/spectral_element/toolkit/sphere_core.hpp"

namespace ferrel::spectral_element::detail::nonhydrostatic {
namespace {

using ferrel::detail::TimeArrow;

/// The factor, of at most 1, by which the option `fastest_wind` shortens the step.
double read_allowance_for_wind(Declarations& d, double sound_speed) {
  const auto wind = FastestWind::read(
      d, sound_speed, "The wind that the step allows for; at least its default, a third of the speed of sound");
  if (wind.speed < wind.usual) {
    d.faults().warn(d.where("fastest_wind"),
                    fmt::format("fastest_wind has no effect under {:.0f} m s-1, since sound sets the step of "
                                "nonhydrostatic. Remove it, or raise it for shorter steps.",
                                wind.usual));
  }
  return wind.step_factor;
}

/// The component `nonhydrostatic`. Physics sees the air as it would be at its hydrostatic pressure: with the same mass
/// and entropy, and to second order in the nonhydrostatic variables the same energy.
template <class Real>
class OnSphere final : public SphereCore<Real> {
 public:
  void declare(Declarations& d) override {
    const auto& planet = d.service<Planet>();
    const auto options = ferrel::detail::CoreOptions::read(d);
    Stability stability = stability_on(fineness_of_sphere(this->space().spacing()), options.sound_speed,
                                       options.viscosity, options.sponge);
    stability.longest_step *= read_allowance_for_wind(d, options.sound_speed);
    const double inertial_limit = 1 / (2 * planet.rotation_rate());
    stability.longest_step = std::min(stability.longest_step, inertial_limit);
    d.longest_step(std::min(2 * stability.longest_step, ferrel::detail::longest_coupling_step(planet)));

    air_.declare(d);
    settings_ = {.planet = planet,
                 .reference_temperature = options.reference_temperature,
                 .stability = stability,
                 .curvature = 2 / square(planet.radius),
                 .upwind = read_upwinding(d, false),
                 .tracers = static_cast<int>(air_.columns().tracers.size()),
                 .moist = air_.is_moist()};
    solver_ = std::make_unique<Solver<Real>>(d, this->space(), settings_);
  }

  void initialize(const Step& step) override {
    solver_->initialize(
        step, ferrel::detail::vertical_table(step.service<HybridLevels>(),
                                             {settings_.reference_temperature, 1 / settings_.planet.surface_pressure},
                                             settings_.stability.sponge_viscosity));
    air_.initialize(step, solver_->vertical());
  }

  void cold_start(const Step& step) override {
    air_.cold_start(step, {[&](TimeArrow) { solver_->relax(); },
                           [&](TimeArrow arrow, double seconds) { advance(step, arrow, seconds); }});
  }

  void run(const Step& step) override {
    air_.before_steps(step);
    advance(step, TimeArrow::forward, step.seconds());
    air_.after_steps(step);
  }

 private:
  void advance(const Step& step, TimeArrow arrow, double seconds) {
    const double rotation_rate = settings_.planet.rotation_rate();
    step.device().launch(step.columns(step.levels()),
                         ToSteppedForm<Real>{solver_->vertical(), {}, air_.columns().temperature});
    solver_->advance(step, air_.columns(), seconds, arrow == TimeArrow::forward ? rotation_rate : -rotation_rate);
  }

  ferrel::detail::HydrostaticAir<Real> air_;
  typename Solver<Real>::Settings settings_{};
  std::unique_ptr<Solver<Real>> solver_;
};

}  // namespace

void register_on_sphere(Registry& registry) {
  registry.add_built_in<OnSphere>(
      "nonhydrostatic", "Moist compressible dynamics and tracer transport on a cubed sphere", roles::dynamics());
}

}  // namespace ferrel::spectral_element::detail::nonhydrostatic
