#include "experiments/verify.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <sstream>

#include "experiments/exit_status.hpp"
#include "experiments/how.hpp"
#include "experiments/plugins.hpp"
#include "experiments/shipped.hpp"
#include "experiments/verify/workers.hpp"

namespace ferrel::detail::verify {
namespace {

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
  check_all(host, checks_for(host, is_python, line.text("only")), patience, FERREL_MPIEXEC);
}

}  // namespace
}  // namespace ferrel::detail::verify

namespace ferrel {

int verify_program(const std::vector<std::string>& arguments, const Registry& registry, const Services& services) {
  return detail::exit_status_of([&] { detail::verify::verify(arguments, &registry, services); });
}

void detail::verify_command(const Arguments& arguments) { verify::verify(arguments, nullptr, builtin_services()); }

}  // namespace ferrel
