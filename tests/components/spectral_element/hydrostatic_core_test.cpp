#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

#include "components/common/fields.hpp"
#include "components/common/planet.hpp"
#include "components/spectral_element/register.hpp"
#include "couplers/model.hpp"
#include "io/experiment_file.hpp"
#include "tests/support/core_cases.hpp"
#include "tests/support/core_measures.hpp"
#include "tests/support/devices.hpp"

namespace ferrel {
namespace {

using detail::register_spectral_element;

using testing::core_energy;
using ::testing::HasSubstr;
using testing::largest_difference;
using testing::largest_distance;
using testing::relative_change;
using ::testing::ThrowsMessage;
using testing::tracer_mass;
using testing::values;

/// Sets the vapour to 1% of the dry air in the first step.
template <class Real>
class Humidifier final : public Component {
 public:
  void declare(Declarations& d) override { humidity_ = d.updates<Real>(fields::humidity_mixing_ratio); }
  void run(const Step& step) override {
    if (step.clock().steps() == 0) fill(humidity_, 0.01);
  }

 private:
  Field<Real> humidity_;
};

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

Model wired(std::string text, Precision precision = Precision::f64) {
  Registry registry;
  register_spectral_element(registry);
  registry.add<Humidifier>("humidifier", "");
  registry.add<Gale>("gale", "");
  registry.add<LambWave>("lamb_wave", "");
  if (text.find("components:") == std::string::npos)
    text += "\ncomponents: [{type: spectral_element, long_steps: true}]";
  return {parse_yaml(text, "test"), registry, precision};
}

Model finished(const std::string& text, Precision precision = Precision::f64,
               std::shared_ptr<Device> device = Device::open("cpu", 1)) {
  Model model = wired(text, precision);
  model.start(std::move(device));
  testing::run_to_end(model);
  return model;
}

const std::string stormy = R"(
resolution: 1600 km
levels: 6
initial: {type: baroclinic_wave, perturbation: 20, relative_humidity: 0.8}
tracers: [{name: smoke, initial: cosine_bells}, {name: air, initial: uniform}]
)";

void expect_conservation(const std::string& times) {
  testing::on_every_device_and_precision([&]<class Real>(const std::shared_ptr<Device>& device, Real) {
    constexpr bool single = sizeof(Real) == 4;
    Model model = wired(stormy + times, testing::precision_of<Real>);
    model.start(device);
    const double smoke = tracer_mass(model, "smoke");
    testing::run_to_end(model);

    const double rounding = single ? 2e-7 : 1e-14;
    EXPECT_NEAR(relative_change(model, Budget::dry_mass), 0, rounding);
    EXPECT_NEAR(relative_change(model, Budget::water), 0, rounding);
    EXPECT_NEAR(relative_change(model, Budget::energy), 0, rounding);
    EXPECT_NEAR(tracer_mass(model, "smoke") / smoke, 1, rounding);
    EXPECT_GE(std::ranges::min(values(model, "smoke")), 0);
    EXPECT_LT(largest_distance(values(model, "air"), 1), 20 * rounding);
    EXPECT_EQ(model.allocations_while_stepping(), 0);
    EXPECT_EQ(model.copies_while_stepping(), 0);
  });
}

TEST(HydrostaticCore, KeepsDryMassWaterEnergyAndTracers) { expect_conservation("duration: 3 h"); }

TEST(HydrostaticCore, KeepsThemInLongStepsWithTracerSubsteps) {
  expect_conservation("duration: 6 h\ndt: 6 h\nplanet: {rotation_period: 2 d}");
}

TEST(HydrostaticCore, CarriesALongLambWaveAtTheSpeedOfSoundInLongSteps) {
  // The wave starts after the first step, and swings for about a quarter of its period.
  const Model model = finished(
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
    return values(
        finished(stormy + "duration: 3 h\ndt: " + dt + "\ncomponents: [{type: spectral_element" + options + "}]"),
        "eastward_wind");
  };
  EXPECT_EQ(wind("3 h", ""), wind("3 h", ", long_steps: false"));
  EXPECT_NE(wind("3 h", ""), wind("3 h", ", long_steps: true"));
  EXPECT_EQ(wind("1 h", ""), wind("1 h", ", long_steps: true"));
}

TEST(HydrostaticCore, ShortensItsStepsForAFasterWind) {
  const auto final_wind = [](const std::string& options) {
    return largest_distance(
        values(finished("duration: 1 d\ndt: 6 h\nresolution: 1600 km\nlevels: 6\nplanet: {rotation_period: 10 d}\n"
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
  const BudgetLine line =
      core_energy(finished("{duration: 2 d, resolution: 800 km, levels: 12, components: [{type: spectral_element}],"
                           " initial: {type: baroclinic_wave, perturbation: 20, relative_humidity: 0.8}}"));
  ASSERT_EQ(line.fluxes.size(), 1U);
  EXPECT_EQ(line.fluxes[0].first, "fixer");
  EXPECT_NE(line.fluxes[0].second, 0);
  EXPECT_LT(std::abs(line.fluxes[0].second), 0.1);
  EXPECT_NEAR(line.change, 0, 1e-8);
}

TEST(HydrostaticCore, DryMassDriftsUnderAMillionthInAYearOfSinglePrecision) {
  const Model model = finished(
      "duration: 365 d\ndt: 12 h\nresolution: 1600 km\nlevels: 5\ninitial: {type: baroclinic_wave, perturbation: 20}",
      Precision::f32);
  EXPECT_NEAR(relative_change(model, Budget::dry_mass), 0, 1e-6);
}

TEST(HydrostaticCore, GivesTheSameBitsForAnyThreads) {
  const auto hash = [](int threads) {
    return finished(stormy + "duration: 2 h", Precision::f32, Device::open("cpu", threads)).state_hash();
  };
  EXPECT_EQ(hash(2), hash(1));
  EXPECT_EQ(hash(3), hash(1));
}

TEST(HydrostaticCore, AgreesAcrossDevicesAfterOneStep) {
  testing::expect_devices_to_agree_after_one_step(finished, stormy);
}

TEST(HydrostaticCore, GivesTheSameFlowOnAScaledPlanet) { testing::expect_the_same_flow_on_a_scaled_planet(finished); }

TEST(HydrostaticCore, PicksAStableStepOnRandomPlanets) {
  std::mt19937 random(3);
  const auto around = [&](double typical, double factor) {
    return typical * std::pow(factor, std::uniform_real_distribution<double>(-1, 1)(random));
  };
  for (int trial = 0; trial < 8; ++trial) {
    const double radius = around(6e6, 3);
    const double gas_constant = around(300, 4);
    const double temperature = around(300, 2);
    const auto text = [](double value) { return std::to_string(value); };
    // Sixty times as long as sound takes to cross a column.
    const auto seconds = static_cast<int>(60 * 0.2 * radius / std::sqrt(gas_constant * temperature));
    const std::string experiment =
        "levels: 8\nduration: " + std::to_string(seconds) + " s\ndt: " + std::to_string(seconds) +
        " s\nresolution: " + text(0.2 * radius) +
        "\ninitial: {type: rest, perturbation: 1, temperature: " + text(temperature) +
        "}\nplanet: {radius: " + text(radius) + ", rotation_period: " + text(around(86400, 10)) +
        ", gas_constant: " + text(gas_constant) + ", heat_capacity: " + text(around(3.5, 1.4) * gas_constant) + "}";
    // Noise of 1 K holds the energy of winds of about (1 K / T) times the speed of sound.
    EXPECT_LT(largest_distance(values(finished(experiment), "eastward_wind"), 0),
              10 * std::sqrt(gas_constant / temperature))
        << experiment;
  }
}

TEST(HydrostaticCore, HoldsTheBalancedJetSteady) {
  const Model model = finished(
      "duration: 3 d\ndt: 1 h\nresolution: 600 km\nlevels: 16\ninitial: {type: baroclinic_wave, perturbation: 0}",
      Precision::f32);
  const auto pressure = values(model, "surface_air_pressure");
  double sum = 0;
  for (std::size_t i = 0; i < pressure.size(); ++i) sum += model.grid().area[i] * std::pow(pressure[i] - 1e5, 2);
  EXPECT_LT(std::sqrt(sum / Planet{}.area()), 50);  // Jablonowski and Williamson's 0.5 hPa
}

TEST(HydrostaticCore, LeavesAirAtRestOverAMountain) {
  const Model model =
      finished("duration: 12 h\nresolution: 400 km\nlevels: 16\ninitial: mountain\nplanet: {rotation_period: 1e30 s}",
               Precision::f32);
  EXPECT_GT(std::ranges::max(values(model, "surface_geopotential")), 1900 * Planet{}.gravity);
  // Either part of the pressure-gradient force alone would give 1000 m s-1 in this time.
  EXPECT_LT(largest_distance(values(model, "eastward_wind"), 0), 0.5);
}

TEST(HydrostaticCore, CarriesTheWeightOfVapourThatAnotherComponentAdds) {
  const Model model = finished(
      "duration: 2 h\nresolution: 1600 km\nlevels: 6\ninitial: {type: rest, perturbation: 0}\n"
      "components: [{type: spectral_element}, {type: humidifier}]");
  const double top = values(model, "air_pressure_at_faces").front();
  EXPECT_LT(largest_distance(values(model, "surface_air_pressure"), 1e5 + 0.01 * (1e5 - top)), 1e-8);
  EXPECT_LT(largest_distance(values(model, "northward_wind"), 0), 1e-10);
}

TEST(HydrostaticCore, InterpolatesToAnyPointWithPositiveWeights) {
  const Model model = wired("duration: 1 h\nresolution: 400 km");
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
  EXPECT_THAT([] { wired("duration: 1 h\nresolution: 8 km"); }, ThrowsMessage<InputError>(HasSubstr("too fine")));
  EXPECT_THAT([] { wired("duration: 1 h\ncomponents: [{type: spectral_element, elements_per_edge: 5}]"); },
              ThrowsMessage<InputError>(HasSubstr("is 5, but a resolution of 400 km gives 8")));
}

TEST(HydrostaticCore, FitsAHundredKilometresAndSixtyFourLevelsInUnderAGigabyte) {
  const Model model =
      wired("duration: 1 h\nresolution: 100 km\nlevels: 64\ninitial: {relative_humidity: 0.5}", Precision::f32);
  EXPECT_LT(model.wiring().bytes, 1e9);
}

}  // namespace
}  // namespace ferrel
