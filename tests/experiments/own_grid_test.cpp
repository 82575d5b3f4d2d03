// Components with a `resolution` of their own.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "components/common/fields.hpp"
#include "components/common/thermodynamics.hpp"
#include "experiments/builtin.hpp"
#include "experiments/summary.hpp"
#include "framework/grid/axis.hpp"
#include "io/checkpoint/checkpoint.hpp"
#include "io/experiment_file.hpp"
#include "tests/support/core_measures.hpp"
#include "tests/support/data.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/remembering_reader.hpp"

namespace ferrel {
namespace {

using detail::wiring_text;

using ::testing::AllOf;
using ::testing::Each;
using ::testing::Ge;
using ::testing::HasSubstr;
using testing::largest_difference;
using testing::largest_distance;
using ::testing::Le;
using testing::values;

using Work = std::function<void(const Step&)>;
/// Declares, and returns what to do in each run.
using Script = std::function<Work(Declarations&)>;

class Scripted final : public Component {
 public:
  explicit Scripted(Script script) : script_(std::move(script)) {}
  void declare(Declarations& d) override { work_ = script_(d); }
  void run(const Step& step) override { work_(step); }

 private:
  Script script_;
  Work work_;
};

void add(Registry& registry, const std::string& type, const Script& script, const std::string& role = "") {
  registry.add({type, {role}, "", [=](Precision) { return std::make_unique<Scripted>(script); }});
}

const std::string element_core = "{type: spectral_element}", spectral_core = "{type: spectral_transform}";

Model planned(const std::string& components, Precision precision = Precision::f64,
              const Registry& registry = builtin_registry()) {
  const std::string text =
      "duration: 1 d\ndt: 30 min\nresolution: 1100 km\nlevels: 8\n"
      "initial: {type: baroclinic_wave, relative_humidity: 0.99, perturbation: 20}\ncomponents: [" +
      components + "]";
  Services services = builtin_services();
  services.provide<std::shared_ptr<const DataReader>>(std::make_shared<testing::RememberingReader>());
  return {parse_yaml(text, "test.yaml"), registry, precision, std::move(services)};
}

Model after(int steps, Model model, const std::string& device = "cpu") {
  model.start(Device::open(device, 1));
  for (int step = 0; step < steps; ++step) model.step();
  return model;
}

BudgetLine line_of(const Model& model, Budget budget, const std::string& component) {
  const BudgetReport report = model.budgets().at(static_cast<int>(budget));
  for (const BudgetLine& line : report.lines) {
    if (line.component == component) return line;
  }
  throw std::out_of_range(component);
}

double global_mean(const Model& model, const std::string& field) {
  const std::vector<double> column = values(model, field);
  double sum = 0;
  for (std::size_t i = 0; i < column.size(); ++i) sum += column[i] * model.grid().area[i];
  return sum / Planet{}.area();
}

std::vector<double> noise(Index count, unsigned seed, const std::vector<double>& choices) {
  std::mt19937 random(seed);
  std::vector<double> drawn(count);
  for (double& value : drawn) value = choices[random() % choices.size()];
  return drawn;
}

std::string refusal(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no refusal";
}

// A column holds 3e9 J m-2, so one rounding of it in a step of 1800 s is 2e-10 W m-2.
constexpr double energy_rounding = 1e-8;  // [W m-2]
// Likewise 30 kg m-2 of water.
constexpr double water_rounding = 1e-16;  // [kg m-2 s-1]

TEST(OwnGrid, RadiationKeepsEnergyOnCoarserAndFinerGridsOfBothCores) {
  const std::string gray = "{type: gray, every: 1 h, resolution: ";
  const std::string cloudy =
      "{type: gases}, {type: clouds}, {type: rrtmgp, tables: reduced, every: 90 min, between_calls: follow, "
      "clear_sky: true, resolution: ";
  for (const std::string& core : {element_core, spectral_core}) {
    for (const std::string& radiation : {gray + "2400 km}", gray + "700 km}", gray + "20 deg}", cloudy + "2400 km}"}) {
      SCOPED_TRACE(core + radiation);
      const Model model = after(4, planned(core + ", " + radiation + ", {type: slab_ocean}"));
      const BudgetLine line = line_of(model, Budget::energy, "radiation");
      EXPECT_GT(std::abs(line.change), 10);
      EXPECT_NEAR(line.residual, 0, energy_rounding);
    }
  }
}

std::string moist_physics(const std::string& resolution) {
  std::string list;
  for (const char* type :
       {"gray, every: 1 h, between_calls: follow", "betts_miller", "condensation", "boundary_layer", "slab_ocean"})
    list += std::string(", {type: ") + type + (resolution.empty() ? "" : ", resolution: " + resolution) + "}";
  return list;
}

TEST(OwnGrid, TheModelsOwnResolutionGivesThePlainResult) {
  for (const std::string& core : {element_core, spectral_core}) {
    const Model plain = after(3, planned(core + moist_physics("")));
    const Model wrapped = after(3, planned(core + moist_physics("1100 km")));
    for (const char* name : {"air_temperature", "humidity_mixing_ratio", "northward_wind", "surface_temperature",
                             "precipitation_flux", "surface_downward_heat_flux", "surface_downward_eastward_stress"}) {
      const std::vector<double> expected = values(plain, name);
      EXPECT_LT(largest_difference(values(wrapped, name), expected), 1e-10 * largest_distance(expected, 0))
          << core << name;
    }
  }
}

TEST(OwnGrid, UpdatesAndStoresKeepWaterAndEnergy) {
  for (const auto& [core, resolution] : {std::pair{element_core, "30 deg"}, {spectral_core, "2000 km"}}) {
    const Model model = after(6, planned(core + moist_physics(resolution)));
    EXPECT_GT(std::abs(line_of(model, Budget::water, "boundary_layer").change), 1e-6);
    EXPECT_GT(global_mean(model, "precipitation_flux"), 1e-7);
    for (const char* name : {"betts_miller", "condensation", "boundary_layer"}) {
      EXPECT_NEAR(line_of(model, Budget::water, name).residual, 0, water_rounding) << name;
      EXPECT_NEAR(line_of(model, Budget::energy, name).residual, 0, energy_rounding) << name;
    }
    // The slab holds 2e10 J m-2.
    EXPECT_NEAR(line_of(model, Budget::energy, "surface").residual, 0, 10 * energy_rounding);
  }
}

TEST(OwnGrid, AnUpdateThatChangesNothingSmoothsNothing) {
  Registry registry = builtin_registry();
  add(registry, "idle", [](Declarations& d) {
    for (const FieldKind& kind :
         {fields::air_temperature, fields::humidity_mixing_ratio, fields::eastward_wind, fields::northward_wind})
      d.updates<float>(kind);
    return [](const Step&) {};
  });
  const auto hash_with = [&](const std::string& keys) {
    return after(2, planned(element_core + ", {type: idle" + keys + "}", Precision::f32, registry)).state_hash();
  };
  EXPECT_EQ(hash_with(", resolution: 45 deg"), hash_with(""));
}

TEST(OwnGrid, AmountsAndFractionsStayWithinTheirBounds) {
  constexpr FieldKind given{"given", "1", Levels::centres, 0, 1}, made{"made", "1", Levels::centres, 0, 1};
  const std::vector<double> edges{0, 1e-20, 0.3, 1 - 0x1p-23, 1 - 0x1p-24, 1, 1};
  Registry registry = builtin_registry();
  add(registry, "giver", [&](Declarations& d) {
    return [&, field = Field<float>(d.owns<float>(given))](const Step& step) {
      upload(field, noise(field.shape().size(), step.clock().steps(), edges));
    };
  });
  add(registry, "changer", [&](Declarations& d) {
    const std::vector<Field<float>> fractions{d.updates<float>(given), d.owns<float>(made)};
    return [&, fractions, vapor = Field<float>(d.updates<float>(fields::humidity_mixing_ratio))](const Step& step) {
      for (const AnyField& field : fractions) {
        EXPECT_THAT(to_host_as_double(field), Each(AllOf(Ge(0), Le(1))));
        upload(field, noise(field.shape().size(), 100 + step.clock().steps(), edges));
      }
      upload(vapor, noise(vapor.shape().size(), step.clock().steps(), {0, 0, 1e-3}));
    };
  });
  for (const std::string resolution : {"2400 km", "9 deg"}) {
    Model model = after(0, planned(element_core + ", {type: giver}, {type: changer, resolution: " + resolution + "}",
                                   Precision::f32, registry));
    for (int step = 0; step < 8; ++step) {
      model.step();
      for (const char* name : {"given", "made", "humidity_mixing_ratio"})
        ASSERT_THAT(values(model, name), Each(AllOf(Ge(0), Le(1)))) << name;
    }
  }
}

TEST(OwnGrid, AHeldDryingTakesFromEachColumnWhatItHas) {
  Registry registry = builtin_registry();
  add(registry, "drier", [](Declarations& d) {
    const Field<const double> vapor = d.imports<double>(fields::humidity_mixing_ratio);
    const Field<double> rate = d.tendency_of<double>(fields::humidity_mixing_ratio, "kg kg-1 s-1");
    return [=](const Step& step) {
      std::vector<double> rates = to_host(vapor);
      for (double& value : rates) value *= -0.75 / step.seconds();
      upload(rate, rates);
    };
  });
  const Model moist = after(1, planned(spectral_core));
  const Model dried =
      after(1, planned(spectral_core + ", {type: drier, resolution: 45 deg}", Precision::f64, registry));
  std::vector<double> expected = values(moist, "humidity_mixing_ratio");
  for (double& value : expected) value /= 4;
  EXPECT_LT(largest_difference(values(dried, "humidity_mixing_ratio"), expected), 1e-16);
}

TEST(OwnGrid, VectorsCrossThePoles) {
  // A solid rotation about an axis through the equator. As scalars, its parts would cancel around a pole.
  const auto flow = [](const Grid& grid, bool is_east) {
    std::vector<double> part;
    for (Index i = 0; i < grid.columns(); ++i) {
      part.push_back(is_east ? std::cos(grid.longitude[i]) * std::sin(grid.latitude[i]) : -std::sin(grid.longitude[i]));
    }
    return part;
  };
  Registry registry = builtin_registry();
  add(registry, "current", [&](Declarations& d) {
    const Field<double> north = d.owns<double>(fields::surface_downward_northward_stress);
    const Field<double> east = d.owns<double>(fields::surface_downward_eastward_stress);
    return [=](const Step& step) {
      upload(east, flow(step.grid(), true));
      upload(north, flow(step.grid(), false));
    };
  });
  int runs = 0;
  add(registry, "reader", [&](Declarations& d) {
    return [&, north = Field<const double>(d.imports<double>(fields::surface_downward_northward_stress))](
               const Step& step) {
      EXPECT_LT(largest_difference(to_host(north), flow(step.grid(), false)), 0.15);
      ++runs;
    };
  });
  const Model model =
      after(1, planned(element_core + ", {type: current, resolution: 5 deg}, {type: reader, resolution: 1700 km}",
                       Precision::f64, registry));
  EXPECT_EQ(runs, 1);
  EXPECT_LT(largest_difference(values(model, "surface_downward_eastward_stress"), flow(model.grid(), true)), 0.1);
}

TEST(OwnGrid, EachColumnLosesWhatItEmitsAndReflects) {
  constexpr FieldKind albedo{"surface_albedo", "1", Levels::none, 0, 1};
  constexpr double sunlight = 300;
  Registry registry = builtin_registry();
  add(registry, "patches", [&](Declarations& d) {
    const Field<double> temperature = d.owns<double>(fields::surface_temperature), shine = d.owns<double>(albedo);
    return [=](const Step& step) {
      upload(temperature, noise(step.grid().columns(), 1, {200, 275, 300}));
      upload(shine, noise(step.grid().columns(), 2, {0, 0.06, 0.8}));
    };
  });
  const auto airless = [&](Declarations& d) {
    const Field<const double> temperature = d.imports<double>(fields::surface_temperature);
    const Field<const double> shine = d.imports<double>(albedo);
    const Field<double> emitted = d.owns<double>(fields::surface_upwelling_longwave_flux_in_air);
    const Field<double> reflected = d.owns<double>(fields::surface_upwelling_shortwave_flux_in_air);
    const Field<double> net = d.adds_to<double>(fields::surface_downward_heat_flux);
    return [=](const Step& step) {
      for (Index i = 0; i < step.grid().columns(); ++i) {
        emitted(0, i) = stefan_boltzmann * std::pow(temperature(0, i), 4);
        reflected(0, i) = shine(0, i) * sunlight;
        net(0, i) = sunlight - emitted(0, i) - reflected(0, i);
      }
    };
  };
  add(registry, "airless", airless, "radiation");
  const auto run = [&](const std::string& keys) {
    return after(1, planned(element_core + ", {type: patches}, {type: airless" + keys + "}", Precision::f64, registry));
  };
  const Model plain = run(""), coarse = run(", resolution: 45 deg");
  for (const char* name : {"surface_downward_heat_flux", "surface_upwelling_longwave_flux_in_air",
                           "surface_upwelling_shortwave_flux_in_air"}) {
    // An albedo of 0 weighs 1e-9.
    EXPECT_LT(largest_difference(values(coarse, name), values(plain, name)), 1e-8 * sunlight) << name;
    EXPECT_NEAR(global_mean(coarse, name), global_mean(plain, name), 1e-10) << name;
  }
}

TEST(OwnGrid, ATimeMeanCoversItsOwnWindowWhenPeriodsDoNotDivide) {
  constexpr FieldKind count{"count", "1"};
  Registry registry = builtin_registry();
  add(registry, "counter", [&](Declarations& d) {
    return [field = Field<double>(d.owns<double>(count))](const Step& step) {
      fill(field, static_cast<double>(step.clock().steps()));
    };
  });
  std::vector<double> means, beginnings;
  add(registry, "averager", [&](Declarations& d) {
    d.runs_at_end_of_period();
    return [&, mean = Field<const double>(d.imports<double>(count).time_mean())](const Step& step) {
      means.push_back(mean(0, 0));
      beginnings.push_back(seconds(step.begin()) / 1800);
      EXPECT_EQ(step.seconds(), 5400);
    };
  });
  after(9, planned(element_core + ", {type: counter, every: 1 h, resolution: 30 deg}, "
                                  "{type: averager, every: 90 min, resolution: 2400 km}",
                   Precision::f64, registry));
  // The count is held at 0 0 2, 2 4 4, 6 6 8.
  EXPECT_THAT(means, ::testing::Pointwise(::testing::DoubleEq(), {2.0 / 3, 10.0 / 3, 20.0 / 3}));
  EXPECT_THAT(beginnings, ::testing::ElementsAre(0, 3, 6));
}

/// Notes each call, and declares one of everything that is not on the grid.
class Witness final : public Component {
 public:
  explicit Witness(std::string& calls) : calls_(calls) {}

