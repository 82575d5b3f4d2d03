#include "components/common/initial_state.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "components/common/initial_files.hpp"
#include "framework/error.hpp"
#include "framework/settings/options.hpp"
#include "io/experiment_file.hpp"

namespace ferrel {
namespace {

using detail::Faults;

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
constexpr double pi = std::numbers::pi;

InitialState read(const std::string& text) {
  Faults faults;
  Options options("the experiment", parse_yaml(text, "test.yaml"), faults);
  Options planet("planet", Setting::map(), faults);
  InitialState state = detail::read_initial_state(options, planet, {});
  faults.throw_if_any();
  return state;
}

InitialColumns column_at(const InitialState& state, double longitude, double latitude, const Planet& planet = {},
                         Seed seed = {}) {
  return state.on(Grid::single_column(longitude, latitude, 1), planet, HybridLevels::standard(200, planet), seed);
}

TEST(InitialState, TheJetIsInGradientWindBalanceOnAnyPlanet) {
  const InitialState jet = read("initial: {type: baroclinic_wave, perturbation: 0}");
  for (const Planet& planet : {Planet{}, Planet{.radius = 3.4e6, .rotation_period = 6e4, .gas_constant = 190}}) {
    const HybridLevels levels = HybridLevels::standard(200, planet);
    constexpr int level = 80;
    const auto geopotential = [&](double latitude) {
      const InitialColumns air = column_at(jet, 0, latitude, planet);
      double sum = air.surface_geopotential[0];
      for (int k = level; k < 200; ++k) {
        const double depth = std::log(levels.face_pressure(k + 1, 1e5) / levels.face_pressure(k, 1e5));
        sum += planet.gas_constant * air.temperature[k] * depth * (k == level ? 0.5 : 1);
      }
      return sum;
    };
    const double latitude = 0.6;
    const double u = column_at(jet, 0, latitude, planet).eastward_wind[level];
    const double turning = 2 * planet.rotation_rate() * planet.radius * std::sin(latitude) + u * std::tan(latitude);
    EXPECT_NEAR((geopotential(latitude - 1e-4) - geopotential(latitude + 1e-4)) / 2e-4 / (u * turning), 1, 1e-3);
  }
}

TEST(InitialState, TheWaveHasItsPublishedJetAndTrigger) {
  const InitialState wave = read("initial: baroclinic_wave");
  EXPECT_NEAR(std::ranges::max(column_at(wave, 0, -pi / 4).eastward_wind), 35, 1e-3);
  EXPECT_NEAR(column_at(wave, pi / 9, 2 * pi / 9).eastward_wind[0] - column_at(wave, pi, 2 * pi / 9).eastward_wind[0],
              1, 1e-9);
}

TEST(InitialState, TheMountainIsTwoKilometresHighUnderAStandardLapseRate) {
  const Planet earth;
  const InitialColumns summit = column_at(read("initial: mountain"), 1.5 * pi, 0);
  EXPECT_NEAR(summit.surface_geopotential[0] / earth.gravity, 2000, 0.1);
  EXPECT_NEAR(summit.dry_surface_pressure[0],
              1e5 * std::pow(1 - 0.0065 * 2000 / 300, earth.gravity / (earth.gas_constant * 0.0065)), 1);
}

TEST(InitialState, NoiseFollowsTheSeedAndStaysWithinItsAmplitude) {
  const InitialState noisy = read("initial: rest");
  const auto calm = column_at(read("initial: {perturbation: 0}"), 0, 0).temperature;
  const auto first = column_at(noisy, 0, 0, {}, Seed{1}).temperature;
  EXPECT_EQ(first, column_at(noisy, 0, 0, {}, Seed{1}).temperature);
  EXPECT_NE(first, column_at(noisy, 0, 0, {}, Seed{2}).temperature);
  EXPECT_THAT(first, ::testing::Pointwise(::testing::DoubleNear(0.1), calm));
}

TEST(InitialState, HumidityIsRelativeToSaturation) {
  // Saturated air at 20 C and 1000 hPa holds 14.9 g kg-1.
  const auto air = column_at(read("initial: {temperature: 20 degC, relative_humidity: 0.5}"), 0, 0);
  EXPECT_NEAR(air.humidity_mixing_ratio.back(), 0.5 * 14.9e-3, 2e-4);
}

TEST(InitialState, NamesWhatIsWrong) {
  const auto refuses = [](const std::string& text, const std::string& words) {
    EXPECT_THAT([&] { read(text); }, ThrowsMessage<InputError>(HasSubstr(words))) << text;
  };
  refuses("initial: baroclinic", "baroclinic_wave");
  refuses("initial: {type: rest, temprature: 300}", "Did you mean 'temperature'?");
  refuses("tracers: 3", "give a list");
  refuses("tracers: [dust, dust]", "listed twice");
  refuses("tracers: [va*ta]", "underscores");
  refuses("tracers: [{initial: uniform}]", "name");
}

}  // namespace
}  // namespace ferrel
