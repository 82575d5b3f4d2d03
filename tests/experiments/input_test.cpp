#include <algorithm>

#include "couplers/model.hpp"
#include "experiments/builtin.hpp"
#include "experiments/shipped.hpp"
#include "io/experiment_file.hpp"
#include "tests/experiments/program_fixture.hpp"
#include "tests/support/data.hpp"

namespace ferrel::detail {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

const std::string gray_column = R"(name: gray
duration: 2 d
dt: 1 h
levels: 8
planet: {radius: 6000 km, rotation_period: 88620 s}
initial: {type: rest, perturbation: 0.001}
components:
  - {type: gray, every: 2 h}
  - type: boundary_layer
  - {type: slab_ocean, depth: 2.5 m}
output:
  - {name: daily, fields: [ts], every: 1 d}
  - {name: surface, fields: [ts], every: 1 h}
)";

std::string replaced(std::string text, const std::string& old, const std::string& with) {
  for (std::size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += with.size())
    text.replace(at, old.size(), with);
  return text;
}

class Input : public Program {
 protected:
  void SetUp() override {
    Program::SetUp();
    write("gray.yaml", gray_column);
  }

  /// One key of the experiment that extends gray.yaml so.
  static std::string extended(const std::string& changes, const std::string& key) {
    write("child.yaml", "extend: gray.yaml\n" + changes);
    const Setting experiment = load_experiment("child.yaml");
    return experiment.find(key) != nullptr ? to_string(*experiment.find(key)) : "none";
  }

  static std::string refusal_of(const std::string& text) {
    write("child.yaml", text);
    return refusal("check child.yaml");
  }
};

TEST_F(Input, AnExtensionChangesMapsKeyByKeyAndReplacesTheRest) {
  EXPECT_EQ(extended("", "name"), "child");
  EXPECT_EQ(extended("planet: {radius: 1, gravity: 2}", "planet"), "{radius: 1, rotation_period: 88620 s, gravity: 2}");
  EXPECT_EQ(extended("remove: planet.radius", "planet"), "{rotation_period: 88620 s}");
  EXPECT_EQ(extended("remove: [dt]", "dt"), "none");
  EXPECT_EQ(extended("initial: {type: mountain}", "initial"), "{type: mountain}");
  EXPECT_EQ(extended("initial: {file: a.nc}", "initial"), "{file: a.nc}");
  EXPECT_EQ(extended("output: []", "output"), "[]");
  EXPECT_EQ(extended("remove: [output]\noutput: [{name: daily}]", "output"), "[{name: daily}]");
  write("gray.yaml", "plugins: a.so\ntracers: [a]");
  EXPECT_EQ(extended("plugins: [b.so]", "plugins"), "[a.so, b.so]");
  EXPECT_EQ(extended("tracers: [b]", "tracers"), "[b]");
}

TEST_F(Input, AnExtensionChangesSwapsPlacesAndRemovesEntriesByName) {
  EXPECT_EQ(extended("components: [{type: rrtmgp}, {name: slab_ocean, albedo: 0}, {type: gases, before: radiation}, "
                     "{type: condensation}]",
                     "components"),
            "[{type: gases}, {type: rrtmgp}, {type: boundary_layer}, {type: slab_ocean, depth: 2.5 m, albedo: 0}, "
            "{type: condensation}]");
  EXPECT_EQ(
      extended("remove: [boundary_layer, slab_ocean.depth]\ncomponents: [{type: gray, after: surface}]", "components"),
      "[{type: slab_ocean}, {type: gray, every: 2 h}]");
  EXPECT_EQ(extended("remove: [output.surface]\noutput: [{name: daily, fields: [ta]}, {name: new}]", "output"),
            "[{name: daily, fields: [ta], every: 1 d}, {name: new}]");
  write("gray.yaml", "components: [{type: held_suarez, name: forcing}, {type: data, field: a, file: a.nc}]");
  EXPECT_EQ(extended("components: [{type: held_suarez, every: 1 h}, {type: data, field: b}, {name: a, file: c.nc}]",
                     "components"),
            "[{type: held_suarez, name: forcing, every: 1 h}, {type: data, field: a, file: c.nc}, "
            "{type: data, field: b}]");
}

