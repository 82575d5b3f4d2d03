#include "io/checkpoint/checkpoint.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <limits>
#include <optional>
#include <random>
#include <sstream>

#include "framework/error.hpp"
#include "io/checkpoint/box.hpp"
#include "io/checkpoint/checkpoint_folder.hpp"
#include "io/checkpoint/reader.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/ranks.hpp"
#include "tests/support/snapshots.hpp"

namespace ferrel::testing {
namespace {

using detail::CheckpointFolder;
using detail::description_of;

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class CheckpointFile : public ::testing::Test {
 protected:
  void write() const { write_checkpoint(file, snapshot, provenance); }

  void write_field(const StateField& field) {
    snapshot.fields = {field};
    write();
  }

  std::string refusal() const {
    try {
      Checkpoint(file).verify();
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), HasSubstr(file.string()));
      return error.what();
    }
    return "";
  }

  /// Runs Python in the file's folder, with h5py. Debian installs that for its own Python alone.
  bool python(const std::string& code) const {
    std::ofstream(folder.path() / "script.py") << "import h5py\nimport numpy as np\n" << code;
    return std::system(("cd '" + folder.path().string() + "' && PATH=/usr/bin:$PATH python3 script.py").c_str()) == 0;
  }

  SharedFolder folder{Communicator{}};
  fs::path file = folder.path() / "2000-03-01.h5";
  std::shared_ptr<Device> cpu = Device::open("cpu", 1);
  Snapshot snapshot = made_up_snapshot(*cpu, 37);
  Provenance provenance{"1.2.3", "a compiler", ""};
};

/// All that a checkpoint says but its values, for which the checksums stand.
std::string account_of(const fs::path& file) {
  const detail::CheckpointReader reader(file, {});
  reader.verify();
  const auto& [moment, provenance, fields, checksums] = reader.header();
  std::ostringstream text;
  text << to_string(moment.experiment) << static_cast<int>(moment.precision) << moment.steps << moment.elapsed.count()
       << moment.date << moment.state_hash << provenance.version << provenance.build << provenance.device;
  for (const StoredField& field : fields) {
    text << field.name << static_cast<int>(field.kind) << field.unit << static_cast<int>(field.type) << field.shape.rows
         << field.shape.columns << field.space << field.points_along_rows;
  }
  for (const std::uint64_t checksum : checksums) text << checksum;
  return text.str();
}

TEST_F(CheckpointFile, KeepsTheMomentAndDescribesEveryField) {
  write();
  const Checkpoint checkpoint(file);
  EXPECT_EQ(checkpoint.moment().experiment, snapshot.moment.experiment);
  EXPECT_EQ(checkpoint.moment().precision, Precision::f64);
  EXPECT_EQ(checkpoint.moment().steps, 7);
  EXPECT_EQ(checkpoint.moment().elapsed, snapshot.moment.elapsed);
  EXPECT_EQ(checkpoint.moment().date, snapshot.moment.date);
  EXPECT_EQ(checkpoint.moment().state_hash, snapshot.moment.state_hash);
  EXPECT_EQ(checkpoint.provenance().version, "1.2.3");
  EXPECT_EQ(checkpoint.provenance().build, "a compiler");
  EXPECT_EQ(checkpoint.provenance().device, "");

  const auto parts = [](const StoredField& f) {
    return std::tuple(f.name, f.kind, f.unit, f.type, f.shape.rows, f.shape.columns, f.space, f.points_along_rows);
  };
  std::vector<decltype(parts({}))> written;
  std::vector<decltype(parts({}))> read;
  for (const StateField& field : snapshot.fields) written.push_back(parts(description_of(field)));
  for (const StoredField& field : checkpoint.fields()) read.push_back(parts(field));
  std::ranges::sort(written);
  std::ranges::sort(read);
  EXPECT_TRUE(read == written);
  EXPECT_THAT(names_in(folder.path()), ElementsAre("2000-03-01.h5"));
}

