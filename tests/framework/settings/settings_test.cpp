#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <numbers>
#include <random>

#include "framework/error.hpp"
#include "framework/settings/options.hpp"
#include "framework/settings/units.hpp"

namespace ferrel {
namespace {

using detail::did_you_mean;
using detail::Faults;
using detail::parse_quantity;

using namespace std::chrono_literals;
using testing::HasSubstr;

TEST(Units, QuantitiesConvertByTheirDefinitions) {
  struct Case {
    const char* text;
    const char* unit;
    double value;
  };
  for (const auto& [text, unit, value] : {Case{"400 km", "m", 4e5},
                                          {"200km", "m", 2e5},
                                          {"850 hPa", "Pa", 85000},
                                          {"850 mb", "Pa", 85000},
                                          {"24 h 37 min", "s", 88620},
                                          {"20", "m", 20},
                                          {"+1.5e3", "m", 1500},
                                          {"400 ppm", "mol mol-1", 4e-4},
                                          {"400 ppm", "1", 4e-4},
                                          {"1800 ppb", "mol/mol", 1.8e-6},
                                          {"5 g/kg", "kg kg-1", 5e-3},
                                          {"70 %", "1", 0.7},
                                          {"15 degC", "K", 288.15},
                                          {"1361 W/m2", "W m-2", 1361},
                                          {"864 1/d", "s-1", 0.01},
                                          {"2 deg", "degree", 2},
                                          {"2\u00b0", "deg", 2}}) {
    EXPECT_EQ(parse_quantity(text, unit), value) << text;
  }
  EXPECT_NEAR(parse_quantity("180 deg", "rad"), std::numbers::pi, 1e-14);
  EXPECT_DOUBLE_EQ((*conversion("degF", "K"))(212), 373.15);
  EXPECT_TRUE(conversion("rad/s", "s-1")->is_identity());
  EXPECT_NEAR(parse_quantity("180 deg/s", "rad s-1"), std::numbers::pi, 1e-14);
  EXPECT_TRUE(conversion("kg m-2 s-1", "kg/m2/s")->is_identity());
}

TEST(Units, RefusesWhatUdunitsWouldMisread) {
  for (const auto& [from, to] : {std::pair{"s", "s-1"},
                                 {"kg/kg", "mol/mol"},
                                 {"ppm", "kg kg-1"},
                                 {"deg", "1"},
                                 {"%", "rad"},
                                 {"deg K", "K"},
                                 {"K degree/day", "K s-1"},
                                 {"cycle/day", "s-1"},
                                 {"month", "s"},
                                 {"yr", "d"},
                                 {"m", "s"},
                                 {"furlongz", "m"}}) {
    EXPECT_FALSE(conversion(from, to)) << from << " to " << to;
    EXPECT_FALSE(conversion(to, from)) << to << " to " << from;
  }
  for (const char* text : {"", "deep", "1,5 m", "1 500 m", "1.500.000", "1 km 500", "2 1/2 m", "2 1/ 2 m", "20 m.5",
                           "5 m -1", "nan", "inf", "1e999", "1e308 km", "20 s"}) {
    EXPECT_THROW(parse_quantity(text, "m"), InputError) << text;
  }
}

Setting given(std::initializer_list<std::pair<const char*, const char*>> pairs) {
  Setting map = Setting::map({}, "earth.yaml:1");
  int line = 1;
  for (const auto& [key, text] : pairs) map.set(key, Setting::scalar(text, "earth.yaml:" + std::to_string(++line)));
  return map;
}

std::string report(const Faults& faults) {
  try {
    faults.throw_if_any();
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

TEST(Options, ReadsEachTypeAndRecordsDefaults) {
  Faults faults;
  Options options("ocean", given({{"depth", "0.05 km"}, {"layers", "3"}, {"ice", "true"}, {"every", "1 month"}}),
                  faults);
  EXPECT_EQ(options.option("depth", "m").positive().or_default(20), 50);
  EXPECT_EQ(options.integer("layers").at_least(1).required(), 3);
  EXPECT_TRUE(options.flag("ice").or_default(false));
  EXPECT_EQ(options.period("every").positive().required(), (Period{1}));
  EXPECT_EQ(options.duration("memory").or_default(2h), 2h);
  EXPECT_EQ(options.option("albedo").help("Of the water").within(0, 1).or_default(0.31), 0.31);
  EXPECT_EQ(options.text("file").optional(), std::nullopt);
  options.finish();
  EXPECT_EQ(report(faults), "");
  EXPECT_EQ(to_string(options.resolved()),
            "{depth: 0.05 km, layers: 3, ice: true, every: 1 month, memory: 2 h, albedo: 0.31}");
  const OptionDescription& albedo = options.described().at(5);
  EXPECT_EQ(albedo.help + "; " + albedo.bounds + "; " + albedo.default_value, "Of the water; from 0 to 1; 0.31");
}

TEST(Options, WarnsOfATimeWithNoUnit) {
  Faults faults;
  Options options("drag", given({{"slow", "40"}, {"fast", "40 s"}}), faults);
  EXPECT_EQ(options.option("slow", "s").required(), 40);
  EXPECT_EQ(options.option("fast", "s").required(), 40);
  EXPECT_THAT(faults.warnings(),
              ::testing::ElementsAre(HasSubstr("earth.yaml:2: slow has no unit, and is taken as 40 s")));
}

TEST(Options, ADifferenceOfTemperaturesHasNoOffset) {
  Faults faults;
  Options options("sea", given({{"mean", "30 degC"}, {"contrast", "30 degC"}, {"noise", "9 degF"}}), faults);
  EXPECT_EQ(options.option("mean", "K").required(), 303.15);
  EXPECT_EQ(options.option("contrast", "K").difference().required(), 30);
  EXPECT_EQ(options.option("noise", "K").difference().required(), 5);
  EXPECT_EQ(to_string(options.resolved()), "{mean: 30 degC, contrast: 30 K, noise: 5 K}");
}

TEST(Options, ReportsEveryFaultAtOnceAndGivesHarmlessValues) {
  Faults faults;
  Options options("slab_ocean",
                  given({{"dept", "5 m"}, {"albedo", "1.2"}, {"layers", "2.5"}, {"ice", "no"}, {"mixing", "fsat"}}),
                  faults);
  EXPECT_EQ(options.option("depth", "m").or_default(20), 20);
  EXPECT_EQ(options.option("albedo").within(0, 1).or_default(0.3), 0.3);
  EXPECT_EQ(options.integer("layers").at_least(2).required(), 2);
  EXPECT_TRUE(options.flag("ice").or_default(true));
  EXPECT_EQ(options.choice("mixing", {"slow", "fast"}).required(), "slow");
  EXPECT_GT(options.duration("memory").positive().required(), 0s);
  options.finish();
  EXPECT_EQ(report(faults),
            "earth.yaml:3: slab_ocean, albedo: must be from 0 to 1, not 1.2.\n"
            "earth.yaml:4: slab_ocean, layers: '2.5' is not a whole number.\n"
            "earth.yaml:5: slab_ocean, ice: 'no' must be true or false.\n"
            "earth.yaml:6: slab_ocean, mixing: 'fsat' is not one of: slow, fast. Did you mean 'fast'?\n"
            "earth.yaml:1: slab_ocean needs 'memory'.\n"
            "earth.yaml:2: slab_ocean has no option 'dept'. Did you mean 'depth'?");
}

TEST(Options, AWholeNumberMayHaveAnExponentOrAPoint) {
  const auto outcome = [](const char* text) {
    Faults faults;
    Options options("box", given({{"modes", text}}), faults);
    options.integer("modes").required();
    return faults.empty() ? to_string(options.resolved()) : report(faults);
  };
  for (const char* text : {"1000", "+1000", "1e3", "1.0E+3", "1000.0"}) EXPECT_EQ(outcome(text), "{modes: 1000}");
  EXPECT_THAT(outcome("1,000"), HasSubstr("earth.yaml:2: box, modes: '1,000' has a comma"));
  EXPECT_THAT(outcome("1.000"), HasSubstr("unclear"));
  EXPECT_THAT(outcome("1e-3"), HasSubstr("not a whole number"));
  EXPECT_THAT(outcome("1e17"), HasSubstr("too large"));
}

TEST(Options, RefusesTheWrongShape) {
  Faults faults;
  Options options("ocean", Setting::map({{"depth", Setting::list()}}), faults);
  options.option("depth", "m").or_default(1);
  const Options planet("planet", Setting::scalar("mars"), faults);
  EXPECT_THAT(report(faults), HasSubstr("depth: takes one value, not a list"));
  EXPECT_THAT(report(faults), HasSubstr("planet must be a map"));
}

TEST(Options, ResolvedDefaultsReadBackToTheSameBits) {
  std::mt19937_64 random(4);
  for (int trial = 0; trial < 2000; ++trial) {
    const double value = std::bit_cast<double>(random());
    if (!std::isnormal(value)) continue;
    const char* unit = std::array{"1", "m4 s-1", "1e-6", "deg"}[trial % 4];
    Faults faults;
    Options first("core", {}, faults);
    first.option("x", unit).or_default(value);
    ASSERT_EQ(Options("core", first.resolved(), faults).option("x", unit).required(), value) << report(faults);
  }
}

TEST(Faults, AControlCharacterHidesNothing) {
  detail::Faults faults;
  faults.add("a.yaml:1", std::string("'a\0\033' is wrong.", 15));
  EXPECT_EQ(report(faults),
            "a.yaml:1: 'a?"
            "?' is wrong.");
}

TEST(Faults, SuggestsOnlyNearWords) {
  EXPECT_EQ(did_you_mean("Resoluton", {"duration", "resolution"}), " Did you mean 'resolution'?");
  EXPECT_EQ(did_you_mean("salinity", {"depth", "albedo"}), "");
}

}  // namespace
}  // namespace ferrel
