#include "components/spectral_element/host_tables.hpp"

#include <algorithm>
#include <cmath>

#include "components/spectral_element/element_tables.hpp"
#include "components/spectral_element/halo_plan.hpp"

namespace ferrel::spectral_element::detail {
namespace {

/// How many values assembly adds at a node. On a wall some of them are the same copy.
int terms_at(const ElementMesh& mesh, Node node, const Copies& copies) {
  const int degree = mesh.rule().degree();
  const auto sides = [&](int point) { return point % degree == 0 ? 2 : 1; };
  return copies.count == 3 ? 3 : sides(node.node % (degree + 1)) * sides(node.node / (degree + 1));
}

}  // namespace

std::vector<double> reference_table(const ElementMesh& mesh) {
  const GaussLobatto& rule = mesh.rule();
  const bool is_line = mesh.dimensions() == 1;
  const int points = rule.degree() + 1;
  const int nodes = points * points;
  std::vector<double> table(static_cast<std::size_t>(reference_row::count(rule.degree())) * nodes);
  for (int node = 0; node < nodes; ++node) {
    const int i = node % points;
    const int j = node / points;
    table[reference_row::weight * nodes + node] = is_line ? rule.weight(i) : rule.weight(i) * rule.weight(j);
    for (int shift = 0; shift < points; ++shift) {
      const int row = reference_row::derivative + 2 * shift;
      table[row * nodes + node] = rule.derivative(i, (i + shift) % points);
      table[(row + 1) * nodes + node] = is_line ? 0 : rule.derivative(j, (j + shift) % points);
    }
  }
  return table;
}

std::vector<double> metric_table(const ElementMesh& mesh, const Partition& part, double radius) {
  const std::size_t nodes = mesh.nodes_per_element();
  std::vector<double> table(nodes * metric_row::count * part.elements());
  for (int slot = 0; slot < part.elements(); ++slot) {
    for (int index = 0; index < mesh.nodes_per_element(); ++index) {
      const Node node{part.first_element() + slot, index};
      const NodeGeometry at = mesh.geometry(node);
      const Copies copies = mesh.copies(node);
      const auto set = [&](int row, double value) { table[nodes * (slot * metric_row::count + row) + index] = value; };
      set(metric_row::normal_xi_east, radius * at.jacobian * at.gradient_xi[0]);
      set(metric_row::normal_xi_north, radius * at.jacobian * at.gradient_xi[1]);
      set(metric_row::normal_eta_east, radius * at.jacobian * at.gradient_eta[0]);
      set(metric_row::normal_eta_north, radius * at.jacobian * at.gradient_eta[1]);
      set(metric_row::inverse_jacobian, 1.0 / (radius * radius * at.jacobian));
      set(metric_row::sine_latitude, std::sin(at.latitude));
      set(metric_row::share, 1.0 / terms_at(mesh, node, copies));
      set(metric_row::has_diagonal, copies.count == 3 ? 0.0 : 1.0);
      set(metric_row::ownership, copies.nodes[0] == mesh.original(node) ? copies.count : 0.0);
    }
  }
  return table;
}

std::vector<int> link_table(const ElementMesh& mesh, const Partition& part) {
  const std::size_t nodes = mesh.nodes_per_element();
  std::vector<int> table(nodes * link_row::count * part.elements());
  const HaloPlan plan(mesh, part);
  for (int slot = 0; slot < part.elements(); ++slot) {
    for (int index = 0; index < mesh.nodes_per_element(); ++index) {
      const Node node{part.first_element() + slot, index};
      const auto set = [&](int row, int value) { table[nodes * (slot * link_row::count + row) + index] = value; };
      int row = 0;
      for (const Node neighbour : mesh.neighbours(node)) {
        const Place place = plan.place(neighbour);
        set(row++, place.slot);
        set(row++, place.node);
      }
      set(link_row::column, mesh.owns(mesh.original(node)) ? local_column(mesh, part, node) : 0);
    }
  }
  return table;
}

std::vector<int> owner_table(const Partition& part) {
  std::vector<int> table;
  table.reserve(2 * part.columns().size());
  for (const Node owner : part.columns()) table.push_back(part.slot(owner.element));
  for (const Node owner : part.columns()) table.push_back(owner.node);
  return table;
}

int local_column(const ElementMesh& mesh, const Partition& part, Node node) {
  const Node owner = mesh.copies(node).nodes[0];
  if (!part.holds(owner.element)) return -1;
  return static_cast<int>(std::ranges::lower_bound(part.columns(), owner) - part.columns().begin());
}

}  // namespace ferrel::spectral_element::detail
