#include "components/spectral/spectra/spectra.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>
#include <numeric>
#include <random>

#include "components/common/planet.hpp"
#include "components/spectral/register.hpp"
#include "tests/io/output/prescribed_air.hpp"
#include "tests/support/column.hpp"

namespace ferrel::testing {
namespace {

using detail::register_spectral;

using std::cos;
using std::sin;
using ::testing::DoubleNear;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Pointwise;
using ::testing::ThrowsMessage;
using Values = std::vector<double>;

constexpr int truncation = 7;
constexpr int levels = 2;

// Harmonics of degree 2 and 3, with mean squares of 1/15 and 8/35.
double second(const Point& at) { return sin(at.latitude) * cos(at.latitude) * cos(at.longitude); }
double third(const Point& at) { return std::pow(cos(at.latitude), 3) * sin(3 * at.longitude + 1); }

// A rotation about a tilted axis, whose speed has a mean square of 2/3, and a flow from pole to pole across it.
constexpr double tilt = 1.1;
double rotation_east(const Point& at) {
  return cos(at.latitude) * cos(tilt) + sin(at.latitude) * cos(at.longitude) * sin(tilt);
}
double rotation_north(const Point& at) { return -sin(at.longitude) * sin(tilt); }
// The gradient of `second` on a unit sphere, whose mean square is 2 x 3 / 15.
double gradient_east(const Point& at) { return -sin(at.latitude) * sin(at.longitude); }
double gradient_north(const Point& at) { return cos(2 * at.latitude) * cos(at.longitude); }

enum class Kind { gaussian, cubed };

class Air : public PrescribedAir {
 public:
  Air(const Target& target, Kind kind, const std::string& options) : PrescribedAir(target.device, target.precision) {
    register_spectral(registry());
    if (kind == Kind::gaussian) grid = spectral::Sphere(truncation, Planet{}.radius).grid();
    cells_per_edge = 16;
    levels = "2";
    is_steady = true;
    components = fmt::format("[{{type: prescribed}}, {{type: heater}}, {{type: spectra, {}}}]", options);
    formulas["air_temperature"] = [](const Point& at) { return 250 + 30 * second(at) + 7 * third(at); };
    formulas["eastward_wind"] = [](const Point& at) { return 30 * rotation_east(at) + 5 * gradient_east(at); };
    formulas["northward_wind"] = [](const Point& at) { return 30 * rotation_north(at) + 5 * gradient_north(at); };
  }
};

Values get(const Model& model, const std::string& name) { return to_host_as_double(model.field(name)); }

/// The same on each level; zero after the given degrees.
Values spectrum(Values first) {
  first.resize(truncation + 1);
  Values all;
  for (int level = 0; level < levels; ++level) all.insert(all.end(), first.begin(), first.end());
  return all;
}

Values roots(Values values) {
  for (double& value : values) value = std::sqrt(value);
  return values;
}

Values on_grid(const Model& model, const Formula& formula) {
  Values values;
  const Grid& grid = model.grid();
  for (Index i = 0; i < levels * grid.columns(); ++i)
    values.push_back(formula({grid.longitude[i % grid.columns()], grid.latitude[i % grid.columns()], 0, 0}));
  return values;
}

/// Calls `body(target, kind, tolerance)`, for values up to 300. Cubics at a spacing of h = pi / 32 err by up to
/// (n h)^4 / 24 of a wave's amplitude: 2e-3 for 7 x `third`, in each direction and each way.
template <class Body>
void on_every_grid(const Body& body) {
  on_every_target([&](const Target& target) { body(target, Kind::gaussian, target.pick(3e-4, 1e-12)); });
  SCOPED_TRACE("cubed sphere");
  body(Target{}, Kind::cubed, 8e-3);
  body(Target{Device::open("checked"), Precision::f32}, Kind::cubed, 8e-3);
}

TEST(Spectra, PutEachHarmonicsMeanSquareAtItsDegree) {
  on_every_grid([](const Target& target, Kind kind, double tolerance) {
    Air air(target, kind, "power: [ta, ps], truncation: 7");
    const Model& model = air.start("");
    EXPECT_THAT(roots(get(model, "spectra.power_of_air_temperature")),
                Pointwise(DoubleNear(tolerance), roots(spectrum({250 * 250, 0, 900. / 15, 49 * 8. / 35}))));
    EXPECT_NEAR(get(model, "spectra.power_of_surface_air_pressure")[0] / (101000. * 101000), 1,
                target.pick(1e-6, 1e-14));
  });
}

TEST(Spectra, SplitKineticEnergyIntoRotationAndDivergence) {
  on_every_grid([](const Target& target, Kind kind, double tolerance) {
    Air air(target, kind, "truncation: 7");
    const Model& model = air.start("");
    const auto expect = [&](const char* name, const Values& energies) {
      EXPECT_THAT(roots(get(model, name)), Pointwise(DoubleNear(tolerance), roots(spectrum(energies)))) << name;
    };
    expect("spectra.rotational_kinetic_energy", {0, 900. / 3});
    expect("spectra.divergent_kinetic_energy", {0, 0, 25. / 5});
    expect("spectra.kinetic_energy", {0, 900. / 3, 25. / 5});
  });
}

TEST(Spectra, FilterScalarsAndVectors) {
  on_every_grid([](const Target& target, Kind kind, double tolerance) {
    Air air(target, kind, "filter: [ta, va], filter_from: 2, filter_to: 2");
    const Model& model = air.start("");
    const auto expect = [&](const std::string& name, double amplitude, double (*shape)(const Point&)) {
      const Values expected = on_grid(model, [&](const Point& at) { return amplitude * shape(at); });
      EXPECT_THAT(get(model, "spectra.filtered_" + name), Pointwise(DoubleNear(tolerance), expected)) << name;
    };
    expect("air_temperature", 30, second);
    expect("eastward_wind", 5, gradient_east);
    expect("northward_wind", 5, gradient_north);
  });
}

TEST(Spectra, AddUpToTheMeanSquare) {
  for (unsigned seed = 0; seed < 5; ++seed) {
    Air air(Target{}, Kind::gaussian, "power: ta");
    std::mt19937 random(seed);
    const auto draw = [&] { return std::uniform_real_distribution(-1., 1.)(random); };
    air.formulas["air_temperature"] = [c = std::array{draw(), draw(), draw(), draw()}](const Point& at) {
      const double linear = c[0] + c[1] * sin(at.latitude) + c[2] * cos(at.latitude) * cos(at.longitude + 3 * c[3]);
      return 250 + 50 * std::pow(linear / 2, truncation);
    };
    const Model& model = air.start("");
    const Values values = get(model, "air_temperature");
    double mean_square = 0;
    for (Index i = 0; i < model.grid().columns(); ++i) mean_square += model.grid().area[i] * values[i] * values[i];
    const Values power = get(model, "spectra.power_of_air_temperature");
    EXPECT_NEAR(std::accumulate(power.begin(), power.begin() + truncation + 1, 0.), mean_square / Planet{}.area(),
                1e-9);
  }
}

TEST(Spectra, TakeTendenciesAndWhatOtherSpectraFilter) {
  Air air(Target{}, Kind::gaussian,
          "filter: ta, filter_from: 3}, {type: spectra, name: more, "
          "power: [heater.tendency_of_ta, spectra.filtered_air_temperature]");
  Model& model = air.start("");
  model.step();
  EXPECT_THAT(roots(get(model, "more.power_of_heater.tendency_of_air_temperature")),
              Pointwise(DoubleNear(1e-15), spectrum({Air::heating_rate})));
  EXPECT_THAT(get(model, "more.power_of_spectra.filtered_air_temperature"),
              Pointwise(DoubleNear(1e-10), spectrum({0, 0, 0, 49 * 8. / 35})));
  EXPECT_EQ(model.allocations_while_stepping() + model.copies_while_stepping(), 0);
}

TEST(Spectra, SquareUnits) {
  using spectral::detail::squared_unit;
  EXPECT_EQ(squared_unit("kg m-2 s-1"), "kg2 m-4 s-2");
  EXPECT_EQ(squared_unit("1 s-1"), "s-2");
  EXPECT_EQ(squared_unit("1"), "1");
  EXPECT_EQ(squared_unit("m/s"), "(m/s)^2");
  EXPECT_EQ(squared_unit("%"), "(%)^2");
}

/// The mean temperature is 250, 260, 270 and 280 after each of the four steps.
void make_it_warm(Air& air) {
  air.is_steady = false;
  air.components = "[{type: prescribed}, {type: spectra, power: [ta, ps], kinetic_energy: true}]";
  air.formulas["air_temperature"] = [](const Point& at) { return 240 + 40 * at.day + 30 * second(at); };
}

TEST(SpectraInStreams, HaveAWavenumberCoordinateAndEveryStatistic) {
  on_every_target([](const Target& target) {
    Air air(target, Kind::gaussian, "");
    make_it_warm(air);
    air.run(
        "{name: out, fields: [spectra.power_of_ta, spectra.power_of_ps], every: 1 d, statistic: mean}, "
        "{name: least, fields: [spectra.power_of_ta], every: 1 d, statistic: minimum}, "
        "{name: mixed, fields: [ps, spectra.power_of_ta], every: 1 d, grid: zonal 30 deg}");
    const auto expect = [&](const char* file, double mean_square) {
      EXPECT_THAT(air.read("spectra_power_of_ta", file),
                  Pointwise(DoubleNear(target.pick(0.1, 1e-9)), spectrum({mean_square, 0, 60})));
    };
    expect("out", (250 * 250 + 260 * 260 + 270 * 270 + 280 * 280) / 4.);
    expect("least", 250 * 250);
    expect("mixed", 280 * 280);
    EXPECT_THAT(air.read("ps", "mixed"), Each(DoubleNear(101000, 0.1)));
    EXPECT_THAT(air.read("wavenumber"), ElementsAre(0, 1, 2, 3, 4, 5, 6, 7));
    EXPECT_EQ(air.read("spectra_power_of_ps").size(), 8);
    EXPECT_EQ(air.attribute("spectra_power_of_ta", "units"), "K2");
    EXPECT_EQ(air.attribute("spectra_power_of_ta", "cell_methods"), "time: mean");
    EXPECT_EQ(air.attribute("spectra_power_of_ta", "cell_measures"), "");
    EXPECT_EQ(air.attribute("lev", "formula_terms"), "");  // the file has no surface pressure
    EXPECT_FALSE(contents_of(air.folder()).contains("out.nc:cell_area"));
  });
}

TEST(SpectraInStreams, KeepAHalfFinishedMeanOverARestart) {
  const std::string stream =
      "{name: out, fields: [spectra.kinetic_energy, spectra.power_of_ta], every: 1 d, statistic: mean}";
  Air whole(Target{}, Kind::gaussian, "");
  Air broken(Target{}, Kind::gaussian, "");
  make_it_warm(whole);
  make_it_warm(broken);
  whole.run(stream);
  Model& model = broken.start(stream);
  step_to(model, 3);
  const SavedState saved(model.snapshot());
  broken.discard_model();
  run_to_end(broken.resume(stream, saved));
  EXPECT_THAT(differences(contents_of(whole.folder()), contents_of(broken.folder())), IsEmpty());
}

TEST(Spectra, SayWhatIsWrongAndHowToGoOn) {
  const auto refusal = [](const std::string& options, const std::string& fields, const char* text) {
    Air air(Target{}, Kind::gaussian, options);
    const std::string stream = fields.empty() ? "" : fmt::format("{{name: out, every: 1 d, fields: {}}}", fields);
    EXPECT_THAT([&] { air.build(stream); }, ThrowsMessage<InputError>(HasSubstr(text)));
  };
  refusal("power: [air_temprature]", "", "power: there is no field 'air_temprature'. Did you mean 'air_temperature'?");
  refusal("power: [hus]", "", "'hus' is specific_humidity, which no component");
  refusal("power: [heatr.tendency_of_ta]", "", "Did you mean 'heater.tendency_of_air_temperature'?");
  refusal("power: [global_amount]", "", "no value for each column");
  refusal("power: {a: b}", "", "needs a list of names");
  refusal("}, {type: spectra, name: more, power: spectra.kinetic_energy", "", "no value for each column");
  refusal("kinetic_energy: false", "", "nothing else to do");
  refusal("truncation: 12", "", "Use at most 11.");
  refusal("filter: ta", "", "Give filter_from, filter_to or both");
  refusal("filter_to: 3", "", "filter_to: has no effect");
  refusal("filter: ta, filter_to: 99999999999", "", "filter_to: lies past the truncation. Use at most 7.");
  refusal("filter: ta, filter_from: 4, filter_to: 3", "", "nothing would be kept");
  refusal("power: ta", "[spectra.power_of_ua]", "That component has spectra.power_of_air_temperature");
  refusal("power: humidity_mixing_ratio", "[spectra.power_of_hus]", "there is no field");
  refusal("", "[spectra.kinetic_energy], levels: plev19", "has only model levels");
  refusal("", "[spectra.kinetic_energy], grid: 10 deg", "grid: has no effect");
  refusal("", "[spectra.kinetic_energy*ta]", "do not lie on the same points");
  refusal("}, {type: spectra, name: more, truncation: 3", "[spectra.kinetic_energy, more.kinetic_energy]",
          "mean different things by 'wavenumber'");
}

TEST(Spectra, RefuseAGridThatIsNoSphere) {
  EXPECT_THAT(
      [] { Column("components: [{type: spectra}]", Target{}, register_spectral); },
      ThrowsMessage<InputError>(HasSubstr("needs a grid that covers a sphere, but this one is a single column")));
}

/// It takes a spectrum for a field on the grid.
template <class Real>
class Mistaken final : public Component {
  void declare(Declarations& d) override { d.imports<Real>({"spectra.kinetic_energy", "m2 s-2", Levels::centres}); }
  void run(const Step& /*step*/) override {}
};

TEST(Spectra, CannotBeImportedAsIfOnTheGrid) {
  Air air(Target{}, Kind::gaussian, "}, {type: mistaken");
  air.registry().add<Mistaken>("mistaken", "");
  EXPECT_THAT([&] { air.build(""); }, ThrowsMessage<InputError>(HasSubstr("other points: 8 points of wavenumber")));
}

}  // namespace
}  // namespace ferrel::testing
