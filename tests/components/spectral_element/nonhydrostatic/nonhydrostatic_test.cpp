#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <complex>
#include <numeric>
#include <random>

#include "components/common/planet.hpp"
#include "components/spectral_element/register.hpp"
#include "framework/component/box_core.hpp"
#include "tests/support/core_cases.hpp"
#include "tests/support/devices.hpp"

namespace ferrel::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::ThrowsMessage;

template <class Real>
class Lifter final : public Component {
 public:
  void declare(Declarations& d) override { d.updates<Real>({"upward_air_velocity", "m s-1", Levels::centres}); }
  void run(const Step& /*step*/) override {}
};

template <class Real>
class Blower final : public Component {
 public:
  void declare(Declarations& d) override { wind_ = d.updates<Real>({"x_wind", "m s-1", Levels::centres}); }
  void run(const Step& step) override {
    if (step.clock().steps() == 0) fill(wind_, 1);
  }

 private:
  Field<Real> wind_;
};

void add_types(Registry& registry) {
  detail::register_spectral_element(registry);
  registry.add<Lifter>("lifter", "");
  registry.add<Blower>("blower", "");
}

const CoreUnderTest core{add_types, "{type: nonhydrostatic}", "1600 km"};

std::string box(const std::string& options, const std::string& duration) {
  return "duration: " + duration + "\ndt: " + duration + "\ncomponents: [{type: nonhydrostatic_box, " + options + "}]";
}

double mass_of(const Model& box) {
  const std::vector<double> columns = values(box, "atmosphere_mass_of_air_per_unit_area");
  return std::inner_product(columns.begin(), columns.end(), box.grid().area.begin(), 0.0);
}

double x_of(const Model& box, Index cell) {
  return box.box()->place_of(box.grid().space->global_index[cell % box.grid().columns()])[0];
}

TEST(Nonhydrostatic, KeepsDryMassWaterEnergyAndTracers) {
  expect_conservation(core, "duration: 3 h", TracerBounds::positive);
}

TEST(Nonhydrostatic, AgreesAcrossDevicesAfterOneStep) { expect_devices_to_agree_after_one_step(core); }

TEST(Nonhydrostatic, FollowsTheHydrostaticCoreAtLargeScales) {
  const std::string wave =
      "duration: 1 d\nresolution: 800 km\nlevels: 10\n"
      "initial: {type: baroclinic_wave, perturbation: 20, relative_humidity: 0.8}\n";
  const Model hydrostatic = core.finished(wave + "components: [{type: spectral_element}]");
  for (const Precision precision : {Precision::f32, Precision::f64}) {
    const Model model = core.finished(wave, precision);
    for (const char* name : {"northward_wind", "lagrangian_tendency_of_air_pressure"}) {
      EXPECT_LT(largest_difference(values(model, name), values(hydrostatic, name)),
                0.01 * largest_distance(values(hydrostatic, name), 0))
          << name;
    }
    EXPECT_LT(std::abs(core_energy(model).fluxes.at(0).second), 0.1);
  }
}

TEST(Nonhydrostatic, LeavesAnAtmosphereAtRest) {
  const Model model = core.finished("duration: 1 d\nresolution: 1600 km\nlevels: 12\ninitial: {perturbation: 0}");
  for (const char* name : {"eastward_wind", "upward_air_velocity", "nonhydrostatic_air_pressure"}) {
    EXPECT_LT(largest_distance(values(model, name), 0), 1e-10) << name;
  }
}

TEST(Nonhydrostatic, RefusesAChangeThatItWouldLose) {
  EXPECT_THAT([] { core.wired(core.stormy() + "duration: 1 h\ncomponents: [{type: nonhydrostatic}, {type: lifter}]"); },
              ThrowsMessage<InputError>(HasSubstr("derives upward_air_velocity")));
}

