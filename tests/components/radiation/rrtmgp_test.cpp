#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numeric>

#include "components/radiation/register.hpp"
#include "tests/components/radiation/services.hpp"
#include "tests/support/column.hpp"

namespace ferrel::testing {
namespace {

using namespace fields;
using ::testing::HasSubstr;

constexpr FieldKind held_heating{"radiation.held_tendency_of_air_temperature", ""};

/// A dry column without ozone, under the planet's mean sunlight.
Column dry_column(const std::string& settings, const Target& target = {}, const Log& log = {}) {
  return {
      settings +
          ", initial: {type: rest, perturbation: 0, relative_humidity: 0}, dt: 10 min, "
          "components: [{type: gases, o3: 0}, {type: rrtmgp, sunlight: global_mean, every: 20 min}, {type: fixed_sst}]",
      target, detail::register_radiation, radiation_services(log)};
}

TEST(Rrtmgp, AirGainsWhatEntersAtTheTopAndDoesNotLeaveAtTheSurface) {
  on_every_device([](const std::shared_ptr<Device>& device) {
    std::string said;
    Column column =
        dry_column("levels: 20", {device, Precision::f32}, {[&](const std::string& text) { said += text; }});
    column.step();
    const auto heating = column.get(held_heating);
    const double top = column.last(toa_incoming_shortwave_flux) - column.last(toa_outgoing_shortwave_flux) -
                       column.last(toa_outgoing_longwave_flux);
    EXPECT_NEAR(std::accumulate(heating.begin(), heating.end(), 0.0), top - column.last(surface_downward_heat_flux),
                1e-3);
    EXPECT_NEAR(column.last(toa_incoming_shortwave_flux), 1361 / 4.0, 0.1);
    const double black_body = stefan_boltzmann * std::pow(column.last(surface_temperature), 4);
    EXPECT_NEAR(column.last(surface_upwelling_longwave_flux_in_air), black_body, 3e-4 * black_body);
    EXPECT_EQ(column.model().allocations_while_stepping(), 0);
    EXPECT_EQ(column.model().copies_while_stepping(), 0);
    column.model().finish();
    EXPECT_THAT(said, ::testing::Not(HasSubstr("outside the tables")));
  });
}

TEST(Rrtmgp, AirAboveTheTopActsAsOneMoreLayerWould) {
  Column low = dry_column("levels: {a: [10000, 15000, 0, 0], b: [0, 0, 0.6, 1]}");
  Column high = dry_column("levels: {a: [0.001, 10000, 15000, 0, 0], b: [0, 0, 0, 0.6, 1]}");
  low.step();
  high.step();
  for (const FieldKind& flux : {toa_outgoing_longwave_flux, toa_outgoing_shortwave_flux, surface_downward_heat_flux}) {
    EXPECT_NEAR(low.last(flux), high.last(flux), 0.01) << flux.name;
  }
  EXPECT_NEAR(low.get(held_heating)[0], high.get(held_heating)[0] + high.get(held_heating)[1], 0.01);
  EXPECT_NEAR(low.get(held_heating)[2], high.get(held_heating)[3], 0.01);
}

TEST(Rrtmgp, TwiceTheGravityAndHalfTheMolarMassLeaveTheMoleculesAsTheyWere) {
  const auto outgoing = [](const std::string& planet, double mixing_ratio) {
    Column column = dry_column("levels: 8, planet: " + planet);
    column.set(humidity_mixing_ratio, Profile(8, mixing_ratio));
    column.step();
    return column.last(toa_outgoing_longwave_flux);
  };
  const double expected = outgoing("{gravity: 10, gas_constant: 300, heat_capacity: 1000}", 1e-5);
  EXPECT_NEAR(outgoing("{gravity: 20, gas_constant: 600, heat_capacity: 2000}", 2e-5), expected, 0.01);
  EXPECT_GT(outgoing("{gravity: 20, gas_constant: 300, heat_capacity: 1000}", 1e-5), expected + 1);
}

TEST(Rrtmgp, ValuesOutsideTheTablesAreCountedAndReported) {
  std::string said;
  Column column = dry_column("levels: 4", {}, {[&](const std::string& text) { said += text; }});
  column.set(air_temperature, Profile{150, 220, 360, 280});
  column.step();
  column.model().finish();
  EXPECT_EQ(column.last({"count_outside_radiation_tables", ""}), 2);
  EXPECT_THAT(said, HasSubstr("2 layer or surface values were outside the tables (160 to 355 K"));
}

}  // namespace
}  // namespace ferrel::testing
