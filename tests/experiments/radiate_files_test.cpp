// `ferrel radiate` on files other than RFMIP's.

#include <algorithm>
#include <cmath>
#include <netcdf>
#include <numbers>
#include <numeric>
#include <random>

#include "experiments/radiate_grid.hpp"
#include "experiments/radiate_sun.hpp"
#include "framework/device/device.hpp"
#include "framework/error.hpp"
#include "io/netcdf_reader.hpp"
#include "tests/experiments/program_fixture.hpp"
#include "tests/support/data.hpp"
#include "tests/support/write_netcdf.hpp"

namespace ferrel {
namespace {

using detail::NetcdfArrays;
using ::testing::DoubleNear;
using ::testing::HasSubstr;
using ::testing::Pointwise;
using Values = std::vector<double>;
namespace fs = std::filesystem;

Values numbers(const fs::path& path, const std::string& name) { return NetcdfReader().open(path)->numbers(name); }

class RadiateFiles : public Program {
 protected:
  static constexpr const char* quick = " --device cpu --threads 1 --set tables=reduced";
  static constexpr const char* supplied =
      " --set co2=400ppm --set ch4=0 --set n2o=0 --set surface_albedo=0.1 --set cos_zenith=0.5";
  static constexpr const char* sunless = " --set co2=400ppm --set ch4=0 --set n2o=0 --set surface_albedo=0.1";
  static constexpr double degree = std::numbers::pi / 180;
  static constexpr double air_over_water = 28.964 / 18.016, air_over_ozone = 28.964 / 47.998;

  /// Five levels by (plev, lat, lon), as in CMIP.
  static NetcdfArrays cmip() {
    Values temperature, humidity;
    for (int i = 0; i < 30; ++i) {
      temperature.push_back(290 - 2.5 * i);
      humidity.push_back(0.01 / (1 + i));
    }
    return {.dimensions = {{"plev", 5}, {"lat", 2}, {"lon", 3}},
            .variables = {
                {"plev", {"plev"}, {{"units", "Pa"}, {"standard_name", "air_pressure"}}, {1e5, 8e4, 5e4, 2e4, 5e3}},
                {"lat", {"lat"}, {{"units", "degrees_north"}}, {30, -30}},
                {"ta", {"plev", "lat", "lon"}, {{"units", "K"}}, temperature},
                {"hus", {"plev", "lat", "lon"}, {{"units", "1"}}, humidity},
                {"o3", {"plev"}, {{"units", "mol mol-1"}}, {3e-8, 4e-8, 6e-8, 3e-7, 2e-6}},
                {"ps", {"lat", "lon"}, {{"units", "hPa"}}, Values(6, 1010)},
                {"ts", {}, {{"units", "K"}}, {291}}}};
  }

  static NetcdfArrays::Variable& variable(NetcdfArrays& arrays, const std::string& name) {
    return *std::ranges::find(arrays.variables, name, &NetcdfArrays::Variable::name);
  }

  /// The sunlight at the top of `cmip()`'s columns, at 30N and then 30S, for a sun of 1000 W m-2.
  static Values insolation(const NetcdfArrays& arrays, const std::string& flags) {
    detail::write_netcdf("in.nc", arrays);
    succeed(std::string("in.nc out.nc --set irradiance=1000 ") + flags + quick + sunless);
    const Values down = numbers("out.nc", "rsd");
    return {down.end() - 6, down.end()};
  }

  static Outcome succeed(const std::string& line) {
    Outcome outcome = ferrel("radiate " + line);
    if (outcome.status != 0) throw std::runtime_error(line + "\n" + outcome.error);
    return outcome;
  }

  static Outcome radiate(const NetcdfArrays& arrays, const std::string& output, const std::string& flags = "") {
    detail::write_netcdf("in.nc", arrays);
    return succeed("in.nc " + output + quick + supplied + " --precision f64 " + flags);
  }

  static std::string refused(const NetcdfArrays& arrays, const std::string& flags = "") {
    detail::write_netcdf("in.nc", arrays);
    return refusal(std::string("radiate in.nc out.nc") + quick + supplied + " " + flags);
  }

