#include <fmt/core.h>

#include <cmath>
#include <numbers>
#include <random>

#include "components/common/digital_filter.hpp"
#include "components/common/planet.hpp"
#include "couplers/model.hpp"
#include "experiments/builtin.hpp"
#include "io/checkpoint/checkpoint.hpp"
#include "io/experiment_file.hpp"
#include "io/initial/smooth_relief.hpp"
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
using ::testing::Pointwise;
using ::testing::ThrowsMessage;
using Values = std::vector<double>;

constexpr double pi = std::numbers::pi, degree = pi / 180;
constexpr Planet earth;
constexpr std::array cores{"spectral_element", "spectral_transform"};
const std::string mountains = "planet: {topography: {file: etopo60.cdf, variable: ROSE}}\n";

Values steps_of(double first, double step, int count) {
  Values values;
  for (int i = 0; i < count; ++i) values.push_back(first + i * step);
  return values;
}

/// Air with a lapse rate of 6.5 K km-1 and uniform humidity, which turns about an axis through the equator.
struct StandardAir {
  static constexpr double lapse = 0.0065, sea_temperature = 290, sea_pressure = 101000, specific_humidity = 0.01;
  static constexpr double exponent =
      lapse * (earth.gas_constant * (1 - specific_humidity) + 461.52 * specific_humidity) / earth.gravity;

  static double temperature(double pressure) { return sea_temperature * std::pow(pressure / sea_pressure, exponent); }
  static double height(double pressure) { return (sea_temperature - temperature(pressure)) / lapse; }
  static double pressure(double height) {
    return sea_pressure * std::pow(1 - lapse * height / sea_temperature, 1 / exponent);
  }
  static double east(double longitude, double latitude) { return 20 * std::cos(longitude) * std::sin(latitude); }
  static double north(double longitude) { return -20 * std::sin(longitude); }

  /// From north to south, from the date line, and from the ground up; in Celsius and hPa.
  static detail::NetcdfArrays file() {
    const Values levels = steps_of(950, -50, 18), latitudes = steps_of(87.5, -5, 36),
                 longitudes = steps_of(-180, 5, 72);
    detail::NetcdfArrays arrays{.dimensions = {{"lev", 18}, {"lat", 36}, {"lon", 72}},
                                .variables = {{"lev", {"lev"}, {{"units", "hPa"}}, levels},
                                              {"lat", {"lat"}, {{"units", "degrees_north"}}, latitudes},
                                              {"lon", {"lon"}, {{"units", "degrees_east"}}, longitudes}}};
    const auto add = [&](const char* name, const char* unit, double (*value)(double, double, double)) {
      arrays.variables.push_back({name, {"lev", "lat", "lon"}, {{"units", unit}}, {}});
      for (const double level : levels) {
        for (const double y : latitudes) {
          for (const double x : longitudes)
            arrays.variables.back().values.push_back(value(100 * level, x * degree, y * degree));
        }
      }
    };
    add("ta", "degC", [](double p, double, double) { return temperature(p) - 273.15; });
    add("ua", "m s-1", [](double, double x, double y) { return east(x, y); });
    add("va", "m s-1", [](double, double x, double) { return north(x); });
    add("hus", "g kg-1", [](double, double, double) { return 1000 * specific_humidity; });
    add("zg", "m", [](double p, double, double) { return height(p); });
    return arrays;
  }
};

detail::NetcdfArrays::Variable& variable(detail::NetcdfArrays& file, const std::string& name) {
  return *std::ranges::find(file.variables, name, &detail::NetcdfArrays::Variable::name);
}

class Initial : public Program {
 protected:
  void SetUp() override {
    Program::SetUp();
    detail::write_netcdf("air.nc", StandardAir::file());
  }

  static std::string experiment(const std::string& core, const std::string& keys, int kilometres = 1700,
                                int levels = 8) {
    return fmt::format("duration: 1 d\ndt: 30 min\nresolution: {} km\nlevels: {}\ncomponents: [{{type: {}}}]\n{}",
                       kilometres, levels, core, keys);
  }

