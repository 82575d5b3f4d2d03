#include "couplers/inheritance.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <set>

#include "couplers/branch.hpp"
#include "couplers/host_state.hpp"
#include "couplers/respelling.hpp"
#include "framework/component/lasting_options.hpp"

namespace ferrel::detail {
namespace {

/// Another machine's maths library may build the same grid or levels with other last bits.
bool are_close(const std::vector<double>& a, const std::vector<double>& b) {
  return std::ranges::equal(a, b, [](double x, double y) { return std::abs(x - y) <= 1e-9 * (1 + std::abs(x)); });
}

std::vector<double> coefficients(const Setting& experiment, const char* key) {
  std::vector<double> values;
  const Setting* levels = experiment.find("levels");
  if (const Setting* list = levels != nullptr ? levels->find(key) : nullptr) {
    for (const Setting& item : list->items) values.push_back(std::strtod(item.text.c_str(), nullptr));
  }
  return values;
}

bool has_same(const Setting& a, const Setting& b, const char* key) {
  return a.find(key) != nullptr && b.find(key) != nullptr && *a.find(key) == *b.find(key);
}

/// Data that replaced a constant, such as a gas, have left their last value in it.
bool has_lost_data(const Setting& stored, const Setting& present) {
  const Setting* entries = stored.find("components");
  return entries != nullptr && std::ranges::any_of(entries->items, [&](const Setting& entry) {
           if (text_at(entry, {"type"}) != "data" || entry.find("field") == nullptr) return false;
           const Setting* now = find_entry(present, "components", text_at(entry, {"name"}));
           return now == nullptr || !has_same(entry, *now, "field") || !has_same(entry, *now, "use");
         });
}

/// Cores that share a grid keep the air's mass in one private field. Without it, a swapped core would go on from the
/// stored winds and temperatures at its initial surface pressure.
bool is_mass_of_air(const Member& member, const StateField& field) {
  return member.is_core && field.name == member.name() + ".dry_surface_pressure_anomaly";
}

void require_lasting_options(const Member& member, const Setting& stored, const std::string& source) {
  const auto* core = dynamic_cast<const LastingOptions*>(member.component.get());
  const Setting* entry = find_entry(stored, "components", member.name());
  if (core == nullptr || entry == nullptr) return;
  for (const std::string& key : core->lasting_options()) {
    const Setting *before = entry->find(key), *now = member.declared->resolved().find(key);
    if (before == nullptr || now == nullptr || *before == *now) continue;
    throw InputError(
        fmt::format("{} has {}.{} {}, and this experiment {}. The levels depend on it, so a restart cannot change it. "
                    "Use the stored value, or start a new run.",
                    source, member.name(), key, before->text, now->text));
  }
}

/// A source tells its time in three ways, which must agree.
Clock clock_of(const StateSource& source) {
  const Moment& moment = source.moment();
  try {
    const Calendar calendar = Calendar::named(text_at(moment.experiment, {"calendar"}));
    const Clock clock(calendar, calendar.parse(text_at(moment.experiment, {"start"})),
                      parse_duration(text_at(moment.experiment, {"dt"})));
    if (moment.elapsed > 2 * most_years * std::chrono::years(1) || moment.elapsed / clock.step() != moment.steps ||
        to_string(clock.date_at(moment.elapsed)) != moment.date) {
      throw InputError("its date, its steps and its elapsed time disagree.");
    }
    return clock;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{} is damaged: {} Use another checkpoint.", source.name(), error.what()));
  }
}

}  // namespace

Inheritance::Inheritance(const Plan& plan, const Wiring& wiring, const StateSource& source)
    : source_(source), experiment_(in_words_of(plan, source.moment().experiment)) {
  for (const StoredField& field : source.fields()) stored_[{field.kind, field.name}] = &field;
  if (plan.box() != nullptr || experiment_.find("planet") == nullptr) {
    require_same_box(plan);
  } else {
    require_same_air(plan);
    require_same_grid(plan);
  }
  require_same_time(plan);

  const Setting& stored = experiment_;
  const Setting present = plan.named();
  report_.differences = differences(stored, present);
  const bool is_same_planet = plan.box() != nullptr || has_same(stored, present, "planet");
  const bool keeps_constants = is_same_planet && !has_lost_data(stored, present);
  is_same_world_ = is_same_planet && has_same(stored, present, "components");
  for (const Member& member : plan.members) {
    const char* list = member.is_stream ? "output" : "components";
    const Setting* before = find_entry(stored, list, member.name());
    const Setting& now = *find_entry(present, list, member.name());
    if (before != nullptr && *before == now && (keeps_constants || member.is_stream)) {
      kinship_.push_back(Kinship::same);
    } else if (before != nullptr && !member.is_stream && has_same(*before, now, "type")) {
      kinship_.push_back(Kinship::other_options);
    } else {
      kinship_.push_back(Kinship::stranger);
    }
    needs_cold_start_.push_back(kinship_.back() == Kinship::stranger);
  }
  share_out(plan, wiring);
}

bool Inheritance::offers(const StateField& field) const {
  const StoredField wanted = description_of(field);
  const auto found = stored_.find({field.kind, field.name});
  if (found == stored_.end()) return false;
  const StoredField& stored = *found->second;
  return stored.shape == wanted.shape && stored.space == wanted.space && stored.unit == wanted.unit &&
         stored.points_along_rows == wanted.points_along_rows &&
         (stored.type == wanted.type || (is_real(stored.type) && is_real(wanted.type)));
}

void Inheritance::share_out(const Plan& plan, const Wiring& wiring) {
  std::vector<bool> is_offered;
  for (const Kept& kept : wiring.kept()) {
    // What a stranger exchanges keeps its meaning, but what it holds in private does not.
    const bool is_private = (kept.verb == Verb::state && !is_mass_of_air(plan.members[kept.member], kept.state)) ||
                            kept.verb == Verb::imports;
    is_offered.push_back(offers(kept.state) && !(is_private && kinship_[kept.member] == Kinship::stranger));
    if (!is_offered.back() && kept.state.kind != StateKind::coupler) needs_cold_start_[kept.member] = true;
  }

  std::set<Key> taken;
  for (std::size_t i = 0; i < is_offered.size(); ++i) {
    const Kept& kept = wiring.kept()[i];
    const bool is_new_stream = plan.members[kept.member].is_stream && needs_cold_start_[kept.member];
    if (is_offered[i] && !is_new_stream) {
      inherited_.push_back(&kept);
      taken.emplace(kept.state.kind, kept.state.name);
    } else if (kept.state.kind == StateKind::model) {
      report_.fresh.push_back(kept.state.name);
    }
  }
  for (std::size_t member = 0; member < plan.members.size(); ++member) {
    if (plan.members[member].is_stream && needs_cold_start_[member])
      report_.fresh.push_back("the stream " + plan.members[member].name());
  }
  if (!is_same_world_ && plan.box() == nullptr) report_.fresh.emplace_back("the budgets");
  for (const auto& [key, field] : stored_) {
    if (field->kind == StateKind::model && !taken.contains(key)) report_.dropped.push_back(field->name);
  }
}

void Inheritance::require_same_time(const Plan& plan) const {
  const Moment& moment = source_.moment();
  const Clock& clock = *plan.clock;
  const std::string calendar = text_at(experiment_, {"calendar"});
  const std::string start = text_at(experiment_, {"start"});
  const Clock stored = clock_of(source_);
  if (stored.calendar().name() != clock.calendar().name() || stored.start() != clock.start()) {
    throw InputError(
        fmt::format("{} counts its time from {} in the {} calendar, and a restart keeps that clock. Give "
                    "'start' and 'calendar' those values.",
                    source_.name(), start, calendar));
  }
  if (moment.elapsed % clock.step() != Duration{0}) {
    throw InputError(fmt::format("{} stands {} after the start, which is no multiple of the step, {}. Set dt: {}.",
                                 source_.name(), to_string(moment.elapsed), to_string(clock.step()),
                                 text_at(experiment_, {"dt"})));
  }
  if (moment.elapsed / clock.step() > plan.total_steps) {
    throw InputError(
        fmt::format("{} stands {} after the start, but the duration is {}. It counts from the "
                    "experiment's start, so give a longer one.",
                    source_.name(), to_string(moment.elapsed), text_at(plan.resolved, {"duration"})));
  }
}

void Inheritance::require_same_air(const Plan& plan) const {
  const Setting& stored = experiment_;
  for (const char* key : {"radius", "gravity", "surface_pressure"}) {
    const std::string before = text_at(stored, {"planet", key});
    if (const std::string now = text_at(plan.resolved, {"planet", key}); now != before) {
      throw InputError(
          fmt::format("{} has planet.{} {}, and this experiment {}. The grid and the air's mass depend "
                      "on it, so a restart cannot change it. Use the stored value, or start a new run.",
                      source_.name(), key, before, now));
    }
  }
  const auto ground = [](const Setting& experiment) {
    return topography_of(experiment) != nullptr ? to_string(*topography_of(experiment)) : "none";
  };
  if (ground(stored) != ground(plan.resolved)) {
    throw InputError(
        fmt::format("{} has planet.topography {}, and this experiment {}. A restart cannot change the ground. Use "
                    "the stored value, or start a new run with the checkpoint as 'initial'.",
                    source_.name(), ground(stored), ground(plan.resolved)));
  }
  if (are_close(coefficients(stored, "a"), coefficients(plan.resolved, "a")) &&
      are_close(coefficients(stored, "b"), coefficients(plan.resolved, "b"))) {
    return;
  }
  const auto layers = std::ssize(coefficients(stored, "a")) - 1;
  throw InputError(
      fmt::format("{} is on a different grid: it has {} levels, and this experiment {}. A restart cannot "
                  "change the grid. Give 'levels' as the stored run's experiment.yaml does.",
                  source_.name(), layers,
                  layers == plan.surroundings.levels ? "as many with other coefficients"
                                                     : std::to_string(plan.surroundings.levels)));
}

void Inheritance::require_same_box(const Plan& plan) const {
  const auto refuse = [&](const std::string& difference) {
    throw InputError(
        fmt::format("{} is on a different grid: {}. A restart cannot change the grid. Give the core the type and "
                    "the sizes of the stored run's experiment.yaml.",
                    source_.name(), difference));
  };
  if (plan.box() == nullptr) refuse("it is a box, and this experiment a planet");
  if (experiment_.find("planet") != nullptr) refuse("it is a planet, and this experiment a box");
  for (const StateField& field : grid_state_of(plan)) {
    const auto found = stored_.find({field.kind, field.name});
    if (!offers(field)) {
      refuse(fmt::format("it has {} values of {}, and this experiment {}",
                         found == stored_.end() ? 0 : found->second->shape.columns, field.name,
                         description_of(field).shape.columns));
    }
    if (field.field.space()) continue;  // the areas follow from the axes
    const std::vector<double> present = to_host_as_double(field.field);
    source_.read(field);
    if (!are_close(present, to_host_as_double(field.field))) refuse("its points differ in " + field.name);
  }
  for (const Member& member : plan.members) require_lasting_options(member, experiment_, source_.name());
}

void Inheritance::require_same_grid(const Plan& plan) const {
  const Grid& grid = *plan.surroundings.grid;
  for (const StateField& field : grid_state_of(plan)) {
    if (!offers(field)) {
      const auto found = stored_.find({field.kind, field.name});
      const Setting* core = find_entry(experiment_, "components", "dynamics");
      throw InputError(fmt::format(
          "{} is on a different grid: it has {} columns, and this experiment {}. A restart "
          "cannot change the grid. Use the stored run's core{}, and resolution: {}.",
          source_.name(), found == stored_.end() ? 0 : found->second->shape.columns, grid.space->global_size,
          core == nullptr ? "" : ", " + text_at(*core, {"type"}), text_at(experiment_, {"resolution"})));
    }
    const std::vector<double> present = to_host_as_double(field.field);
    source_.read(field);
    grid.ranks().together([&] {
      if (are_close(present, to_host_as_double(field.field))) return;
      throw InputError(
          fmt::format("{} is on a different grid: its columns differ in {}. A restart cannot change the "
                      "grid. Give the core the type and options of the stored run's experiment.yaml.",
                      source_.name(), field.name));
    });
  }
}

}  // namespace ferrel::detail
