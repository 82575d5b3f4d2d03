#include "io/output/cf_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace ferrel::detail {
namespace {

constexpr double degree = std::numbers::pi / 180;

using Values = std::vector<double>;

template <class Function>
Values tabulate(std::size_t count, const Function& function) {
  Values values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = function(i);
  return values;
}

Values midpoints(std::span<const double> edges) {
  return tabulate(edges.size() - 1, [&](std::size_t i) { return (edges[i] + edges[i + 1]) / 2; });
}

/// Edges as CF's pairs of bounds.
Values bounds(std::span<const double> edges) {
  return tabulate(2 * (edges.size() - 1), [&](std::size_t i) { return edges[(i + 1) / 2]; });
}

Attributes latitude_attributes() { return {{"standard_name", "latitude"}, {"units", "degrees_north"}}; }
Attributes longitude_attributes() { return {{"standard_name", "longitude"}, {"units", "degrees_east"}}; }
Attributes area_attributes() { return {{"standard_name", "cell_area"}, {"units", "m2"}}; }

void add_axis(FileLayout& file, const std::string& name, const char* axis, Attributes attributes, const Values& edges) {
  attributes.insert(attributes.end(), {{"axis", axis}, {"bounds", name + "_bnds"}});
  file.dimensions.push_back({name, edges.size() - 1});
  file.fixed.push_back({name, {name}, attributes, midpoints(edges)});
  file.fixed.push_back({name + "_bnds", {name, "bnds"}, {}, bounds(edges)});
}

Attributes hybrid_attributes(const char* ap, const char* b, bool has_formula) {
  if (!has_formula) return {{"units", "1"}};
  return {{"standard_name", "atmosphere_hybrid_sigma_pressure_coordinate"},
          {"units", "1"},
          {"formula_terms", fmt::format("ap: {} b: {} ps: {}", ap, b, dry_surface_pressure_variable)}};
}

std::string weights_name(const Axis& axis) { return axis.name + "_weight"; }

Attributes attributes_of(const Axis& axis, const BoxGrid* box) {
  Attributes attributes{{"long_name", axis.long_name}, {"units", axis.unit}};
  if (box == nullptr) return attributes;
  if (axis.name == box->vertical.name)
    attributes.insert(attributes.end(), {{"axis", "Z"}, {"positive", axis.unit == "Pa" ? "down" : "up"}});
  for (std::size_t i = 0; i < box->horizontal.size(); ++i) {
    if (axis.name == box->horizontal[i].name) attributes.emplace_back("axis", i == 0 ? "X" : "Y");
  }
  return attributes;
}

}  // namespace

std::vector<std::string> coordinate_names(const BoxGrid* box) {
  if (box != nullptr) {
    std::vector<std::string> names{"time", "time_bnds", "bnds", box->vertical.name, weights_name(box->vertical)};
    for (const Axis& axis : box->horizontal) names.insert(names.end(), {axis.name, weights_name(axis)});
    return names;
  }
  return {"time", "time_bnds", "bnds", "lat", "lat_bnds", "lon",    "lon_bnds", "cell", "cell_area", "plev",
          "lev",  "lev_bnds",  "ap",   "b",   "ap_bnds",  "b_bnds", "ilev",     "ap_i", "b_i"};
}

CfLayout::CfLayout(const Request& request, ValueType type) : request_(&request) {
  file_.attributes = {{"Conventions", "CF-1.8"}, {"title", request.name}, {"source", "Ferrel"}};
  file_.type = type;
  file_.dimensions.push_back({"bnds", 2});
}

void CfLayout::time(const Clock& clock) {
  const Date& start = clock.start();
  const auto minutes = std::chrono::floor<std::chrono::minutes>(start.time);
  const double second = seconds(start.time - minutes);
  const std::string units =
      fmt::format("days since {:04}-{:02}-{:02} {:02}:{:02}:{}{:.8g}", start.year, start.month, start.day,
                  minutes.count() / 60, minutes.count() % 60, second < 10 ? "0" : "", second);
  file_.time_attributes = {
      {"standard_name", "time"}, {"units", units}, {"calendar", clock.calendar().name()}, {"axis", "T"}};
  file_.has_time_bounds = request_->statistic != Statistic::instant;
}

