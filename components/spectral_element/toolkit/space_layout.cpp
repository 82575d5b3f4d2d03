#include "components/spectral_element/toolkit/space_layout.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>

#include "components/spectral_element/host_tables.hpp"
#include "components/spectral_element/sphere_grid.hpp"
#include "components/spectral_element/toolkit/element_space.hpp"
#include "components/spectral_element/toolkit/flat_mesh.hpp"

namespace ferrel::spectral_element::detail {
namespace {

void check_size(const ElementMesh& mesh, const Communicator& ranks) {
  const double nodes = static_cast<double>(mesh.elements()) * mesh.nodes_per_element();
  if (nodes <= most_nodes_a_rank * ranks.size()) return;
  throw InputError(
      fmt::format("A space of {:.0f} nodes is past the limit of {:.0f} a rank. Use fewer elements, or "
                  "{:.0f} ranks or more.",
                  nodes, most_nodes_a_rank, std::ceil(nodes / most_nodes_a_rank)));
}

}  // namespace

SpaceLayout::SpaceLayout(std::shared_ptr<const ElementMesh> elements, Partition own, double scale,
                         const Communicator& ranks)
    : mesh(std::move(elements)), radius(scale), part(std::move(own)), plan(*mesh, part), most_slots(plan.slots()) {
  ranks.maximum({&most_slots, 1});
}

std::vector<double> SpaceLayout::area_table() const {
  std::vector<double> table;
  for_each_node(false, [&](Node node, Place) { table.push_back(radius * radius * mesh->area(node)); });
  return table;
}

std::vector<double> SpaceLayout::wall_table() const {
  const std::size_t nodes = mesh->nodes_per_element();
  std::vector<double> table(2 * nodes * part.elements());
  for_each_node(false, [&](Node node, Place at) {
    for (const int axis : {0, 1}) table[nodes * (2 * at.slot + axis) + at.node] = mesh->wall(node)[axis];
  });
  return table;
}

std::vector<int> SpaceLayout::node_column_table() const {
  std::vector<int> table;
  for_each_node(false, [&](Node node, Place) { table.push_back(std::max(local_column(*mesh, part, node), 0)); });
  return table;
}

std::vector<int> SpaceLayout::remote_copy_table() const {
  std::vector<int> table;
  if (plan.neighbours().empty()) return table;
  for_each_node(true, [&](Node node, Place at) {
    const Node owner = mesh->copies(node).nodes[0];
    if (owner == node || (part.holds(owner.element) && part.holds(node.element))) return;
    const Place from = plan.place(owner);
    table.insert(table.end(), {at.slot, at.node, from.slot, from.node});
  });
  return table;
}

std::shared_ptr<const SpaceLayout> sphere_layout(int degree, double radius, int elements_per_edge,
                                                 const Communicator& ranks) {
  if (!(radius > 0) || !std::isfinite(radius)) {
    throw InputError(fmt::format("A sphere has a radius of {} m. Give it a positive one.", radius));
  }
  if (elements_per_edge < 1 || elements_per_edge > most_elements_per_edge) {
    throw InputError(fmt::format("A sphere has {} elements along an edge. Give it from 1 to {}.", elements_per_edge,
                                 most_elements_per_edge));
  }
  const auto sphere = std::make_shared<const CubedSphere>(elements_per_edge, degree);
  check_size(*sphere, ranks);
  const auto layout =
      std::make_shared<SpaceLayout>(sphere, Partition(*sphere, ranks.rank(), ranks.size()), radius, ranks);
  layout->grid = std::make_shared<const Grid>(grid_of(sphere, layout->part, radius, ranks));
  layout->spacing = radius * sphere->spacing();
  return layout;
}

std::shared_ptr<const SpaceLayout> flat_layout(int degree, Side x, std::optional<Side> y, const Communicator& ranks) {
  std::shared_ptr<const ElementMesh> mesh;
  if (y) {
    mesh = std::make_shared<const PlaneMesh>(x, *y, degree);
  } else {
    mesh = std::make_shared<const LineMesh>(x, degree);
  }
  check_size(*mesh, ranks);
  const auto layout = std::make_shared<SpaceLayout>(mesh, Partition(*mesh, ranks.rank(), ranks.size()), 1.0, ranks);
  layout->spacing = std::numeric_limits<double>::infinity();
  const auto add_axis = [&](const char* name, Side side) {
    const SideNodes nodes(name, side, degree);
    layout->axes.push_back(nodes.axis());
    layout->spacing = std::min(layout->spacing, 2 * nodes.half_width() / degree);
    layout->has_walls |= side.ends == Ends::walls;
  };
  add_axis("x", x);
  if (y) add_axis("y", *y);

  Space columns{"columns", mesh->columns(), {}, ranks};
  for (const Node owner : layout->part.columns()) columns.global_index.push_back(mesh->column(owner));
  layout->grid = std::make_shared<const Grid>(
      ferrel::detail::grid_of(BoxGrid{{}, layout->axes, std::make_shared<const Space>(std::move(columns))}));
  return layout;
}

}  // namespace ferrel::spectral_element::detail