  static Model started(const std::string& text, const char* device = "cpu") {
    Model model(parse_yaml(text, "test.yaml"), builtin_registry(), Precision::f64, builtin_services());
    model.start(Device::open(device, 1));
    return model;
  }

  static Values values(const Model& model, const std::string& name) { return to_host_as_double(model.field(name)); }

  /// Summed over the levels.
  static double mean(const Model& model, const Values& field) {
    const Values& area = model.grid().area;
    long double sum = 0;
    for (std::size_t i = 0; i < field.size(); ++i) sum += static_cast<long double>(field[i] * area[i % area.size()]);
    return static_cast<double>(sum) / earth.area();
  }

  static void save(const Model& model, const std::string& name) { write_checkpoint(name, model.snapshot(), {}); }

  static void expect_refusal(const std::string& keys, const std::string& words) {
    EXPECT_THAT([&] { started(experiment(cores[0], keys, 5000)); }, ThrowsMessage<InputError>(HasSubstr(words)))
        << keys;
  }

  static void expect_standard_ground(const Model& model, double tolerance) {
    Values expected = values(model, "surface_geopotential");
    for (double& value : expected) value = StandardAir::pressure(value / earth.gravity);
    EXPECT_THAT(values(model, "surface_air_pressure"), Pointwise(DoubleNear(tolerance), expected));
  }
};

TEST(SmoothRelief, DampsAHarmonicAlikeWhereverItsAxisPoints) {
  // The kernel is the von Mises-Fisher distribution, whose mean of P_2 is 1 - 3 w^2 + 3 w^4.
  constexpr double width = 0.2, kept = 1 - 3 * width * width * (1 - width * width);
  const Values longitudes = steps_of(20 * degree, degree, 360), latitudes = steps_of(-89.5 * degree, degree, 180);
  std::mt19937 random(1);
  std::uniform_real_distribution<double> angle(-pi / 2, pi / 2);
  for (int trial = 0; trial < 5; ++trial) {
    const double axis_longitude = 2 * angle(random), axis_latitude = angle(random);
    const auto harmonic = [&](double x, double y) {
      const double cosine =
          std::sin(y) * std::sin(axis_latitude) + std::cos(y) * std::cos(axis_latitude) * std::cos(x - axis_longitude);
      return 1.5 * cosine * cosine - 0.5;
    };
    Values heights;
    for (const double y : latitudes) {
      for (const double x : longitudes) heights.push_back(harmonic(x, y));
    }
    const detail::SmoothRelief relief(longitudes, latitudes, heights, width);
    for (const double y : {-pi / 2, pi / 2, angle(random), angle(random)}) {
      for (const double x : {0.0, 20 * degree, pi + 2 * angle(random)})
        EXPECT_NEAR(relief.at(x, y), kept * harmonic(x, y), 2e-3);
    }
  }
}

TEST_F(Initial, TopographyKeepsTheEarthsMeanHeightWithSmallRipples) {
  for (const char* core : cores) {
    const Model model = started(experiment(core, "planet: {topography: etopo20.cdf}", 400, 4));
    Values height = values(model, "surface_geopotential");
    for (double& value : height) value /= earth.gravity;
    EXPECT_NEAR(mean(model, height), 235, 1) << core;  // the mean of max(ROSE, 0)
    EXPECT_GT(std::ranges::min(height), -50) << core;
    const auto summit = std::ranges::max_element(height) - height.begin();
    EXPECT_GT(height[summit], 3500) << core;
    EXPECT_NEAR(model.grid().latitude[summit] / degree, 33, 4) << "Tibet";
    EXPECT_NEAR(model.grid().longitude[summit] / degree, 88, 6) << "Tibet";
  }
}

