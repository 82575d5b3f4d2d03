#include "components/spectral_element/fast_waves.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

#include "components/spectral_element/pacing.hpp"
#include "components/spectral_element/toolkit/element_space.kernels.hpp"
#include "tests/components/spectral_element/test_mesh.hpp"

namespace ferrel::spectral_element::detail {
namespace {

constexpr double temperature = 250;

/// Sigma levels that are even in height, up to so many scale heights.
HybridLevels tall_levels(int layers, double scale_heights) {
  HybridLevels levels;
  for (int face = 0; face <= layers; ++face) {
    const double sigma = std::exp(scale_heights * (face - layers) / layers);
    levels.a.push_back(face == 0 ? sigma * Planet{}.surface_pressure : 0);
    levels.b.push_back(face == 0 ? 0 : sigma);
  }
  return levels;
}

TEST(FastWaves, FindsTheLambWaveAndInternalWavesBelowTheirLimit) {
  const Planet planet;
  const double scale = planet.gas_constant * temperature;
  const FastWaves waves(tall_levels(256, 25), planet, temperature, 100);
  EXPECT_NEAR(waves.speeds()[0] / std::sqrt(scale / (1 - planet.kappa())), 1, 2e-3);
  // An internal wave's speed is N / sqrt(m^2 + 1 / 4 H^2), and mode n has between n and n + 1 half waves in the column.
  for (int mode = 1; mode <= fast_modes; ++mode) {
    const auto speed = [&](double half_waves) {
      return std::sqrt(planet.kappa() * scale / (square(half_waves * std::numbers::pi / 25) + 0.25));
    };
    EXPECT_LT(waves.speeds()[mode], speed(mode - 1));
    EXPECT_GT(waves.speeds()[mode], speed(mode + 1));
  }
}

TEST(FastWaves, ProjectsEachModeOnItselfAlone) {
  for (const int layers : {2, 4, 5, 32, 256}) {
    const FastWaves waves(HybridLevels::standard(layers, {}), {}, temperature, 100);
    for (int pair = 0; pair < fast_modes * fast_modes; ++pair) {
      const int shape = pair / fast_modes;
      const int weight = pair % fast_modes;
      double sum = 0;
      for (std::size_t row = 0; row < waves.table().size(); row += mode_rows) {
        sum += waves.table()[row + shape] * waves.table()[row + fast_modes + weight];
      }
      EXPECT_NEAR(sum, shape == weight && shape < layers ? 1 : 0, 1e-12) << layers;
    }
  }
}

TEST(FastWaves, SlowsEveryWaveNearlyAsFarAsItsDegreeAllowsAndStopsNone) {
  const FastWaves waves(HybridLevels::standard(32, {}), {}, temperature, 50);
  const Slowing slowing = waves.slowing(waves.least_speed());
  EXPECT_EQ(slowing.degrees[0], Slowing::highest_degree);
  for (int mode = 0; mode < fast_modes; ++mode) {
    const Slowing::Polynomial& c = slowing.polynomials[mode];
    double peak = 0;
    for (int point = 0; point <= 1000; ++point) {
      const double x = point / 1000.0;
      const double q = c[0] + x * (c[1] + x * (c[2] + x * (c[3] + x * c[4])));
      ASSERT_GT(q, 0);
      ASSERT_LE(q, 1);
      peak = std::max(peak, x * q);
    }
    EXPECT_EQ(c[0], 1);
    // By Markov's inequality no polynomial does better than 1.
    EXPECT_NEAR(peak * square(slowing.degrees[mode] + 1), 1.1, 0.1);
  }
}

TEST(FastWaves, KnowsABoundOnGradDiv) {
  const auto device = Device::open("cpu", 1);
  for (const int edge : {1, 3, 16}) {
    const TestMesh<double, degree> mesh(*device, edge, 1);
    const Teams<nodes> elements{mesh.sphere.elements()};
    std::mt19937 random(edge);
    Field<double> wind = mesh.sample(mode_rows, [&](Node, int) { return std::normal_distribution<>()(random); });
    Field<double> next = allocate_like(wind);
    const auto norm = [&] {
      device->launch(elements, Dss<double, degree>{mesh.tables(), mode_rows, wind, next});
      const auto at = mesh.reader(next);
      return std::sqrt(mesh.integral([&](Node node) { return square(at(node, 0)) + square(at(node, 1)); }));
    };
    const auto apply = [&] {
      const double scale = -square(mesh.sphere.spacing()) / largest_grad_div;
      device->launch(elements, SlowFastWaves<double>{mesh.tables(), 1, scale, {}, wind, wind, next});
      std::swap(wind, next);
    };
    for (int iteration = 0; iteration < 100; ++iteration) apply();
    const double before = norm();
    apply();
    EXPECT_NEAR(norm() / before, 0.85, 0.15) << edge;
  }
}

TEST(LongSteps, CoverAnyPeriodWithinEveryLimit) {
  std::mt19937 random(5);
  const auto between = [&](double low, double high) {
    return low * std::pow(high / low, std::uniform_real_distribution<>()(random));
  };
  const Planet planet;
  for (int trial = 0; trial < 200; ++trial) {
    const CubedSphere sphere(static_cast<int>(between(1, 40)), degree);
    const double viscosity = trial % 5 == 0 ? 0 : between(0.1, 20);
    const Stability stability = stability_of(sphere, planet.radius, 340, viscosity, trial % 2);
    const FastWaves waves(HybridLevels::standard(static_cast<int>(between(2, 40)), planet), planet, temperature, 110);
    const LongSteps long_steps(stability, waves, planet.radius * sphere.spacing(), 7000);
    const double period = between(60, 86400);
    const Pace pace = long_steps.pace(period);

    EXPECT_DOUBLE_EQ(static_cast<double>(pace.steps) * pace.seconds, period);
    EXPECT_LE(pace.seconds, std::max(long_steps.longest(), stability.longest_step));
    EXPECT_LE(pace.seconds / pace.tracer_steps, stability.longest_step);
    EXPECT_GE(pace.divergence_ratio, 1 - 1e-12);
    EXPECT_LE(pace.divergence_ratio, stability.divergence_ratio);
    EXPECT_TRUE(std::ranges::is_sorted(pace.slowing.degrees, std::greater{}));
    EXPECT_TRUE(period > stability.longest_step || pace.slowing.degrees[0] == 0);
  }
}

}  // namespace
}  // namespace ferrel::spectral_element::detail
