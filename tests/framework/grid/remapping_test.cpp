#include <fmt/core.h>
#include <gmock/gmock.h>

#include <limits>
#include <random>

#include "framework/error.hpp"
#include "framework/grid/cube_cells.hpp"
#include "framework/grid/overlaps.hpp"
#include "tests/framework/grid/meshes.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/largest_difference.hpp"

namespace ferrel::testing {
namespace {

using namespace detail;
using std::numbers::pi;
using ::testing::DoubleNear;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsNan;
using ::testing::NanSensitiveDoubleNear;
using ::testing::Pointwise;
using ::testing::ThrowsMessage;
using enum RemapMethod;

constexpr double missing = std::numeric_limits<double>::quiet_NaN();

void for_every_pair(const std::function<void(Kind, Kind)>& body) {
  for (const Kind from : kinds) {
    for (const Kind to : kinds) {
      SCOPED_TRACE(fmt::format("from kind {} to kind {}", static_cast<int>(from), static_cast<int>(to)));
      body(from, to);
    }
  }
}

double integral(const Mesh& mesh, const std::vector<double>& values) {
  long double sum = 0;
  for (std::size_t i = 0; i < values.size(); ++i) sum += static_cast<long double>(mesh.grid->area[i] * values[i]);
  return static_cast<double>(sum);
}

std::vector<double> noise(Index count, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<double> values(count);
  for (double& value : values) value = std::uniform_real_distribution(0.0, 1.0)(random);
  return values;
}

/// The greatest share of any one source column's content that is lost or gained. It bounds that of any positive field.
double worst_loss(const Mesh& source, const Mesh& target) {
  const RemapWeights weights(source, target, conservative);
  std::vector<double> arrived(source.grid->columns(), 0.0);
  for (Index column = 0; column < weights.columns(); ++column) {
    for (const auto [from, weight] : weights.terms(column)) {
      EXPECT_GT(weight, 0);
      arrived[from] += weight * target.grid->area[column] / source.grid->area[from];
    }
  }
  return largest_distance(arrived, 1);
}

double smooth(Place place) {
  const auto [x, y, z] = direction_of(place);
  return 2 + x * y + std::sin(2 * z + x) + y;
}

Grid at_degrees(std::vector<double> longitudes, std::vector<double> latitudes) {
  for (double& angle : longitudes) angle *= degree;
  for (double& angle : latitudes) angle *= degree;
  const Space space{"points", std::ssize(longitudes), std::vector<Index>(longitudes.size())};
  return {std::make_shared<Space>(space), longitudes, latitudes};
}

TEST(Cells, HaveTheGridsOwnAreas) {
  for (const Kind kind : kinds) {
    for (const int size : {1, 2, 7}) {
      const Mesh mesh = mesh_of(kind, size);
      Index column = 0;
      find_overlaps(mesh.cells, *mesh.grid, mesh.cells, [&](double area, std::vector<StencilTerm>& overlaps) {
        EXPECT_NEAR(area / mesh.grid->area[column], 1, 5e-14);
        for (const StencilTerm& overlap : overlaps) EXPECT_EQ(overlap.column, column);
        ++column;
      });
      EXPECT_EQ(column, mesh.grid->columns());
    }
  }
}

TEST(Cells, OfACubeHoldTheirNodes) {
  const Cells cells = mesh_of(Kind::cube, 5).cells;
  const std::vector<double>& lines = cells.cube->lines;
  const CubeTiles tiles(*cells.cube);
  for (Index i = 1; i + 1 < tiles.lines(); ++i) {
    for (Index j = 1; j + 1 < tiles.lines(); ++j) {
      const Rectangle tile = tiles.tile({0, i, j});
      EXPECT_TRUE(tile.left < lines[i] && lines[i] < tile.right && tile.bottom < lines[j] && lines[j] < tile.top);
    }
  }
}

TEST(Remapping, ConservesEverySingleColumnBetweenAnyTwoGrids) {
  double worst = 0;
  for_every_pair([&](Kind from, Kind to) {
    for (const auto& [source, target] : {std::pair{1, 4}, {6, 3}, {5, 5}}) {
      const double loss = worst_loss(mesh_of(from, source), mesh_of(to, target));
      EXPECT_LT(loss, 1e-13) << source << " to " << target;
      worst = std::max(worst, loss);
    }
  });
  fmt::print("worst loss of a column: {:.2g}\n", worst);
}

TEST(Remapping, ConservesWithRandomGrids) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    std::mt19937 random(seed);
    const auto uneven = [&](double first, double length) {  // in either order, from one band to many
      std::vector<double> edges = noise(2 + random() % (seed % 3 == 0 ? 3 : 30), random());
      double sum = 0;
      for (double& edge : edges) edge = sum += 0.2 + edge;
      const double start = edges[0];
      for (double& edge : edges) edge = first + length * ((edge - start) / (sum - start));
      if (random() % 2 == 0) std::ranges::reverse(edges);
      std::vector<double> points;
      for (std::size_t i = 1; i < edges.size(); ++i) points.push_back((edges[i - 1] + 2 * edges[i]) / 3);
      return std::pair{points, edges};
    };
    const auto [longitudes, meridians] = uneven(static_cast<int>(random() % 48) * 15 * degree - 2 * pi, 2 * pi);
    const auto [latitudes, parallels] = uneven(-pi / 2, pi);
    const Mesh one = lat_lon_mesh(lat_lon_cells(longitudes, latitudes, meridians, parallels), 1);
    const Mesh other = mesh_of(kinds[seed % 2 == 0 ? 0 : random() % 4], static_cast<int>(1 + random() % 3));
    EXPECT_LT(worst_loss(one, other), 1e-13) << "seed " << seed;
    EXPECT_LT(worst_loss(other, one), 1e-13) << "seed " << seed;
  }
}

