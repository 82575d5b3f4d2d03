#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>

#include "components/physics/register.hpp"
#include "tests/support/column.hpp"

namespace ferrel::testing {
namespace {

using namespace fields;
using detail::register_physics;
using ::testing::Each;
using ::testing::Ge;

constexpr double dt = 1800;
constexpr double gravity = Planet{}.gravity;

Column column_of(const std::string& components, const Target& target, const std::string& more = "dt: 1800 s") {
  return {more + ", components: [" + components + "]", target, register_physics};
}

void set_tropical(const Column& column, double humidity) {
  column.set(air_temperature, [](double p) { return std::max(300 * std::pow(p / 1e5, 0.2), 200.0); });
  column.set_relative_humidity(humidity);
}

/// Over many rough columns on a hill, the air gains what the scheme says that it took from the surface.
void expect_closure(const std::string& components, const FieldKind& water_flux, double sign) {
  on_every_target([&](const Target& target) {
    Column column = column_of(components, target);
    column.set(surface_geopotential, Profile{5000});
    constexpr int cases = 40;
    int active = 0;
    double mean_error = 0;
    for (int seed = 0; seed < cases; ++seed) {
      SCOPED_TRACE(seed);
      column.scramble(seed);
      const double water = column.water();
      const double energy = column.energy();
      column.step();
      const double flux = sign * column.last(water_flux);
      EXPECT_NEAR(column.water() - water, flux * dt, (water + std::abs(flux) * dt) * target.pick(1e-6, 1e-14));
      const double error = (column.energy() - energy) / dt + column.last(surface_downward_heat_flux);
      EXPECT_NEAR(error, 0, target.pick(0.05, 1e-8));  // a float's temperature rounds by 0.003 W m-2 in each layer
      mean_error += error / cases;
      EXPECT_THAT(column.get(humidity_mixing_ratio), Each(Ge(0)));
      active += flux != 0 ? 1 : 0;
    }
    EXPECT_NEAR(mean_error, 0, 0.01);
    EXPECT_GE(active, 3);
  });
}

TEST(Condensation, KeepsWaterAndEnergy) { expect_closure("{type: condensation}", precipitation_flux, -1); }
TEST(BettsMiller, KeepsWaterAndEnergy) { expect_closure("{type: betts_miller}", precipitation_flux, -1); }
TEST(BoundaryLayer, KeepsWaterAndEnergy) {
  expect_closure("{type: boundary_layer}, {type: fixed_sst}", water_evapotranspiration_flux, 1);
}

TEST(Condensation, LeavesSupersaturatedAirJustSaturated) {
  on_every_target([](const Target& target) {
    Column column = column_of("{type: condensation}", target);
    set_tropical(column, 1.3);
    column.step();
    const Profile temperature = column.get(air_temperature);
    const Profile pressure = column.get(air_pressure);
    const Profile vapor = column.get(humidity_mixing_ratio);
    for (std::size_t k = 0; k < vapor.size(); ++k) {
      if (pressure[k] < 1e4) continue;
      EXPECT_NEAR(vapor[k] / earth_air.saturation_mixing_ratio(temperature[k], pressure[k]), 1, 2e-5);
    }
  });
}

TEST(MoistSchemes, LeaveStableUnsaturatedAirAlone) {
  on_every_target([](const Target& target) {
    Column column = column_of("{type: betts_miller}, {type: condensation}", target);
    column.set(air_temperature, [](double) { return 260.0; });
    column.set(humidity_mixing_ratio, [](double) { return 1e-3; });
    const Profile temperature = column.get(air_temperature);
    const Profile vapor = column.get(humidity_mixing_ratio);
    column.step();
    EXPECT_EQ(column.get(air_temperature), temperature);
    EXPECT_EQ(column.get(humidity_mixing_ratio), vapor);
    EXPECT_EQ(column.last(precipitation_flux), 0);
  });
}

/// The pseudo-adiabat by its textbook differential equation, in small steps of ln p.
double pseudo_adiabat(double temperature, double from, double until) {
  constexpr int steps = 2000;
  const double step = std::log(until / from) / steps;
  for (int i = 0; i < steps; ++i) {
    const double r = earth_air.saturation_mixing_ratio(temperature, from * std::exp(i * step));
    const double latent = earth_air.latent_heat(temperature);
    const double moist = 1 + r / earth_air.epsilon();
    temperature += step * moist * (earth_air.dry_gas_constant * temperature + latent * r) /
                   (earth_air.heat_capacity(r) +
                    moist * latent * latent * r / (earth_air.vapor_gas_constant * temperature * temperature));
  }
  return temperature;
}

TEST(BettsMiller, InstantRelaxationGivesTheMoistAdiabatAndTheReferenceHumidity) {
  on_every_target([](const Target& target) {
    Column column = column_of("{type: betts_miller, timescale: 1 s, relative_humidity: 0.5}", target);
    set_tropical(column, 1);
    const double start = column.last(air_temperature);
    column.step();
    const Profile temperature = column.get(air_temperature);
    const Profile pressure = column.get(air_pressure);
    const Profile vapor = column.get(humidity_mixing_ratio);
    const double shift = temperature.back() - start;
    for (std::size_t k = 0; k < vapor.size(); ++k) {
      if (pressure[k] < 2.5e4) continue;
      const double parcel = pseudo_adiabat(start, pressure.back(), pressure[k]);
      EXPECT_NEAR(temperature[k] - shift, parcel, 0.3) << pressure[k];
      EXPECT_NEAR(vapor[k] / earth_air.saturation_mixing_ratio(parcel, pressure[k]), 0.5, 0.015) << pressure[k];
    }
    EXPECT_GT(column.last(precipitation_flux), 0);
    EXPECT_EQ(column.last(convective_precipitation_flux), column.last(precipitation_flux));
  });
}

TEST(BettsMiller, ADryColumnOverAMoistLayerLiftsWaterWithoutRain) {
  on_every_target([](const Target& target) {
    Column column = column_of("{type: betts_miller}", target);
    set_tropical(column, 0.2);
    Profile vapor = column.get(humidity_mixing_ratio);
    vapor.back() *= 4.5;
    column.set(humidity_mixing_ratio, vapor);
    column.step();
    EXPECT_EQ(column.last(precipitation_flux), 0);
    EXPECT_LT(column.last(humidity_mixing_ratio), 0.95 * vapor.back());
    EXPECT_GT(column.get(humidity_mixing_ratio)[16], vapor[16]);
  });
}

TEST(BoundaryLayer, UnstableFluxesFollowTheNeutralBulkFormulae) {
  on_every_target([](const Target& target) {
    Column column =
        column_of("{type: boundary_layer, roughness: 1 mm, gustiness: 5}, {type: fixed_sst, temperature: 303}", target,
                  "dt: 1 s");
    set_tropical(column, 0.6);
    column.set(eastward_wind, [](double) { return 12.0; });
    column.step();

    const double z = column.last(geopotential_height);
    const double temperature = column.last(air_temperature);
    const double r = column.last(humidity_mixing_ratio);
    const double p = column.last(air_pressure);
    const double dry_density = (p - earth_air.vapor_pressure(r, p)) / (earth_air.dry_gas_constant * temperature);
    const double exchange = dry_density * square(0.4 / std::log(z / 1e-3)) * 13;
    const double evaporation =
        exchange * (earth_air.saturation_mixing_ratio(303.0, column.last(surface_air_pressure)) - r);
    const double sensible = exchange * (earth_air.heat_capacity(r) * (303 - temperature) - (1 + r) * gravity * z);
    EXPECT_NEAR(column.last(water_evapotranspiration_flux) / evaporation, 1, 1e-3);
    EXPECT_NEAR(column.last(surface_upward_latent_heat_flux) / (2.43e6 * evaporation), 1, 2e-3);
    EXPECT_NEAR(column.last(surface_upward_sensible_heat_flux) / sensible, 1, 1e-3);
    EXPECT_NEAR(column.last(surface_downward_eastward_stress) / (exchange * 12), 1, 1e-3);
    EXPECT_EQ(column.last(surface_downward_northward_stress), 0);
    const double part = std::log(2 / 1e-3) / std::log(z / 1e-3);
    EXPECT_NEAR(column.last(near_surface_air_temperature), 303 + part * (temperature + 0.00976 * z - 303) - 0.02, 0.01);
  });
}

TEST(BoundaryLayer, AVeryStableSurfaceLayerCarriesNothing) {
  on_every_target([](const Target& target) {
    Column column = column_of("{type: boundary_layer}, {type: fixed_sst, temperature: 280}", target);
    set_tropical(column, 0.6);
    column.step();
    EXPECT_NEAR(column.last(surface_downward_heat_flux), 0, 1e-3);
  });
}

TEST(BoundaryLayer, AVeryLongStepMakesNoNewExtremesAndLosesMomentumOnlyToTheSurface) {
  on_every_target([](const Target& target) {
    Column column = column_of("{type: boundary_layer}, {type: fixed_sst, temperature: 315}", target, "dt: 1 d");
    for (unsigned seed = 0; seed < 10; ++seed) {
      column.scramble(seed);
      const Profile mass = column.get(dry_air_mass);
      const Profile before = column.get(eastward_wind);
      column.step();
      const Profile after = column.get(eastward_wind);
      EXPECT_LE(std::ranges::max(after), std::ranges::max(before) + 1e-3);
      EXPECT_GE(std::ranges::min(after), std::ranges::min(before) - 1e-3);
      const double lost = std::inner_product(mass.begin(), mass.end(), before.begin(), 0.0) -
                          std::inner_product(mass.begin(), mass.end(), after.begin(), 0.0);
      EXPECT_NEAR(lost / 86400, column.last(surface_downward_eastward_stress), target.pick(1e-3, 1e-11));
    }
  });
}

// With 60% of the reference pressure at the ground, p / p_0 in place of p / p_s would leave no friction at all.
TEST(HeldSuarez, RelaxesAtThePapersRatesOverHighGround) {
  on_every_target([](const Target& target) {
    Column column = column_of("{type: single_column, latitude: 30}, {type: held_suarez}", target);
    Profile mass = column.get(dry_air_mass);
    for (double& value : mass) value *= 0.6;
    column.set(dry_air_mass, mass);
    column.set(air_temperature, [](double) { return 400.0; });
    column.set(eastward_wind, [](double) { return 10.0; });
    const double energy = column.energy();
    column.step();

    const Profile pressure = column.get(air_pressure);
    for (std::size_t k = 0; k < pressure.size(); ++k) {
      const double ratio = pressure[k] / 1e5;
      const double b = std::max(0.0, (pressure[k] / column.last(surface_air_pressure) - 0.7) / 0.3);
      const double equilibrium = std::max(200.0, (315 - 15 - 7.5 * std::log(ratio)) * std::pow(ratio, 2.0 / 7));
      const double rate = (1.0 / 40 + (1.0 / 4 - 1.0 / 40) * b * 0.75 * 0.75) / 86400;
      EXPECT_NEAR(column.get(air_temperature)[k], equilibrium + (400 - equilibrium) * std::exp(-rate * dt), 1e-4);
      EXPECT_NEAR(column.get(eastward_wind)[k], 10 * std::exp(-b * dt / 86400), 1e-4);
    }
    EXPECT_NEAR((column.energy() - energy) / dt, column.last({"held_suarez_energy_input", ""}),
                target.pick(0.05, 1e-8));
  });
}

// Twice the gravity halves every length and time, and leaves every speed and temperature as it was.
TEST(Physics, ScalesWithThePlanet) {
  const auto run = [](const std::string& planet, double scale) {
    const auto scaled = [&](double value) { return Setting::number(value * scale).text; };
    Column column = column_of("{type: betts_miller, timescale: " + scaled(7200) +
                                  "}, {type: condensation}, {type: boundary_layer, roughness: " + scaled(1e-4) +
                                  "}, {type: slab_ocean, temperature: 303, depth: " + scaled(2) + "}",
                              {}, "dt: " + scaled(dt) + " s, planet: {" + planet + "}");
    set_tropical(column, 0.95);
    column.set(eastward_wind, [](double) { return 8.0; });
    column.step(20);
    Profile state = column.get(air_temperature);
    state.insert(state.end(),
                 {column.last(surface_temperature), column.last(eastward_wind), 1e6 * column.last(precipitation_flux)});
    return state;
  };
  EXPECT_THAT(run("gravity: 20, radius: 3000 km", 0.5),
              ::testing::Pointwise(::testing::DoubleNear(1e-9), run("gravity: 10", 1)));
}

}  // namespace
}  // namespace ferrel::testing
