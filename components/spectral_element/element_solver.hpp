#pragma once

#include "components/common/hydrostatic_air.hpp"
#include "components/common/planet.hpp"
#include "components/spectral_element/halo.hpp"
#include "components/spectral_element/pacing.hpp"
#include "components/spectral_element/partition.hpp"
#include "components/spectral_element/primitive_equations.kernels.hpp"
#include "components/spectral_element/transport.hpp"
#include "framework/component/component.hpp"

namespace ferrel::spectral_element::detail {

using ferrel::detail::ColumnState;

/// Steps the equations on a rank's elements. All its arrays are scratch or constants.
template <class Real>
class ElementSolver {
 public:
  struct Settings {
    double reference_temperature;  ///< [K]
    Stability stability;
    int tracers;
    bool moist;
    std::optional<LongSteps> long_steps = {};
  };

  ElementSolver(Declarations& d, const CubedSphere& sphere, const Partition& part, const Settings& settings);
  void initialize(const Step& step);

  /// Advances by the step's period. It leaves in `temperature` the departures from Layers::temperature.
  void advance(const Step& step, const ColumnState<Real>& columns) {
    advance(step, columns, step.service<Planet>(), step.seconds());
  }
  /// The same by `period` [s], on a planet that may turn otherwise.
  void advance(const Step& step, const ColumnState<Real>& columns, const Planet& planet, double period);

  const Vertical<Real>& vertical() const { return air_.vertical; }

 private:
  struct FlowFields {
    Field<Real> layers, surface;
    Flow<Real> view() const { return {layers, surface}; }
  };

  int most_halo_rows(int levels) const;
  Atmosphere<Real> air_on(const Selection& some) const;
  Teams<nodes> in_parts(Teams<nodes> teams) const { return {teams.count, air_.parts}; }
  Transport<Real> transport(const Selection& some) const;
  void load(Device& device, const ColumnState<Real>& columns) const;
  void step_adiabatically(Device& device, const Planet& planet, const Pace& pace);
  ModesOfFlow<Real> modes_of_flow(const Slowing& slowing, bool corrected) const;
  void slow_fast_waves(Device& device, const Planet& planet, const Slowing& slowing);
  void advect_tracers(Device& device, const Pace& pace) const;
  void dissipate(Device& device, const Planet& planet, const Pace& pace, bool last) const;
  void store(const Step& step, const ColumnState<Real>& columns) const;

  const CubedSphere& sphere_;
  const Partition& part_;
  Settings settings_;
  HaloPlan plan_;
  std::optional<Halo<Real>> halo_;
  HaloRecord* record_ = nullptr;
  Teams<nodes> elements_;
  Atmosphere<Real> air_{};

  Field<const Real> reference_, metric_, vertical_, mode_table_;
  Field<const int> links_, owners_;
  FlowFields flow_;  ///< The latest values, unassembled, with their halos filled.
  FlowFields spare_, assembled_;
  Field<Real> surface_geopotential_, omega_, mass_flux_, element_inflow_, inflow_;
  Field<Real> amounts_, mixing_ratios_, tracer_work_[2];
  Field<Real> modal_change_, modal_sum_, spare_modal_sum_;
};

}  // namespace ferrel::spectral_element::detail
