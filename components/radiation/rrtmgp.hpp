#pragma once

#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "components/radiation/between_calls.hpp"
#include "components/radiation/radiative_fluxes.hpp"
#include "components/radiation/rrtmgp_solver.hpp"
#include "components/radiation/sunlight.hpp"
#include "components/radiation/surface_albedo.hpp"
#include "components/radiation/suspended_matter.hpp"

namespace ferrel::detail {

/// Radiation with the optics of RRTMGP (Pincus, Mlawer and Delamere 2019): of gases, and of the clouds and aerosols
/// that other components supply.
///
/// The air above the model's top is one more layer, with the temperature and gases of the top layer, which also takes
/// its heating: so the fluxes at the top are those of space, and energy is kept. A temperature or pressure outside the
/// tables takes the optics of their edge, and is counted.
template <class Real>
class Rrtmgp final : public Component {
 public:
  void declare(Declarations& d) override;
  void declare_dependent(Declarations& d) override;
  void initialize(const Step& step) override;
  void run(const Step& step) override;
  bool runs_between() const override { return between_.follows(); }
  void run_between(const Step& step) override;
  void finalize(const Step& step) override;

 private:
  void declare_air(Declarations& d);
  void declare_clear_sky(Declarations& d);
  void extend_columns(const Step& step) const;
  rrtmgp::Atmosphere<Real> atmosphere(const Step& step) const;
  /// Copies the solver's fluxes to all faces, or to the top and the surface. An empty view is left out.
  void take_fluxes(const Step& step, const std::array<View<Real>, 4>& to) const;
  void export_fluxes(const Step& step) const;

  rrtmgp::Method method_;
  SurfaceAlbedo<Real> albedo_;
  double emissivity_ = 1;
  bool must_fit_tables_ = false;
  bool has_clear_sky_ = false;
  bool is_offered_particles_ = false;
  Log log_;
  Field<const Real> temperature_, pressure_, face_pressure_, mixing_ratio_, ozone_, surface_temperature_;
  std::vector<std::pair<int, Field<const Real>>> well_mixed_;
  Field<Real> values_outside_;
  Field<const Real> surface_emissivity_;

  // With the layer above the top.
  Field<Real> layer_temperature_, level_temperature_, layer_pressure_, level_pressure_;
  Field<Real> longwave_up_, longwave_down_, shortwave_up_, shortwave_down_;

  FourFluxes<Real> clear_ends_;  // at the top and the surface
  Field<Real> clear_top_longwave_up_, clear_top_shortwave_up_;
  Field<Real> clear_surface_longwave_down_, clear_surface_shortwave_up_, clear_surface_shortwave_down_;

  rrtmgp::SuppliedClouds<Real> clouds_;
  rrtmgp::SuppliedAerosols<Real> aerosols_;
  BetweenCalls<Real> between_;
  Sunlight<Real> sunlight_;
  RadiativeFluxes<Real> fluxes_;
  std::optional<rrtmgp::Solver<Real>> solver_;
};

}  // namespace ferrel::detail
