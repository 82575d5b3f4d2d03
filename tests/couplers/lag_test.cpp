#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <deque>
#include <random>
#include <utility>

#include "couplers/errands.hpp"
#include "io/checkpoint/checkpoint.hpp"
#include "tests/couplers/actors.hpp"
#include "tests/support/data.hpp"

namespace ferrel::testing {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

/// A run sets y to x plus 100 for each step on its clock; work between runs, to minus that. It also stores x, as heat.
class Relay final : public Component {
 public:
  void declare(Declarations& d) override {
    runs_between_ = d.flag("between").or_default(false);
    auto x = d.imports<double>({"x", "K"});
    const bool at_end = d.flag("at_end").or_default(false);
    if (at_end) d.runs_at_end_of_period();
    if (d.flag("mean").or_default(at_end)) x.time_mean();
    x_ = x;
    y_ = d.owns<double>({"y", "K"});
    hours_ = d.owns<double>({"hours", "h"});
    heat_ = d.owns<double>({"heat", "J m-2"});
    setting_ = d.owns<double>({"setting", "1"});
    if (d.flag("holds").or_default(false)) d.tendency_of<double>({"x", "K"}, "K s-1");
    value_ = d.option("setting").or_default(0);
    d.budget_flux(Budget::energy, "x", x_);
    d.budget_store(Budget::energy, heat_, 1);
  }
  void initialize(const Step& /*step*/) override { fill(setting_, value_); }
  void cold_start(const Step& /*step*/) override {
    fill(y_, 7);
    fill(heat_, 0);
  }
  void run(const Step& step) override {
    relay(step, 1);
    fill(hours_, step.seconds() / 3600);
    detail::combine(x_, heat_, 1, step.seconds());
  }
  bool runs_between() const override { return runs_between_; }
  void run_between(const Step& step) override { relay(step, -1); }

 private:
  void relay(const Step& step, double sign) const {
    detail::combine(x_, y_, 0, sign, sign * 100 * static_cast<double>(step.clock().steps()));
  }

  bool runs_between_ = false;
  double value_ = 0;
  Field<const double> x_;
  Field<double> y_, hours_, heat_, setting_;
};

Registry with_relay() {
  Registry types = registry();
  types.add({"relay", {}, "", [](Precision) { return std::make_unique<Relay>(); }});
  return types;
}

/// x is the number of the step.
Setting relay_experiment(const std::string& keys, const std::string& dt = "1 h") {
  return parse_yaml(fmt::format("{{levels: 2, dt: {}, duration: 1 d, components: [{{type: actor, verb: owns, field: x, "
                                "growth: 1}}, {{type: relay, {}}}]}}",
                                dt, keys),
                    "test.yaml");
}

class Lag : public ::testing::Test {
 protected:
  static Model relay(const std::string& keys, const std::string& dt = "1 h") {
    return {relay_experiment(keys, dt), with_relay(), Precision::f64};
  }
  Model started(const std::string& keys, int steps = 0) const {
    Model model = relay(keys);
    model.start(device_);
    for (int step = 0; step < steps; ++step) model.step();
    return model;
  }
  Model resumed(const Model& stored, const std::string& keys, const std::string& dt = "1 h") const {
    write_checkpoint(folder_.path() / "stored.h5", stored.snapshot(), {});
    Model model = relay(keys, dt);
    model.resume(device_, Checkpoint(folder_.path() / "stored.h5"));
    return model;
  }
  /// A field's value after each of the next steps.
  static std::vector<double> course(Model&& model, int steps, const std::string& field = "y") {
    std::vector<double> seen;
    for (int step = 0; step < steps; ++step) {
      model.step();
      seen.push_back(values(model, field).front());
    }
    return seen;
  }

