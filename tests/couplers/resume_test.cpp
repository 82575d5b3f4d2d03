#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "couplers/branch.hpp"
#include "io/checkpoint/checkpoint.hpp"
#include "tests/couplers/actors.hpp"
#include "tests/support/data.hpp"

namespace ferrel::testing {
namespace {

using detail::differences;

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::ThrowsMessage;

class Resume : public ::testing::Test {
 protected:
  /// Takes the first model so many steps, and resumes the second from its checkpoint.
  BranchReport hand_over(Model first, int steps, Model& second) const {
    first.start(device_);
    for (int step = 0; step < steps; ++step) first.step();
    write_checkpoint(folder_.path() / "stored.h5", first.snapshot(), {});
    return second.resume(device_, Checkpoint(folder_.path() / "stored.h5"));
  }

  TemporaryFolder folder_;
  std::shared_ptr<Device> device_ = Device::open("checked");
  std::string hours_ = "duration: 12 h\ndt: 1 h";
};

TEST_F(Resume, AfterAnyStepIsExact) {
  // A held rate, a half-finished mean, a sum, and a rate that is read before it is measured.
  const std::vector<std::string> cast{
      "name: early, verb: imports, field: source.tendency_of_x, unit: K s-1",
      "name: source, verb: owns, field: x, growth: 1.1, every: 2 h",
      "name: sun, verb: tendency_of, field: air_temperature, unit: W m-2, value: 5, growth: 1, claims: 2, every: 3 h",
      "name: slow, verb: mean, field: x, every: 4 h", "name: part, verb: adds_to, field: y, growth: 2, every: 5 h"};
  for (int steps = 0; steps <= 12; ++steps) {
    Model unbroken = model_of(cast, hours_);
    unbroken.start(device_);
    for (int step = 0; step < steps; ++step) unbroken.step();
    Model resumed = model_of(cast, hours_);
    const BranchReport report = hand_over(model_of(cast, hours_), steps, resumed);
    EXPECT_THAT(report.differences, IsEmpty());
    EXPECT_THAT(report.fresh, IsEmpty());
    EXPECT_THAT(report.dropped, IsEmpty());
    for (;; unbroken.step(), resumed.step()) {
      ASSERT_EQ(resumed.state_hash(), unbroken.state_hash()) << "from step " << steps;
      if (unbroken.finished()) break;
    }
    EXPECT_EQ(resumed.budgets()[2].lines.back().residual, unbroken.budgets()[2].lines.back().residual);
    EXPECT_EQ(resumed.allocations_while_stepping() + resumed.copies_while_stepping(), 0);
  }
}

TEST_F(Resume, SeesNoDifferenceInHowAValueIsSpelt) {
  Model resumed = model_of({"name: a, verb: owns, field: x, value: 1e1, every: 120min"},
                           "duration: 0.5d\ndt: 3600 s\nplanet: {radius: 6000000}");
  const BranchReport report = hand_over(
      model_of({"name: a, verb: owns, field: x, value: 10, every: 2 h"}, hours_ + "\nplanet: {radius: 6000 km}"), 3,
      resumed);
  EXPECT_THAT(report.differences, IsEmpty());
  EXPECT_THAT(report.fresh, IsEmpty());
}

TEST_F(Resume, MayOrderTheColumnsOtherwise) {
  Model resumed = model_of({"type: single_column, reversed: true"}, hours_);
  hand_over(
      model_of({"type: single_column", "name: a, verb: tendency_of, field: air_temperature, unit: K h-1, value: 1"},
               hours_),
      2, resumed);
  EXPECT_THAT(values(resumed, "air_temperature"),
              ::testing::Pointwise(::testing::DoubleEq(), {272., 262., 252., 273., 263., 253.}));
}

TEST_F(Resume, CoversEveryMomentOnceWhenPeriodsOrTheStepChange) {
  std::mt19937 random(3);
  constexpr std::array periods{1, 2, 3, 4, 6, 12};
  for (int trial = 0; trial < 30; ++trial) {
    const auto cast = [&](int period) {
      const std::string every = ", every: " + std::to_string(period) + " h";
      return std::vector{"name: ahead, verb: owns, field: x" + every, "name: behind, verb: mean, field: x" + every};
    };
    const int before = periods[random() % periods.size()];
    const int after = periods[random() % periods.size()];
    const int steps = static_cast<int>(random() % 12);
    Model resumed = model_of(cast(after), trial % 2 == 0 ? hours_ : "duration: 12 h\ndt: 20 min");
    hand_over(model_of(cast(before), hours_), steps, resumed);
    run_to_end(resumed);
    for (const char* name : {"ahead.spans", "behind.spans"})
      EXPECT_THAT(values(resumed, name), ElementsAre(12 * 3600)) << before << " h to " << after << " h at " << steps;
  }
}

TEST_F(Resume, RunsANewComponentAtOnceForTheRestOfItsPeriod) {
  const std::string source = "name: source, verb: owns, field: x, growth: 1";
  Model resumed = model_of(
      {source, "name: new, verb: owns, field: y, value: 7, every: 4 h", "name: mean, verb: mean, field: x, every: 4 h"},
      hours_);
  const BranchReport report = hand_over(model_of({source}, hours_), 5, resumed);
  EXPECT_THAT(report.differences, ElementsAre("components: new is new", "components: mean is new"));
  EXPECT_THAT(report.fresh, AllOf(Contains("y"), Contains("mean.total_of_x"), Not(Contains("x"))));
  resumed.step();
  EXPECT_THAT(values(resumed, "y"), Each(7));
  EXPECT_THAT(values(resumed, "new.spans"), ElementsAre(3 * 3600));
  resumed.step();
  resumed.step();
  EXPECT_THAT(values(resumed, "mean.seen"), Each((5 + 6 + 7) / 3));
}

TEST_F(Resume, GivesASwappedComponentTheExchangedFieldsButNoPrivateState) {
  Model resumed = model_of({"type: understudy, name: a, verb: owns, field: x"}, hours_);
  const BranchReport report = hand_over(model_of({"name: a, verb: owns, field: x, value: 3"}, hours_), 2, resumed);
  EXPECT_THAT(report.differences, ElementsAre("a.type: actor -> understudy"));
  EXPECT_THAT(report.fresh, ElementsAre("a.spans", "a.seen", "the budgets"));
  EXPECT_THAT(values(resumed, "x"), Each(3));
  EXPECT_THAT(values(resumed, "a.spans"), ElementsAre(0));
}

TEST_F(Resume, DropsARemovedComponentsShareOfASum) {
  const std::string stays = "name: stays, verb: adds_to, field: y, value: 1, every: 6 h";
  Model resumed = model_of({stays}, hours_);
  const BranchReport report =
      hand_over(model_of({stays, "name: goes, verb: adds_to, field: y, value: 2"}, hours_), 2, resumed);
  EXPECT_THAT(report.dropped, Contains("goes.share_of_y"));
  EXPECT_THAT(values(resumed, "y"), Each(1));
}

TEST_F(Resume, RefusesWhatCannotBeJoined) {
  for (const auto& [top, message] : std::vector<std::pair<std::string, std::string>>{
           {"duration: 2 h", "counts from the experiment's start"},
           {"duration: 4 h\ndt: 2 h", "Set dt: 1 h"},
           {"duration: 4 h\nstart: 2001-01-01", "keeps that clock"},
           {"duration: 4 h\ncalendar: 360_day", "noleap calendar"},
           {"duration: 4 h\nplanet: {gravity: 3}", "planet.gravity"},
           {"duration: 4 h\nplanet: {radius: 3000 km}", "planet.radius"}}) {
    Model resumed = model_of({"type: single_column"}, top);
    EXPECT_THAT([&] { hand_over(model_of({"type: single_column"}, hours_), 3, resumed); },
                ThrowsMessage<InputError>(AllOf(HasSubstr("stored.h5"), HasSubstr(message))));
  }
}

TEST(Differences, NameEachKeyEntryAndChangeOfOrder) {
  const Setting stored =
      parse_yaml("{planet: {g: 1, r: 2}, old: 1, components: [{name: a, k: 1}, {name: b}, {name: c}]}", "a");
  const Setting present =
      parse_yaml("{planet: {r: 2, g: 3}, components: [{name: b}, {name: a, k: 2}], output: [{name: a}]}", "b");
  EXPECT_THAT(differences(stored, stored), IsEmpty());
  EXPECT_THAT(differences(stored, present),
              ElementsAre("planet.g: 1 -> 3", "old: 1 -> (none)", "a.k: 1 -> 2", "components: c is gone",
                          "order of components: a, b -> b, a", "output: a is new"));
}

}  // namespace
}  // namespace ferrel::testing