TEST(Nonhydrostatic, ShortensItsStepsForAFasterWind) {
  const auto with = [](const std::string& dt, const std::string& wind) {
    return "resolution: 1600 km\nlevels: 4\ninitial: {type: baroclinic_wave}\nduration: 1 h\ndt: " + dt +
           "\ncomponents: [{type: nonhydrostatic, fastest_wind: " + wind + "}]";
  };
  // The usual step is 4,800 s for 340 + 113 m s-1, so a wind of 600 m s-1 needs two steps an hour.
  const std::vector<double> halves = values(core.finished(with("1 h", "600")), "northward_wind");
  const std::vector<double> whole = values(core.finished(with("1 h", "114")), "northward_wind");
  const std::vector<double> by_hand = values(core.finished(with("30 min", "114")), "northward_wind");
  EXPECT_LT(largest_difference(halves, by_hand), 0.01 * largest_difference(whole, by_hand));
  EXPECT_THAT(core.wired(with("1 h", "114")).warnings(), IsEmpty());
  EXPECT_THAT(core.wired(with("1 h", "85")).warnings(), ElementsAre(HasSubstr("fastest_wind has no effect under 113")));
}

/// The steady upward velocity over a low bell-shaped ridge in an isothermal, compressible atmosphere (Queney 1948).
double linear_wave(double x, double z, double height, double width, double wind, double frequency) {
  const Planet planet;
  const double temperature = std::pow(planet.gravity / frequency, 2) / planet.heat_capacity;
  const double growth = planet.gravity / (2 * planet.gas_constant * temperature);
  const double mach_squared = wind * wind * (1 - planet.kappa()) / (planet.gas_constant * temperature);
  const double step = 0.005 / width;
  double sum = 0;
  for (int i = 0; i < 3000; ++i) {
    const double k = (i + 0.5) * step;
    const std::complex<double> m =
        std::sqrt(std::complex(std::pow(frequency / wind, 2) - growth * growth - k * k * (1 - mach_squared)));
    sum -= k * std::exp(std::complex(0.0, 1.0) * (k * x + m * z) - k * width).imag();
  }
  return wind * height * width * std::exp(growth * z) * sum * step;
}

TEST(NonhydrostaticBox, MakesTheMountainWaveOfLinearTheory) {
  const Model model =
      core.finished(box("length: 48 km, x_start: -18 km, x_elements: 32, height: 12 km, layers: 40, wind: 20,"
                        " surface_temperature: 239.315, buoyancy_frequency: 0.02, mountain_height: 10,"
                        " mountain_width: 1500, absorbing_depth: 7 km, absorbing_width: 10 km",
                        "30 min"),
                    Precision::f32);
  const std::vector<double> w = values(model, "upward_air_velocity"), z = values(model, "altitude");
  double error = 0, size = 0;
  for (Index i = 0; i < std::ssize(w); ++i) {
    const double x = x_of(model, i);
    if (x < -5e3 || x > 10e3 || z[i] > 4e3) continue;
    const double exact = linear_wave(x, z[i], 10, 1500, 20, 0.02);
    error += std::pow(w[i] - exact, 2);
    size += exact * exact;
  }
  EXPECT_LT(std::sqrt(error / size), 0.1);
}

TEST(NonhydrostaticBox, CarriesTheDensityCurrentOfStrakaAndKeepsItsMass) {
  Model model =
      core.wired(box("x_start: 0, length: 19.2 km, x_elements: 32, layers: 32, sides: walls, buoyancy_frequency: 0,"
                     " bubble_temperature: -15, diffusivity: 75",
                     "900 s"),
                 Precision::f32);
  model.start(Device::open("cpu", 1));
  const double initial_mass = mass_of(model);
  // -15 K at the Exner pressure of 3 km.
  EXPECT_NEAR(std::ranges::min(values(model, "air_potential_temperature")), 300 - 15 / 0.9024, 0.15);
  run_to_end(model);
  EXPECT_NEAR(mass_of(model) / initial_mass, 1, 1e-7);

  const std::vector<double> theta = values(model, "air_potential_temperature");
  const Index columns = model.grid().columns();
  double front = 0;
  for (Index i = 0; i < columns; ++i) {
    if (theta[31 * columns + i] < 299) front = std::max(front, x_of(model, i));
  }
  EXPECT_NEAR(front, 15537, 0.05 * 15537);  // of the paper's reference, on a grid eight times as fine
}

