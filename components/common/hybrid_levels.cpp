#include "components/common/hybrid_levels.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "framework/error.hpp"
#include "framework/settings/options.hpp"
#include "framework/settings/units.hpp"

namespace ferrel {

HybridLevels HybridLevels::standard(int layers, const Planet& planet) {
  constexpr double top = 0.002;
  constexpr double highest_terrain_following = 0.08;
  HybridLevels levels;
  for (int face = 0; face <= layers; ++face) {
    // A smooth step with some slope left at either end.
    const double x = static_cast<double>(face) / layers;
    const double shape = 0.1 * x + 0.15 * x * x + 0.75 * x * x * (3 - 2 * x);
    const double eta = face == layers ? 1 : top + (1 - top) * shape;
    // The exponent keeps every layer's thickness positive down to a third of the surface pressure.
    const double b = std::pow(std::max(0.0, (eta - highest_terrain_following) / (1 - highest_terrain_following)), 1.3);
    levels.a.push_back((eta - b) * planet.surface_pressure);
    levels.b.push_back(b);
  }
  return levels;
}

namespace detail {
namespace {

std::vector<double> read_coefficients(Options& options, const char* key, const char* unit, const char* help) {
  std::vector<double> values;
  if (const Setting* list = options.setting(key).help(help).required()) {
    for (const Setting& item : list->items) values.push_back(parse_quantity(to_string(item), unit));
  }
  return values;
}

void verify(const HybridLevels& levels, const Planet& planet) {
  if (levels.a.size() != levels.b.size() || levels.layers() < 2 || levels.layers() > HybridLevels::most_layers) {
    throw InputError(fmt::format("a has {} values and b has {}; give lists of one length, from 3 to {}.",
                                 levels.a.size(), levels.b.size(), HybridLevels::most_layers + 1));
  }
  if (levels.b.front() != 0 || levels.a.front() <= 0 || levels.a.back() != 0 || levels.b.back() != 1) {
    throw InputError("list the faces from the top (a > 0, b = 0) to the surface (a = 0, b = 1).");
  }
  for (int face = 1; face <= levels.layers(); ++face) {
    if (levels.face_pressure(face, planet.surface_pressure) <=
        levels.face_pressure(face - 1, planet.surface_pressure)) {
      throw InputError(fmt::format("face {} is not below face {}; a + b * surface_pressure must rise, with a in Pa.",
                                   face + 1, face));
    }
  }
}

Setting list_of(const std::vector<double>& values) {
  Setting list = Setting::list();
  for (const double value : values) list.items.push_back(Setting::number(value));
  return list;
}

}  // namespace

HybridLevels read_levels(Options& experiment, const Planet& planet) {
  constexpr int usual = 32;
  HybridLevels levels = HybridLevels::standard(usual, planet);
  const Setting* given = experiment.setting("levels").help("A count, or {a: [...], b: [...]} from the top").optional();
  if (given != nullptr && given->is_map()) {
    Options options("levels", *given, experiment.faults());
    try {
      const HybridLevels listed{
          read_coefficients(options, "a", "Pa", "For each face from the top, in Pa: p = a + b p_surface"),
          read_coefficients(options, "b", "1", "For each face, from 0 at the top to 1")};
      verify(listed, planet);
      levels = listed;
    } catch (const InputError& error) {
      experiment.fault("levels", error.what());
    }
    options.finish();
  } else if (given != nullptr) {
    Options count(experiment.owner(), Setting::map({{"levels", *given}}, given->where), experiment.faults());
    const auto layers =
        count.integer("levels").help("The count of layers").within(2, HybridLevels::most_layers).or_default(usual);
    levels = HybridLevels::standard(static_cast<int>(layers), planet);
  }
  experiment.pin("levels", Setting::map({{"a", list_of(levels.a)}, {"b", list_of(levels.b)}}));
  return levels;
}

}  // namespace detail
}  // namespace ferrel
