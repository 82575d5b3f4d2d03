#include "io/data/to_columns.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace ferrel::detail {
namespace {

using Values = std::vector<double>;
using std::numbers::pi;

constexpr double degree = pi / 180;

Values or_zero(const Values& axis) { return axis.empty() ? Values{0} : axis; }

double mean_step(const Values& axis) { return (axis.back() - axis.front()) / static_cast<double>(axis.size() - 1); }

bool is_finer(const Values& longitudes, const Values& latitudes, const Grid& grid) {
  const double north = mean_step(latitudes.empty() ? longitudes : latitudes);
  const double east = longitudes.empty() ? north : mean_step(longitudes) * 2 / pi;  // the mean of cos(latitude)
  return north * east < 1.001 * 4 * pi / static_cast<double>(grid.space->global_size);
}

/// Finds the nearest point that has a value, by great-circle distance.
class NearestPresent {
 public:
  struct Point {
    std::size_t east = 0, north = 0;
  };

  NearestPresent(const Values& longitudes, const Values& latitudes, const std::vector<ToColumns::Level>& parts)
      : longitudes_(or_zero(longitudes)),
        latitudes_(or_zero(latitudes)),
        is_zonal_(longitudes.empty()),
        present_(latitudes_.size()) {
    for (std::size_t j = 0; j < latitudes_.size(); ++j) {
      for (std::size_t i = 0; i < longitudes_.size(); ++i) {
        const auto is_missing = [&](ToColumns::Level part) { return std::isnan(part[index_of({i, j})]); };
        if (std::ranges::none_of(parts, is_missing)) present_[j].push_back(i);
      }
    }
  }

  std::size_t index_of(Point point) const { return point.north * longitudes_.size() + point.east; }

  std::optional<Point> to(double longitude, double latitude) const {
    longitude -= 2 * pi * std::floor((longitude - longitudes_.front()) / (2 * pi));
    std::optional<Point> best;
    double best_cosine = -2;
    // A row can hold nothing nearer than its own latitude, and its nearest point is one of the two beside the meridian.
    const auto try_row = [&](std::size_t j) {
      if (std::cos(latitudes_[j] - latitude) < best_cosine) return false;
      const std::vector<std::size_t>& row = present_[j];
      if (row.empty()) return true;
      const auto next = std::ranges::lower_bound(row, longitude, {}, [&](std::size_t i) { return longitudes_[i]; });
      for (const std::size_t i :
           {next == row.begin() ? row.back() : next[-1], next == row.end() ? row.front() : *next}) {
        const double cosine =
            std::sin(latitude) * std::sin(latitudes_[j]) +
            std::cos(latitude) * std::cos(latitudes_[j]) * (is_zonal_ ? 1 : std::cos(longitudes_[i] - longitude));
        if (cosine <= best_cosine) continue;
        best_cosine = cosine;
        best = Point{i, j};
      }
      return true;
    };
    const auto above = static_cast<std::size_t>(std::ranges::lower_bound(latitudes_, latitude) - latitudes_.begin());
    for (std::size_t j = above; j < latitudes_.size() && try_row(j);) ++j;
    for (std::size_t j = above; j > 0 && try_row(j - 1);) --j;
    return best;
  }

 private:
  Values longitudes_, latitudes_;
  bool is_zonal_;
  std::vector<std::vector<std::size_t>> present_;  // along each row
};

/// The angle by which east and north turn along the great circle between two points.
double turn_between(double longitude, double latitude, double to_longitude, double to_latitude) {
  const double half = (to_longitude - longitude) / 2;
  return 2 * std::atan2(std::sin(half) * std::sin((latitude + to_latitude) / 2),
                        std::cos(half) * std::cos((to_latitude - latitude) / 2));
}

}  // namespace

Values in_radians(Values degrees) {
  for (double& angle : degrees) angle *= degree;
  return degrees;
}

Cells cells_of(const CfVariable& variable) {
  return lat_lon_cells(in_radians(or_zero(variable.longitudes())), in_radians(or_zero(variable.latitudes())),
                       in_radians(variable.longitude_edges()), in_radians(variable.latitude_edges()));
}

