#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <random>
#include <set>

#include "components/spectral_element/cubed_sphere.hpp"

namespace ferrel::spectral_element::detail {
namespace {

constexpr double pi = std::numbers::pi;

TEST(GaussLobatto, DegreeThreeMatchesItsClosedForm) {
  const GaussLobatto rule(3);
  EXPECT_EQ(rule.point(0), -1.0);
  EXPECT_NEAR(rule.point(2), 1.0 / std::sqrt(5.0), 1e-15);
  EXPECT_NEAR(rule.weight(0), 1.0 / 6.0, 1e-15);
  EXPECT_NEAR(rule.weight(1), 5.0 / 6.0, 1e-15);
}

TEST(GaussLobatto, IntegratesAndDifferentiatesPolynomialsExactly) {
  for (int degree = 2; degree <= 7; ++degree) {
    const GaussLobatto rule(degree);
    double integral = 0.0;
    for (int i = 0; i <= degree; ++i) {
      integral += rule.weight(i) * std::pow(rule.point(i), 2 * degree - 2);
      double slope = 0.0;
      for (int j = 0; j <= degree; ++j) slope += rule.derivative(i, j) * std::pow(rule.point(j), degree);
      EXPECT_NEAR(slope, degree * std::pow(rule.point(i), degree - 1), 1e-13);
    }
    EXPECT_NEAR(integral, 2.0 / (2 * degree - 1), 1e-14);
  }
}

TEST(GaussLobatto, LaplacianEigenvalueMatchesLinearAndQuadraticElements) {
  // 4 / h^2 and 24 / h^2, for elements of length h = 2.
  EXPECT_NEAR(GaussLobatto(1).largest_laplacian_eigenvalue(), 1.0, 1e-9);
  EXPECT_NEAR(GaussLobatto(2).largest_laplacian_eigenvalue(), 6.0, 1e-9);
}

TEST(CubedSphere, CopiesOfAPointAgreeAndCoverTheSphereOnce) {
  for (const auto& [edge, degree] : {std::pair{1, 3}, {2, 3}, {3, 3}, {5, 3}, {2, 5}}) {
    const CubedSphere sphere(edge, degree);
    EXPECT_EQ(sphere.columns(), 6 * edge * edge * degree * degree + 2);  // Euler's formula
    std::set<std::int64_t> columns;
    double area = 0.0;
    int cube_corner_copies = 0;
    for (int element = 0; element < sphere.elements(); ++element) {
      for (int index = 0; index < sphere.nodes_per_element(); ++index) {
        const Node node{element, index};
        const Copies copies = sphere.copies(node);
        const Node owner = copies.nodes[0];
        EXPECT_EQ(sphere.copies(owner).nodes, copies.nodes);
        EXPECT_EQ(sphere.geometry(node).longitude, sphere.geometry(owner).longitude);
        EXPECT_EQ(sphere.geometry(node).latitude, sphere.geometry(owner).latitude);
        EXPECT_NEAR(sphere.area(node) / sphere.area(owner), 1.0, 1e-14);
        columns.insert(sphere.column(node));
        area += sphere.area(node);
        cube_corner_copies += copies.count == 3 ? 1 : 0;
      }
    }
    EXPECT_EQ(std::ssize(columns), sphere.columns());
    EXPECT_EQ(*columns.rbegin(), sphere.columns() - 1);
    EXPECT_NEAR(area, 4.0 * pi, 1e-12);
    EXPECT_EQ(cube_corner_copies, 24);
  }
}

TEST(CubedSphere, ResolutionGivesTheCoarsestGridThatIsFineEnough) {
  EXPECT_EQ(CubedSphere::elements_per_edge_for(400.0 / 6371.0, 3), 8);
  EXPECT_EQ(CubedSphere::elements_per_edge_for(100.0 / 6371.0, 3), 31);
  EXPECT_EQ(CubedSphere::elements_per_edge_for(CubedSphere(7, 3).spacing(), 3), 7);
}

TEST(CubedSphere, LocatesRandomPoints) {
  const CubedSphere sphere(5, 5);
  std::mt19937 random(1);
  std::uniform_real_distribution<double> uniform(-1.0, 1.0);
  for (int trial = 0; trial < 200; ++trial) {
    const double longitude = 2.0 * pi * uniform(random);
    const double latitude = trial == 0 ? 0.5 * pi : std::asin(uniform(random));
    const Location at = sphere.locate(longitude, latitude);
    double x_plus_z = 0.0;
    for (int node = 0; node < 36; ++node) {
      const NodeGeometry there = sphere.geometry({at.element, node});
      x_plus_z += sphere.rule().basis(node % 6, at.xi) * sphere.rule().basis(node / 6, at.eta) *
                  (std::cos(there.latitude) * std::cos(there.longitude) + std::sin(there.latitude));
    }
    EXPECT_NEAR(x_plus_z, std::cos(latitude) * std::cos(longitude) + std::sin(latitude), 1e-7);
  }
}

}  // namespace
}  // namespace ferrel::spectral_element::detail