TEST(Remapping, GivesPolarCapsTheirClosedForms) {
  const auto cap_area = [](double latitude) { return 2 * pi * (1 - std::sin(latitude * degree)); };
  // Beyond 60 degrees a cap lies within one face, and beyond 40 it is cut by the face's four edges.
  for (const int elements : {1, 2, 3}) {
    const Mesh cube = mesh_of(Kind::cube, elements);
    for (const double latitude : {40.0, 60.0, 89.0}) {
      const Cells caps = lat_lon_cells(steps(0, 10, 36), steps(-89.5, 89.5, 3), {},
                                       std::vector{-pi / 2, -latitude * degree, latitude * degree, pi / 2});
      std::vector<double> values(3 * 36, 0.0);
      std::fill_n(values.begin(), 36, 1.0);
      std::fill_n(values.rbegin(), 36, 2.0);
      const std::vector<double> result = RemapWeights(caps, *cube.grid, cube.cells, conservative).apply(values);
      EXPECT_NEAR(integral(cube, result), 3 * cap_area(latitude), 1e-14);
      if (latitude < 89) continue;
      // The pole is a node of an even cube, and the corner of four cells of an odd one.
      const auto pole = std::ranges::max_element(cube.grid->latitude) - cube.grid->latitude.begin();
      EXPECT_NEAR(result[pole] * cube.grid->area[pole], 2 * cap_area(latitude) / (elements % 2 == 0 ? 1 : 4), 1e-15);
    }
  }
}

TEST(Remapping, CutsATileAlongTheTrueParallel) {
  // On the top face, the part of the quadrant x, y > 0 with x < a inside the circle of radius r has the area
  // (1 - cos c) (pi / 2 - t) + t - asin(sin t / sqrt(1 + a^2)), with cos t = a / r and tan c = r.
  const Mesh cube = mesh_of(Kind::cube, 1);
  const double a = CubeTiles(*cube.cells.cube).strip_edges()[3];
  const double r = 0.95;
  const double t = std::acos(a / r);
  const double within = (1 - 1 / std::hypot(1, r)) * (pi / 2 - t) + t - std::asin(std::sin(t) / std::hypot(1, a));
  const Cells cap = lat_lon_cells(std::vector{0.0}, std::vector{1.5}, {}, std::vector{std::atan(1 / r), pi / 2});
  const RemapWeights weights(cap, *cube.grid, cube.cells, conservative);
  double inner_strips = 0;
  for (Index i = 0; i < weights.columns(); ++i) {
    const Direction node = direction_of({cube.grid->longitude[i], cube.grid->latitude[i]});
    if (std::abs(node.y) < 0.9 * node.z) inner_strips += weights.coverage()[i] * cube.grid->area[i];
  }
  EXPECT_NEAR(inner_strips, 4 * within, 1e-14);
}

