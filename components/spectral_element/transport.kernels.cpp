#include "components/spectral_element/transport.kernels.hpp"

#include "components/spectral_element/assembly.hpp"
#include "components/spectral_element/operators.hpp"
#include "framework/device/kernel.hpp"

namespace ferrel::spectral_element::detail {
namespace {

/// Clips negative amounts and rescales the rest so that the element keeps its total (after Guba et al. 2014).
template <class Real, class Team>
class SignLimiter {
 public:
  using Value = Nodal<Real, Team>;

  FERREL_FUNCTION SignLimiter(const Team& team, const ElementTables<Real, degree>& tables)
      : team_(team),
        area_(team.load(tables.reference, reference_row::weight) /
              team.load(tables.metric, team.index() * metric_row::count + metric_row::inverse_jacobian)) {}

  /// For an element whose total is not negative.
  FERREL_FUNCTION Value operator()(const Value& amount) const {
    if (!has_negative(amount)) return amount;
    return spread(max(team_.sum(area_ * amount), Real(0)), max(amount, Real(0)));
  }

  /// A fast wind can take more from an element than it held, if that lay on its outflow edge. The debt is then left
  /// where the tracer was `before`, for the assembly to settle with the neighbour that got it.
  FERREL_FUNCTION Value operator()(const Value& amount, const Value& before) const {
    if (!has_negative(amount)) return amount;
    const Value total = team_.sum(area_ * amount);
    return spread(total, select(total < Real(0), abs(before), max(amount, Real(0))));
  }

 private:
  FERREL_FUNCTION bool has_negative(const Value& amount) const {
    // A pack holds the whole element, and its own test is quicker than the team's.
    return is_pack<Value> ? any(amount < Real(0)) : team_.any(amount < Real(0));
  }

  FERREL_FUNCTION Value spread(const Value& total, const Value& pattern) const {
    const Value pattern_total = team_.sum(area_ * pattern);
    return select(pattern_total > Real(0), pattern * (total / pattern_total), Value(Real(0)));
  }

  const Team& team_;
  Value area_;
};

/// Van Leer's monotonized central difference across a layer.
template <class Real, class Value>
FERREL_FUNCTION Value limited_difference(const Value& before, const Value& here, const Value& after) {
  const Value behind = Real(2) * (here - before);
  const Value ahead = Real(2) * (after - here);
  const Value central = Real(0.5) * (after - before);
  const Value zero(Real(0));
  return max(min(min(behind, ahead), central), zero) + min(max(max(behind, ahead), central), zero);
}

/// One tracer in the floated layers of an element's columns, linear within each layer.
template <class Real, class Team>
struct FloatedProfile {
  using Value = Nodal<Real, Team>;
  const Team& team;
  const RemapTracers<Real>& remap;
  const Value& anomaly;
  int tracer;

  FERREL_FUNCTION Index layer(int level) const { return team.index() * remap.carrier.vertical.levels + level; }
  FERREL_FUNCTION Index row(int level) const { return layer(level) * remap.carrier.tracers + tracer; }
  FERREL_FUNCTION bool holds(int level) const { return level >= 0 && level < remap.carrier.vertical.levels; }
  FERREL_FUNCTION Value ratio(int level) const { return team.load(remap.carrier.mixing_ratios, row(level)); }
  FERREL_FUNCTION Value thickness(int level) const {
    return Layers<Real, Team>{team, remap.carrier.vertical}.thickness(level, anomaly) +
           team.load(remap.inflow, layer(level));
  }

