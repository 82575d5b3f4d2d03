#include <gmock/gmock.h>

#include "framework/error.hpp"
#include "tests/components/spectral/sphere/random_coefficients.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/largest_difference.hpp"

namespace ferrel::spectral {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

/// It has no memory to give.
class FullDevice final : public Device {
  DeviceKind kind() const override { return DeviceKind::cpu; }
  std::string name() const override { return "full"; }
  std::string description() const override { return name(); }
  int workers() const override { return 1; }
  void synchronize() override {}
  void enqueue(const ferrel::detail::Launch& /*launch*/) override {}
  void transfer(void* /*target*/, const void* /*source*/, std::size_t /*bytes*/) override {}
  void* obtain(std::size_t /*bytes*/) override { return nullptr; }
  void give_back(void* /*block*/, std::size_t /*bytes*/) override {}
};

void expect_part_of(const AnyField& whole, const AnyField& part, const Space& space) {
  const std::vector<double> all = to_host_as_double(whole);
  std::vector<double> expected;
  for (Index row = 0; row < whole.shape().rows; ++row) {
    for (const Index index : space.global_index) expected.push_back(all[row * space.global_size + index]);
  }
  EXPECT_EQ(testing::largest_difference(to_host_as_double(part), expected), 0);
}

/// The smallest spheres leave ranks without rings, without orders, or without both.
TEST(SplitSphere, TransformsHaveTheBitsOfOneRank) {
  for (const auto& [truncation, rings] : {std::pair{0, 8}, {1, 2}, {3, 4}, {13, 18}, {42, 64}}) {
    SCOPED_TRACE(truncation);
    const Sphere whole(truncation, 6e6, {}, {.rings = rings});
    const Sphere split(truncation, 6e6, Communicator::world(), {.rings = rings});
    testing::on_every_device_and_precision([&]<class Real>(const std::shared_ptr<Device>& device, Real) {
      const testing::EveryTransform<Real> alone(*device, whole, 3, 15);
      const testing::EveryTransform<Real> shared(*device, split, 3, 12);
      for (int i = 0; i < 5; ++i) expect_part_of(alone.values[i], shared.values[i], *split.grid()->space);
      for (int i = 0; i < 4; ++i) expect_part_of(alone.found[i], shared.found[i], *split.coefficients());
    });
  }
}

TEST(SplitSphere, RanksShareTheGridAndTheTriangleEvenly) {
  const Communicator ranks = Communicator::world();
  const Sphere sphere(85, 6e6, ranks);
  std::int64_t counts[] = {sphere.grid()->columns(), sphere.coefficients()->size()};
  EXPECT_LT(std::abs(counts[0] - 128 * 256 / ranks.size()), 2 * 256);
  EXPECT_LT(std::abs(counts[1] - 86 * 87 / 2 / ranks.size()), 2 * ranks.size());
  ranks.sum(counts);
  EXPECT_EQ(counts[0], sphere.grid()->space->global_size);
  EXPECT_EQ(counts[1], sphere.coefficients()->global_size);
}

TEST(SplitSphere, AllRanksRefuseACallThatOneRefuses) {
  using Transform = SphericalTransform<double>;
  const Communicator ranks = Communicator::world();
  const auto device = Device::open("cpu", 1);
  const Sphere sphere(21, 6e6, ranks);
  const Transform transform(*device, sphere, 1);
  const Field<double> values = testing::grid_field<double>(*device, sphere, 40);
  const Field<double> own = testing::coefficient_field<double>(*device, sphere, 40);
  View<double> coefficients = own;
  if (ranks.rank() == 0) coefficients.data = values.view().data;
  EXPECT_THAT([&] { transform.to_grid({Transform::values_of(coefficients, values)}); },
              ThrowsMessage<RunError>(HasSubstr("overlaps an input")));
}

TEST(SplitSphere, AllRanksFailIfOneHasNoMemoryForATransform) {
  const Communicator ranks = Communicator::world();
  const Sphere sphere(21, 6e6, ranks);
  const std::shared_ptr<Device> device = ranks.rank() == 1 ? std::make_shared<FullDevice>() : Device::open("cpu", 1);
  EXPECT_THROW(SphericalTransform<float>(*device, sphere, 4), RunError);
}

TEST(SplitSphere, AllRanksRefuseFieldsThatDiffer) {
  const Communicator ranks = Communicator::world();
  const auto device = Device::open("cpu", 1);
  const Sphere sphere(5, 6e6, ranks);
  EXPECT_THAT([&] { SphericalTransform<float>(*device, sphere, ranks.rank() == 1 ? 40 : 4); },
              ThrowsMessage<InputError>(HasSubstr("fields is 4 on rank 0, but 40 on rank 1")));
}

}  // namespace
}  // namespace ferrel::spectral
