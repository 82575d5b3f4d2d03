#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <numeric>

#include "components/common/fields.hpp"
#include "components/common/planet.hpp"
#include "components/spectral_element/register.hpp"
#include "tests/support/core_cases.hpp"

namespace ferrel::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

/// Sets the air turning as a solid body, at about the speed of sound, in the first step.
template <class Real>
class Gale final : public Component {
 public:
  static constexpr double speed = 300;  // [m s-1]

  void declare(Declarations& d) override { wind_ = d.updates<Real>(fields::eastward_wind); }
  void run(const Step& step) override {
    if (step.clock().steps() > 0) return;
    std::vector<double> wind;
    for (int level = 0; level < step.levels(); ++level) {
      for (const double latitude : step.grid().latitude) wind.push_back(speed * std::cos(latitude));
    }
    upload(wind_, wind);
  }

 private:
  Field<Real> wind_;
};

/// Starts the gravest Lamb wave of isothermal air in the first step, with a wind of 1 m s-1 at the ground.
template <class Real>
class LambWave final : public Component {
 public:
  static constexpr double temperature = 250;  // [K]

  void declare(Declarations& d) override {
    wind_ = d.updates<Real>(fields::northward_wind);
    temperature_ = d.updates<Real>(fields::air_temperature);
    pressure_ = d.imports<Real>(fields::air_pressure);
  }
  void run(const Step& step) override {
    if (step.clock().steps() > 0) return;
    const auto& latitude = step.grid().latitude;
    std::vector<double> wind = to_host_as_double(pressure_);
    for (std::size_t i = 0; i < wind.size(); ++i) {
      wind[i] = std::pow(1e5 / wind[i], Planet{}.kappa()) * std::cos(latitude[i % latitude.size()]);
    }
    upload(wind_, wind);
    fill(temperature_, temperature);
  }

 private:
  Field<Real> wind_, temperature_;
  Field<const Real> pressure_;
};

void add_types(Registry& registry) {
  detail::register_spectral_element(registry);
  registry.add<Gale>("gale", "");
  registry.add<LambWave>("lamb_wave", "");
}

const CoreUnderTest core{add_types, "{type: spectral_element, long_steps: true}", "1600 km"};

TEST(HydrostaticCore, KeepsDryMassWaterEnergyAndTracers) {
  expect_conservation(core, "duration: 3 h", TracerBounds::positive);
}

TEST(HydrostaticCore, KeepsThemInLongStepsWithTracerSubsteps) {
  expect_conservation(core, "duration: 6 h\ndt: 6 h\nplanet: {rotation_period: 2 d}", TracerBounds::positive);
}

TEST(HydrostaticCore, CarriesALongLambWaveAtTheSpeedOfSoundInLongSteps) {
  // The wave starts after the first step, and swings for about a quarter of its period.
  const Model model = core.finished(
      "duration: 450 min\ndt: 90 min\nresolution: 800 km\nlevels: 24\ninitial: {type: rest, perturbation: 0}\n"
      "planet: {rotation_period: 1e30 s}\ncomponents: [{type: spectral_element, long_steps: true}, {type: lamb_wave}]");
  const Planet planet;
  const double speed = std::sqrt(planet.gas_constant * LambWave<double>::temperature / (1 - planet.kappa()));
  const double phase = std::numbers::sqrt2 * speed / planet.radius * 6 * 3600;
  const auto wind = values(model, "northward_wind");
  const auto& latitude = model.grid().latitude;
  for (std::size_t column = 0; column < latitude.size(); ++column) {
    // The model's top, at 2 hPa, costs the wave 2% of its speed.
    ASSERT_NEAR(wind[wind.size() - latitude.size() + column], std::cos(phase) * std::cos(latitude[column]),
                0.04 * phase);
  }
}

TEST(HydrostaticCore, TakesLongStepsOnlyWhenAskedAndWhereTheyAreFewer) {
  const auto wind = [](const std::string& dt, const std::string& options) {
    return values(core.finished(core.stormy() + "duration: 3 h\ndt: " + dt + "\ncomponents: [{type: spectral_element" +
                                options + "}]"),
                  "eastward_wind");
  };
  EXPECT_EQ(wind("3 h", ""), wind("3 h", ", long_steps: false"));
  EXPECT_NE(wind("3 h", ""), wind("3 h", ", long_steps: true"));
  EXPECT_EQ(wind("1 h", ""), wind("1 h", ", long_steps: true"));
}

