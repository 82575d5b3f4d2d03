#include "experiments/radiate_air.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "components/common/planet.hpp"
#include "experiments/radiate_humidity.hpp"
#include "framework/error.hpp"

namespace ferrel::detail::radiate {
namespace {

using Values = std::vector<double>;

constexpr double least_cloud_fraction = 1e-3;  // Dividing by less would make rounding errors into thick clouds.

/// `[row][column]`, converted but not checked.
Values read_rows(const NetcdfSlabs& file, const Grid& grid, const Source& source, const Chunk& chunk, Index rows) {
  Values values(rows * chunk.columns, source.constant);
  if (source.variable.empty()) return values;
  const Slab slab = grid.slab(file.dimensions(source.variable), chunk);
  const Values stored = file.slab(source.variable, slab.start, slab.count);
  for (Index row = 0; row < rows; ++row) {
    for (Index column = 0; column < chunk.columns; ++column)
      values[row * chunk.columns + column] = source.convert(stored[row * slab.row_stride + slab.offsets[column]]);
  }
  return values;
}

class Reader {
 public:
  Reader(const NetcdfSlabs& file, const Sources& sources, const Rules& rules, const Chunk& chunk)
      : file_(file),
        sources_(sources),
        rules_(rules),
        options_(rules.options),
        chunk_(chunk),
        columns_(chunk.columns),
        cells_(columns_ * options_.layers),
        top_(options_.surface_first ? cells_ - columns_ : 0),
        down_(options_.surface_first ? -columns_ : columns_) {
    air_.is_underground.resize(cells_);
  }

  Air read() {
    read("layer_pressure");
    sources_.has("level_pressure") ? read_levels() : place_levels();
    for (const auto& [key, source] : sources_.by_key) {
      if (!air_.values.contains(key)) read(key);
    }
    if (sources_.has("solar_zenith_angle")) {
      for (const double angle : air_["solar_zenith_angle"])
        air_["cos_zenith"].push_back(std::sin((90 - angle) * std::numbers::pi / 180));  // exactly zero at the horizon
    }
    if (sources_.sun != SunFrom::given) place_sun();
    convert_gases();
    if (sources_.clouds) convert_clouds();
    if (sources_.clouds && options_.overlap == CloudOverlap::exponential_random) decorrelate();
    if (sources_.aerosols) sort_aerosols();
    return std::move(air_);
  }

 private:
  // A cell is an index into `[layer][column]`. These are the indices of its levels in `[level][column]`.
  Index upper(Index cell) const { return options_.surface_first ? cell + columns_ : cell; }
  Index lower(Index cell) const { return options_.surface_first ? cell : cell + columns_; }
  bool is_cell(Index cell) const { return cell >= 0 && cell < cells_; }
  bool clamps() const { return options_.outside_tables == RadiationOptions::OutsideTables::clamp; }

  std::string name_of(const std::string& key) const {
    const std::string& variable = sources_.at(key).variable;
    return variable.empty() ? "--set " + key : fmt::format("'{}'", variable);
  }
  std::string place(Index i, Vertical vertical = Vertical::layer) const {
    return sources_.grid.place(chunk_.first + i % columns_, vertical, i / columns_);
  }
  [[noreturn]] void fail(std::string_view message) const {
    throw InputError(fmt::format("{}: {}", file_.path(), message));
  }

  void read(const std::string& key) {
    const Quantity& q = quantity(key);
    const Source& source = sources_.at(key);
    const bool is_well_mixed = q.is_gas() && layout_of(key, source) == GasLayout::well_mixed;
    const Vertical vertical = is_well_mixed ? Vertical::none : q.vertical;
    Values& values = air_[key] = read_rows(file_, sources_.grid, source, chunk_, sources_.grid.rows(vertical));
    if (vertical == Vertical::layer) fill_underground(values);
    check(q, source, vertical, values);
  }