  TemporaryFolder folder_;
  std::shared_ptr<Device> device_ = Device::open("cpu", 1);
};

TEST_F(Lag, ResultsComeLateFromAClockThatIsAhead) {
  device_ = Device::open("checked");
  EXPECT_THAT(course(started("every: 2 h"), 5), ElementsAre(0, 0, 202, 202, 404));
  EXPECT_THAT(course(started("every: 2 h, lag: 3 h"), 8), ElementsAre(0, 0, 0, 0, 0, 502, 502, 704));
  EXPECT_THAT(course(started("every: 2 h, lag: 1 h"), 6), ElementsAre(0, 0, 0, 302, 302, 504));
}

TEST_F(Lag, TheFirstRunIsShownAtOnceAndCoversTheLag) {
  EXPECT_THAT(course(started("every: 2 h, lag: 3 h"), 6, "hours"), ElementsAre(5, 5, 5, 5, 5, 2));
}

TEST_F(Lag, WorkBetweenRunsArrivesInTheStepOfItsClock) {
  EXPECT_THAT(course(started("every: 3 h, lag: 2 h, between: true"), 8),
              ElementsAre(0, -100, -200, -301, -402, 503, -604, -705));
}

TEST_F(Lag, AComponentThatRunsAtTheEndKeepsItsInitialValuesAndItsWindow) {
  EXPECT_THAT(course(started("every: 2 h, lag: 1 h, at_end: true"), 7),
              ElementsAre(7, 7, 200.5, 200.5, 402.5, 402.5, 604.5));
}

TEST_F(Lag, TendenciesAndSharesAreLateToo) {
  const Model model = finished(model_of({"name: a, verb: tendency_of, field: air_temperature, unit: K h-1, growth: 1, "
                                         "lag: 2 h",
                                         "name: b, verb: adds_to, field: sum, growth: 1, every: 2 h, lag: 3 h",
                                         "name: c, verb: adds_to, field: sum, value: 100"},
                                        "duration: 7 h\ndt: 1 h"),
                               device_);
  EXPECT_NEAR(values(model, "air_temperature").front(), 250 + 3 + 4 + 5 + 6, 1e-12);
  EXPECT_EQ(values(model, "sum").front(), 100 + 5);
}

TEST_F(Lag, OfZeroIsNone) {
  const Model none = started("every: 2 h", 3), zero = started("every: 2 h, lag: 0 s, ranks: 0", 3);
  EXPECT_EQ(zero.snapshot().moment.experiment, none.snapshot().moment.experiment);
  EXPECT_EQ(zero.state_hash(), none.state_hash());
}

TEST_F(Lag, AnyTimetableRestartsExactlyAndClosesItsBudget) {
  std::mt19937 random(6);
  for (int trial = 0; trial < 24; ++trial) {
    const bool between = trial % 4 >= 2;
    const auto every = 1 + random() % 4, lag = 1 + random() % 6, stop = random() % 9;
    const std::string keys =
        fmt::format("every: {} h, lag: {} h, at_end: {}, between: {}", every, lag, trial % 2 == 1, between);
    SCOPED_TRACE(keys);
    Model unbroken = started(keys, static_cast<int>(stop));
    Model broken = resumed(unbroken, keys);
    for (int step = 0; step < 12; ++step) {
      unbroken.step();
      broken.step();
      ASSERT_EQ(broken.state_hash(), unbroken.state_hash());
      const BudgetLine line = broken.budgets()[2].lines.back();
      EXPECT_EQ(line.fluxes, unbroken.budgets()[2].lines.back().fluxes);
      if (between) continue;  // which stores nothing between its runs
      EXPECT_NEAR(line.residual, 0, 1e-13);
    }
    EXPECT_GT(broken.budgets()[2].lines.back().change, 0);
  }
}

TEST_F(Lag, AMeanThatIsUsedBetweenRunsRestartsExactly) {
  for (const char* keys : {"between: true", "between: true, at_end: true", "between: true, lag: 2 h", "holds: true"}) {
    const std::string all = std::string("every: 4 h, mean: true, ") + keys;
    Model unbroken = started(all, 6);
    Model broken = resumed(unbroken, all);
    for (int step = 0; step < 4; ++step) {
      unbroken.step();
      broken.step();
      EXPECT_EQ(broken.state_hash(), unbroken.state_hash()) << keys;
      EXPECT_EQ(broken.budgets()[2].lines.back().fluxes, unbroken.budgets()[2].lines.back().fluxes) << keys;
    }
  }
}

TEST_F(Lag, ABranchKeepsTheWindowOfAMean) {
  // After seven steps, x has been 5 and 6 since the last run at the start of a period; 4, 5 and 6 since one at the end.
  const std::string between = "every: 4 h, mean: true, between: true", at_end = between + ", at_end: true";
  EXPECT_THAT(course(resumed(started(between, 7), between + ", setting: 1"), 1), ElementsAre(700 + (5 + 6 + 7) / 3));
  EXPECT_THAT(course(resumed(started(at_end, 7), at_end + ", setting: 1"), 1), ElementsAre(700 + 5.5));
  EXPECT_THAT(course(resumed(started(at_end, 7), at_end + ", setting: 1"), 1, "hours"), ElementsAre(4));
  // A new mean has missed three of its four steps.
  const Model instant = started("every: 4 h, at_end: true, mean: false", 7);
  EXPECT_THAT(course(resumed(instant, "every: 4 h, at_end: true"), 1), ElementsAre(700 + (3 * 6 + 7) / 4.0));
}

TEST_F(Lag, ABranchMayAddChangeOrDropIt) {
  // After three steps the relay has run at 0 h and 2 h, and stores 2 K for 2 h.
  const Model plain = started("every: 2 h", 3);
  EXPECT_THAT(course(resumed(plain, "every: 2 h, lag: 2 h"), 4), ElementsAre(303, 303, 303, 604));
  EXPECT_THAT(course(resumed(plain, "every: 2 h, lag: 2 h"), 1, "heat"), ElementsAre((2 * 2 + 3 * 3) * 3600));
  EXPECT_THAT(course(resumed(plain, "every: 2 h, lag: 2 h, setting: 5"), 1, "setting"), ElementsAre(5));

  const Model late = started("every: 2 h, lag: 2 h", 3);
  EXPECT_THAT(course(resumed(late, "every: 2 h, lag: 1 h"), 3), ElementsAre(303, 303, 504));
  EXPECT_THAT(course(resumed(late, "every: 2 h"), 2), ElementsAre(0, 404));
  EXPECT_THAT(course(resumed(late, "every: 2 h, lag: 2 h", "30 min"), 3), ElementsAre(0, 0, 402));
}

TEST_F(Lag, AChangeOfOptionsShowsWhatWasInFlight) {
  const Model stored = started("every: 2 h, lag: 3 h, at_end: true", 3);
  EXPECT_THAT(course(resumed(stored, "every: 2 h, lag: 3 h, at_end: true, setting: 1"), 4),
              ElementsAre(400.5, 400.5, 400.5, 602.5));
}

TEST_F(Lag, HasASayInTheStep) {
  EXPECT_EQ(model_of({"verb: owns, field: x, lag: 25 min"}).clock().step(), std::chrono::minutes(5));
}

TEST_F(Lag, ThatCannotBeKeptIsRefused) {
  const auto refusal = [](const std::vector<std::string>& cast, const std::string& words) {
    EXPECT_THAT([&] { model_of(cast, "duration: 2 h\ndt: 1 h"); },
                ThrowsMessage<InputError>(AllOf(HasSubstr("test.yaml:5"), HasSubstr(words))));
  };
  refusal({"verb: owns, field: x, lag: 90 min"}, "no multiple of the step, 1 h. Use 1 h or 2 h");
  refusal({"verb: owns, field: x, lag: 300 h"}, "300 sets of results in flight, and the limit is 256");
  refusal({"verb: updates, field: air_temperature, lag: 1 h"}, "updates air_temperature in place");
  refusal({"verb: owns, field: x, lag: 1 h", "name: b, verb: updates, field: x"}, "another component changes");
  refusal({"type: single_column, lag: 1 h"}, "the core cannot be late");
  refusal({"type: single_column, ranks: 1"}, "the core has all the ranks");
  refusal({"verb: owns, field: x, ranks: -1"}, "ranks: must be from 0");
}

TEST(OwnRanks, WithoutALagOrWithoutTheProgramGetAWarning) {
  EXPECT_THAT(model_of({"verb: owns, field: x, ranks: 2, every: 1 h"}).warnings(),
              AllOf(Contains(AllOf(HasSubstr("cannot overlap"), HasSubstr("Add lag: 1 h."))),
                    Contains(HasSubstr("Only 'ferrel run' acts on 'ranks'"))));
  EXPECT_THAT(model_of({"verb: owns, field: x, ranks: 2", "name: b, verb: updates, field: x"}).warnings(),
              Contains(HasSubstr("It can have no lag: it owns x")));
}

/// The other side, behind an MPI that buffers nothing: it takes no errand before it is rid of the last one's results.
class StrictGuest final : public detail::Errands {
 public:
  explicit StrictGuest(std::int64_t boxes) : Errands(boxes) {}

