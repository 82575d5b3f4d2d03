#include "components/radiation/rrtmgp_particles.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>
#include <random>

#include "components/radiation/rrtmgp_solver.hpp"
#include "framework/error.hpp"
#include "tests/support/data.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/largest_difference.hpp"
#include "tests/support/remembering_reader.hpp"

namespace ferrel::detail::rrtmgp {
namespace {

using ::testing::HasSubstr;
using testing::largest_difference;
using ::testing::ThrowsMessage;
using Values = std::vector<double>;

constexpr int visible_band = 10;  // 16,000 to 22,650 cm-1
constexpr double sun_height = 0.86;

std::size_t aerosol_index(std::string_view name) {
  return static_cast<std::size_t>(std::ranges::find(aerosol_names, name) - aerosol_names.begin());
}

std::unique_ptr<DataFile> table(const std::string& name) {
  return testing::RememberingReader().open(testing::table_folder() / name);
}

/// `[level][column]`, from the top down.
struct Result {
  Values longwave_up, longwave_down, shortwave_up, shortwave_down, direct, band_direct;

  bool operator==(const Result&) const = default;
};
constexpr std::array broadband = {&Result::longwave_up, &Result::longwave_down, &Result::shortwave_up,
                                  &Result::shortwave_down, &Result::direct};

/// Like columns of mid-latitude air, with the gases, the surface and the sun of RTE-RRTMGP's all-sky example.
template <class Real>
class Scene {
 public:
  Scene(Device& device, const Method& method, Index columns, int layers = 21)
      : device_(device),
        columns_(columns),
        layers_(layers),
        solver_(device, testing::RememberingReader(), testing::table_folder(), std::array{0, 1, 2, 3, 5, 6, 7}, columns,
                layers, method) {
    const auto pressure = [&](double level) { return 5000 + 95'000 * level / layers; };
    const auto temperature = [&](double level) { return 215 + 80 * level / layers; };
    air.level_pressure = cells([&](int k, Index) { return pressure(k); }, layers + 1);
    air.level_temperature = cells([&](int k, Index) { return temperature(k); }, layers + 1);
    air.layer_pressure = cells([&](int k, Index) { return pressure(k + 0.5); });
    air.layer_temperature = cells([&](int k, Index) { return temperature(k + 0.5); });
    air.surface_temperature = uniform(300, 1);
    air.surface_emissivity = uniform(0.98, 1);
    air.surface_albedo = uniform(0.06, 1);
    air.cos_zenith = uniform(sun_height, 1);
    air.irradiance = uniform(1361, 1);
    air.gravity = Real(9.80665);
    air.dry_air_molar_mass = Real(0.028964);
    air.water_molar_mass = Real(0.018016);
    for (const auto& [name, fraction] :
         {std::pair{"h2o", 1e-4}, {"co2", 348e-6}, {"ch4", 1650e-9}, {"n2o", 306e-9}, {"n2", 0.7808}, {"o2", 0.2095}}) {
      air.gases[gas_index(name)].scale = static_cast<Real>(fraction);
    }
    air.clouds.liquid_radius = uniform(10e-6);
    air.clouds.ice_diameter = uniform(100e-6);
  }

  /// A view of `value(row, column)`, which lasts as long as the scene.
  template <class Function>
  View<const Real> cells(const Function& value, int rows = 0) {
    if (rows == 0) rows = layers_;
    Values values(rows * columns_);
    for (Index i = 0; i < rows * columns_; ++i) values[i] = value(static_cast<int>(i / columns_), i % columns_);
    return inputs_.emplace_back(constant<Real>(device_, {rows, columns_}, values));
  }
  View<const Real> uniform(double value, int rows = 0) {
    return cells([&](int, Index) { return value; }, rows);
  }
  /// Zero in the other layers.
  View<const Real> in_layers(std::map<int, double> values) {
    return cells([&](int k, Index) { return values[k]; });
  }

  Result solve(Sky sky = Sky::all) const {
    std::array<Field<Real>, 6> out;
    for (auto& flux : out) flux = zeros<Real>(device_, {layers_ + 1, columns_});
    Fluxes<Real> shortwave = {out[2], out[3], out[4]};
    if (solver_.method().band_fluxes) {
      out[5] = zeros<Real>(device_, {solver_.bands(Light::shortwave) * (layers_ + 1), columns_});
      shortwave.band_direct = out[5];
    }
    solver_.solve(air, {out[0], out[1]}, shortwave, sky);
    return {to_host_as_double(out[0]), to_host_as_double(out[1]), to_host_as_double(out[2]),
            to_host_as_double(out[3]), to_host_as_double(out[4]), to_host_as_double(out[5])};
  }

  /// The optical depth by which `after`'s visible beam is weaker at the ground than `before`'s.
  double added_depth(const Result& before, const Result& after, Index column) const {
    const Index i = (visible_band * (layers_ + 1) + layers_) * columns_ + column;
    return sun_height * std::log(before.band_direct[i] / after.band_direct[i]);
  }

  const Solver<Real>& solver() const { return solver_; }

  Atmosphere<Real> air;

 private:
  Device& device_;
  Index columns_;
  int layers_;
  Solver<Real> solver_;
  std::vector<Field<const Real>> inputs_;
};

class AllSkyExample : public ::testing::Test {
 protected:
  static constexpr Index columns = 24;
  static constexpr int layers = 72;

