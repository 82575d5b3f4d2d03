#include "components/common/hydrostatic_air.hpp"

#include <algorithm>
#include <cmath>

#include "components/common/energy_fixer.kernels.hpp"
#include "components/common/fields.hpp"
#include "components/common/hydrostatic.kernels.hpp"
#include "components/common/initial_files.hpp"

namespace ferrel::detail {

std::vector<double> vertical_table(const HybridLevels& levels, const ReferenceAtmosphere<double>& reference,
                                   double sponge_viscosity) {
  constexpr double sponge_depth = 0.03;  // of the surface pressure, down from the top
  const double surface_pressure = 1 / reference.inverse_surface_pressure;
  const std::size_t layers = levels.layers();
  std::vector<double> table(layer_row::count * layers);
  for (int level = 0; level < levels.layers(); ++level) {
    const double upper = levels.face_pressure(level, surface_pressure);
    const double lower = levels.face_pressure(level + 1, surface_pressure);
    const double centre = 0.5 * (upper + lower);
    const double depth = (centre - levels.a.front()) / (sponge_depth * surface_pressure);
    const auto set = [&](int row, double value) { table[row * layers + level] = value; };
    set(layer_row::thickness, lower - upper);
    set(layer_row::thickness_slope, levels.b[level + 1] - levels.b[level]);
    set(layer_row::pressure, centre);
    set(layer_row::pressure_slope, 0.5 * (levels.b[level] + levels.b[level + 1]));
    set(layer_row::lower_slope, levels.b[level + 1]);
    set(layer_row::temperature, reference.temperature(centre));
    set(layer_row::sponge, sponge_viscosity * square(std::max(1 - depth, 0.0)));
  }
  return table;
}

template <class Real>
void HydrostaticAir<Real>::declare(Declarations& d) {
  moist_ = d.service<InitialState>().is_moist() || d.is_changed(fields::humidity_mixing_ratio.name);
  columns_.eastward_wind = d.owns<Real>(fields::eastward_wind);
  columns_.northward_wind = d.owns<Real>(fields::northward_wind);
  columns_.temperature = d.owns<Real>(fields::air_temperature);
  columns_.omega = d.owns<Real>(fields::lagrangian_tendency_of_air_pressure);
  columns_.surface_geopotential = d.owns<Real>(fields::surface_geopotential);
  columns_.surface_anomaly = d.state<Real>("dry_surface_pressure_anomaly", 1);
  humidity_ = d.owns<Real>(fields::humidity_mixing_ratio);
  dry_air_mass_ = d.owns<Real>(fields::dry_air_mass);
  pressure_ = d.owns<Real>(fields::air_pressure);
  face_pressure_ = d.owns<Real>(fields::air_pressure_at_faces);
  surface_pressure_ = d.owns<Real>(fields::surface_air_pressure);
  height_ = d.owns<Real>(fields::geopotential_height);
  face_height_ = d.owns<Real>(fields::geopotential_height_at_faces);

  if (moist_) columns_.tracers.push_back(humidity_);
  for (const Tracer& tracer : d.service<InitialState>().tracers) {
    columns_.tracers.push_back(d.owns<Real>({tracer.name, "kg kg-1", Levels::centres, 0}));
  }

  energy_ = d.scratch<double>("column_energy", Levels::none);
  heat_capacity_ = d.scratch<double>("column_heat_capacity", Levels::none);
  fixer_flux_ = d.state<double>("energy_fixer_flux", Shape{1, 1}, nullptr);
  d.budget_flux(Budget::energy, "fixer", fixer_flux_);
  d.expects_bytes(sizeof(double) * d.grid().columns());
}

template <class Real>
void HydrostaticAir<Real>::initialize(const Step& step, Vertical<Real> vertical) {
  vertical_ = vertical;
  area_ = constant<double>(step.device(), {1, step.grid().columns()}, step.grid().area);
  lost_energy_ = Reduction(step.device());
  total_heat_capacity_ = Reduction(step.device());
}

template <class Real>
void HydrostaticAir<Real>::cold_start(const Step& step, const FilterSteps& solver) const {
  const auto& planet = step.service<Planet>();
  const auto& initial = step.service<InitialState>();
  const bool is_filtered = initial.files && initial.files->filter > 0;
  // The filter would take most of the noise out again.
  InitialState calm = initial;
  if (is_filtered) calm.perturbation = 0;
  InitialColumns air = calm.on(step.grid(), planet, step.service<HybridLevels>(), step.service<Seed>());
  for (double& pressure : air.dry_surface_pressure) pressure -= planet.surface_pressure;
  upload(columns_.surface_anomaly, air.dry_surface_pressure);
  upload(columns_.surface_geopotential, air.surface_geopotential);
  upload(columns_.temperature, air.temperature);
  upload(columns_.eastward_wind, air.eastward_wind);
  upload(columns_.northward_wind, air.northward_wind);
  upload(humidity_, air.humidity_mixing_ratio);
  const auto upload_tracers = [&] {
    auto field = columns_.tracers.end() - std::ssize(initial.tracers);
    for (const std::vector<double>& tracer : air.tracers) upload(*field++, tracer);
  };
  upload_tracers();

  if (is_filtered) {
    filter(step, solver);
    upload_tracers();  // They have no weight, and would only be blurred.
    air.temperature = to_host_as_double(columns_.temperature);
    perturb(air.temperature, initial.perturbation, step.grid(), step.service<Seed>());
    upload(columns_.temperature, air.temperature);
  }
  solver.begin(TimeArrow::forward);
  diagnose(step);
}

template <class Real>
void HydrostaticAir<Real>::filter(const Step& step, const FilterSteps& solver) const {
  const auto begin = [&](TimeArrow arrow) {
    solver.begin(arrow);
    diagnose_mass(step);
  };
  const auto advance = [&](TimeArrow arrow, double seconds) {
    before_steps(step);
    solver.advance(arrow, seconds);
    after_steps(step);
  };
  filter_in_time(
      step.service<InitialState>().files->filter,
      {columns_.eastward_wind, columns_.northward_wind, columns_.temperature, columns_.surface_anomaly, humidity_},
      {begin, advance});
  fill(columns_.omega, 0);
  fill(fixer_flux_, 0);

  const std::vector<double> temperatures = to_host_as_double(columns_.temperature);
  step.grid().ranks().together([&] {
    if (std::ranges::all_of(temperatures, [](double value) { return std::isfinite(value); })) return;
    throw RunError(
        "The core blew up while it filtered the initial state. Check the file's winds and the planet's "
        "constants; raise the core's reference_temperature for shorter steps, or give initial 'filter: 0 h'.");
  });
}

template <class Real>
void HydrostaticAir<Real>::diagnose(const Step& step) const {
  diagnose_mass(step);
  diagnose_pressure_and_height(step);
}

template <class Real>
void HydrostaticAir<Real>::after_steps(const Step& step) const {
  diagnose_mass(step);
  measure_energy(step, true);

  lost_energy_.sum(energy_, area_);
  total_heat_capacity_.sum(heat_capacity_, area_);
  const double per_area_and_time = 1 / (step.service<Planet>().area() * step.seconds());
  step.device().launch(
      step.columns(step.levels()),
      RestoreEnergy<Real>{vertical_, lost_energy_.result(), total_heat_capacity_.result(), columns_.temperature});
  step.device().launch({1}, FixerFlux{lost_energy_.result(), per_area_and_time, fixer_flux_});
  diagnose_pressure_and_height(step);
}

template <class Real>
void HydrostaticAir<Real>::measure_energy(const Step& step, bool after) const {
  step.device().launch(step.columns(), ColumnEnergy<Real>{Thermodynamics<double>::of(step.service<Planet>()), vertical_,
                                                          after, dry_air_mass_, columns_.temperature, humidity_,
                                                          columns_.eastward_wind, columns_.northward_wind,
                                                          columns_.surface_geopotential, energy_, heat_capacity_});
}

template <class Real>
void HydrostaticAir<Real>::diagnose_mass(const Step& step) const {
  step.device().launch(step.columns(step.levels()), LayerMass<Real>{vertical_, Real(step.service<Planet>().gravity),
                                                                    columns_.surface_anomaly, dry_air_mass_});
}

template <class Real>
void HydrostaticAir<Real>::diagnose_pressure_and_height(const Step& step) const {
  step.device().launch(
      step.columns(),
      Hydrostatic<Real>{Thermodynamics<Real>::of(step.service<Planet>()), Real(step.service<HybridLevels>().a.front()),
                        dry_air_mass_, columns_.temperature, humidity_, columns_.surface_geopotential, pressure_,
                        face_pressure_, surface_pressure_, height_, face_height_});
}

template class HydrostaticAir<float>;
template class HydrostaticAir<double>;

}  // namespace ferrel::detail
