#include "components/radiation/rrtmgp_solver.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <limits>

#include "adapters/adapt.hpp"
#include "framework/error.hpp"
#include "io/netcdf_reader.hpp"
#include "tests/components/radiation/rrtmgp_problem.hpp"

namespace ferrel::detail::rrtmgp {
namespace {

using namespace test_problem;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(RrtmgpSolver, IsothermalAirOverABlackSurfaceRadiatesAsABlackBody) {
  const Profile temperatures = {160, 233.3, 300, 355, 140, 380};  // the last two are outside the tables
  std::vector<Column> columns;
  for (const double temperature : temperatures) columns.push_back(Column().isothermal(temperature));
  const auto results = solve(columns);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const double black_body = stefan_boltzmann * std::pow(temperatures[i], 4);
    // The bands, 10 to 3250 cm-1, miss a thousandth of the emission at 355 K.
    EXPECT_THAT(results[i].longwave_up, ::testing::Each(::testing::DoubleNear(black_body, 1e-3 * black_body)));
    EXPECT_EQ(results[i].longwave_down.front(), 0);
    EXPECT_TRUE(std::ranges::is_sorted(results[i].longwave_down));
  }
}

TEST(RrtmgpSolver, BoundariesHoldForAnyNumberOfLayersOnEveryDevice) {
  for (const int layers : {1, 4, 15, 16, 17, 35}) {
    SCOPED_TRACE(layers);
    Column column(layers);
    column.emissivity = {0};
    const Result result = solve({column})[0];
    EXPECT_NEAR(result.shortwave_down.front(), 0.6 * sunlight, 1e-3);  // downward flux includes the beam
    EXPECT_NEAR(result.shortwave_up.back(), 0.2 * result.shortwave_down.back(), 1e-3);
    EXPECT_NEAR(result.longwave_up.back(), result.longwave_down.back(), 1e-3);
    expect_physical(result);
    for (const std::string& device : Device::available()) {
      if (device != "cpu") expect_near(solve({column}, device)[0], result, 2e-3);
    }
  }
}

TEST(RrtmgpSolver, NightIsDarkAndTheHorizonIsFinite) {
  std::vector<Column> columns(4);
  columns[0].cos_zenith = {7.5e-8};
  columns[1].cos_zenith = {1e-30};
  columns[2].cos_zenith = {0};
  columns[3].cos_zenith = {-0.5};
  const auto results = solve(columns, "checked");
  EXPECT_NEAR(results[0].shortwave_down.front() / (7.5e-8 * sunlight), 1, 1e-5);
  EXPECT_LT(results[0].shortwave_up.front(), results[0].shortwave_down.front());
  for (const Result& result : results) {
    expect_physical(result);
    EXPECT_EQ(result.longwave_up, results[0].longwave_up);
  }
  for (const int night : {2, 3}) {
    EXPECT_THAT(results[night].shortwave_down, ::testing::Each(0));
    EXPECT_THAT(results[night].shortwave_up, ::testing::Each(0));
  }
}

TEST(RrtmgpSolver, NoVapourIsTheLimitOfLittleAndNegativeVapourIsNone) {
  std::vector<Column> columns(3);
  columns[0].vapour.assign(21, 0);
  columns[1].vapour.assign(21, -1e-7);
  columns[2].vapour.assign(21, 1e-18);
  const auto results = solve(columns);
  expect_physical(results[0]);
  EXPECT_EQ(results[1], results[0]);
  expect_near(results[2], results[0], 1e-3);
}

TEST(RrtmgpSolver, ColumnWhollyBelowTheTropopauseMatchesOneWithAnEmptyLayerAboveIt) {
  Column shallow(8, 30'000), capped = shallow;
  shallow.level_pressure[0] = capped.level_pressure[0] = shallow.level_pressure[1];
  capped.layer_pressure[0] = 500;
  const auto results = solve<double>({shallow, capped, Column(8, 10, 9'000)});
  EXPECT_THAT(results[0].shortwave_down, ::testing::Pointwise(::testing::DoubleNear(1e-9), results[1].shortwave_down));
  EXPECT_NEAR(results[0].longwave_down.back(), results[1].longwave_down.back(), 0.01);
  for (const Result& result : results) expect_physical(result);
}

TEST(RrtmgpSolver, LayersAboveOnePascalTakeTheOpticsOfTheTablesTop) {
  Column high(21, 1e-4), lowered = high;
  for (double& pressure : lowered.layer_pressure) pressure = std::max(pressure, 1.00518);
  const auto results = solve({high, lowered});
  expect_physical(results[0]);
  expect_near(results[0], results[1], 1e-4);  // the continua still scale with the true density
}

TEST(RrtmgpSolver, SinglePrecisionFollowsDoubleThroughoutTheTables) {
  const auto columns = random_columns(200, 13);
  const auto single = solve<float>(columns), exact = solve<double>(columns);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    expect_physical(single[i]);
    expect_near(single[i], exact[i], 0.005);
  }
}

TEST(RrtmgpSolver, BitsDependOnNeitherThreadsNorTheOrderOfColumns) {
  auto columns = random_columns(555, 5);  // several chunks, the last one partly filled
  const auto expected = solve(columns);
  std::ranges::reverse(columns);
  for (const int threads : {2, 3}) {
    auto results = solve(columns, "cpu", threads);
    std::ranges::reverse(results);
    EXPECT_EQ(results, expected);
  }
}

TEST(RrtmgpSolver, WildInputStaysInsideTheTablesAndInItsOwnColumn) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  std::vector<Column> columns(1, Column(6));
  for (const auto member :
       {&Column::layer_pressure, &Column::level_pressure, &Column::layer_temperature, &Column::level_temperature,
        &Column::vapour, &Column::ground, &Column::emissivity, &Column::albedo, &Column::cos_zenith}) {
    for (const double wild : {std::nan(""), infinity, -infinity, 1e30, -1e30, 0.0}) {
      Profile& values = columns.emplace_back(6).*member;
      values[values.size() / 2] = wild;
    }
  }
  columns.emplace_back(6);
  for (const char* device : {"cpu", "checked"}) {  // `checked` throws at an index out of bounds
    const auto results = solve(columns, device);
    EXPECT_EQ(results.front(), results.back());
    for (const Result& result : results) {
      for (const Profile* flux : result.all())
        EXPECT_TRUE(std::ranges::all_of(*flux, [](double x) { return std::isfinite(x); }));
    }
  }
}

TEST(RrtmgpSolver, WorkMemoryDoesNotGrowWithColumns) {
  const auto device = Device::open("cpu", 1);
  const auto bytes = [&](Index columns) {
    return Solver<float>(*device, testing::RememberingReader(), testing::table_folder(), {}, columns, 63).work_bytes();
  };
  EXPECT_EQ(bytes(86'400), bytes(8'640'000));
}

TEST(RrtmgpSolver, RefusalsSayWhatToDo) {
  const auto device = Device::open("cpu", 1);
  const auto build = [&](const std::filesystem::path& folder, Index columns, int layers) {
    return [&, folder, columns, layers] { Solver<float>(*device, NetcdfReader(), folder, {}, columns, layers); };
  };
  EXPECT_THAT(build("no-such-folder", 1, 1), ThrowsMessage<InputError>(HasSubstr("ferrel data fetch")));
  EXPECT_THAT(build(testing::table_folder(), 1, 1001), ThrowsMessage<InputError>(HasSubstr("1 to 1000 layers")));
  EXPECT_THAT(build(testing::table_folder(), 40'000'000, 63), ThrowsMessage<InputError>(HasSubstr("not 40000000")));
  EXPECT_THAT([] { gas_index("sf6"); }, ThrowsMessage<InputError>(HasSubstr("no gas 'sf6'")));
}

TEST(RrtmgpSolver, AnAdaptedOneHasTheWorkMemoryAndTheBitsOfOneBuiltThere) {
  std::vector<Column> columns(260, Column(3));  // two chunks for one thread, and one for two
  for (std::size_t i = 0; i < columns.size(); ++i) columns[i].ground = {250 + 0.25 * static_cast<double>(i)};
  std::optional source = pose(columns, *Device::open("cpu", 1));
  std::vector<Problem<float>> moved;
  for (const std::string& name : Device::available()) moved.push_back(adapt(*Device::open(name, 2), *source));
  const std::size_t source_bytes = source->solver->work_bytes();
  source.reset();
  for (const Problem<float>& problem : moved) {
    Device& device = problem.fluxes[0].device();
    SCOPED_TRACE(device.name());
    const Problem<float> native = pose(columns, device);
    EXPECT_EQ(problem.solver->work_bytes(), native.solver->work_bytes());
    EXPECT_NE(problem.solver->work_bytes(), source_bytes);
    EXPECT_EQ(problem.solver->limits(), native.solver->limits());
    EXPECT_TRUE(solve(problem) == solve(native));
  }
}

TEST(RrtmgpSolver, OneNarrowedFromDoubleHasTheBitsOfOneBuiltInSingle) {
  const auto device = Device::open("cpu", 1);
  EXPECT_TRUE(solve(adapt<Problem<float>>(*device, pose<double>({Column()}, *device))) == solve({Column()}));
}

}  // namespace
}  // namespace ferrel::detail::rrtmgp
