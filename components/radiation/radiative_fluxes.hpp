#pragma once

#include "framework/component/component.hpp"

namespace ferrel::detail {

/// What the radiation role exports, from four fluxes. A scheme fills them, then calls `run`.
template <class Real>
class RadiativeFluxes {
 public:
  /// Scratch on the faces [W m-2].
  Field<Real> longwave_up;
  Field<Real> longwave_down;
  Field<Real> shortwave_up;
  Field<Real> shortwave_down;

  void declare(Declarations& d);
  /// Sets each layer's heating, the fluxes at the top and the surface, and the energy budget's terms.
  void run(const Step& step) const;

 private:
  Field<Real> heating_;
  Field<Real> net_top_;
  Field<Real> net_surface_;
  Field<Real> top_longwave_up_;
  Field<Real> top_shortwave_up_;
  Field<Real> top_shortwave_down_;
  Field<Real> surface_longwave_up_;
  Field<Real> surface_longwave_down_;
  Field<Real> surface_shortwave_up_;
  Field<Real> surface_shortwave_down_;
};

}  // namespace ferrel::detail