  void SetUp() override { testing::need_test_data("all-sky/lw.nc", "earth-system-radiation/rrtmgp-data v1.9"); }

  /// The files start at the surface.
  static Values read(const std::string& file, const std::string& name) {
    const Values upward = testing::RememberingReader().open(testing::test_data("all-sky/" + file))->numbers(name);
    Values downward;
    for (auto row = upward.end(); row != upward.begin(); row -= columns) {
      downward.insert(downward.end(), row - columns, row);
    }
    return downward;
  }

  /// The example takes the table's own sun, that of the mean solar cycle.
  static double irradiance() { return table("rrtmgp-gas-sw-g224.nc")->numbers("tsi_default").at(0); }

  template <class Real>
  static void set_inputs(Scene<Real>& scene) {
    const auto input = [&](const std::string& name, double scale = 1) {
      const Values values = read("sw.nc", name);
      return scene.cells([&](int k, Index i) { return scale * values[k * columns + i]; },
                         static_cast<int>(std::ssize(values) / columns));
    };
    Atmosphere<Real>& air = scene.air;
    air.layer_pressure = input("p_lay");
    air.level_pressure = input("p_lev");
    air.layer_temperature = input("t_lay");
    air.level_temperature = input("t_lev");
    air.gases[gas_index("h2o")] = {1, input("h2o")};
    air.gases[gas_index("o3")] = {1, input("o3")};
    air.irradiance = scene.uniform(irradiance(), 1);
    air.clouds = {.liquid_path = input("lwp", 1e-3),
                  .ice_path = input("iwp", 1e-3),
                  .liquid_radius = input("rel", 1e-6),
                  .ice_diameter = input("rei", 1e-6)};

    const Values types = read("sw.nc", "aero_type"), mass = read("sw.nc", "aero_mass");
    for (const auto& species : {std::pair{1.0, "dust1"}, {3.0, "sulfate"}}) {
      air.aerosols.mass[aerosol_index(species.second)] = scene.cells(
          [&](int k, Index i) { return types[k * columns + i] == species.first ? mass[k * columns + i] : 0; });
    }
    const Values p = read("sw.nc", "p_lay"), t = read("sw.nc", "t_lay"), vapour = read("sw.nc", "h2o");
    air.aerosols.relative_humidity = scene.cells([&](int k, Index column) {
      const Index i = k * columns + column;
      const double ratio = vapour[i] * 0.018016 / 0.028964;
      return 0.00263 * p[i] * std::max(ratio / (1 + ratio), 1e-7) / std::exp(17.67 * (t[i] - 273.16) / (t[i] - 29.65));
    });
  }
};

TEST_F(AllSkyExample, AgreesWithRteRrtmgpWithAndWithoutAerosols) {
  testing::on_every_device_and_precision([&]<class Real>(const std::shared_ptr<Device>& device, Real) {
    Scene<Real> scene(*device, {.clouds = true, .aerosols = true}, columns, layers);
    set_inputs(scene);
    for (const std::string variant : {".nc", "-no-aerosols.nc"}) {
      const Result result = scene.solve();
      const std::array names = {"lw_flux_up", "lw_flux_dn", "sw_flux_up", "sw_flux_dn", "sw_flux_dir"};
      for (std::size_t f = 0; f < names.size(); ++f) {
        const std::string file = (f < 2 ? "lw" : "sw") + variant;
        const double error = largest_difference(result.*broadband[f], read(file, names[f]));
        EXPECT_LT(error, sizeof(Real) == 8 ? 1e-5 : f < 2 ? 0.005 : 0.1) << names[f] << " of " << file;
      }
      scene.air.aerosols = {};
    }
  });
}

// Large particles remove twice the light that meets them: 3 / (rho D) a kilogram. A radius would be off by a factor 2.
TEST(CloudOptics, IceGoesByDiameterAndRoughnessAndLiquidByRadius) {
  const auto file = table("rrtmgp-clouds-sw-bnd.nc");
  const auto scaled_extinction = [&](const std::string& phase, std::size_t i) {
    return 1000 * file->numbers("ext" + phase)[i] *
           (1 - file->numbers("ssa" + phase)[i] * std::pow(file->numbers("asy" + phase)[i], 2));
  };
  const auto device = Device::open("cpu", 1);
  for (const IceRoughness roughness : {IceRoughness::smooth, IceRoughness::medium, IceRoughness::rough}) {
    Scene<double> scene(*device, {.clouds = true, .ice_roughness = roughness, .band_fluxes = true}, 2);
    scene.air.clouds.ice_path = scene.cells([](int k, Index i) { return k == 5 && i == 0 ? 0.02 : 0; });
    scene.air.clouds.liquid_path = scene.cells([](int k, Index i) { return k == 17 && i == 1 ? 0.02 : 0; });
    scene.air.clouds.liquid_radius = scene.uniform(10.5e-6);
    const Result clear = scene.solve(Sky::clear), cloudy = scene.solve();

    const std::size_t ice = (static_cast<std::size_t>(roughness) * 14 + visible_band) * 18 + 9;  // 100 um
    const std::size_t liquid = visible_band * 20 + 8;                                            // 10.5 um
    EXPECT_NEAR(1000 * file->numbers("extice")[ice] * 917 * 100e-6 / 3, 1, 0.1);
    EXPECT_NEAR(1000 * file->numbers("extliq")[liquid] * 1000 * 2 * 10.5e-6 / 3, 1, 0.1);
    EXPECT_NEAR(scene.added_depth(clear, cloudy, 0), 0.02 * scaled_extinction("ice", ice), 1e-9);
    EXPECT_NEAR(scene.added_depth(clear, cloudy, 1), 0.02 * scaled_extinction("liq", liquid), 1e-9);
    EXPECT_EQ(scene.solver().particles().limits(), (ParticleLimits{2.5 / 1e6, 21.5 / 1e6, 10 / 1e6, 180 / 1e6}));
  }
}

/// Every species at three humidities, a column each, and their properties read straight from a table's file.
class AerosolCases {
 public:
  static constexpr Index columns = Index{3} * aerosol_count;

