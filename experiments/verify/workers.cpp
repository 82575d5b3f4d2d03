#include "experiments/verify/workers.hpp"

#include <fmt/core.h>

#include <cstdio>

#include "experiments/how.hpp"
#include "experiments/verify/heap_counter.hpp"

namespace ferrel::detail::verify {
namespace {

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
                                   {"OMPI_MCA_btl_vader_single_copy_mechanism", "none"}};
  return variables;
}

bool is_on_ranks(const Check& check) { return check.name == ranks_check().name; }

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

/// Starts workers, and reports what they find or what becomes of them.
class Supervisor {
 public:
  Supervisor(Report& report, std::chrono::seconds patience) : report_(report), patience_(patience) {}

  /// A worker that dies fails the check that it was making, and another takes over the rest.
  void check_alone(std::deque<Check> checks) {
    Variables variables = own_variables();
    variables["FERREL_MPI"] = "no";
    if (!HeapCounter::is_sanitized()) variables["LD_PRELOAD"] += std::string(" ") + HeapCounter::library;
    while (!skips(checks)) supervise(own_command(), variables, checks);
  }

  void check_on_launched_ranks(std::deque<Check> checks, const std::string& launcher) {
    Variables variables = own_variables();
    variables["FERREL_MPI"] = "yes";
    variables.insert(launcher_variables().begin(), launcher_variables().end());
    if (HeapCounter::is_sanitized()) variables["LSAN_OPTIONS"] = "detect_leaks=0";  // Open MPI leaks
    variables.emplace("MPIEXEC", launcher);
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

}  // namespace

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

void check_all(const Host& host, std::deque<Check> checks, std::chrono::seconds patience, const std::string& launcher) {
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
    supervisor.check_on_launched_ranks(on_ranks, launcher);
  } else if (ranks.broadcast(supervisor.skips(on_ranks) ? "skip" : "") != "skip") {
    Trial trial(host);
    supervisor.add(on_ranks.front(), on_ranks.front().function(trial));
  }
  ranks.on_first([&] { report.conclude(host.type.type); });
}

}  // namespace ferrel::detail::verify
