#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <random>

#include "components/spectral_element/toolkit/column_space.hpp"
#include "components/spectral_element/toolkit/extruded_space.hpp"
#include "tests/components/spectral_element/toolkit/column_probes.kernels.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/largest_difference.hpp"

namespace ferrel::spectral_element::detail {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

constexpr double pi = std::numbers::pi;

/// From 0 to 1, three times as thick at the top as at the ground.
ColumnSpace<double> stretched(int layers) {
  std::vector<double> faces;
  for (int face = layers; face >= 0; --face) faces.push_back(0.5 * face / layers * (1 + 1.0 * face / layers));
  return ColumnSpace<double>(faces);
}

/// On the host, one number is a lane.
auto operators_on(const ColumnSpace<double>& space) {
  return Column(space.layers(), [&space](int k) { return space.face_height(k) - space.face_height(k + 1); });
}

struct Stored {
  std::vector<double>& values;
  double operator()(int k) const { return values.at(k); }
  void set(int k, double value) const { values.at(k) = value; }
};

std::vector<double> random_values(std::mt19937& random, Index count, double low = -1, double high = 1) {
  std::vector<double> values(count);
  for (double& value : values) value = std::uniform_real_distribution(low, high)(random);
  return values;
}

/// Of the greatest `error(space, index)` over the indices from `first` to `layers - last`.
template <class Error>
double order_of(int first, int last, const Error& error) {
  const auto greatest = [&](int layers) {
    const ColumnSpace<double> space = stretched(layers);
    double worst = 0;
    for (int i = first; i <= layers - last; ++i) worst = testing::worse(worst, std::abs(error(space, i)));
    return worst;
  };
  return std::log2(greatest(64) / greatest(128));
}

double wave(double z) { return std::sin(3 * z + 1); }
double wave_slope(double z) { return 3 * std::cos(3 * z + 1); }
auto wave_at_centres(const ColumnSpace<double>& space) {
  return [&space](int k) { return wave(space.centre_height(k)); };
}
auto wave_at_faces(const ColumnSpace<double>& space) {
  return [&space](int face) { return wave(space.face_height(face)); };
}

TEST(Column, InterpolatesDifferencesAndIntegratesAtSecondOrder) {
  using Space = ColumnSpace<double>;
  const FixedGradient<double> top{wave_slope(1)}, bottom{wave_slope(0)};
  const double area = (std::cos(1) - std::cos(4)) / 3;
  const double orders[] = {
      order_of(0, 1,
               [](const Space& s, int k) {
                 return operators_on(s).to_centre(wave_at_faces(s), k) - wave(s.centre_height(k));
               }),
      order_of(0, 1,
               [](const Space& s, int k) {
                 return operators_on(s).derivative_at_centre(wave_at_faces(s), k) - wave_slope(s.centre_height(k));
               }),
      order_of(0, 0,
               [](const Space& s, int i) {
                 return operators_on(s).to_face(wave_at_centres(s), i) - wave(s.face_height(i));
               }),
      order_of(0, 0,
               [&](const Space& s, int i) {
                 return operators_on(s).to_face(wave_at_centres(s), i, top, bottom) - wave(s.face_height(i));
               }),
      order_of(0, 0,
               [&](const Space& s, int i) {
                 return operators_on(s).derivative_at_face(wave_at_centres(s), i, top, bottom) -
                        wave_slope(s.face_height(i));
               }),
      order_of(0, 1, [&](const Space& s, int) { return operators_on(s).integral(wave_at_centres(s)) - area; }),
      order_of(0, 1, [&](const Space& s, int) { return operators_on(s).integral_of_faces(wave_at_faces(s)) - area; })};
  EXPECT_THAT(orders, ::testing::Each(::testing::DoubleNear(2, 0.1)));
}

TEST(Column, EveryBoundaryConditionIsExactForAStraightLine) {
  const ColumnSpace<double> space = stretched(2);
  const auto column = operators_on(space);
  const auto line = [&](int k) { return 5 - 2 * space.centre_height(k); };
  const auto check = [&](const auto& top, const auto& bottom) {
    for (int face = 0; face <= 2; ++face) {
      EXPECT_NEAR(column.to_face(line, face, top, bottom), 5 - 2 * space.face_height(face), 1e-14);
      EXPECT_NEAR(column.derivative_at_face(line, face, top, bottom), -2, 1e-14);
    }
  };
  check(FixedValue<double>{3}, FixedGradient<double>{-2});
  check(FixedGradient<double>{-2}, Extrapolated{});
  check(Extrapolated{}, FixedValue<double>{5});
}

TEST(Column, SumsByPartsAndUndoesItsDerivativeToRounding) {
  std::mt19937 random(1);
  for (int layers = 2; layers < 30; ++layers) {
    std::vector<double> thickness = random_values(random, layers, 0.1, 2), centres = random_values(random, layers),
                        faces = random_values(random, layers + 1), sums(layers + 1);
    const Column column(layers, Stored{thickness});
    const Stored c{centres}, f{faces};
    const FixedValue<double> top{0.7}, bottom{-0.2};
    EXPECT_NEAR(column.integral([&](int k) {
      return c(k) * column.derivative_at_centre(f, k);
    }) + column.integral_of_faces([&](int i) { return f(i) * column.derivative_at_face(c, i, top, bottom); }),
                top.value * f(0) - bottom.value * f(layers), 1e-14);

    const auto derivative = [&](int k) { return column.derivative_at_centre(f, k); };
    column.integrate_upward(derivative, f(layers), Stored{sums});
    EXPECT_THAT(sums, ::testing::Pointwise(::testing::DoubleNear(1e-14), faces));
    std::ranges::fill(sums, 9);
    column.integrate_downward(derivative, f(0), Stored{sums});
    EXPECT_THAT(sums, ::testing::Pointwise(::testing::DoubleNear(1e-14), faces));
  }
}

TEST(Column, UpwindingHasItsOrderAndDampsInBothDirections) {
  for (const double upward : {1.0, -1.0}) {
    // One period of a sine, whose variance only the scheme can change.
    const auto measure = [&](int layers, bool third) {
      const auto c = [&](int k) { return std::sin(2 * pi * (0.5 - k) / layers); };
      const auto value = [&](int face) {
        return third ? upwind3(c, 3 * layers, face, upward) : upwind1(c, face, upward);
      };
      double error = 0, growth = 0;
      for (int k = layers; k < 2 * layers; ++k) {
        const double derivative = (value(k) - value(k + 1)) * layers;
        error = std::max(error, std::abs(derivative - 2 * pi * std::cos(2 * pi * (0.5 - k) / layers)));
        growth -= c(k) * upward * derivative;
      }
      EXPECT_LT(growth, 0);
      return error;
    };
    EXPECT_NEAR(std::log2(measure(32, false) / measure(64, false)), 1, 0.05);
    EXPECT_NEAR(std::log2(measure(32, true) / measure(64, true)), 3, 0.05);
  }
  std::vector<double> two{1, 3};
  EXPECT_EQ(upwind3(Stored{two}, 2, 1, 1.0), 2);
  EXPECT_EQ(upwind3(Stored{two}, 2, 1, -1.0), 2);
}

TEST(Tridiagonal, RecoversRandomSolutionsInEveryLane) {
  testing::on_every_device_and_precision([]<class Real>(const std::shared_ptr<Device>& device, Real) {
    std::mt19937 random(2);
    for (const int rows : {1, 2, 3, 17, 200}) {
      constexpr int columns = 21;
      const Shape shape{rows, columns};
      const auto above = random_values(random, shape.size()), below = random_values(random, shape.size()),
                 expected = random_values(random, shape.size());
      std::vector<double> diagonal = random_values(random, shape.size(), 2.5, 4), right(shape.size());
      for (Index i = 0; i < shape.size(); ++i) {
        if (random() % 2 == 0) diagonal[i] = -diagonal[i];
        right[i] = diagonal[i] * expected[i] + (i >= columns ? above[i] * expected[i - columns] : 0) +
                   (i + columns < shape.size() ? below[i] * expected[i + columns] : 0);
      }
      const auto a = constant<Real>(*device, shape, above), d = constant<Real>(*device, shape, diagonal),
                 b = constant<Real>(*device, shape, below);
      const Field<Real> x = allocate<Real>(*device, shape), work = allocate_like(x);
      upload(x, right);
      device->launch({columns}, SolveInPlace<Real>{a, d, b, x, work});
      // The condition number is at most 6 / 0.5.
      EXPECT_THAT(to_host_as_double(x),
                  ::testing::Pointwise(::testing::DoubleNear(12 * std::numeric_limits<Real>::epsilon()), expected));
    }
  });
}

TEST(ColumnSpace, AKernelDiffusesACosineAtItsDiscreteRate) {
  testing::on_every_device_and_precision([]<class Real>(const std::shared_ptr<Device>& device, Real) {
    constexpr int layers = 8;
    auto space = ColumnSpace<Real>::uniform(4, layers);
    space.initialize(*device);
    std::vector<double> mode;
    for (int k = 0; k < layers; ++k) mode.push_back(std::cos(pi * space.centre_height(k) / 4));
    const auto input = constant<Real>(*device, {layers, 1}, mode);
    const Field<Real> result = allocate_like(input);
    device->launch({1}, SecondDerivative<Real>{space.tables(), input, result});
    for (double& value : mode) value *= -square(4 * std::sin(pi / 16));
    EXPECT_THAT(to_host_as_double(result),
                ::testing::Pointwise(::testing::DoubleNear(16 * std::numeric_limits<Real>::epsilon()), mode));
  });
}

using Field3 = std::function<double(Point, double height)>;

/// The rows of `extruded_output` for each layer, with their greatest error and their integral over area.
template <int Degree>
class OverTerrain {
 public:
  OverTerrain(Device& device, ElementSpace<double, Degree> horizontal, int layers, Terrain terrain,
              const Field3& scalar, const Field3& east, const Field3& upward)
      : space_(std::move(horizontal), stretched(layers), std::move(terrain)) {
    space_.initialize(device);
    auto& flat = space_.horizontal();
    const Field<double> input = flat.allocate(3 * (layers + 1));
    flat.sample(input, [&](Point at, int row) {
      const int k = row / 3;
      if (row % 3 == 2) return upward(at, space_.face_height(at, k));
      return k == layers ? 0 : (row % 3 == 0 ? scalar : east)(at, space_.centre_height(at, k));
    });
    output_ = flat.allocate(layers * extruded_output::count);
    device.launch(flat.elements(), ExtrudedOperators<double, Degree>{space_.tables(), input, output_});
  }