TEST(Remapping, ConvergesAtItsOrder) {
  for (const auto& [method, order] : {std::pair{conservative, 1}, {bilinear, 2}, {nearest, 1}}) {
    double least = 10;
    for_every_pair([&, method = method, order = order](Kind from, Kind to) {
      const auto error = [&](int size) {
        const Mesh source = mesh_of(from, 2 * size);
        const Mesh target = mesh_of(to, 3 * size);
        std::vector<double> squares = RemapWeights(source, target, method).apply(sampled(*source.grid, smooth));
        const std::vector<double> exact = sampled(*target.grid, smooth);
        for (std::size_t i = 0; i < exact.size(); ++i) squares[i] = std::pow(squares[i] - exact[i], 2);
        return std::sqrt(integral(target, squares));
      };
      const double measured = std::log2(error(2) / error(4));
      EXPECT_GT(measured, order - 0.15) << static_cast<int>(method);
      least = std::min(least, measured);
    });
    fmt::print("least order of method {}: {:.2f}\n", static_cast<int>(method), least);
  }
}

TEST(Remapping, FindsTheNearestColumn) {
  const std::vector<double> longitudes = noise(300, 1);
  const std::vector<double> latitudes = noise(300, 2);
  Grid points = at_degrees(longitudes, latitudes);
  for (int i = 0; i < 300; ++i) {
    points.longitude[i] = 2 * pi * longitudes[i];
    points.latitude[i] = pi * (latitudes[i] - 0.5);
  }
  for (const Kind kind : kinds) {
    for (const int size : {1, 3}) {
      const Mesh source = mesh_of(kind, size);
      const RemapWeights weights(source.cells, points, {}, nearest);
      for (int i = 0; i < 300; ++i) {
        const Direction point = direction_of({points.longitude[i], points.latitude[i]});
        const std::vector<double> cosines =
            sampled(*source.grid, [&](Place at) { return dot(direction_of(at), point); });
        EXPECT_NEAR(cosines[weights.terms(i)[0].column], std::ranges::max(cosines), 1e-15);
      }
    }
  }
}

TEST(Remapping, KeepsConstantsAndIntegralsOnTheDeviceWithoutAllocating) {
  for_every_pair([](Kind from, Kind to) {
    const Index rows = from == Kind::cube && to == Kind::regular ? 19 : 3;  // more than one group of levels
    const Mesh source = mesh_of(from, 3);
    const Mesh target = mesh_of(to, 2);
    const Index columns = target.grid->columns();
    std::vector<double> values = noise(rows * source.grid->columns(), 3);
    std::fill_n(values.begin(), source.grid->columns(), 287.3);
    for (const RemapMethod method : {conservative, bilinear, nearest}) {
      const RemapWeights weights(source, target, method);
      on_every_device_and_precision([&]<class Real>(const std::shared_ptr<Device>& device, Real) {
        const Remapping remapping(*device, source, target, method, {value_type_of<Real>(), rows});
        const Field<const Real> given = on_device<Real>(*device, values, rows);
        const Field<Real> result = allocate<Real>(*device, {rows, columns});
        const Index allocations = device->memory().statistics().allocations;
        remapping.apply(given, result);
        EXPECT_EQ(device->memory().statistics().allocations, allocations);

        const std::vector<double> all = to_host_as_double(result);
        EXPECT_THAT(std::span(all).first(columns), Each(static_cast<double>(static_cast<Real>(287.3))));
        for (Index row = 1; row < rows; ++row) {
          const auto first = values.begin() + row * source.grid->columns();
          const std::vector before(first, first + source.grid->columns());
          const std::vector after(all.begin() + row * columns, all.begin() + (row + 1) * columns);
          EXPECT_LT(largest_difference(after, weights.apply(before)), 8 * std::numeric_limits<Real>::epsilon());
          if (method != conservative) continue;
          EXPECT_NEAR(integral(target, after) / integral(source, before), 1, sizeof(Real) == 8 ? 1e-14 : 1e-7);
        }
      });
    }
  });
}

