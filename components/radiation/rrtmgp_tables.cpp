#include "components/radiation/rrtmgp_tables.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "components/radiation/rrtmgp_packing.hpp"
#include "framework/error.hpp"

namespace ferrel::detail::rrtmgp {
namespace {

constexpr std::size_t temperature_count = temperature_nodes;
constexpr double avogadro = 6.02214076e23;          // mol-1
constexpr double per_mole = 1e-4 * avogadro;        // from cm2 a molecule to m2 mol-1
constexpr double quiet_facular_index = 0.1495954;   // The two indices at which the NRLSSI2 solar spectrum
constexpr double quiet_sunspot_index = 0.00066696;  // is that of the quiet sun.
constexpr std::array<const char*, regions> region_suffix = {"_lower", "_upper"};

[[noreturn]] void refuse(const DataFile& file, std::string_view what) {
  throw InputError(
      fmt::format("{} is not an RRTMGP 1.9 gas table: {}. Run `ferrel data fetch` to replace it.", file.path(), what));
}

template <class Real>
class TableReader {
 public:
  TableReader(const DataFile& file, Light light, std::span<const int> gases, std::vector<Absorber>& absorbers)
      : file_(file), gases_(gases), absorbers_(absorbers), longwave_(light == Light::longwave) {
    tables_.light = light;
  }

  Tables<Real> read() && {
    read_axes();
    read_bands();
    read_key_species();
    read_major("kmajor", 0, per_mole);
    if (longwave_) {
      read_major("plank_fraction", 1, 1.0);
      read_planck();
    } else {
      read_solar_spectrum();
    }
    read_minors(lower);
    read_minors(upper);
    return std::move(tables_);
  }

 private:
  struct Band {
    std::size_t first_point, points;
  };

  void require(bool condition, std::string_view what) const {
    if (!condition) refuse(file_, what);
  }

  std::vector<double> numbers(const std::string& name, std::size_t count) const {
    auto values = file_.numbers(name);
    require(values.size() == count, fmt::format("'{}' has {} values, not {}", name, values.size(), count));
    return values;
  }

  std::size_t index(double value, std::size_t count, std::string_view name) const {
    require(value >= 0 && value < static_cast<double>(count), fmt::format("'{}' points outside the table", name));
    return static_cast<std::size_t>(value);
  }

  static Axis<Real> axis(double first, double last, std::size_t nodes) {
    return {static_cast<Real>(first), static_cast<Real>(static_cast<double>(nodes - 1) / (last - first)),
            static_cast<std::int32_t>(nodes)};
  }

  void read_axes() {
    tables_.limits = read_limits(file_);
    const auto temperatures = file_.numbers("temp_ref");
    const auto pressures = file_.numbers("press_ref");
    const double boundary = numbers("press_ref_trop", 1)[0];
    auto& axes = tables_.axes;
    axes.temperature = axis(temperatures.front(), temperatures.back(), temperatures.size());
    axes.log_pressure = axis(std::log(pressures.front()), std::log(pressures.back()), pressures.size());
    axes.boundary_pressure = static_cast<Real>(boundary);
    axes.boundary_node = static_cast<std::int32_t>(
        std::ranges::count_if(pressures, [&](double pressure) { return pressure > boundary * (1 + 1e-6); }));
    require(axes.boundary_node > 0 && axes.boundary_node + 1 < axes.log_pressure.nodes,
            "'press_ref_trop' is outside 'press_ref'");
    require(temperatures.size() == temperature_count, "it must have 14 temperatures");
    pressure_rows_ = pressures.size() + 1;
  }

  void read_bands() {
    const auto limits = file_.numbers("bnd_limits_gpt");
    for (std::size_t i = 0; i + 1 < limits.size(); i += 2) {
      const double points = limits[i + 1] - limits[i] + 1;
      require(limits[i] == static_cast<double>(points_ + 1) && points >= 1 && points <= lanes,
              "its bands must follow each other and have 16 g-points or fewer");
      const auto band = static_cast<std::int32_t>(bands_.size()), first = static_cast<std::int32_t>(points_);
      tables_.groups.push_back({.bands = {band, band}, .first_points = {first, first}});
      bands_.push_back({points_, static_cast<std::size_t>(points)});
      tables_.points.push_back(static_cast<int>(points));
      points_ += bands_.back().points;
    }
    require(!bands_.empty() && bands_.size() <= most_bands, "it must have 1 to 16 bands");
    tables_.bands = static_cast<int>(bands_.size());
    tables_.wavenumbers = numbers("bnd_limits_wavenumber", 2 * bands_.size());
    tables_.absorption.resize(bands_.size() * regions);
  }

  std::int32_t absorber_index(const Absorber& absorber) {
    if (std::ranges::find(absorbers_, absorber) == absorbers_.end()) absorbers_.push_back(absorber);
    require(absorbers_.size() <= most_absorbers, "it has too many absorbers");
    return static_cast<std::int32_t>(std::ranges::find(absorbers_, absorber) - absorbers_.begin());
  }