  static void expect_same_fluxes(double tolerance = 1e-9) {
    for (const char* name : {"rlu", "rsd"})
      EXPECT_THAT(numbers("a.nc", name), Pointwise(DoubleNear(tolerance), numbers("b.nc", name))) << name;
  }
};

TEST(RadiateGrid, ChunksCoverEveryColumnOnceAndInOrder) {
  std::mt19937 random(4);
  for (int trial = 0; trial < 300; ++trial) {
    detail::radiate::Grid grid;
    for (auto d = random() % 4; d > 0; --d) grid.across.push_back({std::to_string(d), 1 + random() % 5});
    const auto limit = static_cast<Index>(1 + random() % 40);
    Index first = 0;
    while (first < grid.columns()) {
      const auto chunk = grid.chunk(first, limit);
      ASSERT_LE(chunk.columns, std::min(limit, grid.chunk(0, limit).columns));
      const auto last = grid.chunk(first + chunk.columns - 1, 1);
      for (std::size_t d = 0; d < grid.across.size(); ++d)
        ASSERT_EQ(chunk.start[d] + chunk.count[d] - 1, last.start[d]);
      first += chunk.columns;
    }
    ASSERT_EQ(first, grid.columns());
  }
}

TEST_F(RadiateFiles, OutputIsOnTheInputsGridAndConservesEnergy) {
  EXPECT_THAT(radiate(cmip(), "a.nc").error, HasSubstr("surface_emissivity is taken as 1"));
  const auto out = NetcdfReader().open("a.nc");
  EXPECT_THAT(out->dimensions("tntrl"), ::testing::ElementsAre("plev", "lat", "lon"));
  EXPECT_EQ(out->numbers("lat"), (Values{30, -30}));
  const Values p = out->numbers("level_pressure"), up = out->numbers("rlu"), down = out->numbers("rld");
  const Values heating = out->numbers("tntrl");
  EXPECT_EQ((Values{p[0], p[6], p[30]}), (Values{101000, 9e4, 0}));
  EXPECT_NEAR(up[0], 5.670374419e-8 * std::pow(291, 4), 0.1);
  EXPECT_NEAR(out->numbers("rsd")[30], 0.5 * 1360.8577, 1e-3);
  double gain = 0;
  for (int i = 0; i < 30; i += 6) gain += heating[i] * 1004.64 * (p[i] - p[i + 6]) / 9.80665;
  EXPECT_NEAR(gain, (down[30] - up[30]) - (down[0] - up[0]), 1e-9);
}

TEST_F(RadiateFiles, AxesAndLevelsMayComeInAnyOrder) {
  radiate(cmip(), "a.nc");
  NetcdfArrays turned = cmip();
  const auto turn = [](const Values& values) {  // to (lon, plev from the top, lat)
    const auto rows = static_cast<int>(values.size() / 6);
    Values result(values.size());
    for (int i = 0; i < 6 * rows; ++i) result[(i % 3 * rows + rows - 1 - i / 6) * 2 + i / 3 % 2] = values[i];
    return result;
  };
  for (const char* name : {"ta", "hus"}) {
    variable(turned, name).dimensions = {"lon", "plev", "lat"};
    variable(turned, name).values = turn(variable(turned, name).values);
  }
  for (const char* name : {"plev", "o3"}) std::ranges::reverse(variable(turned, name).values);
  radiate(turned, "b.nc", "--set chunk=3");
  for (const char* name : {"rlu", "rsd", "tntrs"})
    EXPECT_EQ(numbers("b.nc", name), turn(numbers("a.nc", name))) << name;
}

TEST_F(RadiateFiles, MassFractionsBecomeMolesOfDryAirWithoutTheCondensate) {
  NetcdfArrays by_mass = cmip(), by_moles = cmip();
  constexpr double liquid = 0.02;
  by_mass.variables.push_back({"clw", {"plev"}, {{"units", "g kg-1"}}, Values(5, 1000 * liquid)});
  variable(by_mass, "o3") = {"ozone", {}, {{"units", "1e-6"}, {"standard_name", "mass_fraction_of_ozone_in_air"}}, {1}};
  variable(by_moles, "o3") = {"o3", {"plev", "lat", "lon"}, {{"units", "ppm"}}, {}};
  variable(by_moles, "hus").attributes = {{"units", "1"}, {"standard_name", "mole_fraction_of_water_vapor_in_air"}};
  for (double& q : variable(by_moles, "hus").values) {
    variable(by_moles, "o3").values.push_back(air_over_ozone / (1 - q - liquid));
    q = air_over_water * q / (1 - q - liquid);
  }
  variable(by_moles, "ta").attributes = {{"units", "degC"}};
  for (double& t : variable(by_moles, "ta").values) t -= 273.15;
  radiate(by_mass, "a.nc", "--set clouds=false");
  radiate(by_moles, "b.nc");
  expect_same_fluxes();
}

TEST_F(RadiateFiles, PackedShortsAreUnpacked) {
  radiate(cmip(), "a.nc");
  NetcdfArrays arrays = cmip();
  std::erase_if(arrays.variables, [](const auto& each) { return each.name == "ta"; });
  detail::write_netcdf("packed.nc", arrays);
  netCDF::NcFile file("packed.nc", netCDF::NcFile::write);
  const auto packed = file.addVar("t", "short", std::vector<std::string>{"plev", "lat", "lon"});
  packed.putAtt("units", "K");
  packed.putAtt("scale_factor", netCDF::ncDouble, -2.5);
  packed.putAtt("add_offset", netCDF::ncDouble, 290.0);
  std::vector<short> steps(30);
  std::iota(steps.begin(), steps.end(), short{0});
  packed.putVar(steps.data());
  file.close();
  succeed(std::string("packed.nc b.nc --precision f64 --set chunk=4") + quick + supplied);
  expect_same_fluxes(0);
}

TEST_F(RadiateFiles, LevelsBelowTheGroundHoldNoAirAndTheirValuesPlayNoPart) {
  NetcdfArrays masked = cmip();
  variable(masked, "ps").values = Values(6, 950);
  const NetcdfArrays extrapolated = masked;
  NetcdfArrays cut = masked;
  cut.dimensions[0].second = 4;
  for (const char* name : {"plev", "o3", "ta", "hus"}) {
    Values& values = variable(cut, name).values;
    const auto row = std::ssize(values) / 5;
    values.erase(values.begin(), values.begin() + row);
    if (row > 1) std::fill_n(variable(masked, name).values.begin(), row, std::nan(""));
  }
  radiate(masked, "a.nc");
  radiate(cut, "b.nc");
  for (const char* name : {"rsu", "rsd", "tntrs", "rlu", "rld", "tntrl"}) {
    const Values all = numbers("a.nc", name);
    EXPECT_THAT(Values(all.begin() + 6, all.end()), Pointwise(DoubleNear(1e-9), numbers("b.nc", name))) << name;
  }
  EXPECT_TRUE(std::isnan(numbers("a.nc", "tntrl")[0]));
  EXPECT_NEAR(numbers("a.nc", "rld")[0], numbers("a.nc", "rld")[6], 1e-6);
  radiate(extrapolated, "b.nc");
  expect_same_fluxes(0);
}

TEST_F(RadiateFiles, BrokenCloudsAndClampsDoNotDependOnTheChunk) {
  NetcdfArrays cloudy = cmip();
  cloudy.variables.push_back({"clw", {"plev"}, {{"units", "kg kg-1"}}, {0, 2e-5, 1e-5, -1e-10, 0}});
  cloudy.variables.push_back({"cl", {"plev"}, {{"units", "%"}}, {0, 40, 30, 0, 0}});
  variable(cloudy, "ta").values[29] = 150;
  const std::string flags =
      "--set liquid_radius=10um --set overlap=exponential_random --set outside_tables=clamp --set band_fluxes=true";
  EXPECT_THAT(radiate(cloudy, "a.nc", flags + " --set clear_sky=true").error, HasSubstr("warning: 1 values"));
  EXPECT_THAT(radiate(cloudy, "b.nc", flags + " --set chunk=2").error, HasSubstr("warning: 1 values"));
  expect_same_fluxes(0);
  const Values bands = numbers("b.nc", "rsu_band"), total = numbers("a.nc", "rsu");
  double sum = 0;
  for (std::size_t i = 35; i < bands.size(); i += 36) sum += bands[i];
  EXPECT_NEAR(sum, total[35], 1e-9);
  EXPECT_GT(total[35], numbers("a.nc", "rsucs")[35] + 20);
}

TEST_F(RadiateFiles, NothingSuppliedIsIgnoredInSilence) {
  const std::string message =
      refused(cmip(),
              "--set liquid_radius=10um --set seed=3 --set co.units=ppm --set albedo=1 "
              "--set solar_zenith_angle=10 --set o3.variable=O3 --set ta=1 --set layer_temperature=250");
  for (const char* part :
       {"liquid_radius: it would have no effect", "seed: it would have no effect", "co.units: it would",
        "no option 'albedo'", "cos_zenith is given", "Did you mean 'o3'?", "cannot be a constant"})
    EXPECT_THAT(message, HasSubstr(part));
  NetcdfArrays more = cmip();
  more.variables.push_back({"ua", {"plev"}, {}, Values(5)});
  const std::string notes = radiate(more, "a.nc", "--set o3=0").error;
  EXPECT_THAT(notes, HasSubstr("--set o3 replaces 'o3'"));
  EXPECT_THAT(notes, HasSubstr("play no part: ua."));
}

TEST_F(RadiateFiles, AFaultInALateChunkLeavesTheOldOutputAndNoDraft) {
  write("out.nc", "earlier results");
  NetcdfArrays arrays = cmip();
  variable(arrays, "ta").values[17] = 15;
  EXPECT_THAT(refused(arrays, "--set chunk=1"), HasSubstr("'ta' is 15 K in column 5 (lat 1, lon 2), layer 2"));
  EXPECT_EQ(read("out.nc"), "earlier results");
  EXPECT_EQ(std::distance(fs::directory_iterator("."), {}), 2);
  arrays = cmip();
  std::swap(variable(arrays, "plev").values[1], variable(arrays, "plev").values[2]);
  EXPECT_THAT(refused(arrays), HasSubstr("pressure must fall from the surface up"));
  EXPECT_THAT(refused(cmip(), "--set surface_pressure.units=Pa"), HasSubstr("'ps' is 1010"));
  EXPECT_THAT(refused(cmip(), "--set surface_pressure=5000hPa"), HasSubstr("must be from 10000 to 200000 Pa"));
}

TEST_F(RadiateFiles, RefusesWhatConvertsButMeansSomethingElse) {
  NetcdfArrays arrays = cmip();
  arrays.variables.push_back({"Q", {"plev"}, {{"units", "1"}}, Values(5, 1e-3)});
  arrays.variables.push_back({"r", {"plev"}, {{"units", "%"}, {"standard_name", "relative_humidity"}}, Values(5, 50)});
  arrays.variables.push_back({"tclw", {"lat", "lon"}, {{"units", "kg m-2"}}, Values(6, 0.1)});
  EXPECT_THAT(refused(arrays, "--set h2o.variable=Q"), HasSubstr("by mass or by moles"));
  radiate(arrays, "a.nc", "--set h2o.variable=Q --set h2o.units=mol/mol");
  radiate(arrays, "b.nc", "--set h2o=1000ppm");
  expect_same_fluxes();
  EXPECT_THAT(refused(arrays, "--set h2o.variable=r"), HasSubstr("is a relative humidity"));
  EXPECT_THAT(refused(arrays, "--set liquid_water.variable=tclw"), HasSubstr("a whole column's amount"));
  EXPECT_THAT(refused(arrays, "--set liquid_water=1e-5"), HasSubstr("needs a unit"));
  arrays.dimensions.emplace_back("phalf", 6);
  arrays.variables.push_back({"phalf", {"phalf"}, {{"units", "hPa"}}, {1013, 900, 650, 350, 100, 1}});
  EXPECT_THAT(refused(arrays), HasSubstr("hybrid coordinate"));
}

TEST_F(RadiateFiles, AnIceRadiusIsHalfTheTablesDiameter) {
  NetcdfArrays arrays = cmip();
  arrays.variables.push_back({"cli", {"plev"}, {{"units", "kg kg-1"}}, {0, 0, 1e-5, 1e-5, 0}});
  radiate(arrays, "a.nc", "--set ice_diameter=60um");
  arrays.variables.push_back(
      {"size", {}, {{"units", "um"}, {"standard_name", "effective_radius_of_cloud_ice_particles"}}, {30}});
  radiate(arrays, "b.nc");
  expect_same_fluxes();
}

// On 3 November 2020 the sun is 15.25 degrees south and 0.992 AU away, and crosses the meridian 16.4 minutes before
// noon.
TEST_F(RadiateFiles, TheSunStandsWhereTheAlmanacPutsIt) {
  NetcdfArrays arrays = cmip();
  arrays.variables.push_back({"x", {"lon"}, {{"units", "degrees_west"}, {"standard_name", "longitude"}}, {0, 60, 180}});
  arrays.variables.push_back({"time", {}, {{"units", "minutes since 2020-11-3 00:00:00.0 UTC"}}, {720 - 16.4}});
  Values expected;
  for (const double latitude : {30 * degree, -30 * degree}) {
    for (const double hour_angle : {0.0, 60 * degree, 180 * degree}) {
      const double cosine = std::sin(latitude) * std::sin(-15.25 * degree) +
                            std::cos(latitude) * std::cos(15.25 * degree) * std::cos(hour_angle);
      expected.push_back(1000 / (0.992 * 0.992) * std::max(cosine, 0.0));
    }
  }
  EXPECT_THAT(insolation(arrays, "--set sun=instant"), Pointwise(DoubleNear(2), expected));
  variable(arrays, "time").values = {0};
  EXPECT_THAT(insolation(arrays, "--set sun=instant --set time=2020-11-03T11:43:36"),
              Pointwise(DoubleNear(2), expected));
}

// At the June solstice the sun is 23.44 degrees north and 1.016 AU away, and at 67 degrees south it does not rise.
TEST_F(RadiateFiles, ADaysMeanSunFollowsTheSeasonsOfEveryCalendar) {
  const double a = std::sin(30 * degree) * std::sin(23.44 * degree),
               b = std::cos(30 * degree) * std::cos(23.44 * degree);
  const double sunset = std::acos(-a / b);
  const double expected = 1000 / (1.016 * 1.016) * (a * sunset + b * std::sin(sunset)) / std::numbers::pi;
  for (const auto& [calendar, year] : {std::pair{"gregorian", 365.2425}, {"noleap", 365.0}, {"360_day", 360.0}}) {
    NetcdfArrays arrays = cmip();
    variable(arrays, "lat").values[1] = -67;
    arrays.variables.push_back(
        {"time", {}, {{"units", "days since 1850-06-21"}, {"calendar", calendar}}, {200 * year}});
    const Values sunlight = insolation(arrays, "--set sun=daily_mean");
    EXPECT_NEAR(sunlight[0], expected, 0.5) << calendar;
    EXPECT_EQ(sunlight[3], 0) << calendar;
  }
}

TEST_F(RadiateFiles, TheSunIsWorkedOutOnlyOnRequestAndFromAKnownTime) {
  NetcdfArrays arrays = cmip();
  arrays.variables.push_back({"time", {}, {{"units", "months since 2000-01-01"}}, {3}});
  EXPECT_THAT(refused(arrays, "--set latitude=10"), HasSubstr("no --set sun=instant"));
  EXPECT_THAT(refusal(std::string("radiate in.nc out.nc") + sunless), HasSubstr("With --set sun=instant"));
  const std::string message = refused(arrays, "--set sun=instant");
  for (const char* part : {"cos_zenith: it would have no effect", "--set time.units=UNIT", "it has no longitude"})
    EXPECT_THAT(message, HasSubstr(part));
  EXPECT_THAT(refused(arrays, "--set sun=daily_mean --set time=2021-02-29"), HasSubstr("has no date"));
  EXPECT_THAT(refused(arrays, "--set sun=daily_mean --set latitude=100"), HasSubstr("from -90 to 90"));
}

TEST(RadiateTime, ReadsTheClocksAndZonesOfCfInEveryCalendar) {
  const std::vector<std::pair<std::string, double>> hours{{"", 0},
                                                          {" UTC", 0},
                                                          {" 06", 6},
                                                          {" 6:30", 6.5},
                                                          {"T06:00:00Z", 6},
                                                          {" 00:00:00 +0:00", 0},
                                                          {" 06:00:00 0:00", 6},
                                                          {" 00:00:00 -6:00", 6},
                                                          {" -6:00", 6},
                                                          {" 12 -6", 18},
                                                          {"T12:00+05:30", 6.5},
                                                          {" 12:00 -0330", 15.5},
                                                          {" 12:00 +10", 2},
                                                          {" 00:00:00 GMT", 0},
                                                          {" 00:00:01.800000000", 0.0005}};
  for (const std::string& name : Calendar::names()) {
    const Calendar calendar = Calendar::named(name);
    for (const auto& [clock, hour] : hours) {
      const Conversion time = detail::time_conversion("hours since 2000-1-2" + clock, calendar);
      EXPECT_NEAR(time(1), 3600 * (25 + hour), 1e-6) << name << clock;
    }
    for (const std::string rest : {"31", "01 12:60", "01 12:00:75", "01 25:00", "01 12:00 EST", "01 12 30"})
      EXPECT_THROW(detail::time_of("2000-02-" + rest, calendar), InputError) << name << rest;
  }
}

TEST_F(RadiateFiles, AConstantTimeIsInTheFilesCalendarOrTheFlags) {
  NetcdfArrays arrays = cmip();
  arrays.variables.push_back({"time", {}, {{"units", "days since 2020-02-30"}, {"calendar", "360_DAY"}}, {0}});
  const Values expected = insolation(arrays, "--set sun=daily_mean");
  EXPECT_EQ(insolation(arrays, "--set sun=daily_mean --set time=2020-02-30"), expected);
  variable(arrays, "time").attributes.back().second = "lunar";
  EXPECT_THAT(refused(arrays, "--set sun=daily_mean"), HasSubstr("--set time.calendar=NAME"));
  EXPECT_THAT(refused(arrays, "--set time.calendar=noleap"), HasSubstr("no effect"));
  EXPECT_EQ(insolation(arrays, "--set sun=daily_mean --set time.calendar=360_day"), expected);
  EXPECT_EQ(detail::NetcdfSlabs::open("out.nc")->attribute("time", "calendar"), "360_day");
}

TEST_F(RadiateFiles, TheOutputHasTheTimeAndPlaceThatSetTheSun) {
  const auto attribute = [](const char* name, const char* key) {
    return detail::NetcdfSlabs::open("out.nc")->attribute(name, key);
  };
  NetcdfArrays arrays = cmip();
  arrays.variables.push_back({"lon", {"lon"}, {{"units", "radians"}}, {0, 60, 180}});
  arrays.variables.push_back({"valid_time", {}, {{"units", "days since 2020-06-21"}}, {0.5}});
  const std::string flags = "--set sun=instant --set longitude.units=degrees_east";
  insolation(arrays, flags);
  EXPECT_EQ(numbers("out.nc", "valid_time"), Values{0.5});
  EXPECT_EQ(attribute("rsd", "coordinates"), "valid_time");
  EXPECT_EQ(attribute("lon", "units"), "degrees_east");

  variable(arrays, "valid_time").name = "time";
  insolation(arrays, flags + " --set time=2000-01-02 --set latitude=-60");
  EXPECT_EQ(numbers("out.nc", "time"), Values{86400});
  EXPECT_EQ(attribute("time", "units"), "seconds since 2000-01-01 00:00:00");
  EXPECT_EQ(numbers("out.nc", "latitude"), Values{-60});
  EXPECT_FALSE(detail::NetcdfSlabs::open("out.nc")->has("lat"));
}

class RadiateSharedFiles : public RadiateFiles {
 protected:
  void SetUp() override {
    RadiateFiles::SetUp();
    testing::need_test_data("all-sky/lw.nc", "earth-system-radiation/rrtmgp-data v1.9");
    testing::need_test_data(era5, "Copernicus ERA5, by way of neuralgcm/neuralgcm");
  }

