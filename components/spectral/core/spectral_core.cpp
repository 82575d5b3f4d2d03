#include "components/spectral/core/spectral_core.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "components/common/core_options.hpp"
#include "components/spectral/fft/lines.hpp"
#include "components/spectral/sphere/cells.hpp"

namespace ferrel::spectral::detail {
namespace {

constexpr int most_longitudes = 3 * (Sphere::highest_truncation + 1);

/// The highest at which a product of two fields has no aliasing.
constexpr int truncation_of(int longitudes) { return (longitudes - 1) / 3; }

/// Of the counts that fill lanes and suit an FFT.
int nearest_longitudes(double wanted) {
  int nearest = lane_count;
  for (int count = lane_count; count <= most_longitudes; count += lane_count) {
    if (suits_fft(count) && std::abs(count - wanted) <= std::abs(nearest - wanted)) nearest = count;
  }
  return nearest;
}

/// The grid that `resolution` asks for; after a fault, the smallest.
int choose_longitudes(Declarations& d) {
  const double equator = 2 * std::numbers::pi * d.service<Planet>().radius;
  const double spacing = d.service<Resolution>().spacing;
  const auto kilometres = [&](int longitudes) { return equator / longitudes / 1e3; };
  const int longitudes = nearest_longitudes(equator / spacing);
  const int truncation = truncation_of(longitudes);

  const auto pinned = d.integer("truncation").help("A record of the truncation that `resolution` gives").optional();
  if (pinned && *pinned != truncation) {
    const int other = nearest_longitudes(3 * static_cast<double>(*pinned) + 2);
    d.fault("truncation",
            fmt::format("is {}, but a resolution of {:g} km gives {}. Remove it; for T{}, set resolution: {:.4g} km.",
                        *pinned, spacing / 1e3, truncation, truncation_of(other), kilometres(other)));
  }
  d.pin("truncation", Setting::scalar(std::to_string(truncation)));

  if (spacing / 1e3 >= 0.99 * kilometres(most_longitudes)) return longitudes;
  d.fault("resolution", fmt::format("{:g} km is too fine; the limit is {:.3g} km, which gives T{}.", spacing / 1e3,
                                    kilometres(most_longitudes), Sphere::highest_truncation));
  return lane_count;
}

}  // namespace

template <class Real>
std::shared_ptr<const Grid> SpectralCore<Real>::make_grid(Declarations& d) {
  const int longitudes = choose_longitudes(d);
  sphere_ = std::make_unique<const Sphere>(truncation_of(longitudes), d.service<Planet>().radius, d.ranks(),
                                           Sphere::Points{longitudes, longitudes / 2});
  return sphere_->grid();
}

template <class Real>
ferrel::detail::Cells SpectralCore<Real>::cells() const {
  return mesh_of(*sphere_).cells;
}

template <class Real>
ferrel::detail::MeshMaker SpectralCore<Real>::mesh_maker() const {
  return {[](double spacing, double radius, const Communicator& ranks) {
    const int longitudes = nearest_longitudes(2 * std::numbers::pi * radius / spacing);
    return mesh_of(Sphere(truncation_of(longitudes), radius, ranks, {longitudes, longitudes / 2}));
  }};
}

template <class Real>
void SpectralCore<Real>::declare(Declarations& d) {
  const auto& planet = d.service<Planet>();
  const auto options = ferrel::detail::CoreOptions::read(d);
  const Stability stability = Stability::of(sphere_->truncation(), planet, options);
  d.longest_step(std::min(2 * stability.longest_step, ferrel::detail::longest_coupling_step(planet)));

  air_.declare(d);
  solver_ = std::make_unique<SpectralSolver<Real>>(
      d, *sphere_, air_.columns(),
      typename SpectralSolver<Real>::Settings{options.reference_temperature, stability, air_.is_moist()});
}

template <class Real>
void SpectralCore<Real>::initialize(const Step& step) {
  solver_->initialize(step);
  air_.initialize(step, solver_->vertical());
}

template <class Real>
void SpectralCore<Real>::cold_start(const Step& step) {
  using ferrel::detail::TimeArrow;
  air_.cold_start(step, {[&](TimeArrow arrow) { solver_->begin(step, arrow); },
                         [&](TimeArrow, double seconds) { solver_->advance(step, seconds); }});
}

template <class Real>
void SpectralCore<Real>::run(const Step& step) {
  air_.before_steps(step);
  solver_->advance(step, step.seconds());
  air_.after_steps(step);
}

template class SpectralCore<float>;
template class SpectralCore<double>;

}  // namespace ferrel::spectral::detail
