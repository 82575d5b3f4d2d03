#include "framework/grid/point_interpolation.hpp"

#include <gmock/gmock.h>

#include <random>

#include "framework/error.hpp"
#include "tests/framework/grid/meshes.hpp"
#include "tests/support/devices.hpp"

namespace ferrel::testing {
namespace {

using detail::Place;
using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsNan;
using ::testing::NanSensitiveDoubleNear;
using ::testing::Pointwise;
using ::testing::ThrowsMessage;
using Values = std::vector<double>;

constexpr double pi = std::numbers::pi;
const double missing = std::nan("");

/// Both poles, a corner of the cube, the date line, and seeded places whose longitudes go round several times.
std::pair<Values, Values> scattered() {
  Values longitudes{0.3, 2, pi / 4, -pi, 2 * pi, -1e-300},
      latitudes{pi / 2, -pi / 2, std::atan(std::sqrt(0.5)), 0, 1, -1};
  std::mt19937 random(1);
  while (longitudes.size() < 200) {
    longitudes.push_back(std::uniform_real_distribution(-15.0, 15.0)(random));
    latitudes.push_back(std::asin(std::uniform_real_distribution(-1.0, 1.0)(random)));
  }
  return {longitudes, latitudes};
}

double smooth(Place at) { return 3 + std::cos(at.latitude) * std::sin(at.longitude) + std::sin(at.latitude); }
/// A rotation about an axis through the equator, which crosses the poles.
double eastward(Place at) { return std::sin(at.latitude) * std::cos(at.longitude); }
double northward(Place at) { return -std::sin(at.longitude); }

TEST(PointInterpolation, ConvergesForScalarsAndWindsOnEveryKindOfGrid) {
  const auto [longitudes, latitudes] = scattered();
  const std::shared_ptr<Device> device = Device::open("cpu", 1);
  for (const Kind kind : kinds) {
    for (const int size : {2, 4}) {
      const std::shared_ptr<const Grid> grid = mesh_of(kind, size).grid;
      const PointInterpolation points(*grid, longitudes, latitudes);
      const auto field = [&](auto function) { return on_device<double>(*device, sampled(*grid, function)); };
      Values scalars, winds(2 * longitudes.size());
      for (std::size_t i = 0; i < longitudes.size(); ++i) {
        const Place at{longitudes[i], latitudes[i]};
        scalars.push_back(smooth(at));
        winds[i] = eastward(at);
        winds[i + longitudes.size()] = northward(at);
      }
      // A bilinear stencil errs by h^2 / 8 times the sum of two second derivatives, each of at most 2 here. The cube's
      // is cubic.
      const double spacing = 30 * degree / size;
      const double bound = std::pow(spacing, kind == Kind::cube ? 4 : 2) / 2;
      SCOPED_TRACE(std::to_string(static_cast<int>(kind)) + " of size " + std::to_string(size));
      EXPECT_THAT(points.on_levels(field(smooth)), Pointwise(DoubleNear(bound), scalars));
      EXPECT_THAT(points.on_levels({field(eastward), field(northward)}), Pointwise(DoubleNear(bound), winds));
    }
  }
}

TEST(PointInterpolation, RefusesAGridWhoseStencilIsEmpty) {
  Grid grid = *mesh_of(Kind::cube, 2).grid;
  grid.stencil = [](double, double) { return std::vector<StencilTerm>{}; };
  const std::shared_ptr<Device> device = Device::open("cpu", 1);
  const Field<const double> field = on_device<double>(*device, sampled(grid, smooth));
  EXPECT_THROW(PointInterpolation(grid, {1}, {1}).on_levels(field), RunError);
}

TEST(PointInterpolation, IsExactForAProfileLinearInHeightOverMountains) {
  const std::shared_ptr<const Grid> grid = mesh_of(Kind::cube, 2).grid;
  const auto [longitudes, latitudes] = scattered();
  const PointInterpolation points(*grid, longitudes, latitudes);
  on_every_device_and_precision([&]<class Real>(const std::shared_ptr<Device>& device, Real) {
    Values heights, temperatures;
    for (const double fraction : {1.0, 0.6, 0.3, 0.1, 0.0}) {
      for (const double ground : sampled(*grid, smooth))
        heights.push_back(500 * ground * (1 - fraction) + 1e4 * fraction);
    }
    for (const double height : heights) temperatures.push_back(300 - 0.0065 * height);
    const Field<const Real> temperature = on_device<Real>(*device, temperatures, 5);
    const Field<const double> height = on_device<double>(*device, heights, 5);
    const double tolerance = 8 * 300 * static_cast<double>(std::numeric_limits<Real>::epsilon());

    Values expected(200, 280.5);
    expected.resize(400, 241.5);
    EXPECT_THAT(points.at_heights(temperature, {height}, Values{3000, 9000}),
                Pointwise(DoubleNear(tolerance), expected));

    // The ground lies between 790 and 2210 m.
    Values track;
    expected.clear();
    for (int i = 0; i < 200; ++i) {
      track.push_back(i < 10 ? 70 * i : 1700 + 53 * i);
      expected.push_back(i < 10 || track.back() > 1e4 ? missing : 300 - 0.0065 * track.back());
    }
    const Index allocations = device->memory().statistics().allocations;
    const Index copies = device->copies(CopyFor::field);
    EXPECT_THAT(points.along_track(temperature, {height}, track),
                Pointwise(NanSensitiveDoubleNear(tolerance), expected));
    EXPECT_EQ(device->memory().statistics().allocations, allocations);
    EXPECT_EQ(device->copies(CopyFor::field), copies);
  });
}

TEST(PointInterpolation, HoldsTheOutermostLevelsToTheEndsAndIsMissingBeyond) {
  on_every_device([](const std::shared_ptr<Device>& device) {
    const PointInterpolation point(Grid::single_column(0, 0, 1), {1}, {1});
    const Values asked{-1e300, 99, 100, 150, 200, 300, 700, 900, 1000, 1001};
    for (const bool rises : {false, true}) {
      const auto column = [&](Values values) {
        if (rises) std::ranges::reverse(values);
        return on_device<float>(*device, values, std::ssize(values));
      };
      const AnyField field = column({8, 4, 2}), levels = column({800, 400, 200}), faces = column({1000, 600, 300, 100});
      EXPECT_THAT(point.at_heights(field, {levels, faces}, asked),
                  ElementsAre(IsNan(), IsNan(), 2, 2, 2, 3, 7, 8, 8, IsNan()));
      EXPECT_THAT(point.at_heights(field, {levels}, Values{199, 200, 800, 801}), ElementsAre(IsNan(), 2, 8, IsNan()));
      EXPECT_THAT(point.at_heights(column({8, 4, missing}), {levels}, Values{300, 400}), ElementsAre(IsNan(), 4));
      EXPECT_THAT(point.at_heights(field, {column({800, missing, 200})}, Values{300}), ElementsAre(IsNan()));
      EXPECT_THAT(point.at_heights(column({5}), {column({400}), faces}, Values{0, 100, 999}),
                  ElementsAre(IsNan(), 5, 5));
    }
    const PointInterpolation there(Grid::single_column(0, 0, 1), {0}, {0});
    const AnyField u = on_device<float>(*device, {8, 4}, 2), z = on_device<float>(*device, {800, 400}, 2);
    EXPECT_THAT(there.at_heights({u, z}, {z}, Values{500, 700}), ElementsAre(5, 7, 500, 700));
    EXPECT_THAT(PointInterpolation(Grid::single_column(0, 0, 1), {}, {}).at_heights(u, {z}, asked), ElementsAre());
  });
}

TEST(PointInterpolation, RefusesBadPointsAndFields) {
  Grid grid = Grid::single_column(0, 0, 1);
  const std::shared_ptr<Device> device = Device::open("cpu", 1);
  const auto field = [&](Index rows, Index columns) { return zeros<float>(*device, {rows, columns}); };
  const auto bad_input = [](const char* text) { return ThrowsMessage<InputError>(HasSubstr(text)); };
  const auto failure = [](const char* text) { return ThrowsMessage<RunError>(HasSubstr(text)); };
  EXPECT_THAT([&] { PointInterpolation(grid, {0, 10}, {0, 45}); },
              bad_input("Point 1, at longitude 10 and latitude 45"));
  EXPECT_THAT([&] { PointInterpolation(grid, {missing}, {0}); }, bad_input("radians"));
  EXPECT_THAT([&] { PointInterpolation(grid, {0, 1}, {0}); }, bad_input("2 longitudes were given with 1"));
  const PointInterpolation point(grid, {0}, {0});
  const AnyField a = field(3, 1);
  EXPECT_THAT([&] { point.on_levels(field(3, 2)); }, failure("3 x 2 was to be interpolated from a grid of 1"));
  EXPECT_THAT([&] { point.on_levels(zeros<std::int32_t>(*device, {1, 1})); }, failure("f32 or f64"));
  EXPECT_THAT([&] { point.on_levels({a, field(2, 1)}); }, failure("one shape, type and device"));
  EXPECT_THAT([&] { point.at_heights(a, {field(4, 1)}, {}); }, failure("3 rows was given heights of 4"));
  EXPECT_THAT([&] { point.at_heights(a, {a, field(1, 1)}, {}); }, failure("two rows or more"));
  EXPECT_THAT([&] { point.at_heights(a, {a}, Values{missing}); }, bad_input("NaN"));
  EXPECT_THAT([&] { point.along_track(a, {a}, Values{1, 2}); }, bad_input("1 points was given 2 heights"));
  grid.stencil = nullptr;
  EXPECT_THAT([&] { PointInterpolation(grid, {0}, {0}); }, bad_input("no stencil"));
}

}  // namespace
}  // namespace ferrel::testing