TEST_F(Initial, AirAtRestOverTopographyStaysNearlySo) {
  for (const char* core : cores) {
    Model model = started(experiment(core, mountains + "initial: {perturbation: 0}", 900, 16));
    Values expected = values(model, "surface_geopotential");
    for (double& value : expected)
      value = 1e5 * std::pow(1 - 0.0065 * value / earth.gravity / 288, earth.gravity / (earth.gas_constant * 0.0065));
    if (core == cores[0]) {  // The other truncates the ground and the pressure, each by itself.
      EXPECT_THAT(values(model, "surface_air_pressure"), Pointwise(DoubleNear(1), expected));
    }
    for (int step = 0; step < 24; ++step) model.step();
    EXPECT_THAT(values(model, "eastward_wind"), Each(DoubleNear(0, 0.5))) << core;
  }
}

TEST_F(Initial, ARestartNeedsNoFileAndRefusesOtherGround) {
  std::filesystem::copy_file(testing::table_folder() / "etopo60.cdf", "relief.nc");
  write("a.yaml", experiment(cores[1], "planet: {topography: {file: relief.nc, variable: ROSE}}\ninitial: air.nc"));
  const auto whole = run("a.yaml --duration 2h", "whole");
  run("a.yaml --duration 1h");
  EXPECT_EQ(run("out/experiment.yaml --duration 2h", "pinned")["state_hash"], whole["state_hash"]);
  const std::string restart =
      "a.yaml --duration 2h --restart " + std::filesystem::directory_iterator("out/checkpoints")->path().string();
  for (const char* other : {"planet.topography.smoothing=2", "planet.topography.file=etopo60.cdf", "planet={}"}) {
    EXPECT_THAT(refusal(fmt::format("run {} --set {}", restart, other)), HasSubstr("cannot change the ground"));
  }
  for (const char* file : {"relief.nc", "air.nc"}) std::filesystem::remove(file);
  EXPECT_EQ(run(restart + " --set planet.topography.smoothing=1.0", "on")["state_hash"], whole["state_hash"]);
  EXPECT_THAT(refusal("run a.yaml"), HasSubstr("a.yaml:6: planet.topography: there is no file 'relief.nc'"));
}

TEST_F(Initial, AReanalysisGivesItsAirOverTheModelsGround) {
  for (const int kilometres : {800, 2600}) {  // by interpolation, and by cell means
    const Model model = started(experiment(cores[0], mountains + "initial: {file: air.nc, filter: 0 h}", kilometres));
    expect_standard_ground(model, 10);
    const Values pressure = values(model, "air_pressure"), temperature = values(model, "air_temperature");
    const Values east = values(model, "eastward_wind"), north = values(model, "northward_wind");
    for (std::size_t i = 0; i < pressure.size(); ++i) {
      const double x = model.grid().longitude[i % model.grid().columns()];
      const double y = model.grid().latitude[i % model.grid().columns()];
      ASSERT_NEAR(temperature[i], StandardAir::temperature(std::max(pressure[i], 1e4)), 0.2);
      ASSERT_NEAR(east[i], StandardAir::east(x, y), kilometres == 800 ? 0.1 : 2);
      ASSERT_NEAR(north[i], StandardAir::north(x), kilometres == 800 ? 0.1 : 2);
    }
    EXPECT_THAT(values(model, "humidity_mixing_ratio"), Each(DoubleNear(1.0 / 99, 1e-12)));
  }
}

TEST_F(Initial, ASingleColumnTakesItsPlaceFromTheFiles) {
  const Model model = started("duration: 1 d\ninitial: air.nc\n" + mountains +
                              "components: [{type: single_column, latitude: 33, longitude: 90}]");
  EXPECT_GT(values(model, "surface_geopotential")[0], 3500 * earth.gravity);
  expect_standard_ground(model, 10);
  EXPECT_THAT(values(model, "northward_wind"), Each(DoubleNear(-20, 0.1)));
}

