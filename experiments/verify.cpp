// A faulty component may crash or hang, so the checks run in workers: copies of this process, which find the names of
// their checks in the environment and print a line for each.

#include "experiments/verify.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <sstream>

#include "experiments/exit_status.hpp"
#include "experiments/how.hpp"
#include "experiments/plugins.hpp"
#include "experiments/shipped.hpp"
#include "experiments/verify/checks.hpp"

namespace ferrel {
namespace detail::verify {
namespace {

constexpr const char* here_variable = "FERREL_VERIFY_HERE";
constexpr const char* greeting = "Checking in this process.";
constexpr int launched_ranks = 3;

/// For ranks on this machine alone: with no network, and on fewer cores than ranks. The user's own settings come first.
const Variables& launcher_variables() {
  static const Variables variables{{"OMPI_MCA_rmaps_base_oversubscribe", "1"},
                                   {"PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"},
                                   {"OMPI_MCA_hwloc_base_binding_policy", "none"},
                                   {"OMPI_MCA_mpi_yield_when_idle", "1"},
                                   {"OMPI_MCA_plm_rsh_agent", "false"},
                                   {"OMPI_MCA_oob_tcp_if_include", "lo"},
                                   {"OMPI_MCA_pml", "ob1"},
                                   {"OMPI_MCA_btl", "self,vader"},
                                   {"OMPI_MCA_btl_vader_single_copy_mechanism", "none"},
                                   {"MPIEXEC", FERREL_MPIEXEC}};
  return variables;
}

bool is_on_ranks(const Check& check) { return check.name == ranks_check().name; }

/// In their own order. `names` are parted by commas.
std::deque<Check> checks_for(const Host& host, bool is_python, const std::optional<std::string>& names) {
  std::deque<Check> checks;
  for (const std::vector<Check>& group : {general_checks(), rounding_checks(host), contracts(host), {ranks_check()}})
    checks.insert(checks.end(), group.begin(), group.end());
  if (is_python) std::erase_if(checks, [](const Check& check) { return check.name == "heap"; });
  if (!names) return checks;

  std::vector<std::string> known, wanted;
  for (const Check& check : checks) known.push_back(check.name);
  std::istringstream list(*names);
  for (std::string name; std::getline(list, name, ',');) {
    if (std::ranges::count(known, name) == 0) {
      throw InputError(fmt::format("{} has no check '{}'; it has {}.{}", host.type.type, name, fmt::join(known, ", "),
                                   did_you_mean(name, known)));
    }
    wanted.push_back(name);
  }
  std::erase_if(checks, [&](const Check& check) { return std::ranges::count(wanted, check.name) == 0; });
  return checks;
}

/// Input that the plain run refuses, such as a missing table, is no fault of the component.
Finding attempt(const Check& check, Trial& trial) {
  bool has_run = false;
  try {
    trial.plain();
    has_run = true;
    return check.function(trial);
  } catch (const InputError& error) {
    if (!has_run) throw;
    return failed(error.what());
  } catch (const std::exception& error) {
    return failed(error.what());
  }
}

void work_here(Host host, const std::deque<Check>& checks) {
  fmt::print("{}\n", greeting);
  std::fflush(stdout);
  Trial trial(std::move(host));
  Report report;
  for (const Check& check : checks) {
    // An error that only some ranks meet must end them all, so there nothing is caught.
    report.add(check.name, is_on_ranks(check) ? check.function(trial) : attempt(check, trial));
  }
  report.conclude(trial.host().type.type);
}

/// Starts workers, and reports what they find or what becomes of them.
class Supervisor {
 public:
  Supervisor(Report& report, std::chrono::seconds patience) : report_(report), patience_(patience) {}

  /// A worker that dies fails the check that it was making, and another takes over the rest.
  void check_alone(std::deque<Check> checks) {
    Variables variables = own_variables();
    variables["FERREL_MPI"] = "no";
    variables["LD_PRELOAD"] += std::string(" ") + HeapCounter::library;
    while (!skips(checks)) supervise(own_command(), variables, checks);
  }

  void check_on_launched_ranks(std::deque<Check> checks) {
    Variables variables = own_variables();
    variables["FERREL_MPI"] = "yes";
    variables.insert(launcher_variables().begin(), launcher_variables().end());
    std::vector<std::string> command = own_command();
    command.insert(command.begin(), {variables["MPIEXEC"], "-n", std::to_string(launched_ranks)});
    if (!skips(checks)) supervise(command, variables, checks);
  }

  /// Whether there is nothing to do. Nothing else can be checked of a component that does not run.
  bool skips(std::deque<Check>& checks) {
    for (; !checks.empty() && report_.has_failed("runs"); checks.pop_front())
      report_.add(checks.front().name, not_run("it needs 'runs' to pass"));
    return checks.empty();
  }

  void add(const Check& check, const Finding& finding) {
    const bool is_moot = finding.verdict == Verdict::failed && check.compares && report_.has_failed("statics");
    report_.add(check.name, is_moot ? not_run("runs cannot be compared until 'statics' passes") : finding);
  }