TEST(Remapping, TakesRingsInAnyOrder) {
  const Mesh target = mesh_of(Kind::gaussian, 1);
  const Mesh westward = lat_lon_mesh(lat_lon_cells(steps(100, -7.2, 50), steps(90, -9, 21)), 1);
  Grid backward = *westward.grid;
  Space space = *backward.space;
  std::ranges::reverse(space.global_index);
  for (auto* values : {&backward.longitude, &backward.latitude, &backward.area}) std::ranges::reverse(*values);
  backward.space = std::make_shared<Space>(space);
  const std::vector<double> expected =
      RemapWeights(westward, target, conservative).apply(sampled(*westward.grid, smooth));
  for (const Mesh& source : {westward, Mesh{std::make_shared<Grid>(backward), westward.cells}}) {
    on_every_device([&](const std::shared_ptr<Device>& device) {
      const Field<double> result = allocate<double>(*device, {1, target.grid->columns()});
      Remapping(*device, source, target, conservative, {})
          .apply(on_device<double>(*device, sampled(*source.grid, smooth)), result);
      EXPECT_LT(largest_difference(to_host(result), expected), 1e-14);
    });
  }
}

TEST(Remapping, GivesAColumnTheSameBitsWhateverItsNeighbours) {
  // The narrow cell lies within one of the source's. Its sum is padded to the length of a neighbour's, if it has one.
  const Mesh source = lat_lon_mesh(8, 1, 1);
  const Mesh both =
      lat_lon_mesh(lat_lon_cells(std::vector{0.1, 3.0}, std::vector{0.0}, std::vector{0.0, 0.2, 2 * pi}), 1);
  const Mesh alone = lat_lon_mesh(lat_lon_cells(std::vector{0.1}, std::vector{0.0}, std::vector{0.0, 0.2}), 1);
  on_every_device([&](const std::shared_ptr<Device>& device) {
    for (const double value : {-0.0, std::numeric_limits<double>::infinity()}) {
      const auto narrow = [&](const Mesh& target) {
        const Field<double> result = allocate<double>(*device, {1, target.grid->columns()});
        Remapping(*device, source, target, conservative, {})
            .apply(on_device<double>(*device, std::vector(8, value)), result);
        return fmt::format("{}", to_host(result)[0]);
      };
      EXPECT_EQ(narrow(alone), narrow(both));
    }
  });
}

TEST(Remapping, AppliesAFractionOnceAndTakesNothingFromUnderAMask) {
  const Mesh source = mesh_of(Kind::gaussian, 3);
  const Mesh target = mesh_of(Kind::cube, 2);
  const std::vector<double> sea = sampled(*source.grid, [](Place at) { return std::clamp(smooth(at) - 2, 0.0, 1.0); });
  std::vector<double> flux = noise(std::ssize(sea), 4);
  std::vector<double> uniform(sea.size(), 5.0);
  std::vector<double> per_cell(sea.size());
  for (std::size_t i = 0; i < sea.size(); ++i) {
    per_cell[i] = sea[i] * flux[i];
    if (sea[i] == 0) flux[i] = uniform[i] = i % 2 == 0 ? missing : 1e36;
  }
  on_every_device([&](const std::shared_ptr<Device>& device) {
    const Remapping remapping(*device, source, target, conservative, {.fractions = true});
    const Field<const double> fraction = on_device<double>(*device, sea);
    const Field<double> result = allocate<double>(*device, {1, target.grid->columns()});
    const auto remapped = [&](const std::vector<double>& values, Normalization normalization) {
      remapping.apply(on_device<double>(*device, values), fraction, normalization, result);
      return to_host(result);
    };
    remapping.apply(fraction, result);
    const std::vector<double> target_sea = to_host(result);
    ASSERT_GT(std::ranges::count(target_sea, 0.0), 0);

    const double total = integral(source, per_cell);
    EXPECT_NEAR(integral(target, remapped(flux, Normalization::destination_area)), total, 1e-13 * total);
    std::vector<double> per_sea = remapped(flux, Normalization::covered_area);
    const std::vector<double> kept = remapped(uniform, Normalization::covered_area);
    for (std::size_t i = 0; i < per_sea.size(); ++i) {
      EXPECT_THAT(kept[i], NanSensitiveDoubleNear(target_sea[i] > 0 ? 5 : missing, 1e-14));
      per_sea[i] = target_sea[i] > 0 ? per_sea[i] * target_sea[i] : 0;
    }
    EXPECT_NEAR(integral(target, per_sea), total, 1e-13 * total);
  });
}

