#pragma once

#include "components/spectral_element/element_tables.hpp"
#include "framework/device/shapes.hpp"

namespace ferrel::spectral_element {

/// The `Shape` of a kernel on elements: a team for each element, and a lane for each of its nodes.
template <int Degree>
using Elements = Teams<(Degree + 1) * (Degree + 1)>;

/// What a kernel knows of an ElementSpace. `Element` and `Assembly` take it as their tables.
template <class Real, int Degree>
struct SpaceTables : detail::ElementTables<Real, Degree> {
  View<const Real> walls;  ///< For each element, the two rows of OnElement::wall; empty in a space without walls.
  int slots;               ///< Of an element array: the rank's elements, then its halo.
};

}  // namespace ferrel::spectral_element
