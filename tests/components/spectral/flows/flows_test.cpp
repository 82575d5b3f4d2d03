#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

#include "components/spectral/register.hpp"
#include "framework/component/box_core.hpp"
#include "io/experiment_file.hpp"
#include "tests/support/largest_difference.hpp"
#include "tests/support/models.hpp"

namespace ferrel::testing {
namespace {

using detail::register_spectral;

constexpr double pi = std::numbers::pi;

Model started(const std::string& flow, double dt, Precision precision = Precision::f64, const char* device = "cpu",
              int seed = 0) {
  Registry registry;
  register_spectral(registry);
  const std::string text = fmt::format("{{duration: 1 d, dt: {} s, seed: {}, components: [{{{}}}]}}", dt, seed, flow);
  Model model(parse_yaml(text, "test"), registry, precision);
  model.start(Device::open(device, 1));
  return model;
}

double number(const Model& model, const char* field) { return values(model, field).at(0); }

/// The largest difference between a field and `expected(x, y, z)`.
template <class Function>
double error_of(const Model& model, const char* field, const Function& expected) {
  const std::vector<double> found = values(model, field);
  const Index columns = model.grid().columns();
  double error = 0;
  for (Index i = 0; i < std::ssize(found); ++i) {
    const std::vector<double> place = model.box()->place_of(i % columns);
    const double difference =
        found[i] - expected(place.front(), place.back(), model.box()->vertical.values[i / columns]);
    error = worse(error, std::abs(difference));
  }
  return error;
}

/// Of the amplitude of faint rolls, once the other vertical modes have died.
double growth_rate(const std::string& options) {
  constexpr double interval = 50;
  Model model = started(
      "type: rayleigh_benard, x_modes: 4, z_modes: 20, noise: 0, rolls: 1e-10, scheme: rk443, " + options, interval);
  model.step();
  const double energy = number(model, "kinetic_energy");
  model.step();
  return std::log(number(model, "kinetic_energy") / energy) / (2 * interval);
}

TEST(RayleighBenard, BetweenFreeSlipWallsRollsGrowAndDecayAtRayleighsRate) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 6; ++trial) {
    const double rayleigh = trial % 2 == 0 ? 600 : 900;
    const double prandtl = std::uniform_real_distribution(0.5, 3.0)(random);
    const double aspect = std::uniform_real_distribution(2.4, 3.4)(random);
    const double nu = std::sqrt(prandtl / rayleigh), kappa = nu / prandtl;
    const double k = 2 * pi / aspect, q2 = k * k + pi * pi;
    const double expected = -(nu + kappa) * q2 / 2 + std::sqrt(std::pow((nu - kappa) * q2 / 2, 2) + k * k / q2);
    EXPECT_EQ(expected > 0, rayleigh > 657.5114);
    const std::string options =
        fmt::format("walls: free_slip, rayleigh: {}, prandtl: {}, aspect: {}", rayleigh, prandtl, aspect);
    EXPECT_NEAR(growth_rate(options), expected, 1e-5) << options;
  }
}

TEST(RayleighBenard, ConvectionSetsInAtTheCriticalRayleighNumber) {
  const auto onset = [](const char* walls, double wavenumber, double below, double above) {
    const auto rate = [&](double rayleigh) {
      return growth_rate(fmt::format("walls: {}, aspect: {}, rayleigh: {}", walls, 2 * pi / wavenumber, rayleigh));
    };
    const double decay = rate(below), growth = rate(above);
    EXPECT_LT(decay, 0);
    EXPECT_GT(growth, 0);
    return below + (above - below) * decay / (decay - growth);
  };
  EXPECT_NEAR(onset("no_slip", 3.11632, 1707.7, 1707.8), 1707.7618, 1e-4);
  EXPECT_NEAR(onset("free_slip", pi / std::sqrt(2), 657.5, 657.6), 27 * std::pow(pi, 4) / 4, 1e-4);
}

