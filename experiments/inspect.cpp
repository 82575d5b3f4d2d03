// The commands that only show things: check, components and info.

#include <fmt/format.h>

#include "experiments/commands.hpp"
#include "experiments/graph.hpp"
#include "experiments/reference/markdown.hpp"
#include "experiments/shipped.hpp"
#include "experiments/summary.hpp"
#include "experiments/sweep/sweep.hpp"
#include "framework/device/tuning.hpp"
#include "framework/error.hpp"
#include "framework/parallel/message_path.hpp"

namespace ferrel::detail {
namespace {

void print_option(const OptionDescription& option) {
  std::string facts = option.type;
  if (!option.unit.empty() && option.unit != "1") facts += " in " + option.unit;
  if (!option.bounds.empty()) facts += "; " + option.bounds;
  if (!option.default_value.empty()) facts += "; default " + option.default_value;
  if (option.required) facts += "; required";
  fmt::print("  {} ({})\n", option.key, facts);
  if (!option.help.empty()) fmt::print("      {}\n", option.help);
}

void print_component(const ComponentType& type, const Registry& registry) {
  const ComponentReport report = describe(type, registry);
  fmt::print("{}: {}\n", type.type, type.help);
  if (!type.role.name.empty()) fmt::print("role: {}\n", type.role.name);
  fmt::print("\noptions:{}\n", report.options.empty() ? " none" : "");
  for (const OptionDescription& option : report.options) print_option(option);
  if (!report.fields.empty()) fmt::print("\nfields:{}\n", fields_text(report.fields));
}

/// A setting that is wrong is shown and not thrown, since errors send the user here.
void print_ranks(const CommandLine& line) {
  fmt::print("MPI:         {}\n", mpi_library());
  try {
    const How how = choose_how(line);
    fmt::print("messages:    between GPUs, {}\n", gpu_messages_text());
    fmt::print("ranks:       {}\n", how.ranks.size());
    for (const std::string& seats : seating_lines(how.placement.seats)) fmt::print("  {}\n", seats);
    for (const std::string& warning : how.warnings) fmt::print("warning: {}\n", warning);
  } catch (const InputError& error) {
    fmt::print("ranks:       {}, on which a run would be refused:\n  {}\n", program_ranks().size(), error.what());
  }
}

}  // namespace

void check_command(const Arguments& arguments) {
  CommandLine line("check", "Checks an experiment and shows its wiring, lags and memory. Runs and writes nothing.");
  line.positional("EXPERIMENT")
      .option("duration", "TIME", "how long the run would be")
      .flag("graph", "print the wiring in Graphviz's DOT instead")
      .repeatable("sweep", "KEY=a,b,c", "check each member of a sweep, and show its folder and size instead")
      .how();
  const CommandLine blank = line;
  if (!line.parse(arguments)) return;
  if (line.has("sweep") && line.has("graph"))
    throw InputError("--graph draws one run. Give --set in place of --sweep.");
  const Setting experiment = load_experiment(*line.text("EXPERIMENT"));
  if (line.has("sweep")) return check_sweep(experiment, blank, arguments);

  const Simulation simulation = prepare_check(experiment, line);
  if (simulation.lodging) return;
  const auto lack = simulation.lack_of_memory();
  if (program_ranks().rank() > 0) return;
  print_warnings(simulation.warnings, program_ranks());
  // The run may be meant for a larger machine.
  if (lack) fmt::print(stderr, "warning: {}\n", *lack);
  if (line.has("graph")) return fmt::print("{}", wiring_graph(simulation.name, simulation.model.wiring()));
  fmt::print("{}\n\n{}\n", wiring_text(simulation.model.wiring()), heading(simulation));
}

void components_command(const Arguments& arguments) {
  CommandLine line("components", "Lists the types of component, or one type's options and fields.");
  line.positional("TYPE", /*required=*/false)
      .repeatable("set", "plugins=FILES", "add the types of these plugins")
      .flag("markdown", "print the reference of all keys and types instead");
  if (!line.parse(arguments)) return;

  if (line.has("markdown") && line.has("TYPE")) throw InputError("--markdown covers every type. Give one of the two.");
  const Registry registry = registry_of(line);
  if (line.has("markdown")) return fmt::print("{}", reference_text(catalogue_of(registry)));
  if (const auto name = line.text("TYPE")) {
    const ComponentType* type = registry.find(*name);
    if (type == nullptr) {
      throw InputError(fmt::format("there is no component '{}'; there are {}.{}", *name,
                                   fmt::join(registry.types(), ", "), did_you_mean(*name, registry.types())));
    }
    return print_component(*type, registry);
  }
  fmt::print("{:19} {:10} {}\n", "TYPE", "ROLE", "WHAT IT IS");
  for (const std::string& name : registry.types()) {
    fmt::print("{:19} {:10} {}\n", name, registry.find(name)->role.name, registry.find(name)->help);
  }
}

void info_command(const Arguments& arguments) {
  CommandLine line("info", "Shows the build, the shipped experiments, the devices, and where a run's ranks would be.");
  line.option("device", "NAME", "as for run").option("threads", "N", "as for run");
  if (!line.parse(arguments)) return;

  fmt::print("ferrel {}\n", FERREL_VERSION);
  fmt::print("build:       {}, -march={}, {}\n", FERREL_COMPILER, FERREL_CPU,
             FERREL_HAS_CUDA ? "CUDA " FERREL_CUDA_BUILD : "no CUDA");
  std::error_code ignored;
  fmt::print("tables:      {}{}\n", data_folder().string(),
             std::filesystem::is_directory(data_folder(), ignored) ? "" : " (missing: run `ferrel data fetch`)");
  fmt::print("tuning:      {}\n", to_string(process_tuning()));
  fmt::print("experiments: {}\ndevices:\n", fmt::join(shipped_experiments(), ", "));
  // Opening a GPU takes some of its memory, so the ranks that print nothing open only their own.
  for (const std::string& name : program_ranks().rank() == 0 ? Device::available() : std::vector<std::string>{}) {
    const auto device = Device::open(name);
    fmt::print("  {:11}{}; {} free\n", name, device->description(), in_bytes(device->free_bytes()));
  }
  print_ranks(line);
}

}  // namespace ferrel::detail
