// The command line, as users meet it.

#include <netcdf.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "experiments/builtin.hpp"
#include "experiments/run_record.hpp"
#include "experiments/shipped.hpp"
#include "io/experiment_file.hpp"
#include "tests/experiments/program_fixture.hpp"

namespace ferrel {
namespace {

using detail::RunRecord;
using detail::shipped_experiments;

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

const std::string coarse = " --device cpu --threads 1 --set resolution=1700km --set levels=12 ";

const std::string gray_column = R"(duration: 1 d
dt: 1 h
levels: 12
components:
  - {type: gray, every: 2 h}
  - type: boundary_layer
  - {type: slab_ocean, depth: 2 m}
output:
  - {name: hourly, fields: [ts], every: 1 h}
)";

/// The length of a file's time axis; 0 if it cannot be opened.
std::size_t records_in(const fs::path& path) {
  int file = 0;
  int time = 0;
  std::size_t length = 0;
  if (nc_open(path.c_str(), NC_NOWRITE, &file) != NC_NOERR) return 0;
  if (nc_inq_dimid(file, "time", &time) == NC_NOERR) nc_inq_dimlen(file, time, &length);
  nc_close(file);
  return length;
}

TEST_F(Program, RefusesTextThatItsCheckpointCouldNotHold) {
  for (const std::string name : {"caf\xe9", "x\u00a0y"}) {
    const std::string line = "run held-suarez --duration 2h --output refused" + coarse + "--set name=";
    EXPECT_THAT(refusal(line + name), HasSubstr("a run cannot store it"));
    EXPECT_FALSE(fs::exists("refused"));
  }
  EXPECT_EQ(ferrel("check held-suarez --set name=caf\u00e9" + coarse).status, 0);
}

TEST_F(Program, WritesOutputWhereALinkAndItsParentLead) {
  fs::create_directories("deep/deeper");
  fs::create_directory_symlink("deep/deeper", "link");
  write("one.yaml", gray_column);
  ASSERT_EQ(ferrel("run one.yaml --device cpu --output link/../beside").status, 0);
  EXPECT_EQ(records_in("deep/beside/hourly.nc"), 24U);
}

TEST_F(Program, ExplainsItsCommands) {
  for (const std::string command :
       {"run", "check", "components", "info", "radiate", "bench dynamics", "bench rrtmgp"}) {
    EXPECT_THAT(ferrel("--help").out, HasSubstr(command));
    const Outcome help = ferrel(command + " --help");
    EXPECT_EQ(help.status, 0);
    EXPECT_THAT(help.out, HasSubstr("usage: ferrel " + command));
  }
  EXPECT_THAT(ferrel("info").out, AllOf(HasSubstr("cpu"), HasSubstr("checked"), HasSubstr("held-suarez")));
}

TEST_F(Program, DescribesEveryComponentAndEveryOption) {
  const std::string list = ferrel("components").out;
  for (const std::string& type : builtin_registry().types()) {
    EXPECT_THAT(list, HasSubstr(type));
    const Outcome outcome = ferrel("components " + type);
    EXPECT_EQ(outcome.status, 0) << outcome.error;
    EXPECT_THAT(outcome.out, HasSubstr("options:"));
  }
  EXPECT_THAT(ferrel("components slab_ocean").out,
              AllOf(HasSubstr("depth (number in m"), HasSubstr("surface_temperature")));
}

TEST_F(Program, RefusesBadArgumentsAndWritesNothing) {
  for (const auto& [line, message] : {std::pair{"", "a command is missing"},
                                      {"rnu column", "Did you mean 'run'?"},
                                      {"bench dynamic", "Did you mean 'bench dynamics'?"},
                                      {"components slab", "there is no component 'slab'"},
                                      {"run", "EXPERIMENT is missing"},
                                      {"run aquaplant", "Did you mean 'aquaplanet'?"},
                                      {"run no/file.yaml", "cannot read no/file.yaml"},
                                      {"run .", "is a folder"},
                                      {"run column --duration 10 d", "one argument too many"},
                                      {"run column --duration 10", "needs a unit"},
                                      {"run column --thread 2", "Did you mean '--threads'?"},
                                      {"run column --threads 0", "must be from 1 to 1024"},
                                      {"run column --threads 1 --threads 2", "given twice"},
                                      {"run column --output --overwrite", "output"},
                                      {"run column --precision double", "f32, f64"},
                                      {"run column --device cuda:99", "--device"},
                                      {"run column --set levels", "KEY=VALUE"},
                                      {"run column --set level=3", "Did you mean 'levels'?"},
                                      {"run column --set radiaton.type=gray", "Did you mean 'radiation'?"},
                                      {"run column --set surface.depth=2,5m", "comma"},
                                      {"run column --set name=../up", "no '/'"},
                                      {"run aquaplanet --set resolution=1m", "resolution"},
                                      {"run aquaplanet --set levels=100000", "levels"}}) {
    EXPECT_THAT(refusal(line), HasSubstr(message)) << line;
  }
  EXPECT_TRUE(fs::is_empty("."));
}

TEST_F(Program, ReportsAllFaultsOfAnExperimentAtOnce) {
  write("earth.yaml", R"(duration: 1 d
dt: 1 h
resoluton: 100 km
components:
  - {type: gray, every: 90 min}
  - {type: slab_ocean, dept: 2 m}
  - {type: fixed_sst, name: second_surface}
  - {type: condensation, depth: 2 m}
)");
  EXPECT_THAT(refusal("run earth.yaml"),
              AllOf(HasSubstr("earth.yaml:3"), HasSubstr("Did you mean 'resolution'?"), HasSubstr("90 min"),
                    HasSubstr("earth.yaml:6: slab_ocean has no option 'dept'. Did you mean 'depth'?"),
                    HasSubstr("second_surface"), HasSubstr("earth.yaml:8: condensation has no option 'depth'")));
  write("dark.yaml", "duration: 1 d\ndt: 1 h\ncomponents:\n  - {type: gray, every: 90 min}\n");
  EXPECT_THAT(refusal("check dark.yaml"), AllOf(HasSubstr("surface_temperature"), HasSubstr("90 min")));
}

TEST_F(Program, CheckShowsWiringLagsAndMemoryAndWritesNothing) {
  const Outcome outcome = ferrel("check aquaplanet" + coarse);
  EXPECT_EQ(outcome.status, 0) << outcome.error;
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("radiation (rrtmgp), every 2 h"), HasSubstr("Lags:"), HasSubstr(" MB")));
  EXPECT_TRUE(fs::is_empty("."));
}

