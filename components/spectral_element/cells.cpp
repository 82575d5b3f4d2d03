#include "components/spectral_element/cells.hpp"

#include <numbers>

#include "components/spectral_element/sphere_grid.hpp"
#include "components/spectral_element/vertical.hpp"
#include "framework/grid/cube_cells.hpp"

namespace ferrel::spectral_element::detail {
namespace {

int nearest_point(const GaussLobatto& rule, double x) {
  int nearest = 0;
  while (nearest < rule.degree() && 2 * x > rule.point(nearest) + rule.point(nearest + 1)) ++nearest;
  return nearest;
}

}  // namespace

ferrel::detail::Cells cells_of(const std::shared_ptr<const CubedSphere>& sphere) {
  const GaussLobatto& rule = sphere->rule();
  const int elements = sphere->elements_per_edge();
  const auto cube = std::make_shared<ferrel::detail::CubeCells>();
  cube->lines.resize(elements * rule.degree() + 1);
  cube->weights.resize(cube->lines.size());
  for (int element = 0; element < elements; ++element) {
    for (int point = 0; point <= rule.degree(); ++point) {
      const int line = element * rule.degree() + point;
      cube->lines[line] = std::tan(std::numbers::pi / 4 * (2 * element + 1 - elements + rule.point(point)) / elements);
      cube->weights[line] += rule.weight(point);
    }
  }
  cube->column_at = [sphere](ferrel::detail::Place place) {
    const GaussLobatto& points = sphere->rule();
    const Location at = sphere->locate(place.longitude, place.latitude);
    return sphere->column(
        {at.element, nearest_point(points, at.xi) + (points.degree() + 1) * nearest_point(points, at.eta)});
  };
  return {.cube = cube};
}

ferrel::detail::Mesh cubed_sphere_mesh(int elements_per_edge, double radius, const Communicator& ranks) {
  return mesh_of(std::make_shared<const CubedSphere>(elements_per_edge, degree), radius, ranks);
}

ferrel::detail::Mesh mesh_of(const std::shared_ptr<const CubedSphere>& sphere, double radius,
                             const Communicator& ranks) {
  const Partition part(*sphere, ranks.rank(), ranks.size());
  return {std::make_shared<const Grid>(grid_of(sphere, part, radius, ranks)), cells_of(sphere)};
}

}  // namespace ferrel::spectral_element::detail
