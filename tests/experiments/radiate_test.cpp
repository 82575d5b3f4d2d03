#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>

#include "experiments/commands.hpp"
#include "framework/device/device.hpp"
#include "framework/error.hpp"
#include "io/netcdf_reader.hpp"
#include "tests/support/data.hpp"
#include "tests/support/write_netcdf.hpp"

namespace ferrel {
namespace {

using detail::Arguments;
using detail::bench_rrtmgp_command;
using detail::NetcdfArrays;
using detail::radiate_command;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
namespace fs = std::filesystem;

class Radiate : public ::testing::Test {
 protected:
  void SetUp() override {
    testing::need_test_data("rfmip/input.nc", "RFMIP 1.2, and its fluxes from earth-system-radiation/rrtmgp-data v1.9");
  }

  static fs::path rfmip(const std::string& name) { return testing::test_data("rfmip/" + name + ".nc"); }

  /// The RFMIP input with its first few sites alone.
  static NetcdfArrays first_sites(std::size_t sites) {
    const auto file = NetcdfReader().open(rfmip("input"));
    NetcdfArrays arrays = {.dimensions = {{"expt", 18}, {"site", sites}, {"layer", 60}, {"level", 61}}};
    std::vector<std::string> names = {
        "pres_layer",          "pres_level",         "temp_layer",     "temp_level",
        "surface_temperature", "surface_emissivity", "surface_albedo", "total_solar_irradiance",
        "solar_zenith_angle",  "water_vapor",        "ozone"};
    for (const std::string gas :
         {"carbon_dioxide", "nitrous_oxide", "carbon_monoxide", "methane", "oxygen", "nitrogen", "carbon_tetrachloride",
          "cfc11", "cfc12", "hcfc22", "hfc143a", "hfc125", "hfc23", "hfc32", "hfc134a", "cf4"}) {
      names.push_back(gas + "_GM");
    }
    for (const std::string& name : names) {
      arrays.variables.push_back(
          {name, file->dimensions(name), {{"units", file->attribute(name, "units")}}, first_sites(*file, name, sites)});
    }
    return arrays;
  }

  static std::vector<double> first_sites(const DataFile& file, const std::string& name, std::size_t sites) {
    std::vector<double> all = file.numbers(name), kept;
    const auto dimensions = file.dimensions(name);
    if (std::ranges::count(dimensions, "site") == 0) return all;
    const std::size_t inner = dimensions.back() == "site" ? 1 : file.shape(name).back();
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (i / inner % 100 < sites) kept.push_back(all[i]);
    }
    return kept;
  }

  static NetcdfArrays::Variable& variable(NetcdfArrays& arrays, const std::string& name) {
    return *std::ranges::find(arrays.variables, name, &NetcdfArrays::Variable::name);
  }

  fs::path saved(const NetcdfArrays& arrays) const {
    detail::write_netcdf(folder_.path() / "in.nc", arrays);
    return folder_.path() / "in.nc";
  }

  void radiate(const fs::path& input, const std::string& device = "cpu", const std::string& precision = "f32") const {
    radiate_command({input, output_, "--device", device, "--precision", precision, "--threads", "1"});
  }

  void expect_reference_fluxes(std::size_t sites, const std::string& precision) const {
    const auto ours = NetcdfReader().open(output_);
    for (const std::string name : {"rlu", "rld", "rsu", "rsd"}) {
      const auto reference = NetcdfReader().open(rfmip(name));
      const double tolerance = precision == "f64" ? 0.001 : name[1] == 'l' ? 0.005 : 0.05;
      EXPECT_EQ(ours->dimensions(name), reference->dimensions(name));
      EXPECT_EQ(ours->attribute(name, "standard_name"), reference->attribute(name, "standard_name"));
      const auto values = ours->numbers(name), expected = first_sites(*reference, name, sites);
      ASSERT_EQ(values.size(), expected.size());
      for (std::size_t i = 0; i < values.size(); ++i)
        ASSERT_NEAR(values[i], expected[i], tolerance) << name << ' ' << precision << ' ' << i;
    }
  }

  template <class Spoil>
  void expect_refusal(Spoil spoil, const std::string& message) const {
    NetcdfArrays arrays = first_sites(2);
    spoil(arrays);
    EXPECT_THAT([&] { radiate(saved(arrays)); }, ThrowsMessage<InputError>(HasSubstr(message)));
    EXPECT_FALSE(fs::exists(output_));
  }