TEST_F(Input, AFaultIsPlacedInTheFileThatStatesIt) {
  write("wrong.yaml", replaced(gray_column, "2.5 m", "-1 m") + "tracers: [a]\n");
  write("word.yaml", "extend: column\ninitial: mountain");
  write("round.yaml", "extend: ./child.yaml");
  for (const auto& [text, message] :
       {std::pair{"extend: wrong.yaml", "wrong.yaml:10: slab_ocean, depth"},
        {"extend: wrong.yaml\ncomponents:\n- {name: surface, depth: 1 s}", "child.yaml:3: slab_ocean, depth"},
        {"extend: column\ndt: 4 h", "shipped column.yaml:10"},
        {"\nextend: colunm", "child.yaml:2: extend: there is no file 'colunm'"},
        {"extend: column.yaml", "Did you mean 'column'?"},
        {"extend: [column]", "child.yaml:1: extend: give one file"},
        {"extend: round.yaml", "round.yaml:1: extend: these files go round in a circle: child.yaml extends"},
        {"extend: column\nremove:\n- gasses", "child.yaml:3: remove: nothing is named 'gasses'"},
        {"extend: column\nremove: planet.radius", "does not give 'planet.radius'"},
        {"extend: gray.yaml\nremove: surface", "components.surface or output.surface"},
        {"extend: word.yaml\ninitial: {perturbation: 1}", "child.yaml:2: initial: this would replace"},
        {"extend: column\ncomponents:\n- {name: ocean, depth: 1}", "child.yaml:3: components: nothing is named"},
        {"extend: column\ncomponents:\n- {type: clouds, after: sky}", "nothing is named 'sky'"},
        {"extend: column\ncomponents:\n- type: gray\n- type: rrtmgp", "child.yaml:4: components: 'radiation' is"},
        {"extend: column\noutput:\n- every: 1 d", "child.yaml:3: output: '{every: 1 d}' needs a 'name'"}}) {
    EXPECT_THAT(refusal_of(text), HasSubstr(message)) << text;
  }
  EXPECT_THAT(refusal("check column --set extend=gray.yaml"), HasSubstr("only in an experiment's file"));
}

TEST_F(Input, AChainHasAtMostEightParents) {
  write("0.yaml", gray_column);
  for (int i = 1; i <= 9; ++i) write(std::to_string(i) + ".yaml", "extend: " + std::to_string(i - 1) + ".yaml");
  EXPECT_EQ(ferrel("check 8.yaml").status, 0);
  EXPECT_THAT(refusal("check 9.yaml"), HasSubstr("limit of 8 parents"));
}

TEST_F(Input, PathsFollowTheFileThatStatesThemAndAResumeNeedsNoParent) {
  fs::create_directories("my base/maps");
  fs::copy_file(testing::table_folder() / "etopo60.cdf", "my base/maps/the ground.nc");
  write("my base/hilly.yaml",
        "extend: ../gray.yaml\nplanet: {topography: {file: maps/the ground.nc, variable: ROSE}}\n");
  write("child.yaml", "extend: my base/hilly.yaml\ncomponents: [{name: surface, depth: 1 m}]");
  write("whole.yaml", replaced(replaced(gray_column, "2.5 m", "1 m"), "planet: {",
                               "planet: {topography: {file: etopo60.cdf, variable: ROSE}, "));
  run("child.yaml --duration 1d");
  for (const char* file : {"my base", "gray.yaml", "child.yaml"}) fs::remove_all(file);
  ASSERT_EQ(ferrel("run out/experiment.yaml --output out --resume --duration 2d").status, 0);
  EXPECT_EQ(nlohmann::json::parse(read("out/summary.json"))["state_hash"], run("whole.yaml", "whole")["state_hash"]);
}

