#pragma once

#include <cmath>

#include "components/physics/betts_miller.kernels.hpp"
#include "components/physics/moist_air.hpp"
#include "framework/component/component.hpp"

namespace ferrel::detail {

/// The simplified Betts-Miller scheme (Frierson 2007). Up to a surface parcel's level of neutral buoyancy, temperature
/// relaxes towards the parcel's, shifted so that energy is kept, and vapour towards a fixed relative humidity at the
/// parcel's temperature. A column too dry for that only rearranges its water.
template <class Real>
class BettsMiller final : public Component {
 public:
  void declare(Declarations& d) override {
    timescale_ = d.option("timescale", "s").help("Of the relaxation").positive().or_default(7200.0);
    relative_humidity_ = d.option("relative_humidity").help("Of the reference profile").within(0, 1).or_default(0.7);
    air_.declare(d);
    height_ = d.imports<Real>(fields::geopotential_height);
    rain_ = d.owns<Real>(fields::convective_precipitation_flux);
    reference_temperature_ = d.scratch<Real>("reference_temperature", Levels::centres);
    reference_vapor_ = d.scratch<Real>("reference_vapor", Levels::centres);
  }

  void run(const Step& step) override {
    step.device().launch(step.columns(), Convect<Real>{.air = air_.views(),
                                                       .height = height_,
                                                       .reference_temperature = reference_temperature_,
                                                       .reference_vapor = reference_vapor_,
                                                       .convective_rain = rain_,
                                                       .relative_humidity = Real(relative_humidity_),
                                                       .relaxed = Real(-std::expm1(-step.seconds() / timescale_)),
                                                       .seconds = Real(step.seconds())});
  }

 private:
  double timescale_ = 0;
  double relative_humidity_ = 0;
  MoistAirFields<Real> air_;
  Field<const Real> height_;
  Field<Real> rain_;
  Field<Real> reference_temperature_;
  Field<Real> reference_vapor_;
};

}  // namespace ferrel::detail
