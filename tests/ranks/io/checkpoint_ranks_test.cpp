#include <gmock/gmock.h>

#include <optional>
#include <utility>

#include "framework/error.hpp"
#include "io/checkpoint/box.hpp"
#include "io/checkpoint/checkpoint_folder.hpp"
#include "tests/support/ranks.hpp"
#include "tests/support/snapshots.hpp"

namespace ferrel::testing {
namespace {

using detail::CheckpointFolder;

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class CheckpointOnRanks : public ::testing::Test {
 protected:
  fs::path save(const std::string& date, Index points = 37) const {
    Snapshot snapshot = made_up_snapshot(*device, points, Split::runs, world);
    snapshot.moment.date = date;
    return checkpoints.save(snapshot, {}, 2);
  }

  Communicator world = Communicator::world();
  SharedFolder folder{world};
  CheckpointFolder checkpoints{folder.path(), world};
  std::shared_ptr<Device> device = Device::open("cpu", 1);
};

TEST_F(CheckpointOnRanks, HasTheBytesOfOneRanksAndIsReadInAnySplit) {
  const fs::path alone = folder.path() / "alone.h5";
  const fs::path split_file = folder.path() / "split.h5";
  // With the most points, ranks differ in how many pieces they write.
  for (const Index points : {Index{1}, Index{37}, static_cast<Index>(detail::piece_bytes / 80 + 3)}) {
    world.on_first([&] { write_checkpoint(alone, made_up_snapshot(*device, points), {.device = "rank 0"}); });
    for (const Split split : {Split::runs, Split::shuffled, Split::all_on_last}) {
      const Snapshot snapshot = made_up_snapshot(*device, points, split, world);
      write_checkpoint(split_file, snapshot, {.device = "rank " + std::to_string(world.rank())});
      EXPECT_TRUE(bytes_of(split_file) == bytes_of(alone)) << points;
      const Checkpoint checkpoint(alone, world);
      checkpoint.verify();
      expect_made_up_values(checkpoint, snapshot);
    }
  }
}

TEST_F(CheckpointOnRanks, TakesAnyPath) {
  const fs::path deep = folder.path() / "ufs: 12:30 %s" / std::string(200, 'a') / std::string(200, 'b');
  const Snapshot snapshot = made_up_snapshot(*device, 37, Split::runs, world);
  expect_made_up_values(Checkpoint(CheckpointFolder(deep, world).save(snapshot, {}, 1), world), snapshot);
}

TEST_F(CheckpointOnRanks, AllSkipADamagedOne) {
  const fs::path good = save("2000-01-01 00:00");
  for (const bool in_header : {true, false}) {
    const fs::path bad = save("2000-01-02 00:00");
    world.on_first([&] { flip_bit(bad, in_header ? 100 : fs::file_size(bad) - 1, 3); });
    EXPECT_THAT([&] { Checkpoint(bad, world).verify(); }, ThrowsMessage<InputError>(HasSubstr("is damaged")));
    EXPECT_EQ(checkpoints.newest({})->name(), good);
  }
}

TEST_F(CheckpointOnRanks, OneRankMayCloseItAlone) {
  std::optional<Checkpoint> checkpoint(std::in_place, save("2000-01-01 00:00"), world);
  if (world.rank() == 1) checkpoint.reset();
  world.barrier();
  EXPECT_EQ(checkpoint.has_value(), world.rank() != 1);
}

class FailingCheckpointOnRanks : public CheckpointOnRanks {
 protected:
  /// Saves while `trouble` is called at the first copy of each rank, or before all if it is `early`.
  void expect_failure_on_all(const std::function<void()>& trouble, bool early, const char* cause) {
    bool is_armed = false;
    const auto watched = watched_device([&] {
      if (std::exchange(is_armed, false)) trouble();
    });
    const Snapshot snapshot = made_up_snapshot(*watched, 50'000, Split::runs, world);
    is_armed = !early;
    if (early) trouble();
    std::string message;
    try {
      checkpoints.save(snapshot, {}, 2);
    } catch (const RunError& error) {
      message = error.what();
    }
    limit.reset();
    EXPECT_THAT(message, HasSubstr("cannot write the checkpoint " + folder.path().string()));
    EXPECT_THAT(message, HasSubstr(cause));
    EXPECT_EQ(checkpoints.newest({})->name(), good);
    EXPECT_THAT(names_in(folder.path()), ElementsAre("2000-01-01.h5"));
    world.barrier();
  }

  fs::path good = save("2000-01-01 00:00");
  std::optional<FileSizeLimit> limit;
};

TEST_F(FailingCheckpointOnRanks, DiskIsFull) {
  expect_failure_on_all([&] { limit.emplace(1'000'000); }, true, "no room");
}

TEST_F(FailingCheckpointOnRanks, DiskFillsUpMeanwhile) {
  for (const std::size_t room : {0, 300'000, 4'000'000}) expect_failure_on_all([&] { limit.emplace(room); }, false, "");
  // Only the last rank fails, and only in the last bytes of the file.
  const fs::path whole = save("1999-01-01 00:00", 50'000);
  const std::size_t size = fs::file_size(whole);
  world.barrier();
  world.on_first([&] { fs::remove(whole); });
  expect_failure_on_all([&] { limit.emplace(size - 8); }, false, "");
}

TEST_F(FailingCheckpointOnRanks, OneDeviceFails) {
  const auto fail = [&] {
    if (world.rank() == 1) throw RunError("the device fell off the bus");
  };
  expect_failure_on_all(fail, false, "fell off the bus");
}

}  // namespace
}  // namespace ferrel::testing
