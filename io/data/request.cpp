#include "io/data/request.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "components/common/fields.hpp"
#include "components/common/surface_fields.hpp"
#include "framework/component/box_core.hpp"
#include "framework/component/input_file.hpp"
#include "framework/settings/lists.hpp"
#include "framework/time/clock.hpp"

namespace ferrel::detail {
namespace {

/// The options as they were written.
struct Wording {
  std::vector<std::string> fields, variables;
  std::string file, time;
  CfLabels labels;
  std::vector<double> categories;
  std::optional<std::string> above;
};

/// Does work whose failure is a fault of `key`, and says whether it succeeded.
template <class Work>
bool attempt(Declarations& d, const char* key, const Work& work) {
  try {
    work();
    return true;
  } catch (const InputError& error) {
    d.fault(key, error.what());
    return false;
  }
}

/// Of a value or a list of them.
std::vector<std::string> words_of(Declarations& d, const char* key, const char* help) {
  const Setting* given = d.setting(key).help(help).optional();
  if (given == nullptr) return {};
  return read_texts(d, key, *given, "a value, or a list of values in brackets");
}

Wording read_options(Declarations& d, DataRequest& request) {
  Wording words;
  const std::string field = d.text("field").help("A field's name or short name, a gas's formula, or wind").required();
  if (field == "wind") {
    words.fields = {"ua", "va"};
  } else if (!field.empty()) {
    words.fields = {field};
  } else if (d.has("field")) {
    d.fault("field", "needs the name of a field.");
  }
  words.file = d.text("file").help("A NetCDF file beside the experiment or in the data folder").required();
  words.variables = words_of(d, "variable", "Its name in the file; for wind, a list of two");
  words.labels = read_cf_labels(d);
  words.labels.calendar = d.text("calendar").help("In place of the file's").optional().value_or("");
  words.time =
      d.text("time").help("auto, series, climatology, or a date whose values hold throughout").or_default("auto");
  const std::string remap = d.choice("remap", {"auto", "conservative", "bilinear", "nearest"})
                                .help("auto is conservative from a finer grid, else bilinear")
                                .or_default("auto");
  if (remap == "conservative") request.method = RemapMethod::conservative;
  if (remap == "bilinear") request.method = RemapMethod::bilinear;
  if (remap == "nearest") request.method = RemapMethod::nearest;
  for (const std::string& word : words_of(d, "categories", "The field is the share of the area that has these values"))
    attempt(d, "categories", [&] { words.categories.push_back(parse_quantity(word, "1")); });
  words.above = d.text("above").help("The field is the share of the area above this value").optional();
  if (words.above && d.has("categories")) d.fault("above", "goes with no 'categories'. Remove one of the two.");

  const std::string use = d.choice("use", {"set", "tendency", "nudge"})
                              .help("The data are the field, its rate of change, or what it relaxes to")
                              .or_default("set");
  request.use = use == "set" ? DataUse::set : use == "nudge" ? DataUse::nudge : DataUse::tendency;
  auto timescale = d.duration("timescale");
  timescale.help("Of nudging").positive();
  request.timescale =
      seconds(request.use == DataUse::nudge ? timescale.required() : timescale.optional().value_or(Duration{0}));
  if (request.use != DataUse::nudge && d.has("timescale")) d.fault("timescale", "has no effect without 'use: nudge'.");
  if (request.use == DataUse::tendency && (words.above || d.has("categories")))
    d.fault("use", "'categories' and 'above' give a fraction, which is no rate.");
  return words;
}

bool have_same_points(const CfVariable& a, const CfVariable& b) {
  return a.longitudes() == b.longitudes() && a.latitudes() == b.latitudes();
}

/// A hundredfold slip puts the lowest level far below the ground, or the ground in the stratosphere.
void check_pressures(const CfVariable& variable, const CfLabels& labels, const Planet& planet) {
  if (variable.pressures().empty() || labels.units.contains(variable.level_name())) return;
  const double depth = variable.pressures().back() / planet.surface_pressure;
  if (depth < 20 && (depth < 0.008 || depth > 0.011)) return;
  throw InputError(
      fmt::format("the lowest level of {} is at {:g} Pa, which looks like a slip between Pa and hPa. State "
                  "the levels' unit, as in 'units: {{{}: {}}}'.",
                  variable.title(), variable.pressures().back(), variable.level_name(), depth < 1 ? "hPa" : "Pa"));
}

/// One field's file is made by a command of ours, so its absence names that command.
InputFile find_file(const Wording& words, const Declarations& d) {
  try {
    return find_input_file(words.file, d.where("file"), d.services());
  } catch (const InputError& error) {
    if (words.fields.front() != fields::ocean_heat_flux_convergence.name) throw;
    throw InputError(fmt::format("{} Make it from a run of earth: ferrel qflux RUN {}", error.what(), words.file));
  }
}

void check_surface_pressure(const DataSources& sources, const CfVariable& ground, const CfLabels& labels,
                            const Planet& planet) {
  if (labels.units.contains(ground.name())) return;
  double greatest = 0;
  for (const double value : ground.read()) greatest = std::fmax(greatest, sources.to_pascals(value));
  if (greatest > planet.surface_pressure / 20 && greatest < planet.surface_pressure * 20) return;
  throw InputError(fmt::format("the surface pressure {} reaches {:g} Pa, and the planet's is {:g} Pa. {}",
                               ground.title(), greatest, planet.surface_pressure,
                               ground.how_to_relabel(greatest < planet.surface_pressure ? "hPa" : "Pa")));
}

/// CESM stamps a month's mean with the first moment of the next, which only its time bounds tell from the usual way.
void warn_of_late_stamps(const NetcdfSlabs& file, const CfVariable& variable, Declarations& d) {
  const std::vector<CfTimes::Span>& spans = variable.times().spans;
  if (spans.empty() || spans.size() % 12 != 0) return;
  const int year = spans[0].begin.year;
  if (spans[0].begin != Date{year, 2, 1} || spans[0].end != Date{year, 3, 1}) return;
  const auto has_time_bounds = [&](const std::string& name) {
    return file.has(name) && file.attribute(name, "units").find(" since ") != std::string::npos &&
           file.has(file.attribute(name, "bounds"));
  };
  if (std::ranges::any_of(file.dimensions(variable.name()), has_time_bounds)) return;
  d.faults().warn(d.where("file"),
                  fmt::format("{} has no time bounds, and is read as months from February to January. If its first "
                              "record is January's, keep the bounds in the file, or apply 'cdo shifttime,-1month'.",
                              variable.title()));
}

DataSources open_sources(const Wording& words, DataRequest& request, Declarations& d) {
  const InputFile found = find_file(words, d);
  d.pin("file", Setting::scalar(found.pinned));
  const std::shared_ptr<const NetcdfSlabs> file = NetcdfSlabs::open(found.path);
  if (!words.variables.empty() && words.variables.size() != words.fields.size())
    throw InputError("'variable' takes one name, or for 'field: wind' a list of two: the eastward and the northward.");

  DataSources sources;
  for (std::size_t i = 0; i < words.fields.size(); ++i) {
    DataTarget& target = request.targets[i];
    CfVariable variable(
        file, words.variables.empty() ? choose_variable(*file, words.fields[i], target.name) : words.variables[i],
        words.labels);
    check_pressures(variable, words.labels, d.service<Planet>());
    Meaning meaning{request.use == DataUse::tendency, words.categories};
    if (words.above) attempt(d, "above", [&] { meaning.above = parse_quantity(*words.above, variable.unit()); });
    if (words.above && !meaning.above) return {};
    sources.parts.emplace_back(std::move(variable), std::move(meaning), target, d.service<Planet>());
  }
  const CfVariable &first = sources.variable(), &last = sources.parts.back().variable();
  if (sources.parts.size() == 2 && first.name() == last.name())
    throw InputError(
        fmt::format("the wind needs two variables, not {} twice. List them in 'variable'.", first.title()));
  if (!have_same_points(first, last) || first.levels() != last.levels() || first.pressures() != last.pressures() ||
      first.records() != last.records()) {
    throw InputError(
        fmt::format("'{}' and {} lie on different points or times. Put them on one grid.", first.name(), last.title()));
  }
  if (const auto& hybrid = first.hybrid()) {
    CfLabels labels = words.labels;
    labels.units.erase("");
    const CfVariable& ground = sources.surface_pressure.emplace(file, hybrid->surface_pressure, labels);
    sources.to_pascals = ground.conversion_to("Pa");
    if (!have_same_points(first, ground) || ground.levels() > 1 ||
        (ground.records() > 1 && ground.records() != first.records()))
      throw InputError(fmt::format("the surface pressure {} lies on other points or times than '{}'.", ground.title(),
                                   first.name()));
    check_surface_pressure(sources, ground, labels, d.service<Planet>());
  }
  warn_of_late_stamps(*file, first, d);
  return sources;
}

/// Gives the end of the run.
Duration set_timeline(const Wording& words, DataRequest& request, Declarations& d) {
  const auto& demand = d.service<Demand>();
  const CfVariable& variable = request.sources.variable();
  if (words.time != "auto" && words.time != "series" && words.time != "climatology") {
    if (words.time.find_first_of("0123456789") != 0) {
      throw InputError(fmt::format("'{}' is not auto, series, climatology or a date.{}", words.time,
                                   did_you_mean(words.time, {"auto", "series", "climatology"})));
    }
    request.frozen_at = demand.calendar.between(demand.start, demand.calendar.parse(words.time));
  }
  if (variable.records() == 1 && (words.time != "auto" || !words.labels.calendar.empty())) {
    d.faults().warn(
        d.where("time"),
        fmt::format("{} has one time, so it is constant; 'time' and 'calendar' have no effect.", variable.title()));
  }
  const bool repeats = words.time == "climatology" || (words.time != "series" && variable.times().is_climatology);
  try {
    request.timeline = Timeline(variable.times(), repeats, demand.calendar, demand.start);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", variable.title(), error.what()));
  }
  const Duration end =
      request.frozen_at.value_or(Clock(demand.calendar, demand.start, Duration{1}).after(demand.duration));
  if (end > request.timeline.end() || end < request.timeline.begin())
    throw InputError(request.lack_of(end, demand.calendar, demand.start));
  if (!request.frozen_at && request.timeline.begin() > Duration{0}) {
    d.faults().warn(d.where("file"),
                    request.lack_of(Duration{0}, demand.calendar, demand.start) + " As it is, only a restart can run.");
  }
  return end;
}

void check_records(const DataRequest& request, Duration end) {
  constexpr std::size_t most_values = std::size_t{1} << 24, least_cost_of_record = 1 << 12;
  const CfVariable& variable = request.sources.variable();
  const std::size_t most_records = std::min(
      variable.records(), most_values / std::max(least_cost_of_record, request.sources.rows() * variable.points()));
  std::set<std::size_t> checked;
  for (Duration time = request.frozen_at.value_or(Duration{0}); time <= end && checked.size() < most_records;) {
    const Timeline::Bracket bracket = request.timeline.at(time);
    for (const std::size_t record : {bracket.earlier, bracket.later}) {
      if (!checked.insert(record).second) continue;
      for (const DataSource& part : request.sources.parts) {
        std::vector<double> values = part.variable().read(record);
        part.convert(values, record);
      }
    }
    time = bracket.until;
  }
}

void check_places(const DataRequest& request, Declarations& d) {
  const CfVariable& variable = request.sources.variable();
  const DataTarget& target = request.targets.front();
  const auto* cells = d.services().find<Cells>();
  if (request.method == RemapMethod::conservative && (cells == nullptr || cells->empty()))
    d.fault("remap", "needs a grid with cells, which this core does not have. Use bilinear or nearest.");
  if (d.grid().space->global_size == 1 || target.levels == Levels::global) return;
  if (!covers_globe(variable) && request.use != DataUse::tendency) {
    d.faults().warn(
        d.where("file"),
        fmt::format("{} does not cover the globe. Its nearest values are used beyond its edges.", variable.title()));
  }
  const bool is_wind = target.name == fields::eastward_wind.name || target.name == fields::northward_wind.name;
  if (is_wind && request.targets.size() == 1 && !variable.longitudes().empty()) {
    d.faults().warn(
        d.where("field"),
        "One part of the wind is remapped as a scalar, which is wrong near the poles. 'field: wind' takes both.");
  }
}

}  // namespace

std::string DataRequest::lack_of(Duration time, const Calendar& calendar, const Date& start) const {
  const auto date = [&](Duration elapsed) { return to_string(calendar.add(start, elapsed)); };
  return fmt::format(
      "{} covers {} to {}, but the run needs it at {}. Change 'start' or 'duration', or give this entry "
      "'time: climatology' to repeat a year, or 'time: DATE' to hold one moment.",
      sources.variable().title(), date(timeline.begin()), date(timeline.end()), date(time));
}

DataRequest read_data_request(Declarations& d) {
  DataRequest request;
  const Wording words = read_options(d, request);
  if (d.services().find<BoxGrid>() != nullptr) {
    d.fault("type", "needs a planet, but the core is a box. Remove one.");
    return request;
  }
  for (const std::string& word : words.fields)
    request.targets.push_back(find_target(word, request.use == DataUse::set, d));
  if (request.targets.empty() || !d.has("file")) return request;
  if (!attempt(d, "file", [&] { request.sources = open_sources(words, request, d); }) || request.sources.parts.empty())
    return request;
  check_places(request, d);
  Duration end{0};
  if (attempt(d, "time", [&] { end = set_timeline(words, request, d); }))
    attempt(d, "file", [&] { check_records(request, end); });
  return request;
}

}  // namespace ferrel::detail
