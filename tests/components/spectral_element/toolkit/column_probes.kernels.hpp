#pragma once

#include "components/spectral_element/toolkit/extruded_tables.hpp"

namespace ferrel::spectral_element::detail {

template <class Real>
struct SolveInPlace {
  using Shape = Columns;
  static constexpr const char* label = "solve_in_place";
  View<const Real> above, diagonal, below;
  View<Real> right, work;

  template <class Lanes>
  FERREL_FUNCTION void operator()(Lanes at) const;
};

/// With no flux through the ends.
template <class Real>
struct SecondDerivative {
  using Shape = Columns;
  static constexpr const char* label = "second_derivative";
  ColumnTables<Real> tables;
  View<const Real> input;
  View<Real> result;

  template <class Lanes>
  FERREL_FUNCTION void operator()(Lanes at) const;
};

namespace extruded_output {
enum : int { centre_height, gradient, spreading, column_depth, count };
}  // namespace extruded_output

template <class Real, int Degree>
struct ExtrudedOperators {
  using Shape = Elements<Degree>;
  static constexpr const char* label = "extruded_operators";
  ExtrudedTables<Real, Degree> tables;
  View<const Real> input;  ///< For each level: a scalar and an eastward wind at the centre; the upward one at the face.
  View<Real> output;

  template <class Team>
  FERREL_FUNCTION void operator()(Team team) const;
};

}  // namespace ferrel::spectral_element::detail
