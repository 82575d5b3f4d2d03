#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "components/common/planet.hpp"
#include "components/spectral_element/register.hpp"
#include "io/experiment_file.hpp"
#include "tests/support/models.hpp"

namespace ferrel::testing {
namespace {

using detail::register_spectral_element;

Model started(const std::string& text, Precision precision = Precision::f64) {
  Registry registry;
  register_spectral_element(registry);
  Model model(parse_yaml(text, "test"), registry, precision);
  model.start(Device::open("cpu", 1));
  return model;
}

/// Williamson's l2 norm of the depth's change in 5 days.
double steady_error(const std::string& resolution, const std::string& tilt, const std::string& more = "") {
  Model model = started("{duration: 5 d, resolution: " + resolution + more +
                        ", components: [{type: shallow_water, case: steady, tilt: " + tilt + "}]}");
  const std::vector<double> before = values(model, "fluid_depth");
  run_to_end(model);
  const std::vector<double> after = values(model, "fluid_depth");
  double error = 0, size = 0;
  for (std::size_t i = 0; i < before.size(); ++i) {
    error += model.grid().area[i] * std::pow(after[i] - before[i], 2);
    size += model.grid().area[i] * std::pow(before[i], 2);
  }
  return std::sqrt(error / size);
}

// The figures are from an independent solver with 4 and 8 elements along an edge.
TEST(ShallowWater, TheSteadyFlowErrsAsInAnIndependentSolver) {
  EXPECT_NEAR(steady_error("770 km", "0") / 2.0e-4, 1, 0.1);
  EXPECT_NEAR(steady_error("770 km", "45") / 3.2e-4, 1, 0.1);
  EXPECT_NEAR(steady_error("385 km", "0") / 9.6e-6, 1, 0.1);
  EXPECT_NEAR(steady_error("385 km", "45") / 1.1e-5, 1, 0.1);
}

TEST(ShallowWater, SubcyclesInALongCouplingStep) {
  EXPECT_NEAR(steady_error("770 km", "0", ", dt: 1 d") / 2.0e-4, 1, 0.1);
}

TEST(ShallowWater, OverTheMountainKeepsMassToRoundingAndEnergyToTheTimeSchemesError) {
  const auto changes = [](const std::string& dt, Precision precision) {
    Model model =
        started("{duration: 2 d, resolution: 770 km, components: [{type: shallow_water}], dt: " + dt + "}", precision);
    const auto totals = [&] {
      const auto h = values(model, "fluid_depth"), u = values(model, "eastward_wind"),
                 v = values(model, "northward_wind"), ground = values(model, "surface_altitude");
      double mass = 0, energy = 0;
      for (std::size_t i = 0; i < h.size(); ++i) {
        mass += model.grid().area[i] * h[i];
        energy +=
            model.grid().area[i] * h[i] * ((u[i] * u[i] + v[i] * v[i]) / 2 + Planet{}.gravity * (h[i] / 2 + ground[i]));
      }
      return std::pair{mass, energy};
    };
    const auto before = totals();
    run_to_end(model);
    return std::pair{std::abs(totals().first / before.first - 1), std::abs(totals().second / before.second - 1)};
  };
  const auto coarse = changes("600 s", Precision::f64), fine = changes("150 s", Precision::f64);
  EXPECT_LT(fine.first, 1e-14);
  EXPECT_LT(changes("600 s", Precision::f32).first, 1e-6);
  EXPECT_LT(fine.second, coarse.second / 12);  // of second order at least
}

Model with(const std::string& keys) {
  return started("{duration: 1 d, resolution: 3000 km, components: [{type: shallow_water}], " + keys + "}");
}

TEST(ShallowWater, WarnsOfEachSettingThatItDoesNotUse) {
  EXPECT_THAT(with("name: plain").warnings(), ::testing::IsEmpty());
  for (const std::string key : {"levels: 8", "tracers: [dust]", "initial: mountain", "initial: {temperature: 300}",
                                "initial: {relative_humidity: 0.5}", "initial: {perturbation: 1}"}) {
    EXPECT_THAT(with(key).warnings(), ::testing::ElementsAre(::testing::HasSubstr(key.substr(0, key.find(':')))));
  }
}

// The surface falls by a Omega u / g to the poles, which is its height of 5960 m if a day lasts 3.8 h.
TEST(ShallowWater, RefusesAPlanetOnWhichItWouldStartDry) {
  EXPECT_NO_THROW(with("planet: {rotation_period: 3.9 h}"));
  EXPECT_THAT([] { with("planet: {rotation_period: 3.7 h}"); },
              ::testing::ThrowsMessage<InputError>(::testing::HasSubstr("dry ground")));
}

}  // namespace
}  // namespace ferrel::testing
