// The settings of docs/gpu.md on the cuda device. The text of the kernels' loops is compiled for the host, and run
// thread by thread on the grid that the stand-in was given.

#include <cuda_runtime_api.h>
#include <gmock/gmock.h>

#include <random>
#include <set>

#include "framework/device/backends.hpp"
#include "framework/device/kernel_stats.hpp"
#include "tests/cuda_graphs/stand_in.hpp"

namespace ferrel::detail {
// What nvcc would supply.
dim3 gridDim, blockDim, blockIdx, threadIdx;
alignas(64) char shared[most_shared_bytes];
}  // namespace ferrel::detail
#undef __launch_bounds__
#define __launch_bounds__(threads)
#undef __grid_constant__
#define __grid_constant__

#include "framework/device/cuda_kernel.hpp"
#include "framework/error.hpp"

namespace ferrel {
namespace {

using detail::Tuning;
using stand_in::runtime;
using ::testing::Each;
using ::testing::ElementsAre;

struct Visits {
  Index count = 0;
  std::vector<int> of_lanes;              // [row][item][lane]
  std::map<int, std::set<Index>> places;  // of each worker: the block and the team in it
};

template <class Kind>
struct Visit {
  using Shape = Kind;
  static constexpr const char* label = "visit";
  int value;
  Visits* visits;

