#include "io/data/cf_axes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <sstream>

#include "framework/error.hpp"
#include "framework/grid/lat_lon_cells.hpp"
#include "io/data/cf_units.hpp"

namespace ferrel::detail {
namespace {

using Values = std::vector<double>;

enum class Direction { unknown, east, north, vertical, time };

bool is_among(const std::string& word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

/// CF conventions, sections 4.1 and 4.2.
Direction direction_of_degrees(std::string unit) {
  std::erase_if(unit, [](char letter) { return letter == ' ' || letter == '_'; });
  unit = lower_case(unit);
  if (is_among(unit, {"degreeseast", "degreeeast", "degreese", "degreee"})) return Direction::east;
  if (is_among(unit, {"degreesnorth", "degreenorth", "degreesn", "degreen"})) return Direction::north;
  return Direction::unknown;
}

/// Turns an axis round if it falls.
void put_in_order(CfAxis& axis, const std::string& name) {
  if (axis.values.front() > axis.values.back()) {
    std::ranges::reverse(axis.values);
    std::ranges::reverse(axis.places);
  }
  if (const auto bad = std::ranges::adjacent_find(axis.values, std::greater_equal()); bad != axis.values.end()) {
    throw InputError(fmt::format("its coordinate '{}' must rise or fall throughout, but has {:g} beside {:g}.", name,
                                 bad[0], bad[1]));
  }
}

class AxisFinder {
 public:
  AxisFinder(const NetcdfSlabs& file, const std::string& variable, const CfLabels& labels)
      : file_(file), variable_(variable), labels_(labels) {}

  CfAxes find() {
    const std::vector<std::string> dimensions = file_.dimensions(variable_);
    const std::vector<std::size_t> shape = file_.shape(variable_);
    for (std::size_t d = 0; d < shape.size(); ++d) {
      if (shape[d] == 0 || shape[d] > CfAxis::most_points) {
        throw InputError(fmt::format("its dimension '{}' has {} points, and must have from 1 to {}.", dimensions[d],
                                     shape[d], CfAxis::most_points));
      }
      if (shape[d] > 1) take(d, dimensions[d], shape[d]);
    }
    return axes_;
  }

 private:
  std::string attribute(const std::string& name, const char* key) const {
    return !name.empty() && file_.has(name) ? file_.attribute(name, key) : "";
  }
  std::string unit_of(const std::string& name) const {
    const auto given = labels_.units.find(name);
    return given != labels_.units.end() ? given->second : attribute(name, "units");
  }

  Direction direction_of(const std::string& name) const {
    const std::string unit = unit_of(name), standard_name = attribute(name, "standard_name");
    if (standard_name.starts_with("grid_") || standard_name.starts_with("projection_")) return Direction::unknown;
    if (const Direction found = direction_of_degrees(unit); found != Direction::unknown) return found;
    if (lower_case(unit).find(" since ") != std::string::npos) return Direction::time;
    if (is_among(lower_case(unit), {"month", "months", "year", "years"})) return Direction::time;
    if (conversion(standard_spelling(unit), "Pa") || !attribute(name, "formula_terms").empty())
      return Direction::vertical;
    for (const std::string& label : {standard_name, attribute(name, "axis"), attribute(name, "cartesian_axis"), name}) {
      const std::string word = lower_case(label);
      const bool is_letter_for_name = word.size() == 1 && label == name && !conversion(unit, "degree");
      if (is_letter_for_name) continue;
      if (is_among(word, {"x", "longitude", "lon", "longitudes", "lons"})) return Direction::east;
      if (is_among(word, {"y", "latitude", "lat", "latitudes", "lats"})) return Direction::north;
      if (is_among(word, {"t", "time", "valid_time", "month", "year"})) return Direction::time;
      if (is_among(word,
                   {"z", "air_pressure", "level", "levels", "lev", "plev", "pressure", "pressure_level", "pfull"}))
        return Direction::vertical;
    }
    return Direction::unknown;
  }

  /// The variable named as the dimension, or else one that lies along it alone and has a direction.
  std::string coordinate_of(const std::string& dimension) const {
    const auto lies_along = [&](const std::string& name) { return file_.dimensions(name) == std::vector{dimension}; };
    if (file_.has(dimension) && lies_along(dimension) && direction_of(dimension) != Direction::unknown)
      return dimension;
    std::string found;
    for (const std::string& name : file_.names()) {
      if (name == variable_ || !lies_along(name) || direction_of(name) == Direction::unknown) continue;
      if (!found.empty() && direction_of(name) != direction_of(found)) return "";
      if (found.empty()) found = name;
    }
    return found.empty() && direction_of(dimension) == Direction::time && !file_.has(dimension) ? dimension : found;
  }

  Values numbers(const std::string& name, std::size_t size) const {
    const std::vector<std::size_t> shape = file_.shape(name);
    if (std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies<double>()) != static_cast<double>(size))
      throw InputError(fmt::format("its coordinate '{}' should have {} values.", name, size));
    Values values = file_.numbers(name);
    if (!std::ranges::all_of(values, [](double value) { return std::abs(value) < 1e30; }))
      throw InputError(fmt::format("its coordinate '{}' has missing values.", name));
    return values;
  }

  /// Pairs in the file's order, from CF's `bounds` or GFDL's `edges`; none if it has neither.
  Values bounds_of(const std::string& name, std::size_t size) const {
    const std::string bounds = attribute(name, "bounds"), edges = attribute(name, "edges");
    if (!bounds.empty() && file_.has(bounds) && file_.shape(bounds) == std::vector<std::size_t>{size, 2})
      return numbers(bounds, 2 * size);
    if (edges.empty() || !file_.has(edges) || file_.shape(edges) != std::vector{size + 1}) return {};
    const Values values = numbers(edges, size + 1);
    Values pairs(2 * size);
    for (std::size_t i = 0; i < pairs.size(); ++i) pairs[i] = values[(i + 1) / 2];
    return pairs;
  }

  void take(std::size_t index, const std::string& dimension, std::size_t size) {
    const std::string name = coordinate_of(dimension);
    if (name.empty() && !file_.has(dimension) && direction_of(dimension) != Direction::unknown) {
      throw InputError(
          fmt::format("its dimension '{0}' has no coordinate. Add a variable '{0}' with its values.", dimension));
    }
    if (name.empty()) {
      throw InputError(fmt::format(
          "its dimension '{0}' is not longitude, latitude, pressure or time. If it is one of them, give its "
          "coordinate's unit, as in 'units: {{{0}: hPa}}'. Other grids must first be put on longitudes and latitudes, "
          "as 'grid: 2 deg' does for an output stream. For radiation on a list of columns, use 'ferrel radiate'.",
          dimension));
    }
    const Direction direction = direction_of(name);
    CfAxis& axis = direction == Direction::east       ? axes_.longitude
                   : direction == Direction::north    ? axes_.latitude
                   : direction == Direction::vertical ? axes_.level
                                                      : axes_.time;
    if (axis.dimension)
      throw InputError(fmt::format("'{}' runs the same way as another of its dimensions.", dimension));
    axis = {index, std::vector<std::size_t>(size), Values(size), {}, name};
    std::iota(axis.places.begin(), axis.places.end(), 0);
    std::iota(axis.values.begin(), axis.values.end(), 1);
    if (file_.has(name)) axis.values = numbers(name, size);
    if (direction == Direction::time) return take_times(name);
    if (direction == Direction::vertical)
      return attribute(name, "formula_terms").empty() ? take_pressures(name) : take_hybrid(name);
    take_degrees(axis, name, direction);
  }

  void take_degrees(CfAxis& axis, const std::string& name, Direction direction) const {
    const std::string unit = unit_of(name);
    const bool is_plain = unit.empty() || direction_of_degrees(unit) != Direction::unknown;
    const std::optional<Conversion> to_degrees = is_plain ? Conversion{} : conversion(unit, "degree");
    const double limit = direction == Direction::north ? 90.001 : 1080;
    const auto is_beyond = [&](double value) { return std::abs((*to_degrees)(value)) > limit; };
    if (!to_degrees || std::ranges::any_of(axis.values, is_beyond)) {
      throw InputError(fmt::format(
          "its coordinate '{0}' runs from {1:g} to {2:g} \"{3}\", which is no {4}. If the "
          "label is wrong, set 'units: {{{0}: degrees_{5}}}'.",
          name, axis.values.front(), axis.values.back(), unit, direction == Direction::north ? "latitude" : "longitude",
          direction == Direction::north ? "north" : "east"));
    }
    Values bounds = bounds_of(name, axis.values.size());
    for (double& value : axis.values) value = (*to_degrees)(value);
    for (double& value : bounds) value = (*to_degrees)(value);
    if (direction == Direction::east) axis.values = unwrapped(axis.values, 360);
    put_in_order(axis, name);
    if (direction == Direction::east) {
      // The first or the last step may be a region's outside.
      const double step = std::min({axis.values[1] - axis.values[0], axis.values.back() - axis.values.end()[-2], 10.0});
      const double once_round = axis.values[0] + 360 - step / 10;
      axis.values.erase(std::ranges::upper_bound(axis.values, once_round), axis.values.end());
      axis.places.resize(axis.values.size());
      begin_after_gap(axis);
    }
    if (!bounds.empty()) axis.edges = joined_edges(axis, bounds);
    if (direction == Direction::east) return;
    for (double& value : axis.values) value = std::clamp(value, -90.0, 90.0);
    for (double& edge : axis.edges) edge = std::clamp(edge, -90.0, 90.0);
  }

  /// A region that lies across the ends of sorted longitudes, as 0 to 60 and 300 to 355 do, has its outside within
  /// them.
  static void begin_after_gap(CfAxis& axis) {
    Values& longitudes = axis.values;
    Values steps(longitudes.size());  // to each point from the one before, round the circle
    std::adjacent_difference(longitudes.begin(), longitudes.end(), steps.begin());
    steps[0] += 360 - longitudes.back();
    const auto first = std::ranges::max_element(steps) - steps.begin();
    if (steps[first] < 1.5 * steps[0]) return;
    for (double& longitude : std::span(longitudes).subspan(first)) longitude -= 360;
    std::ranges::rotate(longitudes, longitudes.begin() + first);
    std::ranges::rotate(axis.places, axis.places.begin() + first);
  }

  static Values joined_edges(const CfAxis& axis, const Values& bounds) {
    Values edges;
    for (std::size_t i = 0; i < axis.values.size(); ++i) {
      const double centre = axis.values[i];
      const double first = centre + std::remainder(bounds[2 * axis.places[i]] - centre, 360);
      const double second = centre + std::remainder(bounds[2 * axis.places[i] + 1] - centre, 360);
      const auto [low, high] = std::minmax(first, second);
      if (i == 0) edges.push_back(low);
      if (low > centre || high < centre || low == high || std::abs(low - edges.back()) > (high - low) / 100) return {};
      edges.push_back(high);
    }
    return edges;
  }

  /// Levels without a unit are pressures only if the lowest is near the ground, and they are no mere count.
  void take_pressures(const std::string& name) {
    CfAxis& axis = axes_.level;
    put_in_order(axis, name);
    std::string unit = standard_spelling(unit_of(name));
    const double lowest = axis.values.back();
    const bool is_count = lowest - axis.values.front() == static_cast<double>(axis.values.size() - 1);
    if (unit.empty() && !is_count && lowest >= 850 && lowest <= 1100) unit = "hPa";
    if (unit.empty() && lowest >= 85000 && lowest <= 110000) unit = "Pa";
    const std::optional<Conversion> to_pascals = conversion(unit, "Pa");
    if (!to_pascals || axis.values.front() < 0) {
      throw InputError(fmt::format(
          "its levels '{0}' run from {1:g} to {2:g} {3}, and must be pressures or have formula_terms. If they are "
          "pressures, set 'units: {{{0}: hPa}}' or Pa. An output stream writes pressures with 'levels: plev19'.",
          name, axis.values.front(), lowest, unit.empty() ? "with no unit" : '"' + unit + '"'));
    }
    for (double& value : axis.values) value = (*to_pascals)(value);
  }

  /// CF conventions, appendix D: p = ap + b ps, p = a p0 + b ps, or p = ptop + sigma (ps - ptop).
  void take_hybrid(const std::string& name) {
    std::map<std::string, std::string> terms;
    std::istringstream text(attribute(name, "formula_terms"));
    for (std::string key, value; text >> key >> value;) {
      if (file_.has(value)) terms[key] = value;
    }
    const bool is_hybrid =
        terms.contains("b:") && (terms.contains("ap:") || (terms.contains("a:") && terms.contains("p0:")));
    if (!terms.contains("ps:") || !(is_hybrid || terms.contains("sigma:"))) {
      throw InputError(
          fmt::format("its levels '{}' need the terms \"{}\" of a sigma or hybrid pressure in the file. "
                      "Add them, or put it on pressure levels.",
                      name, attribute(name, "formula_terms")));
    }
    CfAxis& axis = axes_.level;
    const std::size_t size = axis.values.size();
    const auto in_pascals = [&](const char* key, std::size_t count) {
      Values values = numbers(terms.at(key), count);
      const double scale = conversion(standard_spelling(unit_of(terms.at(key))), "Pa").value_or(Conversion{}).scale;
      for (double& value : values) value *= scale;
      return values;
    };
    const Values b = numbers(terms.at(is_hybrid ? "b:" : "sigma:"), size);
    Values a(size);
    if (is_hybrid && terms.contains("ap:")) {
      a = in_pascals("ap:", size);
    } else if (is_hybrid) {
      const double reference = in_pascals("p0:", 1)[0];
      std::ranges::transform(numbers(terms.at("a:"), size), a.begin(), [&](double part) { return part * reference; });
    } else if (terms.contains("ptop:")) {
      const double top = in_pascals("ptop:", 1)[0];
      std::ranges::transform(b, a.begin(), [&](double sigma) { return top * (1 - sigma); });
    }
    put_in_order(axis, name);
    const auto usual_pressure = [&](std::size_t place) { return a[place] + b[place] * 1e5; };
    if (usual_pressure(axis.places.front()) > usual_pressure(axis.places.back())) std::ranges::reverse(axis.places);
    axis.values.clear();
    CfHybrid& hybrid = axes_.hybrid.emplace(CfHybrid{.surface_pressure = terms.at("ps:")});
    for (const std::size_t place : axis.places) {
      hybrid.a.push_back(a[place]);
      hybrid.b.push_back(b[place]);
    }
  }

  void take_times(const std::string& name) {
    CfAxis& axis = axes_.time;
    const bool is_climatological = !attribute(name, "climatology").empty();
    const bool is_instant = attribute(variable_, "cell_methods").find(name + ": point") != std::string::npos;
    const Values bounds = is_climatological || is_instant ? Values{} : bounds_of(name, axis.values.size());
    // CF wants bounds in their coordinate's unit, but xarray counts each from its own first date.
    const std::string unit_of_bounds =
        bounds.empty() || labels_.units.contains(name) ? "" : unit_of(attribute(name, "bounds"));
    const std::string unit = unit_of_bounds.find(" since ") != std::string::npos ? unit_of_bounds : unit_of(name);
    const TimeCoordinate time{.values = axis.values,
                              .bounds = bounds,
                              .unit = unit.empty() && is_among(lower_case(name), {"month", "year"}) ? name : unit,
                              .calendar = labels_.calendar.empty() ? attribute(name, "calendar") : labels_.calendar,
                              .is_instant = is_instant,
                              .is_cyclic = is_climatological};
    try {
      axes_.times = decode(time);
    } catch (const InputError& error) {
      throw InputError(
          fmt::format("its coordinate '{0}': {1} If a label is wrong, set 'calendar', or 'units: {{{0}: "
                      "days since 2000-01-01}}' or 'units: {{{0}: month}}'.",
                      name, error.what()));
    }
  }

  const NetcdfSlabs& file_;
  const std::string& variable_;
  const CfLabels& labels_;
  CfAxes axes_;
};

}  // namespace

CfAxes find_axes(const NetcdfSlabs& file, const std::string& variable, const CfLabels& labels) {
  return AxisFinder(file, variable, labels).find();
}

}  // namespace ferrel::detail
