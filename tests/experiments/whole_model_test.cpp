// What must hold for all the built-in components together.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstdlib>
#include <map>

#include "components/radiation/radiation_solver.hpp"
#include "components/radiation/register.hpp"
#include "couplers/model.hpp"
#include "experiments/builtin.hpp"
#include "experiments/overrides.hpp"
#include "experiments/shipped.hpp"
#include "framework/device/device.hpp"
#include "framework/settings/units.hpp"
#include "io/netcdf_reader.hpp"
#include "tests/experiments/heap.hpp"
#include "tests/support/data.hpp"
#include "tests/support/tiny_experiments.hpp"

namespace ferrel {
namespace {

using detail::apply_overrides;
using detail::Faults;
using detail::parse_duration;
using detail::parse_quantity;
using detail::register_radiation;
using detail::shipped_experiment;

Setting coarse(const std::string& name, std::vector<std::string> settings = {}) {
  Setting experiment = shipped_experiment(name);
  settings.insert(settings.begin(), {"resolution=1700km", "levels=12", "output=[]"});
  Faults faults;
  apply_overrides(experiment, settings, builtin_registry(), faults);
  faults.throw_if_any();
  return experiment;
}

Model after_steps(const Setting& experiment, int steps, Precision precision, const std::string& device = "cpu") {
  Model model(experiment, builtin_registry(), precision, builtin_services());
  model.start(Device::open(device, 1));
  for (int step = 0; step < steps; ++step) model.step();
  return model;
}

/// The greatest difference, over the greatest size of the field. NaN if there is one.
double difference(const Model& a, const Model& b, const std::string& field) {
  const std::vector<double> first = to_host_as_double(a.field(field));
  const std::vector<double> second = to_host_as_double(b.field(field));
  double gap = 0;
  double size = std::numeric_limits<double>::min();
  for (std::size_t i = 0; i < first.size(); ++i) {
    if (std::isnan(first[i] - second.at(i))) return std::nan("");
    gap = std::max(gap, std::abs(first[i] - second[i]));
    size = std::max(size, std::abs(first[i]));
  }
  return gap / size;
}

const std::vector<std::string> moist_fields{"air_temperature",       "eastward_wind",
                                            "surface_air_pressure",  "surface_temperature",
                                            "humidity_mixing_ratio", "toa_outgoing_longwave_flux"};

// Devices differ in where they fuse a multiply and an add, and in the last bits of exp and log. A step chains some
// thousand operations on each value, hence the tolerance of 1000 roundings of the field's greatest value.
TEST(WholeModel, EveryDeviceAgreesWithTheCpuAfterOneStep) {
  const Setting experiment = coarse("aquaplanet", {"initial=baroclinic_wave"});
  for (const auto& [precision, rounding] : {std::pair{Precision::f32, 0x1p-24}, {Precision::f64, 0x1p-53}}) {
    const Model reference = after_steps(experiment, 1, precision);
    for (const std::string& device : Device::available()) {
      if (device == "cpu") continue;
      const Model other = after_steps(experiment, 1, precision, device);
      for (const std::string& field : moist_fields) {
        const double roundings = difference(reference, other, field) / rounding;
        EXPECT_LE(roundings, 1000) << field << " on " << device;
        RecordProperty(device + (precision == Precision::f32 ? " f32 " : " f64 ") + field, std::to_string(roundings));
      }
      EXPECT_EQ(other.copies_while_stepping(), 0);
      EXPECT_EQ(other.allocations_while_stepping(), 0);
    }
  }
}

TEST(WholeModel, SteppingTakesNoHeapMemory) {
  for (const Setting& experiment :
       {coarse("aquaplanet"), coarse("aquaplanet", {"radiation.type=gray"}), coarse("held-suarez"),
        coarse("aquaplanet-cloudy"),
        coarse("aquaplanet", {"radiation.type=gray", "radiation.resolution=30deg", "boundary_layer.resolution=30deg"}),
        testing::tiny_experiment("rayleigh-benard"), testing::tiny_experiment("taylor-green")}) {
    Model model = after_steps(experiment, 0, Precision::f32);
    model.step();  // The device sizes its workers' shared memory at a kernel's first launch.
    const std::int64_t before = heap_allocations;
    for (int step = 0; step < 12; ++step) model.step();
    EXPECT_EQ(heap_allocations - before, 0) << to_string(experiment);
  }
}

TEST(WholeModel, SpectraTakeNoHeapMemoryAndThePredictedDeviceMemory) {
  const std::string components =
      "components=[{type: spectral_element}, {type: spectra, kinetic_energy: true, power: ps, filter: ua, filter_to: "
      "4}]";
  Model model = after_steps(coarse("held-suarez", {"resolution=800km", components}), 1, Precision::f32);
  const std::int64_t before = heap_allocations;
  model.step();
  EXPECT_EQ(heap_allocations - before, 0);
  const auto taken = static_cast<double>(model.device().memory().statistics().peak_bytes);
  EXPECT_NEAR(static_cast<double>(model.wiring().bytes), taken, 0.1 * taken);
}

TEST(WholeModel, TheMemoryThatCheckPredictsIsEnoughAndNotFarMore) {
  const Model model = after_steps(coarse("aquaplanet", {"resolution=800km"}), 1, Precision::f32);
  const auto taken = static_cast<double>(model.device().memory().statistics().peak_bytes);
  // The tables are not read until the start, so their size is an upper estimate.
  EXPECT_GE(static_cast<double>(model.wiring().bytes), taken);
  EXPECT_LE(static_cast<double>(model.wiring().bytes), 1.5 * taken);
}

TEST(WholeModel, TheMemoryThatCheckPredictsForABoxIsWithinATenth) {
  for (const Setting& experiment :
       {testing::tiny_experiment("rayleigh-benard", {"flow.x_modes=128", "flow.z_modes=64"}),
        testing::tiny_experiment("taylor-green", {"flow.modes=24"})}) {
    const Model model = after_steps(experiment, 0, Precision::f32);
    const auto taken = static_cast<double>(model.device().memory().statistics().peak_bytes);
    EXPECT_NEAR(static_cast<double>(model.wiring().bytes), taken, 0.1 * taken) << to_string(experiment);
  }
}

/// Multiplies every length and every time in a resolved experiment by `factor`, keeping speeds and pressures.
Setting scaled(const Model& model, double factor) {
  const std::map<std::string, int> powers{{"m", 1},      {"s", 1},      {"s-1", -1},  {"m s-2", -1},
                                          {"K m-1", -1}, {"m2 s-1", 1}, {"m4 s-1", 3}};
  const auto scale = [&](Setting& map, const std::string& key, const std::string& unit) {
    Setting* value = map.find(key);
    if (value == nullptr) return;
    if (unit == "duration") {
      value->text = to_string(std::chrono::round<Duration>(parse_duration(value->text) * factor));
    } else if (powers.contains(unit)) {
      *value = Setting::number(parse_quantity(value->text, unit) * std::pow(factor, powers.at(unit)));
    }
  };
  Setting experiment = model.resolved();
  scale(experiment, "dt", "duration");
  scale(experiment, "resolution", "m");
  for (const auto& [key, unit] :
       {std::pair{"radius", "m"}, {"gravity", "m s-2"}, {"rotation_period", "s"}, {"orbital_period", "s"}}) {
    scale(*experiment.find("planet"), key, unit);
  }
  for (Setting& component : experiment.find("components")->items) {
    scale(component, "every", "duration");
    const Registry registry = builtin_registry();
    for (const OptionDescription& option :
         detail::describe(*registry.find(component.find("type")->text), registry).options) {
      if (option.key != "every") scale(component, option.key, option.type == "duration" ? option.type : option.unit);
    }
  }
  return experiment;
}

// The equations keep their form when all lengths and times shrink alike, so any of Earth's radius, gravity or day
// that is left inside a scheme shows as a difference.
TEST(WholeModel, APlanetOfHalfTheSizeAndHalfTheDayHasTheSameWeather) {
  const auto compare = [](const Setting& experiment, const std::vector<std::string>& fields) {
    const Model earth = after_steps(experiment, 8, Precision::f64);
    const Model small = after_steps(scaled(earth, 0.5), 8, Precision::f64);
    for (const std::string& field : fields) EXPECT_LE(difference(earth, small, field), 1e-10) << field;
  };
  compare(coarse("held-suarez"), {"air_temperature", "eastward_wind", "surface_air_pressure"});
  // Seasons are counted from an equinox, and an orbit as long as Earth's is tied to the calendar, which does not
  // shrink.
  compare(coarse("aquaplanet", {"radiation.type=gray", "start=2000-03-21", "planet.orbital_period=200d"}),
          moist_fields);
}

template <class Real>
class OwnComponent final : public Component {
 public:
  void declare(Declarations& /*d*/) override {}
  void run(const Step& /*step*/) override {}
};

TEST(BuiltInTypes, EachGivesWayToAProgramsOwnButTwoOfThoseClash) {
  Registry registry = builtin_registry();
  const std::vector<std::string> types = registry.types();
  for (const std::string& type : types) {
    registry.add<OwnComponent>(type, "Ours");
    EXPECT_EQ(registry.find(type)->help, "Ours");
    EXPECT_THAT([&] { registry.add<OwnComponent>(type, "Ours too"); },
                ::testing::ThrowsMessage<InputError>(::testing::HasSubstr("Two components have the type '" + type)));
  }
  EXPECT_EQ(registry.types(), types);
}

TEST(BuiltInTypes, AProgramsOwnIsUsedThoughItWasAddedFirst) {
  Registry registry;
  registry.add<OwnComponent>("clouds", "Ours");
  register_radiation(registry);
  const auto made = registry.find("clouds")->make(Precision::f32);
  EXPECT_NE(dynamic_cast<OwnComponent<float>*>(made.get()), nullptr);
  EXPECT_THROW(register_radiation(registry), InputError);
}

TEST(RadiationAlone, SolvingAllocatesNothingAndCopiesNoField) {
  const auto device = Device::open("cpu", 1);
  RadiationSolver<float> solver(*device,
                                {.layers = 2,
                                 .surface_first = true,
                                 .interpolate = RadiationOptions::Interpolate::temperature_and_pressure,
                                 .layer_above_top = true,
                                 .gases = {{"h2o", GasLayout::constant}},
                                 .aerosols = {"organic_carbon_hydrophobic"},
                                 .clouds = true,
                                 .reduced_tables = true,
                                 .band_fluxes = true,
                                 .clear_sky = true},
                                NetcdfReader(), testing::table_folder());
  upload(solver.layer_pressure(), std::vector<double>{8e4, 5e4});
  for (const auto& field : {solver.layer_temperature(), solver.surface_temperature(), solver.irradiance()})
    fill(field, 280);
  for (const auto& field : {solver.volume_mixing_ratio("h2o"), solver.surface_emissivity(), solver.surface_albedo(),
                            solver.cos_zenith(), solver.relative_humidity()})
    fill(field, 0.01);
  const std::int64_t heap = heap_allocations;
  const Index blocks = device->memory().statistics().allocations, copies = device->copies(CopyFor::field);
  solver.solve();
  EXPECT_EQ(heap_allocations, heap);
  EXPECT_EQ(device->memory().statistics().allocations, blocks);
  EXPECT_EQ(device->copies(CopyFor::field), copies);
}

}  // namespace
}  // namespace ferrel