// The Nusselt numbers are from an independent solver.
TEST(RayleighBenard, SteadyRollsCarryTheKnownHeatAndDissipateItsWork) {
  for (const auto& [rayleigh, nusselt] : {std::pair{2000.0, 1.212037}, {4500.0, 2.025985}, {1e4, 2.648664}}) {
    Model model = started(
        fmt::format("type: rayleigh_benard, x_modes: 32, z_modes: 32, noise: 0, rolls: 0.1, rayleigh: {}", rayleigh),
        200);
    model.step();
    EXPECT_NEAR(number(model, "nusselt_number"), nusselt, 1e-6);
    EXPECT_NEAR(number(model, "dissipation") * std::sqrt(rayleigh), nusselt - 1, 1e-6);
  }
}

// Noise drives a mean flow, which symmetric rolls do not. Advection moves energy into it and makes none.
TEST(RayleighBenard, KineticEnergyChangesByTheWorkOfBuoyancyLessDissipation) {
  constexpr double dt = 0.01, kappa = 1 / 200.0;
  for (const std::string walls : {"no_slip", "free_slip"}) {
    Model model = started(
        "type: rayleigh_benard, rayleigh: 2e4, prandtl: 2, x_modes: 32, z_modes: 40, noise: 1, rolls: 0.05, scheme: "
        "rk443, walls: " +
            walls,
        dt);
    for (int step = 0; step < 500; ++step) model.step();
    const auto gain = [&] { return kappa * (number(model, "nusselt_number") - 1) - number(model, "dissipation"); };
    const double before = number(model, "kinetic_energy");
    double work = 0;
    for (int pair = 0; pair < 100; ++pair) {  // Simpson's rule
      work += gain() * dt / 3;
      model.step();
      work += gain() * 4 * dt / 3;
      model.step();
      work += gain() * dt / 3;
    }
    const double after = number(model, "kinetic_energy"), tolerance = 1e-6 * after;
    EXPECT_NEAR(after - before, work, tolerance) << walls;

    const std::vector<double> u = values(model, "x_velocity");
    double mean_flows_energy = 0;
    for (std::size_t level = 0; level < 40; ++level) {
      const double mean = std::accumulate(&u[32 * level], &u[32 * level] + 32, 0.0) / 32;
      mean_flows_energy += model.box()->vertical.weights[level] * mean * mean / 2;
    }
    EXPECT_GT(mean_flows_energy, 20 * tolerance) << walls;
  }
}

TEST(RayleighBenard, StartsFromConductionAndADisturbanceThatFollowsTheSeed) {
  const std::string layer = "type: rayleigh_benard, aspect: 3, x_modes: 10, z_modes: 20, ";
  const auto rolls = [](double x, double, double z) {
    return 1 - z + 0.25 * std::cos(2 * pi * x / 3) * std::sin(pi * z);
  };
  EXPECT_LT(error_of(started(layer + "noise: 0, rolls: 0.25", 1), "temperature", rolls), 1e-14);
  const auto noisy = [&](int seed) { return started(layer + "noise: 0.01", 1, Precision::f64, "cpu", seed); };
  EXPECT_NEAR(error_of(noisy(1), "temperature", [](double, double, double z) { return 1 - z; }), 0.01, 0.006);
  EXPECT_EQ(noisy(1).state_hash(), noisy(1).state_hash());
  EXPECT_NE(noisy(1).state_hash(), noisy(2).state_hash());
}

