#include "experiments/how.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <cstdlib>
#include <optional>
#include <set>

#include "experiments/how_keys.hpp"
#include "experiments/kernel_report.hpp"
#include "experiments/overrides.hpp"
#include "framework/device/device.hpp"
#include "framework/device/tuning.hpp"
#include "framework/error.hpp"
#include "framework/parallel/message_path.hpp"

namespace ferrel::detail {
namespace {

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr || *value == '\0' ? std::nullopt : std::optional<std::string>(value);
}

/// The folder above this code's lib/ or bin/. The loader's name for the file may be relative, so it is read at once.
const std::filesystem::path tree = [] {
  Dl_info code{};
  dladdr(&tree, &code);
  std::error_code ignored;
  return std::filesystem::canonical(code.dli_fname, ignored).parent_path().parent_path();
}();

}  // namespace

const Communicator& program_ranks() {
  static const Communicator ranks = Communicator::world();
  return ranks;
}

void print_warnings(const std::vector<std::string>& warnings, const Communicator& ranks) {
  if (ranks.rank() > 0) return;
  for (const std::string& warning : warnings) fmt::print(stderr, "warning: {}\n", warning);
}

void require_one_rank(const std::string& command) {
  if (program_ranks().size() == 1) return;
  throw InputError(fmt::format("{} works on one rank, and was started on {}. Start it without mpirun.", command,
                               program_ranks().size()));
}

std::string gpu_messages_text() {
  const MessagePath path = message_path();
  return fmt::format("{} ({})", path.direct ? "straight from GPU memory" : "staged in pinned host memory", path.reason);
}

std::string How::ranks_text() const {
  if (placement.seats.size() <= 1) return "";
  std::set<std::string> nodes;
  for (const Seat& seat : placement.seats) nodes.insert(seat.node);
  const std::string on_host = device->kind() == DeviceKind::cpu ? "straight from host memory" : "staged in host memory";
  return fmt::format("{} ranks on {} node{} with {}; messages go {}.", placement.seats.size(), nodes.size(),
                     nodes.size() == 1 ? "" : "s", mpi_library(),
                     device->kind() == DeviceKind::cuda ? gpu_messages_text() : on_host);
}

How choose_how(const CommandLine& line, Setting* experiment) {
  Setting chosen;
  for (const auto& [key, variable] :
       {std::pair{"device", "FERREL_DEVICE"}, {"precision", "FERREL_PRECISION"}, {"threads", "FERREL_THREADS"}}) {
    const Setting* in_file = experiment == nullptr ? nullptr : experiment->find(key);
    if (in_file != nullptr) chosen.set(key, *in_file);
    const bool from_flag = in_file != nullptr && is_override(*in_file);
    if (const auto value = environment(variable); value && !from_flag)
      chosen.set(key, Setting::scalar(*value, variable));
    if (const auto value = line.text(key)) chosen.set(key, Setting::scalar(*value, std::string("--") + key));
    if (experiment != nullptr) experiment->erase(key);
  }

  const bool has_given_precision = chosen.find("precision") != nullptr;
  Faults faults;
  Options options("the run", chosen, faults);
  const auto [device, precision, threads] = read_how_keys(options);
  try {
    process_tuning();
  } catch (const InputError& error) {
    faults.add("", error.what());
  }
  How how{nullptr, precision == "f32" ? Precision::f32 : Precision::f64, program_ranks(), has_given_precision};
  how.ranks.together([&] { faults.throw_if_any(); });
  try {
    how.placement = place(how.ranks, device, threads);
  } catch (const InputError& error) {
    faults.add(options.where("device"), error.what());
    faults.throw_if_any();
  }
  how.device = how.placement.device;
  if (how.ranks.rank() == 0) keep_for_kernel_report(how.device);
  if (!how.placement.warning.empty()) how.warnings.push_back(how.placement.warning);

  require_agreement(how.ranks, "precision", has_given_precision ? precision : "none given",
                    "Give them all the same --precision.");
  bool direct = false;
  how.ranks.together([&] { direct = message_path().direct && how.device->kind() == DeviceKind::cuda; });
  require_agreement(how.ranks, "path for messages", direct ? "direct" : "staged",
                    "Set FERREL_CUDA_AWARE_MPI for them all.");
  return how;
}

std::filesystem::path data_folder() {
  if (const auto chosen = environment("FERREL_DATA")) return *chosen;
  std::error_code missing;
  if (auto installed = std::filesystem::canonical(tree / "share/ferrel/data", missing); !missing) return installed;
  return environment("XDG_DATA_HOME").value_or(environment("HOME").value_or("") + "/.local/share") + "/ferrel";
}

}  // namespace ferrel::detail