TEST(NonhydrostaticBox, IsOfSecondOrderInTime) {
  // The bubble starts out of balance, so it makes sound too.
  const auto wind = [](const std::string& dt) {
    return values(core.finished("duration: 20 s\ndt: " + dt +
                                "\ncomponents: [{type: nonhydrostatic_box, bubble_temperature: -10, wind: 20,"
                                " mountain_height: 300, viscosity: 0}]"),
                  "x_wind");
  };
  const std::vector<double> coarse = wind("0.2 s"), middle = wind("0.1 s"), fine = wind("0.05 s");
  EXPECT_NEAR(std::log2(largest_difference(coarse, middle) / largest_difference(middle, fine)), 2, 0.15);
}

TEST(NonhydrostaticBox, AirStaysNearlyAtRestOverASteepMountain) {
  // The slope reaches 0.65. Air that was out of balance by the mountain's height would move at N h = 20 m s-1.
  const Model model = core.finished(box("x_elements: 16, height: 10 km, layers: 20, mountain_height: 2 km", "30 min"));
  EXPECT_LT(largest_distance(values(model, "x_wind"), 0), 0.2);
}

TEST(NonhydrostaticBox, ARoundBubbleStaysSymmetricBetweenWallsOnEveryDevice) {
  on_every_device([](const std::shared_ptr<Device>& device) {
    const Model model =
        core.finished(box("length: 9 km, x_elements: 3, y_elements: 3, sides: walls, bubble_temperature: 5,"
                          " mountain_height: 300, diffusivity: 100, absorbing_width: 1 km",
                          "20 s"),
                      Precision::f64, device);
    constexpr Index side = 10;
    const auto in_order = [&](const char* name) {
      const std::vector<double> own = values(model, name);
      std::vector<double> ordered(own.size());
      for (Index i = 0; i < std::ssize(own); ++i) {
        ordered[i - i % (side * side) + model.grid().space->global_index[i % (side * side)]] = own[i];
      }
      return ordered;
    };
    const std::vector<double> u = in_order("x_wind"), v = in_order("y_wind");
    EXPECT_GT(largest_distance(u, 0), 0.1);
    for (Index i = 0; i < std::ssize(u); ++i) {
      const Index x = i % side, y = i / side % side, level = i - x - side * y;
      ASSERT_NEAR(u[i], v[level + y + side * x], 1e-11);
      ASSERT_TRUE(x != 0 || u[i] == 0);
    }
  });
}

TEST(NonhydrostaticBox, PicksAStableStepForRandomBoxes) {
  std::mt19937 random(5);
  for (int trial = 0; trial < 12; ++trial) {
    const double length = around(random, 60e3, 30);
    const auto option = [](const char* key, double value) {
      return std::string(", ") + key + ": " + std::to_string(value);
    };
    const std::string options =
        std::string("x_elements: 4, bubble_temperature: 0.01, y_elements: ") + (trial % 3 == 0 ? "4" : "0") +
        option("length", length) + option("bubble_radius", length / 8) + option("wind", around(random, 10, 8)) +
        option("diffusivity", around(random, 10, 100)) + option("viscosity", around(random, 1, 30));
    // Some five hundred steps. Buoyancy can give the bubble about (g dT / T) / N = 0.03 m s-1.
    const Model model = core.finished(box(options, std::to_string(static_cast<int>(length / 7)) + " s"));
    EXPECT_LT(largest_distance(values(model, "upward_air_velocity"), 0), 0.03) << options;
  }
}

TEST(NonhydrostaticBox, AllowsForABubbleThatFallsThroughThinLayers) {
  const Model model = core.finished(box("x_start: 0, length: 12 km, x_elements: 4, layers: 400, sides: walls,"
                                        " buoyancy_frequency: 0, bubble_temperature: -15",
                                        "200 s"),
                                    Precision::f32);
  // Free fall from 3 km at a twentieth of gravity gives 54 m s-1.
  EXPECT_LT(largest_distance(values(model, "upward_air_velocity"), 0), 54);
}

