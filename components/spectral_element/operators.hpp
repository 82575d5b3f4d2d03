#pragma once

#include "components/spectral_element/element_tables.hpp"
#include "framework/device/lanes.hpp"

namespace ferrel::spectral_element::detail {

/// A value at each node of a team's element.
template <class T, class Team>
using Nodal = ferrel::Value<Team, T>;

/// Eastward and northward components.
template <class Value>
struct Horizontal {
  Value east, north;
};

/// Components along an element's two coordinates: slopes, or fluxes through lines of constant xi and eta.
template <class Value>
struct Local {
  Value xi, eta;
};

/// Strong operators differentiate the element's polynomial. Weak ones are their negative adjoints under the quadrature,
/// so they integrate to zero over each element and make sense only once assembled.
enum class Form { strong, weak };

/// Differential operators on the element of a team, one node a lane (Taylor and Fournier 2010).
template <class Real, int Degree, class Team>
class Element {
 public:
  using Value = Nodal<Real, Team>;
  static constexpr int points = Degree + 1;

  FERREL_FUNCTION Element(const Team& team, const ElementTables<Real, Degree>& tables)
      : Element(team, tables, team.index()) {}

  /// On the element in another slot than the team's own.
  FERREL_FUNCTION Element(const Team& team, const ElementTables<Real, Degree>& tables, Index slot) : team_(team) {
    FERREL_UNROLL
    for (int shift = 0; shift < points; ++shift) {
      derivative_[shift] = {team.load(tables.reference, reference_row::derivative + 2 * shift),
                            team.load(tables.reference, reference_row::derivative + 2 * shift + 1)};
    }
    const auto metric = [&](int row) { return team.load(tables.metric, slot * metric_row::count + row); };
    normal_xi_ = {metric(metric_row::normal_xi_east), metric(metric_row::normal_xi_north)};
    normal_eta_ = {metric(metric_row::normal_eta_east), metric(metric_row::normal_eta_north)};
    inverse_jacobian_ = metric(metric_row::inverse_jacobian);
  }

  template <Form form = Form::strong>
  FERREL_FUNCTION Local<Value> slopes(const Value& f) const {
    return {along_xi<form>(f), along_eta<form>(f)};
  }

  /// The gradient that has these slopes.
  FERREL_FUNCTION Horizontal<Value> gradient(const Local<Value>& slope) const {
    return {inverse_jacobian_ * (normal_xi_.east * slope.xi + normal_eta_.east * slope.eta),
            inverse_jacobian_ * (normal_xi_.north * slope.xi + normal_eta_.north * slope.eta)};
  }

  /// The contravariant components of a vector, times the Jacobian.
  FERREL_FUNCTION Local<Value> flux(const Horizontal<Value>& v) const {
    return {normal_xi_.east * v.east + normal_xi_.north * v.north,
            normal_eta_.east * v.east + normal_eta_.north * v.north};
  }

  /// v . grad f, from the flux of v and the slopes of f.
  FERREL_FUNCTION Value advection(const Local<Value>& flux, const Local<Value>& slope) const {
    return inverse_jacobian_ * (flux.xi * slope.xi + flux.eta * slope.eta);
  }

  template <Form form = Form::strong>
  FERREL_FUNCTION Value divergence(const Local<Value>& flux) const {
    return inverse_jacobian_ * (along_xi<form>(flux.xi) + along_eta<form>(flux.eta));
  }

  FERREL_FUNCTION Value vorticity(const Horizontal<Value>& v) const { return divergence(flux({v.north, -v.east})); }

  /// Weak.
  FERREL_FUNCTION Value laplacian(const Value& f) const { return divergence<Form::weak>(flux(gradient(slopes(f)))); }

  /// Weak form of weight * grad div v + k x grad curl v.
  FERREL_FUNCTION Horizontal<Value> laplacian(const Horizontal<Value>& v, Real divergence_weight) const {
    const Horizontal<Value> divergent = gradient(slopes<Form::weak>(divergence_weight * divergence(flux(v))));
    const Horizontal<Value> rotational = gradient(slopes<Form::weak>(vorticity(v)));
    return {divergent.east - rotational.north, divergent.north + rotational.east};
  }

 private:
  // A derivative is a sum over cyclic shifts of the nodes, which are cheap shuffles on every device.
  template <int Shift>
  struct ShiftXi {
    constexpr int operator()(int lane) const { return lane / points * points + (lane + Shift) % points; }
  };
  template <int Shift>
  struct ShiftEta {
    constexpr int operator()(int lane) const { return (lane + Shift * points) % (points * points); }
  };

  // By summation by parts, the weak derivative differs from the strong one only in the sign of its diagonal.
  template <Form form, int Shift = Degree>
  FERREL_FUNCTION Value along_xi(const Value& f) const {
    if constexpr (Shift == 0) {
      return (form == Form::weak ? -derivative_[0].xi : derivative_[0].xi) * f;
    } else {
      return along_xi<form, Shift - 1>(f) + derivative_[Shift].xi * team_.template shuffle<ShiftXi<Shift>>(f);
    }
  }
  template <Form form, int Shift = Degree>
  FERREL_FUNCTION Value along_eta(const Value& f) const {
    if constexpr (Shift == 0) {
      return (form == Form::weak ? -derivative_[0].eta : derivative_[0].eta) * f;
    } else {
      return along_eta<form, Shift - 1>(f) + derivative_[Shift].eta * team_.template shuffle<ShiftEta<Shift>>(f);
    }
  }

  const Team& team_;
  Local<Value> derivative_[points];
  Horizontal<Value> normal_xi_, normal_eta_;
  Value inverse_jacobian_;
};

}  // namespace ferrel::spectral_element::detail
