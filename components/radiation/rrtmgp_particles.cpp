#include "components/radiation/rrtmgp_particles.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "components/radiation/rrtmgp_mcica.hpp"
#include "components/radiation/rrtmgp_particle_depths.kernels.hpp"
#include "framework/error.hpp"

namespace ferrel::detail::rrtmgp {
namespace {

int band_of_550_nm(const DataFile& gas_file) {
  constexpr double wavenumber = 1e7 / 550;  // cm-1
  const auto limits = gas_file.numbers("bnd_limits_wavenumber");
  for (std::size_t i = 0; i + 1 < limits.size(); i += 2) {
    if (limits[i] <= wavenumber && wavenumber < limits[i + 1]) return static_cast<int>(i / 2);
  }
  throw InputError(fmt::format("{} has no band at 550 nm. Run `ferrel data fetch` to replace it.", gas_file.path()));
}

template <class Real>
CloudTable<Real> cloud_table(const Field<const Real>& properties, double least_size, double greatest_size) {
  const auto nodes = static_cast<std::int32_t>(properties.shape().rows / Property::count);
  return {{static_cast<Real>(least_size), static_cast<Real>((nodes - 1) / (greatest_size - least_size)), nodes},
          properties};
}

template <class Real>
AerosolTable<Real> aerosol_table(const Field<const Real>& humidities, const Field<const Real>& properties) {
  return {static_cast<int>(humidities.shape().columns), humidities, properties};
}

template <class Real>
bool has_condensate(const Clouds<Real>& clouds) {
  if (!clouds.liquid_path.empty() && clouds.liquid_radius.empty()) {
    throw InputError("Liquid clouds need the effective radius of their droplets.");
  }
  if (!clouds.ice_path.empty() && clouds.ice_diameter.empty()) {
    throw InputError("Ice clouds need the effective diameter of their crystals.");
  }
  return !clouds.liquid_path.empty() || !clouds.ice_path.empty();
}

}  // namespace

template <class Real>
Particles<Real>::Particles(Device& device, const DataReader& reader, const std::filesystem::path& table_folder,
                           const ParticleMethod& method, const DataFile& longwave_gas_file,
                           const DataFile& shortwave_gas_file)
    : method_(method), visible_band_(method.aerosols ? band_of_550_nm(shortwave_gas_file) : 0) {
  longwave_ = load(device, reader, table_folder, Light::longwave, longwave_gas_file);
  const ParticleLimits longwave_limits = limits_;
  shortwave_ = load(device, reader, table_folder, Light::shortwave, shortwave_gas_file);
  if (limits_ != longwave_limits) {
    throw InputError(
        fmt::format("The two cloud tables in {} have different sizes. Use tables of one release of RRTMGP.",
                    table_folder.string()));
  }
}

template <class Real>
typename Particles<Real>::Spectrum Particles<Real>::load(Device& device, const DataReader& reader,
                                                         const std::filesystem::path& table_folder, Light light,
                                                         const DataFile& gas_file) {
  const auto by_band = [&](const std::vector<double>& values) {
    return constant<Real>(device, {std::ssize(values) / lanes, lanes}, values);
  };
  Spectrum spectrum = {.bands = static_cast<int>(gas_file.numbers("bnd_limits_wavenumber").size() / 2)};
  if (method_.clouds) {
    const auto [liquid, ice] = read_cloud_optics(reader, table_folder, light, gas_file, method_.ice_roughness);
    limits_ = {liquid.least_size, liquid.greatest_size, ice.least_size, ice.greatest_size};
    spectrum.liquid = by_band(liquid.properties);
    spectrum.ice = by_band(ice.properties);
  }
  if (method_.aerosols) {
    const auto [humidities, properties] = read_aerosol_optics(reader, table_folder, light, gas_file);
    spectrum.humidities = constant<Real>(device, {1, std::ssize(humidities)}, humidities);
    spectrum.aerosols = by_band(properties);
  }
  return spectrum;
}

template <class Real>
void Particles<Real>::lay_out_work(Device& device, Index chunk_columns, int layers) {
  device_ = &device;
  layers_ = layers;
  const Index rows = std::max(longwave_.bands * quantities(Light::longwave), shortwave_.bands * 3);
  const auto work = [&] {
    return Work{allocate<Real>(device, {chunk_columns * rows, layers}),
                allocate<std::int32_t>(device, {chunk_columns, padded(layers) / lanes})};
  };
  if (method_.aerosols) aerosol_work_ = work();
  if (method_.clouds) {
    cloud_work_ = work();
    subcolumn_chances_ = allocate<std::int32_t>(device, {chunk_columns * Subcolumns<Real>::rows, layers});
  }
}

template <class Real>
ParticleChunk<Real> Particles<Real>::prepare(Light light, const Clouds<Real>& clouds, const Aerosols<Real>& aerosols,
                                             Index first_column, int columns, View<const Real> cos_zenith) const {
  const Spectrum& tables = light == Light::longwave ? longwave_ : shortwave_;
  const auto job = [&](const Work& work) {
    return DepthJob<Real>{.result = {work.depths, work.occupied, columns, quantities(light)},
                          .first_column = first_column,
                          .layers = layers_,
                          .bands = tables.bands,
                          .delta_scaled = light == Light::shortwave,
                          .cos_zenith = cos_zenith};
  };
  ParticleChunk<Real> chunk;

  if (method_.clouds && has_condensate(clouds)) {
    CloudDepths<Real> kernel = {job(cloud_work_), clouds,
                                cloud_table(tables.liquid, limits_.least_liquid_radius, limits_.greatest_liquid_radius),
                                cloud_table(tables.ice, limits_.least_ice_diameter, limits_.greatest_ice_diameter),
                                subcolumn_chances_};
    if (method_.overlap == Overlap::maximum_random) kernel.clouds.overlap_parameter = {};
    device_->launch({columns, 1, kernel.shared_bytes}, kernel);
    const std::uint64_t key = extend_key(extend_key(0, clouds.seed), static_cast<std::uint64_t>(clouds.time));
    chunk.clouds = kernel.job.result;
    chunk.subcolumns = {.chances = subcolumn_chances_,
                        .key = extend_key(key, static_cast<std::uint64_t>(light)),
                        .global_column = clouds.global_column,
                        .first_column = first_column + (clouds.global_column.empty() ? clouds.first_global_column : 0),
                        .first_layer = clouds.first_layer};
  }

  if (method_.aerosols && !std::ranges::all_of(aerosols.mass, &View<const Real>::empty)) {
    const AerosolDepths<Real> kernel = {job(aerosol_work_), aerosols,
                                        aerosol_table(tables.humidities, tables.aerosols)};
    device_->launch({columns, 1, kernel.shared_bytes}, kernel);
    chunk.aerosols = kernel.job.result;
  }
  return chunk;
}

template <class Real>
void Particles<Real>::aerosol_optical_depth(const Aerosols<Real>& aerosols, Index columns, View<Real> extinction,
                                            View<Real> scattering) const {
  if (!method_.aerosols) throw InputError("Only a solver that was built with aerosols has their optical depth.");
  device_->launch({columns, 1},
                  AerosolOpticalDepth<Real>{aerosols, aerosol_table(shortwave_.humidities, shortwave_.aerosols),
                                            visible_band_, layers_, extinction, scattering});
}

template <class Real>
std::size_t Particles<Real>::work_bytes() const {
  std::size_t bytes = 0;
  if (method_.clouds) bytes += cloud_work_.depths.bytes() + cloud_work_.occupied.bytes() + subcolumn_chances_.bytes();
  if (method_.aerosols) bytes += aerosol_work_.depths.bytes() + aerosol_work_.occupied.bytes();
  return bytes;
}

template <class Real>
std::size_t Particles<Real>::expected_bytes(Index chunk_columns, int layers) {
  constexpr Index table_values = 60'000;
  constexpr Index rows_per_column = 2 * (3 * most_bands + 1) + Subcolumns<Real>::rows;
  return (table_values + chunk_columns * rows_per_column * padded(layers)) * sizeof(Real);
}

template class Particles<float>;
template class Particles<double>;

}  // namespace ferrel::detail::rrtmgp