TEST_F(CheckpointFile, HasTheSameBytesFromAnyDeviceAndOrderOfPoints) {
  write();
  const std::string expected = bytes_of(file);
  on_every_device([&](const std::shared_ptr<Device>& device) {
    for (const Split split : {Split::runs, Split::shuffled}) {
      snapshot = made_up_snapshot(*device, 37, split);
      const Index field_copies = device->copies(CopyFor::field);
      const Index allocations = device->memory().statistics().allocations;
      write();
      EXPECT_EQ(device->copies(CopyFor::field), field_copies);
      EXPECT_EQ(device->memory().statistics().allocations, allocations);
      EXPECT_TRUE(bytes_of(file) == expected);
      expect_made_up_values(Checkpoint(file), snapshot);
    }
  });
}

TEST_F(CheckpointFile, KeepsArraysOfManyPiecesAndRepeatsTheLastColumn) {
  const auto piece = static_cast<Index>(detail::piece_bytes / 8);
  for (const Index points : {piece / 2 - 3, piece, piece + 5}) {
    for (const Split split : {Split::runs, Split::shuffled}) {
      const StateField field = empty_field("x", ValueType::f64, made_up_space(points, split, {}), 3, false, *cpu);
      upload(field.field, std::span<const double>(made_up_values(field)));
      write_field(field);
      expect_made_up_values(Checkpoint(file), snapshot);
      const auto* last_row = static_cast<const double*>(field.field.data(ValueType::f64)) + 2 * padded(points);
      EXPECT_EQ(last_row[padded(points) - 1], last_row[points - 1]);
    }
  }
}

TEST_F(CheckpointFile, KeepsEveryBitFromSingleToDoubleAndBack) {
  using limits = std::numeric_limits<float>;
  const std::vector<float> values{-0.0F, limits::denorm_min(), limits::quiet_NaN(), -limits::infinity(), 0.1F};
  const StateField single = empty_field("x", ValueType::f32, nullptr, 1, false, *cpu);
  const StateField twice = empty_field("x", ValueType::f64, nullptr, 1, false, *cpu);
  upload(single.field, std::span(values));
  write_field(single);
  const std::string before = bytes_of(file);
  Checkpoint(file).read(twice);
  EXPECT_EQ(to_host_as_double(twice.field)[1], std::ldexp(1.0, -149));
  write_field(twice);
  fill(single.field, 0);
  Checkpoint(file).read(single);
  write_field(single);
  EXPECT_TRUE(bytes_of(file) == before);
}

TEST_F(CheckpointFile, RefusesAFieldThatItDoesNotHold) {
  write();
  const auto space = made_up_space(37, Split::runs, {});
  const auto reading = [&](const char* name, ValueType type, Index rows) {
    return [=, this] { Checkpoint(file).read(empty_field(name, type, space, rows, false, *cpu)); };
  };
  EXPECT_THAT(reading("ozone", ValueType::f32, 3), ThrowsMessage<InputError>(HasSubstr("holds no 'ozone'")));
  EXPECT_THAT(reading("air_temperature", ValueType::f32, 4), ThrowsMessage<InputError>(HasSubstr("is 3 x 37 in")));
  EXPECT_THAT(reading("air_temperature", ValueType::i32, 3), ThrowsMessage<InputError>(HasSubstr("another type")));
}

TEST_F(CheckpointFile, RefusesToWriteASpaceWithAPointTwice) {
  const auto space = std::make_shared<Space>(Space{"odd", 3, {0, 2, 2}});
  EXPECT_THAT([&] { write_field(empty_field("x", ValueType::f32, space, 1, false, *cpu)); },
              ThrowsMessage<RunError>(HasSubstr("exactly once")));
  EXPECT_THAT(names_in(folder.path()), ElementsAre());
}

