#include "couplers/guest.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <exception>

#include "couplers/plan.hpp"
#include "couplers/shipment.hpp"
#include "couplers/timetable.hpp"
#include "framework/device/trace_range.hpp"
#include "framework/parallel/ending.hpp"

namespace ferrel::detail {
namespace {

/// The whole experiment is planned on the guest's ranks, so the core splits the same grid among them. Only the guest's
/// own fields get memory.
class Guest {
 public:
  Guest(const Groups& groups, const Lodging& lodging, const std::function<std::int64_t()>& request)
      : groups_(groups),
        lodging_(lodging),
        request_(request),
        device_(*lodging.device),
        line_(groups.line(groups.guest().value())),
        orders_(line_, From::model),
        replies_(line_, From::guest) {}

  void serve() {
    for (auto order = orders_.receive<Order>(); order.task != Task::leave; order = orders_.receive<Order>()) {
      if (order.task == Task::open) {
        open(static_cast<Precision>(order.precision));
      } else if (order.task == Task::take_state) {
        state_in_->receive();
        answer([] {});
      } else if (order.task == Task::give_state) {
        if (answer([] {})) send(*state_out_);
      } else {
        imports_->receive();
        if (answer([&] { work(order); })) send(*results_);
      }
    }
  }

 private:
  static void send(const Shipment& shipment) {
    shipment.post();
    shipment.wait();
  }

  void open(Precision precision) {
    if (!answer([&] { build(precision); })) return;
    const Manifest manifest(*member_->declared);
    // Each of the model's boxes finds its own routes, which are all alike.
    for (auto box = Timetable(*member_, plan_->clock->step()).most_errands(); box > 0; --box)
      imports_.emplace(device_, line_, From::model, manifest.imports);
    results_.emplace(device_, line_, From::guest, manifest.results);
    state_in_.emplace(device_, line_, From::model, manifest.state);
    state_out_.emplace(device_, line_, From::guest, manifest.state);
  }

  void build(Precision precision) {
    Services services = lodging_.services;
    services.provide(groups_.own());
    services.provide(Log{[this](const std::string& text) { said_ += text + "\n"; }});
    plan_ = std::make_unique<Plan>(lodging_.experiment, lodging_.registry, precision, std::move(services), faults_);
    faults_.throw_if_any();
    std::size_t guests = 0;
    member_ = &*std::ranges::find_if(
        plan_->members, [&](const Member& member) { return member.ranks > 0 && guests++ == groups_.guest(); });
    require_memory();
    allocate();
  }

  void require_memory() const {
    std::size_t bytes = member_->declared->expected_bytes();
    for (const FieldDeclaration& field : member_->declared->fields()) bytes += field.field.bytes();
    if (bytes <= lodging_.free_bytes) return;
    throw InputError(
        fmt::format("{}: {} needs {} MB on one of its {} ranks, but {} has {} MB free. Give it more ranks.",
                    member_->declared->where("ranks"), member_->name(), bytes / 1'000'000, member_->ranks,
                    device_.name(), lodging_.free_bytes / 1'000'000));
  }

  /// Behind a lag, a component that imports a field of its own sees what the others see.
  void allocate() const {
    const std::deque<FieldDeclaration>& fields = member_->declared->fields();
    for (auto field = fields.begin(); field != fields.end(); ++field) {
      const auto first = std::find_if(fields.begin(), field, [&](const auto& other) { return are_one(other, *field); });
      if (first != field && member_->lag == Duration{0}) {
        field->field.share(first->field);
        continue;
      }
      field->field.allocate(device_);
      if (field->verb != Verb::scratch) fill(field->field, 0);
    }
  }

  void work(const Order& order) {
    Clock clock = *plan_->clock;
    clock.advance(order.steps);
    const Step step(device_, clock, Duration(order.length), member_->declared->runs_at_end(), plan_->surroundings,
                    [] {});
    Component& component = *member_->component;
    if (order.task == Task::run || order.task == Task::run_between) return take_turn(step, order.task == Task::run);
    if (order.task == Task::initialize) component.initialize(step);
    if (order.task == Task::cold_start) component.cold_start(step);
    if (order.task == Task::settle) component.settle(step);
    if (order.task == Task::finalize) component.finalize(step);
    device_.synchronize();
    device_.memory().release_unused();
  }

  void take_turn(const Step& step, bool is_run) {
    const Index allocations = device_.memory().statistics().allocations;
    const Index copies = device_.copies(CopyFor::field);
    const auto begin = std::chrono::steady_clock::now();
    if (device_.kind() == DeviceKind::checked) spoil_scratch(*member_->declared);
    const TraceRange range(member_->name().c_str());
    is_run ? member_->component->run(step) : member_->component->run_between(step);
    device_.synchronize();
    own_.nanoseconds += std::chrono::nanoseconds(std::chrono::steady_clock::now() - begin).count();
    own_.allocations += device_.memory().statistics().allocations - allocations;
    own_.copies += device_.copies(CopyFor::field) - copies;
  }

  /// Does the work unless some has failed before, and replies. Returns whether all is well.
  bool answer(const std::function<void()>& work) {
    if (own_.outcome == Reply::Outcome::done) attempt(work);
    std::array negated{said_.empty() ? std::int64_t{0} : -1, -request_(), -own_.nanoseconds, -own_.allocations,
                       -own_.copies};
    groups_.spare().minimum(negated);
    const bool is_well = own_.outcome == Reply::Outcome::done;
    const Reply reply{own_.outcome, is_well ? -negated[0] : 1, -negated[1], -negated[2], -negated[3], -negated[4]};
    replies_.post(reply);
    replies_.wait();
    if (reply.has_text != 0) line_.words.broadcast(is_well ? said_ : error_, line_.model_ranks);
    said_.clear();
    return is_well;
  }

  /// The work may hold collective calls, in which the others would wait for ever for a rank that has failed.
  void attempt(const std::function<void()>& work) {
    std::exception_ptr failure;
    try {
      work();
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
    if (!all_arrive(groups_.spare(), failure ? std::optional(patience_after_failure) : std::nullopt))
      std::rethrow_exception(failure);
    try {
      groups_.spare().together([&] {
        if (failure) std::rethrow_exception(failure);
      });
    } catch (const std::exception& error) {
      const bool is_input = dynamic_cast<const InputError*>(&error) != nullptr;
      own_.outcome = is_input ? Reply::Outcome::bad_input : Reply::Outcome::failed;
      error_ = error.what();
    }
  }

  const Groups& groups_;
  const Lodging& lodging_;
  const std::function<std::int64_t()>& request_;
  Device& device_;
  const Line& line_;
  Bulletin orders_;
  Bulletin replies_;
  std::string said_;
  std::string error_;
  Reply own_;
  Faults faults_;
  std::unique_ptr<Plan> plan_;
  const Member* member_ = nullptr;
  std::optional<Shipment> imports_, results_, state_in_, state_out_;
};

}  // namespace

void serve(const Groups& groups, const Lodging& lodging, const std::function<std::int64_t()>& request) {
  Guest(groups, lodging, request).serve();
}

}  // namespace ferrel::detail
