// `ferrel qflux RUN OUT.nc`: the heat that currents must bring to a slab ocean for it to follow a run's prescribed sea.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "components/common/fields.hpp"
#include "components/common/surface_fields.hpp"
#include "components/surface/surface_cover.kernels.hpp"
#include "experiments/commands.hpp"
#include "experiments/how.hpp"
#include "experiments/output_path.hpp"
#include "framework/error.hpp"
#include "io/data/cf_variable.hpp"
#include "io/netcdf_draft.hpp"

namespace ferrel::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t months = 12;
constexpr double day = 86400;  // [s]

/// From January on, a value for each point.
using Year = std::array<std::vector<double>, months>;

/// The records of whole months, less as much of the first year as leaves twelve.
std::vector<std::size_t> settled_records(const CfVariable& variable) {
  const CfTimes& times = variable.times();
  std::vector<std::size_t> records;
  for (std::size_t record = 0; record < times.spans.size(); ++record) {
    const auto& [begin, end] = times.spans[record];
    if (begin != Date{begin.year, begin.month} || end != times.calendar.add(begin, Period{1})) continue;
    if (!records.empty() && times.spans[records.back()].end != begin) records.clear();
    records.push_back(record);
  }
  if (records.size() < months) {
    throw InputError(
        fmt::format("{} has {} whole months in a row, and a q-flux needs 12. Run on, with "
                    "--resume --duration 730d; the first year is best left to the spin-up.",
                    variable.title(), records.size()));
  }
  return {records.begin() + static_cast<std::ptrdiff_t>(std::min(months, records.size() - months)), records.end()};
}

Year mean_year(const CfVariable& variable, const std::vector<std::size_t>& records) {
  const auto month_of = [&](std::size_t record) { return variable.times().spans[record].begin.month; };
  Year year;
  year.fill(std::vector<double>(variable.points()));
  for (const std::size_t record : records) {
    const auto count = static_cast<double>(std::ranges::count(records, month_of(record), month_of));
    const std::vector<double> values = variable.read(record);
    for (std::size_t i = 0; i < variable.points(); ++i) year.at(month_of(record) - 1)[i] += values[i] / count;
  }
  return year;
}

/// Monthly means over whole cells, land included.
struct SeaClimate {
  Year temperature, ice, land, heating, land_heating;
  std::array<double, months + 1> edges{};  ///< Of the months, from New Year [d]

  double part_of_year(std::size_t month) const { return (edges[month + 1] - edges[month]) / edges[months]; }
};

/// Q = C dT/dt - F over the sea's part of a cell; NaN where that is under a half. Prescribed ice comes and goes at no
/// cost in heat, so its seasons are no guide: as far as ice ever covers the sea, Q is its annual mean.
std::array<double, months> q_flux_at(const SeaClimate& climate, std::size_t point, double heat_capacity) {
  std::array<double, months> flux{};
  const double sea = 1 - climate.land[0][point];
  if (!(sea >= 0.5)) {
    flux.fill(std::nan(""));
    return flux;
  }
  double mean = 0;
  double iciest = 0;
  for (std::size_t month = 0; month < months; ++month) {
    const auto temperature = [&](std::size_t later) { return climate.temperature[(month + later) % months][point]; };
    const double warming = (temperature(1) - temperature(months - 1)) / 2;
    const double seconds = day * (climate.edges[month + 1] - climate.edges[month]);
    const double heating = (climate.heating[month][point] - climate.land_heating[month][point]) / sea;
    flux[month] = heat_capacity * warming / seconds - heating;
    mean += climate.part_of_year(month) * flux[month];
    iciest = std::max(iciest, climate.ice[month][point] / sea);
  }
  for (double& value : flux) value = std::lerp(value, mean, std::min(iciest, 1.0));
  return flux;
}

