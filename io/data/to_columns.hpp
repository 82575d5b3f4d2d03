#pragma once

#include <optional>
#include <span>
#include <vector>

#include "framework/grid/remap_weights.hpp"
#include "io/data/cf_variable.hpp"

namespace ferrel::detail {

std::vector<double> in_radians(std::vector<double> degrees);

/// An axis that the variable lacks has one cell.
Cells cells_of(const CfVariable& variable);

/// Whether a variable's points go round the globe and come near both poles.
bool covers_globe(const CfVariable& variable);

/// The mean by area of what is present on one level.
double global_mean(const CfVariable& variable, std::span<const double> level);

/// Brings levels of a variable to this rank's columns, on the host. Missing values take no part, and a column that is
/// left with none gets those of the nearest point that has them. Only the constructor touches the variable.
class ToColumns {
 public:
  using Level = std::span<const double>;

  /// With no method: conservative if the variable's grid is the finer and the model's has cells, else bilinear.
  /// The grid must outlive this.
  ToColumns(const CfVariable& variable, const Grid& grid, const Cells& cells, std::optional<RemapMethod> method,
            bool has_vectors);
  ToColumns(const ToColumns&) = delete;
  ToColumns& operator=(const ToColumns&) = delete;

  /// Of a scalar, or of a vector's east and north. Each result is NaN throughout if the whole level is missing. With
  /// `gaps_are_zero`, what is missing or outside the variable's grid counts as 0 instead.
  std::vector<std::vector<double>> operator()(const std::vector<Level>& parts, bool gaps_are_zero) const;

 private:
  std::vector<std::vector<double>> remap(const std::vector<Level>& parts) const;
  void fill_gaps(const std::vector<Level>& parts, std::vector<std::vector<double>>& columns) const;

  const Grid& grid_;
  std::vector<double> longitudes_, latitudes_;  // [rad]; empty if there is no such axis
  std::optional<RemapWeights> weights_;
  std::optional<VectorWeights> vectors_;
};

}  // namespace ferrel::detail