  void declare(Declarations& d) override {
    d.default_period(std::chrono::hours(1));
    d.expects_bytes(1'000'000'000);
    total_ = d.owns<double>({"total", "W m-2", Levels::global});
    bins_ = d.owns<std::int32_t>({.name = "bins", .unit = "1", .axis = &axis_});
    flux_ = d.state<double>("flux", 1);
    d.budget_flux(Budget::energy, "everywhere", total_);
    d.budget_flux(Budget::energy, "by column", flux_, -1);
  }
  void declare_dependent(Declarations& d) override {
    amount_ = d.option("amount").or_default(d.find("air_pressure") && !d.is_changed("air_pressure") ? 7 : 0);
  }
  void initialize(const Step& step) override { calls_ += std::to_string(step.grid().columns()); }
  void cold_start(const Step& /*step*/) override { calls_ += " cold"; }
  void run(const Step& /*step*/) override {
    calls_ += " run";
    for (const AnyField& field : std::vector<AnyField>{total_, bins_, flux_}) fill(field, amount_);
  }
  bool runs_between() const override { return true; }
  void run_between(const Step& /*step*/) override { calls_ += " between"; }
  void settle(const Step& /*step*/) override { calls_ += " settle"; }
  void finalize(const Step& /*step*/) override { calls_ += " finalize"; }

 private:
  std::string& calls_;
  Axis axis_{.name = "bin", .values = {1, 2}};
  double amount_ = 0;
  Field<double> total_, flux_;
  Field<std::int32_t> bins_;
};

TEST(OwnGrid, CallsOptionsBudgetsAndFieldsOffTheGridPassThrough) {
  std::string calls;
  Registry registry = builtin_registry();
  registry.add({"witness", {}, "", [&](Precision) { return std::make_unique<Witness>(calls); }});
  Model model = after(3, planned(element_core + ", {type: witness, resolution: 90deg}", Precision::f64, registry));
  model.snapshot();
  model.finish();
  EXPECT_EQ(calls, "8 cold run between run settle finalize");
  EXPECT_EQ(to_string(model.resolved().find("components")->items.back()),
            "{type: witness, every: 1 h, resolution: 90 deg, amount: 7}");
  EXPECT_GT(model.wiring().bytes, 1'000'000'000);
  EXPECT_THAT(values(model, "bins"), ::testing::ElementsAre(7, 7));
  const BudgetLine line = line_of(model, Budget::energy, "witness");
  EXPECT_NEAR(line.fluxes.at(0).second, 7, 1e-12);
  EXPECT_NEAR(line.fluxes.at(1).second, -7, 1e-12);
}

TEST(OwnGrid, TheWiringShowsTheGridAndWhatIsRemapped) {
  const std::string text =
      wiring_text(planned(element_core + ", {type: gray, resolution: 4 deg}, {type: slab_ocean}").wiring());
  EXPECT_THAT(text, HasSubstr("grid        4 deg: 90 longitudes x 45 latitudes"));
  EXPECT_THAT(text, HasSubstr("air_temperature [K]  from dynamics, remapped by mass"));
  EXPECT_THAT(text, HasSubstr("air_temperature [W m-2]  remapped in proportion to mass"));
}

TEST(OwnGrid, RefusesWhatHasNoGridOrCannotBeRemapped) {
  Registry registry = builtin_registry();
  add(registry, "mask", [](Declarations& d) {
    d.owns<std::int32_t>({"kind_of_soil", "1"});
    return Work{};
  });
  add(registry, "stirrer", [](Declarations& d) {
    d.updates<double>(fields::surface_temperature);
    return Work{};
  });
  add(registry, "map", [](Declarations& d) {
    d.owns<double>({"land_area_fraction", "1"});
    return Work{};
  });
  const auto message = [&](const std::string& components) {
    return refusal([&] { planned(components, Precision::f64, registry); });
  };
  const std::string with_core = element_core + ", {type: held_suarez, resolution: ";
  EXPECT_THAT(message("{type: spectral_element, resolution: 800 km}"), HasSubstr("at the top level"));
  EXPECT_THAT(message("{type: held_suarez, resolution: 800 km}"), HasSubstr("a single column has no other"));
  EXPECT_THAT(message("{type: taylor_green, modes: 4}, {type: mask, resolution: 4 deg}"), HasSubstr("is a box"));
  EXPECT_THAT(message(element_core + ", {type: mask, resolution: 4 deg}"), HasSubstr("kind_of_soil holds integers"));
  EXPECT_THAT(message(with_core + "7 deg}"),
              HasSubstr("test.yaml:6: held_suarez, resolution: '7 deg' must divide 180"));
  EXPECT_THAT(message(element_core + ", {type: gray}, {type: slab_ocean, resolution: 4 deg}, {type: stirrer}"),
              HasSubstr("surface_temperature is also changed by another component"));
  const std::string sea = element_core +
                          ", {type: map}, {type: gray}, {type: boundary_layer, surface_fields: true}, "
                          "{type: slab_ocean, surface_fields: true}, ";
  for (const char* cover : {"{type: land, resolution: 4 deg}", "{type: land}, {type: sea_ice, resolution: 4 deg}"})
    EXPECT_THAT(message(sea + cover), HasSubstr("shares the columns with others by land_binary_mask"));
  EXPECT_EQ(message(sea + "{type: sea_ice, resolution: 4 deg}"), "no refusal");
  EXPECT_THAT(message(with_core + "4}"), HasSubstr("Give a larger value, with its unit"));
  EXPECT_THAT(message(with_core + "1e-9 deg}"), HasSubstr("the limit is"));
  EXPECT_THAT(message(with_core + "[1, 2]}"), HasSubstr("takes one value"));
  for (const char* bad : {"half}", "-800 km}", "0 deg}", "3 K}"})
    EXPECT_THAT(message(with_core + bad), HasSubstr("must be a positive length or angle"));
  EXPECT_THAT(message(with_core + "4 deg, air_timescal: 1 d}"), HasSubstr("Did you mean 'air_timescale'?"));
}

TEST(OwnGrid, EveryDeviceAgreesAndNoneAllocatesOrCopies) {
  const std::string components = element_core + moist_physics("2400 km");
  const Model cpu = after(2, planned(components, Precision::f32));
  for (const std::string& device : Device::available()) {
    const Model model = after(2, planned(components, Precision::f32), device);
    // As for the plain model: 1000 roundings of the greatest value.
    EXPECT_LT(largest_difference(values(model, "air_temperature"), values(cpu, "air_temperature")), 300e3 * 0x1p-24);
    EXPECT_EQ(model.allocations_while_stepping() + model.copies_while_stepping(), 0) << device;
  }
}

class OwnGridRestart : public ::testing::Test {
 protected:
  Model resumed(const Model& stored, Model model) const {
    write_checkpoint(folder_.path() / "state.h5", stored.snapshot(), {});
    model.resume(Device::open("cpu", 1), Checkpoint(folder_.path() / "state.h5"));
    return model;
  }

  testing::TemporaryFolder folder_;
};

TEST_F(OwnGridRestart, BetweenCallsIsExact) {
  const std::string components = spectral_core + moist_physics("20 deg");
  Model whole = after(3, planned(components));
  Model rest = resumed(whole, whole.twin(Precision::f64));
  for (int step = 0; step < 3; ++step) {
    EXPECT_EQ(rest.state_hash(), whole.state_hash()) << step;
    whole.step();
    rest.step();
  }
}

TEST_F(OwnGridRestart, ABranchThatChangesTheResolutionKeepsTheOceansHeat) {
  Model model = after(0, planned(element_core + moist_physics("")));
  fill(model.field("surface_temperature"), 260);  // far from what a cold start gives
  model.step();
  for (const char* resolution : {"2400 km", "30 deg", ""}) {
    const double before = global_mean(model, "surface_temperature");
    model = resumed(model, planned(element_core + moist_physics(resolution)));
    model.step();
    model.step();
    const BudgetLine ocean = line_of(model, Budget::energy, "surface");
    EXPECT_NEAR(global_mean(model, "surface_temperature"), before, 0.05) << resolution;  // 1000 W m-2 for an hour
    EXPECT_NEAR(ocean.residual, 0, 10 * energy_rounding) << resolution;
    EXPECT_NEAR(line_of(model, Budget::energy, "radiation").residual, 0, energy_rounding) << resolution;
  }
}

TEST_F(OwnGridRestart, WhatABranchsOptionsSetShowsBeforeTheNextRun) {
  const auto with = [](const std::string& radius) {
    return planned(element_core + ", {type: clouds, every: 1 d, resolution: 45 deg, ice_radius: " + radius + "}");
  };
  const Model branch = resumed(after(1, with("30 um")), with("40 um"));
  EXPECT_LT(largest_distance(values(branch, "effective_radius_of_cloud_ice_particles"), 40e-6), 1e-18);
}

TEST_F(OwnGridRestart, ABranchThatDropsTheOceansLagClosesItsBudget) {
  const std::string list = element_core + ", {type: gray}, {type: slab_ocean, resolution: 45 deg";
  Model model = resumed(after(4, planned(list + ", lag: 1 h}")), planned(list + "}"));
  model.step();
  EXPECT_NEAR(line_of(model, Budget::energy, "surface").residual, 0, 10 * energy_rounding);
}

}  // namespace
}  // namespace ferrel
