#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numbers>
#include <random>

#include "components/common/fields.hpp"
#include "components/common/roles.hpp"
#include "components/spectral/core/transport.hpp"
#include "components/spectral/register.hpp"
#include "couplers/branch.hpp"
#include "io/checkpoint/checkpoint.hpp"
#include "io/experiment_file.hpp"
#include "tests/support/core_cases.hpp"
#include "tests/support/core_measures.hpp"
#include "tests/support/data.hpp"
#include "tests/support/devices.hpp"

namespace ferrel {
namespace {

using detail::register_spectral;

using testing::core_energy;
using ::testing::HasSubstr;
using testing::largest_difference;
using testing::largest_distance;
using testing::relative_change;
using testing::run_to_end;
using ::testing::ThrowsMessage;
using testing::tracer_mass;
using testing::values;

/// Sets the vapour to 1% of the dry air, and the temperature to 250 K, in the first step.
template <class Real>
class Meddler final : public Component {
 public:
  void declare(Declarations& d) override {
    humidity_ = d.updates<Real>(fields::humidity_mixing_ratio);
    temperature_ = d.updates<Real>(fields::air_temperature);
  }
  void run(const Step& step) override {
    if (step.clock().steps() > 0) return;
    fill(humidity_, 0.01);
    fill(temperature_, 250);
  }

 private:
  Field<Real> humidity_, temperature_;
};

/// A core that only carries tracers, with whatever winds the test gives it.
template <class Real>
class Carrier final : public Component {
 public:
  std::shared_ptr<const Grid> make_grid(Declarations& d) override {
    const auto longitudes = static_cast<int>(d.integer("longitudes").required());
    sphere_.emplace(5, Planet{}.radius, d.ranks(), spectral::Sphere::Points{longitudes, longitudes / 2});
    return sphere_->grid();
  }
  void declare(Declarations& d) override {
    air_.declare(d);
    transport_.emplace(d, *sphere_, rings_.emplace(*sphere_));
  }
  void initialize(const Step& step) override {
    table_ = constant<Real>(step.device(), {detail::layer_row::count, step.levels()},
                            detail::vertical_table(step.service<HybridLevels>(), {288, 1e-5}, 0));
    air_.initialize(step, {table_, step.levels()});
    rings_->initialize(step.device(), value_type_of<Real>(), step.levels(), true);
    transport_->initialize(step, {table_, step.levels()});
  }
  void cold_start(const Step& step) override {
    air_.cold_start(step, {.begin = [](detail::TimeArrow) {}});
  }
  void run(const Step& step) override {
    transport_->begin(step, air_.columns());
    transport_->advance(step, air_.columns(), step.seconds(), step.clock().steps() % 2 == 0);
  }

