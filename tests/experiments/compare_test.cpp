#include <cmath>
#include <limits>
#include <numbers>

#include "io/checkpoint/checkpoint_folder.hpp"
#include "tests/experiments/program_fixture.hpp"
#include "tests/support/snapshots.hpp"
#include "tests/support/write_netcdf.hpp"

namespace ferrel {
namespace {

using detail::CheckpointFolder;

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class Compare : public Program {
 protected:
  /// Column i lies at latitude 10 - i and longitude 2 i degrees. The first field holds 1000 * row + column.
  Snapshot on_a_grid(Index columns = 37) const {
    Snapshot snapshot = testing::made_up_snapshot(*cpu, columns);
    for (const std::string name : {"latitude", "longitude", "area"}) {
      StateField field = testing::empty_field(name, ValueType::f64, snapshot.fields[0].field.space(), 1, false, *cpu);
      field.kind = StateKind::grid;
      for (Index i = 0; i < columns; ++i)
        Field<double>(field.field)(0, i) =
            static_cast<double>(name == "latitude" ? 10 - i : 2 * i) * std::numbers::pi / 180;
      snapshot.fields.push_back(field);
    }
    return snapshot;
  }

  static float& temperature(const Snapshot& snapshot, Index level, Index column) {
    return Field<float>(snapshot.fields[0].field)(level, column);
  }

  /// What the command prints, which must end with `status`.
  static std::string compared(const std::string& operands, int status) {
    const Outcome outcome = ferrel("compare " + operands);
    EXPECT_EQ(outcome.status, status) << outcome.out << outcome.error;
    return outcome.out;
  }

  std::string compared(int status) const {
    CheckpointFolder("a/checkpoints", {}).save(a, {}, 1);
    CheckpointFolder("b/checkpoints", {}).save(b, {}, 1);
    return compared("a b", status);
  }

  std::shared_ptr<Device> cpu = Device::open("cpu", 1);
  Snapshot a = on_a_grid();
  Snapshot b = on_a_grid();
};

TEST_F(Compare, SaysByHowMuchAndWhere) {
  EXPECT_THAT(compared(0), HasSubstr("identical"));
  temperature(b, 0, 1) = 2;        // was 1
  temperature(b, 2, 30) = 2033.5;  // was 2030
  EXPECT_THAT(compared(1), HasSubstr("air_temperature: 2 of 111 values differ, by up to 3.5 K at 20.0S 60.0E, "
                                     "level 3 of 3; relative, up to 0.5\n"));
}

TEST_F(Compare, GoesByBits) {
  temperature(a, 1, 1) = temperature(b, 1, 1) = std::numeric_limits<float>::quiet_NaN();
  compared(0);
  temperature(b, 0, 0) = -0.0F;
  EXPECT_THAT(compared(1), HasSubstr("the first at 10.0N 0.0E, level 1 of 3; 1 only in the sign of zero"));
  temperature(b, 1, 1) = 1;
  EXPECT_THAT(compared(1), HasSubstr("1 with NaN or infinity"));
}

TEST_F(Compare, TellsIntegersApartThatDoublesCannot) {
  Field<std::int64_t>(a.fields[3].field)(1, 4) = std::int64_t{1} << 60;
  Field<std::int64_t>(b.fields[3].field)(1, 4) = (std::int64_t{1} << 60) + 1;
  b.moment.experiment.set("levels", Setting::scalar("4"));
  EXPECT_THAT(compared(0), AllOf(HasSubstr("coupler state .: 1 of 10 values differ, by up to 1 at [1, 4]"),
                                 HasSubstr("experiment: levels: 3 -> 4")));
}

TEST_F(Compare, SaysPlainlyWhatCannotBeCompared) {
  b.fields[1].name = "other";
  EXPECT_THAT(compared(1), AllOf(HasSubstr("core/u*: only in a"), HasSubstr("other: only in b")));
  b = on_a_grid(38);
  EXPECT_THAT(compared(1), HasSubstr("the grids differ: 37 and 38 columns"));
  b = on_a_grid();
  b.moment.precision = Precision::f32;
  EXPECT_THAT(compared(1), HasSubstr("the precisions differ: f64 and f32"));
  b = on_a_grid();
  b.moment.date = "2000-03-02 00:00";
  EXPECT_THAT(compared(1), HasSubstr("the times differ"));
}

TEST_F(Compare, RefusesBadInputAndChangesNothing) {
  compared(0);
  const fs::path file = "b/checkpoints/2000-03-01.h5";
  compared("a " + file.string(), 0);
  EXPECT_THAT(refusal("compare a"), HasSubstr("B is missing"));
  EXPECT_THAT(refusal("compare a nowhere"), HasSubstr("nowhere: No such file"));
  EXPECT_THAT(refusal("compare a ."), HasSubstr("there is no checkpoint in"));
  write("a/x.nc", "text");
  write("b/x.nc", "text");
  EXPECT_THAT(refusal("compare a b"), HasSubstr("x.nc"));
  fs::copy(file, "b/checkpoints/2000-02-01.h5");
  testing::flip_bit(file, fs::file_size(file) - 1, 0);
  EXPECT_THAT(refusal("compare a b"), HasSubstr("is damaged"));
  EXPECT_TRUE(fs::exists(file));
}

TEST_F(Compare, CountsOutputValues) {
  compared(0);
  detail::NetcdfArrays output{
      .dimensions = {{"lat", 2}, {"lon", 3}},
      .variables = {{"lat", {"lat"}, {}, {-45, 45}}, {"ta", {"lat", "lon"}, {}, {1, 2, 3, 4, 5, 6}}}};
  detail::write_netcdf("a/daily.nc", output);
  EXPECT_THAT(compared(0), HasSubstr("daily.nc is only in a"));
  detail::write_netcdf("b/daily.nc", output);
  compared(0);
  output.variables[1].values[5] = 8;
  detail::write_netcdf("b/daily.nc", output);
  EXPECT_THAT(compared(1),
              HasSubstr("daily.nc: ta: 1 of 6 values differ, by up to 2 at lat 45, lon[2]; relative, up to 0.25"));
}

TEST_F(Compare, NamesTheFirstTracedDifferenceOfABranch) {
  compared(0);
  const std::string header = "step\tdate\tcomponent\tfield\thash\n";
  write("a/hashes.tsv",
        header + "0\tmon\tsea\tts\t00\n1\ttue\tsea\tts\t01\n2\twed\tsea\tts\t02\n2\twed\tair\tta\t03\n");
  write("b/hashes.tsv", header + "1\ttue\tsea\tts\t01\n2\twed\tsea\tts\t02\n2\twed\tair\tta\tff\n3\tthu");
  EXPECT_THAT(compared(0), HasSubstr("first difference: step 2 (wed), component air, field ta\n"));
  write("b/hashes.tsv", header + "1\ttue\tsea\tts\t01\n2\twed\tse");
  EXPECT_THAT(compared(0), HasSubstr("agree from step 1 to 1"));
  write("b/hashes.tsv", header + "one\n");
  EXPECT_THAT(refusal("compare a b"), HasSubstr("b/hashes.tsv:2"));
}

TEST_F(Compare, FollowsRealRunsAndTheirBranches) {
  write("e.yaml",
        "duration: 6 h\ndt: 1 h\nlevels: 8\ntrace_hashes: true\ncheckpoint: {every: 3 h}\n"
        "components: [{type: gray}, {type: boundary_layer}, {type: slab_ocean}]\n"
        "output: [{name: means, fields: [ta, ts], every: 2 h, statistic: mean}]\n");
  run("e.yaml", "whole");
  const std::string branch = "e.yaml --restart whole/checkpoints/2000-01-01_030000.h5";
  run(branch, "same");
  EXPECT_THAT(compared("whole same", 0),
              AllOf(HasSubstr("means.nc: 3 and 2 records; the last 2 are compared"), HasSubstr("from step 4 to 6")));
  run(branch + " --set surface.depth=1m", "shallow");
  EXPECT_THAT(compared("whole shallow", 1),
              AllOf(HasSubstr("first difference: step 4 "), HasSubstr("component surface, field surface_temperature"),
                    HasSubstr("means.nc: ts: 2 of 2 values differ"), HasSubstr("surface.depth")));
  run("e.yaml --duration 4h", "short");
  EXPECT_THAT(compared("whole short", 1), AllOf(HasSubstr("whose times differ"), Not(HasSubstr("first difference"))));
}

TEST_F(Program, BenchesCheckpointsAndLeavesNothing) {
  const Outcome outcome = ferrel("bench checkpoint --json --repeats 1 --set resolution=4000km --set levels=8");
  ASSERT_EQ(outcome.status, 0) << outcome.error;
  const auto report = nlohmann::json::parse(outcome.out);
  for (const std::string name : {"write", "read", "warm_read"}) {
    EXPECT_DOUBLE_EQ(report[name + "_ratio"],
                     report[name + "_seconds"].get<double>() / report["plain_" + name + "_seconds"].get<double>());
  }
  EXPECT_TRUE(fs::is_empty("."));
  EXPECT_THAT(refusal("bench checkpoint --folder nowhere --set resolution=4000km"), HasSubstr("--folder"));
}

}  // namespace
}  // namespace ferrel
