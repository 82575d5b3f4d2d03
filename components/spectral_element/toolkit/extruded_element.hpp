#pragma once

#include "components/spectral_element/toolkit/extruded_tables.hpp"
#include "components/spectral_element/toolkit/on_element.hpp"

namespace ferrel::spectral_element {

/// A kernel's view of an element of an ExtrudedSpace. What it inherits works along a level; it adds the columns, their
/// heights [m], and the operators that allow for the levels' slope.
template <class Real, int Degree, class Launched>
class ExtrudedElement : public OnElement<Real, Degree, Launched> {
  using Base = OnElement<Real, Degree, Launched>;

 public:
  using Team = typename Base::Team;
  using Value = typename Base::Value;
  using Vector = typename Base::Vector;

  FERREL_FUNCTION ExtrudedElement(const Launched& launched, const ExtrudedTables<Real, Degree>& tables)
      : Base(launched, tables),
        tables_(tables),
        top_(flat_height(0)),
        shrinkage_(this->load(tables.terrain) / (top_ - flat_height(tables.column.layers))),
        shrinkage_slope_(this->gradient(shrinkage_)) {}

  /// The rows `first`, `first + step`, ... of an element array.
  template <class T>
  FERREL_FUNCTION Profile<Team, T> profile(const View<T>& array, int first = 0, int step = 1) const {
    return {this->team(), array, this->team().index() * (array.rows / tables_.slots) + first, step};
  }

  /// The operators along each node's own column.
  FERREL_FUNCTION auto column() const { return Column<Thickness>(tables_.column.layers, {*this}); }

  FERREL_FUNCTION Value face_height(int face) const { return flat_height(face) + depth_of(face) * shrinkage_; }
  FERREL_FUNCTION Value centre_height(int k) const { return Real(0.5) * (face_height(k) + face_height(k + 1)); }

  /// The gradient of a level's height.
  FERREL_FUNCTION Vector face_slope(int face) const { return scaled(depth_of(face), shrinkage_slope_); }
  FERREL_FUNCTION Vector centre_slope(int k) const {
    return scaled(Real(0.5) * (depth_of(k) + depth_of(k + 1)), shrinkage_slope_);
  }

  /// The gradient at constant height, at centre `k`. It is exact in the vertical for a quadratic, in the end layers
  /// too.
  template <class Centres>
  FERREL_FUNCTION Vector gradient_at_height(const Centres& c, int k) const {
    const auto vertical = column();
    const int middle = clamp(k, 1, vertical.layers() - 2);
    const Value upper_gap = vertical.spacing(middle);
    const Value lower_gap = vertical.spacing(middle + 1);
    const Value upper = (c(middle - 1) - c(middle)) / upper_gap;
    const Value lower = (c(middle) - c(middle + 1)) / lower_gap;
    const Value offset = k < middle ? upper_gap : k == middle ? -upper_gap : -upper_gap - Real(2) * lower_gap;
    const Value upward = upper + (upper - lower) * offset / (upper_gap + lower_gap);
    const Vector along = this->gradient(Value(c(k)));
    const Vector slope = centre_slope(k);
    return {along.east - upward * slope.east, along.north - upward * slope.north};
  }

  /// The upward flux through a sloping face, for each unit of horizontal area, of a vector given on that face.
  FERREL_FUNCTION Value flux_through(int face, const Vector& horizontal, const Value& upward) const {
    const Vector slope = face_slope(face);
    return upward - (horizontal.east * slope.east + horizontal.north * slope.north);
  }

  /// The divergence in three dimensions at centre `k`, from the vector's horizontal part there and a profile of its
  /// `flux_through` the faces. Its integral over a volume is exactly what leaves through the boundary.
  template <class Faces, detail::Form form = detail::Form::strong>
  FERREL_FUNCTION Value volume_divergence(const Vector& horizontal, const Faces& through, int k,
                                          detail::InForm<form> in = {}) const {
    const Value thickness = column().thickness(k);
    return (this->divergence(scaled(thickness, horizontal), in) + (through(k) - through(k + 1))) / thickness;
  }

 private:
  struct Thickness {
    const ExtrudedElement& element;
    FERREL_FUNCTION Value operator()(int k) const {
      return element.level(detail::column_row::thickness, k) * (Real(1) - element.shrinkage_);
    }
  };

  template <class Factor>
  FERREL_FUNCTION static Vector scaled(const Factor& factor, const Vector& v) {
    return {factor * v.east, factor * v.north};
  }
  FERREL_FUNCTION Real level(int row, int k) const { return this->team().read(tables_.column.levels, row, k); }
  FERREL_FUNCTION Real flat_height(int face) const { return level(detail::column_row::face_height, face); }
  FERREL_FUNCTION Real depth_of(int face) const { return top_ - flat_height(face); }

  const ExtrudedTables<Real, Degree>& tables_;
  Real top_;
  Value shrinkage_;  ///< The part of the column that the terrain takes.
  Vector shrinkage_slope_;
};

}  // namespace ferrel::spectral_element