TEST_F(Initial, ThePressureAtOneHeightStandsInForHeightsOnLevels) {
  const auto flat = [](const char* name, const char* unit, double value) {
    return detail::NetcdfArrays::Variable{name, {"lat", "lon"}, {{"units", unit}}, Values(std::size_t{36} * 72, value)};
  };
  for (const auto& anchors :
       {std::vector{flat("msl", "hPa", 1010)},
        {flat("sp", "Pa", StandardAir::pressure(1500)), flat("z", "m2 s-2", 1500 * earth.gravity)}}) {
    auto file = StandardAir::file();
    file.variables.pop_back();
    file.variables.insert(file.variables.end(), anchors.begin(), anchors.end());
    std::fill_n(variable(file, "ta").values.begin(), 36 * 72 + 100, NAN);  // as below the ground
    detail::write_netcdf("air.nc", file);
    expect_standard_ground(started(experiment(cores[0], mountains + "initial: {file: air.nc, filter: 0 h}")), 10);
  }
}

TEST_F(Initial, ANamedPressureComesBeforeHeightsThatAreFound) {
  auto file = StandardAir::file();
  file.variables.push_back({"p0", {"lat", "lon"}, {{"units", "hPa"}}, Values(std::size_t{36} * 72, 990)});
  detail::write_netcdf("air.nc", file);
  const Model model = started(experiment(cores[0], "initial: {file: air.nc, filter: 0 h, variables: {psl: p0}}", 5000));
  EXPECT_THAT(values(model, "surface_air_pressure"), Each(DoubleNear(99000, 1e-3)));
}

TEST_F(Initial, HumidityThatEndsAt300HectopascalsIsNotCarriedIntoTheStratosphere) {
  auto file = StandardAir::file();
  Values& humidity = variable(file, "hus").values;
  std::fill(humidity.end() - std::ptrdiff_t{4} * 36 * 72, humidity.end(), NAN);  // 250 to 100 hPa
  detail::write_netcdf("air.nc", file);
  const Model model = started(experiment(cores[0], "initial: {file: air.nc, filter: 0 h}", 5000));
  const Values vapor = values(model, "humidity_mixing_ratio");
  ASSERT_LT(values(model, "air_pressure").front(), 1e4);
  EXPECT_NEAR(vapor.front(), 1.0 / 2699, 1e-12) << "a specific humidity of 0.01 / 3^3, from 100 hPa up";
  EXPECT_NEAR(vapor.back(), 1.0 / 99, 1e-12);
}

TEST_F(Initial, TheRecordIsThatOfTheStart) {
  auto file = StandardAir::file();
  file.dimensions.emplace_back("time", 2);
  auto& humidity = variable(file, "hus");
  humidity.dimensions.insert(humidity.dimensions.begin(), "time");
  humidity.values.resize(2 * humidity.values.size(), -0.01);
  file.variables.push_back({"time", {"time"}, {{"units", "hours since 1990-05-01"}}, {0, 6}});
  detail::write_netcdf("air.nc", file);
  const Model model = started(experiment(cores[0], "start: 1990-05-01 06:00\ninitial: {file: air.nc, filter: 0 h}"));
  EXPECT_THAT(values(model, "humidity_mixing_ratio"), Each(0.0)) << "negative humidity is clipped";
  expect_refusal("initial: air.nc", "from 1990-05-01 00:00 to 1990-05-01 06:00, but none for 2000-01-01 00:00");
}

