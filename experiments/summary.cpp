#include "experiments/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "experiments/progress.hpp"
#include "framework/component/box_core.hpp"
#include "framework/device/device.hpp"

namespace ferrel::detail {
namespace {

using Json = nlohmann::ordered_json;

std::string counted(std::int64_t count, std::string_view thing) {
  return fmt::format("{} {}{}", count, thing, count == 1 ? "" : "s");
}

std::string extent_of(const Model& model) {
  const Clock& clock = model.clock();
  const Duration length = model.total_steps() * clock.step();
  const std::string steps = counted(model.total_steps(), "step");
  if (const BoxGrid* box = model.box()) {
    std::string points;
    for (const Axis& axis : box->horizontal) points += fmt::format("{} x ", axis.values.size());
    return fmt::format("a box of {}{} points; {} of {}, to t = {}", points, model.levels(), steps,
                       seconds(clock.step()), seconds(length));
  }
  return fmt::format("{} x {}; {} of {}, from {} to {}", counted(model.grid().space->global_size, "column"),
                     counted(model.levels(), "level"), steps, to_string(clock.step()), to_string(clock.start()),
                     to_string(clock.date_at(length)));
}

std::vector<Timer> timers_of(const Simulation& simulation) {
  std::vector<Timer> timers = simulation.model.timers();
  if (simulation.checkpoint_seconds > 0) timers.push_back({"checkpoint", simulation.checkpoint_seconds});
  return timers;
}

Json budget_json(const BudgetReport& budget, const Date& now) {
  Json components = Json::object();
  for (const BudgetLine& line : budget.lines) {
    Json fluxes = Json::object();
    for (const auto& [label, flux] : line.fluxes) fluxes[label] = flux;
    components[line.component] = {{"change", line.change}, {"fluxes", fluxes}, {"residual", line.residual}};
  }
  return {{"unit", budget.unit},       {"since", to_string(budget.since)}, {"until", to_string(now)},
          {"initial", budget.initial}, {"present", budget.present},        {"components", components}};
}

}  // namespace

std::string heading(const Simulation& simulation) {
  const Model& model = simulation.model;
  const Device& device = *simulation.how.device;
  std::string ranks = simulation.how.ranks_text();
  if (const int own = simulation.how.ranks.size(); own < simulation.job_size())
    ranks += fmt::format(" The model has the first {}; the rest serve the components with ranks of their own.", own);
  return fmt::format("{}: {}\n{} ({}): {}, {}{}", simulation.name, extent_of(model), device.name(),
                     device.description(), simulation.how.precision_name(), in_bytes(model.wiring().bytes),
                     ranks.empty() ? "" : " on rank 0\n" + ranks);
}

std::string fields_text(const std::vector<FieldReport>& fields) {
  std::string text;
  for (const auto& [verb, name, unit, note] : fields) {
    text += fmt::format("\n  {:12}{}{}{}", verb, name, unit.empty() ? "" : " [" + unit + "]",
                        note.empty() ? "" : "  " + note);
  }
  return text;
}

std::string wiring_text(const WiringReport& wiring) {
  std::string text;
  for (const ComponentReport& component : wiring.components) {
    const std::string type = component.type == component.name ? "" : " (" + component.type + ")";
    text += fmt::format("{}{}, every {}{}\n\n", component.name, type, to_string(component.period),
                        fields_text(component.fields));
  }
  text += wiring.lags.empty() ? "No value is read before its writer has run." : "Lags:";
  for (const std::string& lag : wiring.lags) text += "\n  " + lag;
  return text;
}

std::string restart_text(const Simulation& simulation, const Checkpoint& source, const BranchReport& branch) {
  std::string text = fmt::format("Going on from {}, at {}.", source.name(), source.moment().date);
  std::vector<std::string> differences = branch.differences;
  const auto compare = [&](const char* what, const std::string& before, const std::string& now) {
    if (before != now) differences.push_back(fmt::format("{}: {} -> {}", what, before, now));
  };
  const Provenance present = provenance_of(simulation);
  compare("precision", How{.precision = source.moment().precision}.precision_name(), simulation.how.precision_name());
  compare("device", source.provenance().device, present.device);
  compare("version", source.provenance().version, present.version);
  compare("build", source.provenance().build, present.build);
  if (!differences.empty())
    text += fmt::format("\nWhat differs from the stored run:\n  {}", fmt::join(differences, "\n  "));
  if (!branch.fresh.empty()) text += fmt::format("\nWhat starts afresh:\n  {}", fmt::join(branch.fresh, "\n  "));
  if (!branch.dropped.empty())
    text += fmt::format("\nStored state that nothing takes up:\n  {}", fmt::join(branch.dropped, "\n  "));
  return text;
}

Provenance provenance_of(const Simulation& simulation) {
  // A GPU's number and a CPU's threads have no bearing on the bits; the model of GPU has.
  const Device& device = *simulation.how.device;
  std::string build = FERREL_COMPILER ", -march=" FERREL_CPU;
#ifdef FERREL_REPRODUCIBLE
  build += ", reproducible";
#endif
  return {FERREL_VERSION, build, device.kind() == DeviceKind::cuda ? "cuda, " + device.description() : device.name()};
}

std::string timing_text(const Simulation& simulation, double wall_seconds) {
  const Model& model = simulation.model;
  const std::int64_t taken = model.clock().steps() - simulation.first_step;
  std::string text =
      fmt::format("{} in {:.2f} s: {}; state hash {:016x}", counted(taken, "step"), wall_seconds,
                  speed_text(taken * model.clock().step(), wall_seconds, model.box() != nullptr), model.state_hash());
  for (const Timer& timer : timers_of(simulation)) {
    text += fmt::format("\n  {:20} {:8.2f} s{:5.0f}%", timer.name, timer.seconds, 100 * timer.seconds / wall_seconds);
  }
  return text;
}

std::string summary_json(const Simulation& simulation, double wall_seconds) {
  const Model& model = simulation.model;
  Device& device = model.device();
  const Communicator& ranks = simulation.how.ranks;
  const std::int64_t taken = model.clock().steps() - simulation.first_step;
  std::array counts{model.copies_while_stepping(), model.allocations_while_stepping()};
  ranks.sum(counts);
  auto most_bytes = static_cast<double>(device.memory().statistics().peak_bytes);
  ranks.maximum({&most_bytes, 1});

  Json summary;
  summary["name"] = simulation.name;
  summary["version"] = FERREL_VERSION;
  summary["device"] = device.name();
  summary["hardware"] = device.description();
  summary["precision"] = simulation.how.precision_name();
  summary["ranks"] = simulation.job_size();
  summary["threads"] = device.threads();
  summary["columns"] = model.grid().space->global_size;
  summary["levels"] = model.levels();
  summary["dt"] = seconds(model.clock().step());
  summary["steps"] = model.clock().steps();
  summary["first_step"] = simulation.first_step;
  summary["finished"] = model.finished();
  summary["seconds"] = wall_seconds;
  summary["seconds_per_step"] = wall_seconds / static_cast<double>(std::max<std::int64_t>(taken, 1));
  summary["sypd"] = sypd(taken * model.clock().step(), wall_seconds);
  summary["state_hash"] = fmt::format("{:016x}", model.state_hash());
  summary["memory_bytes"] = static_cast<std::int64_t>(most_bytes);
  summary["copies"] = counts[0];
  summary["allocations"] = counts[1];
  summary["timers"] = Json::object();
  for (const Timer& timer : timers_of(simulation)) summary["timers"][timer.name] = timer.seconds;
  summary["budgets"] = Json::object();
  for (const BudgetReport& budget : model.budgets())
    summary["budgets"][budget.name] = budget_json(budget, model.clock().date());
  return summary.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace ferrel::detail