TEST_F(Program, ANewTypeDropsOnlyTheOptionsThatItLacksAndSaysSo) {
  write("gray.yaml", gray_column);
  const Outcome outcome = ferrel("run gray.yaml --set surface.type=fixed_sst --set hourly.every=6h");
  ASSERT_EQ(outcome.status, 0) << outcome.error;
  EXPECT_THAT(outcome.error, HasSubstr("dropped 'depth: 2 m', since fixed_sst has no such option"));
  EXPECT_EQ(records_in("runs/gray/hourly.nc"), 4);
  EXPECT_THAT(refusal("check gray.yaml --set surface.depth=5m --set surface.type=fixed_sst"),
              HasSubstr("no option 'depth'"));

  const Outcome swapped = ferrel("check aquaplanet --set radiation.type=gray" + coarse);
  EXPECT_THAT(swapped.out, HasSubstr("radiation (gray), every 2 h"));
  EXPECT_THAT(swapped.error, AllOf(HasSubstr("warning"), HasSubstr("gases"), Not(HasSubstr("dropped"))));
}

TEST_F(Program, FlagsBeatTheEnvironmentWhichBeatsTheFile) {
  write("gray.yaml", gray_column + "device: cpu\nprecision: f64\nthreads: 3\n");
  const auto how = [](const nlohmann::json& summary) {
    return summary["precision"].dump() + summary["threads"].dump();
  };
  EXPECT_EQ(how(run("gray.yaml")), "\"f64\"3");
  setenv("FERREL_PRECISION", "f32", 1);
  setenv("FERREL_THREADS", "2", 1);
  EXPECT_EQ(how(run("gray.yaml")), "\"f32\"2");
  EXPECT_EQ(how(run("gray.yaml --threads 1 --set precision=f64")), "\"f64\"1");
  setenv("FERREL_DEVICE", "abacus", 1);
  EXPECT_THAT(refusal("check gray.yaml"), HasSubstr("FERREL_DEVICE"));
}

