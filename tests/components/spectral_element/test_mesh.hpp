#pragma once

#include <vector>

#include "components/spectral_element/element_tables.hpp"
#include "components/spectral_element/host_tables.hpp"
#include "components/spectral_element/vertical.hpp"
#include "framework/field/field.hpp"

namespace ferrel::spectral_element::detail {

/// A whole sphere on a device, without a model around it.
template <class Real, int Degree>
struct TestMesh {
  static constexpr int nodes = (Degree + 1) * (Degree + 1);

  TestMesh(Device& device, int edge, double radius)
      : device(device),
        sphere(edge, Degree),
        part(sphere, 0, 1),
        reference(constant<Real>(device, {reference_row::count(Degree), nodes}, reference_table(sphere))),
        metric(constant<Real>(device, shape(metric_row::count), metric_table(sphere, part, radius))),
        links(constant<int>(device, shape(link_row::count), link_table(sphere, part))) {}

  Shape shape(int rows) const { return {Index{sphere.elements()} * rows, nodes}; }
  ElementTables<Real, Degree> tables() const { return {reference, metric, links}; }

  /// An element array of `function(node, row)`.
  template <class Function>
  Field<Real> sample(int rows, Function function) const {
    std::vector<double> values;
    for (int element = 0; element < sphere.elements(); ++element) {
      for (int i = 0; i < rows * nodes; ++i) values.push_back(function(Node{element, i % nodes}, i / nodes));
    }
    const Field<Real> field = allocate<Real>(device, shape(rows));
    upload(field, std::span<const double>(values));
    return field;
  }

  /// The integral over the unit sphere of `function(node)`.
  template <class Function>
  double integral(Function function) const {
    long double sum = 0;
    for (int i = 0; i < sphere.elements() * nodes; ++i) {
      const Node node{i / nodes, i % nodes};
      sum += static_cast<long double>(sphere.area(node) * function(node));
    }
    return static_cast<double>(sum);
  }

  /// Looks up (node, row) in a host copy of an element array.
  auto reader(const AnyField& field) const {
    const Index rows = field.shape().rows / sphere.elements();
    return [rows, values = to_host_as_double(field)](Node node, int row) {
      return values[(node.element * rows + row) * nodes + node.node];
    };
  }

  Device& device;
  CubedSphere sphere;
  Partition part;
  Field<const Real> reference, metric;
  Field<const int> links;
};

}  // namespace ferrel::spectral_element::detail
