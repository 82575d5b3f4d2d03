#include "tests/support/core_cases.hpp"

#include <gtest/gtest.h>

#include <limits>

#include "components/common/fields.hpp"
#include "components/common/planet.hpp"
#include "io/experiment_file.hpp"
#include "tests/support/devices.hpp"

namespace ferrel::testing {
namespace {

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

}  // namespace

Model CoreUnderTest::wired(std::string text, Precision precision) const {
  Registry registry;
  add_types(registry);
  registry.add<Meddler>("meddler", "");
  if (text.find("components:") == std::string::npos) text += "\ncomponents: [" + entry + "]";
  return {parse_yaml(text, "test"), registry, precision};
}

Model CoreUnderTest::finished(const std::string& text, Precision precision,
                              const std::shared_ptr<Device>& device) const {
  return testing::finished(wired(text, precision), device);
}

std::string CoreUnderTest::stormy() const {
  return "resolution: " + resolution + R"(
levels: 6
initial: {type: baroclinic_wave, perturbation: 20, relative_humidity: 0.8}
tracers: [{name: smoke, initial: cosine_bells}, {name: air, initial: uniform}]
)";
}

double around(std::mt19937& random, double typical, double factor) {
  return typical * std::pow(factor, std::uniform_real_distribution<double>(-1, 1)(random));
}

void expect_conservation(const CoreUnderTest& core, const std::string& settings, TracerBounds bounds) {
  on_every_device_and_precision([&]<class Real>(const std::shared_ptr<Device>& device, Real) {
    Model model = core.wired(core.stormy() + settings, precision_of<Real>);
    model.start(device);
    const double smoke = tracer_mass(model, "smoke");
    const double thickest = std::ranges::max(values(model, "smoke"));
    run_to_end(model);

    const double rounding = sizeof(Real) == 4 ? 2e-7 : 1e-14;
    EXPECT_NEAR(relative_change(model, Budget::dry_mass), 0, rounding);
    EXPECT_NEAR(relative_change(model, Budget::water), 0, rounding);
    EXPECT_NEAR(relative_change(model, Budget::energy), 0, rounding);
    EXPECT_NEAR(tracer_mass(model, "smoke") / smoke, 1, rounding);
    EXPECT_LT(largest_distance(values(model, "air"), 1), 20 * rounding);
    EXPECT_GE(std::ranges::min(values(model, "smoke")), 0);
    if (bounds == TracerBounds::monotone) {
      EXPECT_LE(std::ranges::max(values(model, "smoke")), thickest);
      EXPECT_EQ(largest_distance(values(model, "air"), 1), 0);
    }
    EXPECT_EQ(model.allocations_while_stepping(), 0);
    EXPECT_EQ(model.copies_while_stepping(), 0);
  });
}

void expect_devices_to_agree_after_one_step(const CoreUnderTest& core) {
  on_every_device_and_precision([&]<class Real>(const std::shared_ptr<Device>& device, Real) {
    const std::string experiment = core.stormy() + "duration: 30 min";
    const Model here = core.finished(experiment, precision_of<Real>, device);
    const Model cpu = core.finished(experiment, precision_of<Real>);
    for (const char* name : {"air_temperature", "eastward_wind", "surface_air_pressure", "humidity_mixing_ratio"}) {
      EXPECT_LT(largest_difference(values(here, name), values(cpu, name)) / largest_distance(values(cpu, name), 0),
                32 * std::numeric_limits<Real>::epsilon())
          << name;
    }
  });
}

void expect_a_small_reported_fixer(const CoreUnderTest& core, const std::string& settings) {
  const BudgetLine line = core_energy(core.finished(
      "duration: 2 d\nlevels: 12\ninitial: {type: baroclinic_wave, perturbation: 20, relative_humidity: 0.8}\n" +
      settings));
  ASSERT_EQ(line.fluxes.size(), 1U);
  EXPECT_EQ(line.fluxes[0].first, "fixer");
  EXPECT_NE(line.fluxes[0].second, 0);
  EXPECT_LT(std::abs(line.fluxes[0].second), 0.1);
  EXPECT_NEAR(line.change, 0, 1e-8);
}

