// The manual's C++ that stands nowhere else. Its pages quote these lines.

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "adapters/adapt.hpp"
#include "components/radiation/radiation_solver.hpp"
#include "components/spectral/box/box_transform.hpp"
#include "components/spectral/solvers/boundary_value.hpp"
#include "components/spectral/solvers/eigenvalue.hpp"
#include "components/spectral/solvers/initial_value.hpp"
#include "components/spectral/sphere/spherical_transform.hpp"
#include "components/spectral_element/toolkit/extruded_space.hpp"
#include "couplers/adapt_model.hpp"
#include "couplers/lone_component.hpp"
#include "experiments/builtin.hpp"
#include "framework/grid/point_interpolation.hpp"
#include "framework/parallel/transposable_field.hpp"
#include "io/checkpoint/checkpoint.hpp"
#include "io/experiment_file.hpp"
#include "io/netcdf_reader.hpp"
#include "tests/support/data.hpp"

namespace ferrel {
namespace {

using namespace spectral;
using namespace spectral_element;
using std::numbers::pi;

constexpr const char* text = R"(
duration: 2 h
resolution: 2500 km
initial: {type: rest, temperature: 288 K, perturbation: 0 K}
components: [{type: spectral_element}]
)";

class Manual : public ::testing::Test {
 protected:
  Model started_model() const {
    Model model(parse_yaml(text, "my.yaml"), builtin_registry(), Precision::f64, builtin_services());
    model.start(device);
    return model;
  }

  const std::shared_ptr<Device> device = Device::open("cpu", 1), gpu = Device::open("checked", 1);
  const Communicator ranks = Communicator::world();
};

TEST_F(Manual, AirAtRestKeepsItsLapseRate) {
  Model model(parse_yaml(text, "my.yaml"), builtin_registry(), Precision::f32, builtin_services());
  model.start(Device::open("auto"));
  while (!model.finished()) model.step();
  model.finish();
  const std::vector<double> temperature = to_host_as_double(model.field("air_temperature"));

  const double lapse_rate = 2.0 / 3 * 9.80665 / 1004.64;  // [K m-1]
  const AnyField t = model.field("air_temperature"), u = model.field("eastward_wind"),
                 v = model.field("northward_wind"), height = model.field("geopotential_height"),
                 height_at_faces = model.field("geopotential_height_at_faces");
  EXPECT_NEAR(temperature.back(), 288 - lapse_rate * to_host_as_double(height).back(), 0.05);

  const std::vector<double> longitudes{0, 2}, latitudes{1, -0.5}, metres{2000}, flight{1000, 9000};
  const PointInterpolation stations(model.grid(), longitudes, latitudes);
  const auto profiles = stations.on_levels(t);
  const auto slices = stations.at_heights(t, {height, height_at_faces}, metres);
  const auto winds = stations.along_track({u, v}, {height}, flight);
  EXPECT_NEAR(profiles.back(), temperature.back(), 1e-3);
  EXPECT_NEAR(slices[1], 288 - lapse_rate * 2000, 0.05);
  EXPECT_NEAR(winds[3], 0, 0.01);
}

TEST_F(Manual, AModelGoesOnFromACheckpoint) {
  const testing::TemporaryFolder folder;
  const std::filesystem::path file = folder.path() / "state.h5";
  const Setting experiment = parse_yaml(text, "my.yaml");
  Model model = started_model();
  model.step();

  write_checkpoint(file, model.snapshot(), Provenance{});

  Model later(experiment, builtin_registry(), Precision::f64, builtin_services());
  const BranchReport report = later.resume(device, Checkpoint(file));
  EXPECT_EQ(later.state_hash(), model.state_hash());
}

TEST_F(Manual, AModelGoesOnOnAnotherDevice) {
  Model model = started_model();
  model = adapt(*gpu, model, Precision::f32);
  while (!model.finished()) model.step();
  EXPECT_EQ(&model.device(), gpu.get());
  EXPECT_EQ(model.field("air_temperature").type(), ValueType::f32);
}

template <class Real>
struct Air {
  Field<Real> temperature;
  View<Real> troposphere;
  Field<Real> work;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & temperature & troposphere;
    if constexpr (Archive::is_loading::value) {
      work = allocate<Real>(archive.device(), {archive.device().workers(), 64});
    }
  }
};

TEST_F(Manual, AUsersTypeMoves) {
  Air<float> air{.temperature = allocate<float>(*device, {2, 1})};
  upload(air.temperature, std::vector{220.0, 280.0});
  air.troposphere = air.temperature.view().from_row(1);
  const Air<float> moved = adapt(*gpu, air);
  EXPECT_EQ(to_host(moved.temperature), (std::vector<float>{220, 280}));
  EXPECT_EQ(&moved.work.device(), gpu.get());
}

