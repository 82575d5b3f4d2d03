#pragma once

#include <optional>

#include "components/spectral/core/leapfrog.kernels.hpp"
#include "components/spectral/core/stability.hpp"
#include "components/spectral/core/tendencies.kernels.hpp"
#include "components/spectral/core/transport.hpp"
#include "components/spectral/sphere/spherical_transform.hpp"

namespace ferrel::spectral::detail {

/// Steps the equations by the transform method. It remembers the surface pressure's coefficients, and the rates of the
/// last step.
template <class Real>
class SpectralSolver {
 public:
  struct Settings {
    double reference_temperature;  ///< [K]
    Stability stability;
    bool moist;
  };

  SpectralSolver(Declarations& d, const Sphere& sphere, const ColumnState<Real>& columns, const Settings& settings);
  void initialize(const Step& step);
  /// Takes a state with no past from the columns, and leaves its truncation there. Backward, the planet turns the other
  /// way.
  void begin(const Step& step, ferrel::detail::TimeArrow arrow);
  /// By `period` [s]. Leaves the temperature as a departure.
  void advance(const Step& step, double period) const;

  Vertical<Real> vertical() const { return {vertical_, levels_}; }

 private:
  using Transform = SphericalTransform<Real>;
  struct FlowFields {
    Field<Real> vorticity, divergence, temperature, surface;
    FlowViews<Real> view() const { return {vorticity, divergence, temperature, surface}; }
  };
  struct VectorFields {
    Field<Real> east, north;
  };

  int most_fields() const { return 7 * levels_ + 3; }
  Field<Real> humidity() const { return settings_.moist ? columns_.tracers.front() : Field<Real>(); }
  void set_rotation(const Step& step, double rate);
  void load(const Step& step) const;
  void store(const Step& step) const;
  void find_fastest_winds(Device& device) const;
  void evaluate_flow() const;
  void find_tendencies(const Step& step) const;
  void leap(const Step& step, double seconds) const;

  const Sphere& sphere_;
  const ColumnState<Real>& columns_;
  Settings settings_;
  int levels_;
  Rings rings_;
  std::optional<Transport<Real>> transport_;
  std::optional<Transform> transform_;
  Field<const Real> vertical_, degrees_, waves_, coriolis_;

  FlowFields state_, rate_, tendency_;
  Field<Real> has_rate_, bernoulli_, damped_vorticity_, damped_divergence_;

  // On the grid.
  Field<Real> vorticity_, divergence_;
  VectorFields anomaly_gradient_, temperature_gradient_, vapor_gradient_;
  Field<Real> fastest_on_own_rings_, fastest_on_rings_, fastest_;
};

}  // namespace ferrel::spectral::detail