  explicit AerosolCases(const std::string& file) : file_(table(file)), nodes_(file_->numbers("aero_rh")) {
    for (std::size_t bin = 0; bin < 5; ++bin) {
      species_.push_back({"dust" + std::to_string(bin + 1), "dust", bin});
      species_.push_back({"sea_salt" + std::to_string(bin + 1), "salt", bin});
    }
    humidities_ = {Humidity{0.75 * nodes_[8] + 0.25 * nodes_[9], 8, 0.25},
                   Humidity{0.5 * (nodes_[30] + nodes_[31]), 30, 0.5}, Humidity{1.2, 34, 1}};
  }

  const std::string& name(Index column) const { return species_[column / 3].name; }

  /// Spreads `mass` [kg m-2] over the second and third layers.
  void add_to(Scene<double>& scene, double mass) const {
    scene.air.aerosols.first_layer = 1;
    scene.air.aerosols.relative_humidity = scene.cells([&](int, Index i) { return humidities_[i % 3].value; }, 2);
    for (Index s = 0; s < aerosol_count; ++s) {
      scene.air.aerosols.mass[aerosol_index(species_[s].name)] =
          scene.cells([&](int, Index i) { return i / 3 == s ? mass / 2 : 0; }, 2);
    }
  }

  /// Extinction [m2 kg-1], single-scattering albedo and asymmetry.
  std::array<double, 3> properties(Index column, std::size_t band) const {
    const Species& species = species_[column / 3];
    const Humidity& humidity = humidities_[column % 3];
    const std::string variable = "aero_" + species.variable + "_tbl";
    const Values values = file_->numbers(variable);
    const std::size_t bands = file_->numbers("bnd_limits_wavenumber").size() / 2;
    const std::size_t listed = std::ranges::count(file_->dimensions(variable), "nrh") == 1 ? nodes_.size() : 1;
    const auto property = [&](std::size_t which) {
      const double* first = &values[band * values.size() / bands + species.bin * listed * 3 + which];
      if (listed == 1) return *first;
      return std::lerp(first[3 * humidity.node], first[3 * humidity.node + 3], humidity.weight);
    };
    return {property(0), property(1), property(2)};
  }