TEST(Remapping, CarriesASolidRotationOverThePoles) {
  // About the x axis. Treated as two scalars, its error near a pole would be of order 1 on any grid.
  const auto east = [](Place at) { return -std::sin(at.latitude) * std::cos(at.longitude); };
  const auto north = [](Place at) { return std::sin(at.longitude); };
  for_every_pair([&](Kind from, Kind to) {
    const Mesh source = mesh_of(from, 5);
    const Mesh target = mesh_of(to, 4);
    const std::vector<double> u = sampled(*source.grid, east);
    const std::vector<double> v = sampled(*source.grid, north);
    constexpr double step = 6 * degree;
    for (const RemapMethod method : {conservative, bilinear, nearest}) {
      const auto check = [&](const std::vector<double>& eastward, const std::vector<double>& northward) {
        const double bound = method == bilinear ? step * step / 2 : step;
        EXPECT_LT(largest_difference(eastward, sampled(*target.grid, east)), bound);
        EXPECT_LT(largest_difference(northward, sampled(*target.grid, north)), bound);
      };
      const std::shared_ptr<Device> device = Device::open(method == bilinear ? "checked" : "cpu", 1);
      const Field<float> first = allocate<float>(*device, {1, target.grid->columns()});
      const Field<float> second = allocate_like(first);
      Remapping(*device, source, target, method, {.type = ValueType::f32, .vectors = true})
          .apply_to_vector(on_device<float>(*device, u), on_device<float>(*device, v), first, second);
      check(to_host_as_double(first), to_host_as_double(second));
      if (from == Kind::cube) continue;
      const RemapWeights weights(source, target, method);
      const auto on_host = VectorWeights(weights, source.cells, *target.grid).apply(u, v);
      check(on_host.east, on_host.north);
    }
  });
}

TEST(RemapWeights, TakeAFilesCoordinatesInAnyOrder) {
  const Mesh target = mesh_of(Kind::cube, 2);
  const auto remapped = [&](const std::vector<double>& longitudes, const std::vector<double>& latitudes,
                            RemapMethod method) {
    std::vector<double> values;
    for (const double latitude : latitudes) {
      for (const double longitude : longitudes) values.push_back(smooth({longitude, latitude}));
    }
    return RemapWeights(lat_lon_cells(longitudes, latitudes), *target.grid, target.cells, method).apply(values);
  };
  std::vector<double> wrapped = steps(0, 10, 36);
  std::ranges::rotate(wrapped, wrapped.begin() + 18);
  for (const RemapMethod method : {conservative, bilinear}) {
    const std::vector<double> plain = remapped(steps(0, 10, 36), steps(-85, 10, 18), method);
    for (const auto& longitudes : {steps(-180, 10, 36), steps(20, 10, 36), steps(0, 10, 37), steps(-20, 10, 40),
                                   steps(350, -10, 36), steps(360, -10, 37), wrapped})
      EXPECT_LT(largest_difference(remapped(longitudes, steps(85, -10, 18), method), plain), 1e-13);
  }
}

TEST(RemapWeights, LeaveOutWhatIsMissingOrOutsideARegion) {
  // The region is 20 W to 20 E, and 0 to 30 N.
  const Cells region = lat_lon_cells(steps(-15, 10, 4), steps(5, 10, 3));
  std::vector<double> values(12, 7.0);
  for (const int row : {0, 1, 2}) values[4 * row + 3] = missing;
  const Mesh target = lat_lon_mesh(12, 6, 1);
  const RemapWeights weights(region, *target.grid, target.cells, conservative);
  const std::vector<double> result = weights.apply(values);
  const std::vector<double> present = weights.present(values);
  for (Index i = 0; i < 72; ++i) {
    EXPECT_THAT(result[i], NanSensitiveDoubleNear(i == 36 || i == 47 ? 7 : missing, 0));
    EXPECT_NEAR(present[i], i == 36 ? 1 / 3.0 : i == 47 ? 2 / 3.0 : 0, 1e-14);
  }
  for (const RemapMethod method : {bilinear, nearest}) {
    EXPECT_THAT(RemapWeights(region, at_degrees({341, 9, 21, 0}, {29, 5, 5, -1}), {}, method).apply(values),
                ElementsAre(7, 7, IsNan(), IsNan()));
  }

  on_every_device([&](const std::shared_ptr<Device>& device) {
    const Remapping remapping(*device, lat_lon_mesh(region, 1), target, conservative, {.fractions = true});
    const Field<const double> ones = on_device<double>(*device, std::vector(12, 1.0));
    const Field<double> field = allocate<double>(*device, {1, 72});
    remapping.apply(ones, field);
    EXPECT_THAT(to_host(field), Pointwise(NanSensitiveDoubleNear(0), weights.apply(std::vector(12, 1.0))));
    remapping.apply(ones, ones, Normalization::destination_area, field);
    EXPECT_NEAR(integral(target, to_host(field)), 40 * degree * std::sin(30 * degree), 1e-15);
  });
}

