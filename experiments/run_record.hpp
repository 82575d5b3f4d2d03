#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "framework/parallel/communicator.hpp"

namespace spdlog {
class logger;
}

namespace ferrel::detail {

/// A stream writes NAME.nc or, when it is split, NAME_DATE.nc.
bool is_written_by(const std::filesystem::path& file, const std::string& stream);

/// The folder of one run, which no other run can take while this object lives. Rank 0 does the work, and all ranks
/// learn of its errors.
class RunRecord {
 public:
  /// What to do if the folder holds an earlier run. Files that are not a run's always stay.
  enum class Earlier { refuse, overwrite, keep };

  /// The file that lists the keys which --set has given the run.
  static constexpr std::string_view set_keys_name = "set_keys.txt";

  /// The folder must be new, empty or a run's. Throws InputError.
  RunRecord(std::filesystem::path path, Earlier earlier, Communicator ranks);

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path checkpoints() const { return path_ / "checkpoints"; }

  /// To ferrel.log alone. One rank may call it without the others.
  void log(std::string_view line);
  /// The file appears whole or not at all. Throws RunError.
  void write(std::string_view name, std::string_view content) const;
  /// Empty if there is no such file.
  std::string read(std::string_view name) const;
  void remove(std::string_view name) const;

  /// A branch keeps the name of the checkpoint from which it began.
  static bool holds_branch(const std::filesystem::path& folder);
  void note_origin(const std::filesystem::path& checkpoint) const;
  /// Empty if the run is no branch.
  std::string origin() const;

  /// A run is unsaved until it has a checkpoint or has finished, and only until then may it be begun again.
  void mark_unsaved(bool is_unsaved) const;
  /// Clears what an unsaved run has left. Throws InputError if the folder holds the results of any other.
  void begin_again() const;
  /// Removes what a run that never started has written, so that it can be tried again. It needs no other rank.
  void discard();

 private:
  void open(Earlier earlier);
  void lock(bool may_exist);
  std::vector<std::filesystem::path> results() const;
  void remove_results() const;

  std::filesystem::path path_;
  Communicator ranks_;
  bool is_reused_ = false;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> lock_{nullptr, std::fclose};
  std::shared_ptr<spdlog::logger> log_;
};

}  // namespace ferrel::detail
