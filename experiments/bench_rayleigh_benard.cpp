#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "components/spectral/flows/convection.hpp"
#include "experiments/bench.hpp"
#include "experiments/best_time.hpp"
#include "experiments/commands.hpp"
#include "experiments/how.hpp"
#include "experiments/overrides.hpp"
#include "experiments/simulation.hpp"

namespace ferrel::detail {
namespace {

using Json = nlohmann::ordered_json;

/// Every step measures the crossing rate, as in a run. Steps go in pairs of one length, so the first of a pair pays for
/// the change and the second does not.
template <class Real>
void measure(Options& options, const How& how, Json& report) {
  spectral::detail::Convection<Real> flow(options, how.ranks);
  const auto pairs = options.integer("steps").within(1, 10'000).or_default(10);
  options.finish();
  options.faults().throw_if_any();
  how.ranks.together([&] {
    if (flow.bytes() <= how.free_bytes()) return;
    throw InputError(fmt::format("These modes need over {}, but {} has {} free. Use fewer.", in_bytes(flow.bytes()),
                                 how.device->name(), in_bytes(how.free_bytes())));
  });

  const auto& [scheme, control] = flow.stepping();
  spectral::InitialValueSolver<Real> solver(flow.equations(), scheme);
  flow.initialize(*how.device);
  solver.initialize(*how.device);
  flow.set_initial(solver.state(), Seed{});

  BestTime changed, kept;
  for (Index pair = 0; pair < pairs; ++pair) {
    const auto step = [&] { solver.advance(control.longest * (pair % 2 == 0 ? 1 : 0.75), control, flow); };
    changed.take(how, step);
    kept.take(how, step);
  }
  if (solver.steps() != 2 * pairs)
    throw InputError("The CFL condition shortened the steps that were to be timed. Set a shorter longest_step.");
  for (const char* key : {"x_modes", "z_modes"}) report[key] = std::stoll(options.resolved().find(key)->text);
  report["scheme"] = options.resolved().find("scheme")->text;
  report["steps"] = pairs;
  report["seconds"] = kept.seconds;
  report["cpu_seconds"] = kept.cpu_seconds;
  report["change_seconds"] = changed.seconds - kept.seconds;
  report["change_cpu_seconds"] = changed.cpu_seconds - kept.cpu_seconds;
  report["memory_bytes"] = how.device->memory().statistics().peak_bytes;
}

}  // namespace

void bench_rayleigh_benard_command(const Arguments& arguments) {
  CommandLine line("bench rayleigh-benard",
                   "Times a step of convection on 1024 x 256 modes, and what a change of its length adds. --set takes "
                   "steps, and the options of rayleigh_benard.");
  if (!line.flag("json", "print the result as JSON").how().parse(arguments)) return;
  Setting settings = settings_of(line);
  for (const auto& [key, value] :
       {std::pair{"x_modes", "1024"}, {"z_modes", "256"}, {"aspect", "4"}, {"longest_step", "0.002"}}) {
    if (settings.find(key) == nullptr) settings.set(key, Setting::scalar(value));
  }
  Faults faults;
  Options options("bench rayleigh-benard", settings, faults);
  const How how = choose_how(line);

  Json report = report_head("rayleigh-benard", how);
  (how.precision == Precision::f32 ? measure<float> : measure<double>)(options, how, report);
  if (how.ranks.rank() > 0) return;
  print_warnings(how.warnings, how.ranks);
  if (line.has("json")) return fmt::print("{}\n", report.dump(2));
  fmt::print("rayleigh-benard, {} x {} modes, {} on {}: {:.2f} ms a step, and {:.2f} ms more to change its length\n",
             report["x_modes"].get<Index>(), report["z_modes"].get<Index>(), how.precision_name(),
             how.device->description(), 1e3 * report["seconds"].get<double>(),
             1e3 * report["change_seconds"].get<double>());
}

}  // namespace ferrel::detail
