#include <gmock/gmock.h>

#include "components/common/planet.hpp"
#include "components/spectral/register.hpp"
#include "components/spectral/sphere/sphere.hpp"
#include "tests/io/output/prescribed_air.hpp"
#include "tests/support/devices.hpp"

namespace ferrel::testing {
namespace {

using detail::register_spectral;

/// At T2 some of five ranks have no ring, no order and no degree.
TEST(SplitSpectra, HaveTheBitsOfOneRank) {
  on_every_device([](const std::shared_ptr<Device>& device) {
    for (const int gaussian_truncation : {0, 2, 9}) {
      const auto result = [&](const Communicator& ranks) {
        PrescribedAir air(device, gaussian_truncation == 9 ? Precision::f64 : Precision::f32);
        register_spectral(air.registry());
        air.stir();
        air.ranks = ranks;
        air.levels = "3";
        if (gaussian_truncation > 0) air.grid = spectral::Sphere(gaussian_truncation, Planet{}.radius, ranks).grid();
        air.components =
            "[{type: prescribed}, {type: spectra, power: [ps, va, phalf], kinetic_energy: true, filter: [ta, ua], "
            "filter_to: 1}]";
        Model& model = air.start("");
        model.step();
        return std::pair(model.state_hash(), to_host_as_double(model.field("spectra.kinetic_energy")));
      };
      EXPECT_EQ(result(Communicator::world()), result({})) << gaussian_truncation;
    }
  });
}

}  // namespace
}  // namespace ferrel::testing
