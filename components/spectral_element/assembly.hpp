#pragma once

#include <utility>

#include "components/spectral_element/operators.hpp"

namespace ferrel::spectral_element::detail {

/// Direct stiffness summation over an element array of `rows` rows a slot: each node gets the mean of its copies.
///
/// The copies of a point have equal quadrature weights on this grid, so the mean conserves integrals and signs. Each
/// node reads its own neighbours, in an order set by the mesh alone, so the result cannot depend on threads or ranks.
template <class Real, int Degree, class Team>
class Assembly {
 public:
  using Value = Nodal<Real, Team>;

  FERREL_FUNCTION Assembly(const Team& team, const ElementTables<Real, Degree>& tables, View<const Real> array,
                           int rows)
      : team_(team),
        array_(array),
        first_row_(team.index() * rows),
        across_xi_(offsets(tables, link_row::across_xi, rows)),
        across_eta_(offsets(tables, link_row::across_eta, rows)),
        across_both_(offsets(tables, link_row::across_both, rows)),
        share_(team.load(tables.metric, team.index() * metric_row::count + metric_row::share)),
        has_diagonal_(team.load(tables.metric, team.index() * metric_row::count + metric_row::has_diagonal)),
        xi_in_line_(in_line<true>(across_xi_)),
        eta_in_line_(in_line<false>(across_eta_)) {}

  FERREL_FUNCTION Value operator()(int row) const {
    // All four copies of a corner add the same two pairs, and so get the same bits.
    const Value own = team_.load_at(array_, (first_row_ + row) * stride);
    const Value diagonal = own + has_diagonal_ * gather<true, true>(row, across_both_);
    return share_ *
           (diagonal + (edges<true>(row, across_xi_, xi_in_line_) + edges<false>(row, across_eta_, eta_in_line_)));
  }

 private:
  static constexpr int points = Degree + 1;
  static constexpr int stride = padded(points * points);

  FERREL_FUNCTION static auto unpacked(const Nodal<int, Team>& offsets) {
    if constexpr (is_pack<Value>) {
      return offsets.lanes();
    } else {
      return offsets;
    }
  }
  using Offsets = decltype(unpacked(std::declval<Nodal<int, Team>>()));

  FERREL_FUNCTION Offsets offsets(const ElementTables<Real, Degree>& tables, int neighbour, int rows) const {
    const Index row = team_.index() * link_row::count + 2 * neighbour;
    return unpacked(team_.load(tables.links, row) * (rows * stride) + team_.load(tables.links, row + 1));
  }

  template <bool xi, bool eta>
  FERREL_FUNCTION static constexpr bool on_boundary(int node) {
    return node < points * points && (!xi || node % points % Degree == 0) && (!eta || node / points % Degree == 0);
  }

  /// Whether vector loads can fetch an edge: each line of nodes has to lie in one vector.
  static constexpr bool has_vector_edges = [] {
    if constexpr (is_pack<Value>) return Value::simd && Value::width % points == 0;
    return false;
  }();

  /// From a node on the first xi (or eta) edge to the one that faces it on the last.
  template <bool xi>
  static constexpr int span = (xi ? 1 : points) * Degree;

  /// 0 on the first xi (or eta) edge and `Degree` on the last.
  template <bool xi>
  FERREL_FUNCTION static constexpr int line_of(int node) {
    return xi ? node % points : node / points;
  }

  /// Whether the two neighbours along xi (or eta) are whole elements that lie as this one does, as within a face.
  template <bool xi>
  FERREL_FUNCTION static bool in_line([[maybe_unused]] const Offsets& offsets) {
    if constexpr (has_vector_edges) {
      constexpr int next = xi ? points : 1;
      const int before = offsets[0] - span<xi>;
      const int after = offsets[span<xi>];
      int misses = (before | after) % stride;
      FERREL_UNROLL
      for (int node = next; node < points * next; node += next) {
        misses |= (offsets[node] ^ (before + span<xi> + node)) | (offsets[span<xi> + node] ^ (after + node));
      }
      return misses == 0;
    }
    return false;
  }

