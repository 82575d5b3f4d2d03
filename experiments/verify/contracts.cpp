// What a component promises to the others. All of it is measured in f64, so that rounding hides nothing.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

#include "components/common/fields.hpp"
#include "components/common/thermodynamics.hpp"
#include "experiments/verify/checks.hpp"
#include "framework/settings/units.hpp"

namespace ferrel::detail::verify {
namespace {

/// [W m-2]: a hundredth of the imbalance that warms the Earth's climate.
constexpr double least_flux = 0.01;

const Record& in_double(Trial& trial) { return trial.plain(Precision::f64); }

const Call& first_run(const Record& record) {
  return *std::ranges::find(record.calls, Call::Method::run, &Call::method);
}

const Sample* find_sample(const Call& call, const FieldKind& kind, Verb verb) {
  const auto found = std::ranges::find_if(
      call.samples, [&](const Sample& sample) { return sample.name == kind.name && sample.verb == verb; });
  return found == call.samples.end() ? nullptr : &*found;
}

std::string place_of(const Grid& grid, Index column) {
  constexpr double degrees = 180 / std::numbers::pi;
  return fmt::format("at {:.1f}{} {:.1f}E", std::abs(grid.latitude[column]) * degrees,
                     grid.latitude[column] < 0 ? 'S' : 'N', grid.longitude[column] * degrees);
}

/// A field of the role, which the subject must write with so many rows.
std::vector<double> required(const Call& call, const FieldKind& kind, const Grid& grid, Index rows = 1) {
  std::vector<double> values = written(call, kind);
  if (std::ssize(values) == rows * grid.columns()) return values;
  throw RunError(
      fmt::format("{} is not written on the levels that its role gives it. Declare it as fields.hpp does.", kind.name));
}

/// Water's bound carries as much latent heat as energy's, and dry air may drift by a millionth in a year. A core that
/// restores its energy declares that as a flux, so it may show either no change or no residual.
Finding budgets(Trial& trial) {
  const Host& host = trial.host();
  std::string residuals;
  for (const BudgetReport& budget : in_double(trial).budgets) {
    const auto line = std::ranges::find(budget.lines, host.name, &BudgetLine::component);
    if (line == budget.lines.end()) continue;
    const double bound = budget.name == "energy"  ? least_flux
                         : budget.name == "water" ? least_flux / Thermodynamics<double>::triple_latent_heat
                                                  : 1e-6 * 1e4 / (365 * 86400.0);  // of the Earth's 1e4 kg m-2
    const bool is_kept = host.type.role.supplies_grid && std::abs(line->change) < std::abs(line->residual);
    const double error = is_kept ? line->change : line->residual;
    if (!(std::abs(error) <= bound)) {
      return failed(
          fmt::format("{} changes by {:.3g} {}, of which declared fluxes explain {:.3g}; they may differ by {:.1g}. "
                      "Conserve it, or declare its source with budget_flux.",
                      budget.name, line->change, budget.unit, line->change - line->residual, bound));
    }
    residuals += fmt::format("{} {} {:.1g} {}", residuals.empty() ? "closed to" : ",", budget.name, std::abs(error),
                             budget.unit);
  }
  return passed(residuals.empty() ? "it changes no air, and declares no flux or store" : residuals);
}

Finding mass(Trial& trial) {
  using namespace fields;
  for (const Sample& sample : first_run(in_double(trial)).samples) {
    for (const FieldKind& kind : {dry_air_mass, air_pressure, air_pressure_at_faces, surface_air_pressure}) {
      if (sample.name == kind.name && (sample.verb == Verb::updates || sample.verb == Verb::tendency_of))
        return failed(fmt::format("it declares a change to {}, which is the core's alone. Import it.", kind.name));
    }
  }
  return passed("it leaves dry mass and pressure to the core");
}

Finding grid(Trial& trial) {
  const Grid& grid = in_double(trial).grid;
  std::vector<Index> indices = grid.space->global_index, expected(grid.space->global_size);
  std::ranges::sort(indices);
  std::iota(expected.begin(), expected.end(), 0);
  if (indices != expected) return failed("the global indices are not 0 to global_size - 1. List each column once.");
  for (Index i = 0; i < grid.columns(); ++i) {
    constexpr double pi = std::numbers::pi;
    if (grid.area.at(i) > 0 && std::abs(grid.latitude.at(i)) <= pi / 2 && grid.longitude.at(i) >= 0 &&
        grid.longitude[i] < 2 * pi)
      continue;
    return failed(fmt::format(
        "column {} has area {:g}, latitude {:g} and longitude {:g}. Give m2 and radians, with longitudes in [0, 2 pi).",
        i, grid.area[i], grid.latitude[i], grid.longitude.at(i)));
  }
  const double part = std::accumulate(grid.area.begin(), grid.area.end(), 0.0) / trial.host().planet.area();
  if (std::abs(part - 1) > 16 * static_cast<double>(grid.columns()) * std::numeric_limits<double>::epsilon())
    return failed(fmt::format("the areas add up to {:.15g} of the planet's. Scale them to Planet::area().", part));
  return passed("each column is there once, and the areas add up to the planet's");
}

/// Any sensible quadrature of a layer's thickness, (R T_v / g) times the integral of dp / p, lies between the midpoint
/// and the trapezoid rules. The slack leaves room for a core that is not hydrostatic, and is a tenth of what vapour
/// does.
Finding hydrostatics(Trial& trial) {
  constexpr double slack = 1e-3;
  const auto air = Thermodynamics<double>::of(trial.host().planet);
  const Grid& grid = in_double(trial).grid;
  const Index columns = grid.columns();
  for (const Call& call : in_double(trial).calls) {
    if (call.method == Call::Method::initialize) continue;
    using namespace fields;
    const std::vector<double> temperature = written(call, air_temperature);
    const Index levels = std::ssize(temperature) / columns;
    const auto field = [&](const FieldKind& kind) {
      return required(call, kind, grid, kind.levels == Levels::none ? 1 : levels + (kind.levels == Levels::faces));
    };
    const std::vector<double> vapor = field(humidity_mixing_ratio), dry_mass = field(dry_air_mass),
                              pressure = field(air_pressure), face_pressure = field(air_pressure_at_faces),
                              height = field(geopotential_height), face_height = field(geopotential_height_at_faces),
                              ground_pressure = field(surface_air_pressure), ground = field(surface_geopotential);
    for (Index i = 0; i < levels * columns; ++i) {
      const Index below = i + columns, column = i % columns;
      const bool is_lowest = below >= levels * columns;
      const double upper = face_pressure[i], lower = face_pressure[below];
      const double weight = air.gravity * dry_mass[i] * (1 + vapor[i]);
      const double thickness = face_height[i] - face_height[below];
      const double scale_height =
          air.dry_gas_constant * air.virtual_temperature(temperature[i], vapor[i]) / air.gravity;
      const double thinnest = scale_height * (lower - upper) * 2 / (upper + lower);
      const double thickest = scale_height * (lower - upper) * (1 / upper + 1 / lower) / 2;
      const std::pair<bool, const char*> rules[] = {
          {upper < pressure[i] && pressure[i] < lower,
           "air_pressure must lie between its faces, with level 0 at the top"},
          {std::abs(lower - upper - weight) <= slack * weight,
           "air_pressure_at_faces must rise by the weight of a layer's dry air and vapour"},
          {face_height[below] < height[i] && height[i] < face_height[i],
           "geopotential_height must lie between its faces"},
          {thickness >= (1 - slack) * thinnest && thickness <= (1 + slack) * thickest,
           "geopotential_height_at_faces must follow from the pressures and the virtual temperature"},
          {!is_lowest || std::abs(ground_pressure[column] - lower) <= slack * weight,
           "surface_air_pressure must be that of the lowest face"},
          {!is_lowest || std::abs(ground[column] / air.gravity - face_height[below]) <= slack * thickness,
           "the lowest face must lie at the surface_geopotential"}};
      for (const auto& [holds, rule] : rules) {
        if (holds) continue;
        return failed(fmt::format("{}, which fails {}, {}, level {} of {}. Diagnose these last in run and cold_start.",
                                  rule, call.when(), place_of(grid, column), i / columns + 1, levels));
      }
    }
  }
  return passed("pressures and heights agree with the masses and temperatures");
}

/// The forcing is of the planet's size, so one step moves it little. The bounds lie halfway to none and to twice.
Finding forcing(Trial& trial) {
  const Record unforced = trial.run({.precision = Precision::f64, .experiment = trial.host().unforced()});
  using namespace fields;
  for (const FieldKind& kind : {air_temperature, humidity_mixing_ratio, eastward_wind, northward_wind}) {
    const Sample* with = find_sample(first_run(in_double(trial)), kind, Verb::owns);
    const Sample* without = find_sample(first_run(unforced), kind, Verb::owns);
    if (with == nullptr) return failed(fmt::format("it does not own {}. Declare that with owns.", kind.name));
    double given = 0, kept = 0;
    for (std::size_t i = 0; i < with->before.size(); ++i) {
      const double push = with->before[i] - without->before[i];
      given += push * push;
      kept += push * (with->after[i] - without->after[i]);
    }
    if (std::abs(kept - given) <= 0.5 * given) continue;
    return failed(
        fmt::format("{:.2g} of a change to {} is left after step 1. Take what others did to the fields into the core's "
                    "state, once.",
                    kept / given, kind.name));
  }
  return passed("changes to temperature, vapour and winds outlast a step");
}

struct Fluxes {
  Fluxes(const Call& call, const Grid& grid)
      : incoming(required(call, fields::toa_incoming_shortwave_flux, grid)),
        reflected(required(call, fields::toa_outgoing_shortwave_flux, grid)),
        outgoing(required(call, fields::toa_outgoing_longwave_flux, grid)),
        sun_down(required(call, fields::surface_downwelling_shortwave_flux_in_air, grid)),
        sun_up(required(call, fields::surface_upwelling_shortwave_flux_in_air, grid)),
        heat_down(required(call, fields::surface_downwelling_longwave_flux_in_air, grid)),
        heat_up(required(call, fields::surface_upwelling_longwave_flux_in_air, grid)) {}

