#pragma once

// What the coupler does to fields around one component's turn.

#include <vector>

#include "components/common/planet.hpp"
#include "framework/field/field.hpp"
#include "framework/settings/units.hpp"

namespace ferrel::detail {

/// target = kept x target + scale x source + offset, for fields of either precision.
void combine(const AnyField& source, const AnyField& target, double kept, double scale, double offset = 0);

/// Whether one is a copy of the other, even before they have memory.
inline bool are_handles_of_one(const AnyField& a, const AnyField& b) { return &a.space() == &b.space(); }

/// An import that cannot share its writer's memory.
struct Link {
  AnyField source;
  AnyField target;
  Conversion conversion;
  bool is_mean = false;
  AnyField total;  ///< Of a mean: the samples since the importer last ran.
};

/// A held rate.
struct Tendency {
  AnyField rate;
  AnyField target;
  double scale = 1;  ///< To the target's unit per second.
  bool is_heating = false;
  AnyField dry_mass;  ///< Only of a heating.
  AnyField humidity;
};

/// A field made of shares, added in list order.
struct Sum {
  AnyField total;
  std::vector<std::pair<AnyField, double>> shares;  ///< Each with its scale.
};

/// Measures what a turn does to a field, per second.
struct Probe {
  AnyField field;
  AnyField rate;
};

struct Exchanges {
  std::vector<Link> links;
  std::vector<Tendency> tendencies;
  std::vector<const Sum*> sums;
  std::vector<Probe> probes;

  /// Every step, before the component's turn.
  void begin_turn() const;
  /// Around a run; `samples` is the number of steps since the last.
  void before_run(std::int64_t samples) const;
  void after_run() const;
  /// In place of `before_run`, for work between runs. Means go on gathering.
  void before_run_between() const;
  /// Every step, after the turn.
  void end_turn(double seconds, const Planet& planet) const;
  /// Before a cold start, where a mean is the present value.
  void show_present_values() const;
};

}  // namespace ferrel::detail
