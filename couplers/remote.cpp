#include "couplers/remote.hpp"

#include <sstream>

#include "couplers/timetable.hpp"

namespace ferrel::detail {

Remote::Remote(const Member& member, const Plan& plan, Precision precision, std::size_t guest)
    : Errands(Timetable(member, plan.clock->step()).most_errands()),
      groups_(plan.surroundings.services.get<std::shared_ptr<Groups>>()),
      guest_(guest),
      line_(groups_->line(guest)),
      log_(plan.surroundings.services.get<Log>()),
      precision_(precision),
      runs_between_(member.component->runs_between()),
      box_count_(Timetable(member, plan.clock->step()).most_errands()),
      manifest_(*member.declared),
      orders_(line_, From::model),
      replies_(line_, From::guest) {}

Remote::~Remote() {
  if (state_in_) groups_->before_dismissing(guest_, nullptr);
}

void Remote::open(Device& device) {
  tell({.task = Task::open, .precision = static_cast<std::int64_t>(precision_)});
  hear_reply();
  while (std::ssize(boxes_) < box_count_)
    boxes_.push_back({Bulletin(line_, From::model), Shipment(device, line_, From::model, manifest_.imports)});
  results_.emplace(device, line_, From::guest, manifest_.results);
  state_out_.emplace(device, line_, From::model, manifest_.state);
  state_in_.emplace(device, line_, From::guest, manifest_.state);
  groups_->before_dismissing(guest_, [this] { return drain(); });
}

void Remote::initialize(const Step& step) {
  open(step.device());
  send_state();
  call(Task::initialize, step);
  fetch_state();
}

void Remote::cold_start(const Step& step) {
  send_state();
  call(Task::cold_start, step);
  fetch_state();
}

void Remote::send_state() {
  tell({Task::take_state});
  state_out_->post();
  state_out_->wait();
  hear_reply();
}

void Remote::fetch_state() {
  tell({Task::give_state});
  hear_reply();
  state_in_->receive();
}

void Remote::tell(const Order& order) {
  collect();
  orders_.post(order);
  orders_.wait();
}

void Remote::prepare(Task task, const Step& step, const Shipment::Fields& targets) {
  next_ = {task, step.clock().steps(), step.period().count()};
  next_targets_ = &targets;
}

void Remote::give(const Step& step, bool is_run, Duration due, const Shipment::Fields& targets) {
  prepare(is_run ? Task::run : Task::run_between, step, targets);
  Errands::give(is_run, due);
}

void Remote::call(Task task, const Step& step) {
  prepare(task, step, manifest_.results);
  Errands::give(task != Task::run_between, step.clock().elapsed());
  collect();
}

void Remote::post(std::size_t box) {
  boxes_[box].targets = next_targets_;
  boxes_[box].order.post(next_);
  boxes_[box].imports.post();
}

void Remote::await_arrival(std::size_t box) {
  boxes_[box].order.wait();
  boxes_[box].imports.wait();
}

void Remote::receive(std::size_t box) {
  hear_reply();
  results_->receive(*boxes_[box].targets);
}

void Remote::hear_reply() {
  reply_ = replies_.receive<Reply>();
  groups_->hear_request(reply_.request);
  if (reply_.has_text == 0) return;
  const std::string text = line_.words.broadcast("", line_.model_ranks);
  if (reply_.outcome == Reply::Outcome::bad_input) throw InputError(text);
  if (reply_.outcome == Reply::Outcome::failed) throw RunError(text);
  std::istringstream lines(text);
  for (std::string said; std::getline(lines, said);) log_.say(said);
}

/// Only a model that has failed leaves work behind, and its first error is the one to tell.
bool Remote::drain() {
  std::array counts{given(), -given(), collected(), -collected()};
  groups_->spare().minimum(counts);
  if (counts[0] != -counts[1] || counts[2] != -counts[3]) return false;
  while (collected() < given()) {
    reply_ = {};
    try {
      collect();
    } catch (const std::exception&) {
      if (reply_.outcome == Reply::Outcome::done) return false;
    }
  }
  return true;
}

}  // namespace ferrel::detail
