#include "components/spectral/core/tendencies.kernels.hpp"

#include "framework/device/kernel.hpp"

namespace ferrel::spectral::detail {
namespace {

using ferrel::detail::Layers;

template <class V>
struct Horizontal {
  V east, north;
};

template <class V>
FERREL_FUNCTION V dot(const Horizontal<V>& a, const Horizontal<V>& b) {
  return a.east * b.east + a.north * b.north;
}

template <class Lanes, class T>
FERREL_FUNCTION auto load(const Lanes& at, const VectorViews<T>& vector, int level) {
  return Horizontal<Value<Lanes, std::remove_const_t<T>>>{at.load(vector.east, level), at.load(vector.north, level)};
}

/// The equations and vertical differences of docs/dynamics.md. The column is climbed, so that the geopotential and the
/// fluxes through the levels need only the totals of a first pass.
template <bool moist, class Real, class Lanes>
FERREL_FUNCTION void adiabatic_tendencies(const Lanes& at, const Tendencies<Real>& in) {
  using V = Value<Lanes, Real>;
  const Layers<Real, Lanes> layers{at, in.vertical};
  const int levels = in.vertical.levels;
  const V zero(Real(0));
  const Real half(0.5);
  const V anomaly = at.load(in.surface_anomaly);
  Horizontal<V> anomaly_gradient = load(at, in.anomaly_gradient, 0);

  // Sums over the layers above a face, which starts at the ground.
  V dry_outflow = zero, vapor_outflow = zero, vapor_weight = zero;
  Horizontal<V> vapor_gradient{zero, zero};
  for (int level = 0; level < levels; ++level) {
    Horizontal<V> wind = load(at, in.wind, level);
    const V thickness = layers.thickness(level, anomaly), divergence = at.load(in.divergence, level);
    dry_outflow += thickness * divergence + layers.thickness_slope(level) * dot(wind, anomaly_gradient);
    if constexpr (moist) {
      const V weight = thickness * at.load(in.humidity, level);
      Horizontal<V> gradient = load(at, in.vapor_weight_gradient, level);
      vapor_outflow += weight * divergence + dot(wind, gradient);
      vapor_weight += weight;
      vapor_gradient = {vapor_gradient.east + gradient.east, vapor_gradient.north + gradient.north};
    }
  }
  const V column_outflow = dry_outflow;
  at.store(in.anomaly_gradient.east, 0, -column_outflow);

  // Less the reference atmosphere's at the same pressure.
  V geopotential =
      at.load(in.surface_geopotential) - in.air.dry_gas_constant * in.reference.geopotential(anomaly + vapor_weight);
  const V coriolis = at.load(in.coriolis);
  V lower_east = zero, lower_north = zero, lower_heat = zero;  // Downward flux times the jump, at the face below.
  for (int level = levels - 1; level >= 0; --level) {
    Horizontal<V> wind = load(at, in.wind, level);
    const V thickness = layers.thickness(level, anomaly), divergence = at.load(in.divergence, level);
    const V departure = at.load(in.temperature, level);
    const V temperature = layers.temperature(level) + departure;

    const V outflow = thickness * divergence + layers.thickness_slope(level) * dot(wind, anomaly_gradient);
    V outflow_above = dry_outflow - half * outflow;
    dry_outflow -= outflow;
    V pressure = layers.pressure(level) + layers.pressure_slope(level) * anomaly;
    Horizontal<V> pressure_gradient{layers.pressure_slope(level) * anomaly_gradient.east,
                                    layers.pressure_slope(level) * anomaly_gradient.north};
    V vapor = zero;
    if constexpr (moist) {
      vapor = at.load(in.humidity, level);
      const V weight = thickness * vapor;
      Horizontal<V> gradient = load(at, in.vapor_weight_gradient, level);
      const V own_outflow = weight * divergence + dot(wind, gradient);
      outflow_above += vapor_outflow - half * own_outflow;
      pressure += vapor_weight - half * weight;
      pressure_gradient = {pressure_gradient.east + (vapor_gradient.east - half * gradient.east),
                           pressure_gradient.north + (vapor_gradient.north - half * gradient.north)};
      vapor_outflow -= own_outflow;
      vapor_weight -= weight;
      vapor_gradient = {vapor_gradient.east - gradient.east, vapor_gradient.north - gradient.north};
    }
    const V omega = dot(wind, pressure_gradient) - outflow_above;

    // Volumes are per mass of dry air. The excess is over what the air would fill in the reference atmosphere.
    const V inverse_pressure = Real(1) / pressure;
    V excess_volume = in.air.dry_gas_constant * (temperature - in.reference.temperature(pressure)) * inverse_pressure;
    V excess_specific_volume = excess_volume;
    V warming_per_pascal = in.air.dry_gas_constant / in.air.dry_heat_capacity * temperature * inverse_pressure;
    if constexpr (moist) {
      const V vapor_volume = Real(in.air.vapor_gas_constant) * vapor * temperature * inverse_pressure;
      excess_volume +=
          vapor_volume - in.air.dry_gas_constant * vapor * in.reference.temperature(pressure) * inverse_pressure;
      excess_specific_volume = excess_volume / (1 + vapor);
      warming_per_pascal =
          (in.air.dry_gas_constant * temperature * inverse_pressure + vapor_volume) / in.air.heat_capacity(vapor);
    }
    const V depth = excess_volume * thickness;
    const V bernoulli = geopotential + half * (depth + dot(wind, wind));
    geopotential += depth;

    // The highest layer is its own neighbour above, so nothing is exchanged through the top.
    const int above = max(level - 1, 0);
    const V descent = layers.lower_slope(above) * column_outflow - dry_outflow;
    const V upper_east = descent * (wind.east - at.load(in.wind.east, above));
    const V upper_north = descent * (wind.north - at.load(in.wind.north, above));
    const V upper_heat = descent * (departure - at.load(in.temperature, above) +
                                    (layers.temperature(level) - layers.temperature(above)));
    const V per_thickness = half / thickness;

    const V absolute_vorticity = coriolis + at.load(in.vorticity, level);
    const V advection = dot(wind, load(at, in.temperature_gradient, level));
    at.store(in.temperature_gradient.east, level,
             absolute_vorticity * wind.north - excess_specific_volume * pressure_gradient.east -
                 per_thickness * (upper_east + lower_east));
    at.store(in.temperature_gradient.north, level,
             -absolute_vorticity * wind.east - excess_specific_volume * pressure_gradient.north -
                 per_thickness * (upper_north + lower_north));
    at.store(in.divergence, level, warming_per_pascal * omega - advection - per_thickness * (upper_heat + lower_heat));
    at.store(in.vorticity, level, bernoulli);
    at.store(in.omega, level, omega);
    lower_east = upper_east;
    lower_north = upper_north;
    lower_heat = upper_heat;
  }
}

}  // namespace

template <class Real>
template <class Lanes>
FERREL_FUNCTION void ShiftTemperature<Real>::operator()(Lanes at) const {
  const int level = at.row();
  at.store(temperature, level,
           at.load(temperature, level) + sign * Layers<Real, Lanes>{at, vertical}.temperature(level));
}

template <class Real>
template <class Lanes>
FERREL_FUNCTION void VaporWeight<Real>::operator()(Lanes at) const {
  const int level = at.row();
  at.store(weight, level,
           at.load(humidity, level) * Layers<Real, Lanes>{at, vertical}.thickness(level, at.load(surface_anomaly)));
}

template <class Real>
template <class Lanes>
FERREL_FUNCTION void Tendencies<Real>::operator()(Lanes at) const {
  if (humidity.empty()) {
    adiabatic_tendencies<false>(at, *this);
  } else {
    adiabatic_tendencies<true>(at, *this);
  }
}

template <class Real>
template <class Lanes>
FERREL_FUNCTION void FrictionalHeating<Real>::operator()(Lanes at) const {
  using V = Value<Lanes, Real>;
  const int level = at.row();
  const V vapor = humidity.empty() ? V(Real(0)) : at.load(humidity, level);
  const V work = dot(load(at, wind, level), load(at, lost_wind, level));
  at.store(temperature, level, at.load(temperature, level) + (1 + vapor) * work / air.heat_capacity(vapor));
}

template <class Real>
template <class Team>
FERREL_FUNCTION void FastestOnRings<Real>::operator()(Team team) const {
  const Index first = Index{team.row()} * wind.east.stride + team.index() * longitudes;
  Value<Team, Real> greatest(Real(0));
  for (int i = 0; i < longitudes; i += lane_count) {
    greatest = max(square(team.load_at(wind.east, first + i)) + square(team.load_at(wind.north, first + i)), greatest);
  }
  team.scatter(fastest, team.row(), Value<Team, int>(static_cast<int>(team.index())), sqrt(team.greatest(greatest)));
}

template <class Real>
template <class Lanes>
FERREL_FUNCTION void FastestOnLevels<Real>::operator()(Lanes at) const {
  Real greatest = 0;
  for (int ring = 0; ring < rings; ++ring) greatest = max(at.read(on_rings, at.index(), ring), greatest);
  at.store(fastest, 0, greatest);
}

}  // namespace ferrel::spectral::detail

FERREL_KERNEL(ferrel::spectral::detail::ShiftTemperature);
FERREL_KERNEL(ferrel::spectral::detail::VaporWeight);
FERREL_KERNEL(ferrel::spectral::detail::Tendencies);
FERREL_KERNEL(ferrel::spectral::detail::FrictionalHeating);
FERREL_KERNEL(ferrel::spectral::detail::FastestOnRings);
FERREL_KERNEL(ferrel::spectral::detail::FastestOnLevels);
