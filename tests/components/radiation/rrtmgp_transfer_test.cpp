#include "adapters/adapt.hpp"
#include "framework/error.hpp"
#include "tests/components/radiation/rrtmgp_problem.hpp"
#include "tests/support/largest_difference.hpp"

namespace ferrel::detail::rrtmgp {
namespace {

using namespace test_problem;
using ::testing::DoubleNear;
using ::testing::Each;
using ::testing::HasSubstr;
using ::testing::Pointwise;
using ::testing::ThrowsMessage;

constexpr int longwave_bands = 16, shortwave_bands = 14;

/// One for each longwave kernel that takes particles.
const std::array<Method, 3> methods = {
    Method{.clouds = true, .aerosols = true},
    Method{.reduced_tables = true, .longwave_angles = 3, .clouds = true, .aerosols = true},
    Method{.reduced_tables = true, .longwave_two_stream = true, .clouds = true, .aerosols = true}};

template <class Real = float>
std::vector<Result> solve_by(const Method& method, const std::vector<Column>& columns,
                             std::string_view device = "cpu") {
  return solve(pose<Real>(columns, *Device::open(device, 1), method));
}

/// Clouds from wisps to a hundred times a thunderstorm, dust in the lower half, and a surface that differs by band.
std::vector<Column> random_skies(int count, int layers) {
  std::mt19937 random(2003);
  const auto between = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
  const auto amount = [&](double least, double most) {
    return between(0, 1) < 0.7 ? 0 : std::pow(10.0, between(least, most));
  };
  std::vector<Column> columns = random_columns(count, layers);
  Index identity = 0;
  for (Column& c : columns) {
    c.identity = identity++;
    for (int k = 0; k < layers; ++k) {
      c.cloud_fraction.push_back(std::floor(between(0, 9)) / 8);
      c.liquid_path.push_back(amount(-9, 2));
      c.ice_path.push_back(amount(-9, 1));
      c.dust.push_back(2 * k < layers ? 0 : amount(-9, -2));
    }
    c.emissivity.resize(longwave_bands);
    c.albedo.resize(shortwave_bands);
    c.diffuse_albedo.resize(shortwave_bands);
    for (Profile* values : {&c.emissivity, &c.albedo, &c.diffuse_albedo}) {
      for (double& value : *values) value = std::clamp(between(-0.1, 1.1), 0.0, 1.0);
    }
  }
  return columns;
}

/// 2 E3(depth): what a slab passes of an even glow.
double slab_transmittance(double depth) {
  constexpr int steps = 20'000;
  double sum = 0;
  for (int i = 0; i < steps; ++i) {
    const double mu = (i + 0.5) / steps;
    sum += 2 * mu * std::exp(-depth / mu) / steps;
  }
  return sum;
}

TEST(RrtmgpTransfer, AnIsothermalEnclosureHasNoNetFlux) {
  std::vector<Column> columns = random_skies(6, 18);
  for (Column& column : columns) {
    column.isothermal(280);
    column.cloud_fraction[0] = 1;
    column.liquid_path[0] = 50;  // the lid
  }
  columns[0].emissivity.assign(longwave_bands, 1);
  const double black_body = stefan_boltzmann * std::pow(280, 4);
  for (Method method :
       {methods[0], methods[1], methods[2], Method{.longwave_angles = 2}, Method{.longwave_angles = 4}}) {
    method.clouds = true;
    for (const Result& result : solve_by(method, columns)) {
      for (int level = 1; level <= 18; ++level) {
        EXPECT_NEAR(result.longwave_up[level], result.longwave_down[level], 2e-3) << level;
        EXPECT_NEAR(result.longwave_up[level], black_body, 1e-3 * black_body) << level;
      }
    }
  }
}

// The tables give dry air itself some absorption in every band where it is a key species, but not in these.
TEST(RrtmgpTransfer, AirThatOnlyScattersPassesTheSameNetSunlightAtEveryLevel) {
  constexpr int levels = 22;
  std::vector<Column> columns(2);
  columns[0].has_gases = false;
  columns[1].albedo = {1};
  const auto results = solve_by({.band_fluxes = true}, columns);
  for (const int band : {9, 11, 13}) {
    const int top = band * levels;
    for (const Result& r : results) {
      for (int row = top; row < top + levels; ++row) {
        EXPECT_NEAR(r.band_down[row] - r.band_up[row], r.band_down[top] - r.band_up[top], 5e-4) << band;
      }
    }
    EXPECT_NEAR(results[1].band_up[top], results[1].band_down[top], 5e-4);
    EXPECT_GT(results[0].band_up[top], 0.21 * results[0].band_down[top]);  // the air does scatter
  }
}

// A cloud is gray within a band, and one angle's transmittance gives away its optical depth.
TEST(RrtmgpTransfer, MoreAnglesApproachTheExponentialIntegral) {
  std::vector<Column> columns;
  for (const double path : {1e-4, 1e-3, 3e-3, 1e-2, 2e-2}) {
    Column& column = columns.emplace_back(1).isothermal(280);
    column.liquid_path = {path};
    column.level_pressure = {50'000, 50'000};  // no air
  }
  Profile exact, errors;
  for (int angles = 1; angles <= 4; ++angles) {
    double& error = errors.emplace_back(0);
    std::size_t i = 0;
    for (const Result& result : solve_by<double>(
             {.reduced_tables = true, .longwave_angles = angles, .clouds = true, .band_fluxes = true}, columns)) {
      for (int band = 0; band < longwave_bands; ++band) {
        const double passed = 1 - result.longwave_band_down[2 * band + 1] / result.longwave_band_up[2 * band + 1];
        if (angles == 1) exact.push_back(slab_transmittance(-0.6096748751 * std::log(passed)));
        error = testing::worse(error, std::abs(passed - exact[i++]));
      }
    }
  }
  for (int i = 1; i < 4; ++i) EXPECT_LT(errors[i], errors[i - 1] / 3) << i;
  EXPECT_LT(errors[3], 5e-4);
}

TEST(RrtmgpTransfer, BandsAddUpAndEachMeetsItsOwnSurface) {
  constexpr int levels = 18, ground = levels - 1;
  std::vector<Column> columns = random_skies(8, levels - 1);
  columns[0].cos_zenith = {-0.1};
  std::vector<Column> black = columns;
  for (Column& column : black) column.emissivity = {1};
  for (Method method : methods) {
    method.band_fluxes = true;
    const auto results = solve_by(method, columns, "checked"), over_black = solve_by(method, black);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const Result& r = results[i];
      for (const auto& [total, bands] : {std::pair{&r.longwave_up, &r.longwave_band_up},
                                         {&r.longwave_down, &r.longwave_band_down},
                                         {&r.shortwave_up, &r.band_up},
                                         {&r.shortwave_down, &r.band_down},
                                         {&r.direct, &r.band_direct}}) {
        Profile sums(levels);
        for (std::size_t row = 0; row < bands->size(); ++row) sums[row % levels] += (*bands)[row];
        EXPECT_THAT(sums, Pointwise(DoubleNear(1e-3), *total));
      }
      for (int band = 0; band < longwave_bands; ++band) {
        const int row = band * levels + ground;
        const double emissivity = columns[i].emissivity[band];
        EXPECT_NEAR(r.longwave_band_up[row],
                    emissivity * over_black[i].longwave_band_up[row] + (1 - emissivity) * r.longwave_band_down[row],
                    1e-3);
      }
      for (int band = 0; band < shortwave_bands; ++band) {
        const int row = band * levels + ground;
        EXPECT_NEAR(r.band_up[row],
                    columns[i].albedo[band] * r.band_direct[row] +
                        columns[i].diffuse_albedo[band] * (r.band_down[row] - r.band_direct[row]),
                    1e-3);
      }
    }
    EXPECT_THAT(results[0].band_direct, Each(0));
  }
}

TEST(RrtmgpTransfer, BandsThatShareATeamKeepTheirOwnCloudsAndSurface) {
  const std::vector<Column> columns = random_skies(8, 9);
  for (Method method : methods) {
    method.reduced_tables = true;
    const auto packed = solve_by<double>(method, columns);
    method.band_fluxes = true;
    const auto apart = solve_by<double>(method, columns);
    for (std::size_t i = 0; i < columns.size(); ++i) expect_near(packed[i], apart[i], 1e-9);
  }
}

TEST(RrtmgpTransfer, TheBeamFollowsBeersLawAtEveryLevel) {
  constexpr int layers = 19;
  std::vector<Column> columns(4, Column(layers));
  for (Column& column : columns) column.liquid_path.assign(layers, 0);
  columns[1].liquid_path.assign(layers, 5e-4);
  columns[2].cos_zenith = columns[3].cos_zenith = {0.3};
  columns[3].liquid_path.assign(layers, 5e-4);
  const auto results = solve_by<double>({.clouds = true, .band_fluxes = true}, columns, "checked");
  EXPECT_NEAR(results[1].direct[0], 0.6 * sunlight, 1e-9);
  for (int band = 0; band < shortwave_bands; ++band) {
    const auto depth = [&](int clear, int level) {
      const int row = band * (layers + 1) + level;
      return columns[clear].cos_zenith[0] *
             std::log(results[clear].band_direct[row] / results[clear + 1].band_direct[row]);
    };
    EXPECT_GT(depth(0, 1), 0.005);
    for (int level = 0; level <= layers; ++level) {
      EXPECT_NEAR(depth(0, level), level * depth(0, 1), 1e-9);
      EXPECT_NEAR(depth(2, level), level * depth(0, 1), 1e-9);
    }
  }
}

TEST(RrtmgpTransfer, SinglePrecisionFollowsDoubleUnderAnySky) {
  std::vector<Column> columns = random_skies(150, 13);
  columns[0].cos_zenith = {7.5e-8};
  columns[1].cos_zenith = {1};
  for (const Method& method : methods) {
    const auto single = solve_by<float>(method, columns), exact = solve_by<double>(method, columns);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      SCOPED_TRACE(i);
      expect_near(single[i], exact[i], 0.03);
      expect_physical(exact[i]);
    }
  }
}

