#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numbers>

#include "components/common/planet.hpp"
#include "components/spectral/register.hpp"
#include "couplers/branch.hpp"
#include "io/checkpoint/checkpoint.hpp"
#include "tests/support/core_cases.hpp"
#include "tests/support/data.hpp"

namespace ferrel::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

const CoreUnderTest core{detail::register_spectral, "{type: spectral_transform}", "1250 km"};

TEST(SpectralCore, KeepsDryMassWaterEnergyAndTracers) {
  expect_conservation(core, "duration: 4 h\ndt: 2 h", TracerBounds::monotone);
}

TEST(SpectralCore, NeedsLittleFromItsFixerAndReportsIt) { expect_a_small_reported_fixer(core, "resolution: 830 km"); }

TEST(SpectralCore, DryMassDoesNotDriftInAYearOfSinglePrecision) {
  EXPECT_LE(drift_of_dry_mass_in_a_year(core, "resolution: 2500 km\nlevels: 4"), 1e-7);
}

TEST(SpectralCore, AgreesAcrossDevicesAfterOneStep) { expect_devices_to_agree_after_one_step(core); }

TEST(SpectralCore, GivesTheSameFlowOnAScaledPlanet) { expect_the_same_flow_on_a_scaled_planet(core); }

TEST(SpectralCore, PicksAStableStepOnRandomPlanets) {
  expect_a_stable_step_on_random_planets(core, 6, 40);  // at least a hundred steps each
}

TEST(SpectralCore, SurvivesAWindThatOutrunsItsStep) {
  // The shortest wave turns by 1.6 radians a step, at which plain leapfrog nearly triples it.
  Model model = core.wired("duration: 4 d\ndt: 1 h\nresolution: 625 km\nlevels: 4\nplanet: {rotation_period: 1e30 s}");
  model.start(Device::open("cpu", 1));
  set_by_place(model, "eastward_wind", [](double, double latitude) { return 135 * std::cos(latitude); });
  run_to_end(model);
  EXPECT_NEAR(largest_distance(values(model, "eastward_wind"), 0), 135, 20);
}

TEST(SpectralCore, TakesAMirroredFlowToTheMirroredResult) {
  // The winds are fast enough to be braked, in one hemisphere sooner than in the other.
  const auto after_a_day = [](double north) {
    Model model = core.wired(
        "duration: 1 d\nresolution: 625 km\nlevels: 4\ndt: 1 h\n"
        "initial: {type: rest, perturbation: 0, relative_humidity: 0.5}");
    model.start(Device::open("cpu", 1));
    const auto storm = [=](double longitude, double latitude) {
      return std::pow(std::cos(latitude), 3) * std::exp(std::sin(north * latitude) + std::sin(3 * longitude) / 4);
    };
    set_by_place(model, "eastward_wind", [=](double x, double y) { return 60 * storm(x, y); });
    set_by_place(model, "northward_wind", [=](double x, double y) { return 5 * north * storm(x + 1, y); });
    set_by_place(model, "humidity_mixing_ratio", [=](double x, double y) { return 0.004 * storm(x + 2, y); });
    run_to_end(model);
    return model;
  };
  const Model model = after_a_day(1), mirror = after_a_day(-1);
  constexpr std::size_t longitudes = 64, rings = 32;
  for (const auto& [name, sign] :
       {std::pair{"eastward_wind", 1}, {"northward_wind", -1}, {"air_temperature", 1}, {"humidity_mixing_ratio", 1}}) {
    const std::vector<double> reflected = values(mirror, name);
    std::vector<double> expected(reflected.size());
    for (std::size_t i = 0; i < expected.size(); ++i) {
      const std::size_t ring = i / longitudes % rings;
      expected[i] = sign * reflected[i + (rings - 1 - ring) * longitudes - ring * longitudes];
    }
    EXPECT_LT(largest_difference(values(model, name), expected), 1e-10 * largest_distance(expected, 0)) << name;
  }
}

