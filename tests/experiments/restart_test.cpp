// Checkpoints, --resume and --restart, as a user meets them. tests/system has what needs several processes.

#include <regex>
#include <set>

#include "experiments/interruptions.hpp"
#include "io/netcdf_reader.hpp"
#include "tests/experiments/program_fixture.hpp"

namespace ferrel {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Restart : public Program {
 protected:
  void SetUp() override {
    Program::SetUp();
    write("sea.yaml", R"(
start: 2000-01-30
duration: 4 d
dt: 1 h
levels: 6
components: [{type: gray, every: 5 h}, {type: boundary_layer}, {type: slab_ocean, depth: 1 m}]
output: [{name: hourly, fields: [ts], every: 1 h}, {name: monthly, fields: [ts, ta], every: 1 month, statistic: mean}]
checkpoint: {every: 1 d, keep: 3}
)");
  }

  /// What a run of sea.yaml printed. It must succeed.
  static std::string go(const std::string& flags) {
    const Outcome outcome = ferrel("run sea.yaml " + flags);
    EXPECT_EQ(outcome.status, 0) << flags << "\n" << outcome.error;
    return outcome.out;
  }

  static nlohmann::json summary(const std::string& folder) {
    return nlohmann::json::parse(read(folder + "/summary.json"));
  }

  static std::vector<double> numbers(const std::string& file, const std::string& name) {
    return NetcdfReader().open(file)->numbers(name);
  }

  static std::set<std::string> files_in(const fs::path& folder) {
    std::set<std::string> names;
    for (const fs::path& file : fs::directory_iterator(folder)) names.insert(file.filename());
    return names;
  }

