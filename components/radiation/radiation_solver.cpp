#include "components/radiation/radiation_solver.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "components/radiation/gray.kernels.hpp"
#include "components/radiation/radiation_solver.kernels.hpp"
#include "framework/error.hpp"
#include "framework/settings/faults.hpp"

namespace ferrel {
namespace {

namespace rrtmgp = detail::rrtmgp;
using Scheme = RadiationOptions::Scheme;

int added_layers(const RadiationOptions& options) { return options.layer_above_top ? 1 : 0; }

void check(const RadiationOptions& o) {
  detail::Faults faults;
  const auto require = [&](bool holds, std::string_view message) {
    if (!holds) faults.add("RadiationOptions", message);
  };
  const auto require_known = [&](const std::string& name, const auto& known, std::string_view kind) {
    require(std::ranges::count(known, name) == 1,
            fmt::format("there is no {} '{}'. They are: {}.", kind, name, fmt::join(known, ", ")));
  };
  const int most_layers = rrtmgp::most_layers - added_layers(o);
  require(o.columns >= 1, fmt::format("columns must be at least 1, not {}.", o.columns));
  require(o.layers >= 1 && o.layers <= most_layers,
          fmt::format("layers must be from 1 to {}, not {}.", most_layers, o.layers));
  require(o.layers != 1 || o.interpolate != RadiationOptions::Interpolate::temperature_and_pressure,
          "one layer is too few to interpolate pressure.");
  require(o.longwave_angles >= 1 && o.longwave_angles <= 4, "longwave_angles must be from 1 to 4.");
  require(o.longwave_angles == 1 || !o.longwave_two_stream, "longwave_two_stream has no longwave_angles.");
  for (const double constant : {o.gravity, o.heat_capacity, o.dry_air_molar_mass})
    require(constant > 0 && std::isfinite(constant), "gravity, heat_capacity and dry_air_molar_mass must be positive.");
  for (const auto& [gas, layout] : o.gases) require_known(gas, rrtmgp::gas_names, "gas");
  for (const std::string& species : o.aerosols) {
    require_known(species, rrtmgp::aerosol_names, "aerosol");
    require(std::ranges::count(o.aerosols, species) == 1, fmt::format("aerosols names '{}' twice.", species));
  }
  if (o.scheme == Scheme::gray) {
    require(!o.clouds && o.aerosols.empty(), "gray radiation has no clouds or aerosols.");
    require(!o.band_fluxes && !o.surface_by_band && !o.reduced_tables, "gray radiation has no bands or tables.");
    require(o.longwave_angles == 1 && !o.longwave_two_stream && !o.diffuse_albedo,
            "gray radiation has one longwave angle and no scattering.");
    require(o.gray_linear_fraction >= 0 && o.gray_linear_fraction <= 1, "gray_linear_fraction must be from 0 to 1.");
    require(o.gray_shortwave_depth >= 0 && o.gray_shortwave_depth <= 1e4,
            "gray_shortwave_depth must be from 0 to 10000.");
  }
  faults.throw_if_any();
}

rrtmgp::Method method_of(const RadiationOptions& options) {
  return {.reduced_tables = options.reduced_tables,
          .longwave_angles = options.longwave_angles,
          .longwave_two_stream = options.longwave_two_stream,
          .clouds = options.clouds,
          .overlap = options.overlap,
          .ice_roughness = options.ice_roughness,
          .aerosols = !options.aerosols.empty(),
          .band_fluxes = options.band_fluxes};
}

}  // namespace

template <class Real>
RadiationSolver<Real>::RadiationSolver(Device& device, RadiationOptions options, const DataReader& reader,
                                       const std::filesystem::path& table_folder)
    : options_(std::move(options)) {
  check(options_);
  if (options_.scheme == Scheme::rrtmgp) {
    std::vector<int> gases;
    gases.reserve(options_.gases.size());
    for (const auto& [gas, layout] : options_.gases) gases.push_back(rrtmgp::gas_index(gas));
    engine_.emplace(device, reader, table_folder, gases, options_.columns, options_.layers + added_layers(options_),
                    method_of(options_));
  }
  allocate_fields(device);
}

template <class Real>
RadiationSolver<Real>::RadiationSolver(Device& device, RadiationOptions options) : options_(std::move(options)) {
  check(options_);
  if (options_.scheme != Scheme::gray)
    throw InputError("RRTMGP needs its tables. Give RadiationSolver a reader and their folder.");
  allocate_fields(device);
}

template <class Real>
void RadiationSolver<Real>::allocate_fields(Device& device) {
  inputs_ = {device, options_, engine_ ? &*engine_ : nullptr};
  const Index levels = options_.layers + 1;
  const auto field = [&](Index rows) { return zeros<Real>(device, {rows, options_.columns}); };
  const auto flux = [&](Index bands) {
    const Field<Real> given = field(bands * levels);
    const bool differs = options_.surface_first || options_.layer_above_top;
    return Flux{differs ? field(bands * (levels + added_layers(options_))) : given, given};
  };
  skies_.resize(options_.clear_sky && options_.clouds ? 2 : 1);
  for (Results& sky : skies_) {
    sky = {.up = {flux(1), flux(1)},
           .down = {flux(1), flux(1)},
           .direct = flux(1),
           .diffuse = field(levels),
           .net = {field(levels), field(levels), field(levels)},
           .heating = {field(levels - 1), field(levels - 1), field(levels - 1)}};
  }
  if (engine_ && options_.band_fluxes) {
    for (const Light light : {Light::longwave, Light::shortwave}) {
      band_up_[place(light)] = flux(engine_->bands(light));
      band_down_[place(light)] = flux(engine_->bands(light));
    }
    band_direct_ = flux(engine_->bands(Light::shortwave));
  }
  if (options_.aerosols.empty()) return;
  aerosol_depth_ = field(1);
  aerosol_scattering_ = field(1);
}

template <class Real>
std::vector<double> RadiationSolver<Real>::band_wavenumbers(Light light) const {
  return engine_ ? engine_->wavenumbers(light) : std::vector<double>();
}

template <class Real>
Field<const Real> RadiationSolver<Real>::present(const Field<Real>& field, const char* option) {
  if (!field.has_memory()) throw InputError(fmt::format("This solver was built without the option {}.", option));
  return field;
}

template <class Real>
const typename RadiationSolver<Real>::Results& RadiationSolver<Real>::of(Sky sky) const {
  if (sky == Sky::clear && options_.clouds && !options_.clear_sky)
    throw InputError("This solver was built without the option clear_sky.");
  return sky == Sky::all ? skies_.front() : skies_.back();
}

template <class Real>
rrtmgp::Atmosphere<Real> RadiationSolver<Real>::atmosphere(const Draw& draw) const {
  const auto in = [&](std::string_view name, std::string_view species = {}) { return inputs_.arranged(name, species); };
  const int first_layer = added_layers(options_);
  rrtmgp::Atmosphere<Real> air = {.layer_pressure = in("layer_pressure"),
                                  .level_pressure = in("level_pressure"),
                                  .layer_temperature = in("layer_temperature"),
                                  .level_temperature = in("level_temperature"),
                                  .surface_temperature = in("surface_temperature"),
                                  .surface_emissivity = in("surface_emissivity"),
                                  .surface_albedo = in("surface_albedo"),
                                  .cos_zenith = in("cos_zenith"),
                                  .irradiance = in("irradiance"),
                                  .gravity = static_cast<Real>(options_.gravity),
                                  .dry_air_molar_mass = static_cast<Real>(options_.dry_air_molar_mass),
                                  .water_molar_mass = static_cast<Real>(detail::radiation::water_molar_mass),
                                  .surface_diffuse_albedo = in("surface_diffuse_albedo")};
  for (const auto& [gas, layout] : options_.gases) {
    air.gases[rrtmgp::gas_index(gas)] = {.scale = 1,
                                         .values = in("volume_mixing_ratio", gas),
                                         .first_layer = first_layer,
                                         .by_column = layout == GasLayout::well_mixed || layout == GasLayout::field};
  }
  air.clouds = {.fraction = in("cloud_fraction"),
                .liquid_path = in("liquid_water_path"),
                .ice_path = in("ice_water_path"),
                .liquid_radius = in("liquid_radius"),
                .ice_diameter = in("ice_diameter"),
                .overlap_parameter = in("overlap_parameter"),
                .first_layer = first_layer,
                .seed = draw.seed,
                .time = draw.time,
                .first_global_column = draw.first_column};
  air.aerosols = {.relative_humidity = in("relative_humidity"), .first_layer = first_layer};
  for (int i = 0; i < rrtmgp::aerosol_count; ++i) air.aerosols.mass[i] = in("aerosol_mass", rrtmgp::aerosol_names[i]);
  return air;
}

template <class Real>
void RadiationSolver<Real>::solve_gray() const {
  const Results& sky = skies_.front();
  sky.diffuse.device().launch({options_.columns},
                              detail::GrayFluxes<Real>{.temperature = inputs_.arranged("layer_temperature"),
                                                       .face_pressure = inputs_.arranged("level_pressure"),
                                                       .surface_temperature = surface_temperature(),
                                                       .longwave_depth = gray_longwave_depth(),
                                                       .cos_zenith = cos_zenith(),
                                                       .irradiance = irradiance(),
                                                       .longwave_up = sky.up[0].solved,
                                                       .longwave_down = sky.down[0].solved,
                                                       .shortwave_up = sky.up[1].solved,
                                                       .shortwave_down = sky.down[1].solved,
                                                       .linear_fraction = Real(options_.gray_linear_fraction),
                                                       .shortwave_depth = Real(options_.gray_shortwave_depth),
                                                       .albedo = surface_albedo(),
                                                       .surface_emissivity = surface_emissivity()});
  copy(sky.down[1].solved, sky.direct.solved);
}

/// Puts a flux on the user's levels, in the user's order.
template <class Real>
void RadiationSolver<Real>::restore(const Flux& flux) const {
  if (flux.solved.view().data == flux.given.view().data) return;
  const int levels = options_.layers + 1, solved_levels = levels + added_layers(options_);
  flux.given.device().launch(
      all_of(flux.given),
      detail::radiation::MoveRows<Real>{.source = flux.solved,
                                        .target = flux.given,
                                        .source_rows = solved_levels,
                                        .target_rows = levels,
                                        .first = options_.surface_first ? solved_levels - 1 : added_layers(options_),
                                        .step = options_.surface_first ? -1 : 1});
}

template <class Real>
void RadiationSolver<Real>::derive(const Results& sky) const {
  for (const Flux* flux : {&sky.up[0], &sky.up[1], &sky.down[0], &sky.down[1], &sky.direct}) restore(*flux);
  sky.diffuse.device().launch(
      all_of(sky.diffuse),
      detail::radiation::DeriveHeating<Real>{
          .level_pressure = level_pressure(),
          .up = {sky.up[0].given, sky.up[1].given},
          .down = {sky.down[0].given, sky.down[1].given},
          .direct = sky.direct.given,
          .diffuse = sky.diffuse,
          .net = {sky.net[0], sky.net[1], sky.net[both]},
          .heating = {sky.heating[0], sky.heating[1], sky.heating[both]},
          .gravity_over_heat_capacity = static_cast<Real>(options_.gravity / options_.heat_capacity)});
}

template <class Real>
void RadiationSolver<Real>::solve(const Draw& draw) {
  inputs_.prepare(options_, draw.first_column);
  if (engine_) {
    const rrtmgp::Atmosphere<Real> air = atmosphere(draw);
    const Results &all = skies_.front(), &clear = skies_.back();
    engine_->solve(air, {all.up[0].solved, all.down[0].solved, {}, band_up_[0].solved, band_down_[0].solved},
                   {all.up[1].solved, all.down[1].solved, all.direct.solved, band_up_[1].solved, band_down_[1].solved,
                    band_direct_.solved});
    if (&clear != &all) {
      engine_->solve(air, {clear.up[0].solved, clear.down[0].solved},
                     {clear.up[1].solved, clear.down[1].solved, clear.direct.solved}, Sky::clear);
    }
    if (!options_.aerosols.empty())
      engine_->particles().aerosol_optical_depth(air.aerosols, options_.columns, aerosol_depth_, aerosol_scattering_);
  } else {
    solve_gray();
  }
  for (const Flux* flux : {&band_up_[0], &band_up_[1], &band_down_[0], &band_down_[1], &band_direct_}) restore(*flux);
  for (const Results& sky : skies_) derive(sky);
}

template class RadiationSolver<float>;
template class RadiationSolver<double>;

}  // namespace ferrel