  void check(const Quantity& q, const Source& source, Vertical vertical, const Values& values) const {
    const bool is_temperature = q.unit == "K",
               is_tabulated = !clamps() && (is_temperature || q.key == "layer_pressure");
    double least = q.least, greatest = source.basis == Basis::plain ? q.greatest : 1;
    if (is_tabulated) {
      least = is_temperature ? rules_.limits.least_temperature : rules_.limits.least_pressure;
      greatest = is_temperature ? rules_.limits.greatest_temperature : rules_.limits.greatest_pressure;
    }
    const bool may_be_missing = q.unit == "um";  // Where there are no particles, they have no size.
    for (Index i = 0; i < std::ssize(values); ++i) {
      const double value = values[i];
      if ((value >= least && value <= greatest) || (may_be_missing && std::isnan(value))) continue;
      if (vertical == Vertical::layer && air_.is_underground[i]) continue;
      if (std::isnan(value)) fail(fmt::format("{} is missing or NaN in {}.", name_of(q.key), place(i, vertical)));
      const std::string unit = source.basis != Basis::plain ? " kg kg-1" : q.unit == "1" ? "" : " " + q.unit;
      const bool could_clamp = is_tabulated && value >= q.least && value <= q.greatest;
      fail(fmt::format("{} is {:.7g}{} in {}: outside {} range of {:g} to {:g}{}. {}", name_of(q.key), value, unit,
                       place(i, vertical), is_tabulated ? "the tables'" : "the valid", least, greatest, unit,
                       could_clamp ? "With --set outside_tables=clamp it takes their edge."
                                   : fmt::format("If its unit is wrong, use --set {}.units=UNIT.", q.key)));
    }
  }

  /// Layers below the ground are given no air, and the values of the last one above it.
  void fill_underground(Values& values) const {
    for (Index row = top_ + down_; is_cell(row); row += down_) {
      for (Index cell = row; cell < row + columns_; ++cell) {
        if (air_.is_underground[cell]) values[cell] = values[cell - down_];
      }
    }
  }

  const char* direction() const {
    return options_.surface_first ? "fall from the surface up" : "rise from the top down";
  }

  void read_levels() {
    read("level_pressure");
    const Values& layers = air_["layer_pressure"];
    Values& levels = air_["level_pressure"];
    for (Index cell = 0; cell < cells_; ++cell) {
      if (levels[upper(cell)] <= layers[cell] && layers[cell] <= levels[lower(cell)]) continue;
      fail(fmt::format("pressure must {0}, but {1}, {2} and the next {1} are {3:g}, {4:g} and {5:g} Pa in {6}.",
                       direction(), sources_.at("level_pressure").variable, sources_.at("layer_pressure").variable,
                       levels[cell], layers[cell], levels[cell + columns_], place(cell)));
    }
    if (sources_.dialect != Dialect::rfmip) return;
    for (Index cell = top_; cell < top_ + columns_; ++cell)  // as in the reference calculation
      levels[upper(cell)] = std::max(levels[upper(cell)], std::min(rules_.limits.least_pressure, layers[cell]));
  }

  /// Levels lie halfway between layers. The outer ones are at zero pressure and at the surface.
  void place_levels() {
    read("surface_pressure");
    const Values& surface = air_["surface_pressure"];
    Values& layers = air_["layer_pressure"];
    Values& levels = air_["level_pressure"] = Values(cells_ + columns_);
    for (Index cell = 0; cell < cells_; ++cell) {
      const double ground = surface[cell % columns_];
      const Index below = cell + down_;
      if (is_cell(below) && layers[below] <= layers[cell]) {
        fail(fmt::format("pressure must {}, but {} is {:g} Pa in {}, and {:g} Pa below that.", direction(),
                         name_of("layer_pressure"), layers[cell], place(cell), layers[below]));
      }
      air_.is_underground[cell] = layers[cell] > ground;
      if (air_.is_underground[cell] && !is_cell(cell - down_)) {
        fail(fmt::format("{} is {:g} Pa in {}, which puts every layer below the ground. Is its unit right?",
                         name_of("surface_pressure"), ground, place(cell % columns_, Vertical::none)));
      }
      levels[lower(cell)] = is_cell(below) && layers[below] <= ground ? (layers[cell] + layers[below]) / 2 : ground;
    }
    fill_underground(layers);
  }

