#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "framework/component/services.hpp"
#include "io/checkpoint/checkpoint.hpp"

namespace ferrel::detail {

/// A run's checkpoints, each named `<date>.h5`. Files of other names are never touched, and a damaged checkpoint is
/// set aside as `<date>.h5.damaged`, never deleted. All ranks call every method.
class CheckpointFolder {
 public:
  CheckpointFolder(std::filesystem::path folder, Communicator ranks);

  /// Writes a checkpoint, and then deletes those older than the last `keep` good ones. A `keep` of 0 keeps all.
  std::filesystem::path save(const Snapshot& snapshot, const Provenance& provenance, int keep) const;

  /// The newest checkpoint that verifies; null if there are none at all. It sets aside damaged newer ones, and says so.
  /// Throws InputError, and changes nothing, if all are damaged or it meets one that is unreadable or of a newer
  /// format.
  std::unique_ptr<Checkpoint> newest(const Log& log) const;

  /// Good or not, the newest first.
  std::vector<std::filesystem::path> files() const;

  /// Deletes the checkpoints, finished or not, and the folder if nothing else is in it.
  void clear() const;

 private:
  void prune(const std::filesystem::path& saved, int keep) const;

  std::filesystem::path folder_;
  Communicator ranks_;
};

}  // namespace ferrel::detail