TEST(TaylorGreen, StartsAsItsFormulaAndIsLiftedByItsPressure) {
  using std::cos, std::sin;
  constexpr double t = 1e-3;
  Model model = started("type: taylor_green, modes: 8, reynolds: 1e16", t);
  EXPECT_LT(error_of(model, "x_velocity", [](double x, double y, double z) { return sin(x) * cos(y) * cos(z); }),
            1e-14);
  EXPECT_LT(error_of(model, "y_velocity", [](double x, double y, double z) { return -cos(x) * sin(y) * cos(z); }),
            1e-14);
  EXPECT_LT(error_of(model, "x_vorticity", [](double x, double y, double z) { return -cos(x) * sin(y) * sin(z); }),
            1e-14);
  EXPECT_LT(error_of(model, "y_vorticity", [](double x, double y, double z) { return -sin(x) * cos(y) * sin(z); }),
            1e-14);
  EXPECT_LT(error_of(model, "z_vorticity", [](double x, double y, double z) { return 2 * sin(x) * sin(y) * cos(z); }),
            1e-14);
  EXPECT_NEAR(number(model, "kinetic_energy"), 0.125, 1e-15);
  model.step();  // the pressure is (cos 2x + cos 2y) (cos 2z + 2) / 16
  const auto lifted = [](double x, double y, double z) { return t * (cos(2 * x) + cos(2 * y)) * sin(2 * z) / 8; };
  EXPECT_LT(error_of(model, "z_velocity", lifted), t * t);
}

TEST(TaylorGreen, DissipationFollowsItsPowerSeries) {
  constexpr double t = 0.1;
  for (const double r : {30.0, 1600.0}) {
    Model model = started(fmt::format("type: taylor_green, modes: 12, longest_step: 0.005, reynolds: {}", r), t);
    model.step();
    const double series = 1 - 6 * t / r + (5.0 / 48 + 18 / (r * r)) * t * t - (5.0 / 3 + 36 / (r * r)) * t * t * t / r +
                          (25.0 / 3168 + 1835 / (144 * r * r) + 54 / std::pow(r, 4)) * std::pow(t, 4);
    EXPECT_NEAR(number(model, "dissipation") * r / 0.75, series, std::pow(t, 5) / r + std::pow(t, 6) / 100);
  }
}

// With dealiasing that holds however few the modes are.
TEST(TaylorGreen, LosesTheEnergyThatItDissipatesAndNoMore) {
  constexpr double dt = 0.05;
  for (const int modes : {8, 9}) {
    Model model = started(fmt::format("type: taylor_green, reynolds: 100, longest_step: 0.0125, modes: {}", modes), dt);
    double lost = 0;
    for (int pair = 0; pair < 40; ++pair) {  // Simpson's rule
      lost += number(model, "dissipation") * dt / 3;
      model.step();
      lost += number(model, "dissipation") * 4 * dt / 3;
      model.step();
      lost += number(model, "dissipation") * dt / 3;
    }
    EXPECT_NEAR(number(model, "kinetic_energy"), 0.125 - lost, 1e-7) << modes;
  }
}

// The sum of the speeds peaks at 1, on a grid of spacing 2 pi / 8.
TEST(TaylorGreen, SubstepsKeepToTheCourantNumber) {
  Model model = started("type: taylor_green, modes: 8, courant: 0.01", 0.1);
  model.step();
  const double limit = 0.01 * 2 * pi / 8;
  EXPECT_THAT(number(model, "substep"), ::testing::AllOf(::testing::Le(limit), ::testing::Gt(limit / 2)));
}

TEST(Flows, EveryDeviceAndPrecisionAgreesWithoutAllocatingOrCopying) {
  for (const char* flow : {"type: rayleigh_benard, x_modes: 18, z_modes: 13, rayleigh: 1e4, noise: 0.5, rolls: 0.3",
                           "type: taylor_green, modes: 6"}) {
    const auto result = [&](Precision precision, const std::string& device) {
      Model model = started(flow, 0.25, precision, device.c_str());
      for (int step = 0; step < 4; ++step) model.step();
      model.finish();
      EXPECT_EQ(model.allocations_while_stepping() + model.copies_while_stepping(), 0);
      return values(model, "z_velocity");
    };
    const std::vector<double> expected = result(Precision::f64, "cpu");
    for (const std::string& device : Device::available()) {
      EXPECT_THAT(result(Precision::f64, device), ::testing::Pointwise(::testing::DoubleNear(1e-13), expected));
      EXPECT_THAT(result(Precision::f32, device), ::testing::Pointwise(::testing::DoubleNear(1e-5), expected));
    }
  }
}

}  // namespace
}  // namespace ferrel::testing
