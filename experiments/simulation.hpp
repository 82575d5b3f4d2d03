#pragma once

#include <optional>
#include <string>
#include <vector>

#include "couplers/guest.hpp"
#include "couplers/model.hpp"
#include "experiments/command_line.hpp"
#include "experiments/how.hpp"
#include "experiments/run_controls.hpp"

namespace ferrel::detail {

/// An experiment with the command line applied, wired and ready to start.
struct Simulation {
  std::string name;
  How how;
  Model model;
  std::vector<std::string> warnings;
  RunControls controls;
  std::int64_t first_step = 0;  ///< At which this run took over.
  double checkpoint_seconds = 0;
  /// Null unless the command acts on `ranks`. Then `how.ranks` are those of this rank's group.
  std::shared_ptr<Groups> groups;
  std::optional<Lodging> lodging;  ///< On the ranks of a component's own, where the model is never started.

  int job_size() const { return groups ? groups->job_size() : how.ranks.size(); }
  /// Changes the precision before the start, unless the user has chosen one.
  void prefer(Precision precision);
  /// The experiment as it is to be saved: it runs again to the same bits.
  Setting pinned() const;
  /// Why the model does not fit the device's free memory, on some rank, if it does not. All ranks call it.
  std::optional<std::string> lack_of_memory() const;
};

/// Whether a command gives components the ranks that they ask for.
enum class OwnRanks { ignored, given };

/// Applies --set, --duration and the choice of device, and wires the model. `log` hears from the components, on rank 0;
/// `trace` hears hashes if the experiment asks for them.
/// Throws one InputError with every fault.
Simulation prepare(Setting experiment, const CommandLine& line, Log log, HashTrace trace = {},
                   OwnRanks own_ranks = OwnRanks::ignored);

/// As `prepare`, for a run that may be meant for a larger machine: no grid is refused for lack of memory.
Simulation prepare_check(Setting experiment, const CommandLine& line);

/// --output, or else runs/<name>.
std::filesystem::path run_folder_of(const CommandLine& line, const std::string& name);

/// "12.3 MB"
std::string in_bytes(std::size_t bytes);

}  // namespace ferrel::detail