TEST_F(Initial, AFaultyFileGetsTheKeyThatMendsIt) {
  const auto mend = [&](const auto& spoil, const std::string& message, const std::string& key) {
    auto file = StandardAir::file();
    spoil(file);
    detail::write_netcdf("air.nc", file);
    expect_refusal("initial: air.nc", message);
    const Model model = started(experiment(cores[0], "initial: {file: air.nc, filter: 0 h, " + key + "}", 5000));
    EXPECT_THAT(values(model, "surface_air_pressure"), Each(DoubleNear(StandardAir::sea_pressure, 700))) << key;
  };
  using File = detail::NetcdfArrays;
  mend([](File& file) { variable(file, "ta").attributes = {{"units", "K"}}; }, "units: {ta: UNIT}",
       "units: {ta: degC}");
  mend([](File& file) { variable(file, "hus").attributes = {{"units", "kg kg-1"}}; }, "units: {hus: UNIT}",
       "units: {hus: g kg-1}");
  mend([](File& file) { variable(file, "zg").attributes = {{"units", "m2 s-2"}}; }, "does not fit the temperatures",
       "units: {zg: m}");
  mend([](File& file) { variable(file, "lev").attributes = {{"units", "Pa"}}; }, "units: {NAME: UNIT}",
       "units: {lev: hPa}");
  mend([](File& file) { variable(file, "va").name = "wind2"; }, "variables: {va: NAME}", "variables: {va: wind2}");
  mend([](File& file) { variable(file, "hus").name = "rh"; }, "moist: false", "moist: false");
}

TEST_F(Initial, NamesWhatIsWrong) {
  expect_refusal("initial: {file: air.nc, variables: {tas: T}}", "Did you mean 'ta'?");
  expect_refusal("initial: {file: air.nc, units: K}", "which variables");
  expect_refusal("initial: {file: air.nc, relative_humidity: 0.5}", "no option 'relative_humidity'");
  expect_refusal("initial: {type: rest, file: air.nc}", "--set initial=FILE");
  expect_refusal("initial: etopo60.cdf", "has no air_temperature on pressure levels");
  expect_refusal(mountains + "initial: baroclinic_wave", "brings its own ground");
  expect_refusal("planet: {topography: air.nc}", "Choose one with 'variable'");
  expect_refusal("initial: {file: air.nc, variables: {orog: lat}}", "has no surface_air_pressure. Name it");
  expect_refusal("planet: {topography: {file: air.nc, variable: zg}}", "has levels");
  expect_refusal("planet: {topography: {file: etopo60.cdf, variable: ROSE, units: km}}", "the limit is 30 km");

  auto half = StandardAir::file();
  for (double& longitude : variable(half, "lon").values) longitude /= 2;
  half.variables.push_back({"h", {"lat", "lon"}, {{"units", "m"}}, Values(std::size_t{36} * 72, 100)});
  detail::write_netcdf("half.nc", half);
  expect_refusal("initial: half.nc", "Give a file that covers it");
  expect_refusal("planet: {topography: {file: half.nc, variable: h}}", "do not cover the planet");

  write("text.h5", "not a checkpoint");
  expect_refusal("initial: text.h5", "text.h5");
  save(started(experiment(cores[0], "", 5000)), "spun.up");
  expect_refusal("initial: spun.up", "end its name in .h5");
  save(started("duration: 1 s\ncomponents: [{type: taylor_green, modes: 4}]"), "box.h5");
  expect_refusal("initial: box.h5", "it is of a box");
  EXPECT_THAT(
      [] {
        started("duration: 1 d\nlevels: {a: [100, 80000, 0], b: [0, 0, 1]}\n" + mountains +
                "components: [{type: single_column, latitude: 33, longitude: 90}]");
      },
      ThrowsMessage<InputError>(HasSubstr("Layer 2 has no thickness at latitude 33.0")));
}

TEST_F(Initial, ACheckpointOfTheSameGridComesBackAsItWas) {
  const std::string keys = mountains + "tracers: [{name: dye, initial: cosine_bells}]\n";
  Model source = started(experiment(cores[0], keys + "initial: air.nc"));
  for (int step = 0; step < 4; ++step) source.step();
  save(source, "a.h5");
  const Model model = started(experiment(cores[0], keys + "initial: {file: a.h5, filter: 0 h}"));
  for (const char* name :
       {"air_temperature", "eastward_wind", "northward_wind", "humidity_mixing_ratio", "dry_air_mass", "dye"}) {
    EXPECT_THAT(values(model, name), Pointwise(DoubleNear(1e-6), values(source, name))) << name;
  }
}