 private:
  struct Species {
    std::string name, variable;
    std::size_t bin = 0;
  };
  struct Humidity {
    double value;
    std::size_t node;
    double weight;
  };

  std::unique_ptr<DataFile> file_;
  Values nodes_;
  std::vector<Species> species_ = {{"sulfate", "sulf"},
                                   {"black_carbon_hydrophilic", "bcar_rh"},
                                   {"black_carbon_hydrophobic", "bcar"},
                                   {"organic_carbon_hydrophilic", "ocar_rh"},
                                   {"organic_carbon_hydrophobic", "ocar"}};
  std::array<Humidity, 3> humidities_{};
};

TEST(AerosolOptics, EachSpeciesTakesItsOwnTableAtItsHumidity) {
  const AerosolCases cases("rrtmgp-aerosols-merra-sw.nc");
  constexpr Index columns = AerosolCases::columns;
  constexpr double mass = 1e-5;

  testing::on_every_device([&](const std::shared_ptr<Device>& device) {
    Scene<double> scene(*device, {.aerosols = true, .band_fluxes = true}, columns, 3);
    const Result clean = scene.solve();
    cases.add_to(scene, mass);
    const Result hazy = scene.solve();
    const Field<double> extinction = zeros<double>(*device, {1, columns}),
                        scattering = zeros<double>(*device, {1, columns});
    scene.solver().particles().aerosol_optical_depth(scene.air.aerosols, columns, extinction, scattering);

    for (Index i = 0; i < columns; ++i) {
      SCOPED_TRACE(cases.name(i));
      const auto [per_mass, albedo, g] = cases.properties(i, visible_band);
      const double depth = mass * per_mass;
      EXPECT_NEAR(to_host(extinction)[i], depth, 1e-12);
      EXPECT_NEAR(to_host(scattering)[i], depth * albedo, 1e-12);
      EXPECT_NEAR(scene.added_depth(clean, hazy, i), depth * (1 - albedo * g * g), 1e-9);
    }
  });
}

// In air of almost no mass, the share of a black surface's warming that shows at the top is the aerosol's
// transmittance: Beer's law along the one slant path, or that of a slab in two streams with a diffusivity of 1.66.
TEST(AerosolOptics, EachSpeciesPassesTheLongwaveOfItsOwnTableInEveryBand) {
  const AerosolCases cases("rrtmgp-aerosols-merra-lw.nc");
  constexpr Index columns = AerosolCases::columns;
  constexpr int bands = 16, levels = 4;
  constexpr double mass = 3e-4;

  testing::on_every_device([&](const std::shared_ptr<Device>& device) {
    for (const bool two_stream : {false, true}) {
      Scene<double> scene(*device, {.longwave_two_stream = two_stream, .aerosols = true, .band_fluxes = true}, columns,
                          levels - 1);
      scene.air.level_pressure = scene.cells([](int k, Index) { return 50'000 + 1e-9 * k; }, levels);
      scene.air.surface_emissivity = scene.uniform(1, 1);
      cases.add_to(scene, mass);
      const auto upward = [&](double surface_temperature) {
        scene.air.surface_temperature = scene.uniform(surface_temperature, 1);
        const Field<double> flux = zeros<double>(*device, {Index{bands} * levels, columns});
        scene.solver().solve(scene.air, {.band_up = flux}, {});
        return to_host(flux);
      };
      const Values cold = upward(250), warm = upward(350);

      for (Index i = 0; i < bands * columns; ++i) {
        const Index band = i / columns, column = i % columns;
        const Index top = band * levels * columns + column, ground = top + (levels - 1) * columns;
        const auto [per_mass, albedo, g] = cases.properties(column, band);
        const double depth = mass * per_mass;
        const double gamma1 = 1.66 * (1 - albedo * (1 + g) / 2), gamma2 = 1.66 * albedo * (1 - g) / 2;
        const double k = std::sqrt(gamma1 * gamma1 - gamma2 * gamma2);
        const double expected = two_stream ? 1 / (std::cosh(k * depth) + gamma1 * std::sinh(k * depth) / k)
                                           : std::exp(-depth * (1 - albedo) / 0.6096748751);
        EXPECT_NEAR((warm[top] - cold[top]) / (warm[ground] - cold[ground]), expected, 1e-8)
            << cases.name(column) << " in band " << band << (two_stream ? ", two streams" : "");
      }
    }
  });
}

/// Expects the mean over columns to be within five standard errors of `expected(level)`, at every level.
template <class Function>
void expect_mean(const Values& values, Index columns, const Function& expected) {
  for (Index level = 0; level * columns < std::ssize(values); ++level) {
    const auto row = std::span(values).subspan(level * columns, columns);
    const double count = static_cast<double>(columns), mean = std::reduce(row.begin(), row.end()) / count;
    double variance = 0;
    for (const double value : row) variance += (value - mean) * (value - mean) / (count - 1);
    EXPECT_NEAR(mean, expected(level), 5 * std::sqrt(variance / count) + 1e-9) << "level " << level;
  }
}

// Layers 14 and 16, with an overcast one between, are correlated by the product of two overlap parameters, and 16 and
// 17 by one. Layer 18 is clear, though it has a water path, so 19 overlaps at random.
TEST(Mcica, ManyDrawsConvergeToTheOverlapWeightedFluxes) {
  constexpr Index columns = 1024;
  constexpr std::array partly = {14, 16, 17, 19};
  constexpr std::array cover = {0.3, 0.6, 0.45, 0.2};
  const std::map<int, double> paths = {{14, 0.03}, {15, 0.002}, {16, 0.02}, {17, 0.04}, {18, 0.5}, {19, 0.05}};
  const auto device = Device::open("cpu", 1);

  for (const Method& method : {Method{.clouds = true}, Method{.clouds = true, .overlap = Overlap::exponential_random},
                               Method{.reduced_tables = true,
                                      .longwave_two_stream = true,
                                      .clouds = true,
                                      .overlap = Overlap::exponential_random}}) {
    // Column i of this scene is overcast in the layers that are the bits of i.
    Scene<double> cases(*device, method, 16);
    cases.air.clouds.liquid_path = cases.cells([&](int k, Index i) {
      const auto bit = std::ranges::find(partly, k) - partly.begin();
      return k == 15 || (bit < 4 && (i >> bit & 1) != 0) ? paths.at(k) : 0;
    });
    const Result overcast = cases.solve();

    // A run of layers that share a rank is in a given state if the rank is below the covers of the cloudy ones, and
    // not below those of the rest. The bits of `links` say which layers share theirs with the next.
    const std::array<double, 3> linked =
        method.overlap == Overlap::maximum_random ? std::array{1.0, 1.0, 0.0} : std::array{0.9 * 0.7, 0.4, 0.0};
    Values probability(16);
    for (int state = 0; state < 16; ++state) {
      for (int links = 0; links < 8; ++links) {
        double product = 1, low = 0, high = 1;
        for (int k = 0; k < 4; ++k) {
          if ((state >> k & 1) != 0) high = std::min(high, cover[k]);
          if ((state >> k & 1) == 0) low = std::max(low, cover[k]);
          const bool goes_on = (links >> k & 1) != 0;
          if (k < 3) product *= goes_on ? linked[k] : 1 - linked[k];
          if (goes_on) continue;
          product *= std::max(high - low, 0.0);
          low = 0;
          high = 1;
        }
        probability[state] += product;
      }
    }

    Scene<double> scene(*device, method, columns);
    scene.air.clouds.liquid_path = scene.in_layers(paths);
    scene.air.clouds.fraction =
        scene.in_layers({{14, cover[0]}, {15, 1}, {16, cover[1]}, {17, cover[2]}, {19, cover[3]}});
    scene.air.clouds.overlap_parameter = scene.in_layers({{13, 1}, {14, 0.9}, {15, 0.7}, {16, 0.4}, {17, 1}, {18, 1}});
    const Result drawn = scene.solve();
    for (const auto flux : broadband) {
      expect_mean(drawn.*flux, columns, [&](Index level) {
        return std::inner_product(probability.begin(), probability.end(), (overcast.*flux).begin() + level * 16, 0.0);
      });
    }
  }
}

// Opaque clouds pass the share of the beam that meets none of them.
TEST(Mcica, CoverIsThatOfTheOverlapAndClearLayersBetweenCloudsAreClear) {
  constexpr Index columns = 1024;
  const auto device = Device::open("cpu", 1);
  for (const auto& [overlap, parameter] :
       {std::pair{Overlap::maximum_random, 1.0}, {Overlap::exponential_random, 0.6}}) {
    Scene<double> scene(*device, {.clouds = true, .overlap = overlap}, columns, 6);
    scene.air.clouds.liquid_path = scene.uniform(10);
    scene.air.clouds.fraction = scene.in_layers({{1, 0.5}, {2, 0.3}, {4, 0.4}});
    scene.air.clouds.overlap_parameter = scene.uniform(0.6, 5);
    const Values clear = scene.solve(Sky::clear).direct, cloudy = scene.solve().direct;
    const double pair = parameter * 0.5 + (1 - parameter) * (0.5 + 0.3 - 0.5 * 0.3);
    const std::array open = {1.0, 1.0, 0.5, 1 - pair, 1 - pair, (1 - pair) * 0.6, (1 - pair) * 0.6};
    expect_mean(cloudy, columns, [&](Index level) { return open[level] * clear[level * columns]; });
  }
}

template <class Real>
void add_broken_clouds(Scene<Real>& scene) {
  scene.air.clouds.fraction = scene.cells([](int k, Index) { return k % 7 == 3 ? 0 : 0.1 + 0.04 * k; });
  scene.air.clouds.overlap_parameter = scene.uniform(0.7);
  scene.air.clouds.liquid_path = scene.uniform(0.01);
  scene.air.clouds.ice_path = scene.uniform(0.005);
}

TEST(Mcica, DrawsDependOnSeedTimeAndGlobalColumnButNotOnPlace) {
  constexpr Index columns = 300;  // more than a chunk
  const auto device = Device::open("cpu", 1);
  Scene<float> scene(*device, {.clouds = true, .overlap = Overlap::exponential_random}, columns);
  add_broken_clouds(scene);
  Clouds<float>& clouds = scene.air.clouds;
  clouds.first_global_column = Index{1} << 32;
  const Result first = scene.solve();
  EXPECT_EQ(scene.solve(), first);

  const auto expect_other_clouds = [&](const Result& other) {
    for (const auto flux : {&Result::longwave_up, &Result::shortwave_up}) {
      EXPECT_NE((other.*flux)[0], (first.*flux)[0]);
      EXPECT_NE((other.*flux)[0], (other.*flux)[1]);
      EXPECT_NE((other.*flux)[0], (other.*flux)[256]);
    }
  };
  clouds.time = 1;
  expect_other_clouds(scene.solve());
  clouds.time = 0;
  clouds.seed = 1;
  expect_other_clouds(scene.solve());
  clouds.seed = 0;
  clouds.first_global_column = 0;
  expect_other_clouds(scene.solve());

  std::vector<Index> places(columns);
  std::iota(places.begin(), places.end(), Index{1} << 32);
  std::shuffle(places.begin(), places.end(), std::mt19937(1));
  const Field<const Index> global = constant<Index>(*device, {1, columns}, places);
  clouds.global_column = global;
  const Result shuffled = scene.solve();
  for (const auto flux : broadband) {
    Values expected = first.*flux;
    for (Index i = 0; i < std::ssize(expected); ++i) {
      expected[i] = (first.*flux)[i / columns * columns + places[i % columns] - (Index{1} << 32)];
    }
    EXPECT_EQ(shuffled.*flux, expected);
  }
}

// Another draw would move the fluxes by several W m-2.
TEST(Mcica, EveryDevicePrecisionAndPackingOfBandsDrawsTheSameClouds) {
  const auto solve = []<class Real>(Device& device, bool band_fluxes, Real) {
    Scene<Real> scene(
        device,
        {.reduced_tables = true, .clouds = true, .overlap = Overlap::exponential_random, .band_fluxes = band_fluxes},
        8);
    add_broken_clouds(scene);
    return scene.solve();
  };
  const Result expected = solve(*Device::open("cpu", 1), true, 0.0);
  testing::on_every_device_and_precision([&]<class Real>(const std::shared_ptr<Device>& device, Real) {
    const Result result = solve(*device, false, Real{});
    for (const auto flux : broadband) {
      EXPECT_LT(largest_difference(result.*flux, expected.*flux), sizeof(Real) == 8 ? 1e-8 : 0.01);
    }
  });
}

TEST(Mcica, LongwaveAndShortwaveHaveKeysOfTheirOwn) {
  const auto device = Device::open("cpu", 1);
  Scene<float> scene(*device, {.clouds = true}, 1);
  add_broken_clouds(scene);
  const auto key = [&](Light light) {
    return scene.solver().particles().prepare(light, scene.air.clouds, {}, 0, 1).subcolumns.key;
  };
  EXPECT_NE(key(Light::longwave), key(Light::shortwave));
}

TEST(Mcica, RowsMayStartBelowTheTop) {
  const auto device = Device::open("cpu", 1);
  Scene<float> scene(*device, {.clouds = true}, 2);
  scene.air.clouds.liquid_path = scene.in_layers({{15, 0.01}, {16, 0.01}});
  const Result expected = scene.solve();
  scene.air.clouds.liquid_path = scene.uniform(0.01, 2);
  scene.air.clouds.first_layer = 15;
  EXPECT_EQ(scene.solve(), expected);
}

TEST(Particles, AnyInputGivesFiniteFluxesFromWithinTheTables) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  constexpr std::array odd = {
      std::numeric_limits<double>::quiet_NaN(), infinity, -infinity, -1.0, 0.0, 1e-42, 1e-30, 1e-5, 0.5, 1.0, 1e30};
  testing::on_every_device([&](const std::shared_ptr<Device>& device) {
    for (const bool two_stream : {false, true}) {
      std::mt19937 random(2);
      Scene<float> scene(*device,
                         {.reduced_tables = true,
                          .longwave_two_stream = two_stream,
                          .clouds = true,
                          .overlap = Overlap::exponential_random,
                          .aerosols = true},
                         12);
      const auto anything = [&] { return scene.cells([&](int, Index) { return odd[random() % odd.size()]; }); };
      scene.air.clouds = {anything(), anything(), anything(), anything(), anything(), anything()};
      for (auto& mass : scene.air.aerosols.mass) {
        mass = scene.cells([&](int, Index i) { return odd[random() % odd.size()] * (i % 2 == 0 ? 1 : 1e-7); });
      }
      scene.air.aerosols.relative_humidity = anything();
      const Result result = scene.solve();
      for (const auto flux : broadband) {
        const Values& values = result.*flux;
        EXPECT_TRUE(std::ranges::all_of(values, [](double value) { return std::isfinite(value); }));
        EXPECT_GT(std::ranges::min(values), -0.01);
        EXPECT_LT(std::ranges::max(values), 3000);
      }
      const Field<float> depth = zeros<float>(*device, {1, 12});
      scene.solver().particles().aerosol_optical_depth(scene.air.aerosols, 12, depth, {});
      for (const float value : to_host(depth)) EXPECT_TRUE(std::isfinite(value));
    }
  });
}

TEST(Particles, MistakesAreNamed) {
  const auto device = Device::open("cpu", 1);
  const testing::RememberingReader reader;
  const auto longwave = table("rrtmgp-gas-lw-g256.nc"), shortwave = table("rrtmgp-gas-sw-g224.nc");
  const testing::TemporaryFolder empty;
  EXPECT_THAT([&] { Particles<float>(*device, reader, empty.path(), {.clouds = true}, *longwave, *shortwave); },
              ThrowsMessage<InputError>(HasSubstr("rrtmgp-clouds-lw-bnd.nc is missing. Run `ferrel data fetch`")));
  EXPECT_NO_THROW(Particles<float>(*device, reader, empty.path(), {}, *longwave, *shortwave));
  EXPECT_THAT([&] { read_aerosol_optics(reader, testing::table_folder(), Light::longwave, *shortwave); },
              ThrowsMessage<InputError>(HasSubstr("its bands are not those of")));

  Scene<float> scene(*device, {.clouds = true}, 1);
  scene.air.clouds = {.ice_path = scene.uniform(0.01)};
  EXPECT_THAT([&] { scene.solve(); }, ThrowsMessage<InputError>(HasSubstr("effective diameter")));
}

}  // namespace
}  // namespace ferrel::detail::rrtmgp