TEST_F(CheckpointFile, ReachesValuesPastTwoToThe32) {
  constexpr Index side = 70'000;  // the file is sparse
  detail::write_header(file,
                       {snapshot.moment, provenance, {{.name = "x", .type = ValueType::i32, .shape = {side, side}}}});
  ASSERT_TRUE(python("with h5py.File('2000-03-01.h5', 'r+') as f:\n  f['model/x'][-1, -1] = 42\n"));
  const detail::CheckpointReader reader(file, {});
  std::int32_t value = 0;
  const std::uint64_t part =
      reader.read(0, {side - 1, side - 1, {1, 1}},
                  [&](const detail::Box&, const std::byte* bytes) { std::memcpy(&value, bytes, 4); });
  EXPECT_EQ(value, 42);
  std::uint64_t mixed = 42 + std::uint64_t{side * side} * 0x9E3779B97F4A7C15;  // as docs/checkpoint-format.md has it
  mixed = (mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93;
  EXPECT_EQ(part, mixed ^ mixed >> 32);
}

TEST_F(CheckpointFile, IsReadByTheManualsPython) {
  write();
  fs::create_directories(folder.path() / "runs/column/checkpoints");
  fs::copy_file(file, folder.path() / "runs/column/checkpoints/2000-01-02.h5");
  const std::string manual = bytes_of("docs/checkpoint-format.md");
  const std::size_t start = manual.find('\n', manual.find("```python"));
  EXPECT_TRUE(python(manual.substr(start, manual.find("```", start) - start) + R"(
assert (temperature == 1000 * np.arange(3)[:, None] + np.arange(37)).all() and temperature.dtype == np.float32
assert 'made up: é' in experiment and date == '2000-03-01 00:00'
with h5py.File('2000-03-01.h5') as f:
    assert (f['model/core%2Fu*'][...] == 1000 * np.arange(74)[:, None] + np.arange(5)).all()
    assert f.attrs['state_hash'] == 0xFEDCBA9876543211 and f.attrs['elapsed_microseconds'] == 2**53 + 1
    assert checksum(np.array(f['experiment'][()])) == f['experiment'].attrs['checksum']
)"));
}

TEST_F(CheckpointFile, RefusesEveryTruncation) {
  write();
  ::testing::internal::CaptureStderr();
  for (auto size = static_cast<std::int64_t>(fs::file_size(file)) - 1; size >= 0; size -= size > 100 ? 97 : 1) {
    fs::resize_file(file, size);
    EXPECT_THAT(refusal(), HasSubstr(size >= 100 ? "cut short" : "damaged")) << size;
  }
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
}

/// FERREL_TEST_EVERY_BYTE=1 tries a bit of every byte.
TEST_F(CheckpointFile, RefusesAFlippedBitUnlessItChangesNothing) {
  write();
  const std::string expected = account_of(file);
  const std::size_t bits = 8 * fs::file_size(file);
  const bool every_byte = std::getenv("FERREL_TEST_EVERY_BYTE") != nullptr;
  std::mt19937 random(1);
  int refused = 0;
  ::testing::internal::CaptureStderr();
  for (std::size_t trial = 0; trial < (every_byte ? bits / 8 : 1500); ++trial) {
    const std::size_t bit = every_byte ? 8 * trial + random() % 8 : random() % bits;
    flip_bit(file, bit / 8, static_cast<int>(bit % 8));
    try {
      EXPECT_EQ(account_of(file), expected) << "bit " << bit;
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), AllOf(HasSubstr(file.string()), HasSubstr("damaged"))) << "bit " << bit;
      ++refused;
    }
    flip_bit(file, bit / 8, static_cast<int>(bit % 8));
  }
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
  EXPECT_GT(refused, 0);
  RecordProperty("refused", refused);
}

TEST_F(CheckpointFile, ChecksAnArrayAsItIsRead) {
  write();
  flip_bit(file, fs::file_size(file) - 1, 7);
  EXPECT_THAT([&] { Checkpoint(file).read(snapshot.fields[4]); },
              ThrowsMessage<InputError>(HasSubstr("the values of 'air_temperature' do not match their checksum")));
}

