#pragma once

#include "components/spectral_element/element_tables.hpp"
#include "components/spectral_element/fast_waves.kernels.hpp"
#include "components/spectral_element/vertical.hpp"
#include "framework/device/shapes.hpp"

namespace ferrel::spectral_element::detail {

/// Each level's rows of Flow::layers.
namespace flow_row {
enum : int { east, north, temperature, count };
}  // namespace flow_row

/// The prognostic variables on elements.
template <class Real>
struct Flow {
  View<Real> layers;   ///< [element][level][flow_row]: wind [m s-1]; temperature less Layers::temperature [K].
  View<Real> surface;  ///< [element]: dry surface pressure less the planet's reference [Pa].
};

/// Gas constants and heat capacities at constant pressure [J kg-1 K-1].
template <class Real>
struct Gases {
  Real dry_gas_constant, vapor_gas_constant, dry_heat_capacity, vapor_heat_capacity;
};

/// What every kernel of the atmosphere knows.
template <class Real>
struct Atmosphere {
  ElementTables<Real, degree> tables;
  Vertical<Real> vertical;
  ReferenceAtmosphere<Real> reference;
  Gases<Real> gases;
  View<const Real> mixing_ratios;  ///< [element][level][tracer], assembled. When moist, vapour is the first tracer.
  int tracers;
  bool moist;
  int parts = 1;  ///< The rows of a launch whose levels are independent; each takes every so many.
};

/// One Runge-Kutta stage of the adiabatic equations: result = start + seconds * tendency(assembled input).
template <class Real>
struct AdiabaticStage {
  using Shape = Teams<nodes>;
  static constexpr const char* label = "adiabatic_stage";
  Atmosphere<Real> air;
  View<const Real> surface_geopotential;  ///< [element], m2 s-2
  Real twice_rotation_rate;               ///< [s-1]
  Real seconds;
  bool first;  ///< The input is the start of the step, and is stored there once assembled.
  bool last;   ///< The mass flux and omega are stored.
  Flow<Real> input, start, result;
  View<Real> mass_flux;  ///< [element][level][xi, eta]: of dry air's weight [Pa m2 s-1]
  View<Real> omega;      ///< [element][level], unassembled [Pa s-1]
  ModesOfFlow<Real> modes = {};

  template <class Team>
  FERREL_FUNCTION void operator()(Team team) const;
};

/// The first half of the viscosity: assembles the flow and takes its Laplacian.
template <class Real>
struct FlowLaplacian {
  using Shape = Teams<nodes>;
  static constexpr const char* label = "flow_laplacian";
  Atmosphere<Real> air;
  Real divergence_weight;  ///< Square root of the ratio of divergent to rotational viscosity.
  Real curvature;          ///< 2 / radius^2, which spares solid-body rotation [m-2].
  Flow<Real> input, assembled;
  View<Real> laplacian;
  ModesOfFlow<Real> modes = {};

  template <class Team>
  FERREL_FUNCTION void operator()(Team team) const;
};

/// The second half: applies hyperviscosity and the sponge, and turns the kinetic energy lost into heat.
template <class Real>
struct Dissipate {
  using Shape = Teams<nodes>;
  static constexpr const char* label = "dissipate";
  Atmosphere<Real> air;
  Real divergence_weight;
  Real curvature;
  Real hyperviscosity;  ///< [m4 s-1]
  Real seconds;
  View<const Real> laplacian;
  Flow<Real> assembled, result;

  template <class Team>
  FERREL_FUNCTION void operator()(Team team) const;
};

}  // namespace ferrel::spectral_element::detail
