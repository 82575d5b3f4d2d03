#pragma once

#include <functional>
#include <memory>
#include <span>

#include "framework/grid/grid.hpp"

namespace ferrel::detail {

class CubeCells;
class LatLonCells;

/// The part of the sphere for which each column of a grid stands. Every rank has the whole description, and copies
/// share it. The true area of a column's cell is its `Grid::area`.
///
/// On a planet the model's grid has its cells as a service. They are empty if the core describes none.
struct Cells {
  std::shared_ptr<const LatLonCells> lat_lon = nullptr;  ///< Gaussian grids too.
  std::shared_ptr<const CubeCells> cube = nullptr;

  bool empty() const { return !lat_lon && !cube; }
};

/// Cells between meridians and parallels, from coordinates [rad] in the order of a file: either way round, evenly
/// spaced or not, global or regional. The value at `longitudes[i]`, `latitudes[j]` has the index
/// `j * longitudes.size() + i`. Longitudes may start anywhere and may wrap; one that repeats the first a turn later is
/// passed over. A single longitude, or latitude, stands for all.
///
/// Edges are `size() + 1` values in the same order. If there are none, they lie half way between the points, and a
/// grid that comes within a step of a pole reaches it. Throws InputError if the coordinates are out of order or range.
Cells lat_lon_cells(std::span<const double> longitudes, std::span<const double> latitudes,
                    std::span<const double> longitude_edges = {}, std::span<const double> latitude_edges = {});

/// A grid and its cells.
struct Mesh {
  std::shared_ptr<const Grid> grid;
  Cells cells = {};
};

/// The columns of `lat_lon_cells` on a planet of the given radius [m], an even run of them on each rank.
Mesh lat_lon_mesh(const Cells& cells, double radius, const Communicator& ranks = {});
/// A global grid of equal steps. Its first cell has a corner at longitude 0 and the south pole.
Mesh lat_lon_mesh(int longitudes, int latitudes, double radius, const Communicator& ranks = {});

/// Makes a grid of the model's kind: the one that `resolution: spacing` would give. Both lengths are in metres. It is a
/// service if the core describes its cells.
struct MeshMaker {
  std::function<Mesh(double spacing, double radius, const Communicator& ranks)> make;
};

/// A second base of a core that describes its cells. It is asked after `make_grid`.
class CellSupplier {
 public:
  virtual ~CellSupplier() = default;
  virtual Cells cells() const = 0;
  virtual MeshMaker mesh_maker() const = 0;
};

}  // namespace ferrel::detail