  testing::TemporaryFolder folder_;
  fs::path output_ = folder_.path() / "out.nc";
};

TEST_F(Radiate, EveryRfmipFluxMatchesTheReferenceOnEveryDevice) {
  for (const std::string& device : Device::available()) {
    SCOPED_TRACE(device);
    const std::size_t sites = device == "checked" ? 4 : 100;  // `checked` is slow
    for (const std::string precision : {"f32", "f64"}) {
      radiate(sites == 100 ? rfmip("input") : saved(first_sites(sites)), device, precision);
      expect_reference_fluxes(sites, precision);
    }
  }
}

TEST_F(Radiate, ConvertsUnits) {
  NetcdfArrays arrays = first_sites(2);
  const auto restate = [&](const std::string& name, const std::string& unit, double scale, double offset) {
    variable(arrays, name).attributes = {{"units", unit}};
    for (double& value : variable(arrays, name).values) value = scale * value + offset;
  };
  restate("pres_layer", "hPa", 0.01, 0);
  restate("temp_level", "degC", 1, -273.15);
  restate("ozone", "ppm", 1e6, 0);
  radiate(saved(arrays));
  expect_reference_fluxes(2, "f32");
}

TEST_F(Radiate, InputOutsideTheTablesNamesColumnLevelAndLimit) {
  expect_refusal([](auto& in) { variable(in, "temp_layer").values[3 * 60 + 7] = 150; },
                 "'temp_layer' is 150 K in column 3 (expt 1, site 1), layer 7, counting from 0: outside the tables' "
                 "range of 160 to 355 K");
  expect_refusal([](auto& in) { variable(in, "surface_temperature").values[2] = 356; }, "is 356 K in column 2");
  expect_refusal([](auto& in) { variable(in, "pres_layer").values[0] = 0.5; }, "range of 1.00518 to 109663 Pa");
}

TEST_F(Radiate, FaultyInputIsNamed) {
  expect_refusal([](auto& in) { variable(in, "ozone").name = "o3"; }, "no variable 'ozone'");
  expect_refusal([](auto& in) { variable(in, "ozone").values[5] = std::nan(""); }, "'ozone' is missing or NaN");
  expect_refusal([](auto& in) { variable(in, "ozone").attributes = {{"units", "kg m-2"}}; }, "does not convert");
  expect_refusal([](auto& in) { variable(in, "pres_level").attributes = {}; }, "'pres_level' has no units");
  expect_refusal([](auto& in) { variable(in, "water_vapor").values[5] = -0.01; }, "'water_vapor' is -0.01");
  expect_refusal([](auto& in) { std::ranges::reverse(variable(in, "pres_level").values); }, "must rise from the top");
  expect_refusal([](auto& in) { variable(in, "pres_level").dimensions[1] = "layer"; },
                 "has the dimensions (site, layer)");
}

TEST_F(Radiate, WrongFilesAndSettingsAreRefused) {
  const auto refusal = [](const Arguments& arguments, const std::string& message) {
    EXPECT_THAT([&] { radiate_command(arguments); }, ThrowsMessage<InputError>(HasSubstr(message)));
  };
  const fs::path text = folder_.path() / "notes.txt";
  std::ofstream(text) << "This is not a NetCDF file.\n";
  refusal({text, output_}, "Unknown file format");
  refusal({text, text}, "it is the input");
  refusal({folder_.path() / "absent.nc", output_}, "There is no file");
  refusal({rfmip("rlu"), output_}, "laid out as RFMIP's input");
  refusal({rfmip("input"), folder_.path()}, "not a plain file");
  refusal({rfmip("input"), folder_.path() / "absent/out.nc"}, "its folder does not exist");
  refusal({rfmip("input"), output_, "--set", "c02=1"}, "no option 'c02'");
}

TEST(BenchRrtmgp, ReportsAnEarthLikeCaseOfTheSizeAskedFor) {
  ::testing::internal::CaptureStdout();
  bench_rrtmgp_command({"--json", "--device", "cpu", "--threads", "1", "--set", "columns=70", "--set", "layers=33"});
  const auto report = nlohmann::json::parse(::testing::internal::GetCapturedStdout());
  EXPECT_EQ(report.at("columns"), 70);
  EXPECT_EQ(report.at("layers"), 33);
  EXPECT_GT(report.at("seconds").get<double>(), 0);
  EXPECT_NEAR(report.at("mean_rlut").get<double>(), 240, 40);
}

TEST(BenchRrtmgp, RefusesSizesItCannotHold) {
  EXPECT_THAT([] { bench_rrtmgp_command({"--set", "columns=0"}); }, ThrowsMessage<InputError>(HasSubstr("columns")));
  EXPECT_THAT([] { bench_rrtmgp_command({"--set", "columns=90000000"}); },
              ThrowsMessage<InputError>(HasSubstr("columns times layers")));
}

}  // namespace
}  // namespace ferrel
