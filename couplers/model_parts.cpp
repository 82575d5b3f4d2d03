#include "couplers/model_parts.hpp"

#include "couplers/state_hash.hpp"
#include "framework/device/trace_range.hpp"

namespace ferrel {

Model::Parts::Parts(const Setting& experiment, Registry types, Precision reals, Services services)
    : registry(std::move(types)),
      precision(reals),
      plan(experiment, registry, precision, std::move(services), faults),
      overlap(plan, precision, faults),
      wiring(plan.members, plan.clock->step(), faults),
      turns(plan),
      trace(plan.surroundings.services.find<detail::HashTrace>()),
      seconds(plan.members.size() + 1) {}

/// The device may outlive the timers that it writes to.
Model::Parts::~Parts() {
  try {
    if (device) stop_timing();
  } catch (const RunError& error) {
    plan.surroundings.services.get<Log>().say(error.what());
  }
}

void Model::Parts::stop_timing() const {
  device->charge_time_to(nullptr);
  device->synchronize();
}

Step Model::Parts::step_of(std::size_t member, std::optional<Duration> length) const {
  const detail::Member& of = plan.members[member];
  return {*device,
          *plan.clock,
          length.value_or(of.period_steps * plan.clock->step()),
          of.declared->runs_at_end(),
          plan.surroundings,
          [checks = checks.get()] { checks->verify(); }};
}

/// The core goes first: the others start from its fields.
std::vector<std::size_t> Model::Parts::starting_order() const {
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < plan.members.size(); ++i)
    order.insert(plan.members[i].is_core ? order.begin() : order.end(), i);
  return order;
}

void Model::Parts::require_start() const {
  if (!budgets) throw RunError("The model has not been started; call start first.");
}

void Model::Parts::require_no_start() const {
  if (device) throw RunError("A model can be started only once.");
}

void Model::Parts::allocate(std::shared_ptr<Device> on) {
  device = std::move(on);
  plan.surroundings.grid->ranks().together([&] {
    wiring.allocate(*device);
    checks = std::make_unique<detail::RangeChecks>(plan, wiring, *device);
  });
}

void Model::Parts::initialize() const {
  for (const std::size_t i : starting_order()) overlap.component(i).initialize(step_of(i));
}

void Model::Parts::cold_start(std::size_t member) const {
  wiring.exchanges(member).show_present_values();
  overlap.component(member).cold_start(step_of(member));
  wiring.exchanges(member).after_run();
}

void Model::Parts::become_ready() const {
  overlap.send_state();
  device->memory().release_unused();
  device->synchronize();
}

void Model::Parts::start(std::shared_ptr<Device> on) {
  require_no_start();
  allocate(std::move(on));
  initialize();
  for (const std::size_t i : starting_order()) {
    cold_start(i);
    if (trace != nullptr) detail::trace_hashes(*trace, plan, wiring, i, 0);
  }
  budgets = std::make_unique<detail::Budgets>(plan, wiring, *device);
  become_ready();
}

void Model::Parts::take_turn(std::size_t member) {
  const detail::Exchanges& exchanges = wiring.exchanges(member);
  const std::optional<detail::Turns::Run> run = turns.take(member);
  Component& component = overlap.component(member);
  detail::Lag* lag = overlap.lag(member);
  const bool works = run || component.runs_between();
  std::optional<detail::TraceRange> phase(std::in_place, "imports");
  exchanges.begin_turn();
  if (lag != nullptr) {
    device->charge_time_to(&seconds[member]);
    lag->begin_turn();
    device->charge_time_to(&seconds.back());
  }
  if (works) {
    run ? exchanges.before_run(run->samples) : exchanges.before_run_between();
    if (device->kind() == DeviceKind::checked && !plan.members[member].is_away)
      detail::spoil_scratch(*plan.members[member].declared);
    device->charge_time_to(&seconds[member]);
    // A change of timer sends the waiting launches, so the range holds those of the component and no others.
    phase.emplace(plan.members[member].name().c_str());
    run ? component.run(step_of(member, run->length)) : component.run_between(step_of(member, plan.clock->step()));
    device->charge_time_to(&seconds.back());
  }
  phase.emplace("exports");
  const bool has_written = lag != nullptr ? lag->arrived().has_value() : works;
  const Duration covered = lag != nullptr ? lag->arrived().value_or(Duration{0}) : run ? run->length : Duration{0};
  if (has_written) exchanges.after_run();
  exchanges.end_turn(ferrel::seconds(plan.clock->step()), plan.surroundings.services.get<Planet>());
  phase.emplace("checks");
  checks->check(member, has_written);
  budgets->account(member, covered);
  if (trace == nullptr) return;
  if (detail::Remote* remote = overlap.remote(member)) remote->fetch_state();
  detail::trace_hashes(*trace, plan, wiring, member, plan.clock->steps() + 1);
}

}  // namespace ferrel
