#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "framework/grid/space.hpp"

namespace ferrel {

/// A column's share in the value at some point.
struct StencilTerm {
  Index column = 0;  ///< Global index.
  double weight = 0;
};

/// The unique columns on which components exchange fields. The dynamical core supplies them.
struct Grid {
  std::shared_ptr<const Space> space;
  std::vector<double> longitude;  ///< [rad] of each local column, in [0, 2 pi)
  std::vector<double> latitude;   ///< [rad]
  std::vector<double> area;       ///< [m2]; all ranks' areas add up to the planet's
  /// How to interpolate to a (longitude, latitude) in radians. The weights add up to 1.
  std::function<std::vector<StencilTerm>(double longitude, double latitude)> stencil;

  Index columns() const { return space->size(); }
  const Communicator& ranks() const { return space->ranks; }

  /// One column, on rank 0, that stands for a whole planet of the given area.
  static Grid single_column(double longitude, double latitude, double area, const Communicator& ranks = {}) {
    const std::size_t own = ranks.rank() == 0 ? 1 : 0;
    return {std::make_shared<Space>(Space{"columns", 1, std::vector<Index>(own, 0), ranks}),
            std::vector(own, longitude), std::vector(own, latitude), std::vector(own, area),
            [](double, double) { return std::vector<StencilTerm>{{0, 1.0}}; }};
  }
};

}  // namespace ferrel
