#include "components/spectral_element/sphere_grid.hpp"

#include <utility>
#include <vector>

#include "framework/grid/two_stencils.hpp"

namespace ferrel::spectral_element::detail {
namespace {

std::vector<StencilTerm> bilinear_stencil(const CubedSphere& sphere, double longitude, double latitude) {
  const GaussLobatto& rule = sphere.rule();
  const auto interval = [&](double x) {
    int first = 0;
    while (first + 1 < rule.degree() && rule.point(first + 1) < x) ++first;
    return std::pair{first, (x - rule.point(first)) / (rule.point(first + 1) - rule.point(first))};
  };
  const Location at = sphere.locate(longitude, latitude);
  const auto [i, x] = interval(at.xi);
  const auto [j, y] = interval(at.eta);
  const auto column = [&](int along_xi, int along_eta) {
    return sphere.column({at.element, along_xi + (rule.degree() + 1) * along_eta});
  };
  return {{column(i, j), (1 - x) * (1 - y)},
          {column(i + 1, j), x * (1 - y)},
          {column(i, j + 1), (1 - x) * y},
          {column(i + 1, j + 1), x * y}};
}

/// The polynomial of the element in which the point lies.
std::vector<StencilTerm> element_stencil(const CubedSphere& sphere, double longitude, double latitude) {
  const GaussLobatto& rule = sphere.rule();
  const int points = rule.degree() + 1;
  const Location at = sphere.locate(longitude, latitude);
  std::vector<StencilTerm> terms(sphere.nodes_per_element());
  for (int node = 0; node < points * points; ++node) {
    terms[node] = {sphere.column({at.element, node}),
                   rule.basis(node % points, at.xi) * rule.basis(node / points, at.eta)};
  }
  return terms;
}

}  // namespace

Grid grid_of(const std::shared_ptr<const CubedSphere>& sphere, const Partition& part, double radius,
             const Communicator& ranks) {
  Grid grid;
  Space space{"columns", sphere->columns(), {}, ranks};
  for (const Node owner : part.columns()) {
    const auto [longitude, latitude] = sphere->position(owner);
    space.global_index.push_back(part.first_column() + space.size());
    grid.longitude.push_back(longitude);
    grid.latitude.push_back(latitude);
    grid.area.push_back(radius * radius * sphere->area(owner) * sphere->copies(owner).count);
  }
  grid.space = std::make_shared<const Space>(std::move(space));
  grid.stencil = ferrel::detail::TwoStencils{
      [sphere](double longitude, double latitude) { return bilinear_stencil(*sphere, longitude, latitude); },
      [sphere](double longitude, double latitude) { return element_stencil(*sphere, longitude, latitude); }};
  return grid;
}

}  // namespace ferrel::spectral_element::detail
