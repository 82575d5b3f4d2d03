#include "components/common/initial_state.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "components/common/initial_files.hpp"
#include "components/common/noise.hpp"
#include "components/common/thermodynamics.hpp"
#include "framework/grid/place.hpp"

namespace ferrel {
namespace {

using detail::Place;
using std::numbers::pi;

double angle_between(Place a, Place b) {
  const double cosine = std::sin(a.latitude) * std::sin(b.latitude) +
                        std::cos(a.latitude) * std::cos(b.latitude) * std::cos(a.longitude - b.longitude);
  return std::acos(std::clamp(cosine, -1.0, 1.0));
}

// Each column below gives its air as a function of sigma, the dry pressure over the planet's surface pressure. Lapse
// rates are fractions of the dry adiabat's and heights are fractions of the scale height, so they suit any planet.

/// At rest in hydrostatic balance.
class RestingColumn {
 public:
  /// `cooling` is the fraction by which the ground is colder than `temperature`, for its height.
  RestingColumn(const Planet& planet, double temperature, double cooling)
      : planet_(planet),
        temperature_(temperature),
        cooling_(cooling),
        exponent_(detail::standard_lapse_fraction * planet.kappa()) {}

  double surface_geopotential() const { return planet_.gas_constant * temperature_ * cooling_ / exponent_; }
  double surface_sigma() const { return std::pow(1 - cooling_, 1 / exponent_); }
  double temperature(double sigma) const { return temperature_ * std::max(std::pow(sigma, exponent_), stratosphere); }
  static double eastward_wind(double /*sigma*/) { return 0; }

  double sigma_at(double geopotential) const {
    const double cooling = geopotential * exponent_ / (planet_.gas_constant * temperature_);
    const double in_troposphere = std::min(cooling, 1 - stratosphere);
    return std::pow(1 - in_troposphere, 1 / exponent_) *
           std::exp((in_troposphere - cooling) / (exponent_ * stratosphere));
  }

 private:
  static constexpr double stratosphere = 0.74;  // which the test's 300 K reaches at its top, 12 km

  const Planet& planet_;
  double temperature_, cooling_, exponent_;
};

/// The same air, over ground of a given geopotential, which may reach the stratosphere.
class ColumnOverGround : public RestingColumn {
 public:
  ColumnOverGround(const Planet& planet, double temperature, double ground)
      : RestingColumn(planet, temperature, 0), ground_(ground) {}

  double surface_geopotential() const { return ground_; }
  double surface_sigma() const { return sigma_at(ground_); }

 private:
  double ground_;
};

/// DCMIP's mountain is 2 km high: 13 K of its 300.
double mountain_cooling(Place place) {
  constexpr double radius = 3 * pi / 4;
  constexpr double ridge_spacing = pi / 16;
  const double distance = angle_between(place, {3 * pi / 2, 0});
  if (distance >= radius) return 0;
  return 13.0 / 300 * 0.5 * (1 + std::cos(pi * distance / radius)) * square(std::cos(pi * distance / ridge_spacing));
}

/// Two jets in thermal-wind balance at a uniform surface pressure, and a bump in the northern one.
class JetColumn {
 public:
  JetColumn(const Planet& planet, double temperature, double perturbation, Place place)
      : planet_(planet),
        temperature_(temperature),
        bump_(perturbation * std::exp(-square(10 * angle_between(place, {pi / 9, 2 * pi / 9})))) {
    const double sine = std::sin(place.latitude);
    const double cosine = std::cos(place.latitude);
    shape_ = square(2 * sine * cosine);
    centrifugal_ = -2 * std::pow(sine, 6) * (square(cosine) + 1.0 / 3) + 10.0 / 63;
    coriolis_ =
        (1.6 * std::pow(cosine, 3) * (square(sine) + 2.0 / 3) - pi / 4) * planet.radius * planet.rotation_rate();
  }

  double surface_geopotential() const { return jet(1) * (centrifugal_ * jet(1) + coriolis_); }
  static double surface_sigma() { return 1; }
  double eastward_wind(double sigma) const { return jet(sigma) * shape_ + bump_; }

  double temperature(double sigma) const {
    constexpr double lapse_fraction = 0.51222;  // 5 K km-1 on Earth
    constexpr double inversion = 4.8e5 / 288;
    const double mean = temperature_ * (std::pow(sigma, lapse_fraction * planet_.kappa()) +
                                        inversion * std::pow(std::max(0.2 - sigma, 0.0), 5));
    const double shear = 0.75 * pi * sigma * peak_wind * std::sin(phase(sigma)) * std::sqrt(std::cos(phase(sigma)));
    return mean + shear / planet_.gas_constant * (2 * centrifugal_ * jet(sigma) + coriolis_);
  }

 private:
  static constexpr double peak_wind = 35;  // [m s-1]
  static double phase(double sigma) { return (sigma - 0.252) * pi / 2; }
  static double jet(double sigma) { return peak_wind * std::pow(std::cos(phase(sigma)), 1.5); }

