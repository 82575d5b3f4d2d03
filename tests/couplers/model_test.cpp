#include "couplers/model.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "components/common/thermodynamics.hpp"
#include "couplers/plan.hpp"
#include "tests/couplers/actors.hpp"
#include "tests/support/devices.hpp"

namespace ferrel::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::DoubleNear;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(Wiring, ReportsEveryFaultAtOnce) {
  const auto build = [] {
    model_of({"name: a, verb: owns, field: depth, unit: m", "name: b, verb: owns, field: depth, unit: m",
              "name: c, verb: imports, field: deptj", "name: d, verb: imports, field: depth, unit: s, every: 25 min",
              "name: e, verb: updates, field: depth, unit: km, valeu: 1", "type: false_surface, verb: owns, field: x",
              "name: seed, verb: owns, field: y", "name: a, verb: owns, field: z"},
             "duration: 2 h\ndt: 10 min\nplanet: {radios: 1 km}\nlevles: 3");
  };
  EXPECT_THAT(build, ThrowsMessage<InputError>(
                         AllOf(HasSubstr("test.yaml:8: b writes depth, but so does a (test.yaml:7)"),
                               HasSubstr("c needs deptj, which no component writes. Did you mean 'depth'?"),
                               HasSubstr("d has depth in 's', which does not convert to the 'm' of a"),
                               HasSubstr("25 min is no multiple of the step, 10 min. Use 20 min or 30 min"),
                               HasSubstr("e updates depth in place"), HasSubstr("Did you mean 'value'?"),
                               HasSubstr("Did you mean 'radius'?"), HasSubstr("must write surface_temperature"),
                               HasSubstr("'seed' is reserved"),
                               AllOf(HasSubstr("'a' is already the name"), HasSubstr("Did you mean 'levels'?")))));
}

TEST(Wiring, GivesTheFullNameOfAFieldThatIsDeclaredByItsShortOne) {
  EXPECT_THAT([] { model_of({"verb: imports, field: ta, unit: K"}); },
              ThrowsMessage<InputError>(HasSubstr("Declare the field as air_temperature")));
}

TEST(Wiring, RefusesSharesWhoseUnitsHaveDifferentZeros) {
  EXPECT_THAT(
      [] { model_of({"name: a, verb: adds_to, field: x, unit: K", "name: b, verb: adds_to, field: x, unit: degC"}); },
      ThrowsMessage<InputError>(HasSubstr("b adds to x in 'degC', whose zero")));
}

TEST(Wiring, RefusesAnUnknownTypeAndAnAbsurdGrid) {
  EXPECT_THAT([] { model_of({"type: acter"}); }, ThrowsMessage<InputError>(HasSubstr("Did you mean 'actor'?")));
  EXPECT_THAT([] { model_of({"type: single_column"}, "duration: 1 h\nresolution: 400"); },
              ThrowsMessage<InputError>(HasSubstr("with its unit: 400 km")));
}

TEST(Wiring, UnknownTypeHidesNoOtherSetting) {
  EXPECT_THAT([] { model_of({"type: single_column, reverse: true", "type: acter"}, "duration: 1 h\ndt: 7 min"); },
              ThrowsMessage<InputError>(
                  AllOf(HasSubstr("'acter'"), HasSubstr("Did you mean 'reversed'?"), HasSubstr("1 h is no multiple"))));
}

TEST(Wiring, WarnsOfAnUnusedOrbitAndAnUnfinishedPeriod) {
  const Model model = model_of({"name: a, verb: adds_to, field: x", "name: b, verb: mean, field: x, every: 90 min"},
                               "duration: 2 h\nplanet: {obliquity: 60 deg}");
  EXPECT_THAT(model.warnings(),
              ElementsAre(HasSubstr("will not act on the last 30 min"), HasSubstr("no effect without a radiation")));
}

