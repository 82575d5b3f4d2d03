#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "components/spectral_element/halo.hpp"
#include "components/spectral_element/register.hpp"
#include "couplers/model.hpp"
#include "io/experiment_file.hpp"
#include "tests/support/devices.hpp"

namespace ferrel {
namespace {

using detail::register_spectral_element;

using spectral_element::detail::HaloRecord;

Model wired(const std::string& text, const Communicator& ranks, Precision precision = Precision::f32,
            HaloRecord* record = nullptr) {
  Registry registry;
  register_spectral_element(registry);
  Services services;
  services.provide(ranks);
  services.provide(record);
  return {parse_yaml(text + "\ncomponents: [{type: spectral_element, long_steps: true}]", "test"), registry, precision,
          std::move(services)};
}

Model finished(Model model, const std::shared_ptr<Device>& device) {
  model.start(device);
  while (!model.finished()) model.step();
  model.finish();
  return model;
}

void expect_bits_of_one_rank(const std::string& text) {
  testing::on_every_device_and_precision([&]<class Real>(const std::shared_ptr<Device>& device, Real) {
    const Model split = finished(wired(text, Communicator::world(), testing::precision_of<Real>), device);
    const Model whole = finished(wired(text, {}, testing::precision_of<Real>), device);
    EXPECT_EQ(split.state_hash(), whole.state_hash());
    EXPECT_EQ(split.allocations_while_stepping(), 0);
    EXPECT_EQ(split.copies_while_stepping(), 0);

    const std::vector<double> here = to_host_as_double(split.field("eastward_wind"));
    const std::vector<double> everywhere = to_host_as_double(whole.field("eastward_wind"));
    const Space& space = *split.grid().space;
    for (Index i = 0; i < space.size(); ++i) EXPECT_EQ(here[i], everywhere[space.global_index[i]]);
  });
}

// Two coupling steps, each of two long steps of the core, on 96 elements: every rank has both boundary and interior.
const std::string two_steps = "resolution: 800 km\nlevels: 4\ndt: 3 h\nduration: 6 h\n";
const std::string moist = R"(
initial: {type: baroclinic_wave, perturbation: 20, relative_humidity: 0.8}
tracers: [{name: smoke, initial: cosine_bells}]
)";

TEST(SplitCore, GivesTheBitsOfOneRankOverAMountain) { expect_bits_of_one_rank(two_steps + "initial: mountain"); }

TEST(SplitCore, GivesTheBitsOfOneRankWithVapourAndTracers) { expect_bits_of_one_rank(two_steps + moist); }

TEST(SplitCore, GivesTheBitsOfOneRankOnSixElementsWithManyLevels) {
  expect_bits_of_one_rank("resolution: 4000 km\nlevels: 23\ndt: 30 min\nduration: 1 h" + moist);
}

TEST(SplitCore, ExchangesSevenTimesAPlainStepOrNineWithTracersAndOnceToStart) {
  const auto exchanges = [](const std::string& text) {
    HaloRecord record;
    finished(wired("resolution: 800 km\nlevels: 3\ndt: 30 min\nduration: 1 h\n" + text, Communicator::world(),
                   Precision::f32, &record),
             Device::open("cpu", 1));
    return record.exchanges;
  };
  EXPECT_EQ(exchanges(""), 2 * (1 + 7));
  EXPECT_EQ(exchanges(moist), 2 * (1 + 9));
}

TEST(SplitCore, NeedsItsShareOfTheMemory) {
  const Communicator world = Communicator::world();
  const std::string text = "resolution: 200 km\nduration: 1 h" + moist;
  const auto share = static_cast<double>(wired(text, {}).wiring().bytes) / world.size();
  EXPECT_NEAR(static_cast<double>(wired(text, world).wiring().bytes) / share, 1, 0.12);
}

TEST(SplitCore, InterpolatesAnywhereFromEveryRank) {
  const Model split = wired(two_steps, Communicator::world());
  const Model whole = wired(two_steps, {});
  for (int i = 0; i <= 100; ++i) {
    const auto ours = split.grid().stencil(0.7 * i, 0.0314 * (i - 50));
    const auto expected = whole.grid().stencil(0.7 * i, 0.0314 * (i - 50));
    for (std::size_t term = 0; term < expected.size(); ++term) {
      EXPECT_EQ(ours.at(term).column, expected[term].column);
      EXPECT_EQ(ours.at(term).weight, expected[term].weight);
    }
  }
}

TEST(SplitCore, IndexesAGridThatIsTooLargeForOneRank) {
  // 1,536 elements of 16 nodes, 200 levels and 450 tracers are 2.2e9 values.
  std::string text = "resolution: 200 km\nlevels: 200\nduration: 1 h\ntracers: [t0";
  for (int tracer = 1; tracer < 450; ++tracer) text += ", t" + std::to_string(tracer);
  text += "]";
  EXPECT_THAT([&] { wired(text, {}); }, ::testing::ThrowsMessage<InputError>(::testing::HasSubstr("on more ranks")));
  EXPECT_EQ(wired(text, Communicator::world()).grid().space->global_size, 54 * 16 * 16 + 2);
}

}  // namespace
}  // namespace ferrel
