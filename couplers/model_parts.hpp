#pragma once

#include <memory>
#include <vector>

#include "couplers/budgets.hpp"
#include "couplers/inheritance.hpp"
#include "couplers/model.hpp"
#include "couplers/overlap.hpp"
#include "couplers/plan.hpp"
#include "couplers/range_checks.hpp"
#include "couplers/turns.hpp"
#include "couplers/wiring.hpp"

namespace ferrel {

/// The inside of a `Model`: how it starts, and how a member takes its turn.
struct Model::Parts {
  Parts(const Setting& experiment, Registry types, Precision reals, Services services);
  Parts(const Parts&) = delete;
  Parts& operator=(const Parts&) = delete;
  ~Parts();

  void start(std::shared_ptr<Device> on);
  BranchReport resume(std::shared_ptr<Device> on, const StateSource& source);
  BranchReport report_of(const detail::Inheritance& inheritance) const;
  void require_start() const;

  void take_turn(std::size_t member);
  void stop_timing() const;
  /// For a run of `length`, or else of the member's period.
  Step step_of(std::size_t member, std::optional<Duration> length = {}) const;

  Registry registry;
  Precision precision;
  detail::Faults faults;
  detail::Plan plan;
  detail::Overlap overlap;
  detail::Wiring wiring;
  detail::Turns turns;
  const detail::HashTrace* trace;
  std::vector<double> seconds;  // of each member, then of the coupler
  std::shared_ptr<Device> device;
  std::unique_ptr<detail::RangeChecks> checks;
  std::unique_ptr<detail::Budgets> budgets;
  std::int64_t allocations = 0;
  std::int64_t copies = 0;

 private:
  std::vector<std::size_t> starting_order() const;
  void require_no_start() const;
  void allocate(std::shared_ptr<Device> on);
  void initialize() const;
  void cold_start(std::size_t member) const;
  void become_ready() const;

  // Steps of `resume`, in model_resume.cpp.
  void cold_start_beside(std::size_t member, const std::vector<const detail::Kept*>& inherited) const;
  bool had_lag(std::size_t member, const detail::Inheritance& inheritance) const;
  void restore_lag(std::size_t member, const detail::Inheritance& inheritance, const StateSource& source) const;
  void fill_new_means(std::size_t member, const std::vector<const detail::Kept*>& inherited) const;
  void restore_coupler(const detail::Inheritance& inheritance, const StateSource& source);
};

}  // namespace ferrel
