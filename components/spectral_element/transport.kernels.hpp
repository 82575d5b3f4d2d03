#pragma once

#include "components/spectral_element/element_tables.hpp"
#include "components/spectral_element/vertical.hpp"
#include "framework/device/shapes.hpp"

namespace ferrel::spectral_element::detail {

/// What every transport kernel knows. Tracer arrays are [element][level][tracer], and a tracer's "amount" is its mixing
/// ratio times the weight of the layer's dry air [Pa].
template <class Real>
struct Carrier {
  ElementTables<Real, degree> tables;
  Vertical<Real> vertical;
  int tracers;
  View<Real> anomaly;        ///< [element]: the surface anomaly at the start of the step, assembled [Pa].
  View<Real> mixing_ratios;  ///< At the start of the step, assembled.
  int parts = 1;             ///< The rows of a launch whose levels are independent; each takes every so many.
};

/// Starts a step: assembles amounts and the surface anomaly into the carrier's.
template <class Real>
struct AssembleTracers {
  using Shape = Teams<nodes>;
  static constexpr const char* label = "assemble_tracers";
  Carrier<Real> carrier;
  View<const Real> amounts;
  View<const Real> anomaly;

  template <class Team>
  FERREL_FUNCTION void operator()(Team team) const;
};

/// One of the three stages of Shu and Osher's (1988) Runge-Kutta scheme, on layers that float with the air.
template <class Real>
struct AdvectTracers {
  using Shape = Teams<nodes>;
  static constexpr const char* label = "advect_tracers";
  Carrier<Real> carrier;
  int stage;
  Real seconds;
  View<const Real> mass_flux;  ///< [element][level][xi, eta]: of dry air's weight, at the step's middle [Pa m2 s-1].
  View<Real> element_inflow;   ///< [element][level]: air gained in the step [Pa]; the first stage writes it.
  View<Real> inflow;           ///< The same, assembled by the second stage.
  View<const Real> input;
  View<Real> result;

  template <class Team>
  FERREL_FUNCTION void operator()(Team team) const;
};

/// Moves amounts from the floated layers back to the hybrid levels, and takes the Laplacian of the mixing ratios.
/// Overwrites the carrier's mixing ratios.
template <class Real>
struct RemapTracers {
  using Shape = Teams<nodes>;
  static constexpr const char* label = "remap_tracers";
  Carrier<Real> carrier;
  View<const Real> inflow;
  View<const Real> input;
  View<Real> result;
  View<Real> laplacian;           ///< May be empty.
  View<Real> final_anomaly = {};  ///< [element]: receives the surface anomaly at the end of the step, unless empty.

  template <class Team>
  FERREL_FUNCTION void operator()(Team team) const;
};

/// Applies hyperviscosity to amounts, in flux form.
template <class Real>
struct DiffuseTracers {
  using Shape = Teams<nodes>;
  static constexpr const char* label = "diffuse_tracers";
  Carrier<Real> carrier;
  Real damping;  ///< Hyperviscosity times the step [m4].
  View<const Real> laplacian;
  View<Real> amounts;

  template <class Team>
  FERREL_FUNCTION void operator()(Team team) const;
};

}  // namespace ferrel::spectral_element::detail