TEST(RrtmgpTransfer, ShufflingColumnsChangesNoBit) {
  const std::vector<Column> columns = random_skies(300, 6);  // two chunks
  std::vector<Column> shuffled = columns;
  std::ranges::shuffle(shuffled, std::mt19937(7));
  for (const Method& method : methods) {
    const auto expected = solve_by(method, columns);
    const auto results = solve(pose(shuffled, *Device::open("cpu", 2), method));
    for (std::size_t i = 0; i < columns.size(); ++i) EXPECT_TRUE(results[i] == expected[shuffled[i].identity]) << i;
  }
}

TEST(RrtmgpTransfer, AClearSkyLosesItsCloudsAndKeepsItsAerosols) {
  const std::vector<Column> columns = random_skies(5, 9);
  const auto device = Device::open("cpu", 1);
  const auto problem = pose(columns, *device, methods[0]);
  const auto clear = solve(problem, Sky::clear);
  EXPECT_TRUE(clear == solve_by({.aerosols = true}, columns));
  EXPECT_FALSE(clear == solve_by({}, columns));
  EXPECT_FALSE(clear == solve(problem));
}

TEST(RrtmgpTransfer, EachFluxCanBeAskedForAlone) {
  const auto device = Device::open("checked", 1);
  std::vector<Column> columns = random_skies(1, 5);
  columns[0].cos_zenith = {0.5};
  const auto problem = pose(columns, *device, {.reduced_tables = true, .band_fluxes = true});
  solve(problem);
  const Field<float> alone = allocate<float>(*device, {6, 1});
  problem.solver.value().solve(problem.air, {.down = alone}, {});
  EXPECT_EQ(to_host(alone), to_host(problem.fluxes[1]));
  problem.solver.value().solve(problem.air, {}, {.direct = alone});
  EXPECT_EQ(to_host(alone), to_host(problem.fluxes[4]));
}

