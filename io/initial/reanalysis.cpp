#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "framework/grid/remap_weights.hpp"
#include "framework/time/clock.hpp"
#include "io/data/cf_variable.hpp"
#include "io/data/to_columns.hpp"
#include "io/initial/readers.hpp"
#include "io/initial/sounding.hpp"
#include "io/netcdf_reader.hpp"

namespace ferrel::detail {
namespace {

struct Quantity {
  const char* key;    ///< Its short name, under `variables`.
  const char* names;  ///< Standard names and those of the usual reanalyses, the least ambiguous first.
  const char* unit;
  bool has_levels;
  double lowest, highest;
};

constexpr Quantity temperature{"ta", "air_temperature ta temperature air T t", "K", true, 60, 1500};
constexpr Quantity eastward_wind{"ua", "eastward_wind ua u_component_of_wind uwnd U u", "m s-1", true, -1500, 1500};
constexpr Quantity northward_wind{"va", "northward_wind va v_component_of_wind vwnd V v", "m s-1", true, -1500, 1500};
constexpr Quantity specific_humidity{"hus", "specific_humidity hus shum QV Q q", "kg kg-1", true, -0.01, 0.5};
constexpr Quantity height{"zg", "geopotential_height geopotential zg hgt Z3 H Z z", "m", true, -3e4, 2e6};
constexpr Quantity surface_pressure{"ps", "surface_air_pressure ps surface_pressure PS sp", "Pa", false, 0, 1e9};
constexpr Quantity orography{
    "orog", "surface_altitude surface_geopotential orog geopotential_at_surface PHIS z", "m", false, -3e4, 3e4};
constexpr Quantity sea_level_pressure{
    "psl", "air_pressure_at_mean_sea_level psl mean_sea_level_pressure msl slp SLP PSL", "Pa", false, 0, 1e9};
constexpr std::array quantities{temperature, eastward_wind,    northward_wind, specific_humidity,
                                height,      surface_pressure, orography,      sea_level_pressure};

struct Request {
  std::map<std::string, std::string> variables;  ///< By key.
  CfLabels labels;
  bool moist;
};

/// A variable at the model's columns.
struct Sampled {
  std::string title;
  std::vector<double> pressures;
  std::vector<std::vector<double>> levels;

  Profile profile(Index column) const {
    Profile found;
    for (std::size_t k = 0; k < pressures.size(); ++k) found.add(pressures[k], levels[k][column]);
    return found;
  }
};

/// A file's variables, at the experiment's start and on the model's grid.
class Reanalysis {
 public:
  Reanalysis(const std::filesystem::path& path, const Request& request, const Grid& grid, const Services& services)
      : path_(path.string()), file_(NetcdfSlabs::open(path)), request_(request), grid_(grid), services_(services) {}

  bool is_named(const Quantity& quantity) const { return request_.variables.contains(quantity.key); }

  std::optional<CfVariable> find(const Quantity& quantity) const {
    if (const auto given = request_.variables.find(quantity.key); given != request_.variables.end()) {
      const CfVariable variable(file_, given->second, request_.labels);
      if (suits(variable, quantity)) return variable;
      throw InputError(fmt::format("{} cannot be {}, which must {}.", variable.title(), quantity.key,
                                   quantity.has_levels ? "be on two or more pressure levels" : "have no levels"));
    }
    for (std::string_view rest = quantity.names; !rest.empty();) {
      const std::string word(rest.substr(0, rest.find(' ')));
      rest.remove_prefix(std::min(word.size() + 1, rest.size()));
      const std::optional<std::string> name = find_cf_variable(*file_, {word});
      if (!name) continue;
      if (const CfVariable variable(file_, *name, request_.labels); suits(variable, quantity)) return variable;
    }
    return std::nullopt;
  }

  CfVariable require(const Quantity& quantity, std::string_view otherwise = "") const {
    if (const std::optional<CfVariable> variable = find(quantity)) return *variable;
    const std::string_view names = quantity.names;
    throw InputError(fmt::format("{} has no {}{}. Name it with 'variables: {{{}: NAME}}'{}.", path_,
                                 names.substr(0, names.find(' ')), quantity.has_levels ? " on pressure levels" : "",
                                 quantity.key, otherwise));
  }

  Sampled sample(const CfVariable& variable, const Quantity& quantity) const {
    if (grid_.columns() == 0) return glance(variable, quantity);
    const RemapWeights weights = weights_of(variable);
    Sampled sampled{variable.title(), variable.pressures(), {}};
    for (std::size_t k = 0; k < variable.levels(); ++k) {
      sampled.levels.push_back(weights.apply(read(variable, quantity, k)));
    }
    return sampled;
  }