  /// The amount in the first `air` pascals met on going from a face into `level` and on, down (+1) or up (-1).
  FERREL_FUNCTION Value swept(Value air, int level, int direction) const {
    const Value zero(Real(0));
    Value amount = zero;
    for (; holds(level) && any(air > zero); level += direction) {
      const Value here = ratio(level);
      const Value difference = holds(level - 1) && holds(level + 1)
                                   ? limited_difference<Real>(ratio(level - direction), here, ratio(level + direction))
                                   : zero;
      const Value whole = thickness(level);
      const Value taken = min(air, whole);
      amount = amount + taken * (here - Real(0.5) * difference * (Real(1) - taken / whole));
      air = air - taken;
    }
    return amount;
  }
};

}  // namespace

template <class Real>
template <class Launched>
FERREL_FUNCTION void AssembleTracers<Real>::operator()(Launched launched) const {
  using Team = ElementTeam<Launched>;
  Team team(launched, carrier.tables);
  const Layers<Real, Team> vertical{team, carrier.vertical};
  const int levels = carrier.vertical.levels;
  const Assembly<Real, degree, Team> assemble(team, carrier.tables, amounts, levels * carrier.tracers);
  const auto surface = Assembly<Real, degree, Team>(team, carrier.tables, anomaly, 1)(0);
  if (team.row() == 0) team.store(carrier.anomaly, team.index(), surface);
  for (int level = team.row(); level < levels; level += carrier.parts) {
    const auto thickness = vertical.thickness(level, surface);
    for (int row = level * carrier.tracers; row < (level + 1) * carrier.tracers; ++row) {
      team.store(carrier.mixing_ratios, team.index() * levels * carrier.tracers + row, assemble(row) / thickness);
    }
  }
}

template <class Real>
template <class Launched>
FERREL_FUNCTION void AdvectTracers<Real>::operator()(Launched launched) const {
  using Team = ElementTeam<Launched>;
  Team team(launched, carrier.tables);
  using Value = Nodal<Real, Team>;
  const Layers<Real, Team> vertical{team, carrier.vertical};
  const int levels = carrier.vertical.levels;
  const Element<Real, degree, Team> element(team, carrier.tables);
  const SignLimiter<Real, Team> limit(team, carrier.tables);
  const Assembly<Real, degree, Team> assemble(team, carrier.tables, input, levels * carrier.tracers);
  const Assembly<Real, degree, Team> assemble_inflow(team, carrier.tables, element_inflow, levels);
  const Value anomaly = team.load(carrier.anomaly, team.index());
  const Real weight = stage == 0 ? Real(1) : stage == 1 ? Real(0.25) : Real(2) / Real(3);

  for (int level = team.row(); level < levels; level += carrier.parts) {
    const Index layer = team.index() * levels + level;
    const Local<Value> air{seconds * team.load(mass_flux, 2 * layer), seconds * team.load(mass_flux, 2 * layer + 1)};
    const Value start_thickness = vertical.thickness(level, anomaly);

    // The air goes through the same stages as the tracers, so a uniform mixing ratio stays uniform.
    Value thickness = start_thickness;
    if (stage == 0) {
      team.store(element_inflow, layer, -element.divergence(air));
    } else if (stage == 1) {
      const Value gained = assemble_inflow(level);
      team.store(inflow, layer, gained);
      thickness = thickness + gained;
    } else {
      thickness = thickness + Real(0.5) * team.load(inflow, layer);
    }

    for (int tracer = 0; tracer < carrier.tracers; ++tracer) {
      const Index row = layer * carrier.tracers + tracer;
      const Value start_ratio = team.load(carrier.mixing_ratios, row);
      const Value start = start_ratio * start_thickness;
      const Value amount = stage == 0 ? start : assemble(level * carrier.tracers + tracer);
      const Value ratio = stage == 0 ? start_ratio : amount / thickness;
      const Value outflow = element.divergence({ratio * air.xi, ratio * air.eta});
      team.store(result, row, limit(start + weight * (amount - start - outflow), amount));
    }
  }
}

template <class Real>
template <class Launched>
FERREL_FUNCTION void RemapTracers<Real>::operator()(Launched launched) const {
  using Team = ElementTeam<Launched>;
  Team team(launched, carrier.tables);
  using Value = Nodal<Real, Team>;
  const Layers<Real, Team> vertical{team, carrier.vertical};
  const int levels = carrier.vertical.levels;
  const Element<Real, degree, Team> element(team, carrier.tables);
  const SignLimiter<Real, Team> limit(team, carrier.tables);
  const Assembly<Real, degree, Team> assemble(team, carrier.tables, input, levels * carrier.tracers);
  const Value anomaly = team.load(carrier.anomaly, team.index());
  const Value zero(Real(0));

  for (int tracer = 0; tracer < carrier.tracers; ++tracer) {
    const FloatedProfile<Real, Team> floated{team, *this, anomaly, tracer};
    Value column_inflow = zero;
    for (int level = 0; level < levels; ++level) {
      const Value amount = limit(assemble(level * carrier.tracers + tracer));
      team.store(result, floated.row(level), amount);
      team.store(carrier.mixing_ratios, floated.row(level), amount / floated.thickness(level));
      column_inflow = column_inflow + team.load(inflow, floated.layer(level));
    }
    if (!final_anomaly.empty()) team.store(final_anomaly, team.index(), anomaly + column_inflow);

    Value inflow_above = zero;
    Value from_above = zero;
    for (int level = 0; level < levels; ++level) {
      inflow_above = inflow_above + team.load(inflow, floated.layer(level));
      const Value descent = level + 1 < levels ? inflow_above - vertical.lower_slope(level) * column_inflow : zero;
      const Value to_below =
          floated.swept(max(descent, zero), level, -1) - floated.swept(max(-descent, zero), level + 1, +1);
      // Only rounding can make this negative.
      const Value amount = max(team.load(result, floated.row(level)) + (from_above - to_below), zero);
      team.store(result, floated.row(level), amount);
      if (!laplacian.empty()) {
        team.store(laplacian, floated.row(level),
                   element.laplacian(amount / vertical.thickness(level, anomaly + column_inflow)));
      }
      from_above = to_below;
    }
  }
}

template <class Real>
template <class Launched>
FERREL_FUNCTION void DiffuseTracers<Real>::operator()(Launched launched) const {
  using Team = ElementTeam<Launched>;
  Team team(launched, carrier.tables);
  using Value = Nodal<Real, Team>;
  const Layers<Real, Team> vertical{team, carrier.vertical};
  const int levels = carrier.vertical.levels;
  const Element<Real, degree, Team> element(team, carrier.tables);
  const SignLimiter<Real, Team> limit(team, carrier.tables);
  const Assembly<Real, degree, Team> assemble(team, carrier.tables, laplacian, levels * carrier.tracers);
  const Value anomaly = team.load(carrier.anomaly, team.index());
  for (int level = team.row(); level < levels; level += carrier.parts) {
    const Value weight = damping * vertical.thickness(level, anomaly);
    for (int row = level * carrier.tracers; row < (level + 1) * carrier.tracers; ++row) {
      const Local<Value> flux = element.flux(element.gradient(element.slopes(assemble(row))));
      const Value outflow = element.template divergence<Form::weak>({weight * flux.xi, weight * flux.eta});
      const Index own_row = team.index() * levels * carrier.tracers + row;
      team.store(amounts, own_row, limit(team.load(amounts, own_row) - outflow));
    }
  }
}

}  // namespace ferrel::spectral_element::detail

FERREL_KERNEL(ferrel::spectral_element::detail::AssembleTracers);
FERREL_KERNEL(ferrel::spectral_element::detail::AdvectTracers);
FERREL_KERNEL(ferrel::spectral_element::detail::RemapTracers);
FERREL_KERNEL(ferrel::spectral_element::detail::DiffuseTracers);
