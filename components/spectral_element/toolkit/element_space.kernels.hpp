#pragma once

#include "components/spectral_element/toolkit/space_tables.hpp"

// What an ElementSpace does to whole arrays. All but DSS serve every degree.
namespace ferrel::spectral_element::detail {

/// Row k of a field of columns is row `first + k * step` of the `rows` in each slot of an element array.
struct RowsInSlot {
  int rows, first, step;
};

/// A team takes sixteen nodes of an element.
template <class Real>
struct SpreadColumns {
  using Shape = Teams<>;
  static constexpr const char* label = "spread_columns";
  View<const int> node_columns;  ///< [element][node]: its local column, or any if another rank owns that.
  View<const Real> columns;
  RowsInSlot place;
  View<Real> array;

  template <class Team>
  FERREL_FUNCTION void operator()(Team team) const;
};

/// After an exchange, gives the owner's value to the nodes that could not know it. No source is also a target.
template <class Real>
struct CopyFromOwners {
  using Shape = Items;
  static constexpr const char* label = "copy_from_owners";
  View<const int> copies;  ///< One row. For each item: the target's slot and node, then the owner's.
  RowsInSlot place;
  View<Real> array;

  template <class Lanes>
  FERREL_FUNCTION void operator()(Lanes at) const;
};

template <class Real>
struct CollectColumns {
  using Shape = Columns;
  static constexpr const char* label = "collect_columns";
  View<const int> owners;  ///< [slot, node][column]
  View<const Real> array;
  RowsInSlot place;
  View<Real> columns;
  int parts = 1;  ///< The rows of the launch; each takes every so many of the field's.

  template <class Lanes>
  FERREL_FUNCTION void operator()(Lanes at) const;
};

/// The integral of a row over each element.
template <class Real>
struct SumElements {
  using Shape = Items;
  static constexpr const char* label = "sum_elements";
  View<const double> areas;  ///< [element][node]
  View<const Real> array;
  int nodes, rows, row;
  View<double> sums;

  template <class Lanes>
  FERREL_FUNCTION void operator()(Lanes at) const;
};

template <class Real, int Degree>
struct Dss {
  using Shape = Elements<Degree>;
  static constexpr const char* label = "dss";
  ElementTables<Real, Degree> tables;
  int rows;
  View<const Real> array;
  View<Real> result;
  int parts = 1;  ///< The rows of the launch; each takes every so many of the array's.

  template <class Team>
  FERREL_FUNCTION void operator()(Team team) const;
};

}  // namespace ferrel::spectral_element::detail
