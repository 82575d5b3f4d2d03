// How a model starts from a stored one, for a restart or a branch. `Inheritance` says what it may take over.

#include <fmt/core.h>

#include <algorithm>

#include "couplers/model_parts.hpp"
#include "couplers/set_aside.hpp"

namespace ferrel {
namespace {

using Kinship = detail::Inheritance::Kinship;

}  // namespace

BranchReport Model::Parts::resume(std::shared_ptr<Device> on, const StateSource& source) {
  require_no_start();
  const detail::Inheritance inheritance(plan, wiring, source);
  plan.clock->advance(source.moment().elapsed / plan.clock->step());
  allocate(std::move(on));

  // What `initialize` writes follows from the options, so it beats the stored values only where those have changed.
  const auto read_where = [&](bool is_same) {
    for (const detail::Kept* kept : inheritance.inherited()) {
      if ((inheritance.kinship(kept->member) == Kinship::same) == is_same) source.read(kept->state);
    }
  };
  read_where(false);
  for (std::size_t i = 0; i < plan.members.size(); ++i) {
    if (overlap.lag(i) != nullptr && !had_lag(i, inheritance)) overlap.lag(i)->take_over_shown();
  }
  initialize();
  read_where(true);

  for (const std::size_t i : starting_order()) {
    wiring.exchanges(i).show_present_values();
    if (inheritance.needs_cold_start(i)) cold_start_beside(i, inheritance.inherited());
    if (overlap.lag(i) != nullptr) restore_lag(i, inheritance, source);
    if (!inheritance.is_same_world()) wiring.exchanges(i).after_run();  // a sum may have lost a share
  }
  for (const detail::Kept* kept : inheritance.inherited()) {
    // Imports that are held from the last run have just been shown the present values.
    if (kept->verb == detail::Verb::imports && kept->state.kind == StateKind::coupler) source.read(kept->state);
  }
  restore_coupler(inheritance, source);
  become_ready();
  return report_of(inheritance);
}

BranchReport Model::Parts::report_of(const detail::Inheritance& inheritance) const {
  BranchReport report = inheritance.report();
  if (!inheritance.is_same_world()) return report;
  // A branch may add records of the coupler's. With the same components, one that is missing was lost.
  std::vector<StateField> records;
  for (std::size_t i = 0; i < plan.members.size(); ++i) {
    if (!plan.members[i].is_stream) records.push_back(turns.state(i));
    if (overlap.lag(i) != nullptr) records.push_back(overlap.lag(i)->state());
  }
  for (const detail::Kept& kept : wiring.kept()) {
    if (kept.state.kind == StateKind::coupler && kept.verb == detail::Verb::imports) records.push_back(kept.state);
  }
  for (const StateField& record : records) {
    if (!inheritance.offers(record)) report.fresh.push_back(record.name);
  }
  return report;
}

/// A cold start that leaves the inherited fields as they are.
void Model::Parts::cold_start_beside(std::size_t member, const std::vector<const detail::Kept*>& inherited) const {
  detail::SetAside before;
  for (const detail::Kept* kept : inherited) {
    if (wiring.may_change(member, *kept)) before.add(kept->state.field);
  }
  cold_start(member);
  before.put_back();
}

bool Model::Parts::had_lag(std::size_t member, const detail::Inheritance& inheritance) const {
  return inheritance.kinship(member) != Kinship::stranger && inheritance.offers(overlap.lag(member)->state());
}

void Model::Parts::restore_lag(std::size_t member, const detail::Inheritance& inheritance,
                               const StateSource& source) const {
  detail::Lag& lag = *overlap.lag(member);
  if (!had_lag(member, inheritance)) {
    lag.take_over_shown();
  } else if (inheritance.kinship(member) == Kinship::same && !inheritance.needs_cold_start(member)) {
    const StateField stored = lag.state();
    source.read(stored);
    if (lag.go_on_from(stored)) return;
  }
  lag.begin_afresh();
  wiring.exchanges(member).after_run();
}

/// A mean that a branch adds takes the present value for the steps that the member's other means have behind them.
void Model::Parts::fill_new_means(std::size_t member, const std::vector<const detail::Kept*>& inherited) const {
  for (const detail::Link& link : wiring.exchanges(member).links) {
    const auto is_total = [&](const detail::Kept* kept) {
      return detail::are_handles_of_one(kept->state.field, link.total);
    };
    if (link.is_mean && std::ranges::none_of(inherited, is_total))
      detail::combine(link.source, link.total, 0, static_cast<double>(turns.samples(member)));
  }
}

void Model::Parts::restore_coupler(const detail::Inheritance& inheritance, const StateSource& source) {
  for (std::size_t i = 0; i < plan.members.size(); ++i) {
    turns.begin(i);
    const StateField turn = turns.state(i);
    if (plan.members[i].is_stream || inheritance.kinship(i) == Kinship::stranger || !inheritance.offers(turn)) continue;
    source.read(turn);
    turns.restore(i, turn);
    fill_new_means(i, inheritance.inherited());
    // Work between runs builds on the last run, which must then be of the present options.
    const bool is_changed = inheritance.kinship(i) != Kinship::same || inheritance.needs_cold_start(i);
    const bool is_stale = is_changed && plan.members[i].component->runs_between();
    if (is_stale || (overlap.lag(i) != nullptr && overlap.lag(i)->needs_first_run())) turns.make_due(i);
  }
  budgets = std::make_unique<detail::Budgets>(plan, wiring, *device);
  const std::vector<StateField> accounts = budgets->state();
  const auto is_offered = [&](const StateField& account) { return inheritance.offers(account); };
  if (!inheritance.is_same_world()) return;
  if (const auto lost = std::ranges::find_if_not(accounts, is_offered); lost != accounts.end()) {
    plan.surroundings.services.get<Log>().say(
        fmt::format("{} lacks {}, so the budgets count from here.", source.name(), lost->name));
    return;
  }
  for (const StateField& account : accounts) source.read(account);
}

}  // namespace ferrel