  std::pair<Sampled, Sampled> sample_wind() const {
    const CfVariable east = require(eastward_wind), north = require(northward_wind);
    if (east.longitudes() != north.longitudes() || east.latitudes() != north.latitudes() ||
        east.pressures() != north.pressures()) {
      throw InputError(fmt::format("{} and '{}' are on different points. Interpolate them to one grid.", east.title(),
                                   north.name()));
    }
    if (grid_.columns() == 0) return {glance(east, eastward_wind), glance(north, northward_wind)};
    const RemapWeights weights = weights_of(east);
    const VectorWeights turning(weights, cells_of(east), grid_);
    Sampled u{east.title(), east.pressures(), {}}, v{north.title(), north.pressures(), {}};
    for (std::size_t k = 0; k < east.levels(); ++k) {
      auto wind = turning.apply(read(east, eastward_wind, k), read(north, northward_wind, k));
      u.levels.push_back(std::move(wind.east));
      v.levels.push_back(std::move(wind.north));
    }
    return {u, v};
  }

  /// The only record, or the one of the start.
  std::size_t record_of(const CfVariable& variable) const {
    if (variable.records() == 1) return 0;
    const Date start = services_.get<Clock>().start();
    const auto& spans = variable.times().spans;
    const auto found = std::ranges::find_if(
        spans, [&](const auto& span) { return span.begin == start || (span.begin < start && start < span.end); });
    if (found != spans.end()) return found - spans.begin();
    const std::string range =
        spans.empty() ? ""
                      : fmt::format(", from {} to {}", to_string(spans.front().begin), to_string(spans.back().end));
    throw InputError(fmt::format("{} has {} records{}, but none for {}. Set 'start' to the date of one.",
                                 variable.title(), variable.records(), range, to_string(start)));
  }

 private:
  static bool suits(const CfVariable& variable, const Quantity& quantity) {
    return quantity.has_levels ? variable.pressures().size() > 1 : variable.levels() == 1;
  }

  /// With no column to fill, all that is left is to find faults: in the unit, the date and the lowest level.
  Sampled glance(const CfVariable& variable, const Quantity& quantity) const {
    variable.conversion_to(quantity.unit, services_.get<Planet>().gravity);
    record_of(variable);
    if (variable.points() * variable.levels() <= most_checked_values) read(variable, quantity, variable.levels() - 1);
    return {};
  }

  /// Interpolation would alias a finer file, and cell means would leave the steps of a coarser one.
  RemapWeights weights_of(const CfVariable& variable) const {
    const auto* cells = services_.find<Cells>();
    const bool averages = cells != nullptr && !cells->empty() &&
                          variable.points() > 4 * static_cast<std::size_t>(grid_.space->global_size);
    return {cells_of(variable), grid_, averages ? *cells : Cells{},
            averages ? RemapMethod::conservative : RemapMethod::bilinear};
  }

  std::vector<double> read(const CfVariable& variable, const Quantity& quantity, std::size_t level) const {
    const Conversion convert = variable.conversion_to(quantity.unit, services_.get<Planet>().gravity);
    std::vector<double> values = variable.read(record_of(variable), level);
    for (double& value : values) {
      value = convert(value);
      if (std::isnan(value) || (value > quantity.lowest && value < quantity.highest)) continue;
      throw InputError(fmt::format(
          "{} comes to {:g} {}, outside {:g} to {:g}. If its unit is not '{}', give "
          "'units: {{{}: UNIT}}'.",
          variable.title(), value, quantity.unit, quantity.lowest, quantity.highest, variable.unit(), variable.name()));
    }
    return values;
  }

  std::string path_;
  std::shared_ptr<const NetcdfSlabs> file_;
  const Request& request_;
  const Grid& grid_;
  const Services& services_;
};

/// What ties pressure to height: heights on the levels, or else the pressure at one height.
struct Anchor {
  Sampled heights, pressure;

  explicit Anchor(const Reanalysis& file) {
    // What the user has named comes before what is merely found.
    const bool names_ground = file.is_named(surface_pressure) || file.is_named(orography);
    const bool names_other = names_ground || file.is_named(sea_level_pressure);
    if (file.is_named(height) || (!names_other && file.find(height))) {
      heights = file.sample(file.require(height), height);
    } else if (names_ground || (!names_other && file.find(surface_pressure) && file.find(orography))) {
      pressure = file.sample(file.require(surface_pressure), surface_pressure);
      heights = file.sample(file.require(orography), orography);
    } else if (const auto at_sea_level = file.find(sea_level_pressure)) {
      pressure = file.sample(*at_sea_level, sea_level_pressure);
    } else {
      file.require(height, "; or else name ps and orog, or psl, so that the surface pressure can be found");
    }
  }