  /// As `gather`, and with the same bits.
  template <bool xi>
  FERREL_FUNCTION Value edges(int row, const Offsets& offsets, [[maybe_unused]] bool is_in_line) const {
    if constexpr (has_vector_edges) {
      if (is_in_line) [[likely]] {
        const Value before = team_.load_at(array_, Index{row} * stride + (offsets[0] - span<xi>));
        const Value after = team_.load_at(array_, Index{row} * stride + offsets[span<xi>]);
        return facing<xi>(before, after, std::make_integer_sequence<int, Value::parts>{});
      }
    }
    return gather<xi, !xi>(row, offsets);
  }

  template <bool xi, int... Part>
  FERREL_FUNCTION static Value facing(const Value& before, const Value& after, std::integer_sequence<int, Part...>) {
    Value values(Real(0));
    constexpr std::make_integer_sequence<int, Value::width> lanes;
    (take_line<xi, 0, span<xi>, Part>(values, before, lanes), ...);
    (take_line<xi, Degree, -span<xi>, Part>(values, after, lanes), ...);
    return values;
  }

  /// A part's nodes on one line take the neighbour's values from `Shift` nodes on. It compiles to a shuffle.
  template <bool xi, int Line, int Shift, int Part, int... Lane>
  FERREL_FUNCTION static void take_line(Value& values, const Value& neighbour, std::integer_sequence<int, Lane...>) {
    constexpr int width = sizeof...(Lane);
    constexpr int first = Part * width;
    constexpr int source = xi ? Part : (Line * points + Shift) / width;
    const auto own = values.part[Part].data;
    const auto other = neighbour.part[source].data;
    values.part[Part] = typename Value::Part::register_type{
        (line_of<xi>(first + Lane) == Line ? other[(first + Lane + Shift + stride) % width] : own[Lane])...};
  }

  FERREL_FUNCTION Real read(int row, int offset) const { return team_.read(array_, Index{row} * stride + offset); }

  /// The neighbours' values at the nodes on the given boundaries, and zero at the others. On a CPU these are scalar
  /// loads, where whole gathers would take half of the core's time.
  template <bool xi, bool eta>
  FERREL_FUNCTION Value gather(int row, const Offsets& offsets) const {
    if constexpr (!is_pack<Value>) {
      return on_boundary<xi, eta>(team_.lane()) ? read(row, offsets) : Real(0);
    } else if constexpr (Value::simd) {
      return gather_parts<xi, eta>(row, offsets, std::make_integer_sequence<int, Value::parts>{});
    } else {
      return Value::generate([&](int node) { return on_boundary<xi, eta>(node) ? read(row, offsets[node]) : Real(0); });
    }
  }

  template <bool xi, bool eta, int... Part>
  FERREL_FUNCTION Value gather_parts(int row, const Offsets& offsets, std::integer_sequence<int, Part...>) const {
    Value values;
    constexpr std::make_integer_sequence<int, Value::width> lanes;
    ((values.part[Part] = gather_part<xi, eta, Part * Value::width>(row, offsets, lanes)), ...);
    return values;
  }

  template <bool xi, bool eta, int First, int... Lane>
  FERREL_FUNCTION auto gather_part(int row, const Offsets& offsets, std::integer_sequence<int, Lane...>) const {
    return typename Value::Part::register_type{
        (on_boundary<xi, eta>(First + Lane) ? read(row, offsets[First + Lane]) : Real(0))...};
  }

  const Team& team_;
  View<const Real> array_;
  Index first_row_;
  Offsets across_xi_, across_eta_, across_both_;
  Value share_, has_diagonal_;
  bool xi_in_line_, eta_in_line_;
};

}  // namespace ferrel::spectral_element::detail
