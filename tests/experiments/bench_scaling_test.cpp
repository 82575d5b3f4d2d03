#include "experiments/bench_scaling_halos.hpp"
#include "tests/experiments/program_fixture.hpp"
#include "tests/support/ranks.hpp"

namespace ferrel {
namespace {

using ::testing::HasSubstr;

TEST(HaloForecast, HidesMessagesBehindTheInteriorAsFarAsItLasts) {
  // Each of six ranks has a face: 28 boundary and 36 interior elements, and 32 nodes for each of four neighbours.
  const spectral_element::detail::CubedSphere sphere(8, 3);
  const auto forecast = [&](double latency) {
    return detail::forecast_exchange(sphere, 6,
                                     {.latency = latency, .bandwidth = 80, .element_time = 1, .slot_bytes = 100});
  };
  EXPECT_EQ(forecast(0).messages, 4);
  EXPECT_EQ(forecast(0).bytes, 800);
  EXPECT_EQ(forecast(5).seconds, 28 + 36);
  EXPECT_EQ(forecast(20).seconds, 28 + 4 * 20 + 10);
}

TEST_F(Program, BenchScalingComparesTwoRanksWithOneAndStatesItsModel) {
  const std::string command = testing::launcher(2) + " " + testing::program().string() +
                              " bench scaling --json --device cpu --threads 1 --experiment baroclinic-wave --repeats 1"
                              " --set resolution=800km --set levels=4 --latency 0 --bandwidth 1e6 > report.json";
  ASSERT_EQ(std::system(command.c_str()), 0);
  const auto report = nlohmann::json::parse(read("report.json"));
  EXPECT_EQ(report["ranks"], 2);
  EXPECT_EQ(report["all_ranks"]["state_hash"], report["one_rank"]["state_hash"]);
  EXPECT_LT(report["all_ranks"]["memory_bytes"], report["one_rank"]["memory_bytes"]);
  EXPECT_EQ(report["partition"]["elements"], 6 * 123 * 123);
  const auto& model = report["halo_model"];
  EXPECT_THAT(model["note"].get<std::string>(), HasSubstr("not a measurement"));
  // With free messages only the rounding of the shares is lost: 90,774 elements on 64 are 1,419 at most.
  EXPECT_NEAR(model["per_exchange"].back()["modelled_speedup"].get<double>(), 90774.0 / 1419, 1e-9);
}

TEST_F(Program, BenchScalingRefusesWhatItCannotTime) {
  EXPECT_THAT(refusal("bench scaling --bandwidth 0"), HasSubstr("--bandwidth"));
  EXPECT_THAT(refusal("bench scaling --latency soon"), HasSubstr("--latency"));
  EXPECT_THAT(refusal("bench scaling --experiment column"), HasSubstr("no global grid"));
  EXPECT_THAT(refusal("bench scaling --set checkpoint.every=1h"), HasSubstr("ferrel run"));
}

TEST_F(Program, BenchCouplerReportsBothCores) {
  const Outcome outcome = ferrel(
      "bench coupler --json --threads 1 --repeats 1 --duration 2h --set resolution=1600km --set levels=8 "
      "--set radiation.tables=reduced");
  ASSERT_EQ(outcome.status, 0) << outcome.error;
  const auto report = nlohmann::json::parse(outcome.out);
  for (const auto& [core, columns] : {std::pair{"spectral_element", 24 * 9 + 2}, {"spectral_transform", 32 * 16}}) {
    EXPECT_GT(report["aquaplanet"][core]["coupler_share"], 0);
    EXPECT_LT(report["aquaplanet"][core]["coupler_share"], 1);
    EXPECT_EQ(report["earth"][core]["columns"], columns);
    EXPECT_GT(report["earth"][core]["speedup"], 0);
  }
  for (const char* setting :
       {"radiation.resolution=30deg", "rrtmgp.resolution=30deg", "dynamics.type=spectral_transform"}) {
    EXPECT_THAT(refusal(std::string("bench coupler --set resolution=1600km --set ") + setting),
                HasSubstr("sets the radiation's resolution"));
  }
  EXPECT_THAT(refusal("bench coupler --set resolution=1600km --duration 0s"), HasSubstr("no step to time"));
}

}  // namespace
}  // namespace ferrel
