#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numeric>

#include "components/common/fields.hpp"
#include "components/common/thermodynamics.hpp"
#include "components/radiation/register.hpp"
#include "components/single_column/register.hpp"
#include "components/surface/register.hpp"
#include "couplers/model.hpp"
#include "framework/component/data_reader.hpp"
#include "io/experiment_file.hpp"
#include "io/netcdf_reader.hpp"
#include "tests/support/data.hpp"

namespace ferrel {
namespace {

using detail::register_radiation;
using detail::register_single_column;
using detail::register_surface;

using ::testing::HasSubstr;

/// One dry column without ozone, under the planet's mean sunlight, for two steps of ten minutes.
class RadiatingColumn {
 public:
  explicit RadiatingColumn(const std::string& settings, const std::string& device = "cpu",
                           Precision precision = Precision::f64)
      : model(experiment(settings), registry(), precision, services()) {
    model.start(Device::open(device, 1));
  }

  std::vector<double> get(std::string_view name) const { return to_host_as_double(model.field(std::string(name))); }
  double value(const FieldKind& kind) const { return get(kind.name)[0]; }
  std::vector<double> heating() const { return get("radiation.held_tendency_of_air_temperature"); }

  std::string said;
  Model model;

 private:
  static Setting experiment(const std::string& settings) {
    return parse_yaml(
        settings +
            "\ninitial: {type: rest, perturbation: 0, relative_humidity: 0}\nduration: 20 min\ndt: 10 min\n"
            "components: [{type: gases, o3: 0}, {type: rrtmgp, sunlight: global_mean, every: 20 min}, "
            "{type: fixed_sst}]",
        "test");
  }
  static Registry registry() {
    Registry types;
    register_radiation(types);
    register_single_column(types);
    register_surface(types);
    return types;
  }
  Services services() {
    Services provided;
    provided.provide(DataFolder{testing::table_folder()});
    provided.provide<std::shared_ptr<const DataReader>>(std::make_shared<NetcdfReader>());
    provided.provide(Log{[this](const std::string& text) { said += text; }});
    return provided;
  }
};

TEST(Rrtmgp, AirGainsWhatEntersAtTheTopAndDoesNotLeaveAtTheSurface) {
  for (const std::string& device : Device::available()) {
    SCOPED_TRACE(device);
    RadiatingColumn column("levels: 20", device, Precision::f32);
    column.model.step();
    const auto heating = column.heating();
    const double top = column.value(fields::toa_incoming_shortwave_flux) -
                       column.value(fields::toa_outgoing_shortwave_flux) -
                       column.value(fields::toa_outgoing_longwave_flux);
    EXPECT_NEAR(std::accumulate(heating.begin(), heating.end(), 0.0),
                top - column.value(fields::surface_downward_heat_flux), 1e-3);
    EXPECT_NEAR(column.value(fields::toa_incoming_shortwave_flux), 1361 / 4.0, 0.1);
    const double black_body = stefan_boltzmann * std::pow(column.value(fields::surface_temperature), 4);
    EXPECT_NEAR(column.value(fields::surface_upwelling_longwave_flux_in_air), black_body, 3e-4 * black_body);
    EXPECT_EQ(column.model.allocations_while_stepping(), 0);
    EXPECT_EQ(column.model.copies_while_stepping(), 0);
    column.model.finish();
    EXPECT_THAT(column.said, ::testing::Not(HasSubstr("outside the tables")));
  }
}

TEST(Rrtmgp, AirAboveTheTopActsAsOneMoreLayerWould) {
  RadiatingColumn low("levels: {a: [10000, 15000, 0, 0], b: [0, 0, 0.6, 1]}");
  RadiatingColumn high("levels: {a: [0.001, 10000, 15000, 0, 0], b: [0, 0, 0, 0.6, 1]}");
  low.model.step();
  high.model.step();
  for (const FieldKind& flux :
       {fields::toa_outgoing_longwave_flux, fields::toa_outgoing_shortwave_flux, fields::surface_downward_heat_flux}) {
    EXPECT_NEAR(low.value(flux), high.value(flux), 0.01) << flux.name;
  }
  EXPECT_NEAR(low.heating()[0], high.heating()[0] + high.heating()[1], 0.01);
  EXPECT_NEAR(low.heating()[2], high.heating()[3], 0.01);
}

TEST(Rrtmgp, TwiceTheGravityAndHalfTheMolarMassLeaveTheMoleculesAsTheyWere) {
  const auto outgoing = [](const std::string& planet, double mixing_ratio) {
    RadiatingColumn column("levels: 8\nplanet: " + planet);
    fill(column.model.field("humidity_mixing_ratio"), mixing_ratio);
    column.model.step();
    return column.value(fields::toa_outgoing_longwave_flux);
  };
  const double expected = outgoing("{gravity: 10, gas_constant: 300, heat_capacity: 1000}", 1e-5);
  EXPECT_NEAR(outgoing("{gravity: 20, gas_constant: 600, heat_capacity: 2000}", 2e-5), expected, 0.01);
  EXPECT_GT(outgoing("{gravity: 20, gas_constant: 300, heat_capacity: 1000}", 1e-5), expected + 1);
}

TEST(Rrtmgp, ValuesOutsideTheTablesAreCountedAndReported) {
  RadiatingColumn column("levels: 4");
  upload(column.model.field("air_temperature"), std::vector<double>{150, 220, 360, 280});
  column.model.step();
  column.model.finish();
  EXPECT_EQ(column.get("count_outside_radiation_tables")[0], 2);
  EXPECT_THAT(column.said, HasSubstr("2 layer or surface values were outside the tables (160 to 355 K"));
}

}  // namespace
}  // namespace ferrel
