#include "experiments/memory_forecast.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "components/common/planet.hpp"
#include "couplers/branch.hpp"
#include "experiments/builtin.hpp"
#include "experiments/simulation.hpp"
#include "framework/settings/units.hpp"

namespace ferrel::detail {
namespace {

constexpr double most_quick_columns = 4e5;  // which are laid out in a quarter of a second
constexpr double copy_columns = 1e5;
constexpr double margin = 1.15;  // The copies' grids are rounded to whole elements.

/// A `resolution`, as the angle between neighbouring columns.
class Spacing {
 public:
  Spacing(const Setting& map, double radius) : text_(text_at(map, {"resolution"})), radius_(radius) {
    if (text_.empty()) return;
    try {
      angle_ = parse_quantity(text_, "m") / radius;
    } catch (const InputError&) {
      angle_ = parse_quantity(text_, "rad");
      has_equal_angles_ = true;
    }
  }

  double columns() const { return angle_ <= 0 ? 0 : (has_equal_angles_ ? 2 * pi * pi : 4 * pi) / (angle_ * angle_); }

  Setting coarser(double factor) const {
    if (!has_equal_angles_) return Setting::number(factor * angle_ * radius_);
    return Setting::scalar(fmt::format("{} deg", 180 / std::ceil(pi / (factor * angle_))));
  }

 private:
  static constexpr double pi = std::numbers::pi;

  std::string text_;
  double radius_, angle_ = 0;
  bool has_equal_angles_ = false;
};

/// The maps that may give a `resolution`.
std::vector<Setting*> grid_owners(Setting& experiment) {
  std::vector<Setting*> owners{&experiment};
  if (Setting* components = experiment.find("components")) {
    for (Setting& entry : components->items) owners.push_back(&entry);
  }
  return owners;
}

struct Forecast {
  double bytes = 0;    ///< Of all ranks together. 0 if the experiment is small, or has faults.
  double columns = 0;  ///< Of the finest grid.
  std::string where;
};

Forecast forecast(Setting experiment, const Registry& registry, const How& how) try {
  const std::string given_radius = text_at(experiment, {"planet", "radius"});
  const double radius = given_radius.empty() ? Planet{}.radius : parse_quantity(given_radius, "m");
  Forecast found;
  for (const Setting* owner : grid_owners(experiment)) {
    if (const double columns = Spacing(*owner, radius).columns(); columns > found.columns)
      found = {0, columns, owner->find("resolution")->where};
  }
  if (found.columns <= most_quick_columns || !std::isfinite(found.columns)) return {};

  const auto bytes_with = [&](double share) {
    Setting copy = experiment;
    for (Setting* owner : grid_owners(copy)) {
      for (const char* key : {"ranks", "elements_per_edge"}) owner->erase(key);
      const Spacing spacing(*owner, radius);
      if (spacing.columns() > copy_columns) owner->set("resolution", spacing.coarser(1 / std::sqrt(share)));
    }
    Services services = builtin_services();
    services.provide(how.device->kind());
    return static_cast<double>(Model(copy, registry, how.precision, std::move(services)).wiring().bytes);
  };
  const double share = copy_columns / found.columns, larger = bytes_with(share), smaller = bytes_with(share / 4);
  found.bytes = larger + (larger - smaller) * (1 - share) / (0.75 * share);
  return found;
} catch (const InputError&) {
  return {};  // The model itself reports them.
}

}  // namespace

void refuse_hopeless_grids(const Setting& experiment, const Registry& registry, const How& how) {
  how.ranks.together([&] {
    const Forecast need = forecast(experiment, registry, how);
    const double bytes = need.bytes / how.ranks.size();
    if (bytes <= margin * static_cast<double>(how.free_bytes())) return;
    throw InputError(
        fmt::format("{}resolution: this would need about {:.3g} GB{}, but {} has {} free. Use more nodes or GPUs, a "
                    "coarser resolution or fewer levels.",
                    need.where.empty() ? "" : need.where + ": ", bytes / 1e9,
                    how.ranks.size() > 1 ? " on each rank" : "", how.device->name(), in_bytes(how.free_bytes())));
  });
}

}  // namespace ferrel::detail