TEST_F(Initial, TheSteadyJetMovesBetweenCoresAndLevelsAndOutlastsTheFilter) {
  const std::string jet = "initial: {type: baroclinic_wave, perturbation: 0}\n";
  for (const int from : {0, 1}) {
    const Model source = started(experiment(cores[from], jet + "tracers: [{name: dye, initial: uniform}]", 625, 24));
    save(source, "jet.h5");
    const Model expected = started(experiment(cores[1 - from], jet, 800, 16));
    for (const char* filter : {"0 h", "8 h"}) {
      const Model model = started(experiment(
          cores[1 - from], fmt::format("initial: {{file: jet.h5, filter: {}}}\ntracers: [dye, new]", filter), 800, 16));
      // The jet has 35 m s-1, and the ground under it varies by 4000 m2 s-2.
      for (const auto& [name, tolerance] : {std::pair{"eastward_wind", 1.5},
                                            {"northward_wind", 1.0},
                                            {"surface_geopotential", 40.0},
                                            {"surface_air_pressure", 100.0}}) {
        EXPECT_THAT(values(model, name), Pointwise(DoubleNear(tolerance), values(expected, name))) << name << filter;
      }
      EXPECT_NEAR(mean(model, values(model, "dry_air_mass")) / mean(source, values(source, "dry_air_mass")), 1, 1e-12);
      EXPECT_THAT(values(model, "dye"), Each(DoubleNear(1, 1e-12)));
      EXPECT_THAT(values(model, "new"), Each(0.0));
    }
  }
}

TEST_F(Initial, ACheckpointKeepsItsDryMassOverNewGround) {
  const Model flat = started(experiment(cores[1], "initial: {perturbation: 0}", 600, 24));
  save(flat, "flat.h5");
  const Model model = started(experiment(cores[0], mountains + "initial: {file: flat.h5, filter: 0 h}"));
  const double mass = mean(flat, values(flat, "dry_air_mass"));
  EXPECT_NEAR(mean(model, values(model, "dry_air_mass")) / mass, 1, 1e-13);

  // The air that the mountains displace raises every pressure by one factor.
  Values expected = values(model, "surface_geopotential");
  for (double& value : expected)
    value = std::pow(1 - 0.0065 * value / earth.gravity / 288, earth.gravity / (earth.gas_constant * 0.0065));
  const double sea_pressure = 1e5 / mean(model, expected);
  for (double& value : expected) value *= sea_pressure;
  EXPECT_THAT(values(model, "surface_air_pressure"), Pointwise(DoubleNear(10), expected));

  save(model, "hilly.h5");
  const Model again = started(experiment(cores[1], "initial: {file: hilly.h5, filter: 0 h}"));
  EXPECT_THAT(values(again, "surface_geopotential"), Each(0.0));
  EXPECT_NEAR(mean(again, values(again, "dry_air_mass")) / mass, 1, 1e-13);
}

TEST_F(Initial, ACheckpointTakesANewSurfacePressure) {
  save(started(experiment(cores[0], "initial: {perturbation: 0}", 5000, 24)), "flat.h5");
  const std::string keys = "planet: {surface_pressure: 2 bar, topography: etopo60.cdf}\n";
  const Model model = started(experiment(cores[0], keys + "initial: {file: flat.h5, filter: 0 h}"));
  Values expected = values(model, "surface_geopotential");
  for (double& value : expected)
    value = 2e5 * std::pow(1 - 0.0065 * value / earth.gravity / 288, earth.gravity / (earth.gas_constant * 0.0065));
  EXPECT_THAT(values(model, "surface_air_pressure"), Pointwise(DoubleNear(20), expected));
}