  /// Over the layers that are at least `margin` from the ends.
  double error(int variable, const Field3& exact, int margin = 0) {
    const Field<double> expected = space_.horizontal().allocate(space_.layers() * extruded_output::count);
    space_.horizontal().sample(
        expected, [&](Point at, int row) { return exact(at, space_.centre_height(at, row / extruded_output::count)); });
    const std::vector<double> a = to_host(output_), b = to_host(expected);
    double worst = 0;
    for (Index i = 0; i < std::ssize(a); ++i) {
      const Index row = i / square(Degree + 1), k = row / extruded_output::count % space_.layers();
      if (row % extruded_output::count != variable || k < margin || k >= space_.layers() - margin) continue;
      worst = testing::worse(worst, std::abs(a[i] - b[i]));
    }
    return worst;
  }
  double integral(int variable) { return space_.horizontal().integral(output_, variable).value(); }

 private:
  ExtrudedSpace<double, Degree> space_;
  Field<double> output_;
};

double hill(Point at) { return 0.2 + 0.15 * std::sin(at.x); }
ElementSpace<double> ring(int elements) { return ElementSpace<double>::line({0, 2 * pi, elements}); }

TEST(ExtrudedSpace, GradientAndDivergenceOverTerrainAreOfSecondOrder) {
  const auto device = Device::open("cpu", 1);
  const auto f = [](Point at, double z) { return std::cos(at.x) * wave(z); };
  const auto f_x = [](Point at, double z) { return -std::sin(at.x) * wave(z); };
  const auto divergence = [&](Point at, double z) { return f_x(at, z) + std::cos(at.x) * wave_slope(z); };
  OverTerrain coarse(*device, ring(64), 32, hill, f, f, f), fine(*device, ring(128), 64, hill, f, f, f);
  using namespace extruded_output;
  EXPECT_NEAR(std::log2(coarse.error(gradient, f_x) / fine.error(gradient, f_x)), 2, 0.15);
  // The wind is extrapolated to the ground, which costs the lowest layer an order.
  EXPECT_NEAR(std::log2(coarse.error(spreading, divergence, 1) / fine.error(spreading, divergence, 1)), 2, 0.15);
}

TEST(ExtrudedSpace, KeepsItsIdentitiesToRoundingOnEverySpace) {
  testing::on_every_device([](const std::shared_ptr<Device>& device) {
    const auto height = [](Point, double z) { return z; };
    const auto one = [](Point, double) { return 1.0; };
    const auto none = [](Point, double) { return 0.0; };
    const auto bump = [](Point at) { return 0.2 + 0.15 * std::sin(at.x) * std::cos(at.y); };
    using Space = ElementSpace<double>;
    using namespace extruded_output;
    // The bump's mean is 0.2 on each.
    const auto check = [&](auto space, double area) {
      OverTerrain flow(*device, std::move(space), 5, bump, height, area < 10 ? Field3(one) : none, one);
      EXPECT_LT(flow.error(centre_height, height), 1e-15);
      EXPECT_LT(flow.error(gradient, none), 1e-14);
      EXPECT_LT(flow.error(spreading, none), 1e-13);
      EXPECT_NEAR(flow.integral(column_depth), 0.8 * area, 1e-13);
    };
    check(ring(5), 2 * pi);
    check(Space::plane({0, 2 * pi, 4}, {0, 1, 2, Ends::walls}), 2 * pi);
    check(Space::sphere(1, 2), 4 * pi);
    // Teams of 25 nodes fill neither a row's padding nor a warp.
    check(ElementSpace<double, 4>::line({0, 2 * pi, 5}), 2 * pi);
    check(ElementSpace<double, 4>::sphere(1, 1), 4 * pi);
  });
}

TEST(ExtrudedSpace, RefusesColumnsAndTerrainThatCannotWork) {
  using Layers = ColumnSpace<double>;
  EXPECT_THAT([] { Layers({0, 1, 2}); }, ThrowsMessage<InputError>(HasSubstr("from the top down")));
  EXPECT_THAT([] { Layers({HUGE_VAL, 1, 0}); }, ThrowsMessage<InputError>(HasSubstr("finite")));
  EXPECT_THAT([] { Layers::uniform(1, -3); }, ThrowsMessage<InputError>(HasSubstr("from 2 to")));
  EXPECT_THAT([] { Layers::uniform(1, 4).tables(); }, ThrowsMessage<RunError>(HasSubstr("initialize")));
  EXPECT_THAT([] { ExtrudedSpace<double>(ring(2), stretched(2)); }, ThrowsMessage<InputError>(HasSubstr("at least 3")));
  ExtrudedSpace<double> buried(ring(2), stretched(4), [](Point at) { return at.x; });
  const auto device = Device::open("cpu", 1);
  EXPECT_THAT([&] { buried.initialize(*device); }, ThrowsMessage<InputError>(HasSubstr("under the column's 1 m")));
}

}  // namespace
}  // namespace ferrel::spectral_element::detail
