#include "tests/support/column.hpp"

#include <numeric>
#include <random>

#include "components/single_column/register.hpp"
#include "components/surface/register.hpp"
#include "io/experiment_file.hpp"

namespace ferrel::testing {
namespace {

using detail::register_single_column;
using detail::register_surface;

using namespace fields;

Registry registry_with(void (*family)(Registry&)) {
  Registry registry;
  register_single_column(registry);
  register_surface(registry);
  if (family != nullptr) family(registry);
  return registry;
}

}  // namespace

void on_every_target(const std::function<void(const Target&)>& body) {
  on_every_device_and_precision(
      [&](const std::shared_ptr<Device>& device, auto real) { body({device, precision_of<decltype(real)>}); });
}

Column::Column(const std::string& experiment, const Target& target, void (*family)(Registry&), Services services)
    : model_(parse_yaml("{duration: 3000 d, " + experiment + "}", "test"), registry_with(family), target.precision,
             std::move(services)) {
  model_.start(target.device);
}

void Column::set(const FieldKind& kind, const std::function<double(double)>& of_pressure) const {
  Profile values = get(air_pressure);
  for (double& value : values) value = of_pressure(value);
  set(kind, values);
}

void Column::set_relative_humidity(double humidity) const {
  const Profile pressure = get(air_pressure);
  Profile values = get(air_temperature);
  for (std::size_t k = 0; k < values.size(); ++k) {
    values[k] = humidity * earth_air.saturation_mixing_ratio(values[k], pressure[k]);
  }
  set(humidity_mixing_ratio, values);
}

void Column::scramble(unsigned seed) const {
  std::mt19937 generator(seed);
  const auto between = [&](double low, double high) { return std::uniform_real_distribution(low, high)(generator); };
  const double surface = between(240, 310);
  const double exponent = between(0.1, 0.33);
  const double wettest = between(0.2, 1.5);
  set(air_temperature,
      [&](double p) { return std::max(surface * std::pow(p / 1e5, exponent), 190.0) + between(-3, 3); });
  set(eastward_wind, [&](double) { return between(-30, 30); });
  set(northward_wind, [&](double) { return between(-30, 30); });
  set_relative_humidity(1);
  Profile vapor = get(humidity_mixing_ratio);
  for (double& value : vapor) value *= between(0, 1) < 0.15 ? 0 : between(0.5, 1) * wettest;
  set(humidity_mixing_ratio, vapor);
}

void Column::step(int count) {
  for (int i = 0; i < count; ++i) model_.step();
}

double Column::water() const {
  const Profile mass = get(dry_air_mass);
  return std::inner_product(mass.begin(), mass.end(), get(humidity_mixing_ratio).begin(), 0.0);
}

double Column::energy() const {
  const Profile mass = get(dry_air_mass);
  const Profile temperature = get(air_temperature);
  const Profile vapor = get(humidity_mixing_ratio);
  const Profile u = get(eastward_wind);
  const Profile v = get(northward_wind);
  const double ground = last(surface_geopotential);
  double sum = 0;
  for (std::size_t k = 0; k < mass.size(); ++k) {
    sum += mass[k] * earth_air.energy(temperature[k], vapor[k], u[k], v[k], ground);
  }
  return sum;
}

}  // namespace ferrel::testing