TEST_F(Initial, ARunDoesNotOverwriteTheCheckpointThatItStartsFrom) {
  write("a.yaml", experiment(cores[0], "", 5000));
  run("a.yaml --duration 1h");
  const auto file = std::filesystem::directory_iterator("out/checkpoints")->path();
  EXPECT_THAT(refusal("run a.yaml --overwrite --output out --set initial=" + file.string()), HasSubstr("--output"));
  EXPECT_TRUE(std::filesystem::exists(file));
}

TEST_F(Initial, MembersOfAnEnsembleDifferByTheirSeedAndRepeatExactly) {
  for (const char* form : {"initial: {{file: air.nc, filter: 2 h, perturbation: {} K}}\nseed: {}",
                           "initial: {{type: baroclinic_wave, noise: {} K}}\nseed: {}"}) {
    const auto member = [&](double amplitude, int seed) {
      const std::string keys = fmt::format(fmt::runtime(form), amplitude, seed);
      return values(started(experiment(cores[0], keys, 5000)), "air_temperature");
    };
    const Values control = member(0, 1), first = member(0.1, 1);
    EXPECT_EQ(control, member(0, 2));
    EXPECT_EQ(first, member(0.1, 1));
    EXPECT_NE(first, member(0.1, 2));
    double variance = 0;
    for (std::size_t i = 0; i < first.size(); ++i) variance += std::pow(first[i] - control[i], 2);
    EXPECT_NEAR(variance / static_cast<double>(first.size()), 0.01 / 3, 5e-4) << "that of a uniform distribution";
    EXPECT_THAT(first, Pointwise(DoubleNear(0.1), control));
  }
}

TEST_F(Initial, TheFilterRunsOnADeviceWithoutHostAccess) {
  for (const char* core : cores) {
    const std::string text = experiment(core, "initial: {file: air.nc, filter: 1 h}", 5000, 3);
    EXPECT_THAT(values(started(text, "checked"), "eastward_wind"),
                Pointwise(DoubleNear(1e-9), values(started(text), "eastward_wind")));
  }
}

TEST(DigitalFilter, KeepsWeatherAndStopsFastWaves) {
  const Values weights = detail::filter_weights();
  const auto response = [&](double periods) {
    double sum = 0;
    for (int n = 0; n < std::ssize(weights); ++n)
      sum += weights[n] * std::cos(2 * pi * (n - 0.5 * (std::ssize(weights) - 1)) / (periods * detail::filter_samples));
    return sum * sum;
  };
  EXPECT_GT(response(6), 0.96);
  EXPECT_THAT(response(1), AllOf(Ge(0.2), Le(0.3)));
  for (int tenth = 1; tenth <= 5; ++tenth) EXPECT_LT(response(0.1 * tenth), 0.01);
}

class InitialEra5 : public Initial {
 protected:
  void SetUp() override {
    Initial::SetUp();
    testing::need_test_data(sample, "Copernicus ERA5, by way of neuralgcm/neuralgcm");
  }
  static constexpr const char* sample = "observed/era5_tl31_19590102T00.nc";
};

TEST_F(InitialEra5, StartsWithoutAShock) {
  for (const char* core : cores) {
    Model model = started(experiment(core, mountains + "initial: " + testing::test_data(sample).string(), 800, 16));
    Values before = values(model, "surface_air_pressure");
    EXPECT_NEAR(mean(model, before), 98500, 300) << core;
    double change = 0;
    for (int step = 0; step < 6; ++step) {
      model.step();
      const Values now = values(model, "surface_air_pressure");
      for (std::size_t i = 0; i < now.size(); ++i) before[i] = std::abs(now[i] - before[i]);
      change += mean(model, std::exchange(before, now));
    }
    EXPECT_LT(change, 200) << core << ": weather changes the pressure by 1 to 2 hPa in 3 h";
  }
}

}  // namespace
}  // namespace ferrel
