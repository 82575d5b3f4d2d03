#pragma once

// The pointwise work around the remappings of a component on its own grid. All run over a field's rows and columns.

#include "components/common/thermodynamics.hpp"
#include "framework/device/shapes.hpp"

namespace ferrel::detail {

/// The result may be the values themselves.
template <class Real>
struct ApplyWeight {
  using Shape = Columns;
  static constexpr const char* label = "own_grid.apply_weight";
  View<const Real> values, weight;
  View<Real> result;
  template <class Lanes>
  FERREL_FUNCTION void operator()(Lanes at) const;
};

/// Zero where there is no weight, as before the air has been set.
template <class Real>
struct RemoveWeight {
  using Shape = Columns;
  static constexpr const char* label = "own_grid.remove_weight";
  View<const Real> values, weight;
  View<Real> result;
  template <class Lanes>
  FERREL_FUNCTION void operator()(Lanes at) const;
};

/// Of an amount from 0 to `ceiling`, which is 0 if there is none: a change as the part of the amount that is lost, and
/// the part of the room above it that is filled.
template <class Real>
struct SplitChange {
  using Shape = Columns;
  static constexpr const char* label = "own_grid.split_change";
  View<const Real> amount, change;
  View<Real> lost, filled;
  Real ceiling;
  template <class Lanes>
  FERREL_FUNCTION void operator()(Lanes at) const;
};

/// The inverse of `SplitChange`. The result is the change, or else the amount after it.
template <class Real>
struct JoinChange {
  using Shape = Columns;
  static constexpr const char* label = "own_grid.join_change";
  View<const Real> amount, lost, filled;
  View<Real> result;
  Real ceiling;
  bool gives_change;
  template <class Lanes>
  FERREL_FUNCTION void operator()(Lanes at) const;
};

template <class Real>
struct AirBeforeAndAfter {
  struct Air {
    View<const Real> temperature, vapor, eastward_wind, northward_wind;
  };
  Air before, after;
  View<const Real> surface_geopotential;
  Thermodynamics<double> thermodynamics;
};

/// [J] for each kilogram of dry air.
template <class Real>
struct FindEnergyGain {
  using Shape = Columns;
  static constexpr const char* label = "own_grid.find_energy_gain";
  AirBeforeAndAfter<Real> air;
  View<Real> gain;
  template <class Lanes>
  FERREL_FUNCTION void operator()(Lanes at) const;
};

/// Warms the air by what its new vapour and winds leave of a gain.
template <class Real>
struct SpendEnergyGain {
  using Shape = Columns;
  static constexpr const char* label = "own_grid.spend_energy_gain";
  AirBeforeAndAfter<Real> air;
  View<const Real> gain;
  View<Real> temperature;
  template <class Lanes>
  FERREL_FUNCTION void operator()(Lanes at) const;
};

/// A positive weight for the light that leaves a surface: T^4 of its temperature, or else its albedo.
template <class Real>
struct WeighSurface {
  using Shape = Columns;
  static constexpr const char* label = "own_grid.weigh_surface";
  View<const Real> property;
  View<Real> weight;
  bool is_temperature;
  template <class Lanes>
  FERREL_FUNCTION void operator()(Lanes at) const;
};

template <class Real>
struct TakeFourthRoot {
  using Shape = Columns;
  static constexpr const char* label = "own_grid.take_fourth_root";
  View<const Real> power;
  View<Real> root;
  template <class Lanes>
  FERREL_FUNCTION void operator()(Lanes at) const;
};

/// Replaces an upward flux, and charges the difference to the net downward flux.
template <class Real>
struct ReplaceUpwardFlux {
  using Shape = Columns;
  static constexpr const char* label = "own_grid.replace_upward_flux";
  View<const Real> replacement;
  View<Real> upward, net;
  template <class Lanes>
  FERREL_FUNCTION void operator()(Lanes at) const;
};

}  // namespace ferrel::detail
