#pragma once

#include <optional>
#include <vector>

#include "couplers/member.hpp"
#include "framework/component/box_core.hpp"

namespace ferrel::detail {

/// An experiment, read: its components have declared themselves, and the step is chosen. Members point into it.
class Plan {
 public:
  /// Faults go to `faults`; it throws only those that leave nothing more to check.
  Plan(const Setting& experiment, const Registry& registry, Precision precision, Services services, Faults& faults);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  /// `resolved`, with a name in every component's entry, and without `ranks`, on which no result depends.
  Setting named() const;
  /// Null on a planet.
  const BoxGrid* box() const { return surroundings.services.find<BoxGrid>(); }

  Surroundings surroundings;
  std::vector<Member> members;  ///< In the order in which they run; output streams are last.
  std::optional<Clock> clock;
  std::int64_t total_steps = 0;
  Setting resolved;
  std::vector<OptionDescription> top_keys;
  std::vector<OptionDescription> planet_keys;

 private:
  void read_world(Options& top);
  void add_component(const Setting& entry, const Registry& registry, Precision precision, Options& top);
  void add_stream(const Setting& entry, const Registry& registry, Precision precision, Options& top);
  void supply_core(const Registry& registry, Precision precision, Options& top);
  void take_grid(Member& core);
  void check_names() const;
  void place_stray_keys(const Setting& experiment, const Options& top) const;
  void declare(Member& member);
  void declare_dependent(Member& member);
  void offer(const std::string& name, const std::string& unit, Levels levels, const Axis* axis);
  void offer_fields(const Member& member);
  void offer_tendencies();
  void schedule(Options& top, Calendar calendar, Date start, Period duration, std::optional<Duration> given_step);
  void warn_of_idle_settings(Options& top) const;
  void leave_planet_out(Options& top);
  void pin_members(Options& top) const;

  bool has_unknown_type_ = false;
};

/// The longest step of at most `limit` seconds that divides an hour and every period; whole seconds where it can be.
Duration choose_step(double limit, const std::vector<Duration>& periods);

}  // namespace ferrel::detail
