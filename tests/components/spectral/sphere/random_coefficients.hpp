#pragma once

#include <algorithm>
#include <random>
#include <vector>

#include "components/spectral/sphere/spherical_transform.hpp"

namespace ferrel::testing {

/// A white spectrum of real fields with no mean, within +-1. It depends on the seed and the global index alone.
inline std::vector<double> random_coefficients(const spectral::Sphere& sphere, int fields, int seed) {
  std::mt19937_64 random(seed);
  std::uniform_real_distribution<double> uniform(-1, 1);
  std::vector<double> all(sphere.coefficients()->global_size), local;
  for (int row = 0; row < 2 * fields; ++row) {
    std::ranges::generate(all, [&] { return uniform(random); });
    std::fill_n(all.begin(), row % 2 == 0 ? 1 : sphere.truncation() + 1, 0);
    for (const Index index : sphere.coefficients()->global_index) local.push_back(all[index]);
  }
  return local;
}

template <class Real>
Field<Real> coefficient_field(Device& device, const spectral::Sphere& sphere, int fields) {
  return allocate<Real>(device, {2 * fields, sphere.coefficients()->size()});
}

template <class Real>
Field<Real> random_field(Device& device, const spectral::Sphere& sphere, int fields, int seed) {
  const Field<Real> field = coefficient_field<Real>(device, sphere, fields);
  upload(field, random_coefficients(sphere, fields, seed));
  return field;
}

template <class Real>
Field<Real> grid_field(Device& device, const spectral::Sphere& sphere, int fields) {
  return allocate<Real>(device, {fields, sphere.grid()->columns()});
}

/// Everything that a transform can make of `fields` random scalars and winds, there and back.
template <class Real>
struct EveryTransform {
  EveryTransform(Device& device, const spectral::Sphere& sphere, int fields, int capacity) {
    using Transform = spectral::SphericalTransform<Real>;
    for (int i = 0; i < 3; ++i) given.push_back(random_field<Real>(device, sphere, fields, i));
    for (int i = 0; i < 5; ++i) values.push_back(grid_field<Real>(device, sphere, fields));
    for (int i = 0; i < 4; ++i) found.push_back(coefficient_field<Real>(device, sphere, fields));
    const Transform transform(device, sphere, capacity);
    transform.to_grid({Transform::values_of(given[0], values[0]),
                       Transform::wind_of(given[1], given[2], values[1], values[2]),
                       Transform::gradient_of(given[0], values[3], values[4])});
    transform.to_coefficients({Transform::coefficients_of(values[0], found[0]),
                               Transform::curl_and_divergence_of(values[1], values[2], found[1], found[2]),
                               Transform::curl_and_divergence_of(values[3], values[4], {}, found[3])});
  }

  std::vector<Field<Real>> given;   ///< Scalar, vorticity, divergence.
  std::vector<Field<Real>> values;  ///< Scalar, wind, the scalar's gradient.
  std::vector<Field<Real>> found;   ///< As `given`, and the scalar's Laplacian.
};

}  // namespace ferrel::testing
