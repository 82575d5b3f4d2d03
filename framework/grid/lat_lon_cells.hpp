#pragma once

#include <vector>

#include "framework/grid/cells.hpp"
#include "framework/grid/place.hpp"

namespace ferrel::detail {

/// The longitudes or the latitudes of a grid [rad], put in ascending order. A band is what lies between two edges.
struct Bands {
  std::vector<double> points;
  std::vector<double> edges;  ///< One more than the points.
  Index given = 0;            ///< How many points there were, with those that repeat others.
  bool reversed = false;      ///< Whether they were in descending order.

  Index size() const { return std::ssize(points); }
  /// A band's place in the given order, and the other way round.
  Index flip(Index band) const { return reversed ? given - 1 - band : band; }
};

/// See `lat_lon_cells`.
class LatLonCells {
 public:
  Bands longitudes;
  Bands latitudes;
  bool periodic = false;  ///< Whether the longitudes go all the way round.

  Index size() const { return longitudes.given * latitudes.given; }
  bool is_global() const;
  /// Of the cell in longitude band i and latitude band j.
  Index column(Index i, Index j) const { return latitudes.flip(j) * longitudes.given + longitudes.flip(i); }
  Index longitude_band(Index column) const { return longitudes.flip(column % longitudes.given) % longitudes.size(); }
  Index latitude_band(Index column) const { return latitudes.flip(column / longitudes.given); }
  Place place(Index column) const {
    return {longitudes.points[longitude_band(column)], latitudes.points[latitude_band(column)]};
  }
  double area(Index i, Index j) const;  ///< [sr]

  /// The same meridian, in the turn that begins at the first edge.
  double in_own_turn(double longitude) const;
  /// Between the last ring and a pole it runs on to the other side. Neither gives terms outside a regional grid.
  std::vector<StencilTerm> bilinear(Place place) const;
  std::vector<StencilTerm> nearest(Place place) const;
};

/// The cells of `lat_lon_mesh(longitudes, latitudes, ...)`.
Cells regular_cells(int longitudes, int latitudes);

/// Takes out the jump where longitudes pass 360 or 180 degrees. `full_turn` is 360 degrees in their unit.
std::vector<double> unwrapped(std::span<const double> longitudes, double full_turn);

/// sin(north) - sin(south), without cancellation.
double sine_difference(double south, double north);

/// The interval between ascending `edges` in which a value lies; beyond their ends, the first or the last.
Index interval_of(std::span<const double> edges, double value);

}  // namespace ferrel::detail