TEST(Wiring, ShowsLagsAndWarnsOfWhatNobodyReads) {
  const Model model = model_of({"name: a, verb: imports, field: x", "name: b, verb: owns, field: x, growth: 1",
                                "name: c, verb: owns, field: y"});
  EXPECT_THAT(model.wiring().lags, ElementsAre(HasSubstr("a reads x before b writes it")));
  EXPECT_THAT(model.warnings(), ElementsAre(AllOf(HasSubstr("what c supplies"), HasSubstr(": y."))));
}

TEST(Coupler, ConvertsUnitsSumsSharesAndSuppliesDefaults) {
  on_every_device([](const std::shared_ptr<Device>& device) {
    const Model model =
        finished(model_of({"name: a, verb: owns, field: t, value: 300", "name: b, verb: imports, field: t, unit: degC",
                           "name: c, verb: adds_to, field: rain, unit: m, value: 2, every: 1 h",
                           "name: d, verb: adds_to, field: rain, unit: cm, value: 50",
                           "name: e, verb: optional, field: snow, value: 4"}),
                 device);
    EXPECT_THAT(values(model, "b.seen"), Each(DoubleNear(26.85, 1e-5)));
    EXPECT_THAT(values(model, "rain"), Each(2.5));
    EXPECT_THAT(values(model, "e.seen"), Each(4));
    EXPECT_EQ(model.allocations_while_stepping(), 0);
    EXPECT_EQ(model.copies_while_stepping(), 0);
  });
}

TEST(Coupler, TimeMeanCoversItsOwnWindowWhenPeriodsDoNotDivide) {
  on_every_device([](const std::shared_ptr<Device>& device) {
    // The writer holds 0 0 2 2 4 4 over the steps; the second window is the last three.
    const Model model = finished(model_of({"name: a, verb: owns, field: x, growth: 1, every: 20 min",
                                           "name: b, verb: mean, field: x, every: 30 min"},
                                          "duration: 1 h"),
                                 device);
    EXPECT_EQ(model.clock().step(), 10min);
    EXPECT_THAT(values(model, "b.seen"), Each(DoubleNear(10.0 / 3, 1e-6)));
  });
}

TEST(Coupler, HoldsATendencyBetweenRunsAndOffersItAsAField) {
  on_every_device([](const std::shared_ptr<Device>& device) {
    // 24 K a day for the first hour; 24 + 4 x 6 = 48 for the second.
    const Model model = finished(
        model_of({"name: a, verb: tendency_of, field: air_temperature, unit: K/day, value: 24, growth: 6, every: 1 h"}),
        device);
    EXPECT_NEAR(values(model, "air_temperature")[0], 253, 1e-11);

    EXPECT_EQ(finished(Model(model.resolved(), registry(), Precision::f64), device).state_hash(), model.state_hash());

    const Model probed = finished(model_of({"name: a, verb: owns, field: x, growth: 9",
                                            "name: b, verb: imports, field: a.tendency_of_x, unit: K/h"}),
                                  device);
    EXPECT_THAT(values(probed, "b.seen"), Each(DoubleNear(36, 1e-5)));
  });
}

TEST(Budgets, ShowWhatAComponentDidBeyondItsDeclaredFlux) {
  on_every_device([](const std::shared_ptr<Device>& device) {
    const Model model = finished(
        model_of(
            {"name: a, verb: tendency_of, field: air_temperature, unit: W m-2, value: 50, claims: 97, every: 90 min"}),
        device);
    const double heat_capacity = layer_mass * Planet{}.heat_capacity;
    EXPECT_NEAR(values(model, "air_temperature")[0], 250 + 50 * 7200 / heat_capacity, 1e-11);
    const std::vector<BudgetReport> budgets = model.budgets();
    EXPECT_NEAR(budgets[0].present, 2 * layer_mass, 1e-9);
    EXPECT_NEAR(budgets[2].initial, heat_capacity * (260 + 261), 1e-5);
    const BudgetLine& line = budgets[2].lines.at(1);
    EXPECT_EQ(line.component, "a");
    EXPECT_NEAR(line.change, 100, 1e-8);
    EXPECT_NEAR(line.residual, 3, 1e-8);
    EXPECT_EQ(budgets[2].lines.at(0).change, 0);
  });
}