  /// The file numbers its gases from 1, and dry air 0.
  void read_key_species() {
    const auto names = file_.strings("gas_names");
    const std::size_t species = names.size() + 1;
    const auto keys = numbers("key_species", bands_.size() * regions * 2);
    const auto reference = numbers("vmr_ref", temperature_count * species * regions);
    for (std::size_t entry = 0; entry < tables_.absorption.size(); ++entry) {
      std::array pair = {index(keys[2 * entry], species, "key_species"),
                         index(keys[2 * entry + 1], species, "key_species")};
      tables_.has_key_species.push_back(pair[0] != 0 || pair[1] != 0);
      if (!tables_.has_key_species.back()) pair.fill(index(2, species, "key_species"));  // RRTMGP's rule for "none"
      for (std::size_t i = 0; i < 2; ++i) {
        const int gas = pair[i] == 0 ? dry_air : gas_index(names[pair[i] - 1]);
        tables_.absorption[entry].key_species[i] = absorber_index({.gas = gas});
      }
      for (std::size_t t = 0; t < temperature_count; ++t) {
        const auto share = [&](std::size_t gas) { return reference[(t * species + gas) * regions + entry % regions]; };
        tables_.key_ratios.push_back(static_cast<Real>(share(pair[0]) / share(pair[1])));
      }
    }
  }

  static void copy_points(const double* from, std::size_t points, double scale, Real* to) {
    std::transform(from, from + points, to, [scale](double value) { return static_cast<Real>(scale * value); });
  }

  void read_major(const std::string& name, std::size_t slot, double scale) {
    const std::size_t slots = longwave_ ? 2 : 1;
    const auto values = numbers(name, temperature_count * pressure_rows_ * eta_nodes * points_);
    tables_.major.resize(bands_.size() * pressure_rows_ * temperature_count * eta_nodes * slots * lanes);
    Real* to = tables_.major.data() + slot * lanes;
    for (const Band& band : bands_) {
      for (std::size_t p = 0; p < pressure_rows_; ++p) {
        for (std::size_t t = 0; t < temperature_count; ++t) {
          for (std::size_t eta = 0; eta < eta_nodes; ++eta, to += slots * lanes) {
            const std::size_t node = (t * pressure_rows_ + p) * eta_nodes + eta;
            copy_points(&values[node * points_ + band.first_point], band.points, scale, to);
          }
        }
      }
    }
  }

  /// The Planck function spans the same temperatures as the other tables. The reduced file only numbers its nodes.
  void read_planck() {
    const std::size_t nodes = file_.numbers("temperature_Planck").size();
    require(nodes > 1, "its axes are too short");
    tables_.axes.planck_temperature =
        axis(tables_.limits.least_temperature, tables_.limits.greatest_temperature, nodes);
    const auto radiance = numbers("totplnk", bands_.size() * nodes);
    tables_.source.resize(radiance.size());
    copy_points(radiance.data(), radiance.size(), std::numbers::pi, tables_.source.data());
  }

  /// The sun of the mean solar cycle.
  void read_solar_spectrum() {
    auto spectrum = numbers("solar_source_quiet", points_);
    const auto add = [&](const std::string& name, double activity) {
      std::ranges::transform(spectrum, numbers(name, points_), spectrum.begin(),
                             [activity](double sum, double part) { return sum + activity * part; });
    };
    add("solar_source_facular", numbers("mg_default", 1)[0] - quiet_facular_index);
    add("solar_source_sunspot", numbers("sb_default", 1)[0] - quiet_sunspot_index);
    const double total = std::accumulate(spectrum.begin(), spectrum.end(), 0.0);
    tables_.source.resize(bands_.size() * lanes);
    for (std::size_t b = 0; b < bands_.size(); ++b) {
      copy_points(&spectrum[bands_[b].first_point], bands_[b].points, 1 / total, &tables_.source[b * lanes]);
    }
  }

  /// Appends `points` coefficients from `first` on, out of an array [temperature][eta][any number].
  void add_minor(Absorption& absorption, const Absorber& absorber, const std::vector<double>& coefficients,
                 std::size_t first, std::size_t points) {
    const std::size_t nodes = temperature_count * eta_nodes;
    const std::size_t width = coefficients.size() / nodes;
    require(first + points <= width, "a minor absorber points outside the table");
    require(absorption.minor_count < most_minors, "a band has too many minor absorbers");
    absorption.minors[absorption.minor_count++] = static_cast<std::int16_t>(absorber_index(absorber));
    const std::size_t start = tables_.minor.size();
    tables_.minor.resize(start + nodes * lanes);
    for (std::size_t node = 0; node < nodes; ++node) {
      copy_points(&coefficients[node * width + first], points, per_mole, &tables_.minor[start + node * lanes]);
    }
  }

