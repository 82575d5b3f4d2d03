#include <gmock/gmock.h>

#include "components/common/hybrid_levels.hpp"
#include "components/common/thermodynamics.hpp"
#include "framework/error.hpp"
#include "framework/settings/options.hpp"
#include "io/experiment_file.hpp"

namespace ferrel {
namespace {

using detail::Faults;

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using Air = Thermodynamics<double>;

TEST(Thermodynamics, SaturationPressureMatchesTheSteamTables) {
  EXPECT_NEAR(Air::saturation_pressure(283.15), 1228.2, 0.002 * 1228.2);
  EXPECT_NEAR(Air::saturation_pressure(303.15), 4247.0, 0.002 * 4247.0);
}

TEST(Thermodynamics, SaturationObeysClausiusClapeyron) {
  for (const double temperature : {200.0, 250.0, 310.0}) {
    const double slope =
        std::log(Air::saturation_pressure(temperature + 0.005) / Air::saturation_pressure(temperature - 0.005)) / 0.01;
    const double latent_heat = Air::vapor_enthalpy(temperature) - Air::liquid_enthalpy(temperature);
    EXPECT_NEAR(slope, latent_heat / (Air::vapor_gas_constant * square(temperature)), 1e-9);
    EXPECT_NEAR(Air::latent_heat(temperature), latent_heat, 1e-6);
  }
}

TEST(HybridLevels, StandardLayersStayThickOverTheHighestMountains) {
  const Planet planet;
  for (int layers = 2; layers <= HybridLevels::most_layers; ++layers) {
    const HybridLevels levels = HybridLevels::standard(layers, planet);
    const double surface = planet.surface_pressure / 3;
    ASSERT_EQ(levels.face_pressure(layers, surface), surface);
    ASSERT_EQ(levels.b[0], 0);
    for (int k = 0; k < layers; ++k) ASSERT_LT(levels.face_pressure(k, surface), levels.face_pressure(k + 1, surface));
  }
}

HybridLevels levels_of(const std::string& text) {
  Faults faults;
  Options options("the experiment", parse_yaml(text, "test.yaml"), faults);
  HybridLevels levels = detail::read_levels(options, Planet{});
  faults.throw_if_any();
  return levels;
}

TEST(HybridLevels, AreACountOrCoefficients) {
  EXPECT_EQ(levels_of("levels: 7").layers(), 7);
  EXPECT_THAT(levels_of("levels: {a: [1 hPa, 5000, 0], b: [0, 0.5, 1]}").a, ElementsAre(100, 5000, 0));
  EXPECT_THAT([] { levels_of("levels: {a: [0, 5000, 100], b: [1, 0.5, 0]}"); },
              ThrowsMessage<InputError>(HasSubstr("from the top")));
  EXPECT_THAT([] { levels_of("levels: {a: [100, 0], b: [0, 0.5, 1]}"); },
              ThrowsMessage<InputError>(HasSubstr("a has 2 values and b has 3")));
  EXPECT_THAT([] { levels_of("levels: 100000"); }, ThrowsMessage<InputError>(HasSubstr("256")));
}

}  // namespace
}  // namespace ferrel