TEST_F(Program, NeverOverwritesUnlessToldAndThenOnlyARun) {
  write("gray.yaml", gray_column);
  ASSERT_EQ(ferrel("run gray.yaml").status, 0);
  EXPECT_THAT(refusal("run gray.yaml --duration 2h"), HasSubstr("--overwrite"));
  EXPECT_EQ(records_in("runs/gray/hourly.nc"), 24);

  write("runs/gray/hourly_analysis.nc", "mine");
  ASSERT_EQ(ferrel("run gray.yaml --overwrite --set hourly.name=renamed").status, 0);
  EXPECT_FALSE(fs::exists("runs/gray/hourly.nc"));
  EXPECT_EQ(records_in("runs/gray/renamed.nc"), 24);
  EXPECT_EQ(read("runs/gray/hourly_analysis.nc"), "mine");

  EXPECT_THAT(refusal("run gray.yaml --overwrite --output ."), HasSubstr("not a run"));
  EXPECT_THAT(refusal("run gray.yaml --output gray.yaml"), HasSubstr("cannot use gray.yaml"));
  const RunRecord busy("busy", RunRecord::Earlier::refuse, {});
  EXPECT_THAT(refusal("run gray.yaml --overwrite --output busy"), HasSubstr("still writing"));
}

TEST_F(Program, ARunThatCannotStartLeavesNoFolder) {
  const char* usual = std::getenv("FERREL_DATA");
  const std::string saved = usual == nullptr ? "" : usual;
  setenv("FERREL_DATA", "nowhere", 1);
  EXPECT_THAT(refusal("run column"), HasSubstr("nowhere"));
  setenv("FERREL_DATA", saved.c_str(), 1);
  EXPECT_FALSE(fs::exists("runs/column"));
}

TEST_F(Program, EveryShippedExperimentRunsAndItsPinnedFileRunsAgainToTheSameBits) {
  ASSERT_THAT(shipped_experiments(), testing::IsSupersetOf({"aquaplanet", "baroclinic-wave", "column", "held-suarez"}));
  for (const std::string& name : shipped_experiments()) {
    if (name == "rayleigh-benard" || name == "taylor-green") continue;   // see box_test.cpp
    if (name == "density-current" || name == "mountain-wave") continue;  // boxes too; see restart_test.py
    SCOPED_TRACE(name);
    const std::string q_flux = name == "earth-slab" ? " --set q_flux.file=etopo60.cdf --set q_flux.units=mW/m2" : "";
    const nlohmann::json first =
        run(name + (name == "column" ? " --threads 1" : coarse) + q_flux + " --duration 1d --precision f64");
    EXPECT_EQ(first["steps"].get<double>() * first["dt"].get<double>(), 86400);
    EXPECT_EQ(first["copies"], 0);
    EXPECT_EQ(first["allocations"], 0);
    for (const char* key : {"device", "precision", "ranks", "threads", "sypd", "timers", "budgets"}) {
      EXPECT_TRUE(first.contains(key)) << key;
    }
    const Setting pinned = read_experiment_file("out/experiment.yaml");
    for (const Setting& stream : pinned.find("output")->items) {
      EXPECT_EQ(records_in("out/" + stream.find("name")->text + ".nc"), 1);
    }
    const std::string device = first["device"];
    EXPECT_EQ(run("out/experiment.yaml --threads 1 --device " + device, "again")["state_hash"], first["state_hash"]);
    EXPECT_EQ(read("again/experiment.yaml"), read("out/experiment.yaml"));
  }
}

TEST_F(Program, ACoreWithoutAirSaysWhatItLacksAndIgnores) {
  const std::string check = "check shallow-water --set resolution=1700km --set ";
  for (const std::string field : {"ta", "hus", "hur", "prw", "ps_dry", "psl"}) {
    const Outcome outcome = ferrel(check + "daily.fields=" + field);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.error, HasSubstr("which no component of this experiment writes")) << field;
  }
  for (const std::string key : {"initial=baroclinic_wave", "tracers=[a]"})
    EXPECT_THAT(ferrel(check + key).error, HasSubstr("no effect on shallow_water"));
  EXPECT_THAT(ferrel(check + "levels=12").error, HasSubstr("levels has no effect"));
  EXPECT_EQ(ferrel(check + "seed=1").error, "");
}