  std::vector<double> incoming, reflected, outgoing;         // at the top
  std::vector<double> sun_down, sun_up, heat_down, heat_up;  // at the surface
};

/// [W m-2] of each column, whichever way the subject gives it.
std::vector<double> heating_of(const Call& call, Index columns) {
  const Sample* rate = find_sample(call, fields::air_temperature, Verb::tendency_of);
  const Sample* update = find_sample(call, fields::air_temperature, Verb::updates);
  std::vector<double> heating(columns);
  if (const auto to_flux = rate != nullptr ? conversion(rate->unit, "W m-2") : std::nullopt) {
    for (Index i = 0; i < std::ssize(rate->after); ++i) heating[i % columns] += (*to_flux)(rate->after[i]);
    return heating;
  }
  const Sample* sample = rate != nullptr ? rate : update;
  if (sample == nullptr || sample->after.size() != call.heat_capacity.size())
    throw RunError("the heating is not on the model's layers. Give it by tendency_of, in W m-2.");
  const double scale = rate != nullptr ? conversion(rate->unit, "K s-1").value().scale : 1 / call.seconds;
  for (Index i = 0; i < std::ssize(sample->after); ++i) {
    const double warming = scale * (sample->after[i] - (rate != nullptr ? 0 : sample->before[i]));
    heating[i % columns] += call.heat_capacity[i] * warming;
  }
  return heating;
}

Finding heating(Trial& trial) {
  const Grid& grid = in_double(trial).grid;
  for (const Call& call : in_double(trial).calls) {
    if (!call.is_stepping()) continue;
    const Fluxes flux(call, grid);
    const std::vector<double> air = heating_of(call, grid.columns());
    const std::vector<double> share = required(call, fields::surface_downward_heat_flux, grid);
    for (Index i = 0; i < grid.columns(); ++i) {
      const double top = flux.incoming[i] - flux.reflected[i] - flux.outgoing[i];
      const double surface = flux.sun_down[i] - flux.sun_up[i] + flux.heat_down[i] - flux.heat_up[i];
      if (!(std::abs(air[i] - (top - surface)) <= least_flux)) {
        return failed(fmt::format(
            "the air gains {:.2f} W m-2 {}, {}, but the fluxes converge by {:.2f}. Heat each layer by the net flux "
            "into it.",
            air[i], call.when(), place_of(grid, i), top - surface));
      }
      if (!(std::abs(share[i] - surface) <= least_flux)) {
        return failed(
            fmt::format("its share of surface_downward_heat_flux is {:.2f} W m-2 {}, {}. Give the net flux, {:.2f}.",
                        share[i], call.when(), place_of(grid, i), surface));
      }
    }
  }
  return passed("the air gains what the fluxes converge by, and the surface its net flux");
}

Finding signs(Trial& trial) {
  const Grid& grid = in_double(trial).grid;
  for (const Call& call : in_double(trial).calls) {
    if (!call.is_stepping()) continue;
    const Fluxes flux(call, grid);
    for (Index i = 0; i < grid.columns(); ++i) {
      const std::pair<double, const char*> amounts[] = {
          {flux.incoming[i], "toa_incoming_shortwave_flux"},
          {flux.reflected[i], "toa_outgoing_shortwave_flux"},
          {flux.outgoing[i], "toa_outgoing_longwave_flux"},
          {flux.sun_down[i], "surface_downwelling_shortwave_flux_in_air"},
          {flux.sun_up[i], "surface_upwelling_shortwave_flux_in_air"},
          {flux.heat_down[i], "surface_downwelling_longwave_flux_in_air"},
          {flux.heat_up[i], "surface_upwelling_longwave_flux_in_air"},
          {flux.sun_down[i] - flux.sun_up[i], "the sunlight that the surface absorbs"},
          {flux.incoming[i] - flux.reflected[i] - flux.sun_down[i] + flux.sun_up[i],
           "the sunlight that the air absorbs"}};
      for (const auto& [amount, name] : amounts) {
        if (amount >= -least_flux) continue;
        return failed(fmt::format("{} is {:.3g} W m-2 {}, {}. A flux is positive in the direction that its name gives.",
                                  name, amount, call.when(), place_of(grid, i)));
      }
    }
  }
  return passed("no flux is negative, and neither air nor surface gives out sunlight");
}

/// However it is averaged in time, a sphere catches a quarter of the sun's flux. A sun that does not set gives it more.
Finding night(Trial& trial) {
  constexpr Index columns_of_a_globe = 50;
  constexpr double quadrature_error = 0.05;
  const Planet& planet = trial.host().planet;
  const double least = (1 - quadrature_error) * planet.solar_constant / 4 / std::pow(1 + planet.eccentricity, 2);
  const double most = (1 + quadrature_error) * planet.solar_constant / 4 / std::pow(1 - planet.eccentricity, 2);
  const Grid& grid = in_double(trial).grid;
  const bool is_globe = grid.columns() >= columns_of_a_globe;
  bool has_night = false;
  for (const Call& call : in_double(trial).calls) {
    if (!call.is_stepping()) continue;
    const Fluxes flux(call, grid);
    for (Index i = 0; i < grid.columns(); ++i) {
      if (flux.incoming[i] != 0) continue;
      has_night = true;
      if (const double light = std::max({flux.reflected[i], flux.sun_down[i], flux.sun_up[i]}); light > least_flux) {
        return failed(
            fmt::format("there is {:.3g} W m-2 of sunlight {}, {}, where none comes in. Set it to 0 at night.", light,
                        call.when(), place_of(grid, i)));
      }
    }
    const double mean =
        std::inner_product(grid.area.begin(), grid.area.end(), flux.incoming.begin(), 0.0) / planet.area();
    if (is_globe && !(mean >= least && mean <= most)) {
      return failed(
          fmt::format("the planet catches {:.0f} W m-2 {}, not {:.0f} to {:.0f}. Take the solar constant from the "
                      "Planet, and let the sun set.",
                      mean, call.when(), least, most));
    }
  }
  if (!is_globe && !has_night) return not_run("there are too few columns to find the night. Use a global core.");
  return passed(fmt::format("{}{}", has_night ? "no sunlight where none comes in" : "no column is dark",
                            is_globe ? ", and the planet catches a quarter of the sun's flux" : ""));
}

/// Each run is made again with more heat and all else the same, so the air has no say. Some columns may cool: ice that
/// melts away leaves colder water.
Finding response(Trial& trial) {
  constexpr double more = 100;           // [W m-2]
  constexpr double least_change = 1e-9;  // [K]
  const Record& plain = in_double(trial);
  const Sample* flux = find_sample(first_run(plain), fields::surface_downward_heat_flux, Verb::imports);
  if (flux == nullptr) return passed("it imports no surface_downward_heat_flux to respond to");
  const double added = conversion("W m-2", flux->unit).value()(more);
  std::vector<Call> calls = plain.calls;
  for (Call& call : calls) {
    for (double& value : call.samples[flux - first_run(plain).samples.data()].before) value += added;
  }
  const Record heated = trial.run({.precision = Precision::f64, .watch = {.replay = &calls}});

  double most = 0, least = 0;
  Index warmed = 0, cooled = 0;
  for (std::size_t call = 0; call < calls.size(); ++call) {
    if (!calls[call].is_stepping()) continue;
    const std::vector<double> usual = required(calls[call], fields::surface_temperature, plain.grid);
    const std::vector<double> warmer = required(heated.calls[call], fields::surface_temperature, plain.grid);
    for (Index i = 0; i < plain.grid.columns(); ++i) {
      const double warming = warmer[i] - usual[i];
      most = std::max(most, warming);
      least = std::min(least, warming);
      warmed += warming > least_change ? 1 : 0;
      cooled += warming < -least_change ? 1 : 0;
    }
  }
  if (warmed > cooled) return passed(fmt::format("{:g} W m-2 more warm it, by up to {:.2g} K", more, most));
  if (cooled > 0) {
    return failed(fmt::format("{:g} W m-2 more cool it, by up to {:.2g} K. The heat flux is positive into the surface.",
                              more, -least));
  }
  return failed(
      fmt::format("{:g} W m-2 more warm it nowhere. Use the heat flux, or do not import it; if the surface "
                  "forms slowly, give a longer duration.",
                  more));
}

}  // namespace

std::vector<Check> contracts(const Host& host) {
  std::vector<Check> checks{{"budgets", budgets}};
  if (host.is_box) return checks;
  const Role& role = host.type.role;
  checks.push_back(role.supplies_grid ? Check{"grid", grid} : Check{"mass", mass});
  if (role.name == "dynamics")
    checks.insert(checks.end(), {{"hydrostatics", hydrostatics}, {"forcing", forcing, true}});
  if (role.name == "radiation") checks.insert(checks.end(), {{"heating", heating}, {"signs", signs}, {"night", night}});
  if (host.is_surface) checks.push_back({"response", response, true});
  return checks;
}

}  // namespace ferrel::detail::verify
