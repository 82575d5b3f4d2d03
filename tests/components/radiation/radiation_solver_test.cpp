#include "components/radiation/radiation_solver.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "adapters/adapt.hpp"
#include "framework/error.hpp"
#include "tests/support/data.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/remembering_reader.hpp"

namespace ferrel {
namespace {

using ::testing::Each;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using Interpolate = RadiationOptions::Interpolate;
using Values = std::vector<double>;

constexpr int columns = 3, layers = 9, levels = layers + 1;
constexpr double sigma = 5.670374419e-8;  // [W m-2 K-4]

Values host(const AnyField& field) { return to_host_as_double(field); }

/// Sets `value(row, column)`, with rows counted from the top whatever the order of the field.
template <class Function>
void set(const AnyField& field, bool surface_first, Function value) {
  const Shape shape = field.shape();
  Values values;
  for (Index row = 0; row < shape.rows; ++row) {
    for (Index column = 0; column < shape.columns; ++column)
      values.push_back(
          value(static_cast<double>(surface_first ? shape.rows - 1 - row : row), static_cast<double>(column)));
  }
  upload(field, values);
}

void poke(const AnyField& field, Index row, Index column, double value) {
  Values values = host(field);
  values.at(row * field.shape().columns + column) = value;
  upload(field, values);
}

RadiationOptions clear_air() {
  return {.columns = columns,
          .layers = layers,
          .interpolate = Interpolate::temperature,
          .gases = {{"h2o", GasLayout::field},
                    {"o3", GasLayout::profile},
                    {"co2", GasLayout::constant},
                    {"o2", GasLayout::well_mixed}},
          .reduced_tables = true};
}

RadiationOptions everything() {
  RadiationOptions options = clear_air();
  options.aerosols = {"dust2", "sulfate"};
  options.overlap = CloudOverlap::exponential_random;
  options.clouds = options.clear_sky = options.band_fluxes = options.surface_by_band = options.diffuse_albedo = true;
  options.layer_above_top = true;
  return options;
}

/// Columns from 100 to 1000 hPa, with broken cloud and haze if the options have them.
template <class Real>
RadiationSolver<Real> filled(Device& device, const RadiationOptions& options) {
  static const testing::RememberingReader reader;
  RadiationSolver<Real> solver(device, options, reader, testing::table_folder());
  const bool flip = options.surface_first;
  set(solver.level_pressure(), flip, [](double k, double) { return 1e4 * (k + 1); });
  set(solver.layer_pressure(), flip, [](double k, double) { return 1e4 * (k + 1.5); });
  set(solver.layer_temperature(), flip, [](double k, double c) { return 210 + 9 * k + 3 * c; });
  set(solver.volume_mixing_ratio("h2o"), flip, [](double k, double c) { return 1e-5 * (1 + k * k * k + c); });
  set(solver.volume_mixing_ratio("o3"), flip, [](double k, double) { return 1e-6 / (1 + k); });
  fill(solver.volume_mixing_ratio("co2"), 4e-4);
  fill(solver.volume_mixing_ratio("o2"), 0.21);
  fill(solver.surface_temperature(), 295);
  set(solver.surface_emissivity(), false, [](double band, double) { return 1 - 0.01 * band; });
  set(solver.surface_albedo(), false, [](double band, double) { return 0.25 + 0.01 * band; });
  if (options.diffuse_albedo) fill(solver.surface_diffuse_albedo(), 0.1);
  set(solver.cos_zenith(), false, [](double, double c) { return 0.75 - 0.5 * c; });  // The last is in the dark.
  fill(solver.irradiance(), 1360);
  if (options.scheme == RadiationOptions::Scheme::gray) fill(solver.gray_longwave_depth(), 3);
  if (!options.clouds) return solver;
  set(solver.cloud_fraction(), flip, [](double k, double) { return 0.2 + 0.05 * k; });
  set(solver.liquid_water_path(), flip, [](double k, double) { return k > 5 ? 0.03 : 0; });
  set(solver.ice_water_path(), flip, [](double k, double) { return k < 3 ? 0.01 : 0; });
  fill(solver.liquid_radius(), 10e-6);
  fill(solver.ice_diameter(), 60e-6);
  set(solver.overlap_parameter(), flip, [](double k, double) { return 0.1 * k; });
  for (const std::string& species : options.aerosols)
    set(solver.aerosol_mass(species), flip, [](double k, double) { return 1e-6 * k; });
  set(solver.relative_humidity(), flip, [](double k, double) { return 0.1 * k; });
  return solver;
}

template <class Real>
std::vector<AnyField> results(const RadiationSolver<Real>& s) {
  return {s.up_flux(Light::longwave),
          s.down_flux(Light::shortwave),
          s.direct_flux(),
          s.diffuse_flux(),
          s.net_flux(),
          s.heating_rate(),
          s.net_flux(Sky::clear),
          s.heating_rate(Light::shortwave, Sky::clear),
          s.level_temperature(),
          s.aerosol_optical_depth()};
}

template <class Real>
void expect_refusal(RadiationSolver<Real>& solver, const std::string& message) {
  EXPECT_THAT([&] { solver.solve({.first_column = 100}); }, ThrowsMessage<InputError>(HasSubstr(message)));
}

template <class Real>
void expect_finite(const RadiationSolver<Real>& solver) {
  for (const double value : host(solver.net_flux())) ASSERT_TRUE(std::abs(value) < 2000) << value;
  for (const double value : host(solver.heating_rate())) ASSERT_TRUE(std::isfinite(value));
}

class PublicSolver : public ::testing::Test {
 protected:
  std::shared_ptr<Device> cpu_ = Device::open("cpu", 1);
};

TEST_F(PublicSolver, GettersAreViews) {
  auto solver = filled<double>(*cpu_, clear_air());
  const auto co2 = solver.volume_mixing_ratio("co2");
  const auto outgoing = solver.up_flux(Light::longwave);
  solver.solve();
  const double before = outgoing(0, 1);
  co2(0, 0) *= 2;
  EXPECT_EQ(solver.volume_mixing_ratio("co2")(0, 0), 8e-4);
  solver.solve();
  EXPECT_NEAR(before - outgoing(0, 1), 4.5, 2.5);  // the forcing of doubled CO2 at the tropopause, a few W m-2
  EXPECT_EQ(solver.volume_mixing_ratio("o3").shape(), (Shape{layers, 1}));
  EXPECT_THAT([&] { solver.volume_mixing_ratio("ch4"); },
              ThrowsMessage<InputError>(HasSubstr("no volume_mixing_ratio(\"ch4\")")));
  EXPECT_THAT([&] { solver.band_direct_flux(); }, ThrowsMessage<InputError>(HasSubstr("band_fluxes")));
}

TEST_F(PublicSolver, AGasIsTheSameAsAConstantAProfileOrAField) {
  RadiationOptions options = clear_air();
  auto compact = filled<float>(*cpu_, options);
  for (auto& [gas, layout] : options.gases) layout = GasLayout::field;
  auto full = filled<float>(*cpu_, options);
  compact.solve();
  full.solve();
  EXPECT_EQ(host(compact.net_flux()), host(full.net_flux()));
}

TEST_F(PublicSolver, FlippingTheVerticalOrderChangesNoBit) {
  const auto flipped = [](const AnyField& field, Index rows) {
    Values values = host(field), turned = values;
    for (Index i = 0; i < std::ssize(values); ++i) {
      const Index row = i / columns % rows;
      turned[i + (rows - 1 - 2 * row) * columns] = values[i];
    }
    return turned;
  };
  testing::on_every_device([&](const std::shared_ptr<Device>& device) {
    RadiationOptions options = everything();
    options.interpolate = Interpolate::temperature_and_pressure;
    auto down = filled<float>(*device, options);
    options.surface_first = true;
    auto up = filled<float>(*device, options);
    down.solve({.seed = 5});
    up.solve({.seed = 5});
    const auto ours = results(down), theirs = results(up);
    for (std::size_t i = 0; i < ours.size(); ++i)
      EXPECT_EQ(host(ours[i]), flipped(theirs[i], ours[i].shape().rows)) << i;
    EXPECT_EQ(host(down.band_up_flux(Light::shortwave)), flipped(up.band_up_flux(Light::shortwave), levels));
    expect_finite(up);
  });
}

TEST_F(PublicSolver, HeatingIsTheConvergenceOfFluxInEveryLayer) {
  auto solver = filled<double>(*cpu_, everything());
  solver.solve();
  for (const Sky sky : {Sky::all, Sky::clear}) {
    const auto net = [&](int level, int c) {
      return solver.down_flux(Light::longwave, sky)(level, c) - solver.up_flux(Light::longwave, sky)(level, c) +
             solver.direct_flux(sky)(level, c) + solver.diffuse_flux(sky)(level, c) -
             solver.up_flux(Light::shortwave, sky)(level, c);
    };
    for (int i = 0; i < layers * columns; ++i) {
      const int k = i / columns, c = i % columns;
      EXPECT_NEAR(solver.net_flux(sky)(k, c), net(k, c), 1e-10);
      EXPECT_NEAR(solver.heating_rate(sky)(k, c) * 1004.64 * 1e4 / 9.80665, net(k, c) - net(k + 1, c), 1e-9);
    }
  }
  EXPECT_LT(solver.direct_flux()(layers, 0), solver.direct_flux(Sky::clear)(layers, 0) - 10);
  EXPECT_GT(solver.aerosol_optical_depth()(0, 0), solver.aerosol_scattering_depth()(0, 0));
}

TEST_F(PublicSolver, BandsAddUpToTheBroadbandFlux) {
  auto solver = filled<double>(*cpu_, everything());
  solver.solve();
  for (const auto& [by_band, total] : {std::pair{solver.band_up_flux(Light::longwave), solver.up_flux(Light::longwave)},
                                       {solver.band_down_flux(Light::shortwave), solver.down_flux(Light::shortwave)},
                                       {solver.band_direct_flux(), solver.direct_flux()}}) {
    for (int level = 0; level < levels; ++level) {
      double sum = 0;
      for (Index row = level; row < by_band.shape().rows; row += levels) sum += by_band(row, 0);
      EXPECT_NEAR(sum, total(level, 0), 1e-9);
    }
  }
  EXPECT_EQ(solver.band_wavenumbers(Light::longwave).size(), 2U * 16);
}

TEST_F(PublicSolver, TheDrawAloneDecidesTheClouds) {
  auto solver = filled<float>(*cpu_, everything());
  const auto net = [&](const RadiationSolver<float>::Draw& draw) {
    solver.solve(draw);
    return host(solver.net_flux());
  };
  const Values first = net({1, 2, 3});
  EXPECT_NE(first, net({9, 2, 3}));
  EXPECT_NE(first, net({1, 9, 3}));
  EXPECT_NE(first, net({1, 2, 9}));
  EXPECT_EQ(first, net({1, 2, 3}));
}

TEST_F(PublicSolver, InterpolatedLevelsLieOnALinearProfile) {
  RadiationOptions options = clear_air();
  options.interpolate = Interpolate::temperature_and_pressure;
  auto solver = filled<double>(*cpu_, options);
  fill(solver.level_pressure(), -1);
  solver.solve();
  for (int k = 0; k < levels; ++k) {
    EXPECT_DOUBLE_EQ(solver.level_pressure()(k, 0), 1e4 * (k + 1));
    EXPECT_DOUBLE_EQ(solver.level_temperature()(k, 0), 210 + 9 * std::clamp(k - 0.5, 0.0, layers - 1.0));
  }
}

TEST_F(PublicSolver, TheLayerAboveTheTopIsOneMoreLayer) {
  RadiationOptions options = clear_air();
  options.layer_above_top = true;
  auto implicit = filled<double>(*cpu_, options);
  options.layer_above_top = false;
  options.layers += 1;
  auto spelt_out = filled<double>(*cpu_, options);
  const auto below = [](double k) { return std::max(k - 1, 0.0); };
  set(spelt_out.level_pressure(), false, [](double k, double) { return 1e4 * k; });
  set(spelt_out.layer_pressure(), false, [](double k, double) { return 1e4 * (k + 0.5); });
  set(spelt_out.layer_temperature(), false, [&](double k, double c) { return 210 + 9 * below(k) + 3 * c; });
  set(spelt_out.volume_mixing_ratio("h2o"), false,
      [&](double k, double c) { return 1e-5 * (1 + std::pow(below(k), 3) + c); });
  set(spelt_out.volume_mixing_ratio("o3"), false, [&](double k, double) { return 1e-6 / (1 + below(k)); });
  implicit.solve();
  spelt_out.solve();
  for (int k = 0; k < levels; ++k) EXPECT_NEAR(implicit.net_flux()(k, 0), spelt_out.net_flux()(k + 1, 0), 1e-9);
  EXPECT_GT(implicit.down_flux(Light::longwave)(0, 0), 1);
}

TEST_F(PublicSolver, FaultyInputIsRefusedWithColumnLayerAndLimit) {
  testing::on_every_device([&](const std::shared_ptr<Device>& device) {
    auto solver = filled<float>(*device, everything());
    const auto refuses = [&](const AnyField& field, Index row, Index column, double value, const std::string& message) {
      const Values sound = host(field);
      poke(field, row, column, value);
      expect_refusal(solver, message);
      upload(field, sound);
    };
    refuses(solver.layer_temperature(), 7, 2, 150,
            "layer_temperature is 150 K in column 102, layer 7, counting from 0: outside the tables' range of 160 to "
            "355 K");
    refuses(solver.surface_temperature(), 0, 1, 356, "surface_temperature is 356 K in column 101, counting");
    refuses(solver.layer_pressure(), 0, 0, 0.5, "range of 1.00518 to 109663 Pa");
    refuses(solver.level_pressure(), 4, 1, 7e4, "column 101, layer 4, counting from 0, which is not between");
    refuses(solver.surface_albedo(), 3, 0, 1.5, "band 3, counting from 0: outside the valid range of 0 to 1");
    refuses(solver.volume_mixing_ratio("h2o"), 2, 0, -0.01, "volume_mixing_ratio(\"h2o\") is -0.01");
    refuses(solver.volume_mixing_ratio("co2"), 0, 0, std::nan(""), "is NaN or was never set");
    refuses(solver.liquid_radius(), 8, 0, 30e-6, "range of 2.5e-06 to 2.15e-05 m");
    poke(solver.liquid_radius(), 0, 0, std::nan(""));  // where there is no liquid
    solver.solve();
    EXPECT_THAT(host(solver.clamp_count()), Each(0));
  });
}

TEST_F(PublicSolver, ClampsAreCountedAndStayFinite) {
  RadiationOptions options = clear_air();
  options.outside_tables = RadiationOptions::OutsideTables::clamp;
  auto solver = filled<float>(*cpu_, options);
  solver.layer_temperature()(4, 0) = 120;
  solver.surface_temperature()(0, 0) = 380;
  for (int k = 0; k < 3; ++k) {  // three layers above 1 Pa
    solver.level_pressure()(k, 1) = 0.2F * static_cast<float>(k);
    solver.layer_pressure()(k, 1) = 0.2F * static_cast<float>(k) + 0.1F;
  }
  solver.level_pressure()(3, 1) = 0.6F;
  solver.solve();
  EXPECT_EQ(host(solver.clamp_count()), (Values{2, 3, 0}));
  expect_finite(solver);
  EXPECT_NEAR(solver.up_flux(Light::longwave)(layers, 0), sigma * std::pow(380, 4), 0.02 * sigma * std::pow(380, 4));
  solver.layer_temperature()(4, 0) = std::nanf("");
  expect_refusal(solver, "layer_temperature is NaN");
}

// The column lies wholly below the tables' tropopause at 99 hPa. It has one layer, since between two the tables share a
// band's emission among its g-points in different ways, and the flux is then not quite that of a black body.
TEST_F(PublicSolver, AnIsothermalTroposphereOverABlackSurfaceEmitsAsABlackBody) {
  RadiationOptions options = clear_air();
  options.layers = 1;
  auto solver = filled<float>(*cpu_, options);
  fill(solver.layer_temperature(), 295);
  solver.solve();
  EXPECT_GT(solver.down_flux(Light::longwave)(1, 0), 30);  // The 15 um band of CO2 is opaque.
  for (const double flux : host(solver.up_flux(Light::longwave))) EXPECT_NEAR(flux, sigma * std::pow(295, 4), 0.1);
}

TEST_F(PublicSolver, SlightlyNegativeVapourIsNone) {
  auto solver = filled<float>(*cpu_, clear_air());
  fill(solver.volume_mixing_ratio("h2o"), 0);
  solver.solve();
  expect_finite(solver);
  const Values dry = host(solver.net_flux());
  fill(solver.volume_mixing_ratio("h2o"), -1e-8);
  solver.solve();
  EXPECT_EQ(host(solver.net_flux()), dry);
}

TEST_F(PublicSolver, NoInputWithinTheTablesGivesNanInSinglePrecision) {
  std::mt19937 random(11);
  const auto between = [&](double least, double greatest) {  // often on an edge
    return [&random, least, greatest](double, double) {
      return std::clamp(std::lerp(least, greatest, std::uniform_real_distribution(-0.3, 1.3)(random)), least, greatest);
    };
  };
  RadiationOptions options = everything();
  options.columns = 40;
  for (const bool two_stream : {false, true}) {
    options.longwave_two_stream = two_stream;
    auto solver = filled<float>(*cpu_, options);
    set(solver.layer_temperature(), false, between(160, 355));
    set(solver.volume_mixing_ratio("h2o"), false, between(0, 0.1));
    set(solver.cos_zenith(), false, between(7.5e-8, 1));
    for (const auto& field :
         {solver.surface_albedo(), solver.surface_emissivity(), solver.cloud_fraction(), solver.relative_humidity(),
          solver.liquid_water_path(), solver.ice_water_path(), solver.overlap_parameter()})
      set(field, false, between(0, 1));
    set(solver.liquid_radius(), false, between(2.5e-6, 21.5e-6));
    set(solver.ice_diameter(), false, between(10e-6, 180e-6));
    solver.solve();
    for (const double value : host(solver.net_flux())) ASSERT_TRUE(std::isfinite(value));
  }
}

// Isothermal air of emission B and depth t over a surface of emission S and emissivity e. At the surface, down is
// B (1 - exp(-t)) and up is U = e S + (1 - e) down; at the top, up is B + (U - B) exp(-t).
TEST_F(PublicSolver, GrayRadiationFollowsTheory) {
  testing::on_every_device([&](const std::shared_ptr<Device>& device) {
    RadiationOptions options = clear_air();
    options.scheme = RadiationOptions::Scheme::gray;
    options.reduced_tables = false;
    options.surface_first = true;
    auto solver = filled<double>(*device, options);
    fill(solver.layer_temperature(), 250);
    fill(solver.surface_emissivity(), 0.9);
    solver.solve();
    const double air = sigma * std::pow(250, 4), down = air * -std::expm1(-3.0);
    const double up = 0.9 * sigma * std::pow(295, 4) + 0.1 * down, beam = 0.75 * 1360 * std::exp(-0.2);
    const Index top = Index{layers} * columns;
    EXPECT_NEAR(host(solver.down_flux(Light::longwave))[0], down, 1e-10);
    EXPECT_NEAR(host(solver.up_flux(Light::longwave))[top], air + (up - air) * std::exp(-3.0), 1e-10);
    EXPECT_NEAR(host(solver.direct_flux())[0], beam, 1e-10);
    EXPECT_NEAR(host(solver.up_flux(Light::shortwave))[top], 0.25 * beam, 1e-10);
    EXPECT_EQ(host(solver.net_flux(Light::shortwave))[top + 2], 0);
    EXPECT_THAT(host(solver.diffuse_flux()), Each(0));
  });
}

TEST_F(PublicSolver, FaultyOptionsAreNamedTogether) {
  const RadiationOptions options = {
      .scheme = RadiationOptions::Scheme::gray, .gases = {{"CO2", GasLayout::constant}}, .clouds = true};
  EXPECT_THAT([&] { RadiationSolver<float>(*cpu_, options); },
              ThrowsMessage<InputError>(
                  ::testing::AllOf(HasSubstr("layers must be"), HasSubstr("no gas 'CO2'"), HasSubstr("no clouds"))));
  EXPECT_THAT([&] { RadiationSolver<float>(*cpu_, {.layers = 3}); },
              ThrowsMessage<InputError>(HasSubstr("needs its tables")));
}

TEST_F(PublicSolver, AnAdaptedSolverHasTheMemoryAndBitsOfOneBuiltInPlace) {
  RadiationOptions options = everything();
  options.surface_first = true;
  const auto original = filled<float>(*cpu_, options);
  testing::on_every_device([&](const std::shared_ptr<Device>& device) {
    auto native = filled<float>(*device, options);
    const std::size_t bytes = device->memory().statistics().used_bytes;
    auto moved = adapt(*device, original);
    EXPECT_EQ(device->memory().statistics().used_bytes, 2 * bytes);
    EXPECT_EQ(&moved.net_flux().device(), device.get());
    for (auto* solver : {&native, &moved}) {
      fill(solver->surface_temperature(), 280);
      solver->solve({.seed = 3});
    }
    const auto ours = results(moved), theirs = results(native);
    for (std::size_t i = 0; i < ours.size(); ++i) EXPECT_EQ(host(ours[i]), host(theirs[i])) << i;
  });
  EXPECT_EQ(original.surface_temperature()(0, 0), 295);
}

}  // namespace
}  // namespace ferrel