void CfLayout::native_grid(std::span<const double> longitudes, std::span<const double> latitudes,
                           std::span<const double> areas) {
  const std::size_t count = areas.size();
  const auto east = [&](std::size_t i) { return std::fmod(longitudes[i] / degree + 360, 360); };
  const auto north = [&](std::size_t i) { return latitudes[i] / degree; };
  horizontal_ = {"cell"};
  file_.dimensions.push_back({"cell", count});
  file_.fixed.push_back({"lon", horizontal_, longitude_attributes(), tabulate(count, east)});
  file_.fixed.push_back({"lat", horizontal_, latitude_attributes(), tabulate(count, north)});
  file_.fixed.push_back({"cell_area", horizontal_, area_attributes(), {areas.begin(), areas.end()}});
}

void CfLayout::regular_grid(double radius) {
  const RegularGrid grid{request_->latitudes};
  const auto southern_edge = [&](std::size_t i) { return grid.latitude(static_cast<double>(i) - 0.5); };
  const auto western_edge = [&](std::size_t i) { return grid.longitude(static_cast<double>(i) - 0.5); };
  horizontal_ = {"lat"};
  add_axis(file_, "lat", "Y", latitude_attributes(), tabulate(grid.latitudes + 1, southern_edge));
  std::size_t longitudes = 1;
  if (request_->grid == OutputGrid::latitude_longitude) {
    longitudes = grid.longitudes();
    horizontal_.emplace_back("lon");
    add_axis(file_, "lon", "X", longitude_attributes(), tabulate(longitudes + 1, western_edge));
  }
  const auto area = [&](std::size_t cell) {
    const std::size_t row = cell / longitudes;
    const double height = std::sin(southern_edge(row + 1) * degree) - std::sin(southern_edge(row) * degree);
    return 2 * std::numbers::pi * radius * radius * height / static_cast<double>(longitudes);
  };
  file_.fixed.push_back({"cell_area", horizontal_, area_attributes(), tabulate(grid.latitudes * longitudes, area)});
}

void CfLayout::box(const BoxGrid& box) {
  box_ = &box;
  // CDO refuses "1", and xarray would turn "seconds" into time spans.
  file_.time_attributes = {{"long_name", "time on the model's clock"}, {"units", "s"}, {"calendar", ""}};
  file_.time_unit = 1;
  file_.has_time_bounds = request_->statistic != Statistic::instant;
}

std::vector<std::string> CfLayout::dimensions_of(const std::vector<Axis>& axes) {
  std::vector<std::string> names;
  for (const Axis& axis : axes) {
    names.push_back(axis.name);
    if (std::ranges::count(file_.dimensions, axis.name, &FileLayout::Dimension::name) > 0) continue;
    file_.dimensions.push_back({axis.name, axis.values.size()});
    file_.fixed.push_back({axis.name, {axis.name}, attributes_of(axis, box_), axis.values});
    if (axis.weights.empty()) continue;
    const Attributes attributes{{"long_name", "quadrature weight along " + axis.name}, {"units", axis.unit}};
    file_.fixed.push_back({weights_name(axis), {axis.name}, attributes, axis.weights});
  }
  return names;
}

void CfLayout::pressure_levels() {
  const Attributes attributes{{"standard_name", "air_pressure"}, {"units", "Pa"}, {"positive", "down"}, {"axis", "Z"}};
  file_.dimensions.push_back({"plev", request_->pressures.size()});
  file_.fixed.push_back({"plev", {"plev"}, attributes, request_->pressures});
}