TEST(SpectralCore, GivesALambWaveItsFrequency) {
  // In isothermal air the wave's wind grows upward as p^-kappa, and it travels at the speed of sound.
  const Planet planet;
  const double speed = std::sqrt(planet.gas_constant * 250 / (1 - planet.kappa()));
  const double quarter_period = 0.5 * std::numbers::pi * planet.radius / (speed * std::sqrt(2.0));
  Model model = core.wired(
      "duration: 1 d\ndt: 5 min\nresolution: 2500 km\nlevels: 64\nplanet: {rotation_period: 1e30 s}\n"
      "initial: {perturbation: 0}\ncomponents: [{type: spectral_transform, sponge: 0}]");
  model.start(Device::open("cpu", 1));
  fill(model.field("air_temperature"), 250);
  std::vector<double> wind = values(model, "air_pressure");
  for (std::size_t i = 0; i < wind.size(); ++i) {
    wind[i] =
        0.01 * std::pow(wind[i] / 1e5, -planet.kappa()) * std::cos(model.grid().latitude[i % model.grid().columns()]);
  }
  upload(model.field("northward_wind"), wind);

  double seconds = 0;
  do {
    model.step();
    seconds += 300;
  } while (values(model, "surface_air_pressure").front() > 1e5);
  // The lid, at 0.2% of the surface pressure, cuts off (0.002)^(1 - 2 kappa) = 7% of the wave's energy.
  EXPECT_NEAR(seconds / (2 * quarter_period), 1, 0.04);
}

TEST(SpectralCore, GoesOnSmoothlyFromABranchToAnotherStep) {
  const std::string wave = "resolution: 1250 km\nlevels: 6\ninitial: {type: baroclinic_wave, perturbation: 20}\n";
  const auto pressure = [](const Model& model) { return values(model, "surface_air_pressure"); };
  const Model half = core.finished(wave + "duration: 3 h\ndt: 15 min");
  Model branch = core.wired(wave + "duration: 6 h\ndt: 5 min");
  const TemporaryFolder folder;
  write_checkpoint(folder.path() / "half.h5", half.snapshot(), {});
  branch.resume(Device::open("cpu", 1), Checkpoint(folder.path() / "half.h5"));
  run_to_end(branch);
  // Taking half of the way in shorter steps must bring it nearer to the run that takes only those.
  const auto fine = pressure(core.finished(wave + "duration: 6 h\ndt: 5 min"));
  EXPECT_LT(largest_difference(pressure(branch), fine),
            largest_difference(pressure(core.finished(wave + "duration: 6 h\ndt: 15 min")), fine));
}

TEST(SpectralCore, HoldsTheBalancedJetSteady) {
  const Model model =
      core.finished("duration: 3 d\nresolution: 625 km\nlevels: 16\ninitial: {type: baroclinic_wave, perturbation: 0}",
                    Precision::f32);
  EXPECT_LT(largest_distance(values(model, "surface_air_pressure"), 1e5), 50);  // Jablonowski and Williamson's 0.5 hPa
}

TEST(SpectralCore, LeavesAirAtRestOverAMountain) {
  // As in DCMIP's test, the levels end below the stratosphere.
  expect_rest_over_a_mountain(core,
                              "resolution: 200 km\nlevels: {a: [25000, 20000, 15000, 10000, 5000, 2500, 0], "
                              "b: [0, 0.2, 0.4, 0.6, 0.8, 0.9, 1]}");
}

TEST(SpectralCore, KeepsWhatAnotherComponentDidToItsFields) {
  expect_to_keep_what_another_component_did(core, core.entry);
}

TEST(SpectralCore, TakesTheUsualTruncationsFromTheResolution) {
  for (const auto& [kilometres, truncation] :
       {std::pair{9000, 5}, {625, 21}, {400, 31}, {313, 42}, {200, 63}, {156, 85}, {104, 127}}) {
    EXPECT_NO_THROW(
        core.wired("duration: 1 h\nresolution: " + std::to_string(kilometres) +
                   " km\ncomponents: [{type: spectral_transform, truncation: " + std::to_string(truncation) + "}]"));
  }
  EXPECT_THAT([] { core.wired("duration: 1 h\nresolution: 6 km"); }, ThrowsMessage<InputError>(HasSubstr("too fine")));
  EXPECT_THAT([] { core.wired("duration: 1 h\ncomponents: [{type: spectral_transform, truncation: 42}]"); },
              ThrowsMessage<InputError>(HasSubstr("gives 31. Remove it; for T42, set resolution: 312.7 km.")));
}

TEST(SpectralCore, NamesAFixWhenItBlowsUp) {
  Model model = core.wired(
      "duration: 20 d\nresolution: 1250 km\nlevels: 6\ninitial: {type: baroclinic_wave, perturbation: 0}\n"
      "components: [{type: spectral_transform, reference_temperature: 30}]");
  model.start(Device::open("cpu", 1));
  EXPECT_THAT(
      [&] { run_to_end(model); },
      ThrowsMessage<RunError>(HasSubstr("Check the options of dynamics, or try a shorter step, such as dt: 15 min")));
}

}  // namespace
}  // namespace ferrel::testing
