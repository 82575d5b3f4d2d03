#include "components/radiation/gray.kernels.hpp"

#include "components/common/thermodynamics.hpp"
#include "framework/device/kernel.hpp"

namespace ferrel::detail {
namespace {

/// A black body's flux [W m-2].
template <class V>
FERREL_FUNCTION V emission(const V& temperature) {
  return Scalar<V>(stefan_boltzmann) * square(square(temperature));
}

}  // namespace

template <class Real>
template <class Lanes>
FERREL_FUNCTION void GrayFluxes<Real>::operator()(Lanes at) const {
  using V = Value<Lanes, Real>;
  const int levels = temperature.rows;
  const V surface_pressure = at.load(face_pressure, levels);
  const V column_depth = at.load(longwave_depth);
  const V sunlight = at.load(irradiance) * max(at.load(cos_zenith), V(0));

  // Downwards. Each layer is isothermal; its emissivity waits in `longwave_up` for the way back.
  V down = 0;
  V depth_above = 0;
  at.store(longwave_down, 0, down);
  at.store(shortwave_down, 0, sunlight);
  for (int level = 0; level < levels; ++level) {
    const V sigma = at.load(face_pressure, level + 1) / surface_pressure;
    const V quartic = square(square(sigma));
    const V depth = column_depth * (linear_fraction * sigma + (1 - linear_fraction) * quartic);
    const V emissivity = -expm1(depth_above - depth);
    down += emissivity * (emission(at.load(temperature, level)) - down);
    at.store(longwave_down, level + 1, down);
    at.store(longwave_up, level, emissivity);
    at.store(shortwave_down, level + 1, sunlight * exp(-shortwave_depth * quartic));
    depth_above = depth;
  }

  // Upwards. Reflected sunlight leaves without being absorbed.
  const V reflected = at.load(albedo) * at.load(shortwave_down, levels);
  V up = emission(at.load(surface_temperature));
  if (!surface_emissivity.empty()) up = down + at.load(surface_emissivity) * (up - down);
  at.store(longwave_up, levels, up);
  at.store(shortwave_up, levels, reflected);
  for (int level = levels - 1; level >= 0; --level) {
    up += at.load(longwave_up, level) * (emission(at.load(temperature, level)) - up);
    at.store(longwave_up, level, up);
    at.store(shortwave_up, level, reflected);
  }
}

}  // namespace ferrel::detail

FERREL_KERNEL(ferrel::detail::GrayFluxes);
