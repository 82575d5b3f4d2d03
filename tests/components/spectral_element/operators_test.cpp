#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <random>

#include "tests/components/spectral_element/probes.kernels.hpp"
#include "tests/components/spectral_element/test_mesh.hpp"

namespace ferrel::spectral_element::detail {
namespace {

template <class Real, int Degree>
auto assembled_operators(const TestMesh<Real, Degree>& mesh, const Field<Real>& input) {
  const auto raw = zeros<Real>(mesh.device, mesh.shape(probe_output::count));
  const auto assembled = allocate_like(raw);
  const int elements = mesh.sphere.elements();
  mesh.device.launch({elements}, ApplyOperators<Real, Degree>{mesh.tables(), input, raw});
  mesh.device.launch({elements, probe_output::count}, AssembleProbes<Real, Degree>{mesh.tables(), raw, assembled});
  return mesh.reader(assembled);
}

/// RMS errors for the spherical harmonic f = x z, whose Laplacian is -6 f, and the wind grad f + 2 k x grad f.
template <int Degree>
std::array<double, probe_output::count> harmonic_errors(Device& device, int edge) {
  const TestMesh<double, Degree> mesh(device, edge, 1.0);
  const auto exact = [&](Node node) {
    const NodeGeometry at = mesh.sphere.geometry(node);
    const double f = std::sin(at.latitude) * std::cos(at.latitude) * std::cos(at.longitude);
    const double east = -std::sin(at.latitude) * std::sin(at.longitude);
    const double north = std::cos(2 * at.latitude) * std::cos(at.longitude);
    const std::array input{f, east - 2 * north, north + 2 * east};
    return std::pair{input, std::array{east, north, -6 * f, -12 * f, -6 * f, -6 * input[1], -6 * input[2], 0.0}};
  };
  const auto result = assembled_operators(
      mesh, mesh.sample(probe_input::count, [&](Node node, int row) { return exact(node).first[row]; }));
  std::array<double, probe_output::count> errors{};
  for (int row = 0; row < probe_output::count; ++row) {
    errors[row] =
        std::sqrt(mesh.integral([&](Node node) { return square(result(node, row) - exact(node).second[row]); }));
  }
  return errors;
}

template <int Degree>
void expect_design_order(Device& device) {
  const auto coarse = harmonic_errors<Degree>(device, 4);
  const auto fine = harmonic_errors<Degree>(device, 8);
  for (int row = 0; row < probe_output::curl_of_gradient; ++row) {
    // Each derivative costs the polynomial, of order Degree + 1, one order.
    const int order = row < probe_output::laplacian ? Degree : Degree - 1;
    EXPECT_GT(std::log2(coarse[row] / fine[row]), order - 0.2) << device.name() << ", degree " << Degree << ", " << row;
  }
  EXPECT_LT(fine[probe_output::curl_of_gradient], 1e-11);
}

TEST(Operators, ConvergeAtTheirDesignOrder) {
  for (const std::string& name : Device::available()) {
    const auto device = Device::open(name, 1);
    expect_design_order<3>(*device);
    expect_design_order<5>(*device);
  }
}

template <class Real, int Degree>
void expect_integral_identities(Device& device, double tolerance) {
  const TestMesh<Real, Degree> mesh(device, 3, 1.0);
  std::mt19937 random(7);
  std::vector<double> noise(probe_input::count * mesh.sphere.columns());
  for (double& value : noise) value = std::uniform_real_distribution<double>(-1.0, 1.0)(random);
  const auto field = mesh.sample(probe_input::count, [&](Node node, int row) {
    return noise[probe_input::count * mesh.sphere.column(node) + row];
  });
  const auto in = mesh.reader(field);
  const auto out = assembled_operators(mesh, field);

  using namespace probe_output;
  const auto wind_dot = [&](Node n, int east) {
    return in(n, probe_input::east) * out(n, east) + in(n, probe_input::north) * out(n, east + 1);
  };
  EXPECT_NEAR(mesh.integral([&](Node n) { return out(n, divergence); }), 0.0, tolerance);
  EXPECT_NEAR(mesh.integral([&](Node n) { return out(n, vorticity); }), 0.0, tolerance);
  EXPECT_NEAR(mesh.integral([&](Node n) { return out(n, laplacian); }), 0.0, 30 * tolerance);
  EXPECT_NEAR(mesh.integral([&](Node n) { return in(n, probe_input::scalar) * out(n, divergence); }),
              -mesh.integral([&](Node n) { return wind_dot(n, gradient_east); }), tolerance);
  EXPECT_LT(mesh.integral([&](Node n) { return wind_dot(n, laplacian_east); }), 0.0);

  for (int i = 0; i < mesh.sphere.elements() * mesh.nodes; ++i) {
    const Node node{i / mesh.nodes, i % mesh.nodes};
    const Copies copies = mesh.sphere.copies(node);
    if (copies.count == 3) continue;  // three terms have no symmetric order
    ASSERT_EQ(out(node, divergence), out(copies.nodes[0], divergence));
  }
}

TEST(Operators, IntegrateByPartsToRoundingOnRandomFields) {
  for (const std::string& name : Device::available()) {
    SCOPED_TRACE(name);
    const auto device = Device::open(name, 1);
    expect_integral_identities<float, 3>(*device, 1e-5);
    expect_integral_identities<double, 3>(*device, 1e-13);
    expect_integral_identities<double, 5>(*device, 1e-13);
  }
}

}  // namespace
}  // namespace ferrel::spectral_element::detail
