#include "components/radiation/sunlight.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "components/radiation/sunlight.kernels.hpp"

namespace ferrel::detail {
namespace {

constexpr double turn = 2 * std::numbers::pi;
constexpr double degree = turn / 360;
constexpr Date equinox{2000, 3, 21};

/// Orbits since a northern spring equinox. An orbit that is within 2% of the calendar's year follows the calendar, so
/// that the seasons keep their months.
double orbits_since_equinox(const Clock& clock, Duration elapsed, double orbital_period) {
  const Calendar& calendar = clock.calendar();
  const Date new_year{equinox.year, 1, 1};
  const double year = seconds(calendar.between(new_year, {equinox.year + 1, 1, 1}));
  if (std::abs(orbital_period / year - 1) < 0.02) {
    return clock.year_fraction(elapsed) - seconds(calendar.between(new_year, equinox)) / year;
  }
  return seconds(calendar.between(equinox, clock.start()) + elapsed) / orbital_period;
}

/// The mean over an orbit. By Kepler's second law, each degree of longitude brings the same energy.
ZenithMoments<double> annual_moments(double latitude, double obliquity) {
  constexpr int samples = 48;
  ZenithMoments<double> mean{0, 0};
  for (int i = 0; i < samples; ++i) {  // from solstice to solstice; the way back is the same
    const double sine = std::sin(obliquity) * std::cos((i + 0.5) * turn / (2 * samples));
    const auto day =
        zenith_moments(std::sin(latitude) * sine, std::cos(latitude) * std::sqrt(1 - sine * sine), 0.0, turn);
    mean.first += day.first / samples;
    mean.second += day.second / samples;
  }
  return mean;
}

}  // namespace

template <class Real>
void Sunlight<Real>::declare(Declarations& d) {
  const std::vector<std::string> means{"diurnal", "daily_mean", "annual_mean", "global_mean"};
  const std::string mean = d.choice("sunlight", means).help("What sunlight is averaged over").or_default("diurnal");
  mean_ = static_cast<Mean>(std::ranges::find(means, mean) - means.begin());
  const double perihelion = d.option("perihelion", "deg")
                                .help("The sun's longitude, from the northern spring equinox, when it is nearest")
                                .within(0, 360)
                                .or_default(283.0);
  planet_ = d.service<Planet>();
  const bool has_days = std::abs(planet_.orbital_period / planet_.rotation_period - 1) >= 1;
  if (!has_days && (mean_ == Mean::day || mean_ == Mean::year)) {
    d.faults().warn(d.where("sunlight"),
                    mean +
                        " lights all longitudes alike, but this planet's solar day is longer than its year, as "
                        "if it were tidally locked. Use diurnal to keep its night side.");
  }
  orbit_ = {planet_.obliquity * degree, planet_.eccentricity, perihelion * degree};
  d.expects_bytes(padded(d.grid().columns()) * 2 * (sizeof(double) + sizeof(Real)));
}

template <class Real>
void Sunlight<Real>::initialize(const Step& step) {
  const Shape row{1, step.grid().columns()};
  longitude_ = constant<double>(step.device(), row, step.grid().longitude);
  latitude_ = constant<double>(step.device(), row, step.grid().latitude);
  cos_zenith_ = zeros<Real>(step.device(), row);
  irradiance_ = zeros<Real>(step.device(), row);
  if (mean_ == Mean::year || mean_ == Mean::globe) set_constant_beam(step);
}

template <class Real>
void Sunlight<Real>::set_constant_beam(const Step& step) {
  const double flux = planet_.solar_constant / std::sqrt(1 - square(planet_.eccentricity));
  constexpr ZenithMoments<double> sphere{1.0 / 4, 1.0 / 6};
  std::vector<double> cos_zenith;
  std::vector<double> irradiance;
  for (const double latitude : step.grid().latitude) {
    const auto moments = mean_ == Mean::globe ? sphere : annual_moments(latitude, orbit_.obliquity);
    const auto beam = equivalent_beam(moments, flux);
    cos_zenith.push_back(beam.cos_zenith);
    irradiance.push_back(beam.irradiance);
  }
  upload(cos_zenith_, cos_zenith);
  upload(irradiance_, irradiance);
}

template <class Real>
void Sunlight<Real>::run(const Step& step, Duration length) {
  if (mean_ == Mean::year || mean_ == Mean::globe) return;
  const Clock& clock = step.clock();
  const Duration middle = step.begin() + length / 2;
  const Sun sun = orbit_.sun(orbits_since_equinox(clock, middle, planet_.orbital_period));

  // The experiment's first day begins at mean midnight at longitude 0. The least sweep serves a tidally locked planet.
  const double solar_days_a_second = 1 / planet_.rotation_period - 1 / planet_.orbital_period;
  const double solar_days = seconds(clock.start().time + middle) * solar_days_a_second;
  const double hour_angle = turn * (solar_days - std::floor(solar_days) - 0.5) + sun.equation_of_time;
  const double sweep =
      mean_ == Mean::day ? turn : std::max(turn * std::abs(solar_days_a_second) * seconds(length), 1e-4);

  step.device().launch(step.columns(), Illuminate<Real>{.longitude = longitude_,
                                                        .latitude = latitude_,
                                                        .cos_zenith = cos_zenith_,
                                                        .irradiance = irradiance_,
                                                        .flux = planet_.solar_constant * sun.relative_flux,
                                                        .sin_declination = std::sin(sun.declination),
                                                        .cos_declination = std::cos(sun.declination),
                                                        .hour_angle = hour_angle - sweep / 2,
                                                        .sweep = sweep});
}

template class Sunlight<float>;
template class Sunlight<double>;

}  // namespace ferrel::detail