  static void expect_as_unbroken(const std::string& folder) {
    go("--output unbroken --overwrite");
    EXPECT_EQ(summary(folder)["state_hash"], summary("unbroken")["state_hash"]);
    for (const char* file : {"/hourly.nc", "/monthly.nc"}) {
      for (const char* name : {"time", "ts"})
        EXPECT_EQ(numbers(folder + file, name), numbers(std::string("unbroken") + file, name)) << file << " " << name;
    }
  }
};

TEST_F(Restart, KeepsTheNewestCheckpointsAndOneAtTheEnd) {
  go("--output a --duration 100h");
  EXPECT_THAT(files_in("a/checkpoints"), ElementsAre("2000-02-02.h5", "2000-02-03.h5", "2000-02-03_040000.h5"));
  go("--output b --duration 70d --set checkpoint.every=1month --set checkpoint.keep=9 --set output=[]");
  EXPECT_THAT(files_in("b/checkpoints"),
              ElementsAre("2000-02-01.h5", "2000-03-01.h5", "2000-04-01.h5", "2000-04-10.h5"));
}

TEST_F(Restart, BetweenRadiationCallsAndInsideAMonthIsExact) {
  go("--output a --duration 27h");
  EXPECT_THAT(go("--output a --resume"),
              AllOf(HasSubstr("at 2000-01-31 03:00"), HasSubstr("duration: 27h -> 4 d"), Not(HasSubstr("afresh"))));
  EXPECT_EQ(summary("a")["first_step"], 27);
  expect_as_unbroken("a");
}

TEST_F(Restart, SkipsADamagedCheckpointAndSaysSo) {
  go("--output a --duration 3d");
  fs::resize_file("a/checkpoints/2000-02-02.h5", 3000);
  EXPECT_THAT(go("--output a --resume"),
              AllOf(HasSubstr("2000-02-02.h5"), HasSubstr("Going on from a/checkpoints/2000-02-01.h5")));
  expect_as_unbroken("a");
}

TEST_F(Restart, ResumeStartsANewFolderButNeverReplacesResults) {
  EXPECT_THAT(go("--output a --resume"), HasSubstr("starts from its beginning"));
  fs::remove_all("a/checkpoints");
  EXPECT_THAT(refusal("run sea.yaml --output a --resume"), HasSubstr("no checkpoint to resume from"));
  expect_as_unbroken("a");
}

TEST_F(Restart, ABranchOutlivesItsOrigin) {
  go("--output a --duration 2d");
  const Outcome failed =
      ferrel("run sea.yaml --output b --restart a/checkpoints/2000-02-01.h5 --set surface.depth=1e-7");
  EXPECT_EQ(failed.status, 1);
  EXPECT_THAT(failed.error, HasSubstr("Last good checkpoint: b/checkpoints/2000-02-01.h5"));
  fs::remove_all("a");
  go("--output b --resume --set surface.depth=1m");
  EXPECT_EQ(summary("b")["state_hash"], run("sea.yaml")["state_hash"]);
  EXPECT_EQ(numbers("b/hourly.nc", "ts").size(), 48);
}

TEST_F(Restart, AFolderThatIsOlderThanAnOptionBeginsAgain) {
  go("--output a");
  fs::remove_all("a/checkpoints");
  write("a/unsaved", "");
  const std::string pinned = read("a/experiment.yaml");
  const std::string older = std::regex_replace(pinned, std::regex("(, |\n *)between_calls: held"), "");
  ASSERT_NE(older, pinned);
  write("a/experiment.yaml", older);
  EXPECT_THAT(refusal("run sea.yaml --output a --resume --set radiation.between_calls=follow"),
              HasSubstr("a run of other settings"));
  EXPECT_THAT(go("--output a --resume"), HasSubstr("starts from its beginning"));
}

TEST_F(Restart, ABranchThatWasNeverSavedBeginsAgainFromItsOrigin) {
  go("--output a --duration 2d");
  go("--output b --restart a/checkpoints/2000-02-01.h5");
  fs::remove_all("b/checkpoints");
  write("b/unsaved", "");
  fs::rename("a", "moved");
  EXPECT_THAT(refusal("run sea.yaml --output b --resume"), HasSubstr("2000-02-01.h5"));
  fs::rename("moved", "a");
  EXPECT_THAT(refusal("run sea.yaml --output b --resume --set surface.depth=2m"), HasSubstr("a run of other settings"));
  EXPECT_EQ(numbers("b/hourly.nc", "ts").size(), 48);
  go("--output b --resume");
  EXPECT_EQ(summary("b")["first_step"], 48);
}

TEST_F(Restart, AForgottenFlagChangesNothing) {
  for (const std::string flag :
       {"slab_ocean.depth=5m", "surface.type=fixed_sst", "checkpoint.keep=9", "output=[]", "dt=30min"}) {
    go("--output a --overwrite --duration 1d --set " + flag);
    const std::string experiment = read("a/experiment.yaml");
    EXPECT_THAT(refusal("run sea.yaml --output a --resume"), HasSubstr("now left out")) << flag;
    EXPECT_EQ(read("a/experiment.yaml"), experiment);
    go("--output a --resume --duration 25h --set " + flag);
    EXPECT_EQ(ferrel("run a/experiment.yaml --output a --resume --duration 26h").status, 0);
    EXPECT_THAT(refusal("run sea.yaml --output a --resume"), HasSubstr("now left out")) << flag;
  }
}

TEST_F(Restart, AForgottenFlagIsNoticedIfItsStreamHasASpaceInItsName) {
  write("spaced.yaml", "extend: sea.yaml\noutput: [{name: the sea, fields: [ts], every: 1 h}]");
  ASSERT_EQ(ferrel({"run", "spaced.yaml", "--output=a", "--duration=1d", "--set=the sea.every=2h"}).status, 0);
  EXPECT_THAT(refusal("run spaced.yaml --output a --resume"), HasSubstr("now left out"));
}

TEST_F(Restart, AnotherFlagDoesNotExcuseAForgottenOne) {
  const std::string output = "output=[]";
  const std::string components = "components=[{type: gray, every: 5 h}, {type: boundary_layer}, {type: slab_ocean}]";
  const std::vector<std::pair<std::string, std::string>> cases{{"surface.depth=5m", output},
                                                               {"slab_ocean.depth=5m", components},
                                                               {"gray.every=2h", "hourly.every=2h"},
                                                               {"checkpoint.keep=9", output},
                                                               {components, output}};
  for (const auto& [forgotten, kept] : cases) {
    const std::string keep = "--set=" + kept, forget = "--set=" + forgotten;
    ASSERT_EQ(ferrel({"run", "sea.yaml", "--output=a", "--overwrite", "--duration=1d", keep, forget}).status, 0);
    EXPECT_THAT(ferrel({"run", "sea.yaml", "--output=a", "--resume", keep}).error, HasSubstr("now left out")) << forget;
    EXPECT_EQ(ferrel({"run", "sea.yaml", "--output=a", "--resume", "--duration=25h", keep, forget}).status, 0);
  }
  go("--output a --overwrite --duration 1d --set slab_ocean.depth=5m");
  go("--output a --resume --duration 25h --set surface.depth=6m");
}

TEST_F(Restart, ResumingAFinishedRunReplacesNothing) {
  go("--output a --precision f64");
  const std::string before = read("a/summary.json") + read("a/checkpoints/2000-02-03.h5");
  EXPECT_THAT(go("--output a --resume --precision f32"), HasSubstr("already reached its end"));
  EXPECT_EQ(read("a/summary.json") + read("a/checkpoints/2000-02-03.h5"), before);
}

TEST_F(Restart, AStreamKeepsItsMeanOrIsRefusedHoweverItIsRespelt) {
  go("--output a --duration 1d --set monthly.levels=[500hPa]");
  EXPECT_THAT(refusal("run sea.yaml --output a --resume --set monthly.levels=[50000Pa]"),
              HasSubstr("monthly.nc cannot be continued"));
  const Outcome outcome = ferrel({"run", "sea.yaml", "--output=a", "--resume", "--set=monthly.levels=[500 hPa]"});
  EXPECT_EQ(outcome.status, 0) << outcome.error;
  EXPECT_THAT(numbers("a/monthly.nc", "time_bnds"), ElementsAre(0, 2, 2, 4));
}

TEST_F(Restart, ResultsNeedNoCheckpoint) {
  go("--output a --set checkpoint=none");
  EXPECT_THAT(files_in("a"), ElementsAre("experiment.yaml", "ferrel.log", "hourly.nc", "monthly.nc", "set_keys.txt",
                                         "summary.json", "wiring.json"));
  fs::create_directories("b/checkpoints/2000-02-03.h5");  // which the last checkpoint cannot replace
  write("b/ferrel.log", "");
  const Outcome outcome = ferrel("run sea.yaml --output b --overwrite");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.error, HasSubstr("cannot write the checkpoint"));
  expect_as_unbroken("b");
}

