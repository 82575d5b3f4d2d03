#include "components/spectral_element/transport.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <numbers>

#include "components/spectral_element/stability.hpp"
#include "tests/components/spectral_element/probes.kernels.hpp"
#include "tests/components/spectral_element/test_mesh.hpp"

namespace ferrel::spectral_element::detail {
namespace {

constexpr double pi = std::numbers::pi;
constexpr double radius = 6.37122e6;
constexpr double period = 12 * 86400.0;

/// Tracers in equal sigma layers, each of unit thickness.
template <class Real>
struct Rig {
  template <class Function>
  Rig(Device& device, int edge, int levels, int tracers, Function initial)
      : mesh(device, edge, radius),
        amounts(mesh.sample(levels * tracers, initial)),
        ratios(allocate_like(amounts)),
        anomaly(zeros<Real>(device, mesh.shape(1))) {
    std::vector<double> table(static_cast<std::size_t>(layer_row::count) * levels);
    for (int level = 0; level < levels; ++level) {
      table[layer_row::thickness * levels + level] = 1.0;
      table[layer_row::thickness_slope * levels + level] = 1.0 / levels;
      table[layer_row::lower_slope * levels + level] = (level + 1.0) / levels;
    }
    vertical = constant<Real>(device, {layer_row::count, levels}, table);
    const auto scratch = [&](int rows) { return kept.emplace_back(allocate<Real>(device, mesh.shape(rows))).view(); };
    transport = {{mesh.sphere.elements()},
                 {mesh.tables(), {vertical, levels}, tracers, scratch(1), ratios},
                 amounts,
                 {scratch(levels * tracers), scratch(levels * tracers)},
                 scratch(levels),
                 scratch(levels)};
  }

  void step(const Field<Real>& flux, double seconds, double hyperviscosity) const {
    transport.assemble(mesh.device, anomaly);
    for (int stage = 0; stage < 3; ++stage) transport.advect(mesh.device, stage, flux, seconds);
    transport.remap(mesh.device);
    transport.diffuse(mesh.device, seconds, hyperviscosity);
  }

  auto mixing_ratios() const {
    transport.assemble(mesh.device, anomaly);
    return mesh.reader(ratios);
  }