TEST_F(Manual, ALoneSlabWarmsByFluxOverHeatCapacity) {
  const Setting experiment = parse_yaml("{duration: 1 h, components: [{type: slab_ocean, depth: 2 m}]}", "slab");
  LoneComponent slab(*device, experiment, "surface", builtin_registry(), Precision::f64);
  slab.cold_start();
  fill(slab.field("surface_downward_heat_flux"), 100);

  LoneComponent moved = adapt(*gpu, slab);
  moved.run();
  const std::vector<double> temperature = to_host_as_double(moved.field("surface_temperature"));
  EXPECT_NEAR(temperature[0], 288 + 100 * 3600 / (1026 * 3992.0 * 2), 1e-9);
}

TEST_F(Manual, BlackGroundEmitsByStefansLaw) {
  const std::filesystem::path table_folder = testing::table_folder();
  RadiationSolver<float> solver(*device,
                                {.columns = 1,
                                 .layers = 3,
                                 .interpolate = RadiationOptions::Interpolate::temperature_and_pressure,
                                 .gases = {{"h2o", GasLayout::field}, {"co2", GasLayout::constant}}},
                                NetcdfReader(), table_folder);

  upload(solver.layer_pressure(), std::vector{2e4, 5e4, 8e4});
  upload(solver.volume_mixing_ratio("h2o"), std::vector{1e-5, 1e-3, 1e-2});
  fill(solver.volume_mixing_ratio("co2"), 420e-6);
  for (const auto& field : {solver.layer_temperature(), solver.surface_temperature()}) fill(field, 280);
  for (const auto& field : {solver.surface_emissivity(), solver.surface_albedo(), solver.cos_zenith()}) fill(field, 1);
  fill(solver.irradiance(), 1361);
  solver.solve();
  const std::vector<float> upward = to_host(solver.up_flux(Light::longwave));
  EXPECT_NEAR(upward[3], 5.670374e-8 * std::pow(280, 4), 0.1);  // the tables' bands miss a little of the spectrum
  EXPECT_LE(upward[0], upward[3]);  // A level's Planck fractions are geometric means, which add up to at most 1.
}

TEST_F(Manual, ABoxDifferentiates) {
  const Box box({Basis::real_fourier(64, 0, 4).dealiased(), Basis::chebyshev(32, 0, 1).dealiased()}, ranks);
  BoxTransform<double> transform(*device, box);

  const auto values = allocate<double>(*device, box.grid_shape());
  const auto coefficients = allocate<double>(*device, box.coefficient_shape());
  upload(values, box.sample([](double x, double y, double) { return std::sin(pi * x) * y * y; }));

  transform.forward(values, coefficients);
  transform.differentiate(coefficients, coefficients, 1);
  transform.backward(coefficients, values);

  const std::vector<double> slopes = to_host(values);
  const std::vector<double> expected = box.sample([](double x, double y, double) { return 2 * y * std::sin(pi * x); });
  for (std::size_t i = 0; i < slopes.size(); ++i) ASSERT_NEAR(slopes[i], expected[i], 1e-11);
}

/// Stands for Burgers' u^2 in a flow that is uniform along x, where its derivative is zero.
struct Uniform : ExplicitTerms<double> {
  void evaluate(const Stage& /*stage*/, const Field<const double>& /*state*/, const Field<double>& terms) override {
    fill(terms, 0);
  }
  double crossing_rate() override { return 1; }
};