TEST(RemapWeights, SpreadAZonalMeanRoundItsLatitudes) {
  const Cells zonal = lat_lon_cells(std::vector{0.0}, steps(-60, 60, 3));
  const std::vector<double> values{1, 2, 4};
  EXPECT_THAT(RemapWeights(zonal, at_degrees({0, 180, 300}, {30, -15, 90}), {}, bilinear).apply(values),
              Pointwise(DoubleNear(1e-14), {3.0, 1.75, 4.0}));
  const Mesh cube = mesh_of(Kind::cube, 3);
  EXPECT_NEAR(integral(cube, RemapWeights(zonal, *cube.grid, cube.cells, conservative).apply(values)),
              pi * (1 + 2 * 2 + 4), 1e-13);
}

TEST(RemapWeights, UseTheStencilOfAGridWithoutCells) {
  const Mesh column{std::make_shared<Grid>(Grid::single_column(1, 0.5, 4 * pi))};
  const Mesh globe = mesh_of(Kind::regular, 1);
  EXPECT_THAT(RemapWeights(column, globe, bilinear).apply(std::vector{3.0}), Each(3.0));
  EXPECT_THAT(RemapWeights(column, globe, nearest).apply(std::vector{3.0}), Each(3.0));
  EXPECT_THAT([&] { RemapWeights(globe, column, conservative); },
              ThrowsMessage<InputError>(HasSubstr("the grid to remap to has none. Use bilinear")));
}

TEST(Remapping, RefusesWhatItCannotUse) {
  const auto refusal = [](const std::vector<double>& longitudes, const std::vector<double>& latitudes,
                          const std::vector<double>& parallels = {}) -> std::string {
    try {
      lat_lon_cells(longitudes, latitudes, {}, parallels);
    } catch (const InputError& error) {
      return error.what();
    }
    return "";
  };
  EXPECT_THAT(refusal({}, {0}), HasSubstr("needs longitudes"));
  EXPECT_THAT(refusal({0, missing}, {0}), HasSubstr("missing or infinite"));
  EXPECT_THAT(refusal({0}, {0, 0.2, 0.1}), HasSubstr("must all rise or all fall"));
  EXPECT_THAT(refusal({0, 0}, {0}), HasSubstr("must all rise or all fall"));
  EXPECT_THAT(refusal({0}, steps(0, 100, 2)), HasSubstr("100 degrees lies beyond the pole"));
  EXPECT_THAT(refusal({0}, {0}, {0, 1, 2}), HasSubstr("need 2 edges, not 3"));
  EXPECT_THAT(refusal({0}, {0}, {0.5, 1}), HasSubstr("outside its bounds"));

  const Mesh mesh = lat_lon_mesh(4, 2, 1);
  EXPECT_THROW(RemapWeights(mesh, mesh, nearest).apply(std::vector(7, 0.0)), RunError);
  const std::shared_ptr<Device> device = Device::open("cpu", 1);
  const Remapping remapping(*device, mesh, mesh, conservative, {});
  const Field<double> right = zeros<double>(*device, {1, 8});
  EXPECT_THROW(remapping.apply(zeros<double>(*device, {1, 7}), right), RunError);
  EXPECT_THROW(remapping.apply(right, zeros<double>(*device, {2, 8})), RunError);
  EXPECT_THROW(remapping.apply_to_vector(right, right, right, right), RunError);
}

}  // namespace
}  // namespace ferrel::testing
