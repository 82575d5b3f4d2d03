#include "components/common/hydrostatic.kernels.hpp"

#include "framework/device/kernel.hpp"

namespace ferrel::detail {

template <class Real>
template <class Lanes>
FERREL_FUNCTION void Hydrostatic<Real>::operator()(Lanes at) const {
  using V = Value<Lanes, Real>;
  const int levels = temperature.rows;
  V face(top_pressure);
  at.store(face_pressure, 0, face);
  for (int level = 0; level < levels; ++level) {
    const V weight = air.gravity * at.load(dry_air_mass, level) * (1 + at.load(humidity_mixing_ratio, level));
    at.store(pressure, level, face + Real(0.5) * weight);
    face += weight;
    at.store(face_pressure, level + 1, face);
  }
  at.store(surface_pressure, 0, face);

  V below = at.load(surface_geopotential) / air.gravity;
  at.store(face_height, levels, below);
  for (int level = levels - 1; level >= 0; --level) {
    const V vapor = at.load(humidity_mixing_ratio, level);
    const V weight = air.gravity * at.load(dry_air_mass, level) * (1 + vapor);
    const V scale_height =
        air.dry_gas_constant / air.gravity * air.virtual_temperature(at.load(temperature, level), vapor);
    at.store(height, level, below + scale_height * log1p(Real(0.5) * weight / at.load(pressure, level)));
    below += scale_height * log1p(weight / at.load(face_pressure, level));
    at.store(face_height, level, below);
  }
}

template <class Real>
template <class Lanes>
FERREL_FUNCTION void LayerMass<Real>::operator()(Lanes at) const {
  at.store(mass, at.row(), Layers<Real, Lanes>{at, vertical}.thickness(at.row(), at.load(surface_anomaly)) / gravity);
}

}  // namespace ferrel::detail

FERREL_KERNEL(ferrel::detail::Hydrostatic);
FERREL_KERNEL(ferrel::detail::LayerMass);
