// Gray radiation, and through it the sunlight and exports that all schemes share; and the gases.

#include <gmock/gmock.h>

#include <numbers>
#include <random>

#include "components/radiation/orbit.hpp"
#include "components/radiation/register.hpp"
#include "components/radiation/sunlight.kernels.hpp"
#include "tests/support/column.hpp"

namespace ferrel::testing {
namespace {

using namespace fields;
using detail::register_radiation;
constexpr double pi = std::numbers::pi;
constexpr double degree = pi / 180;

Column gray_column(const std::string& place, const std::string& options, const std::string& more,
                   const Target& target) {
  return {
      more + ", components: [{type: single_column, " + place + "}, {type: gray, " + options + "}, {type: fixed_sst}]",
      target, register_radiation};
}

double mean_sunlight(Column& column, int steps) {
  double sum = 0;
  for (int i = 0; i < steps; ++i) {
    column.step();
    sum += column.last(toa_incoming_shortwave_flux);
  }
  return sum / steps;
}

TEST(Orbit, GivesEarthsSeasonsAndEquationOfTime) {
  const detail::Orbit earth{23.44 * degree, 0.0167, 283 * degree};
  const auto after = [&](double days) { return earth.sun(days / 365.25); };
  EXPECT_NEAR(after(0).declination, 0, 1e-12);
  EXPECT_NEAR(after(92.76).declination / degree, 23.44, 1e-3);  // spring lasts 92.76 days, and summer 93.65
  EXPECT_NEAR(after(92.76 + 93.65).declination / degree, 0, 0.02);
  EXPECT_NEAR(after(228).equation_of_time / degree * 4, 16.4, 0.2);  // minutes, on 3 November
  EXPECT_NEAR(after(289).relative_flux, 1 / square(1 - 0.0167), 1e-4);
}

TEST(Orbit, MeanFluxFollowsKeplerAtHighEccentricity) {
  const detail::Orbit orbit{0.3, 0.9, 1};
  double mean = 0;
  for (int i = 0; i < 4000; ++i) mean += orbit.sun(i / 4000.0 - 7).relative_flux / 4000;
  EXPECT_NEAR(mean, 1 / std::sqrt(1 - 0.81), 1e-9);
}

TEST(Sunlight, MomentsMatchQuadratureOverAnyInterval) {
  std::mt19937 generator(1);
  const auto between = [&](double low, double high) { return std::uniform_real_distribution(low, high)(generator); };
  for (int trial = 0; trial < 200; ++trial) {
    const double latitude = trial == 0 ? pi / 2 : between(-pi / 2, pi / 2);
    const double declination = between(-1, 1);
    const double a = std::sin(latitude) * std::sin(declination);
    const double b = std::cos(latitude) * std::cos(declination);
    const double start = between(-10, 10);
    const double sweep = std::exp(between(-6, 3));
    constexpr int points = 10000;
    double first = 0;
    double second = 0;
    for (int i = 0; i < points; ++i) {
      const double mu = std::max(0.0, a + b * std::cos(start + sweep * (i + 0.5) / points));
      first += mu / points;
      second += mu * mu / points;
    }
    const auto moments = detail::zenith_moments(a, b, start, sweep);
    EXPECT_NEAR(moments.first, first, 1e-6);
    EXPECT_NEAR(moments.second, second, 1e-6);
  }
}

TEST(Sunlight, NoonComesSixHoursEarlyAtNinetyEastAndTheDayAddsUp) {
  on_every_target([](const Target& target) {
    Column column =
        gray_column("latitude: 60, longitude: 90", "", "dt: 4 h, planet: {obliquity: 0, eccentricity: 0}", target);
    const double noon = 1361 * 0.5;
    EXPECT_NEAR(mean_sunlight(column, 1), noon * 0.5 / (pi / 3), 1e-3);
    EXPECT_NEAR(mean_sunlight(column, 1), noon * 1.0 / (pi / 3), 1e-3);
    EXPECT_NEAR(mean_sunlight(column, 1), noon * 0.5 / (pi / 3), 1e-3);
    EXPECT_NEAR(mean_sunlight(column, 3), 0, 1e-6);
  });
}

TEST(Sunlight, LongMeansMatchTheirClosedForms) {
  on_every_target([](const Target& target) {
    const auto sunlight = [&](const std::string& mean, const std::string& start, int days = 1) {
      Column column = gray_column("latitude: 90", "sunlight: " + mean,
                                  "dt: 1 d, planet: {obliquity: 30, eccentricity: 0}, start: " + start, target);
      return mean_sunlight(column, days);
    };
    EXPECT_NEAR(sunlight("daily_mean", "2001-06-20"), 1361 * 0.5, 0.05);
    EXPECT_EQ(sunlight("daily_mean", "2001-12-20"), 0);
    EXPECT_NEAR(sunlight("annual_mean", "2001-12-20"), 1361 * 0.5 / pi, 0.05);
    EXPECT_NEAR(sunlight("global_mean", "2001-12-20"), 1361 / 4.0, 1e-3);
  });
}

TEST(Sunlight, FollowsThePlanetsOwnDay) {
  const std::string orbit =
      "dt: 1 h, planet: {obliquity: 0, eccentricity: 0, solar_constant: 900, orbital_period: 12 h, ";
  Column locked = gray_column("longitude: 120", "", orbit + "rotation_period: 12 h}", {});
  EXPECT_NEAR(mean_sunlight(locked, 5), 900 * 0.5, 1e-5);
  Column fast = gray_column("longitude: 0", "", orbit + "rotation_period: 3 h}", {});  // a solar day of 4 h
  EXPECT_NEAR(mean_sunlight(fast, 1), 0, 1e-9);
  EXPECT_NEAR(mean_sunlight(fast, 2), 900 * 2 / pi, 1e-9);
  EXPECT_NEAR(mean_sunlight(fast, 2), 0, 1e-9);
}

TEST(Gray, IsothermalAirFollowsBeersLawAndGainsWhatTheFluxesLeave) {
  on_every_target([](const Target& target) {
    Column column = gray_column("latitude: 45", "sunlight: global_mean, albedo: 0.4", "dt: 1 h", target);
    column.set(air_temperature, [](double) { return 250.0; });
    const double energy = column.energy();
    column.step();

    const double air = stefan_boltzmann * std::pow(250, 4);
    const double sea = stefan_boltzmann * std::pow(288, 4);
    const double transmitted = std::exp(-(6 + 1.5) / 2);
    const double incoming = column.last(toa_incoming_shortwave_flux);
    const double reaching = incoming * std::exp(-0.2);
    const double outgoing = air + (sea - air) * transmitted;
    const double surface = 0.6 * reaching + air * (1 - transmitted) - sea;
    EXPECT_NEAR(column.last(toa_outgoing_longwave_flux), outgoing, 1e-3);
    EXPECT_NEAR(column.last(toa_outgoing_shortwave_flux), 0.4 * reaching, 1e-3);
    EXPECT_NEAR(column.last(surface_downwelling_shortwave_flux_in_air), reaching, 1e-3);
    EXPECT_NEAR(column.last(surface_upwelling_longwave_flux_in_air), sea, 1e-3);
    EXPECT_NEAR(column.last(surface_downward_heat_flux), surface, 1e-3);
    EXPECT_NEAR((column.energy() - energy) / 3600, incoming - 0.4 * reaching - outgoing - surface, 0.01);
  });
}

// Schwarzschild's solution: sigma T^4 = F (1 + tau) / 2 in the air and F (2 + tau) / 2 at the ground.
TEST(Gray, ReachesRadiativeEquilibrium) {
  Column column(
      "dt: 12 h, planet: {eccentricity: 0}, components: [{type: gray, sunlight: global_mean, albedo: 0.3,"
      "shortwave_optical_depth: 0, equator_optical_depth: 1, linear_fraction: 1},"
      "{type: slab_ocean, depth: 0.5 m}]",
      {}, register_radiation);
  column.step(2000);
  const double absorbed = 0.7 * 1361 / 4;
  const auto temperature = [&](double factor) { return std::pow(absorbed * factor / 2 / stefan_boltzmann, 0.25); };
  EXPECT_NEAR(column.last(surface_temperature), temperature(3), 0.05);
  const Profile pressure = column.get(air_pressure);
  for (std::size_t k = 0; k < pressure.size(); ++k) {
    EXPECT_NEAR(column.get(air_temperature)[k], temperature(1 + pressure[k] / column.last(surface_air_pressure)), 0.1);
  }
}

TEST(Gases, TakeUnitsAndGiveTheRcemipOzone) {
  on_every_target([](const Target& target) {
    Column column("components: [{type: gases, co2: 400 ppm, ch4: 1800 ppb}]", target, register_radiation);
    column.step();
    EXPECT_NEAR(column.last({"mole_fraction_of_carbon_dioxide_in_air", ""}), 400e-6, 1e-10);
    EXPECT_NEAR(column.last({"mole_fraction_of_methane_in_air", ""}), 1.8e-6, 1e-12);
    const Profile pressure = column.get(air_pressure);
    for (std::size_t k = 0; k < pressure.size(); ++k) {
      const double hectopascals = pressure[k] / 100;
      const double expected = 3.6478e-6 * std::pow(hectopascals, 0.83209) * std::exp(-hectopascals / 11.3515);
      EXPECT_NEAR(column.get(mole_fraction_of_ozone_in_air)[k], expected, 1e-3 * expected + 1e-20);
    }
  });
}

TEST(Gases, RefuseAmountsWithoutTheirUnitOrByMass) {
  for (const std::string amount : {"400", "6e-4 kg/kg"}) {
    EXPECT_THAT([&] { Column("components: [{type: gases, co2: " + amount + "}]", {}, register_radiation); },
                ::testing::ThrowsMessage<InputError>(::testing::HasSubstr("co2")));
  }
}

}  // namespace
}  // namespace ferrel::testing
