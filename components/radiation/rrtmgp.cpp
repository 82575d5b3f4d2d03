#include "components/radiation/rrtmgp.hpp"

#include <fmt/core.h>

#include <array>
#include <numeric>

#include "components/common/fields.hpp"
#include "components/common/thermodynamics.hpp"
#include "components/radiation/rrtmgp.kernels.hpp"
#include "components/radiation/rrtmgp_particle_tables.hpp"
#include "framework/component/file_checks.hpp"

namespace ferrel::detail {
namespace {

constexpr FieldKind values_outside_tables{"count_outside_radiation_tables", "1"};

void check_tables(const DataReader& reader, const std::filesystem::path& folder, const rrtmgp::Method& method) {
  using enum rrtmgp::Resolution;
  for (const rrtmgp::Light light : {rrtmgp::Light::longwave, rrtmgp::Light::shortwave}) {
    const auto gases = rrtmgp::open_table(reader, folder, light, method.reduced_tables ? reduced : full);
    if (method.clouds) rrtmgp::read_cloud_optics(reader, folder, light, *gases, method.ice_roughness);
    if (method.aerosols) rrtmgp::read_aerosol_optics(reader, folder, light, *gases);
  }
}

}  // namespace

template <class Real>
void Rrtmgp<Real>::declare(Declarations& d) {
  emissivity_ = d.option("emissivity").help("Of the surface").within(0, 1).or_default(1);
  method_.reduced_tables =
      d.choice("tables", {"full", "reduced"}).help("The reduced have half as many g-points").or_default("full") ==
      "reduced";
  method_.longwave_angles =
      static_cast<int>(d.integer("longwave_angles").help("Without scattering").within(1, 4).or_default(1));
  method_.longwave_two_stream =
      d.choice("longwave", {"no_scattering", "two_stream"}).help("How it is solved").or_default("no_scattering") ==
      "two_stream";
  if (method_.longwave_two_stream && method_.longwave_angles > 1)
    d.fault("longwave_angles", "has no meaning with 'longwave: two_stream'. Remove one of the two.");
  must_fit_tables_ = d.choice("outside_tables", {"clamp", "stop"})
                         .help("Whether such values take the tables' edge and are counted, or end the run")
                         .or_default("clamp") == "stop";
  has_clear_sky_ = d.flag("clear_sky").help("Also solves without clouds, for output").or_default(false);

  declare_air(d);
  if (const Log* log = d.services().find<Log>()) log_ = *log;
  values_outside_ = d.owns<Real>(values_outside_tables);
  sunlight_.declare(d);
  fluxes_.declare(d);
  between_.declare(d, surface_temperature_, emissivity_);
  between_.add(d, "", four_fluxes_of(fluxes_));
  if (has_clear_sky_) declare_clear_sky(d);
}

template <class Real>
void Rrtmgp<Real>::declare_dependent(Declarations& d) {
  clouds_.declare(d, method_, must_fit_tables_);
  aerosols_.declare(d, method_);
  is_offered_particles_ = rrtmgp::supplies_clouds(d) || rrtmgp::supplies_aerosols(d);
  albedo_.declare(d, "Of the surface; it stands for clouds too. With clouds on, the default is the sea's 0.06",
                  method_.clouds ? 0.06 : 0.28);
  if (const auto* checks = d.services().find<FileChecks>()) {
    checks->list->emplace_back([reader = d.service<std::shared_ptr<const DataReader>>(),
                                folder = d.service<DataFolder>(),
                                method = method_] { check_tables(*reader, folder.path, method); });
  }
  const Index columns = d.grid().columns();
  if (columns == 0) return;
  const DeviceKind* device = d.services().find<DeviceKind>();
  d.expects_bytes(rrtmgp::Solver<Real>::expected_bytes(columns, d.levels() + 1, method_,
                                                       device != nullptr ? *device : DeviceKind::cpu));
}

template <class Real>
void Rrtmgp<Real>::declare_clear_sky(Declarations& d) {
  const auto twin_of = [&](const FieldKind& kind) -> Field<Real> {
    return d.owns<Real>({std::string(kind.name) + "_assuming_clear_sky", kind.unit});
  };
  clear_top_longwave_up_ = twin_of(fields::toa_outgoing_longwave_flux);
  clear_top_shortwave_up_ = twin_of(fields::toa_outgoing_shortwave_flux);
  clear_surface_longwave_down_ = twin_of(fields::surface_downwelling_longwave_flux_in_air);
  clear_surface_shortwave_up_ = twin_of(fields::surface_upwelling_shortwave_flux_in_air);
  clear_surface_shortwave_down_ = twin_of(fields::surface_downwelling_shortwave_flux_in_air);
  for (Field<Real>& ends : clear_ends_) ends = d.scratch<Real>("clear_ends", {2, d.grid().columns()});
  between_.add(d, "clear_", clear_ends_);
}

template <class Real>
void Rrtmgp<Real>::declare_air(Declarations& d) {
  // The tables are not read yet, but all that RRTMGP publishes have these edges.
  const auto within_tables = [&](const FieldKind& kind, double least, double greatest) -> Field<const Real> {
    auto field = d.imports<Real>(kind);
    return must_fit_tables_ ? field.within(least, greatest) : field;
  };
  temperature_ = within_tables(fields::air_temperature, 160, 355);
  pressure_ = within_tables(fields::air_pressure, 1.00519, 109663);
  face_pressure_ = d.imports<Real>(fields::air_pressure_at_faces);
  mixing_ratio_ = d.imports<Real>(fields::humidity_mixing_ratio);
  surface_temperature_ = within_tables(fields::surface_temperature, 160, 355);
  ozone_ = d.imports<Real>(fields::mole_fraction_of_ozone_in_air);
  for (const auto& gas : fields::well_mixed_gases) {
    well_mixed_.emplace_back(rrtmgp::gas_index(gas.formula), d.imports<Real>(gas.kind()).or_default(0));
  }

  const Shape layers = {d.levels() + 1, d.grid().columns()};
  const Shape levels = {d.levels() + 2, d.grid().columns()};
  layer_temperature_ = d.scratch<Real>("layer_temperature", layers);
  layer_pressure_ = d.scratch<Real>("layer_pressure", layers);
  level_temperature_ = d.scratch<Real>("level_temperature", levels);
  level_pressure_ = d.scratch<Real>("level_pressure", levels);
  longwave_up_ = d.scratch<Real>("level_longwave_up", levels);
  longwave_down_ = d.scratch<Real>("level_longwave_down", levels);
  shortwave_up_ = d.scratch<Real>("level_shortwave_up", levels);
  shortwave_down_ = d.scratch<Real>("level_shortwave_down", levels);
}

template <class Real>
void Rrtmgp<Real>::initialize(const Step& step) {
  const Index columns = step.grid().columns();
  std::vector<int> gases = {rrtmgp::water_vapour, rrtmgp::gas_index("o3")};
  for (const auto& [gas, field] : well_mixed_) gases.push_back(gas);
  step.grid().ranks().together([&] {
    if (columns == 0) return;
    solver_.emplace(step.device(), *step.service<std::shared_ptr<const DataReader>>(), step.service<DataFolder>().path,
                    gases, columns, step.levels() + 1, method_);
  });
  albedo_.initialize(step);
  surface_emissivity_ = constant<Real>(step.device(), {1, columns}, std::vector<double>(columns, emissivity_));
  if (method_.clouds) clouds_.initialize(step);
  sunlight_.initialize(step);
  if (is_offered_particles_) {
    log_.say(fmt::format("rrtmgp runs with clouds: {}, aerosols: {}, albedo: {}.", method_.clouds, method_.aerosols,
                         albedo_.is_field() ? "the surface's" : fmt::format("{:g}", albedo_.uniform())));
  }
}

template <class Real>
rrtmgp::Atmosphere<Real> Rrtmgp<Real>::atmosphere(const Step& step) const {
  const auto& planet = step.service<Planet>();
  constexpr double vapour_gas_constant = Thermodynamics<double>::vapor_gas_constant;
  rrtmgp::Atmosphere<Real> air = {.layer_pressure = layer_pressure_,
                                  .level_pressure = level_pressure_,
                                  .layer_temperature = layer_temperature_,
                                  .level_temperature = level_temperature_,
                                  .surface_temperature = surface_temperature_,
                                  .surface_emissivity = surface_emissivity_,
                                  .surface_albedo = albedo_.field(),
                                  .cos_zenith = sunlight_.cos_zenith(),
                                  .irradiance = sunlight_.irradiance(),
                                  .gravity = static_cast<Real>(planet.gravity),
                                  .dry_air_molar_mass = static_cast<Real>(molar_gas_constant / planet.gas_constant),
                                  .water_molar_mass = static_cast<Real>(molar_gas_constant / vapour_gas_constant)};
  air.gases[rrtmgp::water_vapour] = {
      .scale = static_cast<Real>(vapour_gas_constant / planet.gas_constant), .values = mixing_ratio_, .first_layer = 1};
  air.gases[rrtmgp::gas_index("o3")] = {.scale = 1, .values = ozone_, .first_layer = 1};
  for (const auto& [gas, field] : well_mixed_) air.gases[gas] = {.scale = 1, .values = field, .by_column = false};
  if (method_.clouds) air.clouds = clouds_.gather(step, *solver_, values_outside_);
  if (method_.aerosols) air.aerosols = aerosols_.gather(step, *solver_);
  return air;
}

template <class Real>
void Rrtmgp<Real>::extend_columns(const Step& step) const {
  const rrtmgp::Limits& limits = solver_->limits();
  step.device().launch(step.columns(), rrtmgp::ExtendColumns<Real>{
                                           .temperature = temperature_,
                                           .pressure = pressure_,
                                           .face_pressure = face_pressure_,
                                           .surface_temperature = surface_temperature_,
                                           .layer_temperature = layer_temperature_,
                                           .layer_pressure = layer_pressure_,
                                           .level_temperature = level_temperature_,
                                           .level_pressure = level_pressure_,
                                           .values_outside = values_outside_,
                                           .table_temperatures = {static_cast<Real>(limits.least_temperature),
                                                                  static_cast<Real>(limits.greatest_temperature)},
                                           .table_pressures = {static_cast<Real>(limits.least_pressure),
                                                               static_cast<Real>(limits.greatest_pressure)}});
}

template <class Real>
void Rrtmgp<Real>::take_fluxes(const Step& step, const std::array<View<Real>, 4>& to) const {
  step.device().launch(step.columns(to[0].rows),
                       rrtmgp::MergeTopLayers<Real>{{longwave_up_, longwave_down_, shortwave_up_, shortwave_down_},
                                                    {to[0], to[1], to[2], to[3]},
                                                    step.levels() / (to[0].rows - 1)});
}

template <class Real>
void Rrtmgp<Real>::export_fluxes(const Step& step) const {
  fluxes_.run(step);
  if (!has_clear_sky_) return;
  step.device().launch(
      step.columns(),
      rrtmgp::SplitEnds<Real>{
          {clear_ends_[0], clear_ends_[1], clear_ends_[2], clear_ends_[3]},
          {clear_top_longwave_up_, {}, clear_top_shortwave_up_, {}},
          {{}, clear_surface_longwave_down_, clear_surface_shortwave_up_, clear_surface_shortwave_down_}});
}

template <class Real>
void Rrtmgp<Real>::run(const Step& step) {
  if (step.grid().columns() == 0) return;
  if (!solver_) throw RunError("rrtmgp ran before it was initialized.");
  sunlight_.run(step);
  extend_columns(step);
  rrtmgp::Atmosphere<Real> air = atmosphere(step);
  const rrtmgp::Fluxes<Real> longwave{longwave_up_, longwave_down_}, shortwave{shortwave_up_, shortwave_down_};
  solver_->solve(air, longwave, shortwave);
  take_fluxes(step, {fluxes_.longwave_up, fluxes_.longwave_down, fluxes_.shortwave_up, fluxes_.shortwave_down});
  if (has_clear_sky_) {
    if (method_.clouds) solver_->solve(air, longwave, shortwave, rrtmgp::Sky::clear);
    take_fluxes(step, {clear_ends_[0], clear_ends_[1], clear_ends_[2], clear_ends_[3]});
  }
  if (between_.follows_in(step)) {
    air.surface_temperature = between_.warmer_surface(step);
    solver_->solve(air, longwave, {});
    take_fluxes(step, {between_.warmer_longwave_up()});
    between_.remember(step);
    between_.follow(step, sunlight_);
  }
  export_fluxes(step);
}

template <class Real>
void Rrtmgp<Real>::run_between(const Step& step) {
  if (step.grid().columns() == 0) return;
  between_.follow(step, sunlight_);
  export_fluxes(step);
}

template <class Real>
void Rrtmgp<Real>::finalize(const Step& step) {
  const std::vector<double> counts = to_host_as_double(values_outside_, CopyFor::health);
  auto total = static_cast<std::int64_t>(std::accumulate(counts.begin(), counts.end(), 0.0));
  const Communicator& ranks = step.grid().ranks();
  ranks.sum({&total, 1});
  if (total == 0) return;

  // The rank that speaks may have no columns, and so no tables.
  std::array<double, 4> edges{};
  if (solver_) {
    const rrtmgp::Limits& limits = solver_->limits();
    edges = {limits.least_temperature, limits.greatest_temperature, limits.least_pressure, limits.greatest_pressure};
  }
  ranks.maximum(edges);
  log_.say(fmt::format(
      "rrtmgp: {} layer or surface values were outside the tables ({:g} to {:g} K, {:g} to {:g} Pa{}) and took "
      "the optics of their edge. The field {} shows where.",
      total, edges[0], edges[1], edges[2], edges[3], method_.clouds ? ", or the sizes of cloud particles" : "",
      values_outside_tables.name));
}

template class Rrtmgp<float>;
template class Rrtmgp<double>;

}  // namespace ferrel::detail
