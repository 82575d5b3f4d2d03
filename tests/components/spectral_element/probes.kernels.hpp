#pragma once

#include "components/spectral_element/element_tables.hpp"
#include "components/spectral_element/vertical.hpp"
#include "framework/device/shapes.hpp"

namespace ferrel::spectral_element::detail {

namespace probe_input {
enum : int { scalar, east, north, count };
}
namespace probe_output {
enum : int {
  gradient_east,
  gradient_north,
  divergence,
  vorticity,
  laplacian,
  laplacian_east,
  laplacian_north,
  curl_of_gradient,
  count
};
}

/// Applies every operator to a scalar and a vector.
template <class Real, int Degree>
struct ApplyOperators {
  using Shape = Teams<(Degree + 1) * (Degree + 1)>;
  static constexpr const char* label = "apply_operators";
  ElementTables<Real, Degree> tables;
  View<const Real> input;
  View<Real> output;

  template <class Team>
  FERREL_FUNCTION void operator()(Team team) const;
};

/// Assembles the output of ApplyOperators.
template <class Real, int Degree>
struct AssembleProbes {
  using Shape = Teams<(Degree + 1) * (Degree + 1)>;
  static constexpr const char* label = "assemble_probes";
  ElementTables<Real, Degree> tables;
  View<const Real> input;
  View<Real> output;

  template <class Team>
  FERREL_FUNCTION void operator()(Team team) const;
};

/// The flux of one layer whose stream function is a weighted sum of four patterns. It has no discrete divergence.
template <class Real>
struct StreamFlux {
  using Shape = Teams<nodes>;
  static constexpr const char* label = "stream_flux";
  ElementTables<Real, degree> tables;
  View<const Real> patterns;
  Real weights[4];
  View<Real> flux;

  template <class Team>
  FERREL_FUNCTION void operator()(Team team) const;
};

}  // namespace ferrel::spectral_element::detail