TEST_F(Restart, CompareMissesNoLostOutput) {
  go("--output a");
  go("--output b --duration 1d");
  fs::remove("b/hourly.nc");
  go("--output b --resume");
  EXPECT_EQ(ferrel("compare a b").status, 1);
  fs::remove("b/hourly.nc");
  EXPECT_EQ(ferrel("compare a b").status, 1);
  fs::copy("a/hourly.nc", "b");
  EXPECT_EQ(ferrel("compare a b").status, 0);
}

TEST_F(Restart, KeepsTheStoredPrecisionUnlessToldAndWideningLosesNothing) {
  go("--output a --duration 1d");
  EXPECT_THAT(go("--output b --restart a/checkpoints/2000-01-31.h5 --duration 1d --precision f64"),
              HasSubstr("precision: f32 -> f64"));
  go("--output b --resume --duration 1d");
  EXPECT_EQ(summary("b")["precision"], "f64");
  go("--output c --restart b/checkpoints/2000-01-31.h5 --precision f32");
  EXPECT_EQ(summary("c")["state_hash"], run("sea.yaml")["state_hash"]);
}

TEST_F(Restart, ASwappedSurfaceTakesOverOrPrescribesTheTemperature) {
  go("--output slab --duration 1d");
  const std::string from = " --restart slab/checkpoints/2000-01-31.h5 --set surface.type=fixed_sst";
  EXPECT_THAT(go("--output fixed --set surface.temperature=280" + from),
              AllOf(HasSubstr("surface.type: slab_ocean -> fixed_sst"), HasSubstr("the budgets")));
  EXPECT_THAT(numbers("fixed/hourly.nc", "ts"), Each(280));
  go("--output deep --duration 5d --set surface.depth=1e9 --restart fixed/checkpoints/2000-02-03.h5");
  EXPECT_THAT(numbers("deep/hourly.nc", "ts"), Each(280));
}

TEST_F(Restart, ChangedGasesTakeEffectAndANewTracerStartsAlone) {
  const auto flags = [](Arguments more) {
    more.insert(more.begin(),
                {"run", "aquaplanet", "--set=resolution=3400km", "--set=levels=6", "--set=radiation.type=gray",
                 "--set=output=[{name: o, fields: [ta, mole_fraction_of_carbon_dioxide_in_air], every: 1 h}]"});
    return more;
  };
  ASSERT_EQ(ferrel(flags({"--output=a", "--duration=4h", "--set=checkpoint.every=2h"})).status, 0);
  const Outcome branch = ferrel(flags({"--output=b", "--duration=4h", "--restart=a/checkpoints/2000-01-01_020000.h5",
                                       "--set=gases.co2=0.25", "--set=tracers=[dust]"}));
  ASSERT_EQ(branch.status, 0) << branch.error;
  EXPECT_THAT(branch.out, AllOf(HasSubstr("gases.co2: "), HasSubstr("afresh:\n  dust\n")));
  EXPECT_THAT(numbers("b/o.nc", "mole_fraction_of_carbon_dioxide_in_air"), Each(0.25));
  // Gray air does not feel the gas, and nothing feels the tracer.
  const std::vector<double> unbroken = numbers("a/o.nc", "ta");
  EXPECT_EQ(numbers("b/o.nc", "ta"), std::vector(unbroken.begin() + std::ssize(unbroken) / 2, unbroken.end()));
}

