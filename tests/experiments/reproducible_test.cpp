#ifdef FERREL_REPRODUCIBLE

#include <gtest/gtest.h>

#include "couplers/model.hpp"
#include "tests/support/tiny_experiments.hpp"

namespace ferrel::testing {
namespace {

using detail::shipped_experiments;

TEST(Reproducible, EveryDeviceGivesOneHashForEveryShippedExperiment) {
  for (const std::string& name : shipped_experiments()) {
    for (const Precision precision : {Precision::f32, Precision::f64}) {
      const auto hash_on = [&](const std::string& device) {
        Model model(tiny_experiment(name), builtin_registry(), precision, builtin_services());
        model.start(Device::open(device, 1));
        for (int step = 0; step < 13; ++step) model.step();
        return model.state_hash();
      };
      const std::uint64_t on_cpu = hash_on("cpu");
      for (const std::string& device : Device::available()) {
        if (device == "cpu") continue;
        EXPECT_EQ(hash_on(device), on_cpu) << name << (precision == Precision::f32 ? " f32 on " : " f64 on ") << device;
      }
    }
  }
}

}  // namespace
}  // namespace ferrel::testing

#endif
