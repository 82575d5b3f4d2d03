#pragma once

#include <optional>

#include "couplers/errands.hpp"
#include "couplers/plan.hpp"
#include "couplers/shipment.hpp"

namespace ferrel::detail {

/// Stands in, on the model's ranks, for a component that works on ranks of its own.
///
/// The component has declared itself here too, so that it is wired, checked, hashed and checkpointed like any other.
/// Its declared state here is a mirror, and it is never initialized: its constants and scratch exist only over there.
/// An error over there is thrown here, on all ranks, in place of the results.
class Remote final : public Component, private Errands {
 public:
  /// Before a lag changes the member's declarations.
  Remote(const Member& member, const Plan& plan, Precision precision, std::size_t guest);
  ~Remote() override;

  /// Each waits for the component.
  void declare(Declarations& /*d*/) override {}
  void initialize(const Step& step) override;
  void cold_start(const Step& step) override;
  void run(const Step& step) override { call(Task::run, step); }
  bool runs_between() const override { return runs_between_; }
  void run_between(const Step& step) override { call(Task::run_between, step); }
  void settle(const Step& step) override { call(Task::settle, step); }
  void finalize(const Step& step) override { call(Task::finalize, step); }

  /// Starts work whose results are in `targets`, which must last, after a `collect` of the time `due`.
  void give(const Step& step, bool is_run, Duration due, const Shipment::Fields& targets);
  using Errands::collect;

  /// Before the first step, when the mirror is right.
  void send_state();
  /// From then on: waits for all work, and brings the mirror up to date.
  void fetch_state();

  /// Its time and counts so far.
  const Reply& last_reply() const { return reply_; }

 private:
  struct Box {
    Bulletin order;
    Shipment imports;
    const Shipment::Fields* targets = nullptr;
  };

  void post(std::size_t box) override;
  void await_arrival(std::size_t box) override;
  void receive(std::size_t box) override;

  void open(Device& device);
  void prepare(Task task, const Step& step, const Shipment::Fields& targets);
  void call(Task task, const Step& step);
  /// An order that no imports follow.
  void tell(const Order& order);
  void hear_reply();
  bool drain();

  std::shared_ptr<Groups> groups_;
  std::size_t guest_;
  const Line& line_;
  Log log_;
  Precision precision_;
  bool runs_between_;
  std::int64_t box_count_;
  Manifest manifest_;
  Bulletin orders_;
  Bulletin replies_;
  std::vector<Box> boxes_;
  std::optional<Shipment> results_, state_out_, state_in_;
  Order next_{};
  const Shipment::Fields* next_targets_ = nullptr;
  Reply reply_;
};

}  // namespace ferrel::detail
