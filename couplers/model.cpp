#include "couplers/model.hpp"

#include <fmt/core.h>

#include "couplers/host_state.hpp"
#include "couplers/model_parts.hpp"
#include "couplers/respelling.hpp"
#include "couplers/state_hash.hpp"
#include "framework/device/kernel_stats.hpp"
#include "framework/device/trace_range.hpp"

namespace ferrel {

Model::Model(const Setting& experiment, const Registry& registry, Precision precision, Services services)
    : parts_(std::make_unique<Parts>(experiment, registry, precision, std::move(services))) {
  parts_->faults.throw_if_any();
}
Model::Model(Model&&) noexcept = default;
Model& Model::operator=(Model&&) noexcept = default;
Model::~Model() = default;

Model Model::twin(Precision precision) const {
  return {parts_->plan.resolved, parts_->registry, precision, parts_->plan.surroundings.services};
}

void Model::start(std::shared_ptr<Device> device) {
  const detail::TraceRange range("start");
  const detail::Unmeasured start_up(*device);
  parts_->start(std::move(device));
}

BranchReport Model::resume(std::shared_ptr<Device> device, const StateSource& source) {
  const detail::TraceRange range("start");
  const detail::Unmeasured start_up(*device);
  return parts_->resume(std::move(device), source);
}

BranchReport Model::differences_from(const StateSource& source) const {
  return parts_->report_of(detail::Inheritance(parts_->plan, parts_->wiring, source));
}

Snapshot Model::snapshot() const {
  const Parts& parts = *parts_;
  parts.require_start();
  parts.checks->verify();
  Snapshot snapshot{{parts.plan.named(), parts.precision, clock().steps(), clock().elapsed(), to_string(clock().date()),
                     state_hash()},
                    detail::grid_state_of(parts.plan),
                    grid().ranks()};
  for (const detail::Kept& kept : parts.wiring.kept()) snapshot.fields.push_back(kept.state);
  for (const StateField& account : parts.budgets->state()) snapshot.fields.push_back(account);
  for (std::size_t i = 0; i < parts.plan.members.size(); ++i) {
    parts.overlap.component(i).settle(parts.step_of(i));
    if (!parts.plan.members[i].is_stream) snapshot.fields.push_back(parts.turns.state(i));
    if (const detail::Lag* lag = parts.overlap.lag(i)) snapshot.fields.push_back(lag->state());
  }
  return snapshot;
}

void Model::step() {
  Parts& parts = *parts_;
  parts.require_start();
  Device& device = *parts.device;
  const detail::TraceRange range("step");
  if (auto* stats = detail::kernel_stats(device)) ++stats->steps;
  const Index allocations = device.memory().statistics().allocations;
  const Index copies = device.copies(CopyFor::field);
  device.charge_time_to(&parts.seconds.back());
  for (std::size_t i = 0; i < parts.plan.members.size(); ++i) parts.take_turn(i);
  device.charge_time_to(nullptr);
  parts.plan.clock->advance();
  parts.checks->end_step();
  parts.allocations += device.memory().statistics().allocations - allocations;
  parts.copies += device.copies(CopyFor::field) - copies;
}

void Model::finish() {
  Parts& parts = *parts_;
  parts.require_start();
  const detail::TraceRange range("finish");
  parts.checks->verify();
  for (std::size_t i = 0; i < parts.plan.members.size(); ++i) {
    parts.device->charge_time_to(&parts.seconds[i]);
    parts.overlap.component(i).finalize(parts.step_of(i));
  }
  parts.stop_timing();
}

const Clock& Model::clock() const { return *parts_->plan.clock; }
std::int64_t Model::total_steps() const { return parts_->plan.total_steps; }
const Grid& Model::grid() const { return *parts_->plan.surroundings.grid; }
const BoxGrid* Model::box() const { return parts_->plan.box(); }
int Model::levels() const { return parts_->plan.surroundings.levels; }
Precision Model::precision() const { return parts_->precision; }
const Setting& Model::resolved() const { return parts_->plan.resolved; }
Setting Model::respelt(Setting earlier) const { return detail::in_words_of(parts_->plan, std::move(earlier)); }
const std::vector<std::string>& Model::warnings() const { return parts_->faults.warnings(); }
const WiringReport& Model::wiring() const { return parts_->wiring.report(); }

std::int64_t Model::allocations_while_stepping() const {
  return parts_->allocations + parts_->overlap.count(&detail::Reply::allocations);
}

std::int64_t Model::copies_while_stepping() const {
  return parts_->copies + parts_->overlap.count(&detail::Reply::copies);
}

Device& Model::device() const {
  parts_->require_start();
  return *parts_->device;
}

AnyField Model::field(const std::string& name) const {
  if (const detail::Wire* wire = parts_->wiring.find(name)) return wire->field.field;
  std::vector<std::string> names;
  for (const auto& entry : parts_->wiring.wires()) names.push_back(entry.first);
  for (const detail::Kept& kept : parts_->wiring.kept()) {
    if (kept.state.kind != StateKind::model) continue;
    if (kept.state.name == name) return kept.state.field;
    names.push_back(kept.state.name);
  }
  throw InputError(fmt::format("The model has no field '{}'.{}", name, detail::did_you_mean(name, names)));
}

std::uint64_t Model::state_hash() const {
  parts_->require_start();
  parts_->overlap.fetch_state();
  return detail::state_hash(parts_->wiring.kept(), clock().steps(), grid().ranks());
}

std::vector<Timer> Model::timers() const {
  device().synchronize();
  std::vector<Timer> timers;
  for (std::size_t i = 0; i < parts_->plan.members.size(); ++i) {
    const detail::Member& member = parts_->plan.members[i];
    timers.push_back({(member.is_stream ? "output." : "") + member.name(), parts_->seconds[i]});
    if (const detail::Remote* remote = parts_->overlap.remote(i))
      timers.push_back({member.name() + ".own_ranks", 1e-9 * static_cast<double>(remote->last_reply().nanoseconds)});
  }
  timers.push_back({"coupler", parts_->seconds.back()});
  return timers;
}

std::vector<BudgetReport> Model::budgets() const {
  parts_->require_start();
  const detail::Unmeasured summing_up(*parts_->device);
  return parts_->budgets->report();
}

ComponentReport detail::describe(const ComponentType& type, const Registry& registry) {
  const bool is_stream = type.type == "output";
  const Setting entry = Setting::map({{"type", Setting::scalar(type.type)}});
  const Setting experiment = Setting::map({{"duration", Setting::scalar("1 d")},
                                           {"components", is_stream ? Setting::list() : Setting::list({entry})},
                                           {"output", is_stream ? Setting::list({Setting::map()}) : Setting::list()}});
  detail::Faults unheeded;  // required options are missing, and nothing is wired
  const detail::Plan plan(experiment, registry, Precision::f64, {}, unheeded);
  ComponentReport report = detail::report_of(plan.members.back());
  report.period = plan.members.back().declared->usual_period().value_or(Duration{0});
  return report;
}

}  // namespace ferrel
