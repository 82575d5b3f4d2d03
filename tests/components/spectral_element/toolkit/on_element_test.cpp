#include <gtest/gtest.h>

#include <array>

#include "tests/components/spectral_element/toolkit/any_space.hpp"
#include "tests/components/spectral_element/toolkit/space_probes.kernels.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/largest_difference.hpp"

namespace ferrel::spectral_element::testing {
namespace {

using namespace result_row;
using ferrel::testing::worse;

/// An element array on the host: a row's value at the i-th node of the space.
struct Nodes {
  Nodes(const AnyField& array, int rows) : values(to_host_as_double(array)), rows(rows), each(array.shape().columns) {}
  double operator()(Index i, int row) const { return values[(i / each * rows + row) * each + i % each]; }
  Index size() const { return std::ssize(values) / rows; }

  std::vector<double> values;
  Index rows, each;
};

template <class Real>
struct Probe {
  template <int Degree>
  Probe(Device& device, ElementSpace<Real, Degree> typed) : space(device, std::move(typed)) {
    differentiate = [&device, made = static_cast<const ElementSpace<Real, Degree>*>(space.space.get())](
                        const Field<Real>& from, const Field<Real>& to) {
      device.launch(made->elements(), Differentiate<Real, Degree>{made->tables(), from, to});
    };
  }

  /// Continuous, and otherwise as rough as can be.
  Field<Real> random_input() const {
    const Field<Real> array = space->allocate(3);
    const auto columns = allocate<Real>(array.device(), {3, space->grid()->columns()});
    space->sample_columns(columns, [](Point at, int row) { return noise(17 * at.x + 29 * at.y + row); });
    space->to_elements({{columns}}, array);
    return array;
  }

  /// An array of `function(i, row)`.
  Field<Real> array_of(int rows, const std::function<double(Index, int)>& function) const {
    const Field<Real> array = space->allocate(rows);
    const Index each = array.shape().columns;
    std::vector<double> values(array.shape().size());
    for (Index i = 0; i < std::ssize(values); ++i)
      values[i] = function(i / each / rows * each + i % each, static_cast<int>(i / each % rows));
    upload(array, std::span<const double>(values));
    return array;
  }
  double integral(const std::function<double(Index)>& function) const {
    return space->integral(array_of(1, [&](Index i, int) { return function(i); })).value();
  }

  Nodes results(const Field<Real>& input, bool assembled) const {
    const Field<Real> raw = space->allocate(count), mean = space->allocate(count);
    differentiate(input, raw);
    space.dss(raw, mean);
    return {assembled ? mean : raw, count};
  }

