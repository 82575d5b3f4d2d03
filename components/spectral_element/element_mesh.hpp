#pragma once

#include <array>
#include <compare>
#include <cstdint>

#include "components/spectral_element/gauss_lobatto.hpp"

namespace ferrel::spectral_element::detail {

/// One element's copy of a grid point. Within an element, node = i + (degree + 1) j, with i along xi and j along eta.
struct Node {
  int element;  ///< Position in the mesh's order, on the sphere a space-filling curve.
  int node;
  auto operator<=>(const Node&) const = default;
};

/// The one to four copies of a grid point, in ascending order. The first one owns the point.
struct Copies {
  std::array<Node, 4> nodes;
  int count;
};

/// The map from an element's (xi, eta) in [-1, 1]^2 to the unit sphere or to a plane, at one node.
struct NodeGeometry {
  double longitude;                    ///< [rad], in [0, 2 pi); 0 at a pole, which fixes east and north there.
  double latitude;                     ///< [rad]; both are 0 on a plane.
  double jacobian;                     ///< Area per unit of xi and eta.
  std::array<double, 2> gradient_xi;   ///< Eastward and northward.
  std::array<double, 2> gradient_eta;  ///< Eastward and northward.
};

/// A point in the coordinates of the element that holds it.
struct Location {
  int element;
  double xi;
  double eta;
};

/// Squares of Gauss-Lobatto nodes and how they join: all that partitions, halos and tables need. Every rank can ask
/// about any node, and none stores them.
class ElementMesh {
 public:
  virtual ~ElementMesh() = default;

  [[nodiscard]] const GaussLobatto& rule() const { return rule_; }
  [[nodiscard]] int nodes_per_element() const { return (rule_.degree() + 1) * (rule_.degree() + 1); }

  /// 1 if nothing varies along eta.
  [[nodiscard]] virtual int dimensions() const { return 2; }
  [[nodiscard]] virtual int elements() const = 0;
  /// The distinct grid points, and the global index of a node's.
  [[nodiscard]] virtual std::int64_t columns() const = 0;
  [[nodiscard]] virtual std::int64_t column(Node node) const = 0;

  /// The node itself, unless it only fills a team: then it repeats this one of the same element, and is nobody's copy.
  [[nodiscard]] virtual Node original(Node node) const { return node; }
  [[nodiscard]] virtual Copies copies(Node node) const = 0;
  [[nodiscard]] bool owns(Node node) const { return copies(node).nodes[0] == node; }
  /// The copies across the element's xi boundary, its eta boundary, and both. A wall is a mirror, which shows a node
  /// itself; so does no boundary at all.
  [[nodiscard]] virtual std::array<Node, 3> neighbours(Node node) const = 0;

  /// Longitude and latitude, or x and y.
  [[nodiscard]] virtual std::array<double, 2> position(Node node) const = 0;
  [[nodiscard]] virtual Location locate(double x, double y) const = 0;
  [[nodiscard]] virtual NodeGeometry geometry(Node node) const = 0;
  /// This copy's quadrature weight. All copies of a point have the same.
  [[nodiscard]] virtual double area(Node node) const = 0;
  /// OnElement::wall.
  [[nodiscard]] virtual std::array<double, 2> wall(Node /*node*/) const { return {}; }

 protected:
  explicit ElementMesh(int degree) : rule_(degree) {}
  ElementMesh(const ElementMesh&) = default;
  ElementMesh& operator=(const ElementMesh&) = default;

  GaussLobatto rule_;
};

}  // namespace ferrel::spectral_element::detail
