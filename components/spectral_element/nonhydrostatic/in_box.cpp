#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "components/common/fields.hpp"
#include "components/spectral_element/nonhydrostatic/box_case.hpp"
#include "components/spectral_element/nonhydrostatic/columns.kernels.hpp"
#include "components/spectral_element/nonhydrostatic/register.hpp"
#include "components/spectral_element/nonhydrostatic/solver.hpp"
#include "components/spectral_element/nonhydrostatic/step_limit.hpp"
#include "components/spectral_element/toolkit/column_space.hpp"
#include "framework/component/lasting_options.hpp"

namespace ferrel::spectral_element::detail::nonhydrostatic {
namespace {

/// About the most at which buoyancy and the mountain can drive air through the levels [m s-1].
double fastest_crossing(const BoxCase& box) {
  const Background& air = box.background;
  const double buoyancy = air.planet.gravity * std::abs(box.bubble_temperature) / air.surface_temperature;
  return std::sqrt(buoyancy * std::min(box.bubble_half_depth, box.height)) +
         std::abs(box.wind) * std::min(1.0, box.mountain_height / box.mountain_width);
}

Stability stability_in(const BoxCase& box, double spacing, double viscosity) {
  const Background& air = box.background;
  const double warmest =
      std::max(air.surface_temperature, air.temperature(box.height)) + std::max(box.bubble_temperature, 0.0);
  const double sound_speed = std::sqrt(air.planet.gas_constant * warmest / (1 - air.planet.kappa()));
  const Fineness grid = fineness_of_box(spacing, box.y_elements > 0 ? 2 : 1);

  // The thinnest layers lie over the summit, and a cold bubble shrinks them.
  const double top = air.pressure(box.height);
  const double squeeze = (air.pressure(box.mountain_height) - top) / (air.planet.surface_pressure - top);
  const double thinnest = 0.9 * squeeze * box.height / box.layers;
  const double absorption = box.absorbing_depth > 0 || box.absorbing_width > 0 ? 2 / box.absorbing_time : 0;
  Stability stability = stability_on(grid, sound_speed + std::abs(box.wind), viscosity, 0,
                                     box.diffusivity * (grid.laplacian + 4 / square(thinnest)) + absorption);
  if (const double crossing = fastest_crossing(box); crossing > 0) {
    stability.longest_step = std::min(stability.longest_step, thinnest / crossing);
  }
  return stability;
}

/// Reads the options `viscosity` and `longest_step`.
Stability read_stability(Declarations& d, const BoxCase& box, double spacing) {
  constexpr double shortest = 1e-5;  // [s]
  const double viscosity = d.option("viscosity").help("Multiplies the hyperviscosity").within(0, 100).or_default(1);
  const auto limit = d.option("longest_step", "s")
                         .help("Shortens the substeps, for a flow that gets faster than its start suggests")
                         .at_least(shortest)
                         .optional();
  if (viscosity == 0 && box.diffusivity == 0) {
    d.faults().warn(d.where("viscosity"),
                    "with neither viscosity nor diffusivity, sound of the grid's scale may grow. Give one of them.");
  }
  Stability stability = stability_in(box, spacing, viscosity);
  if (stability.longest_step < shortest) {
    d.fault("type", fmt::format("would need steps of {:.2g} s, and the limit is {:g} s. Use a coarser grid, or a "
                                "lower diffusivity or viscosity.",
                                stability.longest_step, shortest));
  }
  if (limit) stability.longest_step = std::min(stability.longest_step, *limit);
  return stability;
}

/// The component `nonhydrostatic_box`: the same equations for dry air on a plane or a line that does not turn.
template <class Real>
class InBox final : public BoxCore, public ferrel::detail::LastingOptions {
 public:
  BoxGrid make_box(Declarations& d) override {
    box_ = BoxCase::read(d, d.ranks().size());
    space_ = std::make_unique<ElementSpace<Real>>(box_.y_elements > 0
                                                      ? ElementSpace<Real>::plane(box_.x, box_.y(), d.ranks())
                                                      : ElementSpace<Real>::line(box_.x, d.ranks()));
    return space_->box(ColumnSpace<Real>::uniform(box_.height, box_.layers).axis());
  }

  void declare(Declarations& d) override {
    const Stability stability = read_stability(d, box_, space_->spacing());
    d.longest_step(20 * stability.longest_step);

    columns_.eastward_wind = d.owns<Real>({"x_wind", "m s-1", Levels::centres, -1500, 1500});
    columns_.northward_wind = d.owns<Real>({"y_wind", "m s-1", Levels::centres, -1500, 1500});
    columns_.temperature = d.owns<Real>(fields::air_temperature);
    columns_.surface_anomaly = d.state<Real>("surface_pressure_anomaly", 1);
    columns_.surface_geopotential = d.owns<Real>(fields::surface_geopotential);
    potential_temperature_ = owns_diagnostic<Real>(d, {"air_potential_temperature", "K", Levels::centres, 0});
    pressure_ = owns_diagnostic<Real>(d, fields::air_pressure);
    altitude_ = owns_diagnostic<Real>(d, {"altitude", "m", Levels::centres});
    column_mass_ = owns_diagnostic<Real>(d, {"atmosphere_mass_of_air_per_unit_area", "kg m-2", Levels::none, 0});
    solver_ = std::make_unique<Solver<Real>>(
        d, *space_,
        typename Solver<Real>::Settings{.planet = box_.background.planet,
                                        .reference_temperature = box_.background.surface_temperature,
                                        .stability = stability,
                                        .curvature = 0,
                                        .upwind = read_upwinding(d, true)});
  }

