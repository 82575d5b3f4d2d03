#include "experiments/report/drawn_grid.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

namespace ferrel::detail {
namespace {

using Kind = StoredGrid::Kind;

constexpr double degree = std::numbers::pi / 180;
constexpr double missing = std::numeric_limits<double>::quiet_NaN();
constexpr int most_rows = 180;

constexpr std::size_t divide_up(std::size_t a, std::size_t b) { return (a + b - 1) / b; }

/// An axis as it is drawn, and how much of each stored point lies in each of its cells.
struct Division {
  struct Part {
    std::size_t point, cell;
    double length;
  };
  Axis axis;
  std::vector<Part> parts;
};

Axis planet_axis(bool is_latitude, std::size_t rows) {
  Axis axis = is_latitude ? Axis{"lat", "degrees_north", "latitude"} : Axis{"lon", "degrees_east", "longitude"};
  for (std::size_t i = 0; i < (is_latitude ? rows : 2 * rows); ++i)
    axis.values.push_back((is_latitude ? -90 : 0) + (static_cast<double>(i) + 0.5) * 180 / static_cast<double>(rows));
  return axis;
}

/// Edges count in steps that both grids share, so rounding makes no sliver.
Division overlaps(const Axis& stored, std::size_t rows) {
  const bool is_latitude = stored.name == "lat";
  Division division{planet_axis(is_latitude, rows)};
  const std::size_t points = stored.values.size(), cells = division.axis.values.size();
  const auto measure = [&](std::size_t edge) {
    const double fraction = static_cast<double>(edge) / static_cast<double>(points * cells);
    return is_latitude ? -std::cos(std::numbers::pi * fraction) : fraction;
  };
  for (std::size_t from = 0; from < points * cells;) {
    const std::size_t point = from / cells, cell = from / points;
    const std::size_t to = std::min((point + 1) * cells, (cell + 1) * points);
    division.parts.push_back({point, cell, measure(to) - measure(from)});
    from = to;
  }
  return division;
}

Division groups(const Axis& stored, std::size_t most_cells) {
  const std::size_t points = stored.values.size(), group = divide_up(points, most_cells);
  Division division{{stored.name, stored.unit, stored.long_name, std::vector(divide_up(points, group), 0.0)}};
  for (std::size_t point = 0; point < points; ++point) {
    const std::size_t cell = point / group;
    division.axis.values[cell] += stored.values[point] / static_cast<double>(std::min(group, points - cell * group));
    division.parts.push_back({point, cell, stored.weights[point]});
  }
  return division;
}

using Direction = std::array<double, 3>;

Direction direction_of(double latitude, double longitude) {
  const double across = std::cos(latitude * degree);
  return {across * std::cos(longitude * degree), across * std::sin(longitude * degree), std::sin(latitude * degree)};
}

/// Looks in ever farther rows of cells, until none can hold a nearer column. A symmetric grid has ties.
std::vector<std::size_t> nearest_columns(const Direction& place, int row,
                                         const std::vector<std::vector<std::size_t>>& columns_by_row,
                                         const std::vector<Direction>& directions) {
  constexpr double tie = 1e-12;
  const int rows = static_cast<int>(columns_by_row.size());
  std::vector<std::size_t> nearest;
  double best = -2;  // the cosine of their distance
  const auto search = [&](int other) {
    if (other < 0 || other >= rows) return;
    for (const std::size_t column : columns_by_row[other]) {
      const auto [x, y, z] = directions[column];
      const double cosine = x * place[0] + y * place[1] + z * place[2];
      if (cosine > best + tie) nearest.clear();
      if (cosine > best - tie) nearest.push_back(column);
      best = std::max(best, cosine);
    }
  };
  search(row);
  for (int away = 1; away < rows && best < std::cos((away - 0.5) * std::numbers::pi / rows) + tie; ++away) {
    search(row - away);
    search(row + away);
  }
  return nearest;
}

}  // namespace

DrawnGrid::DrawnGrid(std::shared_ptr<const StoredGrid> stored, int rows) : stored_(std::move(stored)) {
  stored_->kind == Kind::scattered ? share_columns(rows) : share_axes(rows);
}

int DrawnGrid::finest_rows(const StoredGrid& stored) {
  // Cells of 2 deg show the shapes of columns that are larger.
  if (stored.kind == Kind::scattered) return stored.areas.size() > 10'000 ? most_rows : 90;
  if (stored.kind != Kind::regular) return most_rows;
  const std::size_t latitudes = stored.axes.front().values.size();
  return static_cast<int>(divide_up(latitudes, divide_up(latitudes, most_rows)));
}

void DrawnGrid::share_axes(int rows) {
  shares_ = {{0, 0, 1}};
  for (const Axis& axis : stored_->axes) {
    const std::size_t points = axis.values.size();
    const int most_cells = stored_->axes.size() == 1 ? 4 * rows : rows;
    const Division division = stored_->kind == Kind::regular
                                  ? overlaps(axis, rows)
                                  : groups(axis, stored_->kind == Kind::box ? most_cells : points);
    std::vector<Share> products;
    for (const Share& share : shares_) {
      for (const auto& [point, cell, length] : division.parts)
        products.push_back(
            {share.point * points + point, share.cell * division.axis.values.size() + cell, share.area * length});
    }
    shares_ = std::move(products);
    axes_.push_back(division.axis);
  }
}

void DrawnGrid::share_columns(int rows) {
  axes_ = {planet_axis(true, rows), planet_axis(false, rows)};
  const std::vector<double>& latitudes = stored_->axes[0].values;
  const std::vector<double>& longitudes = stored_->axes[1].values;
  const auto index_of = [&](double angle, int count) {
    return std::clamp(static_cast<int>(angle * rows / 180), 0, count - 1);
  };
  std::vector<Direction> directions;
  std::vector<std::vector<std::size_t>> columns_by_row(rows);
  std::vector<double> held(map_size());
  for (std::size_t column = 0; column < latitudes.size(); ++column) {
    const int row = index_of(latitudes[column] + 90, rows);
    const std::size_t cell = row * 2 * rows + index_of(longitudes[column], 2 * rows);
    directions.push_back(direction_of(latitudes[column], longitudes[column]));
    columns_by_row[row].push_back(column);
    shares_.push_back({column, cell, stored_->areas[column]});
    held[cell] += stored_->areas[column];
  }
  // The cells of a row have one area, however many columns they hold.
  for (Share& share : shares_) share.area /= held[share.cell];
  for (std::size_t cell = 0; cell < held.size(); ++cell) {
    if (held[cell] > 0) continue;
    const int row = static_cast<int>(cell) / (2 * rows);
    const Direction centre = direction_of(axes_[0].values[row], axes_[1].values[cell % axes_[1].values.size()]);
    const std::vector<std::size_t> nearest = nearest_columns(centre, row, columns_by_row, directions);
    for (const std::size_t column : nearest) shares_.push_back({column, cell, 1 / static_cast<double>(nearest.size())});
  }
}

bool DrawnGrid::is_planet() const { return stored_->kind == Kind::regular || stored_->kind == Kind::scattered; }

bool DrawnGrid::is_coarser_than_stored() const {
  return std::max({map_size(), section_size(), std::size_t{1}}) < stored_->areas.size();
}

std::size_t DrawnGrid::map_size() const {
  return axes_.size() == 2 ? axes_[0].values.size() * axes_[1].values.size() : 0;
}

std::size_t DrawnGrid::section_size() const {
  return axes_.empty() ? 0 : (is_planet() ? axes_.front() : axes_.back()).values.size();
}

template <class Target>
std::vector<double> DrawnGrid::means(std::span<const double> level, std::size_t count, Target target_of_cell) const {
  if (count == 0) return {};
  // Sums of departures from one of the values keep a uniform field, or a lone value, exact.
  std::vector<double> first(count, missing), sums(count), areas(count);
  for (const auto& [point, cell, area] : shares_) {
    if (!std::isfinite(level[point])) continue;
    const std::size_t target = target_of_cell(cell);
    if (std::isnan(first[target])) first[target] = level[point];
    sums[target] += area * (level[point] - first[target]);
    areas[target] += area;
  }
  for (std::size_t i = 0; i < count; ++i) first[i] += areas[i] > 0 ? sums[i] / areas[i] : 0;
  return first;
}

std::vector<double> DrawnGrid::map(std::span<const double> level) const {
  return means(level, map_size(), [](std::size_t cell) { return cell; });
}

std::vector<double> DrawnGrid::section(std::span<const double> level) const {
  const std::size_t columns = axes_.size() == 2 ? axes_[1].values.size() : 0;
  return means(level, section_size(), [columns, by_row = is_planet()](std::size_t cell) {
    return columns == 0 ? cell : by_row ? cell / columns : cell % columns;
  });
}

double DrawnGrid::total(std::span<const double> level) const {
  double first = missing, sum = 0, area = 0;
  for (std::size_t point = 0; point < level.size(); ++point) {
    if (!std::isfinite(level[point])) continue;
    if (std::isnan(first)) first = level[point];
    sum += stored_->areas[point] * (level[point] - first);
    area += stored_->areas[point];
  }
  if (area == 0) return missing;
  return stored_->kind == Kind::spectrum ? first * area + sum : first + sum / area;
}

}  // namespace ferrel::detail
