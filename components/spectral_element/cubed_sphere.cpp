#include "components/spectral_element/cubed_sphere.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>
#include <stdexcept>

namespace ferrel::spectral_element::detail {
namespace {

constexpr double pi = std::numbers::pi;
using Axis = std::array<int, 3>;
using Vector = std::array<double, 3>;

/// A right-handed frame for each face. In this order the curves of the first five faces join end to end.
struct Face {
  Axis xi, eta, normal;
};
constexpr std::array<Face, 6> faces{{{{0, -1, 0}, {-1, 0, 0}, {0, 0, -1}},
                                     {{0, 1, 0}, {0, 0, 1}, {1, 0, 0}},
                                     {{-1, 0, 0}, {0, 0, 1}, {0, 1, 0}},
                                     {{0, -1, 0}, {0, 0, 1}, {-1, 0, 0}},
                                     {{1, 0, 0}, {0, 0, 1}, {0, -1, 0}},
                                     {{0, 1, 0}, {-1, 0, 0}, {0, 0, 1}}}};

template <class A, class B>
auto dot(const A& a, const B& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

struct Square {
  int i, j;
};

/// Appends the squares of a face that lie in a block, in the order of the Hilbert curve that fills it. The block has
/// `side` squares, a power of two, from `corner` along `u` and along `v`; the curve ends at its far corner along `u`.
void follow_curve(int edge, int side, Square corner, Square u, Square v, std::vector<int>& squares) {
  const auto at = [&](int i, int j) { return Square{corner.i + i * u.i + j * v.i, corner.j + i * u.j + j * v.j}; };
  const Square opposite = at(side - 1, side - 1);
  if (std::min(corner.i, opposite.i) >= edge || std::min(corner.j, opposite.j) >= edge) return;
  if (side == 1) return squares.push_back(corner.i + edge * corner.j);
  const int half = side / 2;
  follow_curve(edge, half, corner, v, u, squares);
  follow_curve(edge, half, at(0, half), u, v, squares);
  follow_curve(edge, half, at(half, half), u, v, squares);
  follow_curve(edge, half, at(side - 1, half - 1), {-v.i, -v.j}, {-u.i, -u.j}, squares);
}

}  // namespace

CubedSphere::CubedSphere(int elements_per_edge, int degree)
    : ElementMesh(degree), elements_per_edge_(elements_per_edge) {
  if (elements_per_edge < 1) throw std::invalid_argument("a cubed sphere needs at least one element along an edge");
  if (std::pow(elements_per_edge, 2) > std::numeric_limits<int>::max() / 6.0) {
    throw std::invalid_argument("a cubed sphere must have fewer than 2^31 elements");
  }
  const int squares = elements_per_edge * elements_per_edge;
  square_of_position_.reserve(squares);
  follow_curve(elements_per_edge, static_cast<int>(std::bit_ceil(static_cast<unsigned>(elements_per_edge))), {0, 0},
               {1, 0}, {0, 1}, square_of_position_);
  position_of_square_.resize(squares);
  for (int position = 0; position < squares; ++position) position_of_square_[square_of_position_[position]] = position;

  const int lines = elements_per_edge * degree;
  tangents_.assign(lines + 1, 0.0);
  for (int line = 0; 2 * line < lines; ++line) {
    const int square = line / degree;
    const double across = (square + 0.5 * (1.0 + rule_.point(line % degree))) / elements_per_edge;
    tangents_[line] = line == 0 ? -1.0 : std::tan(0.5 * pi * (across - 0.5));
    tangents_[lines - line] = -tangents_[line];
  }

  first_column_of_block_.reserve(elements() / block + 1);
  std::int64_t column = 0;
  for (int element = 0; element <= elements(); ++element) {
    if (element % block == 0) first_column_of_block_.push_back(column);
    if (element < elements()) column += owned_columns(element);
  }

  // The quadrature's error is of order 2 * degree, and beyond this it is lost in rounding.
  if (degree >= 3 && elements_per_edge > 256) return;
  long double face_area = 0.0;
  for (int element = 0; element < squares; ++element) {
    for (int node = 0; node < nodes_per_element(); ++node) face_area += static_cast<long double>(area({element, node}));
  }
  area_correction_ = 4.0 * pi / (6.0 * static_cast<double>(face_area));
}

int CubedSphere::owned_columns(int element) const {
  const int degree = rule_.degree();
  const int edge = elements_per_edge_;
  const int position = element % (edge * edge);
  const int square = square_of_position_[position];
  const int i = square % edge;
  const int j = square / edge;
  const bool inside_face = i > 0 && i < edge - 1 && j > 0 && j < edge - 1;
  const auto is_later = [&](int di, int dj) { return position_of_square_[square + di + edge * dj] > position; };
  // Of the nodes of the side or corner that lies towards (di, dj).
  const auto owns_towards = [&](int di, int dj) {
    if (inside_face) return (di == 0 || is_later(di, 0)) && (dj == 0 || is_later(0, dj)) && is_later(di, dj);
    const auto line = [&](int towards) { return towards > 0 ? degree : 1 + towards; };
    return owns({element, line(di) + (degree + 1) * line(dj)});
  };
  int owned = (degree - 1) * (degree - 1);
  for (const int sign : {-1, 1}) {
    owned += (degree - 1) * (int{owns_towards(sign, 0)} + int{owns_towards(0, sign)});
    owned += int{owns_towards(sign, -1)} + int{owns_towards(sign, 1)};
  }
  return owned;
}

std::int64_t CubedSphere::first_column(int element) const {
  std::int64_t column = first_column_of_block_[element / block];
  for (int earlier = element / block * block; earlier < element; ++earlier) column += owned_columns(earlier);
  return column;
}

int CubedSphere::elements_per_edge_for(double spacing, int degree) {
  // The allowance lets the spacing of a grid, printed to a few digits, choose that grid again.
  const double elements = std::sqrt(4.0 * pi / 6.0) / (spacing * degree) * (1.0 - 1e-4);
  return static_cast<int>(std::clamp(std::ceil(elements), 1.0, 1e9));
}

double CubedSphere::spacing() const { return std::sqrt(4.0 * pi / 6.0) / (elements_per_edge_ * rule_.degree()); }

int CubedSphere::element_at(int face, int i, int j) const {
  return face * elements_per_edge_ * elements_per_edge_ + position_of_square_[i + elements_per_edge_ * j];
}

double CubedSphere::tangent(int lattice_coordinate) const {
  return tangents_[(lattice_coordinate + elements_per_edge_ * rule_.degree()) / 2];
}

CubedSphere::LatticePoint CubedSphere::lattice_point(Node node) const {
  const int degree = rule_.degree();
  const int squares = elements_per_edge_ * elements_per_edge_;
  const int lines = elements_per_edge_ * degree;
  const int square = square_of_position_[node.element % squares];
  const int x = 2 * (square % elements_per_edge_ * degree + node.node % (degree + 1)) - lines;
  const int y = 2 * (square / elements_per_edge_ * degree + node.node / (degree + 1)) - lines;
  const Face& face = faces[node.element / squares];
  LatticePoint point{};
  for (int axis = 0; axis < 3; ++axis) point[axis] = x * face.xi[axis] + y * face.eta[axis] + lines * face.normal[axis];
  return point;
}

Copies CubedSphere::copies(Node node) const {
  const int degree = rule_.degree();
  const int lines = elements_per_edge_ * degree;
  const LatticePoint point = lattice_point(node);
  const auto first_square = [&](int line) { return std::max(line - 1, 0) / degree; };
  const auto last_square = [&](int line) { return std::min(line, lines - 1) / degree; };

  const Node none{elements(), 0};
  Copies found{{none, none, none, none}, 0};
  for (int face = 0; face < 6; ++face) {
    if (dot(point, faces[face].normal) != lines) continue;
    const int x = (dot(point, faces[face].xi) + lines) / 2;
    const int y = (dot(point, faces[face].eta) + lines) / 2;
    for (int j = first_square(y); j <= last_square(y); ++j) {
      for (int i = first_square(x); i <= last_square(x); ++i) {
        found.nodes.at(found.count++) = {element_at(face, i, j), (x - i * degree) + (degree + 1) * (y - j * degree)};
      }
    }
  }
  std::ranges::sort(found.nodes);
  return found;
}

std::int64_t CubedSphere::column(Node node) const {
  const Node owner = copies(node).nodes[0];
  std::int64_t index = first_column(owner.element);
  for (int earlier = 0; earlier < owner.node; ++earlier) index += owns({owner.element, earlier}) ? 1 : 0;
  return index;
}

std::array<Node, 3> CubedSphere::neighbours(Node node) const {
  const int points = rule_.degree() + 1;
  // The element across an edge shares the nodes in the middle of that edge too.
  const auto shares = [&](int middle, int element) {
    const Copies there = copies({node.element, middle});
    return std::any_of(there.nodes.begin(), there.nodes.begin() + there.count,
                       [&](Node copy) { return copy.element == element; });
  };
  const Copies all = copies(node);
  std::array<Node, 3> found{node, node, node};
  auto& [across_xi, across_eta, across_both] = found;
  for (int index = 0; index < all.count; ++index) {
    const Node copy = all.nodes[index];
    if (copy == node) continue;
    if (shares(node.node % points + points, copy.element)) {
      across_xi = copy;
    } else if (shares(1 + node.node / points * points, copy.element)) {
      across_eta = copy;
    } else {
      across_both = copy;
    }
  }
  return found;
}

std::array<double, 3> CubedSphere::point_on_cube(Node node) const {
  const LatticePoint lattice = lattice_point(node);
  return {tangent(lattice[0]), tangent(lattice[1]), tangent(lattice[2])};
}

std::array<double, 2> CubedSphere::position(Node node) const {
  const auto [x, y, z] = point_on_cube(node);
  const double longitude = std::atan2(y, x);
  return {longitude < 0.0 ? longitude + 2.0 * pi : longitude, std::atan2(z, std::hypot(x, y))};
}

NodeGeometry CubedSphere::geometry(Node node) const {
  const Vector on_cube = point_on_cube(node);
  const double distance = std::sqrt(dot(on_cube, on_cube));
  const auto [longitude, latitude] = position(node);
  const Vector east{-std::sin(longitude), std::cos(longitude), 0.0};
  const Vector north{-std::sin(latitude) * std::cos(longitude), -std::sin(latitude) * std::sin(longitude),
                     std::cos(latitude)};

  // A step along xi moves the point on the cube along the face's axis; its image on the sphere is the part of that
  // motion normal to the radius.
  const double half_angle = 0.25 * pi / elements_per_edge_;
  const auto along = [&](const Axis& axis) {
    const double stretch = half_angle * (1.0 + std::pow(dot(on_cube, axis), 2)) / distance;
    return std::array{stretch * dot(east, axis), stretch * dot(north, axis)};
  };
  const Face& face = faces[node.element / (elements_per_edge_ * elements_per_edge_)];
  const auto along_xi = along(face.xi);
  const auto along_eta = along(face.eta);
  const double jacobian = along_xi[0] * along_eta[1] - along_xi[1] * along_eta[0];
  return {longitude,
          latitude,
          jacobian,
          {along_eta[1] / jacobian, -along_eta[0] / jacobian},
          {-along_xi[1] / jacobian, along_xi[0] / jacobian}};
}

double CubedSphere::area(Node node) const {
  const int points = rule_.degree() + 1;
  // The Jacobian of `geometry`, in closed form. One of the three coordinates is 1 or -1, and gives the factor 2.
  const auto [x, y, z] = point_on_cube(node);
  const double half_angle = 0.25 * pi / elements_per_edge_, squared_distance = x * x + y * y + z * z;
  const double jacobian = half_angle * half_angle * (1.0 + x * x) * (1.0 + y * y) * (1.0 + z * z) /
                          (2.0 * squared_distance * std::sqrt(squared_distance));
  return area_correction_ * jacobian * rule_.weight(node.node % points) * rule_.weight(node.node / points);
}

Location CubedSphere::locate(double longitude, double latitude) const {
  const Vector point{std::cos(latitude) * std::cos(longitude), std::cos(latitude) * std::sin(longitude),
                     std::sin(latitude)};
  const auto* face = std::ranges::max_element(faces, {}, [&](const Face& f) { return dot(point, f.normal); });
  const auto in_elements = [&](const Axis& axis) {
    return (std::atan2(dot(point, axis), dot(point, face->normal)) / (0.5 * pi) + 0.5) * elements_per_edge_;
  };
  const double x = in_elements(face->xi);
  const double y = in_elements(face->eta);
  const int i = std::clamp(static_cast<int>(x), 0, elements_per_edge_ - 1);
  const int j = std::clamp(static_cast<int>(y), 0, elements_per_edge_ - 1);
  return {element_at(static_cast<int>(face - faces.data()), i, j), std::clamp(2.0 * (x - i) - 1.0, -1.0, 1.0),
          std::clamp(2.0 * (y - j) - 1.0, -1.0, 1.0)};
}

}  // namespace ferrel::spectral_element::detail
