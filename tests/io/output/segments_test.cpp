#include <dlfcn.h>
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <deque>
#include <fstream>
#include <random>
#include <utility>

#include "io/output/netcdf_writer.hpp"
#include "tests/io/output/prescribed_air.hpp"
#include "tests/support/devices.hpp"

namespace {

bool skips_syncs = false;  // they matter only if the machine itself stops, and take most of the time
std::function<void()> before_a_name_changes;

void note_change() {
  if (auto action = std::exchange(before_a_name_changes, nullptr)) {
    action();
    before_a_name_changes = std::move(action);
  }
}

}  // namespace

// These stand in front of the C library's, so that a test sees every stage that a kill could leave behind.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" int rename(const char* from, const char* to) noexcept {
  note_change();
  return reinterpret_cast<decltype(&rename)>(dlsym(RTLD_NEXT, "rename"))(from, to);
}
extern "C" int remove(const char* path) noexcept {
  note_change();
  return reinterpret_cast<decltype(&remove)>(dlsym(RTLD_NEXT, "remove"))(path);
}
extern "C" int fsync(int file) {
  return skips_syncs ? 0 : reinterpret_cast<decltype(&fsync)>(dlsym(RTLD_NEXT, "fsync"))(file);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

namespace ferrel::testing {
namespace {

namespace fs = std::filesystem;

using ::testing::AllOf;
using ::testing::DoubleNear;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::ThrowsMessage;
using Values = std::vector<double>;

const std::string daily_mean = "{name: out, fields: [ts], every: 1 d, statistic: mean}";

class OutputRestart : public ::testing::Test {
 protected:
  OutputRestart() {
    skips_syncs = true;
    air_.levels = "2";
    air_.timing = "duration: 3 d\ndt: 6 h";
    air_.formulas["surface_temperature"] = [](const Point& at) { return 200 + at.day; };
  }
  ~OutputRestart() override {
    skips_syncs = false;
    before_a_name_changes = nullptr;
  }

  fs::path new_folder() {
    fs::path path = folders_.path() / std::to_string(folder_count_++);
    fs::create_directory(path);
    return path;
  }

  /// Leaves `air_` with a new, empty folder.
  Contents unbroken(const std::string& streams) {
    air_.run_folder = new_folder();
    air_.run(streams);
    return contents_of(std::exchange(air_.run_folder, new_folder()));
  }

  /// A copy of the folder as a kill now could leave it: every file that is still open is spoilt.
  fs::path killed() {
    fs::path copy = new_folder();
    fs::copy(air_.folder(), copy, fs::copy_options::recursive);
    for (const fs::path& descriptor : fs::directory_iterator("/proc/self/fd")) {
      std::error_code closed;
      const fs::path file = fs::read_symlink(descriptor, closed).lexically_relative(air_.folder());
      if (closed || file.empty() || *file.begin() == ".." || !fs::is_regular_file(copy / file)) continue;
      if ((fs::symlink_status(descriptor).permissions() & fs::perms::owner_write) == fs::perms::none) continue;
      std::ofstream(copy / file) << "half written";
    }
    return copy;
  }

  static SavedState save_at(Model& model, std::int64_t steps) {
    step_to(model, steps);
    return SavedState(model.snapshot());
  }

  /// The value of each record of `ts`, which is the same everywhere.
  Values records(const std::string& file = "out") const {
    Values values = air_.read("ts", file);
    values.erase(std::ranges::unique(values).begin(), values.end());
    return values;
  }

  TemporaryFolder folders_;
  int folder_count_ = 0;
  PrescribedAir air_{Device::open("cpu", 1), Precision::f32};
};

TEST_F(OutputRestart, EveryKindOfStreamGoesOnAsIfUnbroken) {
  // Steps end at 6:00 and 18:00. Months end inside one, and so does every other record of 18 h.
  air_.stir();
  air_.timing = "start: 2000-01-30 06:00\nduration: 4 d\ndt: 12 h";
  const std::string streams =
      every_kind_of_stream("every: 1 month") + every_kind_of_stream("every: 18 h, split: 1 month", "split_");
  const Contents expected = unbroken(streams);
  ASSERT_EQ(expected.at("split_mean_map_2000-02-01.nc:time").size(), 3U);

  const SavedState on_a_boundary = save_at(air_.start(streams), 3);
  Model& model = air_.resume(streams, on_a_boundary);
  const SavedState past_the_month = save_at(model, 4);
  step_to(model, 7);
  air_.run_folder = killed();
  run_to_end(air_.resume(streams, past_the_month));
  EXPECT_THAT(differences(contents_of(air_.folder()), expected), IsEmpty());
  EXPECT_THAT(air_.log(), Not(HasSubstr("lacks")));
}

TEST_F(OutputRestart, AnySeededHistoryOfStopsAndResumesEndsAsIfUnbroken) {
  air_.stir();
  air_.timing = "start: 2000-01-29 03:00\nduration: 5 d\ndt: 6 h";
  std::mt19937 random(11);  // NOLINT(cert-msc51-cpp)
  const auto one_of = [&](const std::vector<std::string>& choices) { return choices[random() % choices.size()]; };
  for (int trial = 0; trial < 24; ++trial) {
    std::string stream = "{name: out, fields: [va], levels: [850 hPa], statistic: ";
    stream += one_of({"instant", "mean", "minimum", "maximum"});
    stream += ", grid: " + one_of({"native", "30 deg", "zonal 30 deg"});
    stream += ", every: " + one_of({"6 h", "15 h", "1 d", "1 month"});
    stream += one_of({"}", "}", ", split: 1 month}", ", split: 2 d}", ", split: 20 h}"});
    SCOPED_TRACE(stream);
    const Contents expected = unbroken(stream);
    std::deque<SavedState> saved;
    Model* model = &air_.start(stream);
    for (int life = 0; life < 3; ++life) {
      const auto later = [&] { return std::min<Index>(20, model->clock().steps() + static_cast<int>(random() % 6)); };
      for (int checkpoint = 0; checkpoint < 2; ++checkpoint) {
        step_to(*model, later());
        saved.emplace_back(model->snapshot());
      }
      const std::string end = one_of({"finish", "fail", "kill"});
      if (end != "finish") step_to(*model, later());
      if (end == "finish") model->finish();
      if (end == "kill") air_.run_folder = killed();
      for (auto damaged = random() % 3; damaged > 0 && saved.size() > 1; --damaged) saved.pop_back();
      model = &air_.resume(stream, saved.back());
    }
    run_to_end(*model);
    EXPECT_THAT(differences(contents_of(air_.folder()), expected), IsEmpty());
  }
  EXPECT_THAT(air_.log(), Not(HasSubstr("lacks")));
}

TEST_F(OutputRestart, AKillAtAnyStageOfTheProtocolLosesAndDoublesNothing) {
  air_.timing = "duration: 54 h\ndt: 6 h";
  for (const std::string split : {"", ", split: 36 h"}) {
    const std::string stream = "{name: out, fields: [ts], every: 12 h, statistic: mean" + split + "}";
    const Contents expected = unbroken(stream);
    std::deque<SavedState> saved;
    std::size_t good = 0;                                   // of the saved states, from the first on
    std::vector<std::pair<fs::path, std::size_t>> remains;  // and how many were good then
    before_a_name_changes = [&] { remains.emplace_back(killed(), good); };
    Model& model = air_.start(stream);
    for (const int steps : {3, 4, 7, 9}) {
      step_to(model, steps);
      saved.emplace_back(model.snapshot());
      good = saved.size();
    }
    model.finish();
    good = 2;
    Model& second = air_.resume(stream, saved[1]);  // which has the finished files to take back
    step_to(second, 8);
    air_.discard_model();
    before_a_name_changes = nullptr;

    ASSERT_GE(remains.size(), 20U);
    for (std::size_t i = 0; i < remains.size(); ++i) {
      const auto& [folder, usable] = remains[i];
      air_.run_folder = folder;
      run_to_end(usable == 0 ? air_.start(stream)
                             : air_.resume(stream, saved[i % 2 == 0 ? usable - 1 : i / 2 % usable]));
      EXPECT_THAT(differences(contents_of(folder), expected), IsEmpty()) << stream << " at stage " << i;
    }
  }
}

TEST_F(OutputRestart, AnExtendedRunReplacesItsUnfinishedMonthlyMean) {
  on_every_device_and_precision([&]<class Real>(const std::shared_ptr<Device>& device, Real) {
    PrescribedAir air(device, precision_of<Real>);
    air.levels = "2";
    air.formulas = air_.formulas;
    const std::string monthly = "{name: out, fields: [ts], every: 1 month, statistic: mean}";
    air.timing = "duration: 15 d\ndt: 1 d";
    Model& model = air.start(monthly);
    const SavedState saved = save_at(model, 15);
    model.finish();
    EXPECT_THAT(air.read("ts"), Each(208));
    air.timing = "duration: 1 month\ndt: 1 d";
    run_to_end(air.resume(monthly, saved));
    EXPECT_THAT(air.read("time_bnds"), ElementsAre(0, 31));
    EXPECT_THAT(air.read("ts"), Each(216));
  });
}

TEST_F(OutputRestart, ABranchBeginsWithTheRecordInProgress) {
  const SavedState saved = save_at(air_.start(daily_mean), 6);
  air_.run_folder = new_folder();
  run_to_end(air_.resume(daily_mean, saved));
  EXPECT_THAT(air_.read("time_bnds"), ElementsAre(1, 2, 2, 3));
  EXPECT_THAT(records(), ElementsAre(201.625, 202.625));
}

TEST_F(OutputRestart, ANewStreamCoversOnlyTheTimeThatItSaw) {
  const std::string streams = daily_mean +
                              ", {name: low, fields: [ts], every: 1 d, statistic: minimum, grid: zonal 60 deg},"
                              "{name: now, fields: [ts], every: 1 d}";
  const SavedState without = save_at(air_.start(""), 6);
  Model& stopped_at_once = air_.resume(streams, without);
  stopped_at_once.finish();
  EXPECT_TRUE(fs::is_empty(air_.folder()));
  const SavedState with = save_at(air_.resume(streams, without), 7);
  run_to_end(air_.resume(streams, with));
  for (const char* file : {"out", "low"}) {
    EXPECT_THAT(air_.read("time_bnds", file), ElementsAre(1.5, 2, 2, 3));
    EXPECT_THAT(air_.read("time", file), ElementsAre(1.75, 2.5));
  }
  EXPECT_THAT(records(), ElementsAre(201.875, 202.625));
  EXPECT_THAT(records("low"), ElementsAre(201.75, 202.25));
  EXPECT_THAT(records("now"), ElementsAre(202, 203));
}

TEST_F(OutputRestart, AChangedStreamIsRefusedAndNoFileIsTouched) {
  const std::string other = "{name: other, fields: [ts], every: 1 d}, {name: out, ";
  Model& model = air_.start(other + "fields: [ts], every: 1 d, statistic: mean}");
  const SavedState saved = save_at(model, 6);
  run_to_end(model);
  const Contents before = contents_of(air_.folder());
  for (const char* changed :
       {"fields: [ts, ps], every: 1 d, statistic: mean}", "fields: [ts], every: 1 d}",
        "fields: [ts], every: 12 h, statistic: mean}", "fields: [ts], every: 1 d, statistic: mean, grid: 30 deg}"}) {
    EXPECT_THAT([&] { air_.resume(other + changed, saved); },
                ThrowsMessage<InputError>(AllOf(HasSubstr("out.nc was written with other"), HasSubstr("new name"))));
    air_.discard_model();
    EXPECT_THAT(differences(contents_of(air_.folder()), before), IsEmpty());
  }
  run_to_end(air_.resume(other + "fields: [ts], every: 1 d, statistic: mean, split: 1 year}", saved));
  EXPECT_THAT(records(), ElementsAre(200.625, 201.625, 202.625));
  EXPECT_THAT(records("out_2000-01-01"), ElementsAre(201.875, 202.625));
}

TEST_F(OutputRestart, AChangeOfPrecisionKeepsEveryBitAndEveryGap) {
  // 900 hPa is below the ground until the second day is half over.
  air_.formulas["surface_air_pressure"] = [](const Point& at) { return at.day < 1.6 ? 8e4 : 1e5; };
  air_.formulas["surface_temperature"] = [](const Point& at) { return 200.1 + at.day; };
  const std::string stream = "{name: out, fields: [ts, ta], every: 1 d, statistic: maximum, levels: [900 hPa]}";
  const SavedState single = save_at(air_.start(stream), 5);
  air_.precision = Precision::f64;
  const SavedState twice = save_at(air_.resume(stream, single), 9);
  air_.precision = Precision::f32;
  run_to_end(air_.resume(stream, twice));
  EXPECT_THAT(records(), ElementsAre(201.1F, 200.1 + 2, 203.1F));
  const Values values = air_.read("ta");
  const auto second_record = values.begin() + std::ssize(values) / 3;
  EXPECT_THAT(Values(values.begin(), second_record), Each(::testing::IsNan()));
  EXPECT_THAT(Values(second_record, values.end()), Each(280));
}

TEST_F(OutputRestart, MissingOutputIsReportedAndADamagedFileIsRefused) {
  Model& model = air_.start(daily_mean);
  const SavedState saved = save_at(model, 9);
  model.finish();
  fs::resize_file(air_.folder() / "out.nc", 3000);
  EXPECT_THAT([&] { air_.resume(daily_mean, saved); },
              ThrowsMessage<InputError>(AllOf(HasSubstr("out.nc"), HasSubstr("move it away"))));
  fs::remove(air_.folder() / "out.nc");
  run_to_end(air_.resume(daily_mean, saved));
  EXPECT_THAT(air_.log(), HasSubstr("out: this folder lacks 2 of the 2 records due by 2000-01-03 06:00"));
  EXPECT_THAT(records(), ElementsAre(202.625));
}

TEST_F(OutputRestart, AFailedRunLeavesItsRecordsUnderTheUsualName) {
  air_.timing = "duration: 9 d\ndt: 6 h";
  air_.formulas["air_temperature"] = [](const Point& at) { return at.day > 3.6 ? std::nan("") : 280; };
  Model& model = air_.start(daily_mean);
  for (const int steps : {5, 9}) save_at(model, steps);
  EXPECT_THROW(run_to_end(model), RunError);
  air_.discard_model();
  EXPECT_THAT(records(), ElementsAre(200.625, 201.625, 202.625));
  EXPECT_FALSE(fs::exists(air_.folder() / "segments"));
}

TEST_F(OutputRestart, OfAModelAndItsCopyEitherMayGoOnWhileTheOtherIsDropped) {
  const Contents expected = unbroken(daily_mean);
  for (const int copied_at : {0, 6}) {
    for (const bool copy_goes_on : {true, false}) {
      for (const int dropped_at : {copied_at, 9, 13}) {
        air_.run_folder = new_folder();
        std::optional<Model> original = air_.build(daily_mean);
        std::optional<Model> copy = air_.build(daily_mean);
        original->start(Device::open("cpu", 1));
        save_at(*original, copied_at / 2);
        copy->resume(Device::open("cpu", 1), save_at(*original, copied_at));
        Model& model = copy_goes_on ? *copy : *original;
        if (dropped_at > model.total_steps()) run_to_end(model);
        step_to(model, std::min<Index>(dropped_at, model.total_steps()));
        (copy_goes_on ? original : copy).reset();
        if (!model.finished()) run_to_end(model);
        EXPECT_THAT(differences(contents_of(air_.folder()), expected), IsEmpty())
            << copied_at << " " << copy_goes_on << " " << dropped_at;
      }
    }
  }
}

TEST_F(OutputRestart, CheckpointsCopyNoRecordAndASplitFileIsWholeOnceItsTimeIsOver) {
  Model& model = air_.start("{name: out, fields: [ts], every: 6 h, split: 2 d}");
  for (int steps = 1; steps < 8; ++steps) save_at(model, steps);
  EXPECT_THAT(records("out_2000-01-01"), ElementsAre(200.25));
  EXPECT_THAT(records("segments/out/2000-01-01/2000-01-02_120000"), ElementsAre(201.75));
  step_to(model, 8);
  EXPECT_THAT(air_.read("time", "out_2000-01-01"), ElementsAre(0.25, 0.5, 0.75, 1, 1.25, 1.5, 1.75, 2));
}

TEST_F(OutputRestart, ManySmallRecordsAreJoinedInOrder) {
  air_.timing = "duration: 600 d\ndt: 1 d";
  air_.formulas["surface_temperature"] = [](const Point& at) { return 200 + at.day / 8; };
  Model& model = air_.start(daily_mean);
  save_at(model, 300);
  run_to_end(model);
  const Values times = air_.read("time");
  const Values values = records();
  ASSERT_EQ(values.size(), 600U);
  for (int day = 0; day < 600; ++day) {
    ASSERT_EQ(times.at(day), day + 0.5);
    ASSERT_EQ(values[day], 200 + (day + 1) / 8.0);
  }
}

TEST_F(OutputRestart, ARecordOfManySlabsIsWrittenAndJoinedInOrder) {
  // 259,200 points, so that four of the levels make a slab.
  air_.timing = "duration: 12 h\ndt: 6 h";
  const std::string stream =
      "{name: out, fields: [pfull], every: 6 h, grid: 0.5 deg, levels: [900 hPa, 800 hPa, 700 hPa, 600 hPa, 500 hPa]}";
  air_.levels = "64";
  Model& model = air_.start(stream);
  save_at(model, 1);
  run_to_end(model);
  const Values values = air_.read("pfull");
  constexpr Index points = 259200;
  ASSERT_LT(detail::slab_rows(points), 5);
  ASSERT_EQ(std::ssize(values), 10 * points);
  for (Index row = 0; row < 10; ++row) {
    const auto [least, greatest] = std::ranges::minmax(std::span(values).subspan(row * points, points));
    // Linear in log p errs by at most p (dlog p)^2 / 8, and these layers are thinner than 0.1 in log p.
    EXPECT_THAT((Values{least, greatest}), Each(DoubleNear(9e4 - 1e4 * static_cast<double>(row % 5), 125)));
  }
}

/// While it lives, a write past that many bytes of a file fails.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  FileSizeLimit(const FileSizeLimit&) = delete;
  FileSizeLimit& operator=(const FileSizeLimit&) = delete;
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit before_{};
};

TEST_F(OutputRestart, AWriteThatFailsKeepsTheSettledRecordsAndTheRunCanResume) {
  air_.cells_per_edge = 16;
  const std::string stream = "{name: out, fields: [ta], every: 6 h}";
  const Contents expected = unbroken(stream);
  // A record has 21 kB and the coordinates 42 kB: a segment cannot be made, or filled, or the segments joined.
  for (const rlim_t bytes : {100, 5'000, 40'000, 160'000, 290'000}) {
    Model& model = air_.start(stream);
    const SavedState saved = save_at(model, 6);
    {
      const FileSizeLimit limit(bytes);
      EXPECT_THAT([&] { run_to_end(model); }, ThrowsMessage<RunError>(HasSubstr("Cannot write"))) << bytes;
      air_.discard_model();
    }
    EXPECT_EQ(air_.read("time").size(), 6U);
    run_to_end(air_.resume(stream, saved));
    EXPECT_THAT(differences(contents_of(air_.folder()), expected), IsEmpty()) << bytes;
  }
}

TEST(OutputDeathTest, AWriteThatFailsMidwayIsAnErrorAndNoCrashAtExit) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto write_past_the_limit = [] {
    int status = 0;
    try {
      const TemporaryFolder folder;
      detail::FileLayout layout;
      layout.dimensions = {{"cell", 100'000}};
      layout.recorded = {{"ts", {"cell"}, {}}};
      detail::NetcdfWriter writer(folder.path() / "out.nc", layout);
      std::vector<float> values(100'000);
      static const FileSizeLimit* const limit = new FileSizeLimit(200'000);  // it must outlast the exit
      std::ignore = limit;
      writer.write(layout.recorded.front(), 0, std::span(values));
      writer.end_records({detail::RecordTime{}});
      writer.close();
    } catch (const RunError& error) {
      std::fputs(error.what(), stderr);
      status = 1;
    }
    std::exit(status);
  };
  EXPECT_EXIT(write_past_the_limit(), ::testing::ExitedWithCode(1), "Cannot write .*out.nc: File too large");
}

}  // namespace
}  // namespace ferrel::testing