  template <class Lanes>
  void operator()(Lanes at) const {
    const Index item = at.row() * visits->count + at.index();
    ASSERT_LT(at.index(), visits->count);
    if constexpr (requires { at.worker(); }) {
      ++visits->of_lanes.at(item * Lanes::size + at.lane());
      visits->places[at.worker()].insert(Index{detail::blockIdx.x} * 1024 + detail::threadIdx.y);
    } else {
      ++visits->of_lanes.at(item);
    }
  }
};

template <class Shape>
Visits visit(Device& device, Shape shape) {
  using namespace detail;
  const Extent asked = extent_of(shape);
  Visits visits{asked.count, std::vector<int>(asked.count * asked.rows * std::max(asked.team_size, 1))};
  const Visit<Shape> kernel{0, &visits};
  device.launch(shape, kernel);
  device.synchronize();
  const stand_in::Call& call = runtime.last_call;
  gridDim = {call.grid[0], call.grid[1]};
  blockDim = {call.threads[0], call.threads[1]};
  for (blockIdx.y = 0; blockIdx.y < gridDim.y; ++blockIdx.y) {
    for (blockIdx.x = 0; blockIdx.x < gridDim.x; ++blockIdx.x) {
      for (threadIdx.y = 0; threadIdx.y < blockDim.y; ++threadIdx.y) {
        for (threadIdx.x = 0; threadIdx.x < blockDim.x; ++threadIdx.x) run_on_cuda(kernel, call.extent);
      }
    }
  }
  return visits;
}

}  // namespace

#define WITHOUT_HOST_ENTRY(...)                                \
  template <>                                                  \
  detail::HostEntry detail::host_entry<Visit<__VA_ARGS__>>() { \
    return {};                                                 \
  }
WITHOUT_HOST_ENTRY(Columns)
WITHOUT_HOST_ENTRY(Items)
WITHOUT_HOST_ENTRY(Teams<16>)
WITHOUT_HOST_ENTRY(Teams<25>)
WITHOUT_HOST_ENTRY(Teams<32>)
WITHOUT_HOST_ENTRY(Teams<8>)

template <>
const void* detail::cuda_entry<Visit<Teams<8>>>() {
  return nullptr;
}

namespace {

class CudaTuning : public ::testing::Test {
 protected:
  CudaTuning() { runtime = {}; }
};

TEST_F(CudaTuning, AKernelWithNoGpuCodeIsRefusedByName) {
  const auto device = detail::open_cuda(0, Tuning{});
  EXPECT_THAT([&] { device->launch({1}, Visit<Teams<8>>{}); },
              ::testing::ThrowsMessage<RunError>(::testing::HasSubstr("visit has no code for cuda:0")));
}

TEST_F(CudaTuning, EveryItemIsVisitedOnceWhateverTheSettings) {
  std::mt19937 random(7);
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  for (int trial = 0; trial < 100; ++trial) {
    runtime = {.multiprocessors = 1 + below(3), .registers = 16 + below(240)};
    const Tuning tuning{below(4), 32 * (1 + below(10)), 32 * (1 + below(6)), below(2) == 0};
    SCOPED_TRACE(to_string(tuning));
    const auto device = detail::open_cuda(0, tuning);
    const auto expect_within = [&](int most_threads) {
      const stand_in::Call& call = runtime.last_call;
      const int threads = static_cast<int>(call.threads[0] * call.threads[1]);
      EXPECT_LE(threads, most_threads);
      if (tuning.max_waves == 0) return;
      EXPECT_LE(call.grid[0] * call.grid[1], tuning.max_waves * runtime.multiprocessors * stand_in::resident(threads));
    };
    const auto try_teams = [&]<int N>(Teams<N> shape) {
      shape = {1 + below(200), 1 + below(4), below(2) * below(detail::most_shared_bytes >> below(6)),
               below(2) * below(100)};
      const Visits visits = visit(*device, shape);
      EXPECT_THAT(visits.of_lanes, Each(1));
      EXPECT_THAT(visits.places, Each(::testing::Pair(::testing::_, ::testing::SizeIs(1))));
      EXPECT_LT(visits.places.rbegin()->first, shape.workers > 0 ? shape.workers : shape.count * shape.rows);
      EXPECT_GE(runtime.last_call.shared_bytes, runtime.last_call.threads[1] * shape.shared_bytes);
      expect_within(std::min(tuning.team_threads, 128));
    };
    for (int again = 0; again < 2; ++again) {  // the second patches the first one's graph
      EXPECT_THAT(visit(*device, Columns{1 + below(3000), 1 + below(9)}).of_lanes, Each(1));
      expect_within(tuning.column_threads);
      EXPECT_THAT(visit(*device, Items{1 + below(200), 1 + below(70)}).of_lanes, Each(1));
      expect_within(tuning.column_threads);
      try_teams(Teams<16>{});
      try_teams(Teams<25>{});
      try_teams(Teams<32>{});
    }
    if (HasFailure()) return;
  }
}

TEST_F(CudaTuning, MoreRowsThanAGridHasAreVisitedOnce) {
  for (const int waves : {0, 1, 65536})
    EXPECT_THAT(visit(*detail::open_cuda(0, {waves, 32}), Items{3, 70000}).of_lanes, Each(1));
}

TEST_F(CudaTuning, SetsTheBlocksAndTheGrid) {
  runtime = {.multiprocessors = 132, .registers = 64};  // an H100, where 1024 such threads fit a multiprocessor
  const auto device = detail::open_cuda(0, {.max_waves = 2, .column_threads = 256, .team_threads = 64});
  device->launch({1 << 24}, Visit<Items>{0});
  device->synchronize();
  EXPECT_THAT(runtime.last_call.threads, ElementsAre(256, 1));
  EXPECT_THAT(runtime.last_call.grid, ElementsAre(2 * 132 * 4, 1));
  device->launch({1 << 20}, Visit<Teams<16>>{});
  device->synchronize();
  EXPECT_THAT(runtime.last_call.threads, ElementsAre(16, 4));
  EXPECT_THAT(runtime.last_call.grid, ElementsAre(2 * 132 * 16, 1));
}

TEST_F(CudaTuning, AGpuWithLittleSharedMemoryRunsWhatFitsIt) {
  runtime.most_shared_bytes = 64 * 1024;  // compute capability 7.5
  const auto device = detail::open_cuda(0);
  device->launch({1, 1, 60 * 1024}, Visit<Teams<32>>{7});
  device->synchronize();
  EXPECT_THAT(runtime.ran, ElementsAre(7));
  EXPECT_EQ(runtime.last_call.shared_bytes, 60 * 1024);
}

TEST_F(CudaTuning, AsksAboutAKernelOnceAndByDefaultNever) {
  for (const int waves : {0, 1}) {
    const auto device = detail::open_cuda(0, {.max_waves = waves});
    for (int step = 0; step < 5; ++step) {
      device->launch({8}, Visit<Items>{step});
      device->synchronize();
    }
    EXPECT_EQ(runtime.questions, waves);
  }
}

TEST_F(CudaTuning, StatisticsTimeEachKernelAndLeaveTheTimersRight) {
  runtime = {.multiprocessors = 10, .registers = 128};
  const auto device = detail::open_cuda(0, {.kernel_stats = true});
  double timer = 0;
  std::vector<int> expected;
  for (int step = 0; step < 400; ++step) {
    device->charge_time_to(&timer);
    device->launch({128 * 100}, Visit<Items>{expected.emplace_back(3 * step)});
    device->launch({5}, Visit<Items>{expected.emplace_back(3 * step + 1)});
    device->charge_time_to(nullptr);
    device->launch({5}, Visit<Columns>{expected.emplace_back(3 * step + 2)});
  }
  EXPECT_EQ(runtime.waits, 0);
  device->synchronize();
  EXPECT_EQ(runtime.ran, expected);
  EXPECT_NEAR(timer, 0.8, 1e-9);

  EXPECT_EQ(detail::kernel_stats(*device)->batches, 800);
  const std::vector<detail::KernelRecord> records = detail::kernel_stats(*device)->take();
  ASSERT_EQ(records.size(), 2);
  EXPECT_EQ(records[0].calls, 800);
  EXPECT_NEAR(records[0].seconds, 0.8, 1e-9);
  EXPECT_NEAR(records[1].seconds, 0.4, 1e-9);
  const detail::GpuUse& use = records[0].gpu.value();
  EXPECT_EQ(use.registers, 128);
  EXPECT_EQ(use.occupancy, 0.25);  // 65536 registers hold 512 of 2048 threads, in 4 blocks
  EXPECT_EQ(use.waves, 2.5);
}

}  // namespace
}  // namespace ferrel
