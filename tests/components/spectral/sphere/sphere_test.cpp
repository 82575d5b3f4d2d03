#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numbers>
#include <numeric>

#include "components/spectral/sphere/schedule.hpp"
#include "framework/error.hpp"
#include "tests/components/spectral/sphere/random_coefficients.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/largest_difference.hpp"

namespace ferrel::spectral {
namespace {

using std::cos;
using std::sin;
using std::sqrt;
using std::numbers::pi;
using namespace testing;
using Function = std::function<double(double longitude, double latitude)>;

constexpr double radius = 6.371e6;
template <class Real>
constexpr double epsilon = static_cast<double>(std::numeric_limits<Real>::epsilon());

template <class Error, class Call>
void expect_refusal(const Call& call, const std::string& text) {
  EXPECT_THAT(call, ::testing::ThrowsMessage<Error>(::testing::HasSubstr(text)));
}

std::vector<double> sampled(const Sphere& sphere, const Function& function) {
  std::vector<double> values(sphere.grid()->columns());
  std::ranges::transform(sphere.grid()->longitude, sphere.grid()->latitude, values.begin(), function);
  return values;
}

template <class Real>
Field<Real> sampled_field(Device& device, const Sphere& sphere, const Function& function) {
  const Field<Real> field = grid_field<Real>(device, sphere, 1);
  upload(field, sampled(sphere, function));
  return field;
}

template <class Real>
std::vector<double> synthesized(Device& device, const Sphere& sphere, const std::vector<double>& coefficients) {
  const Field<Real> given = coefficient_field<Real>(device, sphere, 1);
  const Field<Real> values = grid_field<Real>(device, sphere, 1);
  upload(given, coefficients);
  const SphericalTransform<Real> transform(device, sphere, 1);
  transform.to_grid({transform.values_of(given, values)});
  return to_host_as_double(values);
}

std::vector<double> one_harmonic(const Sphere& sphere, int degree, int order, double real, double imaginary) {
  const Index count = sphere.coefficients()->size();
  std::vector<double> coefficients(2 * count);
  coefficients[sphere.global_index(degree, order)] = real;
  coefficients[count + sphere.global_index(degree, order)] = imaginary;
  return coefficients;
}

/// Rounding a ring's latitude moves the functions of degree T by about T epsilon, and vectors are divided by a cosine
/// that falls to 1 / T; in single precision the tables are still made in double.
template <class Real>
void expect_round_trips(Device& device, const Sphere& sphere, int fields, int capacity) {
  const EveryTransform<Real> all(device, sphere, fields, capacity);
  const double size = sphere.truncation() + 2;
  const double scalar = 3 * sqrt(size) * epsilon<Real> + 20 * size * epsilon<double>;
  const double vector = scalar + 3 * size * epsilon<Real> + 20 * size * epsilon<double>;
  for (int i = 0; i < 3; ++i) {
    EXPECT_LT(largest_difference(to_host_as_double(all.given[i]), to_host_as_double(all.found[i])),
              i == 0 ? scalar : vector)
        << i;
  }
  std::vector<double> expected = to_host_as_double(all.given[0]);
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const double n = sphere.degrees()[i % sphere.degrees().size()];
    expected[i] *= -n * (n + 1) / (radius * radius);
  }
  EXPECT_LT(largest_difference(expected, to_host_as_double(all.found[3])), vector * size * size / (radius * radius));
}

TEST(Sphere, HasTheUsualGrids) {
  for (const auto& [truncation, longitudes] :
       {std::pair{0, 8}, {21, 64}, {31, 96}, {42, 128}, {63, 192}, {85, 256}, {106, 320}, {170, 512}}) {
    const Sphere sphere(truncation, radius);
    EXPECT_EQ(sphere.longitudes(), longitudes);
    EXPECT_EQ(sphere.rings(), longitudes / 2);
    EXPECT_EQ(sphere.coefficients()->size(), (truncation + 1) * (truncation + 2) / 2);
    const std::vector<double>& area = sphere.grid()->area;
    EXPECT_NEAR(std::reduce(area.begin(), area.end()) / (4 * pi * radius * radius), 1, 1e-12);
  }
}

TEST(Sphere, RingsAreScipysGaussianNodes) {
  const Sphere sphere(42, radius);  // scipy.special.roots_legendre(64), version 1.10
  for (const auto& [ring, degrees, weight] : {std::tuple{0, 87.86379883923247, 0.0008916403608491559},
                                              {17, 40.46364817811504, 0.01852756427012001},
                                              {32, -1.3953069108194927, 0.024345478504569813}}) {
    EXPECT_NEAR(sphere.latitude(ring) * 180 / pi, degrees, 1e-12);
    EXPECT_NEAR(sphere.weight(ring), weight, 1e-14);
  }
}

TEST(Sphere, StencilIsOfFourthOrderEverywhere) {
  const Function smooth = [](double lon, double lat) { return sin(lat) + cos(lat) * sin(lon + 1); };
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> uniform(-1, 1);
  for (const int truncation : {0, 10, 42}) {
    const Sphere sphere(truncation, radius);
    const std::vector<double> values = sampled(sphere, smooth);
    for (int trial = 0; trial < 400; ++trial) {
      const double longitude = trial % 7 == 0 ? -1e-18 : 10 * uniform(random);
      const double latitude = std::clamp(1.7 * uniform(random), -pi / 2, pi / 2);
      double weight = 0, value = 0;
      for (const StencilTerm& term : sphere.grid()->stencil(longitude, latitude)) {
        weight += term.weight;
        value += term.weight * values.at(term.column);
      }
      EXPECT_NEAR(weight, 1, 1e-13);
      // Lagrange's remainder is at most 3 h^4 / 128 each way, and the gap over a pole is 1.5 h.
      EXPECT_NEAR(value, smooth(longitude, latitude), 0.15 * std::pow(2 * pi / sphere.longitudes(), 4));
    }
  }
}

TEST(Sphere, RefusesWhatLiesBeyondItsLimits) {
  expect_refusal<InputError>([] { Sphere(-1, radius); }, "from 0 to 2047, not -1");
  expect_refusal<InputError>([] { Sphere(2'000'000'000, radius); }, "from 0 to 2047");
  expect_refusal<InputError>([] { Sphere(4, std::nan("")); }, "radius must be positive");
  expect_refusal<InputError>([] { Sphere(4, 0); }, "radius must be positive");
  for (const int longitudes : {-8, 16, 20, 1 << 30}) {
    expect_refusal<InputError>([&] { Sphere(8, radius, {}, {longitudes}); }, "a multiple of 8 from 17 to 8192");
  }
  for (const int rings : {-2, 8, 11, 1 << 30}) {
    expect_refusal<InputError>([&] { Sphere(8, radius, {}, {0, rings}); }, "an even number from 9 to 4096");
  }
}

TEST(SphericalTransform, SingleHarmonicsHaveTheirClosedForms) {
  const Sphere sphere(5, radius);
  const std::tuple<int, int, double (*)(double, double)> harmonics[] = {
      {0, 0, [](double, double) { return 1.0; }},
      {1, 0, [](double s, double) { return sqrt(3) * s; }},
      {1, 1, [](double, double c) { return sqrt(1.5) * c; }},
      {2, 0, [](double s, double) { return sqrt(1.25) * (3 * s * s - 1); }},
      {2, 1, [](double s, double c) { return sqrt(7.5) * s * c; }},
      {3, 2, [](double s, double c) { return sqrt(105 / 8.0) * s * c * c; }},
      {5, 5, [](double, double c) { return sqrt(693 / 256.0) * std::pow(c, 5); }}};
  on_every_device_and_precision([&]<class Real>(const std::shared_ptr<Device>& device, Real) {
    const SphericalTransform<Real> transform(*device, sphere, 1);
    for (const auto& harmonic : harmonics) {
      const int n = std::get<0>(harmonic), m = std::get<1>(harmonic);
      const Function expected = [&](double lon, double lat) {
        return std::get<2>(harmonic)(sin(lat), cos(lat)) * (m == 0 ? 0.5 : cos(m * lon) - 0.5 * sin(m * lon));
      };
      const std::vector<double> values =
          synthesized<Real>(*device, sphere, one_harmonic(sphere, n, m, 0.5, m == 0 ? std::nan("") : 0.25));
      EXPECT_LT(largest_difference(values, sampled(sphere, expected)), 30 * epsilon<Real>) << n << " " << m;

      const Field<Real> given = sampled_field<Real>(*device, sphere, expected);
      const Field<Real> found = coefficient_field<Real>(*device, sphere, 1);
      transform.to_coefficients({transform.coefficients_of(given, found)});
      EXPECT_LT(largest_difference(to_host_as_double(found), one_harmonic(sphere, n, m, 0.5, m == 0 ? 0 : 0.25)),
                10 * epsilon<Real>);
    }
  });
}

TEST(SphericalTransform, HarmonicsAreScipys) {
  // (-1)^m sqrt(4 pi) scipy.special.sph_harm, version 1.10: degree, order, ring, longitude, real and imaginary part.
  const std::tuple<int, int, int, int, double, double> points[] = {
      {42, 0, 0, 0, 4.2799226514482, 0},
      {42, 42, 31, 5, -1.7018163680734, -2.0736692444007},
      {37, 20, 12, 77, 2.1341247608697, 0.42450380846815},
      {30, 11, 50, 101, 0.19063130896274, 0.40305603858869},
      {41, 3, 62, 9, 0.87002081204111, 3.4733177782055},
      {25, 24, 40, 127, -0.31319080275268, 0.75610948361608}};
  const Sphere sphere(42, radius);
  on_every_device([&](const std::shared_ptr<Device>& device) {
    for (const auto& [n, m, ring, i, real, imaginary] : points) {
      const std::vector<double> values = synthesized<double>(*device, sphere, one_harmonic(sphere, n, m, 1, 3));
      EXPECT_NEAR(values[ring * 128 + i], m == 0 ? real : 2 * (real - 3 * imaginary), 5e-12) << n << " " << m;
    }
  });
}

/// The sum over m of Y(n, m) here times its conjugate at (0, 0) is (2 n + 1) P_n of the angle's cosine. In single
/// precision, P(m, m) underflows here on rings where P(n, m) is large.
TEST(SphericalTransform, HighDegreesObeyTheAdditionTheorem) {
  constexpr int n = 700;
  const Sphere sphere(n, radius, {}, {1440, 702});
  std::vector<double> central{1};  // (2 k - 1)!! / (2 k)!!
  for (int k = 1; k <= n; ++k) central.push_back(central.back() * (1 - 0.5 / k));
  std::vector<double> coefficients(2 * sphere.coefficients()->size());
  for (int m = n, sign = 1; m >= 0; m -= 2, sign = -sign) {
    coefficients[sphere.global_index(n, m)] = sign * sqrt(central[(n + m) / 2] * central[(n - m) / 2] / (2 * n + 1));
  }
  const auto device = Device::open("cpu", 1);
  const std::vector<double> single = synthesized<float>(*device, sphere, coefficients);
  const std::vector<double> values = synthesized<double>(*device, sphere, coefficients);
  EXPECT_LT(largest_difference(single, values), 4 * epsilon<float>);
  for (std::size_t i = 0; i < values.size(); i += 997) {
    const double x = cos(sphere.grid()->latitude[i]) * cos(sphere.grid()->longitude[i]);
    double previous = 1, legendre = x;
    for (int k = 1; k < n; ++k)
      previous = std::exchange(legendre, ((2 * k + 1) * x * legendre - k * previous) / (k + 1));
    EXPECT_NEAR(values[i], legendre, n * n * epsilon<double>);
  }
}

/// A Rossby-Haurwitz wave of wavenumber 4, on a solid rotation that crosses the poles. Turned by a right angle, its
/// wind is the stream function's gradient, and has the vorticity for its divergence.
TEST(SphericalTransform, WindsHaveTheirClosedForms) {
  constexpr double spin = 8e-6, tilt = 5e-6, wave = 7e-6;  // [s-1]
  const Function stream = [](double lon, double lat) {
    return radius * radius *
           (-spin * sin(lat) + tilt * cos(lat) * cos(lon) + wave * std::pow(cos(lat), 4) * sin(lat) * cos(4 * lon));
  };
  const Function u = [](double lon, double lat) {
    return radius * (spin * cos(lat) + tilt * sin(lat) * cos(lon) +
                     wave * std::pow(cos(lat), 3) * (5 * sin(lat) * sin(lat) - 1) * cos(4 * lon));
  };
  const Function v = [](double lon, double lat) {
    return -radius * (tilt * sin(lon) + 4 * wave * std::pow(cos(lat), 3) * sin(lat) * sin(4 * lon));
  };
  const Function vorticity = [](double lon, double lat) {
    return 2 * spin * sin(lat) - 2 * tilt * cos(lat) * cos(lon) -
           30 * wave * std::pow(cos(lat), 4) * sin(lat) * cos(4 * lon);
  };
  const Function minus_u = [&](double lon, double lat) { return -u(lon, lat); };
  const Sphere sphere(5, radius);  // the wave is of the highest degree
  on_every_device_and_precision([&]<class Real>(const std::shared_ptr<Device>& device, Real) {
    using Transform = SphericalTransform<Real>;
    const Transform transform(*device, sphere, 8);
    const auto on_grid = [&](const Function& function) { return sampled_field<Real>(*device, sphere, function); };
    const Field<Real> given[] = {on_grid(stream), on_grid(vorticity), on_grid(u), on_grid(v), on_grid(minus_u)};
    const Field<Real> spectra = coefficient_field<Real>(*device, sphere, 6);
    const auto spectrum = [&](int i) { return rows_of(spectra, 2 * i, 2); };
    transform.to_coefficients({Transform::coefficients_of(given[0], spectrum(0)),
                               Transform::coefficients_of(given[1], spectrum(1)),
                               Transform::curl_and_divergence_of(given[2], given[3], spectrum(2), spectrum(3)),
                               Transform::curl_and_divergence_of(given[3], given[4], {}, spectrum(4)),
                               Transform::curl_and_divergence_of(given[3], given[4], spectrum(5), {})});
    std::vector<Field<Real>> out;
    for (int i = 0; i < 10; ++i) out.push_back(grid_field<Real>(*device, sphere, 1));
    transform.to_grid({Transform::wind_of(spectrum(1), {}, out[0], out[1]),
                       Transform::wind_of({}, spectrum(1), out[2], out[3]),
                       Transform::gradient_of(spectrum(0), out[4], out[5]), Transform::values_of(spectrum(2), out[6]),
                       Transform::values_of(spectrum(3), out[7]), Transform::values_of(spectrum(4), out[8]),
                       Transform::values_of(spectrum(5), out[9])});
    const Function zero = [](double, double) { return 0.0; };
    const Function expected[] = {u, v, v, minus_u, v, minus_u, vorticity, zero, vorticity, zero};
    for (int i = 0; i < 10; ++i) {
      EXPECT_LT(largest_difference(to_host_as_double(out[i]), sampled(sphere, expected[i])),
                30 * epsilon<Real> * (i < 6 ? 100 : 1e-4))
          << i;
    }
  });
}

TEST(SphericalTransform, RoundTripsOnGridsOfAnyShape) {
  on_every_device_and_precision([&]<class Real>(const std::shared_ptr<Device>& device, Real) {
    std::mt19937 random(sizeof(Real));
    const auto up_to = [&](int most) { return static_cast<int>(random() % (most + 1)); };
    for (int trial = 0; trial < 16; ++trial) {
      const int truncation = trial < 4 ? trial : up_to(26);
      const Sphere::Points points{8 * (truncation / 4 + 1 + up_to(3)), 2 * (truncation / 2 + 1 + up_to(14))};
      const int fields = 1 + up_to(8), capacity = 1 + up_to(50);
      SCOPED_TRACE(
          ::testing::PrintToString(std::vector{truncation, points.longitudes, points.rings, fields, capacity}));
      expect_round_trips<Real>(*device, Sphere(truncation, radius, {}, points), fields, capacity);
    }
  });
}

TEST(SphericalTransform, RoundTripsOverSeveralOfAGpusTiles) {
  on_every_device([](const std::shared_ptr<Device>& device) {
    expect_round_trips<double>(*device, Sphere(129, radius, {}, {264, 134}), 1, 8);
    expect_round_trips<float>(*device, Sphere(9, radius), 15, 75);
  });
}

TEST(SphericalTransform, RoundTripsAtT341InSinglePrecision) {
  expect_round_trips<float>(*Device::open("cpu", 1), Sphere(341, radius), 2, 10);
}

TEST(SphericalTransform, BitsDependNeitherOnThreadsNorOnOtherFields) {
  const Sphere sphere(21, radius);
  on_every_device_and_precision([&]<class Real>(const std::shared_ptr<Device>& device, Real) {
    const auto threaded = Device::open(device->name(), 3);
    const EveryTransform<Real> alone(*device, sphere, 1, 1);
    const EveryTransform<Real> among_many(*threaded, sphere, 19, 100);
    const EveryTransform<Real> in_passes(*device, sphere, 19, 1);
    for (const auto member : {&EveryTransform<Real>::values, &EveryTransform<Real>::found}) {
      for (std::size_t i = 0; i < (alone.*member).size(); ++i) {
        const std::vector<Real> first = to_host((alone.*member)[i]);
        const std::vector<Real> all = to_host((among_many.*member)[i]);
        EXPECT_TRUE(std::equal(first.begin(), first.end(), all.begin())) << i;
        EXPECT_TRUE(all == to_host((in_passes.*member)[i])) << i;
      }
    }
  });
}

TEST(SphericalTransform, TakesManyGroupsWritesPaddingAndKeepsNaNToItsField) {
  const Sphere sphere(6, radius);
  on_every_device([&](const std::shared_ptr<Device>& device) {
    using Transform = SphericalTransform<double>;
    constexpr int fields = 37;
    const Transform transform(*device, sphere, fields);
    std::vector<double> expected = random_coefficients(sphere, fields, 1);
    const Index count = sphere.coefficients()->size();
    expected[2 * count + 9] = std::nan("");
    const Field<double> given = coefficient_field<double>(*device, sphere, fields);
    upload(given, expected);
    const Field<double> values = grid_field<double>(*device, sphere, fields);
    const Field<double> found = allocate<double>(*device, {2 * fields, padded(count)});
    std::vector<Transform::ToGrid> groups{Transform::values_of(rows_of(given, 0, 0), rows_of(values, 0, 0))};
    for (int i = 0; i < fields; ++i)
      groups.push_back(Transform::values_of(rows_of(given, 2 * i, 2), rows_of(values, i, 1)));
    const Index allocations = device->memory().statistics().allocations;
    transform.to_grid(groups);
    transform.to_coefficients({Transform::coefficients_of(values, found)});
    EXPECT_EQ(device->memory().statistics().allocations, allocations);

    const std::vector<double> result = to_host(found);
    for (Index row = 0; row < 2 * fields; ++row) {
      for (Index i = 0; row / 2 != 1 && i < padded(count); ++i) {
        EXPECT_NEAR(result[row * padded(count) + i], expected[row * count + std::min(i, count - 1)], 1e-14);
      }
    }
  });
}

TEST(SphericalTransform, ATableThatIsMadeInPartsGivesTheSameBits) {
  const Sphere sphere(21, radius);
  on_every_device([&](const std::shared_ptr<Device>& device) {
    const auto round_trip = [&](std::size_t table_bytes) {
      const Field<float> coefficients = random_field<float>(*device, sphere, 3, 1);
      const Field<float> values = grid_field<float>(*device, sphere, 3);
      const detail::Pass<float> pass{{{detail::SphericalKind::scalar, {coefficients}, {values}}}, 1, 3};
      const auto schedule = detail::TiledSchedule<float>::make(*device, sphere, 3, table_bytes);
      schedule->to_grid(pass);
      fill(coefficients, 0);
      schedule->to_coefficients(pass);
      return to_host_as_double(coefficients);
    };
    const std::vector<double> whole = round_trip(1 << 20);
    EXPECT_LT(largest_difference(whole, random_coefficients(sphere, 3, 1)), 1e-6);
    for (const std::size_t bytes : {0, 5000}) EXPECT_EQ(round_trip(bytes), whole);
  });
}

TEST(SphericalTransform, KnowsItsMemoryBeforehand) {
  const Sphere sphere(85, radius);
  on_every_device([&](const std::shared_ptr<Device>& device) {
    if (device->kind() == DeviceKind::cuda) return;  // the FFT's work area there is shared, and not counted
    const SphericalTransform<float> transform(*device, sphere, 40);
    const auto used = static_cast<double>(device->memory().statistics().used_bytes);
    EXPECT_NEAR(static_cast<double>(transform.bytes_needed(device->kind(), sphere, 40)), used, 0.1 * used);
  });
}

TEST(SphericalTransform, RefusesArraysOfTheWrongShape) {
  using Transform = SphericalTransform<float>;
  const auto device = Device::open("cpu", 1);
  const Sphere sphere(5, radius);
  const Transform transform(*device, sphere, 2);
  const Field<float> coefficients = random_field<float>(*device, sphere, 2, 1);
  const Field<float> values = grid_field<float>(*device, sphere, 2);
  const auto refused = [&](const Transform::ToGrid& group, const char* text) {
    expect_refusal<RunError>([&] { transform.to_grid({group}); }, text);
  };
  refused(Transform::values_of(rows_of(coefficients, 0, 2), values),
          "coefficients of 2 rows by 32 padded columns; it needs 4 by 32");
  refused(Transform::values_of(coefficients, coefficients), "grid values of 4 rows by 32");
  refused(Transform::values_of(coefficients, rows_of(values, 1, 2)), "names rows that its grid values lack");
  refused(Transform::wind_of({}, {}, values, values), "coefficients of 0 rows");
  refused(Transform::gradient_of(coefficients, values, {}), "grid values of 0 rows");
  refused(Transform::values_of(coefficients, grid_field<float>(*Device::open("checked"), sphere, 2)),
          "another device's memory");
  expect_refusal<InputError>([&] { Transform(*device, sphere, 0); }, "1 field or more");
}

TEST(SphericalTransform, RefusesOnlyAnOverlapThatWouldSpoilAnInput) {
  using Transform = SphericalTransform<double>;
  const Sphere sphere(5, radius);
  on_every_device([&](const std::shared_ptr<Device>& device) {
    const Transform transform(*device, sphere, 1);
    const Field<double> given = random_field<double>(*device, sphere, 40, 1);
    const Field<double> values = grid_field<double>(*device, sphere, 40);
    const auto coefficients_in = [&](int first_row, int fields) {
      View<double> view = rows_of(given, 0, 2 * fields);
      view.data = values.view().from_row(first_row).data;
      return view;
    };
    transform.to_grid({Transform::values_of(given, values)});
    const std::vector<double> before = to_host_as_double(values);
    expect_refusal<RunError>([&] { transform.to_grid({Transform::values_of(coefficients_in(0, 40), values)}); },
                             "overlaps an input");
    expect_refusal<RunError>(
        [&] { transform.to_coefficients({Transform::coefficients_of(values, coefficients_in(20, 40))}); },
        "overlaps an input");
    EXPECT_EQ(to_host_as_double(values), before);

    // Coefficients are shorter than values, so these stay behind the reading.
    transform.to_coefficients({Transform::coefficients_of(values, coefficients_in(0, 40))});
    const Field<double> again = grid_field<double>(*device, sphere, 40);
    transform.to_grid({Transform::values_of(coefficients_in(0, 40), again)});
    EXPECT_LT(largest_difference(to_host_as_double(again), before), 1e-12);
  });
}

}  // namespace
}  // namespace ferrel::spectral
