// Radiation in a model: between its calls, and with the clouds and aerosols of other components.

#include <gmock/gmock.h>

#include <numeric>

#include "components/radiation/register.hpp"
#include "io/experiment_file.hpp"
#include "tests/components/radiation/services.hpp"
#include "tests/support/column.hpp"

namespace ferrel::testing {
namespace {

using namespace fields;
using ::testing::AllOf;
using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Pointwise;
using ::testing::ThrowsMessage;

/// A user's microphysics, which knows nothing of radiation.
template <class Real>
class OwnCloudWater final : public Component {
 public:
  void declare(Declarations& d) override { liquid_ = d.owns<Real>(mass_fraction_of_cloud_liquid_water_in_air); }
  void run(const Step& /*step*/) override { fill(liquid_, 1e-5); }

 private:
  Field<Real> liquid_;
};

/// A column of 12 layers over a fixed sea, in steps of half an hour, with the given components after `gases`.
class Sky {
 public:
  explicit Sky(const std::string& components, const Target& target = {}, const std::string& more = "seed: 0",
               const Log& log = {})
      : column_("dt: 30 min, levels: 12, initial: {type: rest, perturbation: 0}, " + more +
                    ", components: [{type: single_column, latitude: 20, longitude: 7}, {type: gases}, " + components +
                    ", {type: fixed_sst}]",
                target, add_types, radiation_services(log)) {}

  Profile get(std::string_view name) const { return column_.get({name, ""}); }
  double operator()(const FieldKind& kind) const { return get(kind.name).back(); }
  double clear(const FieldKind& kind) const { return get(std::string(kind.name) + "_assuming_clear_sky")[0]; }
  Profile heating() const { return get("radiation.held_tendency_of_air_temperature"); }
  void set(std::string_view name, const Profile& values) const { column_.set({name, ""}, values); }
  void set_relative_humidity(Profile humidity) const {
    const Profile t = get(air_temperature.name), p = get(air_pressure.name);
    for (std::size_t k = 0; k < t.size(); ++k)
      humidity[k] = earth_air.mixing_ratio(humidity[k] * earth_air.saturation_pressure(t[k]), p[k]);
    set(humidity_mixing_ratio.name, humidity);
  }
  Sky& step() {
    column_.step();
    return *this;
  }
  Model& model() { return column_.model(); }

 private:
  static void add_types(Registry& registry) {
    detail::register_radiation(registry);
    registry.add<OwnCloudWater>("own_cloud_water", "");
  }

