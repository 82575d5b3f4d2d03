#include "components/spectral_element/primitive_equations.kernels.hpp"

#include "components/spectral_element/assembly.hpp"
#include "components/spectral_element/operators.hpp"
#include "framework/device/kernel.hpp"

namespace ferrel::spectral_element::detail {
namespace {

template <class Value>
struct Layer {
  Value east, north, temperature;
};

template <class Real, class Team>
FERREL_FUNCTION Layer<Nodal<Real, Team>> load_layer(const Team& team, View<Real> layers, Index layer) {
  const Index first = layer * (flow_row::count * nodes);
  return {team.load_at(layers, first + flow_row::east * nodes), team.load_at(layers, first + flow_row::north * nodes),
          team.load_at(layers, first + flow_row::temperature * nodes)};
}

template <class Real, class Team>
FERREL_FUNCTION void store_layer(const Team& team, View<Real> layers, Index layer, const Layer<Nodal<Real, Team>>& x) {
  const Index first = layer * (flow_row::count * nodes);
  team.store_at(layers, first + flow_row::east * nodes, x.east);
  team.store_at(layers, first + flow_row::north * nodes, x.north);
  team.store_at(layers, first + flow_row::temperature * nodes, x.temperature);
}

/// Has a CPU fetch a layer into its second-level cache, or the array's last if it has no such layer.
template <class Real, class Team>
FERREL_FUNCTION void prefetch_layer(const Team& /*team*/, [[maybe_unused]] View<Real> layers,
                                    [[maybe_unused]] Index layer) {
  if constexpr (is_pack<Nodal<Real, Team>>) {
    constexpr int values = flow_row::count * nodes;
    constexpr int cache_line = 64 / sizeof(Real);
    const Real* first = layers.data + min(layer * values, layers.size() - values);
    FERREL_UNROLL
    for (int offset = 0; offset < values; offset += cache_line) __builtin_prefetch(first + offset, 0, 2);
  }
}

template <class Real, class Team>
FERREL_FUNCTION Layer<Nodal<Real, Team>> assemble_layer(const Assembly<Real, degree, Team>& assemble, int level) {
  const int row = level * flow_row::count;
  return {assemble(row + flow_row::east), assemble(row + flow_row::north), assemble(row + flow_row::temperature)};
}

/// A wind that consists of the fast vertical modes.
template <class Real, class Team>
class ModalWind {
 public:
  using Value = Nodal<Real, Team>;

  FERREL_FUNCTION ModalWind(const Team& team, const ModesOfFlow<Real>& modes) : team_(team), modes_(modes) {
    FERREL_UNROLL
    for (int row = 0; row < mode_rows; ++row) rows_[row] = Value(Real(0));
  }

  FERREL_FUNCTION void assemble_correction(const ElementTables<Real, degree>& tables) {
    if (modes_.correction.empty()) return;
    const Assembly<Real, degree, Team> assemble(team_, tables, modes_.correction, mode_rows);
    FERREL_UNROLL_ON_GPU
    for (int row = 0; row < mode_rows; ++row) rows_[row] = assemble(row);
  }

  FERREL_FUNCTION Layer<Value> corrected(Layer<Value> layer, int level) const {
    if (modes_.correction.empty()) return layer;
    FERREL_UNROLL
    for (int mode = 0; mode < fast_modes; ++mode) {
      const Real shape = team_.read(modes_.table, level, mode);
      layer.east = layer.east + shape * rows_[2 * mode];
      layer.north = layer.north + shape * rows_[2 * mode + 1];
    }
    return layer;
  }

  FERREL_FUNCTION void project(const Layer<Value>& layer, int level) {
    if (modes_.table.empty()) return;
    FERREL_UNROLL
    for (int mode = 0; mode < fast_modes; ++mode) {
      const Real weight = team_.read(modes_.table, level, fast_modes + mode);
      rows_[2 * mode] = rows_[2 * mode] + weight * layer.east;
      rows_[2 * mode + 1] = rows_[2 * mode + 1] + weight * layer.north;
    }
  }

  /// Takes what was projected as a tendency that acts for `seconds`.
  FERREL_FUNCTION void store_change(Real seconds) const {
    if (modes_.table.empty()) return;
    FERREL_UNROLL
    for (int row = 0; row < mode_rows; ++row) {
      const Value change = seconds * rows_[row];
      team_.store(modes_.change, team_.index() * mode_rows + row, change);
      team_.store(modes_.first_term, team_.index() * mode_rows + row, modes_.coefficient[row / 2] * change);
    }
  }

