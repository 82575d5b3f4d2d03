#include "components/spectral_element/nonhydrostatic/box_case.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "components/spectral_element/toolkit/space_layout.hpp"

namespace ferrel::spectral_element::detail::nonhydrostatic {
namespace {

/// From 0 to 1 as `x` does, with no kink at either end.
double ramp(double x) { return square(std::sin(0.5 * std::numbers::pi * std::clamp(x, 0.0, 1.0))); }

void warn(const Options& o, const char* key, const std::string& message) {
  o.faults().warn(o.where(key), fmt::format("{} {}", key, message));
}

void read_grid(Options& o, BoxCase& box, int ranks) {
  const double length = o.option("length", "m").help("Along x").within(1, 1e8).or_default(20e3);
  const double start = o.option("x_start", "m")
                           .help("The least x; mountain and bubble are at x = 0. By default, minus half the length")
                           .within(-1e8, 1e8)
                           .or_default(-length / 2);
  const auto elements =
      o.integer("x_elements").help("Along x, each of three spacings").within(1, 1 << 18).or_default(8);
  box.y_elements = static_cast<int>(
      o.integer("y_elements").help("Square ones along y; 0 for a slice").within(0, 1 << 18).or_default(0));
  const bool walls =
      o.choice("sides", {"periodic", "walls"}).help("Walls are free-slip").or_default("periodic") == "walls";
  box.x = {.from = start,
           .to = start + length,
           .elements = static_cast<int>(elements),
           .ends = walls ? Ends::walls : Ends::periodic};
  box.height = o.option("height", "m").help("Of the undisturbed top").within(100, 1e5).or_default(6400);
  box.layers = static_cast<int>(o.integer("layers").help("Evenly spaced in height").within(2, 1024).or_default(8));

  const double most_elements = ranks * most_nodes_a_rank / nodes;
  if (static_cast<double>(elements) * box.y_elements <= most_elements) return;
  o.fault("y_elements", fmt::format("makes {} elements, and the limit is {:.0f}. Use fewer, or more ranks.",
                                    elements * box.y_elements, most_elements));
  box.y_elements = 0;
}

void read_air(Options& o, BoxCase& box) {
  Background& air = box.background;
  air.surface_temperature = o.option("surface_temperature", "K").help("At height 0").within(150, 500).or_default(300);
  air.buoyancy_frequency =
      o.option("buoyancy_frequency", "s-1").help("Of the undisturbed air").within(0, 0.1).or_default(0.01);
  box.wind = o.option("wind", "m s-1").help("Uniform, along x").within(-100, 100).or_default(0);
  if (box.wind != 0 && box.x.ends == Ends::walls) o.fault("wind", "cannot blow through walls. Give 'sides: periodic'.");

  if (const double top = air.temperature(box.height); !(top >= 100 && top <= 1000)) {
    o.fault("height",
            "takes the undisturbed air out of the range from 100 K to 1000 K. Lower it, or change "
            "buoyancy_frequency.");
    box.height = 100;
  }
}

void read_disturbances(Options& o, BoxCase& box) {
  box.mountain_height = o.option("mountain_height", "m").help("Of a bell at x = 0").at_least(0).or_default(0);
  box.mountain_width =
      o.option("mountain_width", "m").help("Its half-width").at_least(1).or_default(box.mountain_width);
  if (box.mountain_height > box.height / 2) {
    o.fault("mountain_height", fmt::format("is over half the height of the box. Give at most {:g} m.", box.height / 2));
    box.mountain_height = 0;
  }
  box.bubble_temperature = o.option("bubble_temperature", "K")
                               .difference()
                               .help("Added at the centre of a bubble at x = 0")
                               .within(-30, 30)
                               .or_default(0);
  box.bubble_height = o.option("bubble_height", "m").help("Of its centre").at_least(0).or_default(box.bubble_height);
  box.bubble_radius =
      o.option("bubble_radius", "m").help("Its horizontal radius").at_least(1).or_default(box.bubble_radius);
  box.bubble_half_depth =
      o.option("bubble_half_depth", "m").help("Its vertical radius").at_least(1).or_default(box.bubble_half_depth);
}

void read_damping(Options& o, BoxCase& box) {
  box.diffusivity = o.option("diffusivity", "m2 s-1")
                        .help("Of velocity and potential temperature, in all directions")
                        .within(0, 1e6)
                        .or_default(0);
  box.absorbing_depth =
      o.option("absorbing_depth", "m").help("Of a layer under the top that damps waves").at_least(0).or_default(0);
  box.absorbing_width =
      o.option("absorbing_width", "m").help("Of such zones along the sides").at_least(0).or_default(0);
  box.absorbing_time =
      o.option("absorbing_time", "s").help("Of their strongest damping").at_least(0.01).or_default(box.absorbing_time);
  if (box.absorbing_depth > box.height) {
    o.fault("absorbing_depth", fmt::format("reaches below the ground. Give at most {:g} m.", box.height));
  }
  const double room =
      (box.x.to - box.x.from) / 2 * std::min(1.0, box.y_elements > 0 ? 1.0 * box.y_elements / box.x.elements : 1);
  if (box.absorbing_width > room) {
    o.fault("absorbing_width", fmt::format("makes the zones overlap. Give at most {:g} m.", room));
  }
}

/// A run's record lists every option, so only one that is off its default counts as given.
void warn_of_idle_options(const Options& o, const BoxCase& box) {
  const BoxCase usual{};
  const auto check = [&](const char* key, double BoxCase::* option, bool is_used, const char* needs) {
    if (is_used || box.*option == usual.*option) return;
    warn(o, key, fmt::format("has no effect without {}. Give that, or remove it.", needs));
  };
  const bool has_bubble = box.bubble_temperature != 0;
  check("mountain_width", &BoxCase::mountain_width, box.mountain_height > 0, "mountain_height");
  check("bubble_height", &BoxCase::bubble_height, has_bubble, "bubble_temperature");
  check("bubble_radius", &BoxCase::bubble_radius, has_bubble, "bubble_temperature");
  check("bubble_half_depth", &BoxCase::bubble_half_depth, has_bubble, "bubble_temperature");
  check("absorbing_time", &BoxCase::absorbing_time, box.absorbing_depth > 0 || box.absorbing_width > 0,
        "absorbing_depth or absorbing_width");
}

void check_that_grid_sees_all(Options& o, const BoxCase& box) {
  const auto check = [&](const char* key, double size, double least, const char* remedy) {
    if (size == 0 || size > least) return;
    warn(o, key, fmt::format("may reach no point of the grid. Give over {:g} m, or more {}.", least, remedy));
  };
  const double half_layer = box.height / box.layers / 2;
  check("absorbing_depth", box.absorbing_depth, half_layer, "layers");
  if (box.bubble_temperature == 0) return;
  check("bubble_half_depth", box.bubble_half_depth, half_layer, "layers");
  check("bubble_radius", box.bubble_radius, (box.x.to - box.x.from) / box.x.elements / 4, "x_elements");

  if (const double highest = box.height + box.bubble_half_depth; box.bubble_height >= highest) {
    o.fault("bubble_height", fmt::format("puts the bubble above the box. Give less than {:g} m.", highest));
  }
  if (box.x.ends == Ends::walls && std::max(box.x.from, -box.x.to) >= box.bubble_radius) {
    o.fault("x_start", "leaves the bubble, at x = 0, outside the walls. Give a range of x that holds it.");
  }
}

}  // namespace

double Background::exner(double height) const {
  const double stretch = square(buoyancy_frequency) / planet.gravity;  // of potential temperature [m-1]
  const double neutral_height = stretch > 0 ? -std::expm1(-stretch * height) / stretch : height;
  return 1 - planet.gravity * neutral_height / (planet.heat_capacity * surface_temperature);
}

double Background::pressure(double height) const {
  return planet.surface_pressure * std::pow(exner(height), 1 / planet.kappa());
}

double Background::temperature(double height) const {
  return surface_temperature * std::exp(square(buoyancy_frequency) / planet.gravity * height) * exner(height);
}

double Background::height_at(double pressure) const {
  const double stretch = square(buoyancy_frequency) / planet.gravity;
  const double neutral_height = (1 - std::pow(pressure / planet.surface_pressure, planet.kappa())) *
                                planet.heat_capacity * surface_temperature / planet.gravity;
  return stretch > 0 ? -std::log1p(-stretch * neutral_height) / stretch : neutral_height;
}

BoxCase BoxCase::read(Options& options, int ranks) {
  BoxCase box;
  read_grid(options, box, ranks);
  read_air(options, box);
  read_disturbances(options, box);
  read_damping(options, box);
  warn_of_idle_options(options, box);
  check_that_grid_sees_all(options, box);
  return box;
}

Side BoxCase::y() const {
  const double half_width = 0.5 * (x.to - x.from) * y_elements / x.elements;
  return {.from = -half_width, .to = half_width, .elements = y_elements, .ends = x.ends};
}

HybridLevels BoxCase::levels() const {
  const double top = background.pressure(height);
  const double surface = background.planet.surface_pressure;
  HybridLevels sigma;
  for (int face = 0; face <= layers; ++face) {
    sigma.b.push_back((background.pressure(height_of(face)) - top) / (surface - top));
    sigma.a.push_back(top * (1 - sigma.b.back()));
  }
  return sigma;
}

double BoxCase::distance_of(Point at) const {
  return std::hypot(x.ends == Ends::periodic ? std::remainder(at.x, x.to - x.from) : at.x, at.y);
}

double BoxCase::ground(Point at) const {
  const double spread = 1 + square(distance_of(at) / mountain_width);
  return mountain_height / (y_elements == 0 ? spread : spread * std::sqrt(spread));
}

double BoxCase::damping_at_height(double z) const {
  return absorbing_depth > 0 ? ramp(1 - (height - z) / absorbing_depth) / absorbing_time : 0;
}

double BoxCase::damping_at(Point at) const {
  double distance = std::min(at.x - x.from, x.to - at.x);
  if (y_elements > 0) distance = std::min(distance, y().to - std::abs(at.y));
  return absorbing_width > 0 ? ramp(1 - distance / absorbing_width) / absorbing_time : 0;
}

BoxCase::InitialColumn BoxCase::column_at(Point at, const HybridLevels& levels) const {
  const Planet& planet = background.planet;
  const double across = distance_of(at) / bubble_radius;
  const bool is_disturbed = bubble_temperature != 0 && across < 1;
  const auto temperature_at = [&](double z) {
    return background.temperature(z) +
           bubble_temperature * ramp(1 - std::hypot(across, (z - bubble_height) / bubble_half_depth));
  };

  // The bubble's extra weight above each of many heights, from the top down [Pa].
  const int pieces = is_disturbed ? 16 * layers : 1;
  const double piece = (height - ground(at)) / pieces;
  std::vector<double> weights{0};
  for (int i = 0; i < pieces; ++i) {
    const double z = height - (i + 0.5) * piece;
    weights.push_back(weights.back() + planet.gravity * piece * background.pressure(z) / planet.gas_constant *
                                           (1 / temperature_at(z) - 1 / background.temperature(z)));
  }
  const auto weight_above = [&](double z) {
    const double place = std::clamp((height - z) / piece, 0.0, 1.0 * pieces);
    const int i = std::min(static_cast<int>(place), pieces - 1);
    return std::lerp(weights[i], weights[i + 1], place - i);
  };

  InitialColumn column{background.pressure(ground(at)) + weights.back(), {}, {}};
  for (int level = 0; level < layers; ++level) {
    const double hydrostatic = 0.5 * (levels.face_pressure(level, column.surface_pressure) +
                                      levels.face_pressure(level + 1, column.surface_pressure));
    // Each pass shrinks the error by the bubble's relative change of density.
    double z = background.height_at(hydrostatic);
    for (int pass = 0; is_disturbed && pass < 16; ++pass) z = background.height_at(hydrostatic - weight_above(z));
    const double excess = -weight_above(z);
    column.temperature.push_back(temperature_at(z) * std::pow(1 + excess / hydrostatic, -planet.kappa()));
    column.nonhydrostatic_pressure.push_back(excess);
  }
  return column;
}

}  // namespace ferrel::spectral_element::detail::nonhydrostatic
