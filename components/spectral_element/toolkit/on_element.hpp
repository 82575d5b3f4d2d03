#pragma once

#include "components/spectral_element/assembly.hpp"
#include "components/spectral_element/operators.hpp"
#include "components/spectral_element/toolkit/space_tables.hpp"

namespace ferrel::spectral_element {

namespace detail {
template <Form>
struct InForm {};
}  // namespace detail

/// As an operator's last argument, asks for its weak form; see `Form`.
using Weak = detail::InForm<detail::Form::weak>;

/// A kernel's view of its element: arrays, operators and walls. On a plane or a line, east is x and north is y.
///
///     const OnElement element(team, tables);
///     element.store(result, 0, element.divergence(element.gradient(element.load(input, 0)), Weak{}));
///
/// Results differ between the copies of a point until DSS has averaged them.
template <class Real, int Degree, class Launched>
class OnElement {
 public:
  using Team = detail::ElementTeam<Launched>;
  using Value = detail::Nodal<Real, Team>;
  using Vector = detail::Horizontal<Value>;

  FERREL_FUNCTION OnElement(const Launched& launched, const SpaceTables<Real, Degree>& tables)
      : tables_(tables), team_(launched, tables), element_(launched, tables, team_.index()) {}
  OnElement(const OnElement&) = delete;
  OnElement& operator=(const OnElement&) = delete;

  /// The team, whose `index` is the element's slot.
  FERREL_FUNCTION const Team& team() const { return team_; }

  FERREL_FUNCTION Value load(View<const Real> array, int row = 0) const { return team_.load(array, at(array, row)); }
  FERREL_FUNCTION void store(View<Real> array, int row, const Value& f) const { team_.store(array, at(array, row), f); }
  /// A vector takes two rows.
  FERREL_FUNCTION Vector load_vector(View<const Real> array, int row = 0) const {
    return {load(array, row), load(array, row + 1)};
  }
  FERREL_FUNCTION void store(View<Real> array, int row, const Vector& v) const {
    store(array, row, v.east);
    store(array, row + 1, v.north);
  }

  /// A function of the row that gives the DSS of an array whose halo is filled, and which this kernel does not write.
  FERREL_FUNCTION detail::Assembly<Real, Degree, Team> dss(View<const Real> array) const {
    return {team_, tables_, array, array.rows / tables_.slots};
  }

  template <detail::Form form = detail::Form::strong>
  FERREL_FUNCTION Vector gradient(const Value& f, detail::InForm<form> /*form*/ = {}) const {
    return element_.gradient(element_.template slopes<form>(f));
  }
  template <detail::Form form = detail::Form::strong>
  FERREL_FUNCTION Value divergence(const Vector& v, detail::InForm<form> /*form*/ = {}) const {
    return element_.template divergence<form>(element_.flux(v));
  }
  /// The upward component of the curl.
  template <detail::Form form = detail::Form::strong>
  FERREL_FUNCTION Value curl(const Vector& v, detail::InForm<form> in = {}) const {
    return divergence({v.north, -v.east}, in);
  }
  /// The curl of the upward vector of length `f`.
  template <detail::Form form = detail::Form::strong>
  FERREL_FUNCTION Vector curl(const Value& f, detail::InForm<form> in = {}) const {
    const Vector slope = gradient(f, in);
    return {slope.north, -slope.east};
  }

  /// The outward normal times the length of wall for which a node stands, over the node's area [m-1]; zero away from
  /// walls. Weak operators let nothing through a wall: add `wall() . flux` to a weak divergence to prescribe its flux,
  /// and `wall() value` to a weak gradient to prescribe its value.
  FERREL_FUNCTION Vector wall() const {
    if (tables_.walls.empty()) return {Value(Real(0)), Value(Real(0))};
    return {team_.load(tables_.walls, 2 * team_.index()), team_.load(tables_.walls, 2 * team_.index() + 1)};
  }
  /// `f`, but `value` on walls.
  FERREL_FUNCTION Value fixed_at_walls(const Value& f, const Value& value) const {
    const Vector normal = wall();
    return select(normal.east != Real(0) || normal.north != Real(0), value, f);
  }
  /// `v` without its flow through walls.
  FERREL_FUNCTION Vector free_slip(const Vector& v) const {
    const Vector normal = wall();
    const Value none(Real(0));
    return {select(normal.east != Real(0), none, v.east), select(normal.north != Real(0), none, v.north)};
  }
  /// `v`, but at rest on walls.
  FERREL_FUNCTION Vector no_slip(const Vector& v) const {
    const Value none(Real(0));
    return {fixed_at_walls(v.east, none), fixed_at_walls(v.north, none)};
  }

 private:
  FERREL_FUNCTION Index at(View<const Real> array, int row) const {
    return team_.index() * (array.rows / tables_.slots) + row;
  }

  const SpaceTables<Real, Degree>& tables_;
  Team team_;
  detail::Element<Real, Degree, Launched>
      element_;  // a reference to `team_` would keep the whole object out of registers
};

}  // namespace ferrel::spectral_element
