#include "experiments/simulation.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "couplers/branch.hpp"
#include "experiments/builtin.hpp"
#include "experiments/memory_forecast.hpp"
#include "experiments/overrides.hpp"
#include "experiments/plugins.hpp"
#include "framework/component/file_checks.hpp"
#include "framework/device/device.hpp"
#include "io/experiment_file.hpp"

namespace ferrel::detail {
namespace {

std::string name_of(const Setting& experiment, Faults& faults) {
  constexpr std::size_t longest_name = 200;
  const Setting* name = experiment.find("name");
  if (name == nullptr) return "experiment";
  if (name->text.empty() || name->text.size() > longest_name || name->text == "." || name->text == ".." ||
      std::ranges::any_of(name->text, [](unsigned char letter) { return letter == '/' || letter < ' '; })) {
    faults.add(
        name->where,
        fmt::format("'name' must be fit to name a folder: one line of at most {} bytes, with no '/'.", longest_name));
  }
  return name->text;
}

/// A flag or a file's path can bring in text that no experiment file may hold. The first checkpoint would fail on it.
void require_storable(const Setting& setting) {
  for (const Setting& item : setting.items) require_storable(item);
  for (const Setting::Entry& entry : setting.entries) require_storable(entry.second);
  if (!setting.is_scalar() || std::ranges::all_of(setting.text, [](unsigned char letter) { return letter < 128; }))
    return;
  try {
    parse_yaml(to_yaml(setting), "");
  } catch (const InputError&) {
    throw InputError(
        fmt::format("'{}' has a no-break space or is not in UTF-8, so a run cannot store it. Type it again, or rename "
                    "the file or folder.",
                    setting.text));
  }
}

Simulation wire(Setting experiment, const CommandLine& line, Log log, HashTrace trace, OwnRanks own_ranks,
                bool runs_here) {
  std::vector<std::string> assignments = line.all("set");
  const Plugins plugins = take_plugins(experiment, assignments, line.all("sweep"));
  const Registry& registry = plugins.registry;
  Faults faults;
  apply_overrides(experiment, assignments, registry, faults, line.all("sweep"));
  if (const auto duration = line.text("duration")) experiment.set("duration", Setting::scalar(*duration, "--duration"));
  const std::string name = name_of(experiment, faults);
  RunControls controls = take_run_controls(experiment, faults);

  // Each stage runs even if one before it failed, so that the user sees every fault at once.
  How how{nullptr, Precision::f32};
  try {
    how = choose_how(line, &experiment);
  } catch (const InputError& error) {
    faults.add("", error.what());
  }
  Services services = builtin_services();
  const Communicator job = how.ranks;
  std::shared_ptr<Groups> groups;
  if (own_ranks == OwnRanks::given) {
    groups = std::make_shared<Groups>(experiment, job);
    services.provide(groups);
    how.ranks = groups->own();
  }
  services.provide(RunFolder{run_folder_of(line, name)});
  services.provide(job.rank() == 0 ? std::move(log) : Log{});
  services.provide(how.ranks);
  if (how.device) services.provide(how.device->kind());
  if (controls.trace_hashes && trace.note) services.provide(std::move(trace));
  const FileChecks file_checks;
  if (line.has("EXPERIMENT") && !line.has("resume") && !line.has("restart")) services.provide(file_checks);
  std::optional<Lodging> lodging;
  if (groups && groups->guest()) lodging = {experiment, registry, services, how.device, how.free_bytes()};
  std::optional<Model> model;
  try {
    if (runs_here && how.device && how.ranks.size() == job.size()) refuse_hopeless_grids(experiment, registry, how);
    model.emplace(experiment, registry, how.precision, std::move(services));
    for (const auto& check : *file_checks.list) check();
  } catch (const InputError& error) {
    faults.add("", error.what());
  }
  job.together([&] { faults.throw_if_any(); });

  for (const std::string& warning : how.warnings) faults.warn("", warning);
  for (const std::string& warning : model->warnings()) faults.warn("", warning);
  for (const std::string& warning : plugins.warnings(model->resolved())) faults.warn("", warning);
  if (Setting files = plugins.pinned(model->resolved()); !files.items.empty())
    controls.resolved.set("plugins", std::move(files));
  job.together([&] {
    require_storable(model->resolved());
    require_storable(controls.resolved);
  });
  return {.name = name,
          .how = how,
          .model = std::move(*model),
          .warnings = faults.warnings(),
          .controls = controls,
          .groups = groups,
          .lodging = std::move(lodging)};
}

}  // namespace

Simulation prepare(Setting experiment, const CommandLine& line, Log log, HashTrace trace, OwnRanks own_ranks) {
  return wire(std::move(experiment), line, std::move(log), std::move(trace), own_ranks, /*runs_here=*/true);
}

Simulation prepare_check(Setting experiment, const CommandLine& line) {
  return wire(std::move(experiment), line, Log{}, {}, OwnRanks::given, /*runs_here=*/false);
}

void Simulation::prefer(Precision precision) {
  if (how.has_given_precision || how.precision == precision) return;
  how.precision = precision;
  model = model.twin(precision);
}

Setting Simulation::pinned() const {
  Setting experiment = model.resolved();
  experiment.entries.insert(experiment.entries.begin(), {"precision", Setting::scalar(how.precision_name())});
  for (const auto& [key, value] : controls.resolved.entries) experiment.set(key, value);
  return experiment;
}

std::optional<std::string> Simulation::lack_of_memory() const {
  const std::size_t free_bytes = how.free_bytes();
  std::int64_t first = model.wiring().bytes <= free_bytes ? how.ranks.size() : how.ranks.rank();
  how.ranks.minimum({&first, 1});
  if (first == how.ranks.size()) return std::nullopt;
  const std::string where = how.ranks.size() == 1 ? "" : fmt::format(" on rank {}", first);
  const char* coarser = model.box() != nullptr ? "a box of fewer modes" : "a coarser resolution";
  return how.ranks.broadcast(
      fmt::format("{} columns of {} levels{} need {}, but {} has {} free. Use more nodes or GPUs, {}{}.",
                  model.grid().columns(), model.levels(), where, in_bytes(model.wiring().bytes), how.device->name(),
                  in_bytes(free_bytes), coarser,
                  how.precision == Precision::f64 ? ", fewer levels or --precision f32" : " or fewer levels"),
      static_cast<int>(first));
}

std::filesystem::path run_folder_of(const CommandLine& line, const std::string& name) {
  return line.text("output").value_or("runs/" + name);
}

std::string in_bytes(std::size_t bytes) {
  const double megabytes = static_cast<double>(bytes) / 1e6;
  if (megabytes < 1) return fmt::format("{:.0f} kB", megabytes * 1000);
  return megabytes < 1000 ? fmt::format("{:.1f} MB", megabytes) : fmt::format("{:.2f} GB", megabytes / 1000);
}

}  // namespace ferrel::detail
