#pragma once

#include "framework/device/scalar.hpp"

namespace ferrel::spectral_element::detail {

/// Rows of ElementTables::reference.
namespace reference_row {
inline constexpr int weight = 0;      ///< Of the quadrature on the square.
inline constexpr int derivative = 1;  ///< For each cyclic shift, the derivative matrix's entry along xi, then eta.
constexpr int count(int degree) { return derivative + 2 * (degree + 1); }
}  // namespace reference_row

/// Each element's rows of ElementTables::metric.
namespace metric_row {
enum : int {
  normal_xi_east,  ///< The Jacobian times the gradient of xi [m].
  normal_xi_north,
  normal_eta_east,
  normal_eta_north,
  inverse_jacobian,  ///< [m-2]
  sine_latitude,
  share,         ///< One over the number of copies.
  has_diagonal,  ///< 1, or 0 at a corner of the cube.
  ownership,     ///< The number of copies for the copy that owns the column, else 0.
  count
};
}  // namespace metric_row

/// Each element's rows of ElementTables::links: a slot and then a node for each of the three neighbours that assembly
/// adds. Where there is no boundary to cross, a node is its own neighbour.
namespace link_row {
inline constexpr int across_xi = 0;
inline constexpr int across_eta = 1;
inline constexpr int across_both = 2;
inline constexpr int column = 6;  ///< The local column of an owning copy, else 0.
inline constexpr int count = 7;
}  // namespace link_row

/// What kernels know of the mesh. Every row holds one value for each node of an element.
template <class Real, int Degree>
struct ElementTables {
  View<const Real> reference;
  View<const Real> metric;
  View<const int> links;
  View<const int> selection = {};  ///< The slot that each team of a launch takes; if empty, that of its own number.
};

/// A team whose `index` is the slot that the tables select for it.
template <class Team>
class ElementTeam : public Team {
 public:
  template <class Tables>
  FERREL_FUNCTION ElementTeam(const Team& team, const Tables& tables)
      : Team(team), slot_(tables.selection.empty() ? team.index() : team.read(tables.selection, team.index())) {}

  FERREL_FUNCTION Index index() const { return slot_; }

 private:
  Index slot_;
};

}  // namespace ferrel::spectral_element::detail
