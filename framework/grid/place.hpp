#pragma once

#include <cmath>
#include <numbers>

namespace ferrel::detail {

/// [rad]
struct Place {
  double longitude;
  double latitude;
};

/// [rad] Admits a pole that was rounded to float.
inline constexpr double greatest_latitude = std::numbers::pi / 2 * (1 + 1e-7);

/// Of an angle.
struct Turn {
  double cosine = 1;
  double sine = 0;
};

/// The angle by which east and north at `from`, carried along the great circle to `to`, lie anticlockwise of east and
/// north there. With unit vectors e and n it is the direction of
/// (e_to . e_from + n_to . n_from) + i (n_to . e_from - e_to . n_from).
inline Turn turn(Place from, Place to) {
  const double apart = to.longitude - from.longitude;
  const double sines = std::sin(from.latitude) * std::sin(to.latitude);
  const double along = std::cos(apart) * (1 + sines) + std::cos(from.latitude) * std::cos(to.latitude);
  const double across = -std::sin(apart) * (std::sin(from.latitude) + std::sin(to.latitude));
  const double length = std::hypot(along, across);
  return {along / length, across / length};
}

/// A direction from the planet's centre: z to the north pole, x to longitude 0.
struct Direction {
  double x, y, z;

  friend Direction operator+(Direction a, Direction b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend Direction operator-(Direction a, Direction b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend Direction operator*(double s, Direction a) { return {s * a.x, s * a.y, s * a.z}; }
  friend double dot(Direction a, Direction b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
  friend Direction cross(Direction a, Direction b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
  }
  friend Direction unit(Direction a) { return (1 / std::sqrt(dot(a, a))) * a; }
};

inline Direction direction_of(Place place) {
  const double cosine = std::cos(place.latitude);
  return {cosine * std::cos(place.longitude), cosine * std::sin(place.longitude), std::sin(place.latitude)};
}

inline Place place_of(Direction direction) {
  return {std::atan2(direction.y, direction.x), std::atan2(direction.z, std::hypot(direction.x, direction.y))};
}

}  // namespace ferrel::detail