TEST_F(Restart, WarnsOfABranchThatHasNoStepToTake) {
  go("--output a --duration 2d");
  const std::string branch = "run sea.yaml --restart a/checkpoints/2000-02-01.h5 --set surface.depth=2m --output ";
  const auto warns = HasSubstr("no step is taken");
  EXPECT_THAT(ferrel(branch + "b --duration 2d").error, warns);
  EXPECT_THAT(ferrel(branch + "c --duration 3d").error, ::testing::Not(warns));
  EXPECT_THAT(ferrel("run sea.yaml --output a --duration 2d --resume").error, ::testing::Not(warns));
}

TEST_F(Restart, TheSummarySaysWhatTimeTheBudgetsCover) {
  go("--output a --duration 2d");
  go("--restart a/checkpoints/2000-02-01.h5 --output same");
  go("--restart a/checkpoints/2000-02-01.h5 --output other --set surface.depth=2m");
  EXPECT_EQ(summary("same")["budgets"]["energy"]["since"], "2000-01-30 00:00");
  EXPECT_EQ(summary("other")["budgets"]["energy"]["since"], "2000-02-01 00:00");
  EXPECT_EQ(summary("other")["budgets"]["energy"]["until"], "2000-02-03 00:00");
}

TEST_F(Restart, RefusalsLoseNothing) {
  go("--output a --duration 2d");
  const std::string file = "a/checkpoints/2000-02-01.h5";
  const std::string experiment = read("a/experiment.yaml");
  EXPECT_THAT(refusal("run sea.yaml --output a --resume --set levels=7"),
              HasSubstr("different grid: it has 6 levels, and this experiment 7"));
  EXPECT_THAT(refusal("run sea.yaml --output a --resume --duration 1d"), HasSubstr("give a longer one"));
  EXPECT_THAT(refusal("run sea.yaml --output a --overwrite --restart " + file),
              HasSubstr("--resume in place of --restart"));
  EXPECT_THAT(refusal("run sea.yaml --output a --overwrite --restart sea.yaml"), HasSubstr("sea.yaml"));
  EXPECT_THAT(refusal("run sea.yaml --output a --resume --overwrite"), HasSubstr("Give one of the two"));
  EXPECT_THAT(refusal("run held-suarez --set levels=6 --output b --restart " + file),
              HasSubstr("different grid: it has 1 columns"));
  write("north.yaml", "duration: 4 d\nlevels: 6\ncomponents: [{type: single_column, latitude: 9}]");
  EXPECT_THAT(refusal("run north.yaml --output b --restart " + file), HasSubstr("columns differ in latitude"));
  EXPECT_FALSE(fs::exists("b"));
  EXPECT_EQ(read("a/experiment.yaml"), experiment);
  go("--output a --resume");
  expect_as_unbroken("a");
}

TEST_F(Restart, OverwritingLeavesNoOldCheckpointToResumeFrom) {
  go("--output a");
  write("a/checkpoints/notes.txt", "mine");
  go("--output a --overwrite --duration 1d");
  EXPECT_THAT(files_in("a/checkpoints"), ElementsAre("2000-01-31.h5", "notes.txt"));
}

TEST_F(Restart, TheWallLimitStopsARunThatThenGoesOn) {
  EXPECT_THAT(go("--output a --set wall_limit=0.000001s"), HasSubstr("Stopped for wall_limit"));
  EXPECT_EQ(summary("a")["finished"], false);
  go("--output a --resume --set wall_limit=1h");
  EXPECT_EQ(summary("a")["finished"], true);
  expect_as_unbroken("a");
}

TEST(WallLimit, LeavesRoomForTwoOfTheLongestStepsAndAReserve) {
  EXPECT_FALSE(detail::is_out_of_time(79, 5, 100));
  EXPECT_TRUE(detail::is_out_of_time(80, 5, 100));
  EXPECT_FALSE(detail::is_out_of_time(86'099, 0, 86'400));
  EXPECT_TRUE(detail::is_out_of_time(86'100, 0, 86'400));
}

TEST_F(Restart, TheSavedExperimentResumesItsRun) {
  go("--output a --duration 1d --set trace_hashes=true --set wall_limit=1h");
  EXPECT_EQ(ferrel("run a/experiment.yaml --output a --resume --duration 4d").status, 0);
  expect_as_unbroken("a");
}

TEST_F(Restart, BadKeysAreNamedTogether) {
  write("bad.yaml",
        "duration: 1 d\ncomponents: []\ncheckpoint: {evry: 1 d, keep: 0}\nwall_limit: 12\ntrace_hash: true\n");
  EXPECT_THAT(refusal("check bad.yaml"),
              AllOf(HasSubstr("bad.yaml:3"), HasSubstr("Did you mean 'every'?"), HasSubstr("keep"),
                    HasSubstr("bad.yaml:4"), HasSubstr("Did you mean 'trace_hashes'?")));
  EXPECT_THAT(refusal("check sea.yaml --set checkpoint=10d"), HasSubstr("{every: 10 d, keep: 2}"));
}

}  // namespace
}  // namespace ferrel
