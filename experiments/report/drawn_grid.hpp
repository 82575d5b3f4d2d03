#pragma once

#include <span>
#include <vector>

#include "experiments/report/stored_stream.hpp"

namespace ferrel::detail {

/// The cells in which a field is drawn, and the means that lead to them from one level of the stored field. Every mean
/// is weighted by area and leaves out missing values; it is NaN if there are no others.
///
/// A planet's cells are regular. They take regular cells by exact overlaps. Of the model's own columns they take those
/// that lie inside or, if there is none, the nearest. A box's cells are groups of neighbouring points.
class DrawnGrid {
 public:
  /// A planet gets `rows` latitudes. A box gets at most as many points along each of two axes, or four times as many
  /// along its only one.
  DrawnGrid(std::shared_ptr<const StoredGrid> stored, int rows);

  /// The most rows that are of use.
  static int finest_rows(const StoredGrid& stored);

  /// None, one, or for a map y and x.
  const std::vector<Axis>& axes() const { return axes_; }
  bool is_planet() const;
  bool is_coarser_than_stored() const;

  /// 0 unless there are two axes.
  std::size_t map_size() const;
  std::vector<double> map(std::span<const double> level) const;
  /// A section runs along a planet's latitude, or along a box's last axis. A point has none.
  std::size_t section_size() const;
  std::vector<double> section(std::span<const double> level) const;
  /// The mean of all points; of a spectrum, their sum.
  double total(std::span<const double> level) const;

 private:
  struct Share {
    std::size_t point, cell;
    double area;
  };

  void share_axes(int rows);
  void share_columns(int rows);
  template <class Target>
  std::vector<double> means(std::span<const double> level, std::size_t count, Target target_of_cell) const;

  std::shared_ptr<const StoredGrid> stored_;
  std::vector<Axis> axes_;
  std::vector<Share> shares_;
};

}  // namespace ferrel::detail