 private:
  const Team& team_;
  const ModesOfFlow<Real>& modes_;
  Value rows_[mode_rows];
};

/// A layer's thermodynamic state, met on the way down a column.
template <class Value>
struct Parcel {
  Value thickness;         ///< Weight of dry air [Pa].
  Value vapor;             ///< Mixing ratio.
  Value vapor_overburden;  ///< Weight of the vapour above the centre [Pa].
  Value inverse_pressure;  ///< [Pa-1]
  Value volume;            ///< Per mass of dry air [m3 kg-1].
  Value excess_volume;     ///< The same, less what the air would fill in the reference atmosphere.
};

/// `vapor_above` is the weight of the vapour above the layer, and is advanced past it.
template <bool moist, class Real, class Team, class Value>
FERREL_FUNCTION Parcel<Value> parcel_of(const Team& team, const Atmosphere<Real>& air, int level, const Value& anomaly,
                                        const Value& temperature_departure, Value& vapor_above) {
  const Layers<Real, Team> vertical{team, air.vertical};
  const Value thickness = vertical.thickness(level, anomaly);
  const Value temperature = vertical.temperature(level) + temperature_departure;
  Value pressure = vertical.pressure(level) + vertical.pressure_slope(level) * anomaly;
  Value vapor(Real(0)), overburden(Real(0)), gas_constant(air.gases.dry_gas_constant), reference_gas(gas_constant);
  if constexpr (moist) {
    vapor = team.load(air.mixing_ratios, (team.index() * air.vertical.levels + level) * air.tracers);
    overburden = vapor_above + Real(0.5) * vapor * thickness;
    vapor_above = vapor_above + vapor * thickness;
    pressure = pressure + overburden;
    gas_constant = gas_constant + air.gases.vapor_gas_constant * vapor;
    reference_gas = reference_gas + air.gases.dry_gas_constant * vapor;
  }
  const Value inverse_pressure = Real(1) / pressure;
  const Value work = gas_constant * temperature;
  return {thickness,
          vapor,
          overburden,
          inverse_pressure,
          work * inverse_pressure,
          (work - reference_gas * air.reference.temperature(pressure)) * inverse_pressure};
}

/// Vector-invariant momentum and advective temperature equations, with the vertical differences of Simmons and Burridge
/// (1981) as Taylor and Fournier (2010) use them, and the moist terms of Lauritzen et al. (2018).
template <bool moist, class Real, class Team>
FERREL_FUNCTION void adiabatic_stage(const Team& team, const AdiabaticStage<Real>& stage) {
  using Value = Nodal<Real, Team>;
  const Atmosphere<Real>& air = stage.air;
  const Layers<Real, Team> vertical{team, air.vertical};
  const int levels = air.vertical.levels;
  const Index top = team.index() * levels;
  const Value zero(Real(0));
  const Real half(0.5);

  // First descent: assemble the input, and form the two column totals that the second one starts from. The assembled
  // layers wait in the result, each until it is replaced.
  const View<Real> current = stage.first ? stage.start.layers : stage.result.layers;
  const Value anomaly = Assembly<Real, degree, Team>(team, air.tables, stage.input.surface, 1)(0);
  if (stage.first) team.store(stage.start.surface, team.index(), anomaly);
  const Assembly<Real, degree, Team> assemble(team, air.tables, stage.input.layers, levels * flow_row::count);
  ModalWind<Real, Team> correction(team, stage.modes);
  correction.assemble_correction(air.tables);
  Horizontal<Value> column_flux{zero, zero};
  Value geopotential = zero;  // Less the reference atmosphere's at the same pressure.
  Value vapor_above = zero;
  for (int level = 0; level < levels; ++level) {
    const Layer<Value> here = correction.corrected(assemble_layer(assemble, level), level);
    store_layer(team, current, top + level, here);
    const Parcel<Value> parcel = parcel_of<moist>(team, air, level, anomaly, here.temperature, vapor_above);
    column_flux = {column_flux.east + parcel.thickness * here.east, column_flux.north + parcel.thickness * here.north};
    geopotential = geopotential + parcel.excess_volume * parcel.thickness;
  }
  geopotential = geopotential + (team.load(stage.surface_geopotential, team.index()) -
                                 air.gases.dry_gas_constant * air.reference.geopotential(anomaly + vapor_above));

  const Element<Real, degree, Team> element(team, air.tables);
  const Value column_divergence = element.divergence(element.flux(column_flux));
  team.store(stage.result.surface, team.index(),
             team.load(stage.start.surface, team.index()) - stage.seconds * column_divergence);

  const Value coriolis = stage.twice_rotation_rate *
                         team.load(air.tables.metric, team.index() * metric_row::count + metric_row::sine_latitude);
  const Local<Value> anomaly_slope = element.slopes(anomaly);
  Value dry_divergence_above = zero;
  Value divergence_above = zero;
  Layer<Value> upper_exchange{zero, zero, zero};  // Downward mass flux times the jump, at the face above.
  Layer<Value> here = load_layer(team, current, top);
  ModalWind<Real, Team> acceleration(team, stage.modes);
  vapor_above = zero;
  for (int level = 0; level < levels; ++level) {
    const Parcel<Value> parcel = parcel_of<moist>(team, air, level, anomaly, here.temperature, vapor_above);
    // While the arithmetic runs: most neighbours of the coming elements lie within 16 places along the curve.
    prefetch_layer(team, stage.input.layers, top + Index{16} * levels + level);
    prefetch_layer(team, stage.start.layers, top + levels + level);
    prefetch_layer(team, stage.result.layers, top + levels + level);
    const Local<Value> velocity = element.flux({here.east, here.north});
    const Local<Value> mass_flux{parcel.thickness * velocity.xi, parcel.thickness * velocity.eta};
    const Value dry_divergence = element.divergence(mass_flux);

    Local<Value> pressure_slope{vertical.pressure_slope(level) * anomaly_slope.xi,
                                vertical.pressure_slope(level) * anomaly_slope.eta};
    Value divergence = dry_divergence;
    Value excess_specific_volume = parcel.excess_volume;
    Value warming_per_pascal = parcel.volume * (Real(1) / air.gases.dry_heat_capacity);
    if constexpr (moist) {
      const Local<Value> vapor_slope = element.slopes(parcel.vapor_overburden);
      pressure_slope = {pressure_slope.xi + vapor_slope.xi, pressure_slope.eta + vapor_slope.eta};
      divergence = divergence + element.divergence({parcel.vapor * mass_flux.xi, parcel.vapor * mass_flux.eta});
      excess_specific_volume = parcel.excess_volume / (Real(1) + parcel.vapor);
      warming_per_pascal = parcel.volume / (air.gases.dry_heat_capacity + air.gases.vapor_heat_capacity * parcel.vapor);
    }
    const Value omega = element.advection(velocity, pressure_slope) - (divergence_above + half * divergence);
    divergence_above = divergence_above + divergence;
    dry_divergence_above = dry_divergence_above + dry_divergence;

    // The lowest layer is its own neighbour below, so nothing is exchanged through the ground.
    const int next = level + 1 < levels ? level + 1 : level;
    const Layer<Value> below = load_layer(team, current, top + next);
    const Value descent = vertical.lower_slope(level) * column_divergence - dry_divergence_above;
    const Real stratification = vertical.temperature(next) - vertical.temperature(level);
    const Layer<Value> lower_exchange{descent * (below.east - here.east), descent * (below.north - here.north),
                                      descent * (below.temperature - here.temperature + stratification)};
    const Value per_thickness = half / parcel.thickness;

    const Value layer_depth = parcel.excess_volume * parcel.thickness;
    const Value bernoulli = geopotential + half * (here.east * here.east + here.north * here.north - layer_depth);
    geopotential = geopotential - layer_depth;
    const Local<Value> bernoulli_slope = element.slopes(bernoulli);
    const Horizontal<Value> force =
        element.gradient({bernoulli_slope.xi + excess_specific_volume * pressure_slope.xi,
                          bernoulli_slope.eta + excess_specific_volume * pressure_slope.eta});
    const Value absolute_vorticity = coriolis + element.vorticity({here.east, here.north});

    const Layer<Value> tendency{
        absolute_vorticity * here.north - force.east - per_thickness * (upper_exchange.east + lower_exchange.east),
        -absolute_vorticity * here.east - force.north - per_thickness * (upper_exchange.north + lower_exchange.north),
        warming_per_pascal * omega - element.advection(velocity, element.slopes(here.temperature)) -
            per_thickness * (upper_exchange.temperature + lower_exchange.temperature)};
    acceleration.project(tendency, level);
    const Layer<Value> start = load_layer(team, stage.start.layers, top + level);
    store_layer(team, stage.result.layers, top + level,
                {start.east + stage.seconds * tendency.east, start.north + stage.seconds * tendency.north,
                 start.temperature + stage.seconds * tendency.temperature});
    if (stage.last) {
      team.store(stage.omega, top + level, omega);
      if (air.tracers > 0) {
        team.store(stage.mass_flux, 2 * (top + level), mass_flux.xi);
        team.store(stage.mass_flux, 2 * (top + level) + 1, mass_flux.eta);
      }
    }
    upper_exchange = lower_exchange;
    here = below;
  }
  acceleration.store_change(stage.seconds);
}

template <class Real, class Team, class Value>
FERREL_FUNCTION Layer<Value> laplacian_of(const Element<Real, degree, Team>& element, const Layer<Value>& x,
                                          Real divergence_weight, Real curvature) {
  const Horizontal<Value> wind = element.laplacian({x.east, x.north}, divergence_weight);
  return {wind.east + curvature * x.east, wind.north + curvature * x.north, element.laplacian(x.temperature)};
}

}  // namespace

template <class Real>
template <class Launched>
FERREL_FUNCTION void AdiabaticStage<Real>::operator()(Launched launched) const {
  using Team = ElementTeam<Launched>;
  Team team(launched, air.tables);
  if (air.moist) {
    adiabatic_stage<true>(team, *this);
  } else {
    adiabatic_stage<false>(team, *this);
  }
}

template <class Real>
template <class Launched>
FERREL_FUNCTION void FlowLaplacian<Real>::operator()(Launched launched) const {
  using Team = ElementTeam<Launched>;
  Team team(launched, air.tables);
  using Value = Nodal<Real, Team>;
  const Layers<Real, Team> vertical{team, air.vertical};
  const Element<Real, degree, Team> element(team, air.tables);
  const Assembly<Real, degree, Team> assemble(team, air.tables, input.layers, air.vertical.levels * flow_row::count);
  const Value anomaly = Assembly<Real, degree, Team>(team, air.tables, input.surface, 1)(0);
  if (team.row() == 0) team.store(assembled.surface, team.index(), anomaly);
  ModalWind<Real, Team> correction(team, modes);
  correction.assemble_correction(air.tables);
  for (int level = team.row(); level < air.vertical.levels; level += air.parts) {
    const Index layer = team.index() * air.vertical.levels + level;
    Layer<Value> here = correction.corrected(assemble_layer(assemble, level), level);
    store_layer(team, assembled.layers, layer, here);
    // Along a level that climbs a mountain, the reference lapse rate is no roughness to be smoothed.
    const Value pressure = vertical.pressure(level) + vertical.pressure_slope(level) * anomaly;
    here.temperature = here.temperature - (air.reference.temperature(pressure) - vertical.temperature(level));
    store_layer(team, laplacian, layer, laplacian_of(element, here, divergence_weight, curvature));
  }
}

template <class Real>
template <class Launched>
FERREL_FUNCTION void Dissipate<Real>::operator()(Launched launched) const {
  using Team = ElementTeam<Launched>;
  Team team(launched, air.tables);
  using Value = Nodal<Real, Team>;
  const int levels = air.vertical.levels;
  const Element<Real, degree, Team> element(team, air.tables);
  const Assembly<Real, degree, Team> assemble(team, air.tables, laplacian, levels * flow_row::count);
  const Real damping = seconds * hyperviscosity;
  if (team.row() == 0) team.store(result.surface, team.index(), team.load(assembled.surface, team.index()));
  for (int level = team.row(); level < levels; level += air.parts) {
    const Index layer = team.index() * levels + level;
    const Layer<Value> second = assemble_layer(assemble, level);
    const Layer<Value> fourth = laplacian_of(element, second, divergence_weight, curvature);
    const Real sponge = seconds * Layers<Real, Team>{team, air.vertical}.sponge(level);
    const Horizontal<Value> change{sponge * second.east - damping * fourth.east,
                                   sponge * second.north - damping * fourth.north};

    Value warming_per_energy(Real(1) / air.gases.dry_heat_capacity);
    if (air.moist) {
      const Value vapor = team.load(air.mixing_ratios, layer * air.tracers);
      warming_per_energy = (Real(1) + vapor) / (air.gases.dry_heat_capacity + air.gases.vapor_heat_capacity * vapor);
    }
    const Layer<Value> here = load_layer(team, assembled.layers, layer);
    const Value friction = -warming_per_energy * (here.east * change.east + here.north * change.north);
    store_layer(team, result.layers, layer,
                {here.east + change.east, here.north + change.north,
                 here.temperature + (friction - damping * fourth.temperature)});
  }
}

}  // namespace ferrel::spectral_element::detail

FERREL_KERNEL(ferrel::spectral_element::detail::AdiabaticStage);
FERREL_KERNEL(ferrel::spectral_element::detail::FlowLaplacian);
FERREL_KERNEL(ferrel::spectral_element::detail::Dissipate);