  TestMesh<Real, degree> mesh;
  Field<Real> amounts, ratios, anomaly;
  Field<const Real> vertical;
  std::vector<Field<Real>> kept;
  Transport<Real> transport;
};

/// Case 4 of Nair and Lauritzen (2010): two vortices that reverse, on a solid-body rotation, for `steps` of a period's
/// 100 * edge. The viscosity is the core's own.
template <class Real>
void deform(const Rig<Real>& rig, int steps) {
  const auto& mesh = rig.mesh;
  const auto patterns = mesh.sample(4, [&](Node node, int row) {
    const NodeGeometry at = mesh.sphere.geometry(node);
    const double band = square(std::cos(at.latitude));
    return std::array{band, band * std::cos(2 * at.longitude), band * std::sin(2 * at.longitude),
                      std::sin(at.latitude)}[row];
  });
  const auto flux = allocate<Real>(mesh.device, mesh.shape(2));
  const double seconds = period / (100 * mesh.sphere.elements_per_edge());
  const double hyperviscosity = stability_of(mesh.sphere, radius, 340.0, 1.0, 0.0).hyperviscosity;
  for (int step = 0; step < steps; ++step) {
    // psi = (10 sin^2(lon - 2 phase) cos^2(lat) cos(phase) - 2 pi sin(lat)) R^2 / T, and u = -dpsi / R dlat.
    const double phase = pi * (step + 0.5) * seconds / period;
    const auto scaled = [](double weight) { return static_cast<Real>(-weight * radius * radius / period); };
    const double swirl = 5 * std::cos(phase);
    mesh.device.launch({mesh.sphere.elements()},
                       StreamFlux<Real>{mesh.tables(),
                                        patterns,
                                        {scaled(swirl), scaled(-swirl * std::cos(4 * phase)),
                                         scaled(-swirl * std::sin(4 * phase)), scaled(-2 * pi)},
                                        flux});
    rig.step(flux, seconds, hyperviscosity);
  }
}

/// Cosine of the angle to the centre of the first (0) or second (1) feature.
double closeness(const NodeGeometry& at, int feature) {
  return std::cos(at.latitude) * std::cos(at.longitude - (5 + 2 * feature) * pi / 6);
}

double gaussian_hills_error(int edge) {
  const auto device = Device::open("cpu");
  const CubedSphere sphere(edge, degree);
  const auto hills = [&](Node node, int /*row*/) {
    const NodeGeometry at = sphere.geometry(node);
    return 0.95 * (std::exp(-10 * (1 - closeness(at, 0))) + std::exp(-10 * (1 - closeness(at, 1))));
  };
  const Rig<float> rig(*device, edge, 1, 1, hills);
  deform(rig, 100 * edge);
  const auto ratio = rig.mixing_ratios();
  const double error = std::sqrt(rig.mesh.integral([&](Node n) { return square(ratio(n, 0) - hills(n, 0)); }) /
                                 rig.mesh.integral([&](Node n) { return square(hills(n, 0)); }));
  testing::Test::RecordProperty("l2_error_" + std::to_string(edge), testing::PrintToString(error));
  return error;
}

TEST(Transport, ConvergesAtSecondOrderInDeformationalFlow) {
  EXPECT_GT(std::log(gaussian_hills_error(14) / gaussian_hills_error(21)) / std::log(1.5), 2.0);
}

// Too long for every build; scripts/validate runs it.
TEST(Transport, DISABLED_ConvergesOnFineGrids) {
  gaussian_hills_error(8);
  gaussian_hills_error(16);
  EXPECT_GT(std::log(gaussian_hills_error(32) / gaussian_hills_error(48)) / std::log(1.5), 2.0);
}

template <class Real>
void expect_mass_sign_and_uniformity(Device& device) {
  const CubedSphere sphere(3, degree);
  const auto initial = [&](Node node, int tracer) {
    return tracer == 1 || closeness(sphere.geometry(node), 0) > 0.85 ? 1.0 : 0.0;
  };
  const Rig<Real> rig(device, 3, 1, 2, initial);
  constexpr int steps = 30;
  deform(rig, steps);
  const auto ratio = rig.mixing_ratios();
  const double rounding = steps * static_cast<double>(std::numeric_limits<Real>::epsilon());
  const double mass = rig.mesh.integral([&](Node n) { return initial(n, 0); });
  EXPECT_NEAR(rig.mesh.integral([&](Node n) { return ratio(n, 0); }) / mass, 1.0, rounding);
  EXPECT_GT(rig.mesh.integral([&](Node n) { return std::abs(ratio(n, 0) - initial(n, 0)); }), 0.5 * mass);
  for (int i = 0; i < sphere.elements() * nodes; ++i) {
    ASSERT_GE(ratio({i / nodes, i % nodes}, 0), 0.0);
    ASSERT_NEAR(ratio({i / nodes, i % nodes}, 1), 1.0, 4 * rounding);
  }
}

TEST(Transport, KeepsTheMassAndSignOfADiscAndAUniformTracerUniform) {
  for (const std::string& name : Device::available()) {
    SCOPED_TRACE(name);
    const auto device = Device::open(name, 1);
    expect_mass_sign_and_uniformity<float>(*device);
    expect_mass_sign_and_uniformity<double>(*device);
  }
}

TEST(Transport, CarriesALinearProfileThroughSeveralLayersInOneStep) {
  // Air converges on the north pole in the upper half and leaves it in the lower, so it sinks there by
  // 2 * speed * seconds / radius for each layer above: more than two layers at mid-height.
  constexpr int levels = 48;
  constexpr double convergence = 0.1;
  const auto device = Device::open("cpu", 1);
  const Rig<double> rig(*device, 4, levels, 1, [](Node /*node*/, int level) { return 1.0 + level; });
  const auto flux = rig.mesh.sample(2 * levels, [&](Node node, int row) {
    const NodeGeometry at = rig.mesh.sphere.geometry(node);
    const double northward = (row < levels ? 0.5 : -0.5) * convergence * radius * std::cos(at.latitude);
    return radius * at.jacobian * (row % 2 == 0 ? at.gradient_xi : at.gradient_eta)[1] * northward;
  });
  rig.step(flux, 1.0, 0.0);
  const auto ratio = rig.mixing_ratios();
  const Location pole = rig.mesh.sphere.locate(0.0, 0.5 * pi);
  const Node node{pole.element, (pole.xi > 0 ? 3 : 0) + (pole.eta > 0 ? 12 : 0)};
  // The mass coordinate 22.5 lay at 22.5 / 1.1. Layer k, centred on k + 0.5, began with 1 + k.
  EXPECT_NEAR(ratio(node, 22), 0.5 + 22.5 / (1 + convergence), 1e-2);
}

}  // namespace
}  // namespace ferrel::spectral_element::detail