  std::deque<std::size_t> posted;  // the boxes whose results are still out

 private:
  void post(std::size_t box) override {
    EXPECT_EQ(std::ranges::count(posted, box), 0) << "the box is still in use";
    posted.push_back(box);
  }
  void await_arrival(std::size_t box) override {
    EXPECT_TRUE(!posted.empty() && posted.front() == box) << "the guest waits to send earlier results";
    EXPECT_FALSE(std::exchange(has_arrived_, true));
  }
  void receive(std::size_t box) override {
    ASSERT_TRUE(!posted.empty() && posted.front() == box) << "the guest will never send these";
    EXPECT_TRUE(std::exchange(has_arrived_, false));
    posted.pop_front();
  }

  bool has_arrived_ = false;
};

TEST(OwnRanks, NoOrderOfErrandsDeadlocksAndOnlyWhatIsDueIsAwaited) {
  using std::chrono::hours;
  std::mt19937 random(7);
  for (int trial = 0; trial < 200; ++trial) {
    const int boxes = 1 + trial % 5, lag = trial / 5 % 7;
    StrictGuest guest(boxes);
    std::vector<int> due;  // [h] of the errands that nothing has forced back
    for (int now = 0; now < 30; ++now) {
      guest.collect(hours(now));
      std::erase_if(due, [&](int time) { return time <= now; });
      ASSERT_EQ(guest.posted.size(), due.size());
      if (random() % 3 == 0) continue;
      const bool is_run = random() % 4 == 0;
      guest.give(is_run, hours(now + lag));
      due.push_back(now + lag);
      due.erase(due.begin(), due.end() - std::min<std::ptrdiff_t>(std::ssize(due), is_run ? 1 : boxes));
    }
    guest.collect();
    EXPECT_TRUE(guest.posted.empty());
  }
}

}  // namespace
}  // namespace ferrel::testing
