#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "components/spectral_element/element_mesh.hpp"

namespace ferrel::spectral_element::detail {

/// The equiangular cubed sphere of unit radius, each face cut into equal squares of Gauss-Lobatto nodes.
///
/// Elements are numbered along a Hilbert curve on each face. Columns, the distinct grid points, are numbered in the
/// order in which that curve first meets them, so a run of elements owns a run of columns. Under three bytes for each
/// element are stored; everything about nodes is computed on demand, and no rank ever holds the global mesh.
class CubedSphere : public ElementMesh {
 public:
  CubedSphere(int elements_per_edge, int degree);

  /// The fewest elements along an edge for which the square root of a column's mean area is at most `spacing` [rad].
  [[nodiscard]] static int elements_per_edge_for(double spacing, int degree);

  [[nodiscard]] int elements_per_edge() const { return elements_per_edge_; }
  [[nodiscard]] int elements() const override { return 6 * elements_per_edge_ * elements_per_edge_; }
  [[nodiscard]] std::int64_t columns() const override { return first_column(elements()); }

  /// Square root of the mean area of a column [rad].
  [[nodiscard]] double spacing() const;

  /// The first column that `element` owns; `elements()` gives the number of columns.
  [[nodiscard]] std::int64_t first_column(int element) const;
  [[nodiscard]] std::int64_t column(Node node) const override;
  [[nodiscard]] Copies copies(Node node) const override;
  [[nodiscard]] std::array<Node, 3> neighbours(Node node) const override;

  [[nodiscard]] std::array<double, 2> position(Node node) const override;
  [[nodiscard]] NodeGeometry geometry(Node node) const override;

  /// This copy's quadrature weight [sr]. All copies of a point have the same; together the weights sum to 4 pi.
  [[nodiscard]] double area(Node node) const override;

  [[nodiscard]] Location locate(double longitude, double latitude) const override;

 private:
  /// A node's integer coordinates on the cube [-n, n]^3, n = elements_per_edge * degree; neighbours differ by 2.
  using LatticePoint = std::array<int, 3>;

  static constexpr int block = 8;  ///< Elements for each stored first column.

  [[nodiscard]] int owned_columns(int element) const;
  [[nodiscard]] LatticePoint lattice_point(Node node) const;
  [[nodiscard]] std::array<double, 3> point_on_cube(Node node) const;  ///< On [-1, 1]^3.
  [[nodiscard]] int element_at(int face, int i, int j) const;
  [[nodiscard]] double tangent(int lattice_coordinate) const;

  int elements_per_edge_;
  std::vector<int> square_of_position_;  ///< On one face: i + elements_per_edge * j for each position on the curve.
  std::vector<int> position_of_square_;
  std::vector<double> tangents_;  ///< Of the central angle, for each line of nodes across a face.
  std::vector<std::int64_t> first_column_of_block_;
  double area_correction_ = 1.0;  ///< Removes the quadrature's error in the area of the sphere.
};

}  // namespace ferrel::spectral_element::detail
