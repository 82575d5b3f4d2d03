#include "experiments/bench.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <ctime>
#include <nlohmann/json.hpp>

#include "experiments/builtin.hpp"
#include "experiments/commands.hpp"
#include "experiments/overrides.hpp"
#include "experiments/shipped.hpp"
#include "experiments/summary.hpp"
#include "framework/device/device.hpp"

namespace ferrel::detail {
namespace {

void bench(const std::string& name, const std::string& what, Setting experiment, const Arguments& arguments) {
  CommandLine line("bench " + name, "Times the steps of the experiment " + what + ", with no output.");
  line.option("duration", "TIME", "how long to simulate (default: 1d)").flag("json", "print JSON").how();
  if (!line.parse(arguments)) return;

  experiment.set("name", Setting::scalar(name));
  experiment.set("duration", Setting::scalar("1 d"));
  Simulation simulation = prepare_benchmark(std::move(experiment), line);
  simulation.model.start(simulation.how.device);
  const std::clock_t cpu_start = std::clock();
  const double wall_seconds = time_steps(simulation.model);
  const double cpu_seconds = static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC;

  if (line.has("json")) {
    auto report = nlohmann::ordered_json::parse(summary_json(simulation, wall_seconds));
    report["cpu_seconds"] = cpu_seconds;  // of this rank's threads together
    fmt::print("{}\n", report.dump(2));
  } else {
    fmt::print("{}\n{}\n", heading(simulation), timing_text(simulation, wall_seconds));
  }
}

void bench(const std::string& name, const std::string& shipped, const Arguments& arguments) {
  bench(name, shipped, shipped_experiment(shipped), arguments);
}

}  // namespace

Simulation prepare_benchmark(Setting experiment, const CommandLine& line) {
  experiment.erase("output");
  Simulation simulation = prepare(std::move(experiment), line, Log{});
  const Setting* output = simulation.model.resolved().find("output");
  const auto is_run_control = [](const std::string& assignment) {
    const std::string key = assignment.substr(0, assignment.find_first_of(".="));
    return std::ranges::count(RunControls::keys, key) > 0;
  };
  if ((output != nullptr && !output->items.empty()) || std::ranges::any_of(line.all("set"), is_run_control)) {
    throw InputError(
        "a benchmark writes no output, checkpoint or trace, and has no wall limit. To time that too, use `ferrel "
        "run`.");
  }
  if (const auto lack = simulation.lack_of_memory()) throw InputError(*lack);
  print_warnings(simulation.warnings, simulation.how.ranks);
  return simulation;
}

double time_steps(Model& model) {
  const Communicator& ranks = model.grid().ranks();
  model.device().synchronize();
  ranks.barrier();
  const auto start = std::chrono::steady_clock::now();
  while (!model.finished()) model.step();
  model.finish();
  double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  ranks.maximum({&seconds, 1});
  return seconds;
}

nlohmann::ordered_json report_head(const std::string& benchmark, const How& how) {
  return {{"benchmark", benchmark},
          {"device", how.device->name()},
          {"hardware", how.device->description()},
          {"precision", how.precision_name()},
          {"ranks", how.ranks.size()},
          {"threads", how.device->threads()}};
}

void bench_dynamics_command(const Arguments& arguments) { bench("dynamics", "baroclinic-wave", arguments); }

void bench_aquaplanet_cloudy_command(const Arguments& arguments) {
  bench("aquaplanet-cloudy", "aquaplanet-cloudy", arguments);
}

void bench_held_suarez_command(const Arguments& arguments) { bench("held-suarez", "held-suarez", arguments); }

void bench_spectral_dynamics_command(const Arguments& arguments) {
  Setting experiment = shipped_experiment("held-suarez");
  experiment.set("resolution", Setting::scalar("313 km"));
  experiment.set("levels", Setting::scalar("24"));
  experiment.erase("checkpoint");
  Faults faults;  // its warnings are only of the element core's options, which the swap drops
  apply_overrides(experiment, {"dynamics.type=spectral_transform"}, builtin_registry(), faults);
  faults.throw_if_any();
  bench("spectral-dynamics", "held-suarez on spectral_transform, at T42 and 24 levels", std::move(experiment),
        arguments);
}

void bench_aquaplanet_command(const Arguments& arguments) { bench("aquaplanet", "aquaplanet", arguments); }

}  // namespace ferrel::detail