  const Planet& planet_;
  double temperature_, bump_;
  double shape_ = 0, centrifugal_ = 0, coriolis_ = 0;
};

double tracer_value(Tracer::Shape shape, Place place) {
  double value = shape == Tracer::Shape::uniform ? 1 : 0;
  for (const double longitude : {5 * pi / 6, 7 * pi / 6}) {
    const double distance = angle_between(place, {longitude, 0});
    if (shape == Tracer::Shape::gaussian_hills) value += 0.95 * std::exp(-10 * (1 - std::cos(distance)));
    if (shape == Tracer::Shape::cosine_bells && distance < 0.5) value += square(std::cos(pi * distance));
  }
  return value;
}

InitialColumns analytic_air(const InitialState& initial, const Grid& grid, const Planet& planet,
                            const HybridLevels& levels, const std::vector<double>* ground) {
  const auto air = Thermodynamics<double>::of(planet);
  const std::vector<double> surface(grid.columns());
  const std::vector<double> layers(grid.columns() * levels.layers());
  InitialColumns state{surface, surface, layers, layers, layers, layers};
  for (const Tracer& tracer : initial.tracers) state.tracers.push_back(tracer.initial_values(grid, levels.layers()));

  const auto fill = [&](Index column, const auto& profile) {
    const double surface_pressure = planet.surface_pressure * profile.surface_sigma();
    state.surface_geopotential[column] = profile.surface_geopotential();
    state.dry_surface_pressure[column] = surface_pressure;
    double humidity = 1;
    for (int level = levels.layers() - 1; level >= 0; --level) {
      const double pressure =
          0.5 * (levels.face_pressure(level, surface_pressure) + levels.face_pressure(level + 1, surface_pressure));
      const double sigma = pressure / planet.surface_pressure;
      const Index cell = level * grid.columns() + column;
      state.temperature[cell] = profile.temperature(sigma);
      state.eastward_wind[cell] = profile.eastward_wind(sigma);
      // No layer is moister than the one below, so the cold trap keeps the stratosphere dry.
      const double vapor_pressure = initial.relative_humidity * air.saturation_pressure(state.temperature[cell]);
      humidity = std::min(humidity, air.mixing_ratio(vapor_pressure, pressure));
      state.humidity_mixing_ratio[cell] = humidity;
    }
  };

  for (Index column = 0; column < grid.columns(); ++column) {
    const Place place{grid.longitude[column], grid.latitude[column]};
    if (initial.type == InitialState::Type::baroclinic_wave) {
      fill(column, JetColumn(planet, initial.temperature, initial.perturbation, place));
    } else if (ground != nullptr) {
      fill(column, ColumnOverGround(planet, initial.temperature, (*ground)[column]));
    } else {
      const double cooling = initial.type == InitialState::Type::mountain ? mountain_cooling(place) : 0;
      fill(column, RestingColumn(planet, initial.temperature, cooling));
    }
  }
  return state;
}

/// Levels that suit flat ground may cross over a mountain.
void require_thick_layers(const InitialColumns& air, const Grid& grid, const HybridLevels& levels) {
  for (Index column = 0; column < grid.columns(); ++column) {
    const double pressure = air.dry_surface_pressure[column];
    for (int level = 0; level < levels.layers(); ++level) {
      if (levels.face_pressure(level + 1, pressure) > levels.face_pressure(level, pressure)) continue;
      throw InputError(fmt::format(
          "Layer {} has no thickness at latitude {:.1f}, longitude {:.1f}, where the surface pressure is {:.4g} hPa. "
          "Give 'levels' whose b changes more slowly, or raise planet.topography.smoothing.",
          level + 1, grid.latitude[column] * 180 / pi, grid.longitude[column] * 180 / pi, pressure / 100));
    }
  }
}

}  // namespace

std::vector<double> Tracer::initial_values(const Grid& grid, int layers) const {
  std::vector<double> values(grid.columns() * layers);
  for (Index column = 0; column < grid.columns(); ++column) {
    const double value = tracer_value(shape, {grid.longitude[column], grid.latitude[column]});
    for (int level = 0; level < layers; ++level) values[level * grid.columns() + column] = value;
  }
  return values;
}

bool InitialState::is_moist() const { return relative_humidity > 0 || (files && files->has_vapor); }

InitialColumns InitialState::on(const Grid& grid, const Planet& planet, const HybridLevels& levels, Seed seed) const {
  std::vector<double> geopotential;
  const std::vector<double>* ground = files && files->ground ? &geopotential : nullptr;
  if (ground != nullptr) grid.ranks().together([&] { geopotential = files->ground(grid); });
  InitialColumns air =
      files && files->air ? files->air(grid, ground, tracers) : analytic_air(*this, grid, planet, levels, ground);
  if (files) grid.ranks().together([&] { require_thick_layers(air, grid, levels); });
  detail::perturb(air.temperature, type == Type::baroclinic_wave ? noise : perturbation, grid, seed);
  return air;
}

void detail::perturb(std::vector<double>& temperatures, double amplitude, const Grid& grid, Seed seed) {
  for (int level = 0; level * grid.columns() < std::ssize(temperatures); ++level) {
    for (Index column = 0; column < grid.columns(); ++column) {
      temperatures[level * grid.columns() + column] += amplitude * noise(seed, grid.space->global_index[column], level);
    }
  }
}

}  // namespace ferrel
