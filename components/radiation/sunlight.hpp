#pragma once

#include "components/common/planet.hpp"
#include "components/radiation/orbit.hpp"
#include "framework/component/component.hpp"

namespace ferrel::detail {

/// The sun as a radiation scheme sees it, from the planet's orbit and rotation: in each column, one steady beam that
/// brings exactly the energy of the scheme's period, at the energy-weighted mean zenith angle (Cronin 2014).
/// A scheme holds one and passes its calls on; it adds the options `sunlight` and `perihelion`.
template <class Real>
class Sunlight {
 public:
  void declare(Declarations& d);
  void initialize(const Step& step);
  void run(const Step& step) { run(step, step.period()); }
  /// For the first `length` of the step's period.
  void run(const Step& step, Duration length);

  /// One row each, valid after `run`, and both 0 at night.
  const Field<Real>& cos_zenith() const { return cos_zenith_; }
  const Field<Real>& irradiance() const { return irradiance_; }  ///< Normal to the beam [W m-2]

 private:
  enum class Mean { period, day, year, globe };

  void set_constant_beam(const Step& step);

  Mean mean_ = Mean::period;
  Planet planet_;
  Orbit orbit_;
  Field<const double> longitude_;
  Field<const double> latitude_;
  Field<Real> cos_zenith_;
  Field<Real> irradiance_;
};

}  // namespace ferrel::detail