void CfLayout::model_levels(Levels levels, std::span<const double> ap, std::span<const double> b,
                            double reference_pressure, bool has_formula) {
  const Values faces = tabulate(ap.size(), [&](std::size_t k) { return ap[k] / reference_pressure + b[k]; });
  const bool at_faces = levels == Levels::faces;
  Attributes attributes =
      at_faces ? hybrid_attributes("ap_i", "b_i", has_formula) : hybrid_attributes("ap", "b", has_formula);
  attributes.insert(
      attributes.end(),
      {{"long_name", at_faces ? "hybrid level at layer faces" : "hybrid level at layer centres"},
       {"positive", "down"},
       {"comment", has_formula ? "The formula gives the weight of the dry air above, without that of water." : ""}});
  const Attributes ap_attributes{{"long_name", "hybrid coefficient ap of dry pressure"}, {"units", "Pa"}};
  const Attributes b_attributes{{"long_name", "hybrid coefficient b of dry pressure"}, {"units", "1"}};
  if (at_faces) {
    attributes.emplace_back("axis", "Z");
    file_.dimensions.push_back({"ilev", faces.size()});
    file_.fixed.push_back({"ilev", {"ilev"}, attributes, faces});
    file_.fixed.push_back({"ap_i", {"ilev"}, ap_attributes, {ap.begin(), ap.end()}});
    file_.fixed.push_back({"b_i", {"ilev"}, b_attributes, {b.begin(), b.end()}});
    return;
  }
  add_axis(file_, "lev", "Z", attributes, faces);
  file_.fixed.back().attributes = hybrid_attributes("ap_bnds", "b_bnds", has_formula);
  // CF has two ways to name the bounds of a formula's terms. Iris knows only this one.
  file_.fixed.push_back({"ap", {"lev"}, ap_attributes, midpoints(ap)});
  file_.fixed.back().attributes.emplace_back("bounds", "ap_bnds");
  file_.fixed.push_back({"b", {"lev"}, b_attributes, midpoints(b)});
  file_.fixed.back().attributes.emplace_back("bounds", "b_bnds");
  file_.fixed.push_back({"ap_bnds", {"lev", "bnds"}, ap_attributes, bounds(ap)});
  file_.fixed.push_back({"b_bnds", {"lev", "bnds"}, b_attributes, bounds(b)});
}

/// Methods stand in the order in which they were applied.
std::string CfLayout::cell_methods(bool is_on_globe) const {
  const bool is_zonal = request_->grid == OutputGrid::zonal;
  const std::string across = !is_on_globe ? "" : request_->conserves ? "area: mean" : is_zonal ? "longitude: mean" : "";
  const std::string around = across.empty() ? "" : across + " ";
  switch (request_->statistic) {
    case Statistic::mean:
      return across.empty() ? "time: mean" : "time: mean " + across;
    case Statistic::minimum:
      return around + "time: minimum";
    case Statistic::maximum:
      return around + "time: maximum";
    case Statistic::instant:
      break;
  }
  return around + "time: point";
}

void CfLayout::variable(const std::string& name, const Quantity& quantity) {
  const bool is_on_globe = box_ == nullptr && !quantity.axes;
  std::vector<std::string> dimensions =
      is_on_globe ? horizontal_
                  : dimensions_of(quantity.axes ? *quantity.axes
                                                : std::vector(box_->horizontal.rbegin(), box_->horizontal.rend()));
  if (quantity.levels != Levels::none && box_ != nullptr) {
    dimensions.insert(dimensions.begin(), dimensions_of({box_->vertical}).front());
  } else if (quantity.levels != Levels::none) {
    const char* levels = quantity.levels == Levels::faces ? "ilev" : "lev";
    dimensions.insert(dimensions.begin(), request_->pressures.empty() ? levels : "plev");
  }
  const Attributes attributes{{"standard_name", quantity.standard_name},
                              {"long_name", quantity.long_name},
                              {"units", quantity.units},
                              {"positive", quantity.positive},
                              {"cell_methods", cell_methods(is_on_globe)},
                              {"cell_measures", is_on_globe ? "area: cell_area" : ""},
                              {"coordinates", is_on_globe && request_->grid == OutputGrid::native ? "lat lon" : ""}};
  file_.recorded.push_back({name, dimensions, attributes, quantity.levels != Levels::none});
}

}  // namespace ferrel::detail
