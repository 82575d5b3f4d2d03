#include <gmock/gmock.h>

#include <random>

#include "framework/parallel/gather.hpp"
#include "tests/io/output/prescribed_air.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/ranks.hpp"

namespace ferrel::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::ThrowsMessage;

/// Every rank makes the same points in the same random order, and takes its own. Some ranks get none.
Space scattered_space(const Communicator& ranks, Index size, std::mt19937& random) {
  Space space{"points", size, {}, ranks};
  const auto holders = 1 + random() % ranks.size();
  for (Index point = size - 1; point >= 0; --point) {
    if (ranks.size() - 1 - static_cast<int>(random() % holders) == ranks.rank()) space.global_index.push_back(point);
  }
  return space;
}

TEST(Gather, FetchesAnyPointsFromAnySplit) {
  const Communicator world = Communicator::world();
  on_every_device_and_precision([&]<class Real>(const std::shared_ptr<Device>& device, Real) {
    std::mt19937 shared(1);              // NOLINT(cert-msc51-cpp)
    std::mt19937 own(2 + world.rank());  // NOLINT(cert-msc51-cpp)
    const auto numbered = [](const std::vector<Index>& points, int rows) {
      std::vector<double> values;
      for (int row = 0; row < rows; ++row) {
        for (const Index point : points) values.push_back(static_cast<double>(Index{1000} * row + point));
      }
      return values;
    };
    for (const Index size : {1, 2, 7, 60, 333}) {
      const Space space = scattered_space(world, size, shared);
      std::vector<Index> wanted(own() % 3 * 20);
      for (Index& point : wanted) point = static_cast<Index>(own() % size);
      const detail::Gather gather(*device, space, wanted, value_type_of<Real>(), 3);
      const Field<const Real> source = constant<Real>(*device, {3, space.size()}, numbered(space.global_index, 3));
      for (const int rows : {3, 1}) {
        const Field<Real> target = allocate<Real>(*device, {rows, std::ssize(wanted)});
        gather.fetch(source, rows, target);
        EXPECT_EQ(to_host_as_double(target), numbered(wanted, rows));
      }
      EXPECT_EQ(gather.fetch(numbered(space.global_index, 1)), numbered(wanted, 1));
    }
  });
}

TEST(Gather, APointThatNobodyHoldsIsAnErrorOnEveryRank) {
  const Communicator world = Communicator::world();
  const Space space{"points", world.size(), {world.rank()}, world};
  const std::vector<Index> wanted{world.rank() == 1 ? 99 : 0};
  EXPECT_THAT([&] { detail::Gather(*Device::open("cpu", 1), space, wanted, ValueType::f32, 1); },
              ThrowsMessage<RunError>(HasSubstr("No rank holds point 99")));
}

class OutputRanks : public ::testing::Test {
 protected:
  /// Rank 0 runs the streams alone, and expects what all ranks have written.
  void expect_as_alone(PrescribedAir& air, const std::string& streams) const {
    if (world_.rank() != 0) return;
    const TemporaryFolder alone;
    const Contents written = contents_of(air.folder());
    air.ranks = {};
    air.run_folder = alone.path();
    air.run(streams);
    EXPECT_THAT(differences(written, contents_of(alone.path())), IsEmpty());
  }

  void share(PrescribedAir& air) const {
    air.stir();
    air.levels = "3";
    air.ranks = world_;
    air.run_folder = folder_.path();
  }

  Communicator world_ = Communicator::world();
  SharedFolder folder_{world_};
};

TEST_F(OutputRanks, EveryKindOfStreamHasOneRanksBitsThoughRanksChangeAtRestarts) {
  const std::string streams = every_kind_of_stream("every: 15 h");
  PrescribedAir air(Device::open("cpu", 1), Precision::f32);
  air.timing = "duration: 2 d\ndt: 6 h";
  share(air);
  Model& model = air.start(streams);
  step_to(model, 4);
  const SavedState saved(model.snapshot());
  air.discard_model();
  air.ranks = world_.split(world_.rank() == 0 ? 0 : 1);
  world_.barrier();
  if (world_.rank() > 0) run_to_end(air.resume(streams, saved));
  world_.barrier();
  expect_as_alone(air, streams);
}

TEST_F(OutputRanks, DiagnosticsOnModelLevelsHaveOneRanksBitsOnEveryDevice) {
  const std::string rest = "fields: [va, hur, psl, phalf, global_amount], every: 12 h}";
  const std::string streams = "{name: a, " + rest + ", {name: b, grid: 20 deg, statistic: mean, " + rest +
                              ", {name: c, grid: zonal 90 deg, statistic: maximum, " + rest;
  on_every_device([&](const std::shared_ptr<Device>& device) {
    PrescribedAir air(device, Precision::f64);
    share(air);
    air.is_steady = true;
    Model& model = air.start(streams);
    run_to_end(model);
    EXPECT_EQ(model.allocations_while_stepping(), 0);
    EXPECT_EQ(model.copies_while_stepping(), 0);
    expect_as_alone(air, streams);
  });
}

TEST_F(OutputRanks, ConservativeStreamsHaveOneRanksBits) {
  const std::string rest = "remap: conservative, fields: [ts, ua*va], levels: [850 hPa], every: 12 h}";
  const std::string streams = "{name: a, grid: 20 deg, " + rest + ", {name: b, grid: zonal 90 deg, " + rest;
  PrescribedAir air(Device::open("cpu", 1), Precision::f32);
  share(air);
  air.latitudes = 7;
  air.run(streams);
  expect_as_alone(air, streams);
}

TEST_F(OutputRanks, AFileErrorReachesEveryRank) {
  PrescribedAir air(Device::open("cpu", 1), Precision::f32);
  share(air);
  world_.on_first([&] { std::filesystem::create_directory(air.folder() / "bad.nc"); });
  EXPECT_THAT([&] { air.start("{name: bad, fields: [ts], every: 1 d}"); },
              ThrowsMessage<RunError>(HasSubstr("bad.nc")));

  Model& model = air.start("{name: out, fields: [ts], every: 6 h, split: 6 h}");
  world_.on_first([&] { std::filesystem::create_directory(air.folder() / "out_2000-01-01_120000.nc"); });
  EXPECT_THAT([&] { run_to_end(model); }, ThrowsMessage<RunError>(HasSubstr("out_2000-01-01_120000.nc")));
}

}  // namespace
}  // namespace ferrel::testing