void expect_the_same_flow_on_a_scaled_planet(const CoreUnderTest& core) {
  // The equations are unchanged if lengths and times shrink together, and gravity and pressure only scale the mass.
  const std::string common = "levels: 8\ninitial: {type: baroclinic_wave, perturbation: 20}\n";
  const Model large = core.finished(
      common + "duration: 16 h\ndt: 4 h\nresolution: 1200 km\nplanet: {radius: 6400 km, rotation_period: 24 h}");
  const Model small =
      core.finished(common +
                    "duration: 2 h\ndt: 30 min\nresolution: 150 km\nplanet: {radius: 800 km, rotation_period: 3 h, "
                    "gravity: 3.7, surface_pressure: 600}");
  EXPECT_GT(largest_distance(values(large, "northward_wind"), 0), 0.1);
  for (const char* name : {"air_temperature", "eastward_wind", "northward_wind"}) {
    EXPECT_LT(largest_difference(values(large, name), values(small, name)), 1e-10) << name;
  }
}

void expect_a_stable_step_on_random_planets(const CoreUnderTest& core, int planets, double radii) {
  std::mt19937 random(3);
  const auto text = [](double value) { return std::to_string(value); };
  for (int planet = 0; planet < planets; ++planet) {
    const double radius = around(random, 6e6, 3), gas_constant = around(random, 300, 4);
    const double temperature = around(random, 300, 2), heat_capacity = around(random, 3.5, 1.4) * gas_constant;
    const double day = around(random, 86400, 10);
    const std::string time =
        std::to_string(static_cast<int>(radii * radius / std::sqrt(gas_constant * temperature))) + " s";
    const std::string experiment =
        "levels: 8\nduration: " + time + "\ndt: " + time + "\nresolution: " + text(0.2 * radius) +
        "\ninitial: {type: rest, perturbation: 1, temperature: " + text(temperature) +
        "}\nplanet: {radius: " + text(radius) + ", rotation_period: " + text(day) +
        ", gas_constant: " + text(gas_constant) + ", heat_capacity: " + text(heat_capacity) + "}";
    // Noise of 1 K holds the energy of winds of about (1 K / T) times the speed of sound.
    EXPECT_LT(largest_distance(values(core.finished(experiment), "eastward_wind"), 0),
              10 * std::sqrt(gas_constant / temperature))
        << experiment;
  }
}

void expect_rest_over_a_mountain(const CoreUnderTest& core, const std::string& settings) {
  const Model model = core.finished("duration: 12 h\ninitial: mountain\nplanet: {rotation_period: 1e30 s}\n" + settings,
                                    Precision::f32);
  EXPECT_GT(std::ranges::max(values(model, "surface_geopotential")), 1900 * Planet{}.gravity);
  // Either part of the pressure-gradient force alone would give 1000 m s-1 in this time.
  EXPECT_LT(largest_distance(values(model, "eastward_wind"), 0), 0.5);
}

void expect_to_keep_what_another_component_did(const CoreUnderTest& core, const std::string& entry) {
  const Model model =
      core.finished("duration: 3 h\nlevels: 6\ninitial: {type: rest, perturbation: 0}\nresolution: " + core.resolution +
                    "\ncomponents: [" + entry + ", {type: meddler}]");
  const double top = values(model, "air_pressure_at_faces").front();
  EXPECT_LT(largest_distance(values(model, "surface_air_pressure"), 1e5 + 0.01 * (1e5 - top)), 1e-8);
  EXPECT_LT(largest_distance(values(model, "air_temperature"), 250), 1e-10);
  EXPECT_LT(largest_distance(values(model, "northward_wind"), 0), 1e-10);
}

double drift_of_dry_mass_in_a_year(const CoreUnderTest& core, const std::string& settings) {
  const Model model = core.finished(
      "duration: 365 d\ndt: 12 h\ninitial: {type: baroclinic_wave, perturbation: 20}\n" + settings, Precision::f32);
  return std::abs(relative_change(model, Budget::dry_mass));
}

}  // namespace ferrel::testing