  /// Temperatures are stepped as departures from the undisturbed air's.
  void initialize(const Step& step) override {
    const Background& air = box_.background;
    const int layers = box_.layers;
    std::vector<double> table =
        ferrel::detail::vertical_table(box_.levels(), {air.surface_temperature, 1 / air.planet.surface_pressure}, 0);
    std::vector<double> background(std::size_t{background_row::count} * layers);
    level_temperatures_.resize(layers);
    for (int level = 0; level < layers; ++level) {
      const double pressure = table[layer_row::pressure * layers + level];
      const double temperature = air.temperature(air.height_at(pressure));
      const double stable_part =
          air.planet.heat_capacity * temperature * square(air.buoyancy_frequency / air.planet.gravity);
      table[layer_row::temperature * layers + level] = temperature;
      background[background_row::lapse * layers + level] = table[layer_row::pressure_slope * layers + level] *
                                                           air.planet.kappa() * temperature / pressure *
                                                           (1 - stable_part);
      background[background_row::damping * layers + level] = box_.damping_at_height(box_.height_of(level + 0.5));
      level_temperatures_[level] = temperature;
    }
    solver_->initialize(step, table);

    if (box_.diffusivity == 0 && box_.absorbing_depth == 0 && box_.absorbing_width == 0) return;
    background_ = constant<Real>(step.device(), {background_row::count, layers}, background);
    side_damping_ = space_->allocate(1);
    space_->sample(side_damping_, [&](Point at, int) { return box_.damping_at(at); });
    solver_->set_friction({Real(box_.diffusivity), Real(box_.wind), background_, side_damping_});
  }

  void cold_start(const Step& step) override {
    const Planet& planet = box_.background.planet;
    const HybridLevels levels = box_.levels();
    const Index count = step.grid().columns();
    std::vector<double> anomaly(count), temperature(count * box_.layers), pressure(count * box_.layers);
    for (Index i = 0; i < count; ++i) {
      const std::vector<double> place = step.service<BoxGrid>().place_of(step.grid().space->global_index[i]);
      const BoxCase::InitialColumn column = box_.column_at({place[0], place.size() > 1 ? place[1] : 0}, levels);
      anomaly[i] = column.surface_pressure - planet.surface_pressure;
      for (int level = 0; level < box_.layers; ++level) {
        temperature[level * count + i] = column.temperature[level] - level_temperatures_[level];
        pressure[level * count + i] = column.nonhydrostatic_pressure[level];
      }
    }
    upload(columns_.surface_anomaly, anomaly);
    upload(columns_.temperature, temperature);
    upload(solver_->pressure(), pressure);
    fill(columns_.eastward_wind, box_.wind);
    space_->sample_columns(columns_.surface_geopotential,
                           [&](Point at, int) { return planet.gravity * box_.ground(at); });
    describe(step);
  }

  void run(const Step& step) override {
    step.device().launch(step.columns(step.levels()),
                         ToSteppedForm<Real>{solver_->vertical(), {}, columns_.temperature});
    solver_->advance(step, columns_, step.seconds(), 0);
    describe(step);
  }

 private:
  std::vector<std::string> lasting_options() const override {
    return {"surface_temperature", "buoyancy_frequency", "mountain_height", "mountain_width"};
  }

  void describe(const Step& step) const {
    const Planet& planet = box_.background.planet;
    step.device().launch(
        step.columns(),
        DescribeBox<Real>{solver_->vertical(), Thermodynamics<Real>::of(planet), Real(planet.surface_pressure),
                          solver_->pressure(), columns_.surface_anomaly, columns_.surface_geopotential,
                          columns_.temperature, potential_temperature_, pressure_, altitude_, column_mass_});
  }

  BoxCase box_;
  std::unique_ptr<ElementSpace<Real>> space_;
  std::unique_ptr<Solver<Real>> solver_;
  ferrel::detail::ColumnState<Real> columns_;
  Field<Real> potential_temperature_, pressure_, altitude_, column_mass_;
  std::vector<double> level_temperatures_;
  Field<const Real> background_;
  Field<Real> side_damping_;
};

}  // namespace

void register_in_box(Registry& registry) {
  registry.add_built_in<InBox>("nonhydrostatic_box", "Dry compressible flow over terrain, in a box or a slice",
                               Role{.name = "flow", .fields = {}, .supplies_grid = true});
}

}  // namespace ferrel::spectral_element::detail::nonhydrostatic