TEST(HydrostaticCore, ShortensItsStepsForAFasterWind) {
  const auto final_wind = [](const std::string& options) {
    return largest_distance(
        values(core.finished("duration: 1 d\ndt: 6 h\nresolution: 1600 km\nlevels: 6\nplanet: {rotation_period: 10 d}\n"
                             "initial: {type: baroclinic_wave, perturbation: 0}\n"
                             "components: [{type: spectral_element, long_steps: true" +
                             options + "}, {type: gale}]"),
               "eastward_wind"),
        0);
  };
  EXPECT_LT(final_wind(", fastest_wind: 1440 km/h"), 2 * Gale<double>::speed);
  EXPECT_THROW(final_wind(""), RunError);
}

TEST(HydrostaticCore, NeedsLittleFromItsFixerAndReportsIt) {
  expect_a_small_reported_fixer(core, "resolution: 800 km\ncomponents: [{type: spectral_element}]");
}

TEST(HydrostaticCore, DryMassDriftsUnderAMillionthInAYearOfSinglePrecision) {
  EXPECT_LE(drift_of_dry_mass_in_a_year(core, "resolution: 1600 km\nlevels: 5"), 1e-6);
}

TEST(HydrostaticCore, GivesTheSameBitsForAnyThreads) {
  const auto hash = [](int threads) {
    return core.finished(core.stormy() + "duration: 2 h", Precision::f32, Device::open("cpu", threads)).state_hash();
  };
  EXPECT_EQ(hash(2), hash(1));
  EXPECT_EQ(hash(3), hash(1));
}

TEST(HydrostaticCore, AgreesAcrossDevicesAfterOneStep) { expect_devices_to_agree_after_one_step(core); }

TEST(HydrostaticCore, GivesTheSameFlowOnAScaledPlanet) { expect_the_same_flow_on_a_scaled_planet(core); }

TEST(HydrostaticCore, PicksAStableStepOnRandomPlanets) {
  expect_a_stable_step_on_random_planets(core, 8, 12);  // sound crosses sixty columns
}

TEST(HydrostaticCore, HoldsTheBalancedJetSteady) {
  const Model model = core.finished(
      "duration: 3 d\ndt: 1 h\nresolution: 600 km\nlevels: 16\ninitial: {type: baroclinic_wave, perturbation: 0}",
      Precision::f32);
  const auto pressure = values(model, "surface_air_pressure");
  double sum = 0;
  for (std::size_t i = 0; i < pressure.size(); ++i) sum += model.grid().area[i] * std::pow(pressure[i] - 1e5, 2);
  EXPECT_LT(std::sqrt(sum / Planet{}.area()), 50);  // Jablonowski and Williamson's 0.5 hPa
}

TEST(HydrostaticCore, LeavesAirAtRestOverAMountain) {
  expect_rest_over_a_mountain(core, "resolution: 400 km\nlevels: 16");
}

TEST(HydrostaticCore, KeepsWhatAnotherComponentDidToItsFields) {
  expect_to_keep_what_another_component_did(core, "{type: spectral_element}");
}

TEST(HydrostaticCore, InterpolatesToAnyPointWithPositiveWeights) {
  const Model model = core.wired("duration: 1 h\nresolution: 400 km");
  const Grid& grid = model.grid();
  EXPECT_NEAR(std::accumulate(grid.area.begin(), grid.area.end(), 0.0) / Planet{}.area(), 1, 1e-13);
  for (int i = 0; i <= 100; ++i) {
    const double longitude = 0.7 * i;
    const double latitude = std::numbers::pi * (i / 100.0 - 0.5);
    double x = 0;
    for (const StencilTerm& term : grid.stencil(longitude, latitude)) {
      EXPECT_GE(term.weight, 0);
      x += term.weight * std::cos(grid.latitude[term.column]) * std::cos(grid.longitude[term.column]);
    }
    EXPECT_NEAR(x, std::cos(latitude) * std::cos(longitude), 2e-3);  // h^2 / 4, for nodes up to 0.088 apart
  }
}

TEST(HydrostaticCore, RefusesAGridThatItCannotIndexOrThatContradictsTheResolution) {
  EXPECT_THAT([] { core.wired("duration: 1 h\nresolution: 8 km"); }, ThrowsMessage<InputError>(HasSubstr("too fine")));
  EXPECT_THAT([] { core.wired("duration: 1 h\ncomponents: [{type: spectral_element, elements_per_edge: 5}]"); },
              ThrowsMessage<InputError>(HasSubstr("is 5, but a resolution of 400 km gives 8")));
}

TEST(HydrostaticCore, FitsAHundredKilometresAndSixtyFourLevelsInUnderAGigabyte) {
  const Model model =
      core.wired("duration: 1 h\nresolution: 100 km\nlevels: 64\ninitial: {relative_humidity: 0.5}", Precision::f32);
  EXPECT_LT(model.wiring().bytes, 1e9);
}

}  // namespace
}  // namespace ferrel::testing