TEST_F(Input, AFileAsPeopleSaveAndTypeItGivesTheCleanResult) {
  const auto clean = run("gray.yaml")["state_hash"];
  std::string typed = "\uFEFF" + replaced(gray_column, "\n", "  \r\n");
  for (const auto& [old, with] : {std::pair{"2 d", "2 Days"},
                                  {"dt: 1 h", "dt: 60min"},
                                  {"levels: 8", "levels: 8.0"},
                                  {"6000 km", "6e6"},
                                  {"88620 s", "24 h 37 min"},
                                  {"0.001", "1e-3 K"},
                                  {"2.5 m", "'250cm'"}}) {
    typed = replaced(typed, old, with);
  }
  write("typed.yaml", typed);
  EXPECT_EQ(run("typed.yaml")["state_hash"], clean);
  ASSERT_EQ(ferrel({"run", "gray.yaml", "--output", "my run", "--set", " surface.depth = 2.5e3 mm\r", "--set",
                    "output.surface.every=2 hours", "--duration", "48h"})
                .status,
            0);
  EXPECT_EQ(nlohmann::json::parse(read("my run/summary.json"))["state_hash"], clean);
  EXPECT_THAT(read("my run/experiment.yaml"), HasSubstr("every: 2 hours"));

  for (const auto& [old, with, message] :
       {std::tuple{"  - type: b", "\t- type: b", "child.yaml:9: the line is indented"},
        {"dt: 1 h", "levels: 9", "child.yaml:4: 'levels' is given twice"},
        {"2.5 m", "2,5 m", "child.yaml:10: '5 m' has no value. Write decimals"},
        {"dt: 1 h", "dt: 0,5 h", "child.yaml:3: the experiment, dt: '0,5 h' has a"},
        {"6000 km", "6 km 500", "child.yaml:5: planet, radius: '6 km 500' is not"}}) {
    EXPECT_THAT(refusal_of(replaced(gray_column, old, with)), HasSubstr(message));
  }
}

TEST_F(Input, ATildeIsTheHomeFolderInFilesAndFlags) {
  const char* variable = std::getenv("HOME");
  const std::string home = variable != nullptr ? variable : "";
  fs::create_directory("home");
  fs::rename("gray.yaml", "home/gray.yaml");
  write("home/child.yaml", "extend: ~/gray.yaml");
  setenv("HOME", fs::absolute("home").c_str(), 1);
  EXPECT_EQ(ferrel("run ~/child.yaml --output=~/out").status, 0);
  EXPECT_EQ(ferrel("check ~/child.yaml --set initial=~/out/checkpoints/2000-01-03.h5").status, 0);
  setenv("HOME", home.c_str(), 1);
  EXPECT_TRUE(fs::exists("home/out/summary.json"));
}

TEST_F(Input, NamesStayTextAndInsideTheRunFolder) {
  const std::string name = "<b>\"it's\" $(x)";
  ASSERT_EQ(ferrel({"run", "gray.yaml", "--set", "name=" + name, "--set", "daily.name=" + name}).status, 0);
  const fs::path folder = fs::path("runs") / name;
  EXPECT_TRUE(fs::exists(folder / (name + ".nc")));
  EXPECT_EQ(nlohmann::json::parse(read(folder / "summary.json"))["name"], name);
  EXPECT_EQ(read_experiment_file(folder / "experiment.yaml").find("name")->text, name);
  fs::remove_all("runs");

  for (const std::string key : {"name", "daily.name", "radiation.name", "daily.fields", "tracers"}) {
    for (const char* path : {"../up", "..", "/up"})
      EXPECT_THAT(refusal("run gray.yaml --set " + key + "=" + path), HasSubstr("--set"));
  }
  EXPECT_EQ(std::distance(fs::directory_iterator("."), {}), 1);
}