TEST_F(CheckpointFile, SaysWhatIsNoCheckpoint) {
  EXPECT_THAT(refusal(), HasSubstr("No such file"));
  std::ofstream(file) << "duration: 1 d\n";
  EXPECT_THAT(refusal(), HasSubstr("not a Ferrel checkpoint"));
  ASSERT_TRUE(python("h5py.File('2000-03-01.h5', 'w').close()"));
  EXPECT_THAT(refusal(), HasSubstr("not a Ferrel checkpoint"));
  fs::remove(file);
  fs::create_directory(file);
  EXPECT_THAT(refusal(), HasSubstr("is a folder"));
}

TEST_F(CheckpointFile, IgnoresAdditionsAndRefusesWhatIsNewer) {
  write();
  const std::string expected = account_of(file);
  const std::string open = "with h5py.File('2000-03-01.h5', 'r+') as f:\n  ";
  ASSERT_TRUE(python(open + "f.attrs['later'] = f['model/air_temperature'].attrs['later'] = f['later/x'] = 1"));
  EXPECT_EQ(account_of(file), expected);
  ASSERT_TRUE(python(open + "f['model/z'] = np.zeros((2, 2), complex)"));
  EXPECT_THAT(refusal(), AllOf(HasSubstr("'z' with a type or axes"), HasSubstr("Use a newer Ferrel")));
  ASSERT_TRUE(python(open + "f.attrs['format_version'] = 2; del f['experiment']"));
  EXPECT_THAT(refusal(), AllOf(HasSubstr("format version 2"), HasSubstr("newer Ferrel, such as 1.2.3")));

  // It is not damaged, so no older checkpoint takes its place, and it is never deleted.
  const CheckpointFolder checkpoints(folder.path(), {});
  for (const char* date : {"2000-01-01 00:00", "2000-04-01 00:00"}) {
    snapshot.moment.date = date;
    checkpoints.save(snapshot, provenance, 1);
    if (checkpoints.files().front() == file) {
      EXPECT_THAT([&] { checkpoints.newest({}); }, ThrowsMessage<InputError>(HasSubstr("format version 2")));
    }
  }
  EXPECT_THAT(names_in(folder.path()), ElementsAre("2000-03-01.h5", "2000-04-01.h5", "script.py"));
}

class Checkpoints : public CheckpointFile {
 protected:
  fs::path save(const std::string& date, int keep = 0) {
    snapshot.moment.date = date;
    return checkpoints.save(snapshot, provenance, keep);
  }
  static void damage(const fs::path& path) { flip_bit(path, fs::file_size(path) - 1, 0); }

  CheckpointFolder checkpoints{folder.path(), {}};
  std::string said;
  Log log{[this](const std::string& line) { said += line; }};
};

TEST_F(Checkpoints, AreNamedAndOrderedByTime) {
  EXPECT_EQ(CheckpointFolder(folder.path() / "none", {}).newest(log), nullptr);
  std::vector<std::string> names;
  for (const char* date : {"0001-01-01 00:00", "9999-12-31 00:00", "9999-12-31 00:00:00.500000", "9999-12-31 06:30",
                           "9999-12-31 06:30:15", "10000-01-01 00:00"}) {
    names.push_back(save(date, 2).filename());
    EXPECT_EQ(checkpoints.newest(log)->moment().date, date);
  }
  EXPECT_THAT(names, ElementsAre("0001-01-01.h5", "9999-12-31.h5", "9999-12-31_000000.500000.h5",
                                 "9999-12-31_063000.h5", "9999-12-31_063015.h5", "10000-01-01.h5"));
  EXPECT_THAT(names_in(folder.path()), ElementsAre("10000-01-01.h5", "9999-12-31_063015.h5"));
  EXPECT_EQ(said, "");
}