  std::vector<Absorber> minor_absorbers(const std::string& suffix) const {
    const auto identifiers = file_.strings("identifier_minor");
    const auto gas_of_identifier = file_.strings("gas_minor");
    const auto names = file_.strings("minor_gases" + suffix);
    const auto partners = file_.strings("scaling_gas" + suffix);
    const auto by_density = numbers("minor_scales_with_density" + suffix, names.size());
    const auto by_complement = numbers("scale_by_complement" + suffix, names.size());
    require(partners.size() == names.size() && identifiers.size() == gas_of_identifier.size(),
            "its lists of minor absorbers differ in length");
    std::vector<Absorber> absorbers(names.size());
    for (std::size_t i = 0; i < names.size(); ++i) {
      const auto known = std::ranges::find(identifiers, names[i]);
      require(known != identifiers.end(), fmt::format("it does not define the absorber '{}'", names[i]));
      absorbers[i].gas = gas_index(gas_of_identifier[static_cast<std::size_t>(known - identifiers.begin())]);
      if (by_density[i] == 0) continue;
      absorbers[i].scaling = Absorber::density;
      if (partners[i].empty()) continue;
      absorbers[i].scaling = by_complement[i] == 0 ? Absorber::density_of_partner : Absorber::density_of_others;
      absorbers[i].partner = gas_index(partners[i]);
    }
    return absorbers;
  }

  void read_minors(Region region) {
    const std::string suffix = region_suffix[region];
    const auto absorbers = minor_absorbers(suffix);
    const auto limits = numbers("minor_limits_gpt" + suffix, 2 * absorbers.size());
    const auto starts = numbers("kminor_start" + suffix, absorbers.size());
    const auto coefficients = file_.numbers("kminor" + suffix);
    const auto rayleigh = longwave_ ? std::vector<double>{} : file_.numbers("rayl" + suffix);
    std::size_t placed = 0;
    for (std::size_t b = 0; b < bands_.size(); ++b) {
      const auto [first_point, points] = bands_[b];
      Absorption& absorption = tables_.absorption[b * regions + region];
      absorption.first_minor_table =
          static_cast<std::int32_t>(tables_.minor.size() / (temperature_count * eta_nodes * lanes));
      if (!longwave_) add_minor(absorption, {.scaling = Absorber::plus_vapour}, rayleigh, first_point, points);
      for (std::size_t i = 0; i < absorbers.size(); ++i) {
        if (limits[2 * i] != static_cast<double>(first_point + 1)) continue;
        if (limits[2 * i + 1] != static_cast<double>(first_point + points)) continue;
        ++placed;
        if (std::ranges::find(gases_, absorbers[i].gas) == gases_.end()) continue;
        add_minor(absorption, absorbers[i], coefficients, index(starts[i] - 1, coefficients.size(), "kminor_start"),
                  points);
      }
    }
    require(placed == absorbers.size(), "a minor absorber does not span exactly one band");
  }

  const DataFile& file_;
  std::span<const int> gases_;
  std::vector<Absorber>& absorbers_;
  bool longwave_;
  std::size_t pressure_rows_ = 0, points_ = 0;
  std::vector<Band> bands_;
  Tables<Real> tables_;
};

}  // namespace

int gas_index(std::string_view name) {
  const auto* found = std::ranges::find(gas_names, name);
  if (found == gas_names.end()) {
    throw InputError(fmt::format("RRTMGP has no gas '{}'. It knows {}.", name, fmt::join(gas_names, ", ")));
  }
  return static_cast<int>(found - gas_names.begin());
}

std::unique_ptr<DataFile> open_table(const DataReader& reader, const std::filesystem::path& folder, Light light,
                                     Resolution resolution) {
  const int points = (light == Light::longwave ? 256 : 224) / (resolution == Resolution::full ? 1 : 2);
  return open_table(reader,
                    folder / fmt::format("rrtmgp-gas-{}-g{}.nc", light == Light::longwave ? "lw" : "sw", points));
}

std::unique_ptr<DataFile> open_table(const DataReader& reader, const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::exists(path, ignored)) {
    throw InputError(
        fmt::format("The RRTMGP table {} is missing. Run `ferrel data fetch`, or set FERREL_DATA to a folder "
                    "with the files of earth-system-radiation/rrtmgp-data v1.9.",
                    path.string()));
  }
  try {
    return reader.open(path);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}. Run `ferrel data fetch` to replace it.", error.what()));
  }
}

Limits read_limits(const DataFile& file) {
  if (!file.has("temp_ref") || !file.has("press_ref")) refuse(file, "it lacks 'temp_ref' or 'press_ref'");
  const auto temperatures = file.numbers("temp_ref");
  const auto pressures = file.numbers("press_ref");
  if (temperatures.size() < 2 || pressures.size() < 3) refuse(file, "its axes are too short");
  return {temperatures.front(), temperatures.back(), pressures.back(), pressures.front()};
}

template <class Real>
Tables<Real> read_tables(const DataFile& file, Light light, std::span<const int> gases,
                         std::vector<Absorber>& absorbers, Packing packing) {
  Tables<Real> tables = TableReader<Real>(file, light, gases, absorbers).read();
  if (packing == Packing::one_band || std::ranges::min(tables.points) == lanes) return tables;
  return pack_bands(tables);
}

template Tables<float> read_tables(const DataFile&, Light, std::span<const int>, std::vector<Absorber>&, Packing);
template Tables<double> read_tables(const DataFile&, Light, std::span<const int>, std::vector<Absorber>&, Packing);

}  // namespace ferrel::detail::rrtmgp