TEST_F(Input, CheckRefusesTheInitialFilesThatRunRefusesAndAnEarlierRunIsKept) {
  run("gray.yaml");
  write("text.h5", "no checkpoint");
  for (const auto& [assignment, message] :
       {std::pair{"initial=none.nc", "there is no file 'none.nc'"},
        {"initial=etopo60.cdf", "has no air_temperature on pressure levels"},
        {"initial=text.h5", "not a Ferrel checkpoint"},
        {"planet.topography=gray.yaml", "gray.yaml"},
        {"planet.topography={file: etopo60.cdf,variable: ROSA}", "ROSA"},
        {"planet.topography={file: etopo60.cdf,variable: ROSE,units: km}", "the limit is 30 km"}}) {
    const Outcome checked = ferrel({"check", "gray.yaml", "--set", assignment});
    EXPECT_EQ(checked.status, 2) << assignment;
    EXPECT_THAT(checked.error, HasSubstr(message));
    EXPECT_EQ(ferrel({"run", "gray.yaml", "--set", assignment, "--output", "out", "--overwrite"}).error, checked.error);
  }
  EXPECT_TRUE(fs::exists("out/summary.json"));
}

TEST_F(Input, AnOptionAtTheTopLevelIsToldWhereItBelongs) {
  EXPECT_THAT(refusal("check gray.yaml --set depth=3m"), HasSubstr("--set surface.depth=VALUE"));
  EXPECT_THAT(refusal_of("extend: gray.yaml\ngravity: 3.7"), HasSubstr("child.yaml:2: 'gravity' belongs to planet"));
  EXPECT_THAT(refusal("check gray.yaml --set every=1h"), ::testing::Not(HasSubstr("belongs to")));
}

/// Writes a field on levels, and declares the option that `key` names.
class Stranger final : public Component {
 public:
  void declare(Declarations& d) override {
    d.option(d.text("key").or_default("depth")).or_default(1);
    d.owns<double>({"dye", "1", Levels::centres});
  }
  void run(const Step& /*step*/) override {}
};

void wire_with_stranger(const std::string& text) {
  Registry registry = builtin_registry();
  registry.add({"stranger", {}, "", [](Precision) { return std::make_unique<Stranger>(); }});
  Model(parse_yaml("duration: 1 h\nresolution: 3000 km\n" + text, "test.yaml"), registry, Precision::f64,
        builtin_services());
}

TEST_F(Input, NoComponentMayTakeTheReservedKey) {
  wire_with_stranger("components: [{type: stranger}]");
  EXPECT_THAT([] { wire_with_stranger("components: [{type: stranger, key: coupling}]"); },
              ThrowsMessage<InputError>(HasSubstr("coupling: the framework reserves this key")));
}

TEST_F(Input, PressureLevelsNeedACoreWithPressure) {
  EXPECT_THAT(
      [] {
        wire_with_stranger(
            "components: [{type: shallow_water}, {type: stranger}]\n"
            "output: [{name: a, fields: [dye], every: 1 h, levels: plev19}]");
      },
      ThrowsMessage<InputError>(HasSubstr("core has no pressure")));
}

TEST_F(Input, AListOfNamesHasAtMostAThousand) {
  std::string names = "f0";
  for (int i = 1; i < 1000; ++i) names += ", f" + std::to_string(i);
  const auto with = [](const std::string& fields) {
    return "extend: gray.yaml\noutput: [{name: daily, fields: [" + fields + "]}]";
  };
  EXPECT_THAT(refusal_of(with(names)), AllOf(HasSubstr("there is no field 'f0'"), HasSubstr("... and more")));
  EXPECT_THAT(refusal_of(with(names + ", ts")), HasSubstr("fields: the list has 1001 entries; the limit is 1000"));
  EXPECT_THAT(refusal_of(with("[ts]")), HasSubstr("needs a list of one or more names"));
}

TEST_F(Input, AGridBeyondAnyMemoryIsRefusedBeforeItIsLaidOut) {
  // A thousand tracers on 256 levels take a megabyte a column.
  std::string tracers = "tracers=[a";
  for (int i = 1; i < 1000; ++i) tracers += ",a" + std::to_string(i);
  EXPECT_THAT(
      refusal("run held-suarez --set dynamics.type=spectral_transform --set levels=256 --set resolution=10km --set " +
              tracers + "]"),
      AllOf(HasSubstr("--set resolution=10km"), HasSubstr("would need about"), HasSubstr("free")));
  EXPECT_FALSE(fs::exists("runs"));
}

}  // namespace
}  // namespace ferrel::detail