TEST(NonhydrostaticBox, KeepsToTheLongestStepThatItIsGiven) {
  const std::vector<double> limited =
      values(core.finished(box("bubble_temperature: -10, longest_step: 0.5 s", "10 s")), "x_wind");
  const std::vector<double> by_hand = values(
      core.finished("duration: 10 s\ndt: 0.5 s\ncomponents: [{type: nonhydrostatic_box, bubble_temperature: -10}]"),
      "x_wind");
  EXPECT_LT(largest_difference(limited, by_hand), 1e-10);
}

TEST(NonhydrostaticBox, WallsStopAWindThatAnotherComponentMakes) {
  const Model model = core.finished(
      "duration: 20 s\ndt: 5 s\ncomponents: [{type: nonhydrostatic_box, sides: walls, x_start: 0}, {type: blower}]");
  const std::vector<double> u = values(model, "x_wind");
  EXPECT_GT(largest_distance(u, 0), 0.5);
  for (Index i = 0; i < std::ssize(u); ++i) ASSERT_TRUE(x_of(model, i) != 0 || u[i] == 0) << u[i];
}

TEST(NonhydrostaticBox, MountainAndBubbleWrapRoundPeriodicSides) {
  const auto sorted = [](const std::string& start, const char* name) {
    std::vector<double> all =
        values(core.finished(box("bubble_temperature: -5, mountain_height: 500, x_start: " + start, "10 s")), name);
    std::ranges::sort(all);
    return all;
  };
  for (const char* name : {"surface_geopotential", "x_wind"}) {
    EXPECT_LT(largest_difference(sorted("0", name), sorted("-10 km", name)), 1e-9) << name;
  }
}

TEST(NonhydrostaticBox, WarnsOfOptionsThatWouldDoNothingOrHarm) {
  for (const auto& [options, warning] :
       {std::array{"mountain_width: 500", "mountain_width has no effect without mountain_height"},
        std::array{"bubble_height: 500", "bubble_height has no effect without bubble_temperature"},
        std::array{"bubble_radius: 500", "bubble_radius has no effect"},
        std::array{"bubble_half_depth: 500", "bubble_half_depth has no effect"},
        std::array{"absorbing_time: 5 s", "absorbing_time has no effect"},
        std::array{"absorbing_depth: 300", "over 400 m, or more layers"},
        std::array{"bubble_temperature: 1, bubble_half_depth: 300", "over 400 m, or more layers"},
        std::array{"bubble_temperature: 1, bubble_radius: 300", "over 625 m, or more x_elements"},
        std::array{"viscosity: 0", "neither viscosity nor diffusivity"}}) {
    EXPECT_THAT(core.wired(box(options, "1 s")).warnings(), ElementsAre(HasSubstr(warning)));
  }
  EXPECT_THAT(core.wired(box("mountain_width: 2 km, absorbing_time: 100 s", "1 s")).warnings(), IsEmpty());
}

TEST(NonhydrostaticBox, RefusesBoxesThatCannotWork) {
  for (const auto& [options, key, advice] :
       {std::array{"sides: walls, wind: 5", "wind", "sides: periodic"},
        std::array{"height: 40 km, buoyancy_frequency: 0", "height", "100 K to 1000 K"},
        std::array{"mountain_height: 4 km", "mountain_height", "at most 3200 m"},
        std::array{"bubble_temperature: 1, bubble_height: 9 km", "bubble_height", "less than 8400 m"},
        std::array{"bubble_temperature: 1, sides: walls, x_start: 5 km", "x_start", "outside the walls"},
        std::array{"absorbing_depth: 7 km", "absorbing_depth", "at most 6400 m"},
        std::array{"absorbing_width: 3 km, y_elements: 2", "absorbing_width", "at most 2500 m"},
        std::array{"height: 100, layers: 1000, diffusivity: 1e6", "steps of", "lower diffusivity"},
        std::array{"x_elements: 100000, y_elements: 100000", "y_elements", "more ranks"}}) {
    EXPECT_THAT([&] { core.wired(box(options, "1 s")); },
                ThrowsMessage<InputError>(AllOf(HasSubstr(key), HasSubstr(advice))));
  }
}

}  // namespace
}  // namespace ferrel::testing
