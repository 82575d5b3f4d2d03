// Every shipped experiment, and each of its components, on its way between devices and precisions.

#include "adapters/adapt.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <random>

#include "couplers/adapt_model.hpp"
#include "couplers/lone_component.hpp"
#include "experiments/builtin.hpp"
#include "io/experiment_file.hpp"
#include "tests/support/data.hpp"
#include "tests/support/remembering_reader.hpp"
#include "tests/support/tiny_experiments.hpp"

namespace ferrel::testing {
namespace {

using detail::shipped_experiments;

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

Services quick_services() {
  Services services = builtin_services();
  services.provide<std::shared_ptr<const DataReader>>(std::make_shared<RememberingReader>());
  return services;
}

Model started(const Setting& experiment, Precision precision, const Services& services = quick_services()) {
  Model model(experiment, builtin_registry(), precision, services);
  model.start(Device::open("cpu", 1));
  return model;
}

void advance(Model& model, int steps) {
  for (int step = 0; step < steps; ++step) model.step();
}

std::string bytes_of(const AnyField& field) {
  std::string bytes(field.shape().size() * size_of(field.type()), '\0');
  download(field, bytes.data(), bytes.size(), CopyFor::field);
  return bytes;
}

void expect_same_bits(const Model& a, const Model& b) {
  const Snapshot first = a.snapshot(), second = b.snapshot();
  EXPECT_EQ(first.moment.steps, second.moment.steps);
  EXPECT_EQ(first.moment.state_hash, second.moment.state_hash);
  ASSERT_EQ(first.fields.size(), second.fields.size());
  for (std::size_t i = 0; i < first.fields.size(); ++i) {
    EXPECT_TRUE(bytes_of(first.fields[i].field) == bytes_of(second.fields[i].field)) << first.fields[i].name;
  }
}

void expect_same_bits(const LoneComponent& a, const LoneComponent& b) {
  EXPECT_EQ(a.clock().steps(), b.clock().steps());
  for (const auto& [name, field] : a.fields()) EXPECT_TRUE(bytes_of(field) == bytes_of(b.field(name))) << name;
}

/// Moves every real of the state by one unit in its last place, up or down. Zeros stay.
void perturb(const Model& model, std::mt19937& random) {
  for (const StateField& state : model.snapshot().fields) {
    const ValueType type = state.field.type();
    if (state.kind != StateKind::model || (type != ValueType::f32 && type != ValueType::f64)) continue;
    with_real(type, [&]<class Real>(Real) {
      std::vector<Real> values = to_host(Field<Real>(state.field));
      for (Real& value : values) value = std::nextafter(value, random() % 2 == 0 ? 0 : 2 * value);
      upload(state.field, std::span<const Real>(values));
    });
  }
}

/// The root of the sum of squares.
double distance(const Model& a, const Model& b, const std::string& field) {
  const std::vector<double> first = to_host_as_double(a.field(field)), second = to_host_as_double(b.field(field));
  double sum = 0;
  for (std::size_t i = 0; i < first.size(); ++i) sum += (first[i] - second.at(i)) * (first[i] - second[i]);
  return std::sqrt(sum);
}

std::vector<std::string> telling_fields(const std::string& name) {
  if (name == "shallow-water") return {"fluid_depth", "eastward_wind"};
  if (name == "density-current" || name == "mountain-wave") return {"x_wind", "air_temperature"};
  // A spectral box's grid values are no measure: their transform's rounding is as large as the perturbation.
  if (is_box(name)) return {"flow.coefficients"};
  return {"air_temperature", "eastward_wind", "surface_air_pressure", "humidity_mixing_ratio"};
}

class AdaptShipped : public ::testing::TestWithParam<std::string> {
 protected:
  Setting experiment_ = tiny_experiment(GetParam());
  std::vector<std::string> fields_ = telling_fields(GetParam());
};
INSTANTIATE_TEST_SUITE_P(Each, AdaptShipped, ::testing::ValuesIn(shipped_experiments()), [](const auto& tested) {
  std::string name = tested.param;
  std::ranges::replace(name, '-', '_');
  return name;
});

// Three steps end between two calls of the radiation.
TEST_P(AdaptShipped, ThroughEveryDeviceAndPrecisionAndBackGivesTheSameBitsAndTheSameFuture) {
  Model unbroken = started(experiment_, Precision::f32);
  advance(unbroken, 3);
  Model moved = adapt(*Device::open("checked"), unbroken, Precision::f64);
  EXPECT_EQ(moved.field(fields_.front()).type(), ValueType::f64);
  for (const std::string& name : Device::available()) {
    SCOPED_TRACE(name);
    const auto device = Device::open(name, 1);
    moved = adapt(*device, moved, Precision::f32);
    EXPECT_EQ(&moved.device(), device.get());
    expect_same_bits(unbroken, moved);
    // Beside what it keeps, the device held one field at a time.
    std::size_t largest = 0;
    for (const StateField& state : moved.snapshot().fields) largest = std::max(largest, state.field.bytes());
    EXPECT_LE(device->memory().statistics().peak_bytes, device->memory().statistics().used_bytes + 2 * largest);
  }
  moved = to_host(moved);
  advance(moved, 6);
  EXPECT_EQ(unbroken.clock().steps(), 3);
  advance(unbroken, 6);
  expect_same_bits(unbroken, moved);
  EXPECT_EQ(moved.allocations_while_stepping() + moved.copies_while_stepping(), 0);
}

// The yardstick is a twin on the same device whose last bits are stirred. That is done before each step, since the
// other device rounds otherwise in each.
TEST_P(AdaptShipped, GoesOnElsewhereAsCloselyAsAfterALastBitPerturbation) {
  for (const Precision precision : {Precision::f32, Precision::f64}) {
    Model unbroken = started(experiment_, precision);
    advance(unbroken, 3);
    Model twin = to_host(unbroken);
    std::vector<Model> others;
    for (const std::string& name : Device::available()) {
      if (name != "cpu") others.push_back(adapt(*Device::open(name), unbroken));
    }
    std::mt19937 random(1);
    for (int step = 0; step < 4; ++step) {
      perturb(twin, random);
      for (Model* model : {&unbroken, &twin}) model->step();
      for (Model& other : others) other.step();
    }
    for (const Model& other : others) {
      for (const std::string& field : fields_) {
        const double apart = distance(unbroken, other, field), perturbed = distance(unbroken, twin, field);
        const std::string label = other.device().name() + (precision == Precision::f32 ? " f32 " : " f64 ") + field;
        EXPECT_LE(apart, perturbed) << label;
        if (perturbed > 0) RecordProperty(label, std::to_string(apart / perturbed));
      }
      EXPECT_EQ(other.allocations_while_stepping() + other.copies_while_stepping(), 0);
    }
  }
}

TEST_P(AdaptShipped, EachComponentAloneComesBackWithTheSameBitsAndRunsOnAsIfItHadStayed) {
  Model model = started(experiment_, Precision::f32);
  advance(model, 2);
  const auto cpu = Device::open("cpu", 1), checked = Device::open("checked");
  for (const ComponentReport& component : model.wiring().components) {
    SCOPED_TRACE(component.name);
    LoneComponent stayed(*cpu, experiment_, component.name, builtin_registry(), Precision::f32, quick_services());
    for (const auto& [verb, name, unit, note] : component.fields) {
      if ((verb != "imports" && verb != "updates") || note.starts_with("nobody")) continue;
      upload(stayed.field(name), to_host_as_double(model.field(name)));
    }
    stayed.cold_start();
    stayed.run();
    LoneComponent back = adapt(*cpu, adapt(*checked, stayed, Precision::f64), Precision::f32);
    expect_same_bits(stayed, back);
    const Index before = cpu->memory().statistics().allocations + cpu->copies(CopyFor::field);
    stayed.run();
    back.run();
    EXPECT_EQ(cpu->memory().statistics().allocations + cpu->copies(CopyFor::field), before);
    expect_same_bits(stayed, back);
  }
}

TEST(AdaptComponent, ASlabWarmsByFluxOverHeatCapacityOnEveryDeviceInTurn) {
  const Setting experiment =
      parse_yaml("{duration: 1 d, dt: 1 h, components: [{type: slab_ocean, depth: 2 m}]}", "test");
  const auto slab_on = [&](Device& device, const std::string& name) {
    return LoneComponent(device, experiment, name, builtin_registry(), Precision::f32);
  };
  LoneComponent slab = slab_on(*Device::open("cpu", 1), "surface");
  fill(slab.field("surface_temperature"), 290);
  fill(slab.field("surface_downward_heat_flux"), 100);
  double expected = 290;
  for (const std::string& name : Device::available()) {
    slab = adapt(*Device::open(name, 1), slab, Precision::f32);
    slab.run();
    expected += 100 * 3600 / (1026 * 3992.0 * 2);  // density, specific heat and depth
    // Its temperature is in double, whatever the precision.
    EXPECT_THAT(to_host(Field<double>(slab.field("surface_temperature"))), ElementsAre(DoubleNear(expected, 1e-12)));
  }
  EXPECT_THAT([&] { slab.field("surface_temperatur"); }, ThrowsMessage<InputError>(HasSubstr("Did you mean")));
  EXPECT_THAT([&] { slab_on(slab.device(), "slab_ocean"); }, ThrowsMessage<InputError>(HasSubstr("name is its role")));
}

TEST(AdaptModel, OutputStreamsPassToTheNewModelInTheMiddleOfAMean) {
  const Setting experiment = tiny_experiment(
      "held-suarez",
      {"dt=30min", "duration=4h", "output=[{name: means, fields: [ta], every: 90 min, statistic: mean}]"});
  const auto output_with_move_after = [&](int steps) {
    const TemporaryFolder folder;
    Services services = quick_services();
    services.provide(RunFolder{folder.path()});
    Model model = started(experiment, Precision::f32, services);
    for (int step = 0; !model.finished(); ++step) {
      if (step == steps) model = to_host(adapt(*Device::open("checked"), model));
      model.step();
    }
    model.finish();
    const auto file = NetcdfReader().open(folder.path() / "means.nc");
    return std::pair(file->numbers("time"), file->numbers("ta"));
  };
  const auto unbroken = output_with_move_after(-1);
  EXPECT_EQ(unbroken.first.size(), 3);
  for (const int steps : {0, 3, 4}) EXPECT_TRUE(output_with_move_after(steps) == unbroken) << steps;
}

TEST(AdaptModel, RefusesOneThatHasNotStarted) {
  const Model model(tiny_experiment("held-suarez"), builtin_registry(), Precision::f32, quick_services());
  EXPECT_THAT([&] { to_host(model); }, ThrowsMessage<RunError>(HasSubstr("call start first")));
}

}  // namespace
}  // namespace ferrel::testing
