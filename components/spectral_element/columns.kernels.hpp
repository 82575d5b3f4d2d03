#pragma once

#include "components/spectral_element/element_tables.hpp"
#include "components/spectral_element/vertical.hpp"
#include "framework/device/shapes.hpp"

// Between the model's columns, [level][column], and the core's elements.
namespace ferrel::spectral_element::detail {

/// Where one variable lies in an element array of [element][level][variable].
struct Placement {
  int levels;
  int variable = 0;
  int variables = 1;
  int parts = 1;  ///< The rows of a launch whose levels are independent; each takes every so many.
};

/// Gives each column's value to the copy that owns it and nothing to the others, weighted so that the next assembly
/// spreads it to all. No rank then needs another's columns.
template <class Real>
struct ToElements {
  using Shape = Teams<nodes>;
  static constexpr const char* label = "to_elements";
  enum class As { value, temperature_departure, amount };
  ElementTables<Real, degree> tables;
  Vertical<Real> vertical;
  View<const Real> surface_anomaly;  ///< [column]
  As as;
  View<const Real> columns;
  Placement place;
  View<Real> elements;

  template <class Team>
  FERREL_FUNCTION void operator()(Team team) const;
};

}  // namespace ferrel::spectral_element::detail