void write(const fs::path& path, const CfVariable& grid, const SeaClimate& climate, double depth,
           std::vector<double> flux) {
  std::vector<double> middles, bounds;
  for (std::size_t month = 0; month < months; ++month) {
    middles.push_back((climate.edges[month] + climate.edges[month + 1]) / 2);
    bounds.insert(bounds.end(), {climate.edges[month], climate.edges[month + 1]});
  }
  NetcdfDraft draft(
      path,
      {{"Conventions", "CF-1.8"}, {"title", fmt::format("Q-flux for a slab of {:g} m", depth)}, {"source", "Ferrel"}});
  draft.add_dimension("time", months);
  draft.add_dimension("bnds", 2);
  draft.add_dimension("lat", grid.latitudes().size());
  draft.add_dimension("lon", grid.longitudes().size());
  const NetcdfArrays::Attributes time{
      {"units", "days since 0001-01-01"}, {"calendar", grid.times().calendar.name()}, {"bounds", "time_bnds"}};
  draft.add_variable({"time", {"time"}, time, middles}, false);
  draft.add_variable({"time_bnds", {"time", "bnds"}, {}, bounds}, false);
  draft.add_variable({"lat", {"lat"}, {{"units", "degrees_north"}}, grid.latitudes()}, false);
  draft.add_variable({"lon", {"lon"}, {{"units", "degrees_east"}}, grid.longitudes()}, false);
  draft.add_variable({std::string(fields::ocean_heat_flux_convergence.name),
                      {"time", "lat", "lon"},
                      {{"units", "W m-2"}, {"cell_methods", "area: mean where sea time: mean"}},
                      std::move(flux)},
                     true, true);
  draft.finish();
}

void derive(const fs::path& run, const fs::path& output, double depth) {
  const fs::path input = run / "sea.nc";
  if (std::error_code absent; !fs::is_regular_file(input, absent)) {
    throw InputError(
        fmt::format("there is no {}. Give the folder of a run of earth, or of another experiment with "
                    "earth's output stream 'sea'.",
                    input.string()));
  }
  check_output_path(input, output);
  const std::shared_ptr<const NetcdfSlabs> file = NetcdfSlabs::open(input);
  const CfVariable grid(file, std::string(fields::sea_surface_temperature.name));
  if (const std::string method = grid.attribute("cell_methods"); !method.empty() && !method.ends_with("mean")) {
    throw InputError(fmt::format("{} is '{}'. Give the stream 'statistic: mean', as in earth.", grid.title(), method));
  }
  const std::vector<std::size_t> records = settled_records(grid);
  const auto year_of = [&](std::string_view name) {
    const CfVariable variable(file, std::string(name));
    if (grid.latitudes().empty() || grid.longitudes().empty() || variable.points() != grid.points() ||
        variable.records() != grid.records()) {
      throw InputError(
          fmt::format("{} must be monthly means by latitude and longitude, as in earth.", variable.title()));
    }
    return mean_year(variable, records);
  };
  SeaClimate climate{year_of(grid.name()), year_of(fields::sea_ice_area_fraction.name),
                     year_of(fields::land_binary_mask.name), year_of(fields::surface_downward_heat_flux.name),
                     year_of("land_heat_uptake")};
  const Calendar& calendar = grid.times().calendar;
  for (std::size_t month = 0; month <= months; ++month) {
    const Date new_year{1, 1, 1};
    const Date first = calendar.add(new_year, Period{static_cast<int>(month)});
    climate.edges[month] = seconds(calendar.between(new_year, first)) / day;
  }

  std::vector<double> flux(months * grid.points());
  double power = 0;
  double area = 0;
  for (std::size_t point = 0; point < grid.points(); ++point) {
    const auto values = q_flux_at(climate, point, seawater_heat_capacity * depth);
    for (std::size_t month = 0; month < months; ++month) flux[month * grid.points() + point] = values[month];
    if (std::isnan(values[0])) continue;
    const double latitude = grid.latitudes()[point / grid.longitudes().size()] * std::numbers::pi / 180;
    const double weight = std::cos(latitude) * (1 - climate.land[0][point]);
    for (std::size_t month = 0; month < months; ++month) power += weight * climate.part_of_year(month) * values[month];
    area += weight;
  }
  if (area == 0) throw InputError(fmt::format("{} has no cell that is mostly sea.", input.string()));
  write(output, grid, climate, depth, std::move(flux));
  fmt::print("Wrote {} for a slab of {:g} m, from {} months. Its mean over the sea is {:.2f} W m-2.\n", output.string(),
             depth, records.size(), power / area);
}

}  // namespace

void qflux_command(const Arguments& arguments) {
  CommandLine line("qflux", "Derives the q-flux of earth-slab from a run of earth that lasts a year or more.");
  line.positional("RUN").positional("OUT.nc").option("depth", "LENGTH", "of the slab (default: 50m, as in earth-slab)");
  if (!line.parse(arguments)) return;
  require_one_rank("qflux");
  const double depth = parse_quantity(line.text("depth").value_or("50"), "m");
  if (!(depth > 0 && depth <= 1e5)) throw InputError("--depth must be above 0 and at most 100 km.");
  derive(line.text("RUN").value_or(""), line.text("OUT.nc").value_or(""), depth);
}

}  // namespace ferrel::detail
