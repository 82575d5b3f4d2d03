#pragma once

// Measures of error that keep a NaN, so that it fails any comparison. std::max would drop it.

#include <algorithm>
#include <cmath>
#include <vector>

namespace ferrel::testing {

inline double worse(double error, double other) { return std::isnan(error) || error > other ? error : other; }

/// Throws if the sizes differ.
inline double largest_difference(const std::vector<double>& a, const std::vector<double>& b) {
  double largest = 0;
  for (std::size_t i = 0; i < std::max(a.size(), b.size()); ++i) largest = worse(largest, std::abs(a.at(i) - b.at(i)));
  return largest;
}

inline double largest_distance(const std::vector<double>& a, double from) {
  return largest_difference(a, std::vector<double>(a.size(), from));
}

}  // namespace ferrel::testing