 private:
  /// Takes at least one check off the front.
  void supervise(const std::vector<std::string>& command, Variables variables, std::deque<Check>& checks) {
    const WorkFolder folder;  // which goes even if the worker crashes
    variables["TMPDIR"] = folder.path();
    variables.emplace("OMP_WAIT_POLICY", "passive");
    variables[here_variable].clear();
    for (const Check& check : checks) variables[here_variable] += check.name + ",";

    constexpr std::size_t most_said = 1200;
    bool has_begun = false;
    std::string said;  // since the last finding; from the program's own error on, if it gave one
    const Ending ending = run_process(command, variables, patience_, [&](const std::string& line) {
      if (checks.empty() || report_.has_failed("runs")) return false;
      if (const std::optional<Finding> finding = Report::read(checks.front().name, line)) {
        add(checks.front(), *finding);
        checks.pop_front();
      } else if (line.ends_with(greeting)) {
        has_begun = true;
      } else {
        if (line.starts_with("error")) said.clear();
        if (line.starts_with("-----") && !said.empty()) said.resize(most_said, ' ');  // the launcher's own account
        if (said.size() < most_said && !line.starts_with("-----")) said += line.substr(0, most_said) + "\n";
        return false;
      }
      said.clear();
      return true;
    });
    if (skips(checks)) return;

    const Check check = checks.front();
    checks.pop_front();
    if (ending.status == 2 && said.starts_with("error: ") && !is_on_ranks(check))
      throw InputError(said.substr(7, said.find_last_not_of(" \n") - 6));
    if (!has_begun) {
      return add(check, not_run(fmt::format("{} {}. {} {}", command.front(), ending.how, said,
                                            is_on_ranks(check) ? "Mend that, name another launcher in MPIEXEC, or "
                                                                 "start this command under one."
                                                               : "")));
    }
    add(check, failed(fmt::format("the process {}. {} {} {}", ending.how, said,
                                  ending.is_late && !is_on_ranks(check) ? "" : check.if_crash,
                                  ending.is_late ? "If it is only slow, raise --time-limit."
                                                 : fmt::format("To debug it, set {}={}.", here_variable, check.name))));
  }

  Report& report_;
  std::chrono::seconds patience_;
};

void check_all(const Host& host, std::deque<Check> checks, std::chrono::seconds patience) {
  std::deque<Check> on_ranks;
  if (is_on_ranks(checks.back())) {
    on_ranks.push_back(checks.back());
    checks.pop_back();
  }
  const Communicator& ranks = program_ranks();
  Report report;
  Supervisor supervisor(report, patience);
  ranks.on_first([&] {
    fmt::print("Verifying {}\n", host.summary);
    std::fflush(stdout);
    supervisor.check_alone(checks);
  });
  if (ranks.size() == 1) {
    supervisor.check_on_launched_ranks(on_ranks);
  } else if (ranks.broadcast(supervisor.skips(on_ranks) ? "skip" : "") != "skip") {
    Trial trial(host);
    supervisor.add(on_ranks.front(), on_ranks.front().function(trial));
  }
  ranks.on_first([&] { report.conclude(host.type.type); });
}

/// Without a registry it uses the built-in types and those of plugins.
void verify(const Arguments& arguments, const Registry* own_registry, const Services& services) {
  CommandLine line("verify",
                   "Puts a type of component through restarts, ranks, threads, devices, precisions and its role's "
                   "contract,\nin a small experiment of its own.");
  line.positional("TYPE")
      .repeatable("set", "KEY=VALUE", "change a setting, as in TYPE.option=1; may be repeated")
      .option("in", "EXPERIMENT", "verify it in its place in this experiment, shrunk; TYPE may then be its name")
      .option("device", "NAME", "for all checks but those of other devices (default: cpu)")
      .option("only", "CHECKS", "make only these checks, as in restart,threads")
      .option("time-limit", "SECONDS", "for each check (default: 120)");
  if (!line.parse(arguments)) return;
  const std::chrono::seconds patience(line.count("time-limit", 120, 86400));
  const std::string subject = *line.text("TYPE");

  Setting experiment = line.has("in") ? load_experiment(*line.text("in")) : Setting::map();
  std::vector<std::string> assignments = line.all("set");
  const Plugins plugins = own_registry != nullptr ? Plugins{*own_registry} : take_plugins(experiment, assignments);
  if (!line.has("in")) experiment = bare_experiment(subject, plugins.registry);
  Host host = make_host(experiment, subject, assignments, plugins.registry, services);
  const auto origin = plugins.origins.find(host.type.type);
  const std::string plugin = origin != plugins.origins.end() ? origin->second.pinned : "";
  if (!plugin.empty()) host.summary += fmt::format(" It is from the plugin {}.", plugin);
  const bool is_python = plugin.ends_with(".py");
  host.device = Device::open(line.text("device").value_or("cpu"), 1)->name();

  if (const char* names = std::getenv(here_variable); names != nullptr && *names != '\0') {
    const std::deque<Check> checks = checks_for(host, is_python, names);
    return work_here(std::move(host), checks);
  }
  check_all(host, checks_for(host, is_python, line.text("only")), patience);
}

}  // namespace
}  // namespace detail::verify

int verify_program(const std::vector<std::string>& arguments, const Registry& registry, const Services& services) {
  return detail::exit_status_of([&] { detail::verify::verify(arguments, &registry, services); });
}

void detail::verify_command(const Arguments& arguments) { verify::verify(arguments, nullptr, builtin_services()); }

}  // namespace ferrel
