#include "couplers/model.hpp"
#include "experiments/builtin.hpp"
#include "experiments/extension.hpp"
#include "experiments/overrides.hpp"
#include "experiments/shipped.hpp"
#include "io/experiment_file.hpp"
#include "tests/experiments/program_fixture.hpp"
#include "tests/support/fuzzing.hpp"

namespace ferrel::detail {
namespace {

using testing::Fuzzer;

/// What people give by mistake, and what lies at the edge of a range.
const std::vector<std::string> odd_values{"0",           "-1",         "1",
                                          "2",           "1e-300",     "1e300",
                                          "0.5",         "2147483648", "9223372036854775807",
                                          "1 us",        "0 s",        "50000 years",
                                          "1 month",     "7 h",        "3000 km",
                                          "90 deg",      "[]",         "{}",
                                          "[[1]]",       "[{}]",       "{a: b}",
                                          "[ta, ta]",    "''",         "true",
                                          "none",        "../up",      "~/x",
                                          "gray",        "data",       "output",
                                          "radiation",   "surface",    "spectral_transform",
                                          "taylor_green"};

class FuzzInput : public Program {
 protected:
  /// `ferrel check` must pass, or refuse with a message.
  void check(const Arguments& arguments, const std::string& input) {
    Arguments line{"check", "--device", "cpu", "--threads", "1"};
    line.insert(line.end(), arguments.begin(), arguments.end());
    const Outcome outcome = ferrel(line);
    passed += outcome.status == 0 ? 1 : 0;
    EXPECT_TRUE(outcome.status == 0 || (outcome.status == 2 && outcome.error.size() > 20))
        << input << "\nstatus " << outcome.status << ": " << outcome.error;
  }

  void TearDown() override {
    EXPECT_GT(passed, 0) << "nothing got past the first check";
    Program::TearDown();
  }

  Fuzzer fuzzer;
  int passed = 0;
};

/// A shipped experiment with every option spelt out, on a coarse grid.
Setting spelt_out(const std::string& name) {
  Setting experiment = shipped_experiment(name);
  experiment.erase("checkpoint");
  if (experiment.find("resolution") != nullptr) experiment.set("resolution", Setting::scalar("3000 km"));
  experiment = Model(experiment, builtin_registry(), Precision::f32, builtin_services()).resolved();
  if (experiment.find("levels") != nullptr) experiment.set("levels", Setting::scalar("8"));
  for (Setting& entry : experiment.find("components")->items) entry.erase("elements_per_edge");
  return experiment;
}

void list_values(Setting& setting, std::vector<Setting*>& values) {
  values.push_back(&setting);
  for (Setting& item : setting.items) list_values(item, values);
  for (Setting::Entry& entry : setting.entries) list_values(entry.second, values);
}

TEST_F(FuzzInput, AnyValueOfAnyOptionIsTakenOrRefused) {
  for (const char* name : {"aquaplanet-cloudy", "tidally-locked", "held-suarez", "column", "shallow-water",
                           "rayleigh-benard", "taylor-green", "mountain-wave"}) {
    const Setting clean = spelt_out(name);
    for (int round = 0; round < Fuzzer::rounds(60); ++round) {
      Setting experiment = clean;
      std::vector<Setting*> values;
      list_values(experiment, values);
      *values[1 + fuzzer.below(values.size() - 1)] = parse_yaml(fuzzer.pick(odd_values), "");
      write("a.yaml", to_yaml(experiment));
      check({"a.yaml"}, to_yaml(experiment));
    }
  }
}

TEST_F(FuzzInput, AFileOrItsParentWithASlipIsTakenOrRefused) {
  const std::string parent = R"(extend: column
planet: &planet {radius: 3390 km}
initial: rest
tracers: [dust]
checkpoint: {every: 10 d}
)";
  const std::string child = R"(extend: parent.yaml
remove: [gases, planet.radius, output.monthly, surface.depth]
components:
  - {type: gray, after: condensation}
  - name: surface
    before: radiation
  - type: rayleigh_drag
output:
  - {name: daily, fields: [ta, "ta*ta"], every: 1 d, levels: [850 hPa]}
)";
  for (int round = 0; round < Fuzzer::rounds(600); ++round) {
    write("parent.yaml", round % 3 == 0 ? fuzzer.mutated(parent) : parent);
    write("child.yaml", round % 3 != 0 ? fuzzer.mutated(child) : child);
    check({"child.yaml"}, read("parent.yaml") + "\n" + read("child.yaml"));
  }
}

TEST_F(FuzzInput, AnyAssignmentIsTakenOrRefused) {
  const std::vector<std::string> owners{"",         "",           "planet.",  "initial.",        "checkpoint.",
                                        "surface.", "radiation.", "monthly.", "output.monthly.", "components."};
  const std::vector<std::string> keys{"type",  "name",       "every",  "lag",    "ranks",  "resolution", "levels",
                                      "depth", "components", "output", "fields", "radius", "duration",   "dt",
                                      "start", "keep",       "grid",   "split",  "file",   "tracers",    "topography"};
  for (int round = 0; round < Fuzzer::rounds(800); ++round) {
    Arguments line{"column"};
    for (std::size_t count = 1 + fuzzer.below(2); count > 0; --count) {
      const std::string assignment = fuzzer.pick(owners) + fuzzer.pick(keys) + "=" + fuzzer.pick(odd_values);
      line.push_back("--set=" + (round % 3 == 0 ? fuzzer.mutated(assignment) : assignment));
    }
    check(line, ::testing::PrintToString(line));
  }
}

TEST_F(FuzzInput, AnExtensionGivesWhatTheSameAssignmentsGive) {
  const std::vector<std::string> names{"dynamics", "gases", "rrtmgp", "radiation", "surface", "monthly", "daily"};
  for (int round = 0; round < Fuzzer::rounds(100); ++round) {
    const std::string name = fuzzer.pick(names), key = fuzzer.pick({"every", "new", "grid", "depth"});
    const std::string value = fuzzer.pick(odd_values);
    Setting expected = shipped_experiment("aquaplanet");
    Faults faults;
    apply_overrides(expected, {name + "." + key + "=" + value, "planet." + key + "=" + value}, builtin_registry(),
                    faults);
    faults.throw_if_any();
    expected.erase("name");
    const std::string list = name.ends_with("ly") ? "output" : "components", entry = key + ": " + value;
    const std::string text =
        "extend: aquaplanet\n" + list + ": [{name: " + name + ", " + entry + "}]\nplanet: {" + entry + "}";
    EXPECT_EQ(to_string(with_parents(parse_yaml(text, ""))), to_string(expected)) << text;
    ++passed;
  }
}

}  // namespace
}  // namespace ferrel::detail
