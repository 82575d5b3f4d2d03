#include "components/radiation/rrtmgp_particle_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "components/radiation/rrtmgp_particle_depths.kernels.hpp"
#include "framework/error.hpp"

namespace ferrel::detail::rrtmgp {
namespace {

constexpr std::size_t node_values = std::size_t{Property::count} * lanes;

/// A table of particles, open and with the bands of the gases' table.
class ParticleFile {
 public:
  ParticleFile(const DataReader& reader, const std::filesystem::path& path, const DataFile& gas_file)
      : file_(open_table(reader, path)) {
    const auto wavenumbers = file_->numbers("bnd_limits_wavenumber");
    bands_ = wavenumbers.size() / 2;
    require(bands_ <= lanes && wavenumbers == gas_file.numbers("bnd_limits_wavenumber"),
            fmt::format("its bands are not those of {}", gas_file.path()));
  }

  std::size_t bands() const { return bands_; }

  void require(bool condition, std::string_view what) const {
    if (condition) return;
    throw InputError(fmt::format("{} is not a table of RRTMGP 1.9: {}. Run `ferrel data fetch` to replace it.",
                                 file_->path(), what));
  }

  /// The length of a variable's last dimension, along which it is interpolated.
  std::size_t nodes(const std::string& name) const {
    const auto shape = file_->shape(name);
    require(!shape.empty() && shape.back() >= 2, fmt::format("'{}' is too short", name));
    return shape.back();
  }

  std::vector<double> numbers(const std::string& name, std::size_t count) const {
    auto values = file_->numbers(name);
    require(values.size() == count, fmt::format("'{}' has {} values, not {}", name, values.size(), count));
    require(std::ranges::all_of(values, [](double value) { return std::isfinite(value); }),
            fmt::format("'{}' has missing values", name));
    return values;
  }

  void set(std::vector<double>& table, std::size_t node, std::size_t band, double extinction, double albedo,
           double asymmetry) const {
    require(extinction >= 0 && albedo >= 0 && albedo <= 1 && std::abs(asymmetry) <= 1,
            "an extinction, albedo or asymmetry is out of range");
    const auto property = [&](std::size_t which) -> double& {
      return table[node * node_values + which * lanes + band];
    };
    property(Property::extinction) = extinction;
    property(Property::co_albedo) = 1 - albedo;
    property(Property::asymmetry) = asymmetry;
  }

 private:
  std::unique_ptr<DataFile> file_;
  std::size_t bands_ = 0;
};

const char* abbreviation(Light light) { return light == Light::longwave ? "lw" : "sw"; }

/// The file has `[variant][band][size]`, by the gram and the micrometre.
PhaseOptics read_phase(const ParticleFile& file, const std::string& phase, const std::string& size_name,
                       std::size_t variant, std::size_t variants) {
  const std::size_t nodes = file.nodes("ext" + phase);
  const std::size_t count = variants * file.bands() * nodes;
  const auto extinction = file.numbers("ext" + phase, count);
  const auto albedo = file.numbers("ssa" + phase, count);
  const auto asymmetry = file.numbers("asy" + phase, count);
  PhaseOptics optics = {.least_size = file.numbers(size_name + "_lwr", 1)[0] / 1e6,
                        .greatest_size = file.numbers(size_name + "_upr", 1)[0] / 1e6,
                        .nodes = static_cast<int>(nodes),
                        .properties = std::vector<double>(nodes * node_values)};
  file.require(optics.least_size < optics.greatest_size, "its sizes do not rise");
  for (std::size_t band = 0; band < file.bands(); ++band) {
    for (std::size_t node = 0; node < nodes; ++node) {
      const std::size_t i = (variant * file.bands() + band) * nodes + node;
      file.set(optics.properties, node, band, 1000 * extinction[i], albedo[i], asymmetry[i]);
    }
  }
  return optics;
}

/// A variable of the file: `[band][bin][humidity, if it grows][extinction, albedo, asymmetry]`.
struct AerosolVariable {
  const char* name;
  std::size_t bins;
  bool grows;
};

/// In the order of `aerosol_names`.
constexpr AerosolVariable aerosol_variables[] = {{"aero_dust_tbl", 5, false}, {"aero_salt_tbl", 5, true},
                                                 {"aero_sulf_tbl", 1, true},  {"aero_bcar_rh_tbl", 1, true},
                                                 {"aero_bcar_tbl", 1, false}, {"aero_ocar_rh_tbl", 1, true},
                                                 {"aero_ocar_tbl", 1, false}};

}  // namespace

CloudOptics read_cloud_optics(const DataReader& reader, const std::filesystem::path& folder, Light light,
                              const DataFile& gas_file, IceRoughness roughness) {
  const ParticleFile file(reader, folder / fmt::format("rrtmgp-clouds-{}-bnd.nc", abbreviation(light)), gas_file);
  return {read_phase(file, "liq", "radliq", 0, 1),
          read_phase(file, "ice", "diamice", static_cast<std::size_t>(roughness), 3)};
}

AerosolOptics read_aerosol_optics(const DataReader& reader, const std::filesystem::path& folder, Light light,
                                  const DataFile& gas_file) {
  const ParticleFile file(reader, folder / fmt::format("rrtmgp-aerosols-merra-{}.nc", abbreviation(light)), gas_file);
  const std::size_t humidities = file.nodes("aero_rh");
  AerosolOptics optics = {file.numbers("aero_rh", humidities),
                          std::vector<double>(aerosol_count * humidities * node_values)};
  file.require(std::ranges::adjacent_find(optics.humidities, std::greater_equal{}) == optics.humidities.end(),
               "its humidities do not rise");
  std::size_t species = 0;
  for (const auto& [name, bins, grows] : aerosol_variables) {
    const std::size_t listed = grows ? humidities : 1;
    const auto values = file.numbers(name, file.bands() * bins * listed * Property::count);
    for (std::size_t bin = 0; bin < bins; ++bin, ++species) {
      for (std::size_t band = 0; band < file.bands(); ++band) {
        for (std::size_t humidity = 0; humidity < humidities; ++humidity) {
          const std::size_t i = ((band * bins + bin) * listed + (grows ? humidity : 0)) * Property::count;
          file.set(optics.properties, species * humidities + humidity, band, values[i], values[i + 1], values[i + 2]);
        }
      }
    }
  }
  return optics;
}

}  // namespace ferrel::detail::rrtmgp