 private:
  std::optional<spectral::Sphere> sphere_;
  std::optional<spectral::detail::Rings> rings_;
  std::optional<spectral::detail::Transport<Real>> transport_;
  detail::HydrostaticAir<Real> air_;
  Field<const Real> table_;
};

Model wired(std::string text, Precision precision = Precision::f64) {
  Registry registry;
  register_spectral(registry);
  registry.add<Meddler>("meddler", "");
  registry.add<Carrier>("carrier", "", roles::dynamics());
  if (text.find("components:") == std::string::npos) text += "\ncomponents: [{type: spectral_transform}]";
  return {parse_yaml(text, "test"), registry, precision};
}

Model finished(const std::string& text, Precision precision = Precision::f64,
               std::shared_ptr<Device> device = Device::open("cpu", 1)) {
  Model model = wired(text, precision);
  model.start(std::move(device));
  run_to_end(model);
  return model;
}

/// Sets a field on levels from `value(longitude, latitude)`, and returns what it set.
std::vector<double> set(const Model& model, const std::string& name,
                        const std::function<double(double, double)>& value) {
  const Grid& grid = model.grid();
  std::vector<double> all(model.field(name).shape().size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    all[i] = value(grid.longitude[i % grid.columns()], grid.latitude[i % grid.columns()]);
  }
  upload(model.field(name), all);
  return all;
}

const std::string stormy = R"(
resolution: 1250 km
levels: 6
initial: {type: baroclinic_wave, perturbation: 20, relative_humidity: 0.8}
tracers: [{name: smoke, initial: cosine_bells}, {name: air, initial: uniform}]
)";

TEST(SpectralCore, KeepsDryMassWaterEnergyAndTracers) {
  testing::on_every_device_and_precision([]<class Real>(const std::shared_ptr<Device>& device, Real) {
    Model model = wired(stormy + "duration: 4 h\ndt: 2 h", testing::precision_of<Real>);
    model.start(device);
    const double smoke = tracer_mass(model, "smoke");
    const double thickest = std::ranges::max(values(model, "smoke"));
    run_to_end(model);

    const double rounding = sizeof(Real) == 4 ? 2e-7 : 1e-14;
    EXPECT_NEAR(relative_change(model, Budget::dry_mass), 0, rounding);
    EXPECT_NEAR(relative_change(model, Budget::water), 0, rounding);
    EXPECT_NEAR(relative_change(model, Budget::energy), 0, rounding);
    EXPECT_NEAR(tracer_mass(model, "smoke") / smoke, 1, rounding);
    EXPECT_GE(std::ranges::min(values(model, "smoke")), 0);
    EXPECT_LE(std::ranges::max(values(model, "smoke")), thickest);
    EXPECT_EQ(largest_distance(values(model, "air"), 1), 0);
    EXPECT_EQ(model.allocations_while_stepping(), 0);
    EXPECT_EQ(model.copies_while_stepping(), 0);
  });
}

TEST(SpectralCore, NeedsLittleFromItsFixerAndReportsIt) {
  const BudgetLine line =
      core_energy(finished("duration: 2 d\nresolution: 830 km\nlevels: 12\n"
                           "initial: {type: baroclinic_wave, perturbation: 20, relative_humidity: 0.8}"));
  ASSERT_EQ(line.fluxes.size(), 1U);
  EXPECT_NE(line.fluxes[0].second, 0);
  EXPECT_LT(std::abs(line.fluxes[0].second), 0.1);
  EXPECT_NEAR(line.change, 0, 1e-8);
}

TEST(SpectralCore, DryMassDoesNotDriftInAYearOfSinglePrecision) {
  const Model model = finished(
      "duration: 365 d\ndt: 12 h\nresolution: 2500 km\nlevels: 4\ninitial: {type: baroclinic_wave, perturbation: 20}",
      Precision::f32);
  EXPECT_NEAR(relative_change(model, Budget::dry_mass), 0, 1e-7);
}

TEST(SpectralCore, AgreesAcrossDevicesAfterOneStep) {
  testing::expect_devices_to_agree_after_one_step(finished, stormy);
}

TEST(SpectralCore, GivesTheSameFlowOnAScaledPlanet) { testing::expect_the_same_flow_on_a_scaled_planet(finished); }

TEST(SpectralCore, PicksAStableStepOnRandomPlanets) {
  std::mt19937 random(3);
  const auto around = [&](double typical, double factor) {
    return typical * std::pow(factor, std::uniform_real_distribution<double>(-1, 1)(random));
  };
  for (int trial = 0; trial < 6; ++trial) {
    const double radius = around(6e6, 3), gas_constant = around(300, 4), temperature = around(300, 2);
    const auto text = [](double value) { return std::to_string(value); };
    // At least a hundred steps.
    const std::string time =
        std::to_string(static_cast<int>(40 * radius / std::sqrt(gas_constant * temperature))) + " s";
    const std::string experiment =
        "levels: 8\nduration: " + time + "\ndt: " + time + "\nresolution: " + text(0.2 * radius) +
        "\ninitial: {type: rest, perturbation: 1, temperature: " + text(temperature) +
        "}\nplanet: {radius: " + text(radius) + ", rotation_period: " + text(around(86400, 10)) +
        ", gas_constant: " + text(gas_constant) + ", heat_capacity: " + text(around(3.5, 1.4) * gas_constant) + "}";
    // Noise of 1 K holds the energy of winds of about (1 K / T) times the speed of sound.
    EXPECT_LT(largest_distance(values(finished(experiment), "eastward_wind"), 0),
              10 * std::sqrt(gas_constant / temperature))
        << experiment;
  }
}

TEST(SpectralCore, SurvivesAWindThatOutrunsItsStep) {
  // The shortest wave turns by 1.6 radians a step, at which plain leapfrog nearly triples it.
  Model model = wired("duration: 4 d\ndt: 1 h\nresolution: 625 km\nlevels: 4\nplanet: {rotation_period: 1e30 s}");
  model.start(Device::open("cpu", 1));
  set(model, "eastward_wind", [](double, double latitude) { return 135 * std::cos(latitude); });
  run_to_end(model);
  EXPECT_NEAR(largest_distance(values(model, "eastward_wind"), 0), 135, 20);
}

TEST(SpectralCore, TakesAMirroredFlowToTheMirroredResult) {
  // The winds are fast enough to be braked, in one hemisphere sooner than in the other.
  const auto after_a_day = [](double north) {
    Model model = wired(
        "duration: 1 d\nresolution: 625 km\nlevels: 4\ndt: 1 h\n"
        "initial: {type: rest, perturbation: 0, relative_humidity: 0.5}");
    model.start(Device::open("cpu", 1));
    const auto storm = [=](double longitude, double latitude) {
      return std::pow(std::cos(latitude), 3) * std::exp(std::sin(north * latitude) + std::sin(3 * longitude) / 4);
    };
    set(model, "eastward_wind", [=](double x, double y) { return 60 * storm(x, y); });
    set(model, "northward_wind", [=](double x, double y) { return 5 * north * storm(x + 1, y); });
    set(model, "humidity_mixing_ratio", [=](double x, double y) { return 0.004 * storm(x + 2, y); });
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
  Model model = wired(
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
  const Model half = finished(wave + "duration: 3 h\ndt: 15 min");
  Model branch = wired(wave + "duration: 6 h\ndt: 5 min");
  const testing::TemporaryFolder folder;
  write_checkpoint(folder.path() / "half.h5", half.snapshot(), {});
  branch.resume(Device::open("cpu", 1), Checkpoint(folder.path() / "half.h5"));
  run_to_end(branch);
  // Taking half of the way in shorter steps must bring it nearer to the run that takes only those.
  const auto fine = pressure(finished(wave + "duration: 6 h\ndt: 5 min"));
  EXPECT_LT(largest_difference(pressure(branch), fine),
            largest_difference(pressure(finished(wave + "duration: 6 h\ndt: 15 min")), fine));
}

TEST(SpectralCore, HoldsTheBalancedJetSteady) {
  const Model model =
      finished("duration: 3 d\nresolution: 625 km\nlevels: 16\ninitial: {type: baroclinic_wave, perturbation: 0}",
               Precision::f32);
  EXPECT_LT(largest_distance(values(model, "surface_air_pressure"), 1e5), 50);  // Jablonowski and Williamson's 0.5 hPa
}

TEST(SpectralCore, LeavesAirAtRestOverAMountain) {
  // As in DCMIP's test, the levels end below the stratosphere.
  const Model model = finished(R"(
duration: 12 h
resolution: 200 km
levels: {a: [25000, 20000, 15000, 10000, 5000, 2500, 0], b: [0, 0.2, 0.4, 0.6, 0.8, 0.9, 1]}
initial: mountain
planet: {rotation_period: 1e30 s})",
                               Precision::f32);
  EXPECT_GT(std::ranges::max(values(model, "surface_geopotential")), 1900 * Planet{}.gravity);
  // Either part of the pressure-gradient force alone would give 1000 m s-1 in this time.
  EXPECT_LT(largest_distance(values(model, "eastward_wind"), 0), 0.5);
}

TEST(SpectralCore, KeepsWhatAnotherComponentDidToItsFields) {
  const Model model = finished(
      "duration: 3 h\nresolution: 1250 km\nlevels: 6\ninitial: {type: rest, perturbation: 0}\n"
      "components: [{type: spectral_transform}, {type: meddler}]");
  const double top = values(model, "air_pressure_at_faces").front();
  EXPECT_LT(largest_distance(values(model, "surface_air_pressure"), 1e5 + 0.01 * (1e5 - top)), 1e-8);
  EXPECT_LT(largest_distance(values(model, "air_temperature"), 250), 1e-10);
  EXPECT_LT(largest_distance(values(model, "northward_wind"), 0), 1e-10);
}

TEST(SpectralCore, TakesTheUsualTruncationsFromTheResolution) {
  for (const auto& [kilometres, truncation] :
       {std::pair{9000, 5}, {625, 21}, {400, 31}, {313, 42}, {200, 63}, {156, 85}, {104, 127}}) {
    EXPECT_NO_THROW(wired("duration: 1 h\nresolution: " + std::to_string(kilometres) +
                          " km\ncomponents: [{type: spectral_transform, truncation: " + std::to_string(truncation) +
                          "}]"));
  }
  EXPECT_THAT([] { wired("duration: 1 h\nresolution: 6 km"); }, ThrowsMessage<InputError>(HasSubstr("too fine")));
  EXPECT_THAT([] { wired("duration: 1 h\ncomponents: [{type: spectral_transform, truncation: 42}]"); },
              ThrowsMessage<InputError>(HasSubstr("gives 31. Remove it; for T42, set resolution: 312.7 km.")));
}

TEST(SpectralCore, NamesAFixWhenItBlowsUp) {
  Model model = wired(
      "duration: 20 d\nresolution: 1250 km\nlevels: 6\ninitial: {type: baroclinic_wave, perturbation: 0}\n"
      "components: [{type: spectral_transform, reference_temperature: 30}]");
  model.start(Device::open("cpu", 1));
  EXPECT_THAT(
      [&] { run_to_end(model); },
      ThrowsMessage<RunError>(HasSubstr("Check the options of dynamics, or try a shorter step, such as dt: 15 min")));
}

Model carrier(int longitudes, int steps, int seconds) {
  Model model = wired("levels: 2\ntracers: [dye]\ndt: " + std::to_string(seconds) +
                      " s\nduration: " + std::to_string(steps * seconds) +
                      " s\ncomponents: [{type: carrier, longitudes: " + std::to_string(longitudes) + "}]");
  model.start(Device::open("cpu", 1));
  return model;
}

/// The l2 error of a hill after half a turn about an axis that is `tilt` from the planet's.
double rotation_error(int longitudes, double tilt) {
  // Up to 0.4 rings a step, and so several cells a step beside the poles.
  const int steps = longitudes * 5 / 4;
  Model model = carrier(longitudes, steps, 1000);
  const double speed = std::numbers::pi * Planet{}.radius / (1000 * steps);
  const auto hill = [](double longitude, double latitude) {
    return std::exp(4 * std::cos(longitude) * std::cos(latitude) - 4);
  };
  set(model, "eastward_wind", [&](double longitude, double latitude) {
    return speed * (std::cos(tilt) * std::cos(latitude) + std::sin(tilt) * std::sin(latitude) * std::sin(longitude));
  });
  set(model, "northward_wind", [&](double longitude, double) { return speed * std::sin(tilt) * std::cos(longitude); });
  set(model, "dye", hill);
  run_to_end(model);
  const auto found = values(model, "dye");
  const auto exact = set(
      model, "dye", [&](double longitude, double latitude) { return hill(longitude + std::numbers::pi, latitude); });
  double sum = 0;
  for (Index i = 0; i < model.grid().columns(); ++i) sum += model.grid().area[i] * square(found[i] - exact[i]);
  return std::sqrt(sum / Planet{}.area());
}

TEST(GridTransport, IsOfSecondOrderAndOfOneAndAHalfOverAPole) {
  const auto order = [](double tilt) { return std::log2(rotation_error(48, tilt) / rotation_error(96, tilt)); };
  EXPECT_GT(order(std::numbers::pi / 6), 2);
  // The flat cells at a pole leave an error of first order, in a streak one cell wide.
  EXPECT_GT(order(std::numbers::pi / 2), 1.5);
}

TEST(GridTransport, KeepsMassAndBoundsInRandomWinds) {
  std::mt19937 random(5);
  const auto within = [&](double low, double high) {
    return [&random, low, high](double, double) { return std::uniform_real_distribution(low, high)(random); };
  };
  for (const int longitudes : {16, 32, 48}) {
    // The winds know nothing of the surface pressure, which stays as it is.
    Model model = carrier(longitudes, 10, 100'000 / longitudes);
    set(model, "eastward_wind", within(92, 108));
    set(model, "northward_wind", within(-20, 20));
    set(model, "dye", [&](double, double) { return 1 + random() % 2; });
    const double mass = tracer_mass(model, "dye");
    run_to_end(model);
    EXPECT_NEAR(tracer_mass(model, "dye") / mass, 1, 1e-14);
    EXPECT_LT(largest_distance(values(model, "dye"), 1.5), 0.5 + 1e-14);
  }
}

}  // namespace
}  // namespace ferrel
