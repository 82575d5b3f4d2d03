#include "experiments/radiate_output.hpp"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/join.hpp>
#include <iterator>
#include <limits>
#include <map>
#include <numeric>
#include <sstream>

namespace ferrel::detail::radiate {
namespace {

constexpr std::array sun_keys{"time", "latitude", "longitude"};

}  // namespace

Output::Output(const std::filesystem::path& path, const NetcdfArrays::Attributes& attributes, const NetcdfSlabs& input,
               const Sources& sources, bool single_precision)
    : draft_(path, attributes),
      input_(input),
      sources_(sources),
      single_precision_(single_precision),
      is_rfmip_(sources.dialect == Dialect::rfmip),
      level_pressure_(is_rfmip_ ? "plev" : "level_pressure") {
  const Grid& grid = sources.grid;
  for (const Dimension& dimension : grid.across) draft_.add_dimension(dimension.name, dimension.size);
  draft_.add_dimension(grid.level.name, grid.level.size);
  copy_coordinates();
  add_constant_coordinates();
  if (is_rfmip_) {
    const Source& source = sources.at("level_pressure");
    copy(source.variable, level_pressure_, {{"standard_name", "air_pressure"}, {"units", source.given_unit}});
    return;
  }
  add_index(grid.level);
  add_index(grid.layer);
  draft_.add_variable({level_pressure_,
                       grid.dimensions(Vertical::level),
                       {{"standard_name", "air_pressure"},
                        {"long_name", "Pressure between the layers"},
                        {"units", "Pa"},
                        {"coordinates", boost::join(coordinates_, " ")}}},
                      single_precision);
}

/// CDO may take a vertical dimension that has no coordinate for a horizontal one.
void Output::add_index(const Dimension& vertical) {
  const std::string& pressure = sources_.at("layer_pressure").variable;
  if (vertical.name == pressure || vertical.name == level_pressure_) return;
  const Slab first = sources_.grid.slab(input_.dimensions(pressure), sources_.grid.chunk(0, 1));
  const std::vector<double> column = input_.slab(pressure, first.start, first.count);
  std::vector<double> places(vertical.size);
  std::iota(places.begin(), places.end(), 1);
  draft_.add_dimension(vertical.name, vertical.size);
  draft_.add_variable({vertical.name,
                       {vertical.name},
                       {{"standard_name", "model_level_number"},
                        {"units", "1"},
                        {"axis", "Z"},
                        {"positive", column.front() > column.back() ? "up" : "down"}},
                       places},
                      false);
}

/// `attributes` replace the input's.
void Output::copy(const std::string& variable, const std::string& name, NetcdfArrays::Attributes attributes) {
  if (std::ranges::count(copies_, std::pair{variable, name}) > 0) return;
  for (const char* key : {"standard_name", "long_name", "units", "calendar", "axis", "positive"}) {
    if (std::ranges::count(attributes, key, &NetcdfArrays::Attributes::value_type::first) == 0)
      attributes.emplace_back(key, input_.attribute(variable, key));
  }
  const auto dimensions = input_.dimensions(variable);
  const auto shape = input_.shape(variable);
  for (std::size_t d = 0; d < shape.size(); ++d) draft_.add_dimension(dimensions[d], shape[d]);
  draft_.add_variable({name, dimensions, attributes}, single_precision_ && is_rfmip_);
  copies_.emplace_back(variable, name);
}

void Output::copy_coordinates() {
  const std::vector<std::string> across = sources_.grid.dimensions(Vertical::none), numeric = input_.names();
  std::vector<std::string> names = {"lon", "lat", "longitude", "latitude", "time", "profile_weight"};
  names.insert(names.end(), across.begin(), across.end());
  std::istringstream listed(input_.attribute(sources_.at("layer_temperature").variable, "coordinates"));
  names.insert(names.end(), std::istream_iterator<std::string>(listed), {});
  std::vector<std::string> of_sun;
  for (const char* key : sun_keys) {
    if (sources_.has(key)) of_sun.push_back(sources_.at(key).variable);
  }
  names.insert(names.end(), of_sun.begin(), of_sun.end());

  const auto is_across = [&](const std::string& name) { return std::ranges::count(across, name) > 0; };
  for (const std::string& name : names) {
    if (std::ranges::count(numeric, name) == 0 || std::ranges::count(copies_, std::pair{name, name}) > 0) continue;
    const bool places_sun = std::ranges::count(of_sun, name) > 0;
    const bool is_on_grid = std::ranges::all_of(input_.dimensions(name), is_across);
    if (!places_sun && (!is_on_grid || sources_.replaced.contains(name))) continue;
    copy(name, name, attributes_as_read(name));
    if (is_on_grid && !is_across(name) && name != "profile_weight") coordinates_.push_back(name);
  }
}

NetcdfArrays::Attributes Output::attributes_as_read(const std::string& name) const {
  std::map<std::string, std::string> read;
  if (input_.attribute(name, "units").empty()) {
    if (name == "lon" || name == "longitude") read = {{"standard_name", "longitude"}, {"units", "degrees_east"}};
    if (name == "lat" || name == "latitude") read = {{"standard_name", "latitude"}, {"units", "degrees_north"}};
  }
  for (const auto& [key, source] : sources_.by_key) {
    if (source.variable != name) continue;
    if (!read.contains("units") || !source.convert.is_identity()) read["units"] = source.given_unit;
    if (key == "time") read["calendar"] = sources_.calendar.name();
  }
  return {read.begin(), read.end()};
}

void Output::add_constant_coordinates() {
  const std::vector<std::string> dimensions = sources_.grid.dimensions(Vertical::level);
  for (const std::string key : sun_keys) {
    if (!sources_.has(key) || !sources_.at(key).variable.empty()) continue;
    const bool is_taken = std::ranges::count(dimensions, key) + std::ranges::count(copies_, std::pair{key, key}) > 0;
    const std::string name = is_taken ? "sun_" + key : key;
    const char* unit = key == "time" ? time_unit : key == "latitude" ? "degrees_north" : "degrees_east";
    const std::string calendar = key == "time" ? sources_.calendar.name() : "";
    draft_.add_variable(
        {name, {}, {{"standard_name", key}, {"units", unit}, {"calendar", calendar}}, {sources_.at(key).constant}},
        false);
    coordinates_.push_back(name);
  }
}

void Output::copy_layer_pressure() {
  const Source& source = sources_.at("layer_pressure");
  const bool fills_grid = input_.dimensions(source.variable) == sources_.grid.dimensions(Vertical::layer);
  copy(source.variable, source.variable,
       {{"standard_name", "air_pressure"},
        {"units", source.given_unit},
        {"coordinates", fills_grid ? boost::join(coordinates_, " ") : ""}});
}

void Output::add_bands(const std::string& dimension, const std::vector<double>& wavenumbers) {
  std::vector<double> centres;
  for (std::size_t i = 0; i < wavenumbers.size(); i += 2) centres.push_back((wavenumbers[i] + wavenumbers[i + 1]) / 2);
  draft_.add_dimension(dimension, centres.size());
  draft_.add_dimension("band_edge", 2);
  const std::string bounds = dimension + "_bounds";
  draft_.add_variable(
      {dimension, {dimension}, {{"long_name", "Wavenumber"}, {"units", "cm-1"}, {"bounds", bounds}}, centres}, false);
  draft_.add_variable({bounds, {dimension, "band_edge"}, {}, wavenumbers}, false);
}

void Output::add(Result result) {
  if (result.vertical == Vertical::layer) copy_layer_pressure();
  // CDO refuses a pressure that varies from place to place as a coordinate, but RFMIP asks for it.
  std::vector<std::string> coordinates = coordinates_;
  if (is_rfmip_ && result.vertical == Vertical::level) coordinates.insert(coordinates.begin(), level_pressure_);
  if (is_rfmip_ && result.vertical == Vertical::layer)
    coordinates.insert(coordinates.begin(), sources_.at("layer_pressure").variable);
  std::vector<std::string> dimensions = sources_.grid.dimensions(result.vertical);
  if (!result.band.empty()) dimensions.insert(dimensions.begin(), result.band);
  draft_.add_variable({result.name,
                       dimensions,
                       {{"standard_name", result.standard_name},
                        {"long_name", result.long_name},
                        {"units", result.unit},
                        {"coordinates", boost::join(coordinates, " ")}}},
                      single_precision_, result.vertical == Vertical::layer);
  results_.push_back(std::move(result));
}

void Output::put(const std::string& name, Vertical vertical, const Chunk& chunk, const double* values, Index stride,
                 Index band) {
  Slab slab = sources_.grid.slab(sources_.grid.dimensions(vertical), chunk);
  const Index rows = sources_.grid.rows(vertical);
  std::vector<double> stored(rows * chunk.columns);
  for (Index row = 0; row < rows; ++row) {
    for (Index column = 0; column < chunk.columns; ++column)
      stored[row * slab.row_stride + slab.offsets[column]] = values[row * stride + column];
  }
  if (band >= 0) {
    slab.start.insert(slab.start.begin(), band);
    slab.count.insert(slab.count.begin(), 1);
  }
  draft_.write(name, slab.start, slab.count, stored);
}

void Output::write(const Chunk& chunk, const Air& air) {
  for (const auto& [variable, name] : copies_) {
    const Slab slab = sources_.grid.slab(input_.dimensions(variable), chunk);
    draft_.write(name, slab.start, slab.count, input_.slab(variable, slab.start, slab.count));
  }
  if (!is_rfmip_) put(level_pressure_, Vertical::level, chunk, air.values.at("level_pressure").data(), chunk.columns);

  for (const Result& result : results_) {
    std::vector<double> values = to_host_as_double(result.field, CopyFor::output);
    const Index stride = result.field.shape().columns, rows = sources_.grid.rows(result.vertical);
    for (Index cell = 0; result.vertical == Vertical::layer && cell < std::ssize(air.is_underground); ++cell) {
      if (air.is_underground[cell])
        values[cell / chunk.columns * stride + cell % chunk.columns] = std::numeric_limits<double>::quiet_NaN();
    }
    for (Index band = 0; band < result.field.shape().rows / rows; ++band)
      put(result.name, result.vertical, chunk, &values[band * rows * stride], stride, result.band.empty() ? -1 : band);
  }
}

std::vector<std::string> Output::names() const {
  std::vector<std::string> names;
  names.reserve(results_.size());
  for (const Result& result : results_) names.push_back(result.name);
  return names;
}

}  // namespace ferrel::detail::radiate