  std::vector<Sounding::Mark> marks(Index column, double ground, double gravity) const {
    if (!pressure.levels.empty()) {
      const double geopotential = heights.levels.empty() ? 0 : gravity * heights.levels[0][column];
      if (std::isnan(geopotential + pressure.levels[0][column])) return {};
      return {{pressure.levels[0][column], geopotential, 1}};
    }
    // Levels count by their mass. Those in the ground are extrapolated, so they fade out towards it.
    constexpr double fading_height = 1000;  // [m]
    const Profile known = heights.profile(column);
    std::vector<Sounding::Mark> found;
    for (std::size_t k = 0, last = known.values.size() - 1; k < known.values.size(); ++k) {
      const double mass = known.pressures[std::min(k + 1, last)] - (k > 0 ? known.pressures[k - 1] : 0);
      const double trust = std::clamp((known.values[k] - ground / gravity) / fading_height, 1e-6, 1.0);
      found.push_back({known.pressures[k], gravity * known.values[k], mass * trust});
    }
    return found;
  }
};

/// Some reanalyses give humidity only up to 300 hPa, and the stratosphere would keep that much for years. So on the
/// temperature's further levels it falls with the cube of pressure, as it does through the troposphere.
Profile dried_aloft(const Profile& vapor, const std::vector<double>& pressures) {
  if (vapor.values.empty()) return vapor;
  const double top = vapor.pressures.front();
  Profile whole;
  for (const double pressure : pressures) {
    if (pressure < top) whole.add(pressure, vapor.values.front() * std::pow(pressure / top, 3));
  }
  for (std::size_t k = 0; k < vapor.values.size(); ++k) whole.add(vapor.pressures[k], vapor.values[k]);
  return whole;
}

void fill_from(const Reanalysis& file, bool moist, const Grid& grid, const Services& services, InitialColumns& air) {
  constexpr double greatest_misfit = 1000;  // [m]; a real one is a few metres.
  const auto& planet = services.get<Planet>();
  const Sampled warmth =
      file.sample(file.require(temperature, "; or if it is a checkpoint, end its name in .h5"), temperature);
  const auto [east, north] = file.sample_wind();
  const Sampled humidity =
      moist ? file.sample(file.require(specific_humidity, ", or start dry with 'moist: false'"), specific_humidity)
            : Sampled{};
  const Anchor anchor(file);
  const std::string& anchor_title = (anchor.pressure.levels.empty() ? anchor.heights : anchor.pressure).title;

  for (Index column = 0; column < grid.columns(); ++column) {
    const double ground = air.surface_geopotential[column];
    Sounding sounding{warmth.profile(column),
                      east.profile(column),
                      north.profile(column),
                      dried_aloft(humidity.profile(column), warmth.pressures),
                      {},
                      anchor.marks(column, ground, planet.gravity)};
    const auto require = [&](bool is_present, const std::string& title) {
      if (is_present) return;
      throw InputError(fmt::format("{} has no value at latitude {:.1f}, longitude {:.1f}. Give a file that covers it.",
                                   title, grid.latitude[column] * 180 / std::numbers::pi,
                                   grid.longitude[column] * 180 / std::numbers::pi));
    };
    require(!sounding.temperature.values.empty(), warmth.title);
    require(!sounding.eastward_wind.values.empty(), east.title);
    require(!moist || !sounding.humidity_mixing_ratio.values.empty(), humidity.title);
    require(!sounding.marks.empty(), anchor_title);
    for (double& q : sounding.humidity_mixing_ratio.values) q = std::max(q, 0.0) / (1 - q);

    const SurfaceFit surface = fit_surface(sounding, ground, planet);
    if (surface.misfit > greatest_misfit) {
      throw InputError(
          fmt::format("{} does not fit the temperatures. Check the planet's constants, and correct any "
                      "wrong label with 'units: {{NAME: UNIT}}'.",
                      anchor_title));
    }
    if (const double ratio = surface.pressure / planet.surface_pressure; ratio < 0.02 || ratio > 20) {
      throw InputError(
          fmt::format("{} gives a surface pressure of {:.4g} hPa, but planet.surface_pressure is {:g} hPa. "
                      "Set that, or correct the label of the file's pressures with 'units: {{NAME: UNIT}}'.",
                      anchor_title, surface.pressure / 100, planet.surface_pressure / 100));
    }
    put_on_levels(sounding, surface.pressure, planet, services.get<HybridLevels>(), column, air);
  }
}

std::map<std::string, std::string> read_variables(Options& options) {
  const Setting* given = options.setting("variables").help("The file's names, as {ta: T, ua: U}").optional();
  if (given == nullptr) return {};
  Options names("initial.variables", *given, options.faults());
  std::map<std::string, std::string> variables;
  for (const Quantity& quantity : quantities) {
    if (const auto name = names.text(quantity.key).help("Its name in the file").optional())
      variables[quantity.key] = *name;
  }
  names.finish();
  return variables;
}

}  // namespace

InitialFiles::Air read_reanalysis(const NamedFile& file, Options& options, bool moist, const Services& services) {
  const Request request{read_variables(options), read_cf_labels(options), moist};
  if (request.labels.units.contains("")) options.fault("units", "say which variables it is for, as in {T: K}.");
  file.check_with(services, [request, &services](const std::filesystem::path& path) {
    const Grid nowhere{.space = std::make_shared<Space>()};
    InitialColumns none;
    fill_from(Reanalysis(path, request, nowhere, services), request.moist, nowhere, services, none);
  });

  return [file, request, &services](const Grid& grid, const std::vector<double>* ground,
                                    const std::vector<Tracer>& tracers) {
    InitialColumns air = blank_air(grid, services.get<HybridLevels>().layers(), ground, tracers);
    grid.ranks().together([&] {
      file.with([&](const std::filesystem::path& path) {
        fill_from(Reanalysis(path, request, grid, services), request.moist, grid, services, air);
      });
    });
    return air;
  };
}

}  // namespace ferrel::detail
