#include <fmt/core.h>

#include <cmath>
#include <functional>
#include <numbers>

#include "components/common/planet.hpp"
#include "couplers/model.hpp"
#include "experiments/builtin.hpp"
#include "io/checkpoint/checkpoint.hpp"
#include "io/experiment_file.hpp"
#include "io/netcdf_reader.hpp"
#include "tests/experiments/program_fixture.hpp"
#include "tests/support/data.hpp"
#include "tests/support/write_netcdf.hpp"

namespace ferrel {
namespace {

using ::testing::AllOf;
using ::testing::DoubleNear;
using ::testing::Each;
using ::testing::Ge;
using ::testing::HasSubstr;
using ::testing::Le;
using Values = std::vector<double>;
using Variable = detail::NetcdfArrays::Variable;

constexpr double degree = std::numbers::pi / 180;
const std::string globe = "resolution: 1700 km, levels: 8, components: [{type: spectral_element}, ";

Variable axis(const std::string& name, const std::string& unit, double first, double step, int count) {
  Variable axis{name, {name}, {{"units", unit}}};
  for (int i = 0; i < count; ++i) axis.values.push_back(first + i * step);
  return axis;
}
const Variable longitudes = axis("lon", "degrees_east", -178, 4, 90),
               latitudes = axis("lat", "degrees_north", 88, -4, 45);
const Variable hours = axis("time", "hours since 2000-01-01", 0, 3, 9);

struct Formula {
  std::string name, unit;
  std::function<double(const Values&)> at;  ///< Of the coordinates.
};

void write_data(const std::vector<Variable>& axes, const std::vector<Formula>& formulas,
                const std::string& path = "in.nc") {
  detail::NetcdfArrays file{.variables = axes};
  std::vector<std::string> dimensions;
  std::size_t size = 1;
  for (const Variable& each : axes) {
    file.dimensions.emplace_back(dimensions.emplace_back(each.name), each.values.size());
    size *= each.values.size();
  }
  for (const Formula& formula : formulas) {
    Variable& variable = file.variables.emplace_back(Variable{formula.name, dimensions, {{"units", formula.unit}}});
    for (std::size_t i = 0; i < size; ++i) {
      Values place(axes.size());
      for (std::size_t d = axes.size(), rest = i; d-- > 0; rest /= axes[d].values.size())
        place[d] = axes[d].values[rest % axes[d].values.size()];
      variable.values.push_back(formula.at(place));
    }
  }
  detail::write_netcdf(path, file);
}

Formula uniform(const std::string& name, const std::string& unit, double value) {
  return {name, unit, [value](const Values&) { return value; }};
}

Model planned(const std::string& text, Precision precision = Precision::f64) {
  const std::string duration = text.find("duration") == std::string::npos ? "duration: 1 d, " : "";
  return {parse_yaml("{dt: 30 min, " + duration + text + "}", "test"), builtin_registry(), precision,
          builtin_services()};
}

Model started(const std::string& text, int steps = 0, const char* device = "cpu",
              Precision precision = Precision::f64) {
  Model model = planned(text, precision);
  model.start(Device::open(device, 1));
  for (int i = 0; i < steps; ++i) model.step();
  return model;
}

Values get(const Model& model, const std::string& field) { return to_host_as_double(model.field(field)); }

double mean(const Model& model, const Values& values) {
  double total = 0;
  for (std::size_t i = 0; i < values.size(); ++i) total += values[i] * model.grid().area[i % model.grid().area.size()];
  return total / Planet{}.area();
}

class Data : public Program {
 protected:
  /// What `ferrel check` says against one column with these components.
  static std::string fault_of(const std::string& components, const std::string& flags = "") {
    write("my.yaml", "duration: 1 d\ncomponents: [" + components + "]\n");
    return refusal("check my.yaml " + flags);
  }
};

template <class... Texts>
auto says(const Texts&... texts) {
  return AllOf(HasSubstr(texts)...);
}

TEST_F(Data, IsExactForWhatIsLinearInTimeAndInTheLogarithmOfPressure) {
  const auto truth = [](double hour, double hectopascals) { return 1 + hour / 10 + std::log(hectopascals); };
  write_data({hours, axis("plev", "hPa", 850, -100, 9)},
             {{"ozone", "ppm", [&](const Values& at) { return truth(at[0], at[1]); }}});
  for (const std::string& device : Device::available()) {
    for (const auto& [precision, tolerance] : {std::pair(Precision::f32, 3e-6), {Precision::f64, 1e-13}}) {
      const Model model =
          started("components: [{type: gases}, {type: data, field: o3, file: in.nc}]", 15, device.c_str(), precision);
      const Values pressure = get(model, "air_pressure"), ozone = get(model, "mole_fraction_of_ozone_in_air");
      for (std::size_t k = 0; k < ozone.size(); ++k)
        EXPECT_NEAR(ozone[k] * 1e6, truth(7.25, std::clamp(pressure[k] / 100, 50.0, 850.0)), tolerance) << device;
      EXPECT_EQ(model.allocations_while_stepping(), 0);
      EXPECT_EQ(model.copies_while_stepping(), 0);
      EXPECT_EQ(model.device().copies(CopyFor::output), 4);  // the records of 0, 3, 6 and 9 h, each once
    }
  }
}

TEST_F(Data, TakesTheMiddleOfItsPeriodAndReplacesAGasInEveryStep) {
  write_data({hours}, {{"co2", "ppm", [](const Values& at) { return 400 + at[0] * at[0]; }}});
  Model model = started("components: [{type: gases}, {type: data, field: co2, file: in.nc, every: 12 h}]");
  for (int step = 0; step < 48; ++step) {
    model.step();
    EXPECT_NEAR(get(model, "mole_fraction_of_carbon_dioxide_in_air")[0], step < 24 ? 436e-6 : 724e-6, 1e-18);
  }
  const Model held =
      started("duration: 9 d, components: [{type: data, field: co2, file: in.nc, time: 2000-01-01 01:00}]", 60);
  EXPECT_NEAR(get(held, "mole_fraction_of_carbon_dioxide_in_air")[0], 403e-6, 1e-18);
}

TEST_F(Data, AveragesAWellMixedGasByArea) {
  write_data({axis("lat", "", -60, 60, 3)}, {{"co2", "ppm", [](const Values& at) { return at[0] == 0 ? 500 : 300; }}});
  const Model model = started("components: [{type: data, field: co2, file: in.nc}]");
  EXPECT_NEAR(get(model, "mole_fraction_of_carbon_dioxide_in_air")[0], 400e-6,
              1e-18);  // half the globe is within 30 degrees
}

TEST_F(Data, TellsMassFromMolesAndSpecificHumidityFromMixingRatio) {
  write_data({}, {uniform("a", "kg/kg", 1e-6), uniform("b", "1", 1e-6), uniform("q", "g/kg", 200)});
  const auto ozone = [](const std::string& options) {
    return get(started("components: [{type: data, field: o3, file: in.nc, " + options + "}]"),
               "mole_fraction_of_ozone_in_air");
  };
  EXPECT_THAT(ozone("variable: a"), Each(DoubleNear(1e-6 * 28.965 / 47.998, 1e-10)));
  EXPECT_THAT(ozone("variable: b, units: mol/mol"), Each(1e-6));
  EXPECT_THAT(fault_of("{type: data, field: o3, file: in.nc, variable: b}"),
              says("by mass or by moles", "units: kg/kg"));
  EXPECT_THAT(
      get(started("components: [{type: data, field: hus, file: in.nc, variable: q}]", 1), "humidity_mixing_ratio"),
      Each(DoubleNear(0.25, 1e-15)));
}

TEST_F(Data, KeepsFillValuesFromCoastsAndFillsLandFromTheNearestSea) {
  write_data({latitudes, longitudes}, {{"sst", "Deg C", [](const Values& at) {
                                          return std::abs(at[1]) < 60 ? std::nan("") : at[1] < 0 ? 10 : 20;
                                        }}});
  for (const std::string method : {"conservative", "bilinear", "nearest"}) {
    const Model model = started(globe + "{type: data, field: ts, file: in.nc, remap: " + method + "}]");
    const Values sea = get(model, "surface_temperature");
    EXPECT_THAT(sea, Each(AllOf(Ge(283.15 - 1e-11), Le(293.15 + 1e-11))));
    for (std::size_t i = 0; i < sea.size(); ++i) {
      const double east = std::remainder(model.grid().longitude[i] / degree, 360);
      if (std::abs(model.grid().latitude[i]) > 70 * degree || std::abs(east) < 1 || std::abs(east) > 140) continue;
      EXPECT_NEAR(sea[i], east < 0 ? 283.15 : 293.15, 1e-11) << method << " at " << east;
    }
  }
}

TEST_F(Data, NudgesToAFlowAcrossThePolesAndChargesItsEnergyToTheBudget) {
  const auto east = [](double north, double longitude) { return 20 * std::sin(north) * std::cos(longitude); };
  const auto northward = [](double longitude) { return -20 * std::sin(longitude); };
  const auto is_gap = [](const Values& at) { return at[0] < -80 ? std::nan("") : 1; };
  write_data({latitudes, longitudes},
             {{"ua", "m/s", [&](const Values& at) { return is_gap(at) * east(at[0] * degree, at[1] * degree); }},
              {"va", "m/s", [&](const Values& at) { return northward(at[1] * degree); }}});
  const Model model =
      started(globe + "{type: data, field: wind, file: in.nc, use: nudge, timescale: 0.01 s, remap: bilinear}]", 1);
  const Values u = get(model, "eastward_wind"), v = get(model, "northward_wind");
  for (Index i = 0; i < model.grid().columns(); ++i) {
    const double latitude = model.grid().latitude[i], longitude = model.grid().longitude[i];
    // Bilinear errs by h^2 / 8 of the speed in each direction. A gap takes a wind from 12 degrees away.
    const double tolerance =
        20 * (latitude < -78 * degree ? 1 - std::cos(12.5 * degree) : 2 * std::pow(4 * degree, 2) / 8);
    EXPECT_NEAR(u[i], east(latitude, longitude), tolerance) << latitude / degree;
    EXPECT_NEAR(v[i], northward(longitude), tolerance) << latitude / degree;
  }
  // The mean square speed of a solid rotation is 2/3 of the greatest.
  const BudgetLine line = model.budgets()[2].lines.back();
  const double expected = mean(model, get(model, "dry_air_mass")) * 400 / 3 / 1800;
  EXPECT_EQ(line.fluxes.at(0).first, "nudging");
  EXPECT_NEAR(line.fluxes.at(0).second, expected, 0.005 * expected);
  EXPECT_NEAR(line.residual, 0, 1e-7);
}

TEST_F(Data, NudgingDecaysByItsTimescaleAndAHeatingAddsItsRate) {
  write_data({}, {uniform("ta", "K", 200), uniform("heating", "K/day", 3), uniform("hus", "1", 1e-3)});
  const Values start = get(started("components: []"), "air_temperature");
  const Values nudged =
      get(started("components: [{type: data, field: ta, file: in.nc, use: nudge, timescale: 1 d, every: 2 h}]", 48),
          "air_temperature");
  const Model heated =
      started("components: [{type: data, field: ta, file: in.nc, variable: heating, use: tendency}]", 48);
  const Values warm = get(heated, "air_temperature");
  for (std::size_t k = 0; k < start.size(); ++k) {
    EXPECT_NEAR((nudged[k] - 200) / (start[k] - 200), std::exp(-1.0), 1 / (24 * std::pow(48, 3)));
    EXPECT_NEAR(warm[k], start[k] + 3, 1e-11);
  }
  EXPECT_NEAR(heated.budgets()[2].lines.back().fluxes.at(0).second,
              mean(heated, get(heated, "dry_air_mass")) * Planet{}.heat_capacity * 3 / 86400, 1e-8);

  const Model moistened = started("components: [{type: data, field: hus, file: in.nc, use: nudge, timescale: 1 h}]", 4);
  EXPECT_GT(moistened.budgets()[1].lines.back().change, 1e-4);
  EXPECT_NEAR(moistened.budgets()[1].lines.back().residual, 0, 1e-16);
  EXPECT_NEAR(moistened.budgets()[2].lines.back().residual, 0, 1e-8);
}

TEST_F(Data, ARegionalHeatingIsZeroOutsideItsRegion) {
  write_data({axis("lat", "", 5, 10, 3), axis("lon", "", 5, 10, 9)}, {uniform("heating", "K/s", 1e-4)});
  const Model model = started(globe + "{type: data, field: ta, file: in.nc, use: tendency}]", 1);
  const double whole = mean(model, get(model, "dry_air_mass")) * Planet{}.heat_capacity * 1e-4;
  EXPECT_NEAR(mean(model, get(model, "ta.energy_input")) / whole, 1.0 / 16, 1e-6);  // 0 to 30 N, 0 to 90 E
}

TEST_F(Data, ARegionalHeatingMayLieAcrossTheEndsOfItsLongitudes) {
  write_data({axis("lat", "", 5, 10, 3), {"lon", {"lon"}, {}, {15, 45, 75, 105, 255, 285, 315, 345}}},
             {uniform("heating", "K/s", 1e-4)});
  const Model model = started(globe + "{type: data, field: ta, file: in.nc, use: tendency}]", 1);
  const std::vector<double> heat = get(model, "ta.energy_input");
  const Grid& grid = model.grid();
  for (std::size_t column = 0; column < heat.size(); ++column) {
    if (std::cos(grid.longitude[column]) > -0.9) continue;  // over 26 degrees from 180
    EXPECT_EQ(heat[column], 0) << column;
  }
  EXPECT_GT(mean(model, heat), 0);
}

TEST_F(Data, ARestartReadsTheSameRecordsAtAnyStep) {
  write_data({hours}, {{"ts", "K", [](const Values& at) { return 280 + 10 * std::sin(at[0]); }}});
  write("my.yaml",
        "{duration: 10 h, dt: 1 h, levels: 4, components: [{type: data, field: ts, file: in.nc, every: 2 h},"
        "{type: data, field: ta, file: in.nc, use: nudge, timescale: 3 h}]}");
  const auto expected = run("my.yaml --threads 1")["state_hash"];
  for (const int hour : {2, 3, 4, 7}) {
    run(fmt::format("my.yaml --threads 1 --duration {}h", hour), "part");
    const std::string stored = std::filesystem::directory_iterator("part/checkpoints")->path();
    EXPECT_EQ(run("part/experiment.yaml --threads 1 --duration 10h --restart " + stored)["state_hash"], expected)
        << hour;
  }
}

TEST_F(Data, ABranchWithoutTheDataGetsItsOwnGasBack) {
  write_data({}, {uniform("co2", "ppm", 900)});
  write(
      "my.yaml",
      "{duration: 1 h, dt: 30 min, components: [{type: gases, co2: 300 ppm}, {type: data, field: co2, file: in.nc}]}");
  run("my.yaml --threads 1 --precision f64");
  Model branch = planned("components: [{type: gases, co2: 300 ppm}]");
  branch.resume(Device::open("cpu", 1), Checkpoint(std::filesystem::directory_iterator("out/checkpoints")->path()));
  EXPECT_EQ(get(branch, "mole_fraction_of_carbon_dioxide_in_air")[0], 300e-6);
}

TEST_F(Data, RefusesARunBeyondItsDataBeforeItStarts) {
  write_data({hours}, {uniform("ts", "K", 280)});
  const std::string entry = "{type: data, field: ts, file: in.nc}";
  EXPECT_THAT(fault_of(entry, "--set duration=30years"),
              says("my.yaml:2", "in.nc", "to 2000-01-02 00:00", "2030-01-01", "time: climatology"));
  EXPECT_EQ(ferrel("check my.yaml").status, 0);
  EXPECT_EQ(ferrel("check my.yaml --set duration=30years --set ts.time=climatology").status, 0);
  EXPECT_THAT(refusal("run my.yaml --set start=1999-12-31T12:00"), says("needs it at 1999-12-31 12:00", "'start'"));
  write_data({axis("time", "year", 2000, 1, 3)}, {uniform("ts", "K", 280)});
  EXPECT_THAT(fault_of(entry, "--set ts.time=climatology"), says("within one year", "time: series"));
}

TEST_F(Data, AWrongLabelIsCaughtInAnyRecordAndUnitsPutsItRight) {
  write_data({hours}, {{"ts", "K", [](const Values& at) { return at[0] < 20 ? 60 : 15; }}});
  EXPECT_THAT(fault_of("{type: data, field: ts, file: in.nc}"), says("record 8", "from 50 to 1000 K", "units:"));
  EXPECT_NEAR(get(started("components: [{type: data, field: ts, file: in.nc, units: degC}]"), "surface_temperature")[0],
              333.15, 1e-12);
  write_data({axis("lev", "Pa", 100, 300, 4)}, {uniform("ta", "K", 280)});
  EXPECT_THAT(fault_of("{type: data, field: ta, file: in.nc}"), says("1000 Pa", "units: {lev: hPa}"));
  EXPECT_EQ(ferrel("check my.yaml --set ta.units.lev=hPa").status, 0);
}

TEST_F(Data, DoesNotGuessWhereAFileCanBeReadInTwoWays) {
  const auto scalar = [](const char* name, const char* unit, const char* standard_name, double value) {
    return Variable{name, {}, {{"units", unit}, {"standard_name", standard_name}}, {value}};
  };
  detail::write_netcdf(
      "in.nc", {.dimensions = {{"lev", 2}},
                .variables = {scalar("tas", "K", "air_temperature", 280),
                              scalar("oxygen", "1", "mass_fraction_of_molecular_oxygen_in_air", 0.2314),
                              scalar("ps", "Pa", "", 1000),
                              {"lev", {"lev"}, {{"formula_terms", "sigma: lev ps: ps"}}, {0.1, 0.9}},
                              {"temp", {"lev"}, {{"units", "K"}, {"standard_name", "air_temperature"}}, {220, 280}}}});
  EXPECT_THAT(fault_of("{type: data, field: ta, file: in.nc}"), says("in.nc", "'variable': tas, temp"));
  EXPECT_THAT(refusal("check my.yaml --set ta.variable=temp"), says("reaches 1000 Pa", "units: {ps: hPa}"));
  EXPECT_EQ(ferrel("check my.yaml --set ta.variable=temp --set ta.units.ps=hPa").status, 0);
  EXPECT_NEAR(get(started("components: [{type: data, field: o2, file: in.nc, variable: oxygen}]"),
                  "mole_fraction_of_oxygen_in_air")[0],
              0.2095, 1e-4);  // of dry air

  const auto warnings = [](double first_day) {
    Variable months = axis("time", "days since 1999-01-01", first_day, 30, 24);
    months.attributes.emplace_back("calendar", "360_day");
    write_data({months}, {uniform("ta", "K", 280)});
    return planned("components: [{type: data, field: ta, file: in.nc}]").warnings();
  };
  EXPECT_THAT(warnings(30), ::testing::ElementsAre(says("in.nc", "from February to January")));
  EXPECT_THAT(warnings(0), ::testing::IsEmpty());
}

TEST_F(Data, SaysWhatIsWrongWithAnEntry) {
  write_data({axis("lev", "hPa", 100, 300, 4)},
             {uniform("a", "ppm", 1), uniform("b", "K", 280), uniform("rate", "K/day", 1)});
  const auto fault = [](const std::string& options) { return fault_of("{type: data, file: in.nc, " + options + "}"); };
  EXPECT_THAT(fault("field: o3"), says("'variable': a, b", "in.nc"));
  EXPECT_THAT(fault("field: o3, variable: c"), says("no variable 'c'", "a, b"));
  EXPECT_THAT(fault("field: ts, variable: b"), says("4 levels", "surface_temperature has none"));
  EXPECT_THAT(fault("field: ta, variable: b, use: nudge"), HasSubstr("needs 'timescale'"));
  EXPECT_THAT(fault("field: ta, variable: b, timescale: 1 h"), HasSubstr("use: nudge"));
  EXPECT_THAT(fault("field: ta, variable: b, use: tendency"), says("K s-1", "units:"));
  EXPECT_THAT(fault("field: ta, variable: rate, use: nudge, timescale: 1 h"), HasSubstr("'use: tendency'"));
  EXPECT_THAT(fault("field: ta, variable: b, time: climatolgy"), HasSubstr("Did you mean 'climatology'?"));
  EXPECT_THAT(fault("field: wind, variable: b"), HasSubstr("a list of two"));
  EXPECT_THAT(fault("field: ps"), HasSubstr("the core works out surface_air_pressure"));
  EXPECT_THAT(fault_of("{type: data, file: in.nc, field: o3, variable: a}, {type: gases}"), HasSubstr("after gases"));
  EXPECT_THAT(fault_of("{type: gases}, {type: rrtmgp}, {type: data, file: in.nc, field: o3, variable: a}"),
              HasSubstr("before radiation"));
  EXPECT_THAT(fault_of("{type: data, file: my.yaml, field: o3}"), says("Cannot open", "my.yaml"));
  EXPECT_THAT(fault_of("{type: data}"), says("needs 'field'", "needs 'file'"));
}

TEST_F(Data, ReadsFerrelsOwnMeansOnHybridAndOnPressureLevels) {
  write("my.yaml",
        "{duration: 2 months, levels: 8, components: [{type: fixed_sst}], output: ["
        "{name: native, fields: [ta, ts], every: 1 month, statistic: mean},"
        "{name: plev, fields: [ta], every: 1 month, statistic: mean, levels: [1050 hPa, 900 hPa, 500 hPa]}]}");
  run("my.yaml --threads 1 --precision f64");
  const auto copy_of = [](const std::string& path) {
    return started("levels: 8, duration: 2 months, components: [{type: data, field: copy, variable: ta, file: " + path +
                   "}]");
  };
  const Model native = copy_of("out/native.nc");
  EXPECT_THAT(get(native, "copy"), ::testing::Pointwise(DoubleNear(1e-4), get(native, "air_temperature")));
  const Values written = NetcdfReader().open("out/plev.nc")->numbers("ta");
  ASSERT_TRUE(std::isnan(written[0]));  // below the ground
  Values expected = get(native, "air_pressure");
  for (double& value : expected)
    value = std::lerp(written[2], written[1], std::clamp(std::log(value / 5e4) / std::log(1.8), 0.0, 1.0));
  EXPECT_THAT(get(copy_of("out/plev.nc"), "copy"), ::testing::Pointwise(DoubleNear(1e-10), expected));

  const auto truth = [](double north, double east) { return 280 + 10 * std::cos(north) * std::sin(east); };
  write_data({latitudes, longitudes},
             {{"ts", "K", [&](const Values& at) { return truth(at[0] * degree, at[1] * degree); }}});
  write("my.yaml", "{duration: 2 h, initial: baroclinic_wave, " + globe +
                       "{type: data, field: ts, file: in.nc, remap: bilinear}], output: ["
                       "{name: map, fields: [ts, ta], every: 1 h, statistic: mean, grid: 3 deg}, {name: native, "
                       "fields: [ts], every: 1 h}]}");
  run("my.yaml --threads 1");
  const Model model = started("duration: 2 h, " + globe +
                              "{type: data, field: ts, file: out/map.nc, remap: bilinear},"
                              "{type: data, field: copy, variable: ta, file: out/map.nc, remap: bilinear}]");
  const Values found = get(model, "surface_temperature");
  for (std::size_t i = 0; i < found.size(); ++i)
    EXPECT_NEAR(found[i], truth(model.grid().latitude[i], model.grid().longitude[i]), 0.1);
  EXPECT_THAT(
      get(model, "copy"),
      ::testing::Pointwise(DoubleNear(1), get(started("initial: baroclinic_wave, " + globe + "]"), "air_temperature")));
  EXPECT_THAT(fault_of("{type: data, field: ts, file: out/native.nc}"), says("'cell'", "grid: 2 deg"));
}

TEST_F(Data, ReadsDebiansReliefCoastsAndSeaTemperatures) {
  const Model model = started("start: 2000-01-16 11:45, " + globe +
                              "{type: data, field: high, file: etopo20.cdf, above: 0 m},"
                              "{type: data, field: height, file: etopo60.cdf},"
                              "{type: data, field: land_area_fraction, file: landsea.nc, categories: [1, 2, 3, 4]},"
                              "{type: data, field: sea_surface_temperature, file: sstdata_netcdf.nc},"
                              "{type: data, field: ts, file: coads_climatology.cdf, variable: SST}]");
  // The files' own means by area, from NumPy.
  EXPECT_NEAR(mean(model, get(model, "high")), 0.287227, 1e-5);
  EXPECT_NEAR(mean(model, get(model, "height")), -2388.154, 0.01);
  EXPECT_NEAR(mean(model, get(model, "land_area_fraction")), 0.296684, 1e-5);
  EXPECT_NEAR(mean(model, get(model, "sea_surface_temperature")), 290.01553, 1e-4);
  EXPECT_THAT(get(model, "surface_temperature"), Each(AllOf(Ge(270), Le(305))));
  EXPECT_THAT(fault_of("{type: data, field: land_area_fraction, file: landsea.nc}"),
              says("from 0 to 4", "'categories'"));
}

class ObservedData : public Data {
 protected:
  void SetUp() override {
    testing::need_test_data("observed/era5_tl31_19590102T00.nc", "the repository neuralgcm/neuralgcm");
    testing::need_test_data("observed/mxclim.nc", "the repository NCAR/geocat-datafiles");
    testing::need_test_data("observed/ozone_1990.nc", "the repository ExeClim/Isca");
    const std::filesystem::path observed = std::filesystem::absolute(testing::test_data("observed"));
    Data::SetUp();
    std::filesystem::create_directory_symlink(observed, "observed");
  }
};

TEST_F(ObservedData, OzoneByMassGivesItsColumnInDobsonUnits) {
  const Model model = started(
      "start: 2000-01-16 23:45, resolution: 1700 km, levels: 64, components: [{type: spectral_element}, {type: data, "
      "field: o3, file: observed/ozone_1990.nc}]");
  Values moles = get(model, "mole_fraction_of_ozone_in_air");
  const Values mass = get(model, "dry_air_mass");
  for (std::size_t i = 0; i < moles.size(); ++i) moles[i] *= mass[i] / 0.028965;
  EXPECT_NEAR(mean(model, moles) / 4.4615e-4, 304,
              12);  // the year's mean; seasons and 64 layers move it by a few percent
}

TEST_F(ObservedData, Era5IsReadAsItIsAndKelvinLabelledCGetsTheKey) {
  const std::string entry = "{type: data, file: observed/era5_tl31_19590102T00.nc, field: ";
  const Model model =
      started(globe + entry + "wind, use: nudge, timescale: 6 h}, " + entry + "hus, use: nudge, timescale: 6 h}, " +
                  entry + "sea_surface_temperature}, " + entry + "sea_ice_area_fraction}, " + entry +
                  "clw, variable: specific_cloud_liquid_water_content}, " + entry + "copy, variable: temperature}]",
              2);
  EXPECT_THAT(get(model, "sea_surface_temperature"), Each(AllOf(Ge(269), Le(305))));
  EXPECT_THAT(get(model, "mass_fraction_of_cloud_liquid_water_in_air"), Each(Ge(0)));
  EXPECT_THAT(get(model, "copy"), Each(AllOf(Ge(180), Le(315))));

  EXPECT_THAT(fault_of("{type: data, field: ta, file: observed/mxclim.nc, variable: T}"),
              says("labelled \"C\"", "units: {T: K}"));
  EXPECT_EQ(ferrel("check my.yaml --set ta.units=K").status, 0);
}

}  // namespace
}  // namespace ferrel
