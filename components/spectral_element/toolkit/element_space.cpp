#include "components/spectral_element/toolkit/element_space.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include "components/spectral_element/host_tables.hpp"
#include "components/spectral_element/toolkit/element_space.kernels.hpp"
#include "components/spectral_element/toolkit/space_layout.hpp"
#include "framework/grid/place.hpp"

namespace ferrel::spectral_element {
namespace detail {
namespace {

/// Empty if an array may have so many rows. Offsets within one are 32-bit integers. All ranks come to one verdict.
std::string fault_of_rows(const SpaceLayout& layout, int rows) {
  const double most = std::floor(std::numeric_limits<int>::max() / layout.most_slots /
                                 static_cast<double>(padded(layout.mesh->nodes_per_element())));
  if (rows >= 1 && rows <= most) return "";
  return fmt::format("needs an element array of {} rows, but on this grid one may have from 1 to {:.0f}.{}", rows, most,
                     rows < 1 ? "" : " Use a coarser grid, fewer levels or more ranks.");
}

Shape array_shape(const SpaceLayout& layout, int rows) {
  return {Index{layout.plan.slots()} * rows, layout.mesh->nodes_per_element()};
}

/// Of all but the halo's.
template <class Real>
std::size_t table_bytes(const SpaceLayout& layout) {
  const std::size_t each_node = (metric_row::count + (layout.has_walls ? 2 : 0)) * sizeof(Real) +
                                (link_row::count + 1) * sizeof(int) + sizeof(double);
  return (each_node * padded(layout.mesh->nodes_per_element()) + sizeof(double)) * layout.part.elements() +
         2 * sizeof(int) * layout.part.columns().size();
}

Point point_of(const SpaceLayout& layout, Node node) {
  const auto [x, y] = layout.mesh->position(node);
  return {x, y};
}

}  // namespace

template <class Real>
SpaceOfAnyDegree<Real>::SpaceOfAnyDegree(std::shared_ptr<const SpaceLayout> layout)
    : elements_(layout->plan.elements()), slots_(layout->plan.slots()), layout_(std::move(layout)) {}

template <class Real>
std::shared_ptr<const Grid> SpaceOfAnyDegree<Real>::grid() const {
  return layout_->grid;
}

template <class Real>
BoxGrid SpaceOfAnyDegree<Real>::box(Axis vertical) const {
  if (layout_->axes.empty()) throw RunError("A sphere is no box. Return its grid() from make_grid.");
  if (vertical.values.empty()) throw RunError("A box's vertical axis has no values. Give a single layer one.");
  return {std::move(vertical), layout_->axes, layout_->grid->space};
}

template <class Real>
double SpaceOfAnyDegree<Real>::spacing() const {
  return layout_->spacing;
}

template <class Real>
int SpaceOfAnyDegree<Real>::most_halo_rows() const {
  return std::accumulate(largest_.begin(), largest_.end(), 0);
}

template <class Real>
void SpaceOfAnyDegree<Real>::add_array(int rows) {
  largest_.front() = std::max(largest_.front(), rows);
  std::ranges::sort(largest_);
}

template <class Real>
Field<Real> SpaceOfAnyDegree<Real>::scratch(Declarations& d, std::string_view name, int rows) {
  if (const std::string fault = fault_of_rows(*layout_, rows); !fault.empty()) {
    d.fault("type", fault);
    rows = 1;
  }
  const auto bytes = [&] {
    return most_halo_rows() == 0 ? 0 : table_bytes<Real>(*layout_) + Halo<Real>::bytes(layout_->plan, most_halo_rows());
  };
  const std::size_t counted = bytes();
  add_array(rows);
  d.expects_bytes(bytes() - counted);
  return d.scratch<Real>(name, array_shape(*layout_, rows));
}

template <class Real>
void SpaceOfAnyDegree<Real>::initialize(Device& device) {
  const SpaceLayout& layout = *layout_;
  const ElementMesh& mesh = *layout.mesh;
  const Communicator& ranks = layout.grid->ranks();
  const Index nodes = mesh.nodes_per_element();
  const auto each = [&](Index rows) { return Shape{elements_ * rows, nodes}; };
  reference_ = constant<Real>(device, {reference_row::count(mesh.rule().degree()), nodes}, reference_table(mesh));
  metric_ = constant<Real>(device, each(metric_row::count), metric_table(mesh, layout.part, layout.radius));
  links_ = constant<int>(device, each(link_row::count), link_table(mesh, layout.part));
  if (layout.has_walls) walls_ = constant<Real>(device, each(2), layout.wall_table());

  owners_ = constant<int>(device, {2, layout.grid->columns()}, owner_table(layout.part));
  node_columns_ = constant<int>(device, each(1), layout.node_column_table());
  const std::vector<int> copies = layout.remote_copy_table();
  remote_copies_ = constant<int>(device, {1, std::ssize(copies)}, copies);
  halo_.emplace(device, ranks, layout.plan, std::max(most_halo_rows(), 1));

  Space elements{"elements", mesh.elements(), std::vector<Index>(elements_), ranks};
  std::iota(elements.global_index.begin(), elements.global_index.end(), layout.part.first_element());
  element_sums_ =
      Field<double>(AnyField(ValueType::f64, {1, elements_}, std::make_shared<const Space>(std::move(elements))));
  element_sums_.allocate(device);
  areas_ = constant<double>(device, each(1), layout.area_table());
  reduction_ = Reduction(device);
}

template <class Real>
Device& SpaceOfAnyDegree<Real>::device() const {
  if (!halo_) throw RunError("An element space was used without its tables. Call its initialize first.");
  return reference_.device();
}

template <class Real>
const Halo<Real>& SpaceOfAnyDegree<Real>::halo() const {
  device();
  return *halo_;
}

template <class Real>
Field<Real> SpaceOfAnyDegree<Real>::allocate(int rows) {
  if (const std::string fault = fault_of_rows(*layout_, rows); !fault.empty()) throw InputError("A space " + fault);
  Device& on = device();
  if (rows > largest_.front()) {
    add_array(rows);
    on.synchronize();
    halo_.emplace(on, layout_->grid->ranks(), layout_->plan, most_halo_rows());
  }
  return zeros<Real>(on, array_shape(*layout_, rows));
}

template <class Real>
int SpaceOfAnyDegree<Real>::rows_of(const AnyField& array) const {
  const Shape shape = array.shape();
  const auto rows = static_cast<int>(shape.rows / std::max(slots_, 1));
  if (shape == array_shape(*layout_, rows) && !array.space()) return rows;
  throw RunError(fmt::format("A field of {} x {} is no element array of this space. Make one with scratch or allocate.",
                             shape.rows, shape.columns));
}

/// A rank without elements cannot tell.
template <class Real>
void SpaceOfAnyDegree<Real>::check_row(const AnyField& array, Index row) const {
  if (const int rows = rows_of(array); slots_ > 0 && (row < 0 || row >= rows)) {
    throw RunError(fmt::format("Row {} was asked of an element array whose rows are 0 to {}.", row, rows - 1));
  }
}

template <class Real>
void SpaceOfAnyDegree<Real>::check_columns(const AnyField& columns) const {
  if (columns.shape().columns == layout_->grid->columns()) return;
  throw RunError(fmt::format("A field of {} columns was given to a space that has {} on this rank.",
                             columns.shape().columns, layout_->grid->columns()));
}

template <class Real>
void SpaceOfAnyDegree<Real>::check(const ColumnRows& field, const AnyField& array) const {
  check_columns(field.columns);
  if (field.step == 0) throw RunError("The rows of a field of columns cannot lie a step of 0 apart.");
  check_row(array, field.first);
  check_row(array, field.first + (field.columns.shape().rows - 1) * field.step);
}

template <class Real>
void SpaceOfAnyDegree<Real>::sample(const Field<Real>& array, const Function& function) const {
  const int rows = rows_of(array);
  std::vector<double> values(array.shape().size());
  layout_->for_each_node(true, [&](Node node, Place at) {
    const Point point = point_of(*layout_, node);
    for (int row = 0; row < rows; ++row) {
      values[(Index{at.slot} * rows + row) * array.shape().columns + at.node] = function(point, row);
    }
  });
  upload(array, std::span<const double>(values));
}

template <class Real>
void SpaceOfAnyDegree<Real>::sample_columns(const AnyField& columns, const Function& function) const {
  check_columns(columns);
  const Shape shape = columns.shape();
  std::vector<double> values(shape.size());
  for (Index column = 0; column < shape.columns; ++column) {
    const Point point = point_of(*layout_, layout_->part.columns()[column]);
    for (int row = 0; row < shape.rows; ++row) values[row * shape.columns + column] = function(point, row);
  }
  upload(columns, std::span<const double>(values));
}

template <class Real>
void SpaceOfAnyDegree<Real>::to_elements(std::span<const ColumnRows> fields, const Field<Real>& array) const {
  const int rows = rows_of(array);
  for (const ColumnRows& field : fields) {
    check(field, array);
    device().launch(
        {elements_ * array.shape().stride() / lane_count},
        SpreadColumns<Real>{node_columns_, field.columns.view<const Real>(), {rows, field.first, field.step}, array});
  }
  halo().exchange({array}, [](const Selection&) {});
  for (const ColumnRows& field : fields) {
    device().launch({remote_copies_.shape().columns / 4, static_cast<int>(field.columns.shape().rows)},
                    CopyFromOwners<Real>{remote_copies_, {rows, field.first, field.step}, array});
  }
}

template <class Real>
void SpaceOfAnyDegree<Real>::to_columns(const Field<const Real>& array, std::span<const ColumnRows> fields) const {
  for (const ColumnRows& field : fields) {
    check(field, array);
    device().launch(
        {layout_->grid->columns()},
        CollectColumns<Real>{owners_, array, {rows_of(array), field.first, field.step}, field.columns.view<Real>()});
  }
}

template <class Real>
const Reduction& SpaceOfAnyDegree<Real>::integral(const Field<const Real>& array, int row) const {
  check_row(array, row);
  device().launch({elements_}, SumElements<Real>{areas_, array, layout_->mesh->nodes_per_element(), rows_of(array), row,
                                                 element_sums_});
  reduction_.sum(element_sums_);
  return reduction_;
}

template <class Real>
std::vector<double> SpaceOfAnyDegree<Real>::interpolate(const Field<const Real>& array, int row,
                                                        std::span<const Point> points) const {
  check_row(array, row);
  const ElementMesh& mesh = *layout_->mesh;
  const GaussLobatto& rule = mesh.rule();
  const int side = rule.degree() + 1;
  const std::vector<Real> values = to_host(array, CopyFor::output);

  // One rank holds each point and the others add zeros, so a sum of the bits hands it to all unchanged.
  std::vector<std::uint64_t> bits(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    const auto [x, y] = points[i];
    if (!std::isfinite(x) || !std::isfinite(y)) {
      throw InputError(fmt::format("Point {} is ({}, {}). Interpolation needs finite coordinates.", i, x, y));
    }
    if (layout_->axes.empty() && std::abs(y) > ferrel::detail::greatest_latitude) {
      throw InputError(fmt::format("Point {} has a latitude of {}. Give angles in radians.", i, y));
    }
    const Location at = mesh.locate(x, y);
    if (!layout_->part.holds(at.element)) continue;
    const Real* nodes = &values[(Index{layout_->part.slot(at.element)} * rows_of(array) + row) * side * side];
    double sum = 0;
    for (int node = 0; node < side * side; ++node) {
      sum += rule.basis(node % side, at.xi) * rule.basis(node / side, at.eta) * static_cast<double>(nodes[node]);
    }
    bits[i] = std::bit_cast<std::uint64_t>(sum);
  }
  layout_->grid->ranks().sum(bits);
  std::vector<double> result(bits.size());
  std::ranges::transform(bits, result.begin(), [](std::uint64_t word) { return std::bit_cast<double>(word); });
  return result;
}

template class SpaceOfAnyDegree<float>;
template class SpaceOfAnyDegree<double>;

}  // namespace detail

template <class Real, int Degree>
void ElementSpace<Real, Degree>::dss(const Field<Real>& array, const Field<Real>& result) const {
  const int rows = this->rows_of(array);
  if (this->rows_of(result) != rows || (rows > 0 && array.view().data == result.view().data)) {
    throw RunError("DSS writes to another element array than it reads, with as many rows.");
  }
  this->halo().exchange({array}, [](const detail::Selection&) {});
  this->device().launch(elements(), detail::Dss<Real, Degree>{tables(), rows, array, result});
}

template class ElementSpace<float, 2>;
template class ElementSpace<double, 2>;
template class ElementSpace<float, 3>;
template class ElementSpace<double, 3>;
template class ElementSpace<float, 4>;
template class ElementSpace<double, 4>;
template class ElementSpace<float, 5>;
template class ElementSpace<double, 5>;
template class ElementSpace<float, 6>;
template class ElementSpace<double, 6>;
template class ElementSpace<float, 7>;
template class ElementSpace<double, 7>;

}  // namespace ferrel::spectral_element
