#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "experiments/bench.hpp"
#include "experiments/best_time.hpp"
#include "experiments/commands.hpp"
#include "experiments/how.hpp"
#include "experiments/overrides.hpp"
#include "experiments/radiate_columns.hpp"
#include "experiments/radiate_humidity.hpp"
#include "framework/error.hpp"
#include "framework/settings/options.hpp"

namespace ferrel::detail {
namespace {

constexpr double least_cos_zenith = 0.05;
constexpr Index most_cells = 100'000'000;

/// Evenly spread numbers in [0, 1) that never repeat: multiples of an irrational number.
double spread(Index column, double prime) { return std::fmod(static_cast<double>(column) * std::sqrt(prime), 1.0); }

/// Earth-like columns from pole to equator with every gas of the tables. All differ, and neighbours are unrelated, so
/// caches help less than they do in a model.
HostColumns invented_columns(Index columns, int layers) {
  HostColumns c = {.columns = columns, .layers = layers};
  const auto pressure = [&](double level, Index column) {
    return 10 + (95'000 + 8'000 * spread(column, 2)) * std::pow(level / layers, 2.5);
  };
  const auto warmth = [](Index column) { return 245 + 60 * spread(column, 3); };
  const auto temperature = [&](double p, Index column) {
    const double stratosphere = 200 + 15 * spread(column, 5) + 10 * std::log(std::max(5'000 / p, 1.0));
    return std::max(warmth(column) * std::pow(p / 100'000, 0.19), stratosphere);
  };
  auto& vapour = c.gases[rrtmgp::water_vapour];
  auto& ozone = c.gases[rrtmgp::gas_index("o3")];
  for (int level = 0; level <= layers; ++level) {
    for (Index i = 0; i < columns; ++i) {
      c.level_pressure.push_back(pressure(level, i));
      c.level_temperature.push_back(temperature(pressure(level, i), i));
      if (level == layers) continue;
      const double p = pressure(level + 0.5, i);
      c.layer_pressure.push_back(p);
      c.layer_temperature.push_back(temperature(p, i));
      vapour.push_back(4e-6 +
                       (0.01 + 0.02 * spread(i, 7)) * std::exp(0.07 * (warmth(i) - 300)) * std::pow(p / 100'000, 4));
      ozone.push_back(3e-8 + (5e-6 + 4e-6 * spread(i, 11)) * std::exp(-0.25 * std::pow(std::log(p / 800), 2)));
    }
  }
  for (Index i = 0; i < columns; ++i) {
    c.surface_temperature.push_back(warmth(i));
    c.surface_albedo.push_back(0.05 + 0.6 * spread(i, 13));
    c.cos_zenith.push_back(spread(i, 17));
  }
  c.surface_emissivity.assign(columns, 0.98);
  c.irradiance.assign(columns, 1361);
  const std::pair<const char*, double> main_gases[] = {{"n2", 0.781},   {"o2", 0.209},   {"co2", 400e-6},
                                                       {"ch4", 1.8e-6}, {"n2o", 330e-9}, {"co", 120e-9}};
  for (const auto& [gas, fraction] : main_gases) c.gases[rrtmgp::gas_index(gas)].assign(columns, fraction);
  for (int gas = 0; gas < rrtmgp::gas_count; ++gas) c.gases.try_emplace(gas, columns, 1e-10);
  return c;
}

/// Cuts the columns short, or starts again from the first.
void resize(HostColumns& c, Index columns) {
  const auto repeat = [&](std::vector<double>& values) {
    std::vector<double> result(std::ssize(values) / c.columns * columns);
    for (Index i = 0; i < std::ssize(result); ++i)
      result[i] = values[i / columns * c.columns + i % columns % c.columns];
    values = std::move(result);
  };
  for (auto* values :
       {&c.layer_pressure, &c.level_pressure, &c.layer_temperature, &c.level_temperature, &c.surface_temperature,
        &c.surface_emissivity, &c.surface_albedo, &c.cos_zenith, &c.irradiance}) {
    repeat(*values);
  }
  for (auto& [gas, values] : c.gases) repeat(values);
  c.columns = columns;
}

/// As in RTE-RRTMGP's all-sky example, two columns in three are overcast from 900 to 100 hPa.
void add_clouds(HostColumns& c) {
  constexpr double water_path = 0.01;  // kg m-2
  for (Index i = 0; i < std::ssize(c.layer_pressure); ++i) {
    const double pressure = c.layer_pressure[i], temperature = c.layer_temperature[i];
    const bool cloudy = pressure > 10'000 && pressure < 90'000 && i % c.columns % 3 != 2;
    c.liquid_path.push_back(cloudy && temperature > 263 ? water_path : 0);
    c.ice_path.push_back(cloudy && temperature < 273 ? water_path : 0);
  }
  c.liquid_radius.assign(c.layer_pressure.size(), 12e-6);
  c.ice_diameter.assign(c.layer_pressure.size(), 95e-6);
}

/// As in that example, every other column has sulfate in the stratosphere and fine dust near the ground.
void add_aerosols(HostColumns& c) {
  const auto species = [](std::string_view name) {
    return static_cast<int>(std::ranges::find(rrtmgp::aerosol_names, name) - rrtmgp::aerosol_names.begin());
  };
  auto& sulfate = c.aerosols[species("sulfate")];
  auto& dust = c.aerosols[species("dust1")];
  const std::vector<double>& vapour = c.gases.at(rrtmgp::water_vapour);
  for (Index i = 0; i < std::ssize(c.layer_pressure); ++i) {
    const double pressure = c.layer_pressure[i], temperature = c.layer_temperature[i];
    const bool hazy = i % c.columns % 2 == 0;
    sulfate.push_back(hazy && pressure > 5'000 && pressure < 10'000 ? 1e-6 : 0);
    dust.push_back(hazy && pressure > 70'000 && pressure < 90'000 ? 3e-5 : 0);
    const double specific_humidity = vapour[i] / (vapour[i] + 0.028964 / 0.018016);
    c.relative_humidity.push_back(radiate::aerosol_humidity(pressure, temperature, specific_humidity));
  }
}

void check_size(Index columns, Index layers) {
  if (columns * layers <= most_cells) return;
  throw InputError(
      fmt::format("bench rrtmgp takes up to {} columns times layers, not {} x {}.", most_cells, columns, layers));
}

template <class Real>
void measure(nlohmann::ordered_json& report, const How& how, const HostColumns& host, const rrtmgp::Method& method,
             Index repeats) {
  const auto start = std::chrono::steady_clock::now();
  const DeviceColumns<Real> columns(*how.device, host, data_folder(), method);
  report["setup_seconds"] = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();

  columns.solve();  // touches all memory, and builds the graph on a GPU
  BestTime best;
  for (Index i = 0; i < repeats; ++i) best.take(how, [&] { columns.solve(); });

  const auto mean_at = [&](const Field<Real>& flux, Index level) {
    const std::vector<double> values = to_host_as_double(flux, CopyFor::output);
    const auto row = values.begin() + level * host.columns;
    return std::accumulate(row, row + host.columns, 0.0) / static_cast<double>(host.columns);
  };
  report["seconds"] = best.seconds;
  report["cpu_seconds"] = best.cpu_seconds;
  report["work_bytes"] = columns.work_bytes();
  report["mean_rlut"] = mean_at(columns.longwave_up, 0);
  report["mean_rsds"] = mean_at(columns.shortwave_down, host.layers);
}

}  // namespace

void bench_rrtmgp_command(const Arguments& arguments) {
  CommandLine line("bench rrtmgp",
                   "Times longwave plus shortwave, with every column sunlit. --set takes columns, layers, "
                   "repeats, input (an RFMIP file), sky (clear, cloudy, aerosols), tables (full, reduced) and longwave "
                   "(no_scattering, two_stream).");
  if (!line.flag("json", "print the result as JSON").how().parse(arguments)) return;
  require_one_rank("bench rrtmgp");
  Faults faults;
  Options options("bench rrtmgp", settings_of(line), faults);
  const auto columns = options.integer("columns").within(1, most_cells).optional();
  const auto layers = options.integer("layers").within(1, rrtmgp::most_layers).or_default(60);
  const auto repeats = options.integer("repeats").within(1, 10'000).or_default(5);
  const auto input = options.text("input").optional();
  const std::string sky = options.choice("sky", {"clear", "cloudy", "aerosols"}).or_default("clear");
  const std::string tables = options.choice("tables", {"full", "reduced"}).or_default("full");
  const std::string longwave = options.choice("longwave", {"no_scattering", "two_stream"}).or_default("no_scattering");
  if (input && options.has("layers"))
    options.fault("layers", "the input file fixes the layers; leave out one of the two.");
  options.finish();
  faults.throw_if_any();
  const How how = choose_how(line);
  print_warnings(how.warnings, how.ranks);

  HostColumns host;
  if (input) {
    host = read_rfmip(*input, data_folder());
    check_size(columns.value_or(host.columns), host.layers);
    if (columns) resize(host, *columns);
  } else {
    check_size(columns.value_or(1800), layers);
    host = invented_columns(columns.value_or(1800), static_cast<int>(layers));
  }
  for (double& cos_zenith : host.cos_zenith) cos_zenith = std::max(std::abs(cos_zenith), least_cos_zenith);
  const rrtmgp::Method method = {.reduced_tables = tables == "reduced",
                                 .longwave_two_stream = longwave == "two_stream",
                                 .clouds = sky != "clear",
                                 .aerosols = sky == "aerosols"};
  if (method.clouds) add_clouds(host);
  if (method.aerosols) add_aerosols(host);

  nlohmann::ordered_json report = report_head("rrtmgp", how);
  report.update({{"columns", host.columns},
                 {"layers", host.layers},
                 {"sky", sky},
                 {"tables", tables},
                 {"longwave", longwave},
                 {"repeats", repeats}});
  (how.precision == Precision::f32 ? measure<float> : measure<double>)(report, how, host, method, repeats);
  if (line.has("json")) {
    fmt::print("{}\n", report.dump(2));
  } else {
    fmt::print("rrtmgp, {} columns of {} layers, {} on {}: {:.2f} ms (best of {})\n", host.columns, host.layers,
               how.precision_name(), how.device->description(), 1e3 * report["seconds"].get<double>(), repeats);
  }
}

}  // namespace ferrel::detail
