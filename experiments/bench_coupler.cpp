#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>

#include "experiments/bench.hpp"
#include "experiments/commands.hpp"
#include "experiments/shipped.hpp"
#include "framework/device/device.hpp"
#include "framework/settings/units.hpp"

namespace ferrel::detail {
namespace {

using Json = nlohmann::ordered_json;

/// Of the fastest run so far, on rank 0.
struct Timing {
  double step = std::numeric_limits<double>::infinity();  ///< [s]
  double coupler = 0;                                     ///< [s] in each step
  double radiation = 0;                                   ///< [s] in each step, its remapping included
  Index columns = 0;

  void improve(const Simulation& simulation) {
    Model model = simulation.model.twin(simulation.how.precision);
    model.start(simulation.how.device);
    const auto steps = static_cast<double>(model.total_steps());
    const double seconds = time_steps(model);
    const std::vector<Timer> timers = model.timers();
    if (seconds / steps >= step) return;
    step = seconds / steps;
    columns = model.grid().space->global_size;
    for (const Timer& timer : timers) {
      if (timer.name == "coupler") coupler = timer.seconds / steps;
      if (timer.name == "radiation") radiation = timer.seconds / steps;
    }
  }
};

Setting on_core(const std::string& name, const std::string& core) {
  Setting experiment = shipped_experiment(name);
  experiment.set("duration", Setting::scalar("6 h"));
  experiment.find("components")->items.front() = Setting::map({{"type", Setting::scalar(core)}});
  return experiment;
}

Setting& radiation_of(Setting& experiment) {
  return *std::ranges::find(experiment.find("components")->items, "rrtmgp",
                            [](const Setting& entry) { return entry.find("type")->text; });
}

/// The experiment's core and the radiation's grid are the benchmark's to choose, by whatever name `--set` gives them.
Simulation prepare_plain(const Setting& experiment, const std::string& core, const CommandLine& line) {
  Simulation simulation = prepare_benchmark(experiment, line);
  if (simulation.model.total_steps() == 0) throw InputError("--duration: there is no step to time. Give a longer one.");
  for (const ComponentReport& component : simulation.model.wiring().components) {
    const bool has_own_grid = std::ranges::count(component.fields, "grid", &FieldReport::verb) > 0;
    if ((component.name == "dynamics" && component.type != core) || (component.name == "radiation" && has_own_grid))
      throw InputError("--set: this benchmark sets the radiation's resolution and the core's type itself.");
  }
  return simulation;
}

Json coupler_share(const Simulation& aquaplanet, Index repeats) {
  Timing timing;
  for (Index repeat = 0; repeat < repeats; ++repeat) timing.improve(aquaplanet);
  return {{"columns", timing.columns},
          {"seconds_per_step", timing.step},
          {"coupler_seconds_per_step", timing.coupler},
          {"coupler_share", timing.coupler / timing.step}};
}

Json coarse_radiation(const std::string& core, const CommandLine& line, Index repeats) {
  Setting experiment = on_core("earth", core);
  radiation_of(experiment).erase("resolution");
  const Simulation on_full = prepare_plain(experiment, core, line);
  const double spacing = parse_quantity(on_full.model.resolved().find("resolution")->text, "m");
  radiation_of(experiment).set("resolution", Setting::number(2 * spacing));
  const Simulation on_half = prepare_benchmark(experiment, line);

  Timing full, half;
  for (Index repeat = 0; repeat < repeats; ++repeat) {
    full.improve(on_full);
    half.improve(on_half);
  }
  const auto json_of = [](const Timing& timing) {
    return Json{{"seconds_per_step", timing.step}, {"radiation_seconds_per_step", timing.radiation}};
  };
  return {{"columns", full.columns},
          {"full_resolution", json_of(full)},
          {"half_resolution", json_of(half)},
          {"speedup", full.step / half.step}};
}

void print(const Json& report) {
  const auto milliseconds = [](const Json& run) { return 1e3 * run["seconds_per_step"].get<double>(); };
  for (const auto& [core, run] : report["aquaplanet"].items()) {
    fmt::print("aquaplanet on {}: {:.2f} ms a step, of which the coupler takes {:.2f}%\n", core, milliseconds(run),
               100 * run["coupler_share"].get<double>());
  }
  for (const auto& [core, runs] : report["earth"].items()) {
    fmt::print("earth on {}: {:.2f} ms a step, or {:.2f} with radiation at half resolution: {:.2f} times as fast\n",
               core, milliseconds(runs["full_resolution"]), milliseconds(runs["half_resolution"]),
               runs["speedup"].get<double>());
  }
}

}  // namespace

void bench_coupler_command(const Arguments& arguments) {
  CommandLine line("bench coupler",
                   "With each core, times the coupler's own share of aquaplanet, and earth with its radiation at full "
                   "and at half resolution.");
  line.option("duration", "TIME", "how long to simulate (default: 6h)")
      .option("repeats", "N", "runs of each case; the best counts (default: 3)");
  if (!line.flag("json", "print JSON").how().parse(arguments)) return;
  const Index repeats = line.count("repeats", 3, 1000);

  Json report;
  for (const char* core : {"spectral_element", "spectral_transform"}) {
    const Simulation aquaplanet = prepare_plain(on_core("aquaplanet", core), core, line);
    report.update(report_head("coupler", aquaplanet.how));
    report["repeats"] = repeats;
    report["aquaplanet"][core] = coupler_share(aquaplanet, repeats);
    report["earth"][core] = coarse_radiation(core, line, repeats);
  }
  if (line.has("json")) return fmt::print("{}\n", report.dump(2, ' ', false, Json::error_handler_t::replace));
  print(report);
}

}  // namespace ferrel::detail