  /// An irradiance is that at the mean distance from the sun, as CF defines it. RFMIP's alone is that of its day.
  void place_sun() {
    const bool is_of_the_day = sources_.dialect == Dialect::rfmip && !sources_.at("irradiance").variable.empty();
    const Values &time = air_["time"], &latitude = air_["latitude"], &longitude = air_["longitude"];
    Values &cos_zenith = air_["cos_zenith"], &irradiance = air_["irradiance"];
    for (Index i = 0; i < columns_; ++i) {
      const Sun sun = sun_at(time[i], sources_.calendar);
      const double flux = irradiance[i] * (is_of_the_day ? 1 : sun.relative_flux);
      const Beam<double> beam = sources_.sun == SunFrom::instant
                                    ? Beam<double>{cos_zenith_at(sun, time[i], latitude[i], longitude[i]), flux}
                                    : daily_mean_beam(sun, latitude[i], flux);
      cos_zenith.push_back(beam.cos_zenith);
      irradiance[i] = beam.irradiance;
    }
  }

  /// The mass of dry air in a mass of moist air, of which condensate is a part but is not vapour.
  Values dry_shares() {
    const Basis basis = sources_.at("h2o").basis;
    const double to_mass = basis == Basis::plain ? quantity("h2o").molar_mass / options_.dry_air_molar_mass : 1;
    Values shares(cells_, 1);
    for (const char* key : {"h2o", "liquid_water", "ice_water"}) {
      if (!sources_.has(key)) continue;
      Values& water = air_[key];
      for (double& value : water) value = std::max(value, 0.0);
      if (sources_.at(key).basis != Basis::mass_in_moist_air) continue;
      for (Index cell = 0; cell < cells_; ++cell) shares[cell] -= water[cell];
    }
    const Values& vapour = air_["h2o"];
    for (Index cell = 0; cell < cells_; ++cell) {
      if (shares[cell] <= 0) fail(fmt::format("water leaves no dry air in {}. Is its unit right?", place(cell)));
      if (basis != Basis::mass_in_moist_air) shares[cell] /= 1 + to_mass * vapour[cell];
    }
    return shares;
  }

  void convert_gases() {
    const Values dry_share = dry_shares();
    for (const auto& [key, source] : sources_.by_key) {
      if (!quantity(key).is_gas() || source.basis == Basis::plain) continue;
      const double to_moles = options_.dry_air_molar_mass / quantity(key).molar_mass;
      Values& gas = air_[key];
      for (Index cell = 0; cell < cells_; ++cell)
        gas[cell] *= source.basis == Basis::mass_in_moist_air ? to_moles / dry_share[cell] : to_moles;
    }
  }

  /// A file gives the mean over a cell; the solver takes the path within its cloud.
  void convert_clouds() {
    const Values& levels = air_["level_pressure"];
    Values& fraction = air_["cloud_fraction"];
    for (Index cell = 0; cell < cells_; ++cell)
      fraction[cell] =
          fraction[cell] < least_cloud_fraction || air_.is_underground[cell] ? 0 : std::min(fraction[cell], 1.0);
    for (const auto& [water, size] : {std::pair{"liquid_water", "liquid_radius"}, {"ice_water", "ice_diameter"}}) {
      if (!sources_.has(water)) continue;
      const bool is_path = sources_.at(water).basis == Basis::plain;
      Values& path = air_[water];
      for (Index cell = 0; cell < cells_; ++cell) {
        const double air_mass = (levels[lower(cell)] - levels[upper(cell)]) / options_.gravity;  // [kg m-2]
        path[cell] = fraction[cell] > 0 ? path[cell] * (is_path ? 1e-3 : air_mass) / fraction[cell] : 0;
      }
      for (double& micrometres : air_[size]) micrometres *= 1e-6;
    }
  }