TEST_F(Checkpoints, SetAsideADamagedNewestAndSaySo) {
  save("2000-01-01 00:00");
  for (const char* aside : {"2000-01-02.h5.damaged.", "2000-01-02.h5.damaged2."}) {
    damage(save("2000-01-02 00:00"));
    EXPECT_EQ(checkpoints.newest(log)->moment().date, "2000-01-01 00:00");
    EXPECT_THAT(said, AllOf(HasSubstr("2000-01-02.h5 is damaged"), HasSubstr(aside)));
  }
  EXPECT_EQ(checkpoints.files().size(), 1U);
}

TEST_F(Checkpoints, AllDamagedIsAnErrorEveryTime) {
  damage(save("2000-01-01 00:00"));
  fs::resize_file(save("2000-01-02 00:00"), 1000);
  for (int time = 0; time < 2; ++time) {
    EXPECT_THAT([&] { checkpoints.newest(log); },
                ThrowsMessage<InputError>(AllOf(HasSubstr("01.h5 is damaged"), HasSubstr("02.h5 is damaged"))));
  }
}

TEST_F(Checkpoints, NeverCountADamagedOneAsKept) {
  save("2000-01-01 00:00", 2);
  damage(save("2000-01-02 00:00", 2));
  save("2000-01-03 00:00", 2);
  EXPECT_THAT(names_in(folder.path()), ElementsAre("2000-01-01.h5", "2000-01-02.h5.damaged", "2000-01-03.h5"));
}

TEST_F(Checkpoints, DeleteOnlyTheirOwnFiles) {
  for (const char* name : {"1999-01-01.h5.unfinished", "1999-01-01.h5.copy", "best.h5", "notes.unfinished"})
    std::ofstream(folder.path() / name) << "x";
  save("2000-01-05 00:00", 1);
  save("2000-01-01 00:00", 1);
  save("2000-01-02 00:00", 1);
  EXPECT_THAT(names_in(folder.path()),
              ElementsAre("1999-01-01.h5.copy", "2000-01-02.h5", "2000-01-05.h5", "best.h5", "notes.unfinished"));
  checkpoints.clear();
  EXPECT_THAT(names_in(folder.path()), ElementsAre("1999-01-01.h5.copy", "best.h5", "notes.unfinished"));
}

TEST_F(Checkpoints, SurviveAFullDisk) {
  const std::string good = bytes_of(save("2000-01-01 00:00", 1));
  for (const std::size_t room : {std::size_t{0}, std::size_t{1000}, good.size() - 1}) {
    for (const char* date : {"2000-01-01 00:00", "2000-01-02 00:00"}) {
      const auto saving = [&] {
        const FileSizeLimit limit(room);
        save(date, 1);
      };
      EXPECT_THAT(saving, ThrowsMessage<RunError>(AllOf(HasSubstr(folder.path().string()), HasSubstr("no room"))));
      EXPECT_THAT(names_in(folder.path()), ElementsAre("2000-01-01.h5"));
    }
  }
  EXPECT_TRUE(bytes_of(folder.path() / "2000-01-01.h5") == good);
}

/// A file system that cannot promise room fails like this. HDF5 must neither crash at exit nor stay out of order.
TEST_F(Checkpoints, SurviveADiskThatFillsUpMeanwhile) {
  save("2000-01-01 00:00", 1);
  std::optional<FileSizeLimit> limit;
  std::optional<std::size_t> room;
  const auto device = watched_device([&] {
    if (room && !limit) limit.emplace(*room);
  });
  snapshot = made_up_snapshot(*device, 37);
  for (const std::size_t bytes : {0, 18'000}) {
    room = bytes;
    const bool is_refused =
        ::testing::Value([&] { save("2000-01-02 00:00", 1); }, ThrowsMessage<RunError>(HasSubstr("File too large")));
    limit.reset();
    EXPECT_TRUE(is_refused);
    EXPECT_THAT(names_in(folder.path()), ElementsAre("2000-01-01.h5"));
  }
  room.reset();
  save("2000-01-02 00:00", 1);
  EXPECT_EQ(checkpoints.newest(log)->moment().date, "2000-01-02 00:00");
}

}  // namespace
}  // namespace ferrel::testing