TEST_F(Manual, AChannelHasItsSteadyProfileAndSlowestDecay) {
  const double nu = 0.1;
  const Box box({Basis::real_fourier(16).dealiased(), Basis::chebyshev(24, 0, 1).dealiased()}, ranks);
  Equations e(box);
  const Unknown u = e.unknown("u");
  const Source square = e.source();
  e.equation(u, time_derivative(u) - nu * laplacian(u), -0.5 * derivative(square, 0));
  e.condition(Wall::lower, u, 1.0);
  e.condition(Wall::upper, derivative(u, 1) + 2 * u);

  Uniform terms;
  BoxTransform<double> transform(*device, box);
  const auto initial_values =
      constant<double>(*device, box.grid_shape(), box.sample([](double, double z, double) { return 1 - 2 * z / 3; }));
  const auto is_steady = [](const Field<double>& coefficients) {
    return std::abs(coefficients(0, 0) - 2.0 / 3) < 1e-10 && std::abs(coefficients(1, 0) + 1.0 / 3) < 1e-10;
  };
  {
    InitialValueSolver<double> solver(e, Scheme::rk222);
    solver.initialize(*device);
    transform.forward(initial_values, solver.state());
    solver.step(0.01, terms);
    solver.advance(1.0, {.courant = 0.5, .longest = 0.1}, terms);
    EXPECT_TRUE(is_steady(solver.state()));
    EXPECT_DOUBLE_EQ(solver.time(), 1.01);
  }

  const auto sources = zeros<double>(*device, box.coefficient_shape());
  const auto solution = zeros<double>(*device, box.coefficient_shape());
  BoundaryValueSolver<double> solver(*device, e);
  solver.solve(sources, solution);
  solver.solve_nonlinear(terms, solution);
  EXPECT_TRUE(is_steady(solution));

  const double shift = 0;
  const auto pairs = eigenpairs<double>(*device, e, shift, 3);
  const std::complex<double> growth_rate = pairs[1][0].value;
  const double m = 2.2889297281034044;  // the first root of m cos m + 2 sin m
  EXPECT_NEAR(growth_rate.real(), -nu * (1 + m * m), 1e-9);
}

TEST_F(Manual, SolidRotationSurvivesTheSphericalTransform) {
  const int levels = 1;
  using Transform = SphericalTransform<float>;
  const Sphere sphere(85, 6.371e6, ranks);
  const Transform transform(*device, sphere, 3 * levels);

  const Shape on_grid{levels, sphere.grid()->columns()};
  const Shape spectral{2 * levels, sphere.coefficients()->size()};

  std::vector<double> wind;
  for (const double latitude : sphere.grid()->latitude) wind.push_back(10 * std::cos(latitude));
  const auto t = zeros<float>(*device, on_grid), u = zeros<float>(*device, on_grid), v = zeros<float>(*device, on_grid);
  fill(t, 288);
  upload(u, wind);
  const auto t_nm = zeros<float>(*device, spectral), vorticity = zeros<float>(*device, spectral),
             divergence = zeros<float>(*device, spectral);

  transform.to_coefficients(
      {Transform::coefficients_of(t, t_nm), Transform::curl_and_divergence_of(u, v, vorticity, divergence)});
  transform.to_grid({Transform::values_of(t_nm, t), Transform::wind_of(vorticity, divergence, u, v)});

  EXPECT_NEAR(t_nm(0, 0), 288, 1e-3);
  EXPECT_NEAR(vorticity(0, 1), 2 * 10 / 6.371e6 / std::sqrt(3), 1e-11);  // P(1, 0) is sqrt(3) sin(latitude)
  EXPECT_NEAR(u(0, 5000), wind[5000], 1e-3);
}

TEST_F(Manual, ATransposeMakesEachAxisWhole) {
  TransposableField u(*device, ranks, {.shape = {64, 32, 16}, .type = ValueType::f32, .batch = 3});
  fill(u.values(), 1);
  u.transpose_to(1);

  u.start_transpose_to(2);
  u.finish_transpose();
  EXPECT_EQ(u.values().shape(), (Shape{16, 3 * 64 * 32}));
  EXPECT_EQ(to_host_as_double(u.values()), std::vector(3 * 64 * 32 * 16, 1.0));
}

TEST_F(Manual, SpacesHaveTheirColumns) {
  auto sphere = ElementSpace<float>::sphere(6.371e6, 30, ranks);
  auto channel = ElementSpace<double, 5>::plane({0, 4e4, 32}, {0, 1e4, 8, Ends::walls}, ranks);
  auto ring = ElementSpace<double, 7>::line({-1, 1, 16});
  EXPECT_EQ(sphere.grid()->columns(), 54 * 30 * 30 + 2);
  EXPECT_EQ(channel.grid()->columns(), 32 * 5 * (8 * 5 + 1));
  EXPECT_EQ(ring.grid()->columns(), 16 * 7);

  ExtrudedSpace<double, 4> space(ElementSpace<double, 4>::line({0, 50e3, 40}), ColumnSpace<double>::uniform(20e3, 50),
                                 [](Point at) { return 400 * std::exp(-std::pow((at.x - 25e3) / 3e3, 2)); });
  space.initialize(*device);
  const Field<double> pressure = space.horizontal().allocate(space.layers());
  EXPECT_DOUBLE_EQ(space.face_height({25e3, 0}, 25), 10e3 + 400 / 2.0);
}

}  // namespace
}  // namespace ferrel