  AnySpace<Real> space;
  std::function<void(const Field<Real>&, const Field<Real>&)> differentiate;
};

Probe<double> probe_of(Device& device, const Kind& kind, int degree, int along_x, int along_y) {
  std::optional<Probe<double>> made;
  with_degree(degree, [&]<int Degree>() { made.emplace(device, kind.make<double, Degree>(along_x, along_y)); });
  return made.value();
}

/// An eigenfunction f of the Laplacian, the wind grad f + 2 k x grad f, and then grad f, its divergence and its curl.
std::array<double, 7> wave(const Kind& kind, Point at) {
  double f = std::sin(at.y) * std::cos(at.y) * std::cos(at.x), eigenvalue = -6.0 / 4;
  double east = -std::sin(at.y) * std::sin(at.x) / 2, north = std::cos(2 * at.y) * std::cos(at.x) / 2;
  if (kind.dimensions > 0) {
    const double k = 2 * pi / 3, l = kind.dimensions == 2 ? pi : 0;
    f = std::sin(k * at.x + 0.3) * std::cos(l * at.y + 0.2);
    east = k * std::cos(k * at.x + 0.3) * std::cos(l * at.y + 0.2);
    north = -l * std::sin(k * at.x + 0.3) * std::sin(l * at.y + 0.2);
    eigenvalue = -k * k - l * l;
  }
  return {f, east - 2 * north, north + 2 * east, east, north, eigenvalue * f, 2 * eigenvalue * f};
}

/// RMS errors of the strong and the weak gradient, divergence and curl. The weak ones are told the walls' values.
std::array<double, 6> errors_of(Device& device, const Kind& kind, int degree, int elements) {
  const Probe<double> probe = probe_of(device, kind, degree, elements, elements);
  const Field<double> input = probe.space->allocate(3), answers = probe.space->allocate(4);
  probe.space->sample(input, [&](Point at, int row) { return wave(kind, at)[row]; });
  probe.space->sample(answers, [&](Point at, int row) { return wave(kind, at)[3 + row]; });
  const Nodes in(input, 3), exact(answers, 4), out = probe.results(input, true);
  const auto error = [&](Index i, int row) {
    const double x = out(i, wall), y = out(i, wall + 1);
    const std::array through_walls{x * in(i, 0), y * in(i, 0), x * in(i, 1) + y * in(i, 2),
                                   x * in(i, 2) - y * in(i, 1)};
    return square(out(i, row) + (row >= weak ? through_walls[row - weak] : 0) - exact(i, row % weak));
  };
  std::array<double, 6> errors{};
  for (int row = 0, next = 0; row < wall; ++row) {
    if (row % weak == gradient) continue;
    const bool is_vector = row % weak == gradient + 1;
    errors[next++] =
        std::sqrt(probe.integral([&](Index i) { return error(i, row) + (is_vector ? error(i, row - 1) : 0); }));
  }
  return errors;
}

// A derivative costs the polynomial, of order degree + 1, one order.
TEST(OnElement, OperatorsConvergeAtTheOrderOfTheirDegree) {
  for_every_space([](Device& device, const Kind& kind, int degree) {
    if (device.kind() == DeviceKind::checked && kind.dimensions != 1) return;  // slow; see the next test
    const auto coarse = errors_of(device, kind, degree, 6), fine = errors_of(device, kind, degree, 12);
    for (std::size_t i = 0; i < fine.size(); ++i) EXPECT_GT(std::log2(coarse[i] / fine[i]), degree - 0.2) << i;
  });
}

TEST(OnElement, EveryDeviceGivesTheDerivativesOfTheCpu) {
  const auto cpu = Device::open("cpu", 1);
  for_every_space([&](Device& device, const Kind& kind, int degree) {
    if (device.kind() == DeviceKind::cpu) return;
    const Probe<double> here = probe_of(device, kind, degree, 2, 3), there = probe_of(*cpu, kind, degree, 2, 3);
    const Nodes found = here.results(here.random_input(), true), expected = there.results(there.random_input(), true);
    for (std::size_t i = 0; i < found.values.size(); ++i) ASSERT_NEAR(found.values[i], expected.values[i], 1e-12);
  });
}

/// Each derivative of the input is up to about degree^2 times its size, and is a sum of so many terms.
template <class Real>
void expect_identities(const Probe<Real>& probe, const Kind& kind) {
  const double rounding = 20 * square(probe.space.degree) * static_cast<double>(std::numeric_limits<Real>::epsilon());
  const Field<Real> input = probe.random_input();
  const Nodes in(input, 3), out = probe.results(input, false);
  const auto mean = [&](const std::function<double(Index)>& f) { return probe.integral(f) / kind.size(); };
  const auto scalar_times = [&](int row) { return mean([&](Index i) { return in(i, 0) * out(i, row); }); };
  const auto wind_dot = [&](int row) {
    return mean([&](Index i) { return in(i, 1) * out(i, row) + in(i, 2) * out(i, row + 1); });
  };
  const auto wind_cross = [&](int row) {
    return mean([&](Index i) { return in(i, 1) * out(i, row + 1) - in(i, 2) * out(i, row); });
  };
  ASSERT_GT(std::abs(wind_dot(gradient)), 20 * rounding);
  EXPECT_NEAR(scalar_times(weak + divergence), -wind_dot(gradient), rounding);
  EXPECT_NEAR(scalar_times(divergence), -wind_dot(weak + gradient), rounding);
  EXPECT_NEAR(scalar_times(weak + curl), wind_cross(gradient), rounding);
  EXPECT_NEAR(scalar_times(curl), wind_cross(weak + gradient), rounding);
  EXPECT_NEAR(scalar_times(divergence) + wind_dot(gradient),
              mean([&](Index i) { return in(i, 0) * (in(i, 1) * out(i, wall) + in(i, 2) * out(i, wall + 1)); }),
              rounding);
  EXPECT_NEAR(mean([&](Index i) { return out(i, weak + divergence); }), 0, rounding);
  EXPECT_NEAR(mean([&](Index i) { return out(i, weak + curl); }), 0, rounding);

  const Nodes second =
      probe.results(probe.array_of(3, [&](Index i, int row) { return out(i, std::max(row - 1, 0)); }), false);
  double largest = 0, largest_curl = 0;
  for (Index i = 0; i < second.size(); ++i) {
    largest = worse(largest, std::abs(second(i, divergence)));
    largest_curl = worse(largest_curl, std::abs(second(i, curl)));
  }
  EXPECT_LT(largest_curl, 20 * static_cast<double>(std::numeric_limits<Real>::epsilon()) * largest);
}

TEST(OnElement, IntegrationByPartsAndTheCurlOfAGradientHoldToRounding) {
  for_every_space([](Device& device, const Kind& kind, int degree) {
    expect_identities(probe_of(device, kind, degree, kind.dimensions == 1 ? 11 : 3, 2), kind);
    if (degree == 4) expect_identities(Probe<float>(device, kind.make<float, 4>(3, 1)), kind);
  });
}

TEST(OnElement, TheCurlOfAScalarIsItsGradientTurnedRightAndWallsStopWhatTheyShould) {
  ferrel::testing::on_every_device([](const std::shared_ptr<Device>& device) {
    for (const Kind& kind : kinds) {
      SCOPED_TRACE(kind.name);
      const Probe<double> probe(*device, kind.make<double, 3>(3, 2));
      const auto& space = static_cast<const ElementSpace<double, 3>&>(*probe.space.space);
      const Field<double> input = probe.random_input(), result = probe.space->allocate(8);
      const Field<double> positions = probe.space->allocate(2);
      space.sample(positions, [](Point at, int row) { return row == 0 ? at.x : at.y; });
      device->launch(space.elements(), TurnAndStop{space.tables(), input, result});
      const Nodes in(input, 3), out(result, 8), at(positions, 2), slopes = probe.results(input, false);
      for (Index i = 0; i < in.size(); ++i) {
        for (const int form : {0, 1}) {
          ASSERT_NEAR(out(i, 2 * form), slopes(i, form * weak + 1), 1e-13);
          ASSERT_NEAR(out(i, 2 * form + 1), -slopes(i, form * weak), 1e-13);
        }
        const bool x_wall = kind.x == Ends::walls && (at(i, 0) == -1 || at(i, 0) == 2);
        const bool y_wall = kind.y == Ends::walls && (at(i, 1) == 0 || at(i, 1) == 2);
        ASSERT_EQ(out(i, 4), x_wall ? 0 : in(i, 1));
        ASSERT_EQ(out(i, 5), y_wall ? 0 : in(i, 2));
        for (const int axis : {0, 1}) ASSERT_EQ(out(i, 6 + axis), x_wall || y_wall ? 0 : in(i, 1 + axis));
      }
    }
  });
}

/// The mode decays by a known factor in each forward step, and a steady `slope * x` may lie under it.
void expect_decay(ElementSpace<double, 4> space, bool is_cold, double slope, double eigenvalue,
                  const std::function<double(Point)>& mode) {
  constexpr int steps = 200;
  constexpr double seconds = 5e-4;
  const auto device = Device::open("cpu", 1);
  space.initialize(*device);
  const Field<double> first = space.allocate(1), second = space.allocate(1);
  space.sample(first, [&](Point at, int) { return mode(at) + slope * at.x; });
  diffuse(space, steps, {.seconds = seconds, .is_cold = is_cold, .slope = slope}, first, second);
  const std::vector<Point> points{{-1, 0}, {-0.7, 0.3}, {0.2, 1.9}, {1.3, 1.1}, {2, 2}};
  const std::vector<double> found = space.interpolate(second, 0, points);
  for (std::size_t i = 0; i < points.size(); ++i)
    EXPECT_NEAR(found[i], std::pow(1 - seconds * eigenvalue, steps) * mode(points[i]) + slope * points[i].x, 2e-5);
}

TEST(OnElement, HeatDecaysAsItShouldBetweenColdWallsAndWallsWithAGivenFlux) {
  using Made = ElementSpace<double, 4>;
  const Side x{-1, 2, 6, Ends::walls}, y{0, 2, 4, Ends::walls};
  constexpr double k = pi / 3, l = pi / 2;
  expect_decay(Made::plane(x, y), true, 0, k * k + l * l,
               [](Point at) { return std::sin(k * (at.x + 1)) * std::sin(l * at.y); });
  expect_decay(Made::plane(x, y), false, 0.7, k * k + l * l,
               [](Point at) { return std::cos(k * (at.x + 1)) * std::cos(l * at.y); });
  expect_decay(Made::line(x), true, 0, k * k, [](Point at) { return std::sin(k * (at.x + 1)); });
  expect_decay(Made::line(x), false, 0.7, k * k, [](Point at) { return std::cos(k * (at.x + 1)); });
}

}  // namespace
}  // namespace ferrel::spectral_element::testing