TEST(RrtmgpTransfer, AnAdaptedSolverKeepsItsMethodAndItsParticles) {
  const auto problem = pose(random_skies(3, 5), *Device::open("cpu", 1), methods[2]);
  EXPECT_TRUE(solve(adapt(*Device::open("cpu", 2), problem)) == solve(problem));
}

TEST(RrtmgpTransfer, TheStandardCaseNeedsUnderAGigabyteOnAnyDevice) {
  for (const Method& method : {Method{}, methods[0], Method{.longwave_angles = 4, .clouds = true, .aerosols = true}}) {
    EXPECT_LT(Solver<float>::expected_bytes(86'400, 63, method), 1'000'000'000);
    EXPECT_LT(Solver<double>::expected_bytes(86'400, 63, method), 1'000'000'000);
  }
}

TEST(RrtmgpTransfer, RefusalsNameTheLimit) {
  const auto refusal = [](const char* text) { return ThrowsMessage<InputError>(HasSubstr(text)); };
  EXPECT_THAT([] { solve_by({.longwave_angles = 5}, {Column()}); }, refusal("1 to 4 longwave angles, not 5"));
  EXPECT_THAT([] { solve_by({.longwave_angles = 2, .longwave_two_stream = true}, {Column()}); },
              refusal("has no angles"));
  Column column;
  column.albedo.assign(longwave_bands, 0.1);
  EXPECT_THAT([&] { solve_by({}, {column}); }, refusal("albedo needs one row, or one for each of 14 bands, not 16"));
  const auto problem = pose({Column()}, *Device::open("cpu", 1));
  EXPECT_THAT([&] { problem.solver.value().solve(problem.air, {.band_up = problem.fluxes[0]}, {}); },
              refusal("built for them"));
}

}  // namespace
}  // namespace ferrel::detail::rrtmgp
