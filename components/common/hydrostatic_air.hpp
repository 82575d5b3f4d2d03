#pragma once

#include <vector>

#include "components/common/digital_filter.hpp"
#include "components/common/hybrid_levels.hpp"
#include "components/common/vertical.hpp"
#include "framework/component/component.hpp"
#include "framework/field/reduction.hpp"

// What the hydrostatic cores share.
namespace ferrel::detail {

/// Vertical::table.
[[nodiscard]] std::vector<double> vertical_table(const HybridLevels& levels,
                                                 const ReferenceAtmosphere<double>& reference, double sponge_viscosity);

/// The fields on the model's columns that a solver starts from and ends with.
template <class Real>
struct ColumnState {
  Field<Real> eastward_wind, northward_wind, temperature, omega, surface_geopotential;
  Field<Real> surface_anomaly;       ///< Dry surface pressure less the planet's reference [Pa].
  std::vector<Field<Real>> tracers;  ///< Mixing ratios; when moist, vapour is the first.
};

/// The fields of the `dynamics` role. A solver steps the `columns()`; this derives masses, pressures and heights from
/// them, and restores the energy that the steps lost.
template <class Real>
class HydrostaticAir {
 public:
  void declare(Declarations& d);
  void initialize(const Step& step, Vertical<Real> vertical);
  /// Sets all fields to the experiment's initial state, and begins the solver on it. The solver's steps are as for
  /// `after_steps`.
  void cold_start(const Step& step, const FilterSteps& solver) const;

  /// These enclose a run's steps, which must leave the temperature as a departure from `Layers::temperature`.
  void before_steps(const Step& step) const { measure_energy(step, false); }
  void after_steps(const Step& step) const;

  const ColumnState<Real>& columns() const { return columns_; }
  /// Whether vapour is carried.
  bool is_moist() const { return moist_; }

 private:
  void filter(const Step& step, const FilterSteps& solver) const;
  /// Derives the other fields from the `columns()`.
  void diagnose(const Step& step) const;
  void measure_energy(const Step& step, bool after) const;
  void diagnose_mass(const Step& step) const;
  void diagnose_pressure_and_height(const Step& step) const;

  bool moist_ = false;
  Vertical<Real> vertical_{};
  ColumnState<Real> columns_;
  Field<Real> humidity_, dry_air_mass_, pressure_, face_pressure_, surface_pressure_, height_, face_height_;

  Field<const double> area_;
  Field<double> energy_, heat_capacity_, fixer_flux_;
  Reduction lost_energy_, total_heat_capacity_;
};

}  // namespace ferrel::detail