bool covers_globe(const CfVariable& variable) {
  const Values &east = variable.longitudes(), &north = variable.latitudes();
  const bool goes_round = east.empty() || east.back() - east.front() + 1.5 * mean_step(east) > 360;
  return goes_round && (north.empty() || std::min(north.back(), -north.front()) + 1.5 * mean_step(north) > 90);
}

double global_mean(const CfVariable& variable, std::span<const double> level) {
  const Values latitudes = or_zero(variable.latitudes());
  const auto sine_at_edge = [&](std::size_t j) {
    if (!variable.latitude_edges().empty()) return std::sin(variable.latitude_edges()[j] * degree);
    return j == 0 ? -1 : j == latitudes.size() ? 1 : std::sin((latitudes[j - 1] + latitudes[j]) / 2 * degree);
  };
  const std::size_t width = level.size() / latitudes.size();
  double total = 0, area = 0;
  for (std::size_t j = 0; j < latitudes.size(); ++j) {
    const double weight = sine_at_edge(j + 1) - sine_at_edge(j);
    for (const double value : level.subspan(j * width, width)) {
      if (std::isnan(value)) continue;
      total += weight * value;
      area += weight;
    }
  }
  return area > 0 ? total / area : 0;
}

ToColumns::ToColumns(const CfVariable& variable, const Grid& grid, const Cells& cells,
                     std::optional<RemapMethod> method, bool has_vectors)
    : grid_(grid), longitudes_(in_radians(variable.longitudes())), latitudes_(in_radians(variable.latitudes())) {
  if (variable.points() == 1) return;
  const bool conserves = !cells.empty() && is_finer(longitudes_, latitudes_, grid);
  const Cells source = cells_of(variable);
  const RemapWeights& weights = weights_.emplace(
      source, grid, cells, method.value_or(conserves ? RemapMethod::conservative : RemapMethod::bilinear));
  if (has_vectors) vectors_.emplace(weights, source, grid);
}

std::vector<Values> ToColumns::remap(const std::vector<Level>& parts) const {
  if (vectors_) {
    VectorWeights::Components vector = vectors_->apply(parts[0], parts[1]);
    return {std::move(vector.east), std::move(vector.north)};
  }
  std::vector<Values> columns;
  columns.reserve(parts.size());
  for (const Level part : parts) columns.push_back(weights_ ? weights_->apply(part) : Values(grid_.columns(), part[0]));
  return columns;
}

std::vector<Values> ToColumns::operator()(const std::vector<Level>& parts, bool gaps_are_zero) const {
  std::vector<Values> columns = remap(parts);
  if (!gaps_are_zero) {
    fill_gaps(parts, columns);
    return columns;
  }
  const Values present = weights_ ? weights_->present(parts[0]) : Values(grid_.columns(), 1);
  for (Values& values : columns) {
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = std::isnan(values[i]) ? 0 : values[i] * present[i];
  }
  return columns;
}

void ToColumns::fill_gaps(const std::vector<Level>& parts, std::vector<Values>& columns) const {
  if (std::ranges::none_of(columns[0], [](double value) { return std::isnan(value); })) return;
  const NearestPresent nearest(longitudes_, latitudes_, parts);
  for (Index column = 0; column < grid_.columns(); ++column) {
    if (!std::isnan(columns[0][column])) continue;
    const auto point = nearest.to(grid_.longitude[column], grid_.latitude[column]);
    if (!point) return;
    for (std::size_t part = 0; part < parts.size(); ++part)
      columns[part][column] = parts[part][nearest.index_of(*point)];
    if (parts.size() == 1 || longitudes_.empty() || latitudes_.empty()) continue;
    const double turn = turn_between(longitudes_[point->east], latitudes_[point->north], grid_.longitude[column],
                                     grid_.latitude[column]);
    const double east = columns[0][column], north = columns[1][column];
    columns[0][column] = east * std::cos(turn) + north * std::sin(turn);
    columns[1][column] = north * std::cos(turn) - east * std::sin(turn);
  }
}

}  // namespace ferrel::detail