  Column column_;
};

double sum(const Profile& values) { return std::accumulate(values.begin(), values.end(), 0.0); }

/// Dry air, but for these relative humidities from layer 8 down.
Profile moist_below(const Profile& humidities) {
  Profile all(12, 0.0);
  std::ranges::copy(humidities, all.begin() + 8);
  return all;
}

class BetweenCalls : public ::testing::TestWithParam<std::string> {
 protected:
  static std::string scheme(const std::string& options) { return "{type: " + GetParam() + ", " + options + "}"; }
};

/// The sun rises and sets within periods of four hours.
TEST_P(BetweenCalls, EveryStepHasItsOwnSunlightAndKeepsEnergy) {
  on_every_target([](const Target& target) {
    Sky sky(scheme("every: 4 h, between_calls: follow"), target);
    Sky each_step("{type: gray}", target);
    int dark_steps = 0;
    const bool is_slow = target.device->kind() == DeviceKind::checked;  // it stops after sunrise
    for (int step = 0; step < (is_slow ? 16 : 48); ++step) {
      sky.set(surface_temperature.name, {290 + 5 * std::sin(step)});
      const double sunlight = each_step.step()(toa_incoming_shortwave_flux);
      ASSERT_NEAR(sky.step()(toa_incoming_shortwave_flux), sunlight, target.pick(5e-4, 1e-10)) << step;
      const double top = sunlight - sky(toa_outgoing_shortwave_flux) - sky(toa_outgoing_longwave_flux);
      ASSERT_NEAR(sum(sky.heating()), top - sky(surface_downward_heat_flux), target.pick(1e-3, 1e-9)) << step;
      ASSERT_EQ(sky(surface_downwelling_shortwave_flux_in_air) > 0, sunlight > 0) << step;
      dark_steps += sunlight == 0 ? 1 : 0;
    }
    EXPECT_NEAR(dark_steps, is_slow ? 12 : 25, 1);  // the night lasts 13.2 hours at 20N in January
    const BudgetReport energy = sky.model().budgets()[2];
    EXPECT_NEAR(std::ranges::find(energy.lines, "radiation", &BudgetLine::component)->residual, 0,
                target.pick(0.05, 1e-8));
    EXPECT_EQ(sky.model().allocations_while_stepping() + sky.model().copies_while_stepping(), 0);
  });
}

TEST_P(BetweenCalls, AWarmerSurfaceGivesTheFluxesOfAFullCall) {
  Sky following(scheme("every: 4 h, between_calls: follow")), calling(scheme("every: 30 min")),
      held(scheme("every: 4 h"));
  for (Sky* sky : {&following, &calling, &held}) {
    const Profile air = sky->get(air_temperature.name);
    sky->set(surface_temperature.name, {290});
    sky->step().set(surface_temperature.name, {293});
    sky->set(air_temperature.name, air);
    sky->step();
  }
  const auto emission = [](double temperature) { return stefan_boltzmann * std::pow(temperature, 4); };
  EXPECT_NEAR(following(surface_upwelling_longwave_flux_in_air) - held(surface_upwelling_longwave_flux_in_air),
              emission(293) - emission(290), 1e-9);
  EXPECT_NEAR(following(toa_outgoing_longwave_flux), calling(toa_outgoing_longwave_flux), 0.01);
  EXPECT_THAT(following.heating(), Pointwise(DoubleNear(0.01), calling.heating()));  // of 17 W m-2 more emission
}

INSTANTIATE_TEST_SUITE_P(Schemes, BetweenCalls, ::testing::Values("gray", "rrtmgp"));

const std::string even_clouds = "{type: clouds, surface_humidity: 0.6, upper_humidity: 0.6}";

TEST(Clouds, FractionIsSundqvistsAndCoverIsMaximumRandom) {
  on_every_target([](const Target& target) {
    Sky sky(even_clouds, target);
    for (int pass = 0; pass < 6; ++pass) {  // the vapour's weight changes the pressure
      sky.step().set_relative_humidity(moist_below({0.9, 0.744, 0.59, 0.856}));
    }
    const Profile vapor = sky.get(humidity_mixing_ratio.name);
    sky.step();
    const double tolerance = target.pick(1e-3, 1e-9);
    EXPECT_THAT(sky.get(cloud_area_fraction_in_atmosphere_layer.name),
                Pointwise(DoubleNear(tolerance), moist_below({0.5, 0.2, 0, 0.4})));
    EXPECT_NEAR(sky(cloud_area_fraction), 1 - 0.5 * 0.6, tolerance);
    EXPECT_EQ(sky.get(humidity_mixing_ratio.name), vapor);
  });
}

TEST(Clouds, WaterAndItsPhaseFollowTemperature) {
  Sky sky(
      "{type: clouds, cold_water: 0, cold_temperature: 220, warm_water: 0.6 g kg-1, ice_temperature: 240, "
      "liquid_temperature: 280}");
  sky.set(air_temperature.name, {250, 250, 250, 250, 250, 250, 250, 250, 215, 230, 250, 300});
  sky.set_relative_humidity(moist_below({1.1, 1.1, 1.1, 1.1}));
  sky.step();
  EXPECT_THAT(sky.get(mass_fraction_of_cloud_liquid_water_in_air.name),
              Pointwise(DoubleNear(1e-12), moist_below({0, 0, 0.75e-4, 6e-4})));
  EXPECT_THAT(sky.get(mass_fraction_of_cloud_ice_in_air.name),
              Pointwise(DoubleNear(1e-12), moist_below({0, 1e-4, 2.25e-4, 0})));
  EXPECT_EQ(sky(cloud_area_fraction), 1);
  EXPECT_THAT([] { Sky("{type: clouds, ice_temperature: 280 K}"); },
              ThrowsMessage<InputError>(HasSubstr("liquid_temperature: must be above ice_temperature")));
}

const std::string steady = "type: rrtmgp, sunlight: global_mean, clear_sky: true";

/// Condensate is not vapour, so the sky without its clouds is that of a model that has none.
TEST(AllSky, CloudsReflectAndInsulateAndLeaveTheClearSkyAsItWas) {
  on_every_target([](const Target& target) {
    Sky cloudy(even_clouds + ", {" + steady + "}", target), cloudless("{" + steady + ", albedo: 0.06}", target);
    for (Sky* sky : {&cloudy, &cloudless}) {
      sky->set_relative_humidity(moist_below({1.01, 0.9, 0.5, 0.5}));
      sky->step();
    }
    for (const FieldKind& flux :
         {toa_outgoing_longwave_flux, toa_outgoing_shortwave_flux, surface_downwelling_longwave_flux_in_air,
          surface_upwelling_shortwave_flux_in_air, surface_downwelling_shortwave_flux_in_air}) {
      EXPECT_NEAR(cloudy.clear(flux), cloudless(flux), target.pick(1e-3, 1e-10)) << flux.name;
      EXPECT_EQ(cloudless.clear(flux), cloudless(flux)) << flux.name;
    }
    EXPECT_GT(cloudy(toa_outgoing_shortwave_flux), cloudless(toa_outgoing_shortwave_flux) + 50);
    EXPECT_GT(cloudy(surface_downwelling_longwave_flux_in_air),
              cloudless(surface_downwelling_longwave_flux_in_air) + 10);
    EXPECT_EQ(cloudy.model().allocations_while_stepping() + cloudy.model().copies_while_stepping(), 0);
  });
}

TEST(AllSky, APartialCloudReflectsItsShareWhereverItIsListed) {
  const auto reflected = [](const std::string& components, double fraction, double water) {
    Sky sky(components);
    sky.step();  // after which the clouds are not due
    sky.set(cloud_area_fraction_in_atmosphere_layer.name, moist_below({fraction}));
    sky.set(mass_fraction_of_cloud_liquid_water_in_air.name, moist_below({water}));
    sky.set(mass_fraction_of_cloud_ice_in_air.name, moist_below({}));
    double total = 0;
    for (int call = 0; call < 16; ++call) {
      sky.step();
      total += sky(toa_outgoing_shortwave_flux) - sky.clear(toa_outgoing_shortwave_flux);
    }
    return total / 16;
  };
  const std::string clouds = "{type: clouds, every: 1 d}", radiation = "{" + steady + "}";
  const double overcast = reflected(clouds + ", " + radiation, 1, 1e-4);
  EXPECT_GT(overcast, 50);
  EXPECT_NEAR(reflected(radiation + ", " + clouds, 1, 1e-4), overcast, 0.5);
  // About 60 g-points carry the sunlight, so 16 calls leave a standard error of 2% of the overcast value.
  EXPECT_NEAR(reflected(clouds + ", " + radiation, 0.4, 0.4e-4), 0.4 * overcast, 0.06 * overcast);
}

TEST(AllSky, TheDrawDependsOnTheSeedAndTheTime) {
  const auto two_calls = [](const std::string& seed) {
    Sky sky(even_clouds + ", {" + steady + "}", {}, seed);
    const Profile air = sky.get(air_temperature.name);
    sky.set_relative_humidity(moist_below({0.9, 0.8}));
    const double first = sky.step()(toa_outgoing_shortwave_flux);
    sky.set(air_temperature.name, air);
    return std::pair(first, sky.step()(toa_outgoing_shortwave_flux));
  };
  const auto usual = two_calls("seed: 0");
  EXPECT_EQ(two_calls("seed: 0"), usual);
  EXPECT_GT(std::abs(usual.first - usual.second), 1e-3);
  EXPECT_GT(std::abs(two_calls("seed: 1").first - usual.first), 1e-3);
}

TEST(AllSky, EachOptionReachesTheSolver) {
  const auto outgoing = [](const std::string& option) {
    Sky sky(even_clouds + ", {" + steady + ", " + option + "}");
    sky.set(air_temperature.name, {220, 220, 220, 220, 220, 220, 225, 230, 240, 250, 270, 280});
    sky.set_relative_humidity(moist_below({0.9, 0.9, 0.9}));
    sky.step();
    return sky(toa_outgoing_longwave_flux) + sky(toa_outgoing_shortwave_flux);
  };
  const double usual = outgoing("outside_tables: stop");
  for (const char* option : {"tables: reduced", "longwave_angles: 3", "longwave: two_stream", "ice_roughness: rough",
                             "emissivity: 0.9", "overlap: exponential_random"}) {
    EXPECT_THAT(std::abs(outgoing(option) - usual), AllOf(::testing::Gt(1e-3), ::testing::Lt(40))) << option;
  }
  EXPECT_NEAR(outgoing("overlap: exponential_random, decorrelation_length: 1e6 km"), usual, 1e-9);
}

TEST(AllSky, ClearSkyFollowsTheSunToo) {
  Sky sky("{type: rrtmgp, every: 4 h, between_calls: follow, clear_sky: true}");
  for (int step = 0; step < 24; ++step) {
    sky.set(surface_temperature.name, {290.0 + step});
    sky.step();
    ASSERT_NEAR(sky.clear(toa_outgoing_shortwave_flux), sky(toa_outgoing_shortwave_flux), 1e-10);
    ASSERT_NEAR(sky.clear(toa_outgoing_longwave_flux), sky(toa_outgoing_longwave_flux), 1e-10);
  }
}

TEST(AllSky, AerosolsThatSomeoneSuppliesDimTheSunAndSwellInMoistAir) {
  const auto hazy = [](double mixing_ratio, double humidity) {
    Sky sky("{" + steady + "}", {Device::open("checked")}, "tracers: [aerosol_sulfate]");
    sky.set("aerosol_sulfate", moist_below({mixing_ratio}));
    sky.set_relative_humidity(moist_below({humidity}));
    const double depth = sky.step().get("atmosphere_optical_thickness_due_to_ambient_aerosol_particles")[0];
    return std::array{depth, sky(surface_downwelling_shortwave_flux_in_air), mixing_ratio * sky.get("dry_air_mass")[8]};
  };
  const auto [depth, sunlight, mass] = hazy(2e-8, 0);
  EXPECT_NEAR(depth / mass, 3500, 1500);  // [m2 kg-1] dry sulfate's extinction is a few square metres a gram
  EXPECT_NEAR(hazy(4e-8, 0)[0], 2 * depth, 1e-12);
  EXPECT_GT(hazy(2e-8, 0.9)[0], 2 * depth);
  EXPECT_LT(sunlight, hazy(0, 0)[1] - 1);
}

std::string own_water_and(const std::string& options) {
  return "{type: own_cloud_water}, {type: rrtmgp, sunlight: global_mean" + options + "}";
}

TEST(SkySwitches, OffGivesTheBitsAndTheAlbedoOfAModelWithoutTheFields) {
  Sky without("{type: rrtmgp, sunlight: global_mean}");
  Sky off(own_water_and(", clouds: false, aerosols: false"), {}, "tracers: [aerosol_sulfate]");
  off.set("aerosol_sulfate", moist_below({1e-7}));
  EXPECT_EQ(off.step().heating(), without.step().heating());
  EXPECT_NEAR(off(surface_upwelling_shortwave_flux_in_air) / off(surface_downwelling_shortwave_flux_in_air), 0.28,
              1e-9);
  EXPECT_THAT(off.model().warnings(), ElementsAre(HasSubstr("'aerosols: false' hides")));
}

TEST(SkySwitches, CloudsAddedToAPinnedClearSkyAreMetWithTheNameOfTheSwitch) {
  EXPECT_THAT(Sky("{type: clouds}, {type: rrtmgp, clouds: false}").model().warnings(),
              ::testing::Contains(HasSubstr("'clouds: false' keeps the sky clear")));
  EXPECT_THAT(Sky("{type: rrtmgp, clouds: false, aerosols: false}").model().warnings(), IsEmpty());
}

TEST(SkySwitches, CloudWaterAloneTurnsCloudsOnWithAWarningUntilTheUserChooses) {
  std::vector<std::string> said;
  Sky unsaid(own_water_and(""), {}, "seed: 0", {[&](const std::string& line) { said.push_back(line); }});
  Sky on(own_water_and(", clouds: true")), off(own_water_and(", clouds: false, albedo: 0.06"));
  EXPECT_EQ(unsaid.step().heating(), on.step().heating());
  EXPECT_GT(on(toa_outgoing_shortwave_flux), off.step()(toa_outgoing_shortwave_flux) + 50);
  EXPECT_NEAR(on(surface_upwelling_shortwave_flux_in_air) / on(surface_downwelling_shortwave_flux_in_air), 0.06, 1e-9);
  EXPECT_THAT(unsaid.model().warnings(), ElementsAre(AllOf(HasSubstr("taken as true"), HasSubstr("'clouds: false'"))));
  EXPECT_THAT(said, ElementsAre("rrtmgp runs with clouds: true, aerosols: false, albedo: 0.06."));
  EXPECT_THAT(to_yaml(unsaid.model().resolved()), HasSubstr("clouds: true"));
  EXPECT_THAT(on.model().warnings(), IsEmpty());
  EXPECT_THAT(Sky("{type: clouds}, {type: rrtmgp}").model().warnings(), IsEmpty());
}

TEST(SkySwitches, AStoredExperimentThatLacksThemMeansTheirDefaults) {
  for (const std::string& components :
       {own_water_and(""), std::string("{type: clouds}, {type: rrtmgp}"), std::string("{type: rrtmgp}")}) {
    Sky sky(components);
    Setting stored = sky.model().resolved();
    for (Setting& component : stored.find("components")->items) {
      for (const char* key : {"clouds", "aerosols"}) component.erase(key);
    }
    EXPECT_EQ(to_yaml(sky.model().respelt(stored)), to_yaml(sky.model().resolved()));
  }
}

TEST(SkySwitches, WhatCannotActIsRefusedOrNamed) {
  EXPECT_THAT([] { Sky("{type: rrtmgp, clouds: true, aerosols: true}"); },
              ThrowsMessage<InputError>(AllOf(HasSubstr("Add '- type: clouds'"), HasSubstr("aerosol_sulfate"))));
  const auto warnings = [](const std::string& components) { return Sky(components).model().warnings(); };
  EXPECT_THAT(warnings("{type: clouds}, {type: rrtmgp, clouds: false}"),
              ElementsAre(HasSubstr("'clouds: false'"), HasSubstr("No component reads what clouds supplies")));
  EXPECT_THAT(warnings("{type: clouds}, {type: rrtmgp, decorrelation_length: 3 km}"),
              ElementsAre(HasSubstr("no effect without 'overlap: exponential_random'")));
  EXPECT_THAT(warnings("{type: clouds}, {type: rrtmgp, overlap: exponential_random, decorrelation_length: 2}"),
              ElementsAre(HasSubstr("2 m means random overlap")));
  EXPECT_THAT(warnings("{type: rrtmgp, overlap: exponential_random, ice_roughness: rough}"),
              ElementsAre(HasSubstr("overlap: has no effect"), HasSubstr("ice_roughness: has no effect")));
}

TEST(AllSky, ValuesOutsideTheTablesAreCountedOrStopTheRun) {
  const auto run = [](const std::string& radius, const std::string& outside, double top_temperature) {
    Sky sky("{type: clouds, liquid_radius: " + radius + "}, {type: rrtmgp, outside_tables: " + outside + "}");
    Profile air(12, 280.0);
    air[0] = top_temperature;
    sky.set(air_temperature.name, air);
    sky.set_relative_humidity(moist_below({1, 1}));
    return sky.step().get("count_outside_radiation_tables")[0];
  };
  EXPECT_EQ(run("21.5 um", "stop", 200), 0);
  EXPECT_EQ(run("30 um", "clamp", 150), 3);
  EXPECT_THAT([&] { run("10 um", "stop", 150); },
              ThrowsMessage<RunError>(
                  AllOf(HasSubstr("20.0N 7.0E, level 1 of 12"), HasSubstr("at least 160 K for radiation"))));
  EXPECT_THAT([&] { run("30 um", "stop", 200); },
              ThrowsMessage<RunError>(HasSubstr("at most 2.15e-05 m for radiation")));
}

}  // namespace
}  // namespace ferrel::testing