  /// exp(-distance / decorrelation length), with the distance between layers from the hypsometric equation.
  void decorrelate() {
    const Values &pressure = air_["layer_pressure"], &temperature = air_["layer_temperature"];
    Values& overlap = air_["overlap_parameter"];
    for (Index cell = 0; cell + columns_ < cells_; ++cell) {
      const Index next = cell + columns_;
      const double scale_height = molar_gas_constant * (temperature[cell] + temperature[next]) / 2 /
                                  (options_.dry_air_molar_mass * options_.gravity);
      const double ratio = std::min(pressure[cell], pressure[next]) / std::max(pressure[cell], pressure[next]);
      overlap.push_back(std::pow(ratio, scale_height / rules_.decorrelation_length));
    }
  }

  /// From 0, by the size of dust or sea salt. A size on an edge belongs to the larger bin.
  int bin_of(double size, Index cell) {
    const Values& edges = rules_.aerosol_bins;
    const bool is_inside = size >= edges.front() * (1 - 1e-6) && size <= edges.back();
    if (!is_inside && (!clamps() || std::isnan(size))) {
      fail(fmt::format("{} is {:.7g} um in {}: outside the tables' range of {:g} to {:g} um.", name_of("aerosol_size"),
                       size, place(cell), edges.front(), edges.back()));
    }
    air_.clamped += is_inside ? 0 : 1;
    int bin = 0;
    for (std::size_t next = 2; next < edges.size() && size >= edges[next]; next += 2) ++bin;
    return bin;
  }

  /// Types are numbered as in RTE-RRTMGP: none, dust, sea salt, and then one for each of the other species.
  void sort_aerosols() {
    const Values &types = air_["aerosol_type"], &sizes = air_["aerosol_size"], &masses = air_["aerosol_mass"];
    const Values &pressure = air_["layer_pressure"], &temperature = air_["layer_temperature"], &vapour = air_["h2o"];
    const double to_mass = quantity("h2o").molar_mass / options_.dry_air_molar_mass;
    const auto bins = static_cast<int>(rules_.aerosol_bins.size() / 2);
    for (const std::string& species : options_.aerosols) air_[species].resize(cells_);
    Values& relative_humidity = air_["relative_humidity"];
    for (Index cell = 0; cell < cells_; ++cell) {
      const double ratio = to_mass * vapour[cell];
      relative_humidity.push_back(aerosol_humidity(pressure[cell], temperature[cell], ratio / (1 + ratio)));

      const auto type = static_cast<int>(types[cell]);
      if (type != types[cell])
        fail(fmt::format("{} is {:g} in {}, not a whole number.", name_of("aerosol_type"), types[cell], place(cell)));
      if (type == 0 || masses[cell] == 0 || air_.is_underground[cell]) continue;
      const int species = type <= 2 ? (type - 1) * bins + bin_of(sizes[cell], cell) : 2 * bins + type - 3;
      air_[options_.aerosols.at(species)][cell] = masses[cell];
    }
  }

  const NetcdfSlabs& file_;
  const Sources& sources_;
  const Rules& rules_;
  const RadiationOptions& options_;
  const Chunk& chunk_;
  Index columns_, cells_;
  Index top_, down_;  // the first cell of the top layer, and the step to the cell below
  Air air_;
};

}  // namespace

bool is_surface_first(const NetcdfSlabs& file, const Sources& sources) {
  const Grid& grid = sources.grid;
  const Quantity& q = quantity(grid.layer.size > 1 ? "layer_pressure" : "level_pressure");
  const Values pressure = read_rows(file, grid, sources.at(q.key), grid.chunk(0, 1), grid.rows(q.vertical));
  return pressure.front() > pressure.back();
}

GasLayout layout_of(const std::string& gas, const Source& source) {
  return source.has_vertical || source.basis != Basis::plain || gas == "h2o" ? GasLayout::field : GasLayout::well_mixed;
}

Air read_air(const NetcdfSlabs& file, const Sources& sources, const Rules& rules, const Chunk& chunk) {
  return Reader(file, sources, rules, chunk).read();
}

}  // namespace ferrel::detail::radiate