TEST(RangeChecks, NameTheFirstBadValueThoughItIsReadLater) {
  on_every_device([](const std::shared_ptr<Device>& device) {
    // The warmest place, at 271 K, gains 1 K a step and passes 310.5 K in step 40, which begins at 09:45.
    const auto run = [&] {
      finished(model_of({"name: heater, verb: tendency_of, field: air_temperature, unit: K/h, value: 4",
                         "name: table, verb: imports, field: air_temperature, most: 310.5"},
                        "duration: 1 d"),
               device);
    };
    EXPECT_THAT(run,
                ThrowsMessage<RunError>(AllOf(
                    HasSubstr("air_temperature is 311 K after heater, 2000-01-01 09:45, at 30.0N 90.0E, level 2 of 2."),
                    HasSubstr("at most 310.5 K for table"))));
  });
}

/// Owns more fields than one launch checks, of both types and all heights. Field i has the range [i, i + 1], and only
/// the last value of field `bad` lies outside its own.
class ManyFields final : public Component {
 public:
  static constexpr int count = 40;
  explicit ManyFields(int bad) : bad_(bad) {}

  void declare(Declarations& d) override {
    constexpr Levels heights[] = {Levels::none, Levels::centres, Levels::faces, Levels::centres, Levels::global};
    for (int i = 0; i < count; ++i) {
      const std::string name = "f" + std::to_string(i);
      const FieldKind kind{name, "K", heights[i % 5], 1.0 * i, i + 1.0};
      if (i % 3 == 0) {
        fields_.push_back(Field<float>(d.owns<float>(kind)));
      } else {
        fields_.push_back(Field<double>(d.owns<double>(kind)));
      }
    }
  }
  void run(const Step& /*step*/) override {
    for (int i = 0; i < count; ++i) {
      std::vector<double> values(fields_[i].shape().size(), i + 0.5);
      if (i == bad_) values.back() = 100;
      upload(fields_[i], values);
    }
  }

 private:
  int bad_;
  std::vector<AnyField> fields_;
};

TEST(RangeChecks, HoldEachOfManyFieldsToItsOwnRange) {
  on_every_device([](const std::shared_ptr<Device>& device) {
    const auto run = [&](int bad) {
      Registry types = registry();
      types.add({"many", {}, "", [bad](Precision) { return std::make_unique<ManyFields>(bad); }});
      const Setting experiment = parse_yaml("{levels: 2, duration: 1 h, components: [{type: many}]}", "test.yaml");
      finished(Model(experiment, types, Precision::f64), device);
    };
    EXPECT_NO_THROW(run(-1));
    for (int bad = 0; bad < ManyFields::count; ++bad) {
      EXPECT_THAT([&] { run(bad); },
                  ThrowsMessage<RunError>(HasSubstr("f" + std::to_string(bad) + " is 100 K after many")));
    }
  });
}

TEST(StateHash, IgnoresTheOrderOfColumnsButNoBit) {
  const auto hash = [](const std::string& core, const std::string& value) {
    return finished(model_of({"type: single_column" + core, "verb: owns, field: x, value: " + value}),
                    Device::open("cpu"))
        .state_hash();
  };
  EXPECT_EQ(hash("", "1"), hash(", reversed: true", "1"));
  EXPECT_NE(hash("", "1"), hash("", "1.0000000000000002"));
}

TEST(Schedule, StepIsTheLongestThatDividesAnHourAndEveryPeriod) {
  EXPECT_EQ(detail::choose_step(0.3, {}), 300ms);
  std::mt19937 random(4);
  for (int trial = 0; trial < 200; ++trial) {
    const int limit = 1 + static_cast<int>(random() % 5000);
    const std::chrono::seconds period(30 * (1 + random() % 500));
    int expected = std::min(limit, 3600);
    while (3600 % expected != 0 || period.count() % expected != 0) --expected;
    ASSERT_EQ(detail::choose_step(limit, {period}), std::chrono::seconds(expected));
  }
}

}  // namespace
}  // namespace ferrel::testing