TEST_F(Program, WarnsOfSettingsThatWouldUnlockALockedPlanet) {
  const std::string check = "check tidally-locked --set resolution=2500km --set ";
  EXPECT_THAT(ferrel(check + "planet={\"gravity\":5}").error, ::testing::ContainsRegex("drops its .*rotation_period"));
  EXPECT_THAT(ferrel(check + "radiation.sunlight=annual_mean").error, HasSubstr("lights all longitudes alike"));
  EXPECT_THAT(ferrel(check + "planet.gravity=9.8").error, ::testing::Not(HasSubstr("drops its")));
}

TEST_F(Program, TheHashDependsOnTheStateAndNotOnThreadsOrOutput) {
  const std::string line = "aquaplanet --device cpu --set resolution=1100km --set levels=8 --duration 3h --precision ";
  for (const std::string precision : {"f32", "f64"}) {
    const nlohmann::json hash = run(line + precision + " --threads 1")["state_hash"];
    EXPECT_EQ(run(line + precision + " --threads 2 --set output=[]")["state_hash"], hash);
    EXPECT_EQ(run(line + precision + " --threads 3 --set output=[]")["state_hash"], hash);
    EXPECT_NE(run(line + precision + " --threads 1 --set output=[] --set gases.co2=410ppm")["state_hash"], hash);
  }
}

TEST_F(Program, TheStepFollowsTheResolution) {
  const std::string line = "held-suarez --threads 1 --duration 1h --set levels=4 --set output=[] --set resolution=";
  const nlohmann::json wide = run(line + "1700km", "wide");
  const nlohmann::json fine = run(line + "200km");
  EXPECT_LE(fine["dt"], wide["dt"]);
  // The grid that a run pinned must not silently win over a new resolution.
  const Outcome again = ferrel("check wide/experiment.yaml --set resolution=200km");
  EXPECT_THAT(again.out + again.error,
              testing::AnyOf(HasSubstr(fine["columns"].dump() + " columns"), HasSubstr("resolution")));
}

TEST_F(Program, ABlowUpNamesFieldPlaceTimeAndComponentAndLeavesOutputReadable) {
  write("hot.yaml", gray_column + "planet: {solar_constant: 1e6 W m-2}\n");
  const Outcome outcome = ferrel("run hot.yaml --duration 100d --set radiation.sunlight=global_mean");
  EXPECT_EQ(outcome.status, 1) << outcome.error;
  EXPECT_THAT(
      outcome.error,
      testing::ContainsRegex("_temperature .* after [a-z_]+, 2000-01-[0-9]{2} [0-9:]{5}, at [0-9.]+[NS] [0-9.]+[EW]"));
  EXPECT_THAT(read("runs/hot/ferrel.log"), HasSubstr("_temperature is"));
  EXPECT_GT(records_in("runs/hot/hourly.nc"), 0);
  EXPECT_FALSE(fs::exists("runs/hot/summary.json"));
}

TEST_F(Program, AnInterruptEndsTheRunWithItsOutputClosed) {
  write("gray.yaml", gray_column);
  std::atomic<bool> ended = false;
  std::thread user([&] {
    while (!ended && !fs::exists("runs/gray/hourly.nc")) std::this_thread::yield();
    if (!ended) std::raise(SIGTERM);
  });
  const Outcome outcome = ferrel("run gray.yaml --duration 100years");
  ended = true;
  user.join();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.error, HasSubstr("stopped on request"));
  int file = 0;
  ASSERT_EQ(nc_open("runs/gray/hourly.nc", NC_NOWRITE, &file), NC_NOERR);
  nc_close(file);
}

TEST_F(Program, BenchmarksPrintOnlyJsonAndWriteNothing) {
  for (const std::string name : {"dynamics", "aquaplanet", "aquaplanet-cloudy", "held-suarez", "spectral-dynamics"}) {
    const Outcome outcome = ferrel("bench " + name + coarse + "--duration 2h --json");
    ASSERT_EQ(outcome.status, 0) << outcome.error;
    const auto result = nlohmann::json::parse(outcome.out);
    if (name != "spectral-dynamics") {
      EXPECT_EQ(result["columns"], 6 * 6 * 6 + 2);  // 2 x 2 elements of degree 3 on each face
    }
    EXPECT_DOUBLE_EQ(result["sypd"].get<double>(), 7200 / (365 * result["seconds"].get<double>()));
  }
  EXPECT_TRUE(fs::is_empty("."));
}

}  // namespace
}  // namespace ferrel
