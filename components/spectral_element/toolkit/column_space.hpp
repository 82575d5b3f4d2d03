#pragma once

#include <vector>

#include "components/spectral_element/toolkit/column_tables.hpp"
#include "framework/field/field.hpp"
#include "framework/grid/axis.hpp"

namespace ferrel::spectral_element {

/// Two or more layers between given heights [m], numbered from the top. docs/toolkit.md is the reference.
template <class Real>
class ColumnSpace {
 public:
  /// Throws InputError unless the heights fall.
  explicit ColumnSpace(std::vector<double> face_heights);
  static ColumnSpace uniform(double top, int layers);

  int layers() const { return static_cast<int>(faces_.size()) - 1; }
  double face_height(int face) const { return faces_.at(face); }
  double centre_height(int k) const { return 0.5 * (faces_.at(k) + faces_.at(k + 1)); }
  /// The centres, as the vertical axis of a box.
  Axis axis() const;

  /// Builds on a device the tables that a kernel takes.
  void initialize(Device& device);
  ColumnTables<Real> tables() const;

 private:
  std::vector<double> faces_;
  Field<const Real> levels_;
};

}  // namespace ferrel::spectral_element
