#include <cmath>
#include <numbers>

#include "components/common/surface_fields.hpp"
#include "components/physics/register.hpp"
#include "components/radiation/register.hpp"
#include "io/netcdf_reader.hpp"
#include "tests/experiments/program_fixture.hpp"
#include "tests/support/column.hpp"
#include "tests/support/tiny_experiments.hpp"
#include "tests/support/write_netcdf.hpp"

namespace ferrel::testing {
namespace {

using detail::register_physics;
using detail::register_radiation;

using namespace fields;
using ::testing::HasSubstr;

/// A surface that a test sets.
template <class Real>
class Ground final : public Component {
 public:
  void declare(Declarations& d) override {
    for (const FieldKind& kind : {surface_albedo, surface_wetness}) d.owns<Real>(kind);
    roughness_ = d.owns<Real>(surface_roughness_length);
  }
  void cold_start(const Step& /*step*/) override { fill(roughness_, 0.01); }
  void run(const Step& /*step*/) override {}

 private:
  Field<Real> roughness_;
};

Column column_of(const std::string& components, const Target& target = {}) {
  return {"dt: 1 h, levels: 12, components: [{type: fixed_sst, temperature: 295}, {type: ground}, " + components + "]",
          target, [](Registry& registry) {
            register_physics(registry);
            register_radiation(registry);
            registry.add<Ground>("ground", "");
          }};
}

Column after_mixing(const std::string& options, double wetness, double humidity) {
  Column column = column_of("{type: boundary_layer, " + options + "}");
  column.set(surface_wetness, Profile{wetness});
  column.set(eastward_wind, [](double) { return 10.0; });
  column.set(humidity_mixing_ratio, [&](double pressure) { return humidity * std::pow(pressure / 1e5, 3); });
  column.step();
  return column;
}

TEST(SurfaceFields, EvaporationIsWetnessTimesThatOfTheSeaAndDewIsNot) {
  const auto evaporation = [](const std::string& options, double wetness, double humidity) {
    return after_mixing(options, wetness, humidity).last(water_evapotranspiration_flux);
  };
  const double sea = evaporation("roughness: 0.01", 0, 0.005), dew = evaporation("roughness: 0.01", 0, 0.025);
  ASSERT_GT(sea, 0);
  ASSERT_LT(dew, 0);
  for (const double wetness : {0.0, 0.3, 1.0}) {
    EXPECT_NEAR(evaporation("surface_fields: true", wetness, 0.005) / sea, wetness, 1e-12);
    EXPECT_NEAR(evaporation("surface_fields: true", wetness, 0.025) / dew, 1, 1e-12);
  }
}

TEST(SurfaceFields, GrayRadiationReflectsByTheSurfacesAlbedo) {
  Column column = column_of("{type: gray, every: 1 h, sunlight: global_mean, surface_fields: true}");
  column.set(surface_albedo, Profile{0.7});
  column.step();
  EXPECT_NEAR(column.last(surface_upwelling_shortwave_flux_in_air), 0.7 * 1361 / 4 * std::exp(-0.2), 0.05);
}

TEST(RayleighDrag, SlowsTheWindExponentiallyAndKeepsEnergy) {
  on_every_target([](const Target& target) {
    Column column = column_of("{type: rayleigh_drag, timescale: 5 h, pressure: 300 hPa}", target);
    column.set(eastward_wind, [](double) { return 100.0; });
    const double energy = column.energy();
    column.step(5);
    const Profile pressure = column.get(air_pressure), wind = column.get(eastward_wind);
    for (std::size_t k = 0; k < wind.size(); ++k) {
      EXPECT_NEAR(wind[k], 100 * std::exp(-square(std::max(1 - pressure[k] / 3e4, 0.0))), target.pick(1e-4, 1e-11));
    }
    EXPECT_NEAR(column.energy() / energy, 1, target.pick(1e-7, 1e-14));
  });
}

// The integral of y e^(1 - y) over y is e, and sin^2 of 30 degrees is a quarter.
TEST(Gases, PolarOzoneHasItsColumn) {
  const Column column(
      "levels: 100, components: [{type: single_column, latitude: 30}, {type: gases, o3: 0, polar_o3: 2 ppm}]", {},
      register_radiation);
  const Profile ozone = column.get(mole_fraction_of_ozone_in_air), faces = column.get(air_pressure_at_faces);
  double amount = 0;
  for (std::size_t k = 0; k < ozone.size(); ++k) amount += ozone[k] * (faces[k + 1] - faces[k]);
  EXPECT_NEAR(amount / (2e-6 / 4 * std::numbers::e * 5000), 1, 2e-3);
}

Model after(int steps, const std::string& name, const std::vector<std::string>& settings = {}) {
  Model model(tiny_experiment(name, settings), builtin_registry(), Precision::f64, builtin_services());
  model.start(Device::open("cpu", 1));
  for (int step = 0; step < steps; ++step) model.step();
  return model;
}

TEST(Earth, EachColumnReflectsByItsOwnAlbedo) {
  Model model = after(0, "earth", {"start=2000-03-01 12:00"});
  const Profile albedo = to_host_as_double(model.field("surface_albedo"));
  model.step();
  const Profile up = to_host_as_double(model.field("surface_upwelling_shortwave_flux_in_air"));
  const Profile down = to_host_as_double(model.field("surface_downwelling_shortwave_flux_in_air"));
  for (std::size_t i = 0; i < up.size(); ++i) EXPECT_NEAR(up[i], albedo[i] * down[i], 1e-9);
  EXPECT_THAT(albedo, ::testing::IsSupersetOf({0.07, 0.2, 0.65}));
}

TEST(TidallyLocked, TheSunStandsStill) {
  Model model = after(0, "tidally-locked", {"dt=1h", "radiation.type=gray"});
  const Grid& grid = model.grid();
  for (int step = 0; step < 100; ++step) {  // two fifths of an orbit
    model.step();
    const Profile sunlight = to_host_as_double(model.field("toa_incoming_shortwave_flux"));
    for (std::size_t i = 0; i < sunlight.size(); ++i) {
      const double cos_zenith = -std::cos(grid.longitude[i]) * std::cos(grid.latitude[i]);
      ASSERT_NEAR(sunlight[i], 1100 * std::max(cos_zenith, 0.0), 0.02);  // the least sweep blurs the terminator
    }
  }
}

TEST(TidallyLocked, OutlastsTheOnsetOfConvection) {
  Model model = after(0, "tidally-locked", {"dt=1h", "levels=24"});
  for (int step = 0; step < 13 * 24; ++step) {
    model.step();
    // Air that overshoots the tropopause cools without bound. The Earth's coldest tropopause has about 180 K.
    ASSERT_GT(std::ranges::min(to_host_as_double(model.field("air_temperature"))), 170) << step;
  }
}

using Earths = Program;
const std::string coarse =
    " --device cpu --threads 1 --set resolution=1700km --set levels=8 "
    "--set planet.topography.file=etopo60.cdf ";

TEST_F(Earths, CloseTheirBudgetsAndGiveEachFluxToOneCover) {
  const std::string slab = "earth-slab --set q_flux.file=etopo60.cdf --set q_flux.units=mW/m2";
  const nlohmann::json budgets =
      run(slab + coarse + "--precision f64 --duration 3d --set output=[] --set dt=1h")["budgets"];
  const nlohmann::json& energy = budgets["energy"]["components"];
  for (const char* name : {"surface", "land", "sea_ice", "boundary_layer", "rayleigh_drag"}) {
    EXPECT_NEAR(energy.at(name)["residual"].get<double>(), 0, 1e-8) << name;
  }
  EXPECT_NEAR(budgets["water"]["components"].at("land")["residual"].get<double>(), 0, 1e-17);
  const auto flux = [&](const char* name, const char* label) {
    return energy.at(name)["fluxes"].at(label).get<double>();
  };
  EXPECT_NEAR(flux("surface", "surface") + flux("land", "surface") + flux("radiation", "surface") +
                  flux("boundary_layer", "surface") + flux("betts_miller", "rain") + flux("condensation", "rain"),
              0, 1e-9);
}

TEST_F(Earths, ErrorsNameWhatIsMissing) {
  EXPECT_THAT(refusal("check earth-slab"), HasSubstr("ferrel qflux RUN qflux.nc"));
  EXPECT_THAT(refusal("qflux nowhere qflux.nc"), HasSubstr("nowhere/sea.nc"));
  EXPECT_THAT(refusal("check earth --set radiation.albedo=0.3"), HasSubstr("Give it to the surface"));
  EXPECT_THAT(refusal("check earth --set surface.type=fixed_sst"), HasSubstr("surface_fields"));
  run("earth" + coarse + "--duration 1h");
  EXPECT_THAT(refusal("qflux out qflux.nc"), HasSubstr("0 whole months"));
  EXPECT_THAT(refusal("qflux out out/sea.nc"), HasSubstr("it is the input"));
  EXPECT_THAT(refusal("qflux out qflux.nc --depth 0"), HasSubstr("--depth"));
  run("earth" + coarse + "--duration 1h --set sea.statistic=maximum", "extremes");
  EXPECT_THAT(refusal("qflux extremes qflux.nc"), HasSubstr("'statistic: mean'"));
}

// Two years from March, the first of them far off. Along each row: open sea, a quarter land, ice, and land.
TEST_F(Earths, TheQFluxIsTheStoredHeatLessTheSurfaceFlux) {
  constexpr double turn = 2 * std::numbers::pi, land[] = {0, 0.25, 0, 1};
  const auto phase = [&](int month) { return turn * (month + 0.5) / 12; };
  detail::NetcdfArrays sea{{{"time", 24}, {"bnds", 2}, {"lat", 2}, {"lon", 4}}};
  const auto add = [&](const std::string& name, const std::function<double(int, int)>& value_at) {
    sea.variables.push_back({name, {"time", "lat", "lon"}});
    for (int i = 0; i < 24 * 8; ++i) sea.variables.back().values.push_back(value_at(i / 8 + 2, i % 4));
  };
  add("sea_surface_temperature", [&](int month, int) { return 290 + 2 * std::sin(phase(month)); });
  add("sea_ice_area_fraction", [](int month, int x) { return x == 2 && month % 12 == 1; });
  add("land_binary_mask", [&](int, int x) { return land[x]; });
  add("land_heat_uptake", [&](int, int x) { return land[x] * 7; });
  add("surface_downward_heat_flux",
      [&](int month, int x) { return land[x] * 7 + (1 - land[x]) * (month < 14 ? 500 : 30); });
  Profile middles, bounds;
  for (int month = 0; month < 24; ++month) {
    middles.push_back(30 * month + 15);
    bounds.insert(bounds.end(), {30.0 * month, 30.0 * month + 30});
  }
  sea.variables.push_back({"time",
                           {"time"},
                           {{"units", "days since 2000-03-01"}, {"calendar", "360_day"}, {"bounds", "time_bnds"}},
                           middles});
  sea.variables.push_back({"time_bnds", {"time", "bnds"}, {}, bounds});
  sea.variables.push_back({"lat", {"lat"}, {{"units", "degrees_north"}}, {-45, 45}});
  sea.variables.push_back({"lon", {"lon"}, {{"units", "degrees_east"}}, {45, 135, 225, 315}});
  std::filesystem::create_directory("run");
  detail::write_netcdf("run/sea.nc", sea);

  const Outcome outcome = ferrel("qflux run qflux.nc --depth 10m");
  ASSERT_THAT(outcome.out, HasSubstr("-30.00 W m-2")) << outcome.error;
  const Profile flux = detail::NetcdfSlabs::open("qflux.nc")->numbers("ocean_heat_flux_convergence");
  for (int month = 0; month < 12; ++month) {
    // A centred difference of a sine is its derivative times sin(step) / step.
    const double stored = 1026 * 3992.0 * 10 * 2 * std::cos(phase(month)) * std::sin(turn / 12) / (30 * 86400);
    EXPECT_NEAR(flux[8 * month], stored - 30, 1e-4);
    EXPECT_NEAR(flux[8 * month + 1], stored - 30, 1e-4);
    EXPECT_NEAR(flux[8 * month + 2], -30, 1e-4);
    EXPECT_TRUE(std::isnan(flux[8 * month + 3]));
  }
  const nlohmann::json slab = run("earth-slab" + coarse + "--duration 1h --set output=[]")["budgets"]["energy"];
  EXPECT_LT(slab["components"]["surface"]["fluxes"]["q_flux"].get<double>(), 0);
}

}  // namespace
}  // namespace ferrel::testing
