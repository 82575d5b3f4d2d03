#include "components/spectral_element/hydrostatic_core.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "components/common/core_options.hpp"
#include "components/common/initial_state.hpp"
#include "components/spectral_element/cells.hpp"
#include "components/spectral_element/fastest_wind.hpp"
#include "components/spectral_element/sphere_grid.hpp"
#include "components/spectral_element/toolkit/sphere_core.hpp"

namespace ferrel::spectral_element::detail {
namespace {

/// Offsets within an element array are 32-bit integers, which limits a rank's slots.
double most_slots(const Declarations& d) {
  const auto variables = std::max<std::size_t>(flow_row::count, d.service<InitialState>().tracers.size() + 1);
  return std::floor(std::numeric_limits<int>::max() /
                    (static_cast<double>(variables) * nodes * d.service<HybridLevels>().layers()));
}

/// Halos take slots too, and differ from rank to rank. All ranks come to the same verdict.
void check_room_for_halos(Declarations& d, const CubedSphere& sphere, const Partition& part) {
  double slots = HaloPlan(sphere, part).slots();
  d.ranks().maximum({&slots, 1});
  if (slots <= most_slots(d)) return;
  d.fault("resolution", fmt::format("is too fine for {} ranks: with these levels and tracers a rank can index {} "
                                    "elements, and one needs {} with its halo. Use more ranks.",
                                    d.ranks().size(), most_slots(d), slots));
}

}  // namespace

template <class Real>
std::shared_ptr<const Grid> HydrostaticCore<Real>::make_grid(Declarations& d) {
  sphere_ = std::make_shared<const CubedSphere>(read_elements_per_edge(d, degree, most_slots(d)), degree);
  part_ = std::make_unique<const Partition>(*sphere_, d.ranks().rank(), d.ranks().size());
  check_room_for_halos(d, *sphere_, *part_);
  return std::make_shared<const Grid>(grid_of(sphere_, *part_, d.service<Planet>().radius, d.ranks()));
}

template <class Real>
ferrel::detail::Cells HydrostaticCore<Real>::cells() const {
  return cells_of(sphere_);
}

template <class Real>
ferrel::detail::MeshMaker HydrostaticCore<Real>::mesh_maker() const {
  return sphere_mesh_maker(degree);
}

template <class Real>
void HydrostaticCore<Real>::declare(Declarations& d) {
  const auto& planet = d.service<Planet>();
  const auto options = ferrel::detail::CoreOptions::read(d);
  const auto wind = FastestWind::read(d, options.sound_speed,
                                      "The wind that the step allows for; by default a third of the speed of sound");
  const double inertial_limit = 1 / (2 * planet.rotation_rate());
  Stability stability = stability_of(*sphere_, planet.radius, options.sound_speed, options.viscosity, options.sponge);
  stability.longest_step *= wind.step_factor;
  stability.longest_step = std::min(stability.longest_step, inertial_limit);
  d.longest_step(std::min(2 * stability.longest_step, ferrel::detail::longest_coupling_step(planet)));

  std::optional<LongSteps> long_steps;
  if (d.flag("long_steps")
          .help("Slow the shortest fast waves, for steps up to three times as long")
          .or_default(false)) {
    // Isothermal air that is this much colder than the surface has about the waves of a troposphere and stratosphere.
    const double mean_temperature = 0.88 * options.reference_temperature;
    long_steps.emplace(stability, FastWaves(d.service<HybridLevels>(), planet, mean_temperature, wind.speed),
                       planet.radius * sphere_->spacing(), inertial_limit);
  }

  air_.declare(d);
  const auto tracers = static_cast<int>(air_.columns().tracers.size());
  solver_ = std::make_unique<ElementSolver<Real>>(
      d, *sphere_, *part_,
      typename ElementSolver<Real>::Settings{options.reference_temperature, stability, tracers, air_.is_moist(),
                                             long_steps});
}

template <class Real>
void HydrostaticCore<Real>::initialize(const Step& step) {
  solver_->initialize(step);
  air_.initialize(step, solver_->vertical());
}

template <class Real>
void HydrostaticCore<Real>::cold_start(const Step& step) {
  using ferrel::detail::TimeArrow;
  const auto advance = [&](TimeArrow arrow, double seconds) {
    Planet planet = step.service<Planet>();
    if (arrow == TimeArrow::backward) planet.rotation_period = -planet.rotation_period;
    solver_->advance(step, air_.columns(), planet, seconds);
  };
  air_.cold_start(step, {[](TimeArrow) {}, advance});
}

template <class Real>
void HydrostaticCore<Real>::run(const Step& step) {
  air_.before_steps(step);
  solver_->advance(step, air_.columns());
  air_.after_steps(step);
}

template class HydrostaticCore<float>;
template class HydrostaticCore<double>;

}  // namespace ferrel::spectral_element::detail
