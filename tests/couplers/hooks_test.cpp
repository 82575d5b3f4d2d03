// Dependent declarations, work between runs, and checkpoints that are older than an option.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "io/checkpoint/checkpoint.hpp"
#include "tests/couplers/actors.hpp"
#include "tests/support/data.hpp"

namespace ferrel::testing {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::ThrowsMessage;

/// In every step, it adds `gain` times x, in degrees Celsius, to the sum y, if anyone writes x.
class Follower final : public Component {
 public:
  void declare(Declarations& d) override {
    gain_ = d.option("gain").or_default(1);
    meddles_ = d.flag("meddles").or_default(false);
    share_ = d.adds_to<double>({"y", "K", Levels::none, -1e3, 1e3});
    runs_ = d.state<double>("runs", Shape{1, 1}, nullptr);
    between_ = d.state<double>("seconds_between", Shape{1, 1}, nullptr);
  }
  void declare_dependent(Declarations& d) override {
    if (d.find("x")) x_ = d.imports<double>({"x", "degC"});
    if (meddles_) d.updates<double>(fields::air_temperature);
  }
  void run(const Step& /*step*/) override { work(runs_, 1); }
  bool runs_between() const override { return true; }
  void run_between(const Step& step) override { work(between_, step.seconds()); }

 private:
  void work(const Field<double>& tally, double amount) const {
    detail::combine(tally, tally, 1, 0, amount);
    if (x_.has_memory()) detail::combine(x_, share_, 0, gain_);
  }

  double gain_ = 1;
  bool meddles_ = false;
  Field<const double> x_;
  Field<double> share_, runs_, between_;
};

class Hooks : public ::testing::Test {
 protected:
  static Model model(const std::string& components) {
    Registry types = registry();
    types.add({"follower", {}, "", [](Precision) { return std::make_unique<Follower>(); }});
    return {parse_yaml("{levels: 2, duration: 6 h, dt: 1 h, components: [" + components + "]}", "test.yaml"), types,
            Precision::f64};
  }

  /// After one step, by a release in which the follower had no `gain` and the planet no `obliquity`.
  Checkpoint old_checkpoint() const {
    Model first = model("{type: follower, every: 3 h}");
    first.start(device_);
    first.step();
    Snapshot snapshot = first.snapshot();
    snapshot.moment.experiment.find("components")->items.back().erase("gain");
    snapshot.moment.experiment.find("planet")->erase("obliquity");
    write_checkpoint(folder_.path() / "stored.h5", snapshot, {});
    return Checkpoint(folder_.path() / "stored.h5");
  }

  TemporaryFolder folder_;
  std::shared_ptr<Device> device_ = Device::open("checked");
  std::string source_ = "{type: actor, verb: owns, field: x, value: 273.15, growth: 1}";
};

TEST_F(Hooks, WorkBetweenRunsSeesConvertedImportsAndRenewsSums) {
  const Model done = finished(model(source_ + ", {type: follower, every: 3 h}"), device_);
  EXPECT_THAT(values(done, "follower.runs"), ElementsAre(2));
  EXPECT_THAT(values(done, "follower.seconds_between"), ElementsAre(4 * 3600));
  EXPECT_THAT(values(done, "y"), Each(::testing::DoubleNear(5, 1e-12)));
}

TEST_F(Hooks, WorkBetweenRunsIsRangeChecked) {
  EXPECT_THAT([&] { finished(model(source_ + ", {type: follower, every: 3 h, gain: 600}"), device_); },
              ThrowsMessage<RunError>(HasSubstr("after follower, 2000-01-01 02:00")));
}

TEST_F(Hooks, ADependentDeclarationSeesLaterComponentsButChangesNoField) {
  EXPECT_THAT(values(finished(model("{type: follower}, " + source_), device_), "y"),
              Each(::testing::DoubleNear(4, 1e-12)));
  EXPECT_THAT(values(finished(model("{type: follower}"), device_), "y"), Each(0));
  EXPECT_THAT([] { model("{type: follower, meddles: true}"); },
              ThrowsMessage<RunError>(HasSubstr("Name it in declare")));
}

TEST_F(Hooks, AKeyThatACheckpointLacksStandsForItsDefault) {
  Model same = model("{type: follower, every: 3 h, gain: 1.0}");
  const BranchReport report = same.resume(device_, old_checkpoint());
  EXPECT_THAT(report.differences, IsEmpty());
  EXPECT_THAT(report.fresh, IsEmpty());
  same.step();
  EXPECT_THAT(values(same, "follower.runs"), ElementsAre(1));

  Setting earlier = same.resolved();
  earlier.find("components")->items.back().erase("gain");
  EXPECT_EQ(same.respelt(earlier), same.resolved());
}

TEST_F(Hooks, AChangedComponentThatWorksBetweenRunsRunsAtOnce) {
  Model other = model("{type: follower, every: 3 h, gain: 2}");
  EXPECT_THAT(other.resume(device_, old_checkpoint()).differences, ElementsAre("follower.gain: (none) -> 2"));
  other.step();
  EXPECT_THAT(values(other, "follower.runs"), ElementsAre(2));
}

}  // namespace
}  // namespace ferrel::testing
