#include <fmt/core.h>

#include <array>

#include "experiments/commands.hpp"
#include "experiments/exit_status.hpp"
#include "experiments/reference/schema.hpp"
#include "experiments/verify.hpp"
#include "framework/error.hpp"
#include "framework/settings/faults.hpp"

namespace ferrel::detail {
namespace {

struct Command {
  std::string_view name;
  std::string_view operands;
  std::string_view summary;
  void (*function)(const Arguments&);
};

constexpr std::array commands{
    Command{"run", "EXPERIMENT", "run a YAML file, or an experiment that `info` lists", run_command},
    Command{"check", "EXPERIMENT", "show its wiring, lags and memory; run nothing", check_command},
    Command{"report", "RUN [OTHER]", "draw a run, or two runs' differences, on one HTML page", report_command},
    Command{"compare", "A B", "tell whether two runs or checkpoints are identical", compare_command},
    Command{"verify", "TYPE", "test a type of component: restarts, ranks, devices, its role", verify_command},
    Command{"radiate", "IN.nc OUT.nc", "radiation alone, on the columns of a file", radiate_command},
    Command{"qflux", "RUN OUT.nc", "derive a slab ocean's q-flux from a run of earth", qflux_command},
    Command{"bench aquaplanet", "", "time the whole moist model", bench_aquaplanet_command},
    Command{"bench checkpoint", "", "time writing and reading a checkpoint", bench_checkpoint_command},
    Command{"bench coupler", "", "time the coupler, and radiation at half resolution", bench_coupler_command},
    Command{"bench dynamics", "", "time the dynamical core", bench_dynamics_command},
    Command{"bench machine", "", "measure the rates that bound the other benchmarks", bench_machine_command},
    Command{"bench expressions", "", "time field expressions beside kernels", bench_expressions_command},
    Command{"bench rayleigh-benard", "", "time a step of convection in a box", bench_rayleigh_benard_command},
    Command{"bench remap", "", "time conservative remapping and its weights", bench_remap_command},
    Command{"bench rrtmgp", "", "time the radiation", bench_rrtmgp_command},
    Command{"bench scaling", "", "time many ranks against one, under mpirun", bench_scaling_command},
    Command{"bench aquaplanet-cloudy", "", "time the whole model with clouds", bench_aquaplanet_cloudy_command},
    Command{"bench held-suarez", "", "time the element core with dry forcing", bench_held_suarez_command},
    Command{"bench spectral-dynamics", "", "time the spectral core", bench_spectral_dynamics_command},
    Command{"bench transforms", "", "time the spherical harmonic transforms", bench_transforms_command},
    Command{"components", "[TYPE]", "list the components, or one's options and fields", components_command},
    Command{"data", "[ACTION] [GROUP]", "show, verify or fetch the tables", data_command},
    Command{"new", "KIND NAME", "write an experiment or a component to start from", new_command},
    Command{"schema", "", "print a JSON Schema of experiment files, for editors", schema_command},
    Command{"info", "", "show the devices, the build and the shipped experiments", info_command},
};

std::string usage() {
  std::string text = "usage: ferrel COMMAND [options]\n\n";
  for (const Command& command : commands) {
    text += fmt::format("  {:24}{}\n", fmt::format("{} {}", command.name, command.operands), command.summary);
  }
  return text + "\n`ferrel COMMAND --help` lists the options. Start with: ferrel run aquaplanet";
}

void dispatch(const Arguments& arguments) {
  if (arguments.empty()) throw InputError("a command is missing.\n" + usage());
  const std::string& first = arguments.front();
  if (first == "--version") return fmt::print("ferrel {}\n", FERREL_VERSION);

  const int words = first == "bench" && arguments.size() > 1 ? 2 : 1;
  const std::string& last = arguments[words - 1];
  if (last == "--help" || last == "-h" || last == "help") return fmt::print("{}\n", usage());
  const std::string name = words == 1 ? first : first + " " + last;
  std::vector<std::string> names;
  for (const Command& command : commands) {
    if (command.name == name) return command.function({arguments.begin() + words, arguments.end()});
    names.emplace_back(command.name);
  }
  throw InputError(fmt::format("there is no command '{}'.{}\n{}", name, did_you_mean(name, names), usage()));
}

}  // namespace

int run_program(const Arguments& arguments) {
  return exit_status_of([&] { dispatch(arguments); });
}

}  // namespace ferrel::detail
