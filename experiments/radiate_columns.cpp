#include "experiments/radiate_columns.hpp"

#include <fmt/core.h>

#include "experiments/radiate_air.hpp"
#include "framework/error.hpp"
#include "io/netcdf_reader.hpp"

namespace ferrel::detail {
namespace {

constexpr double reference_gravity = 9.80665;              // m s-2
constexpr double reference_dry_air_molar_mass = 0.028964;  // kg mol-1
constexpr double reference_water_molar_mass = 0.018016;    // kg mol-1

std::vector<int> gases_of(const HostColumns& host) {
  std::vector<int> gases;
  gases.reserve(host.gases.size());
  for (const auto& [gas, values] : host.gases) gases.push_back(gas);
  return gases;
}

}  // namespace

HostColumns read_rfmip(const std::filesystem::path& path, const std::filesystem::path& table_folder) {
  const auto file = NetcdfSlabs::open(path);
  const auto table = rrtmgp::open_table(NetcdfReader(), table_folder, rrtmgp::Light::shortwave);
  Faults faults;
  Options no_flags("radiate", {}, faults);
  const radiate::Sources sources = radiate::find_sources(*file, no_flags, 0);
  try {
    if (sources.dialect != radiate::Dialect::rfmip)
      throw InputError(fmt::format("{}: it has no variable 'temp_layer'.", file->path()));
    faults.throw_if_any();
    HostColumns c = {.columns = sources.grid.columns(), .layers = static_cast<int>(sources.grid.layer.size)};
    radiate::Air air =
        radiate::read_air(*file, sources, {.options = {.layers = c.layers}, .limits = rrtmgp::read_limits(*table)},
                          sources.grid.chunk(0, c.columns));
    c.layer_pressure = air["layer_pressure"];
    c.level_pressure = air["level_pressure"];
    c.layer_temperature = air["layer_temperature"];
    c.level_temperature = air["level_temperature"];
    c.surface_temperature = air["surface_temperature"];
    c.surface_emissivity = air["surface_emissivity"];
    c.surface_albedo = air["surface_albedo"];
    c.cos_zenith = air["cos_zenith"];
    c.irradiance = air["irradiance"];
    for (const auto& [key, source] : sources.by_key) {
      if (radiate::quantity(key).is_gas()) c.gases[rrtmgp::gas_index(key)] = air[key];
    }
    return c;
  } catch (const InputError& error) {
    throw InputError(
        fmt::format("The input must be an RFMIP file that ferrel radiate reads with no --set.\n{}", error.what()));
  }
}

template <class Real>
DeviceColumns<Real>::DeviceColumns(Device& device, const HostColumns& host, const std::filesystem::path& table_folder,
                                   const rrtmgp::Method& method)
    : solver_(device, NetcdfReader(), table_folder, gases_of(host), host.columns, host.layers, method) {
  const auto input = [&](const std::vector<double>& values) {
    return inputs_.emplace_back(constant<Real>(device, {std::ssize(values) / host.columns, host.columns}, values))
        .view();
  };
  atmosphere_ = {.layer_pressure = input(host.layer_pressure),
                 .level_pressure = input(host.level_pressure),
                 .layer_temperature = input(host.layer_temperature),
                 .level_temperature = input(host.level_temperature),
                 .surface_temperature = input(host.surface_temperature),
                 .surface_emissivity = input(host.surface_emissivity),
                 .surface_albedo = input(host.surface_albedo),
                 .cos_zenith = input(host.cos_zenith),
                 .irradiance = input(host.irradiance),
                 .gravity = static_cast<Real>(reference_gravity),
                 .dry_air_molar_mass = static_cast<Real>(reference_dry_air_molar_mass),
                 .water_molar_mass = static_cast<Real>(reference_water_molar_mass)};
  for (const auto& [gas, values] : host.gases) atmosphere_.gases[gas] = {.scale = 1, .values = input(values)};
  if (method.clouds) {
    atmosphere_.clouds = {.liquid_path = input(host.liquid_path),
                          .ice_path = input(host.ice_path),
                          .liquid_radius = input(host.liquid_radius),
                          .ice_diameter = input(host.ice_diameter)};
  }
  if (method.aerosols) {
    for (const auto& [species, values] : host.aerosols) atmosphere_.aerosols.mass[species] = input(values);
    atmosphere_.aerosols.relative_humidity = input(host.relative_humidity);
  }
  for (Field<Real>* flux : {&longwave_up, &longwave_down, &shortwave_up, &shortwave_down}) {
    *flux = allocate<Real>(device, {host.layers + 1, host.columns});
  }
}

template class DeviceColumns<float>;
template class DeviceColumns<double>;

}  // namespace ferrel::detail