  static constexpr const char* era5 = "observed/era5_tl31_19590102T00.nc";
  static constexpr int era5_columns = 64 * 32;
  static constexpr const char* era5_flags =
      " --set layer_pressure.units=hPa --set surface_pressure=1013hPa --set o3=0.4ppm"
      " --set surface_temperature.variable=sea_surface_temperature";

  /// Over the globe, at one level of a flux of the ERA5 sample.
  static double global_mean(const fs::path& path, const std::string& name, int level) {
    const Values latitude = numbers(path, "latitude"), flux = numbers(path, name);
    double sum = 0, area = 0;
    for (int i = 0; i < era5_columns; ++i) {
      const double weight = std::cos(latitude[i % 32] * degree);
      sum += weight * flux[level * era5_columns + i];
      area += weight;
    }
    return sum / area;
  }

  fs::path data_ = fs::absolute(testing::test_data(""));
};

TEST_F(RadiateSharedFiles, AllSkyExamplesMatchTheirReferences) {
  fs::create_directory_symlink(data_ / "all-sky", "data");
  for (const std::string variant : {".nc", "-no-aerosols.nc"}) {
    for (const std::string precision : {"f32", "f64"}) {
      SCOPED_TRACE(variant + precision);
      succeed("data/lw" + variant + " out.nc --threads 1 --precision " + precision +
              " --set co2=348ppm --set ch4=1650ppb --set n2o=306ppb --set surface_temperature=300"
              " --set surface_emissivity=0.98 --set surface_albedo=0.06 --set cos_zenith=0.86");
      for (const auto& [ours, theirs] : {std::pair<const char*, std::string>{"rlu", "lw_flux_up"},
                                         {"rld", "lw_flux_dn"},
                                         {"rsu", "sw_flux_up"},
                                         {"rsd", "sw_flux_dn"},
                                         {"rsddir", "sw_flux_dir"}}) {
        const double tolerance = precision == "f64" ? 1e-5 : theirs[0] == 'l' ? 0.005 : 0.1;
        EXPECT_THAT(numbers("out.nc", ours),
                    Pointwise(DoubleNear(tolerance), numbers("data/" + theirs.substr(0, 2) + variant, theirs)))
            << ours;
      }
    }
  }
}

TEST_F(RadiateSharedFiles, Era5NamesAllItLacksAndThenGivesEarthsOutgoingLongwave) {
  fs::create_symlink(data_ / era5, "in.nc");
  const std::string message = refusal("radiate in.nc out.nc");
  for (const std::string key : {"layer_pressure.units", "surface_pressure", "surface_temperature", "surface_albedo",
                                "solar_zenith_angle", "o3", "co2", "ch4", "n2o", "liquid_radius", "ice_diameter"})
    EXPECT_THAT(message, HasSubstr("--set " + key + "="));

  succeed(std::string("in.nc out.nc --set clouds=false") + quick + supplied + era5_flags);
  const auto out = NetcdfReader().open("out.nc");
  EXPECT_THAT(out->dimensions("rlu"), ::testing::ElementsAre("interface", "longitude", "latitude"));
  EXPECT_EQ(out->attribute("level", "units"), "hPa");
  // Earth's clear-sky mean; without methane and nitrous oxide it is a little more.
  EXPECT_NEAR(global_mean("out.nc", "rlu", 0), 265, 10);
}

// Earth's clouds trap about 27 W m-2 of longwave, reflect about 47 of sunlight, and send about 30 down to the ground.
// The sample has no cloud fraction, so its condensate is spread over cells of 600 km. An effect saturates with the
// water path, so spreading makes it larger.
TEST_F(RadiateSharedFiles, Era5sCloudsReflectMoreThanTheyTrap) {
  fs::create_symlink(data_ / era5, "in.nc");
  ASSERT_LT(std::ranges::min(numbers("in.nc", "specific_cloud_liquid_water_content")), 0);
  const std::string flags = std::string(" --set sun=instant --set latitude.units=deg --set longitude.units=deg") +
                            quick + sunless + era5_flags;
  succeed("in.nc out.nc --set liquid_radius=10um --set ice_diameter=60um --set clear_sky=true" + flags);
  succeed("in.nc clear.nc --set clouds=false" + flags);
  for (const std::string name : {"rlu", "rld", "rsu", "rsd", "rsddir", "tntrl", "tntrs"}) {
    EXPECT_EQ(numbers("out.nc", name + "cs"), numbers("clear.nc", name)) << name;
    EXPECT_TRUE(std::ranges::all_of(numbers("out.nc", name), [](double value) { return std::isfinite(value); }))
        << name;
  }
  EXPECT_THAT(numbers("out.nc", "rsddir"), Pointwise(::testing::Le(), numbers("clear.nc", "rsddir")));

  constexpr int top = 0, ground = 37;
  EXPECT_NEAR(global_mean("out.nc", "rsd", top), 1360.86 / 4 / (0.9833 * 0.9833), 0.5);  // at perihelion
  const auto effect = [](const std::string& name, int level) {
    return global_mean("out.nc", name, level) - global_mean("clear.nc", name, level);
  };
  for (const auto& [ours, observed] :
       {std::pair{-effect("rlu", top), 27}, {effect("rsu", top), 47}, {effect("rld", ground), 30}}) {
    EXPECT_GT(ours, observed);
    EXPECT_LT(ours, 2.5 * observed);
  }
  EXPECT_GT(effect("rsu", top), -effect("rlu", top));
  EXPECT_LT(effect("rsd", ground), 0);
}

}  // namespace
}  // namespace ferrel
