#include "io/checkpoint/checkpoint_folder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <sstream>

#include "io/checkpoint/disk.hpp"
#include "io/checkpoint/errors.hpp"
#include "io/file_stamp.hpp"

namespace ferrel::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view extension = ".h5";

/// What follows `<date>.h5` in a name that starts so.
std::optional<std::string> ending_of(const fs::path& file) {
  const std::string name = file.filename().string();
  const std::size_t end = name.find(extension);
  if (end == std::string::npos || !is_file_stamp(name.substr(0, end))) return std::nullopt;
  return name.substr(end + extension.size());
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::error_code error;
  const fs::directory_iterator entries(folder, error);
  if (error && error != std::errc::no_such_file_or_directory) {
    throw InputError(fmt::format("cannot list the checkpoints in {}: {}.", folder.string(), error.message()));
  }
  std::vector<fs::path> paths;
  for (const fs::directory_entry& entry : entries) {
    if (!entry.is_directory(error)) paths.push_back(entry.path());
  }
  return paths;
}

/// Those of a writer that was killed, with the lock files that MPI-IO names after them.
void remove_unfinished(const fs::path& folder) {
  for (const fs::path& file : entries_of(folder)) {
    if (ending_of(file).value_or("").starts_with(unfinished_ending)) fs::remove(file);
  }
}

/// The file's new name; empty if the folder cannot be changed.
std::string set_aside(const fs::path& file, const Communicator& ranks) {
  std::string aside;
  ranks.on_first([&] {
    std::error_code error;
    aside = file.string() + ".damaged";
    for (int count = 2; fs::exists(aside, error); ++count) aside = fmt::format("{}.damaged{}", file.string(), count);
    fs::rename(file, aside, error);
    if (error) aside.clear();
  });
  return fs::path(ranks.broadcast(aside)).filename().string();
}

}  // namespace

CheckpointFolder::CheckpointFolder(fs::path folder, Communicator ranks)
    : folder_(std::move(folder)), ranks_(std::move(ranks)) {}

std::vector<fs::path> CheckpointFolder::files() const {
  std::string listing;
  ranks_.on_first([&] {
    for (const fs::path& file : entries_of(folder_)) {
      if (ending_of(file) == "") listing += file.filename().string() + "\n";
    }
  });
  std::vector<fs::path> found;
  std::istringstream names(ranks_.broadcast(listing));
  for (std::string name; std::getline(names, name);) found.push_back(folder_ / name);
  std::ranges::sort(found, [](const fs::path& a, const fs::path& b) {
    return is_earlier_stamp(b.stem().string(), a.stem().string());
  });
  return found;
}

fs::path CheckpointFolder::save(const Snapshot& snapshot, const Provenance& provenance, int keep) const {
  fs::path file = folder_ / file_stamp(snapshot.moment.date).append(extension);
  ranks_.on_first([&] {
    try {
      if (fs::create_directories(folder_)) sync(folder_ / "..");
      remove_unfinished(folder_);
    } catch (const std::exception& error) {
      throw_unwritten(file, error);
    }
  });
  write_checkpoint(file, snapshot, provenance);
  if (keep > 0) prune(file, keep);
  return file;
}

void CheckpointFolder::prune(const fs::path& saved, int keep) const {
  std::vector<fs::path> candidates = files();
  candidates.erase(candidates.begin(), std::ranges::find(candidates, saved));
  if (std::ssize(candidates) <= keep) return;
  int kept = 0;
  for (const fs::path& file : candidates) {
    try {
      const Checkpoint checkpoint(file, ranks_);
      if (kept < keep) {
        checkpoint.verify();
        ++kept;
        continue;
      }
    } catch (const DamagedCheckpoint& error) {
      set_aside(file, ranks_);
      if (file == saved) throw RunError(fmt::format("A new checkpoint did not read back. {}", error.what()));
      continue;
    } catch (const InputError&) {
      continue;  // what we cannot read may be good, so it is neither counted nor deleted
    }
    ranks_.on_first([&] {
      std::error_code ignored;  // a checkpoint too many is no reason to end a run
      fs::remove(file, ignored);
    });
  }
}

std::unique_ptr<Checkpoint> CheckpointFolder::newest(const Log& log) const {
  const std::vector<fs::path> candidates = files();
  std::vector<std::string> faults;  // of the first candidates
  for (const fs::path& file : candidates) {
    try {
      auto checkpoint = std::make_unique<Checkpoint>(file, ranks_);
      checkpoint->verify();
      for (std::size_t i = 0; i < faults.size(); ++i) {
        const std::string aside = set_aside(candidates[i], ranks_);
        log.say(fmt::format("Skipping a checkpoint: {}{}", faults[i],
                            aside.empty() ? "" : fmt::format(" It is set aside as {}.", aside)));
      }
      return checkpoint;
    } catch (const DamagedCheckpoint& error) {
      faults.push_back(error.fault());
    }
  }
  if (faults.empty()) return nullptr;
  std::string message = fmt::format("no checkpoint in {} is good.", folder_.string());
  for (const std::string& fault : faults) message += "\n  " + fault;
  throw InputError(message + "\nRestore one from a copy, or start the run again.");
}

void CheckpointFolder::clear() const {
  const std::vector<fs::path> finished = files();
  ranks_.on_first([&] {
    remove_unfinished(folder_);
    // The newest goes last, so that a job killed here does not leave an old state to resume from.
    std::for_each(finished.rbegin(), finished.rend(), [](const fs::path& file) { fs::remove(file); });
    if (fs::is_directory(fs::symlink_status(folder_)) && fs::is_empty(folder_)) fs::remove(folder_);
  });
}

}  // namespace ferrel::detail
