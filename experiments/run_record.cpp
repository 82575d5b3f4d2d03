#include "experiments/run_record.hpp"

#include <fmt/core.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/basic_file_sink.h>
#include <sys/file.h>

#include <algorithm>
#include <cerrno>
#include <fstream>

#include "experiments/hash_log.hpp"
#include "experiments/report/files.hpp"
#include "framework/error.hpp"
#include "io/checkpoint/checkpoint_folder.hpp"
#include "io/experiment_file.hpp"
#include "io/whole_file.hpp"

namespace ferrel::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view log_name = "ferrel.log";
constexpr std::string_view origin_name = "origin.txt";
constexpr std::string_view unsaved_name = "unsaved";

bool is_member_of_sweep(const fs::path& folder) {
  std::error_code ignored;
  return folder.filename().string().find('=') != std::string::npos && fs::exists(folder / log_name, ignored);
}

std::vector<std::string> stream_names(const fs::path& experiment_file) {
  std::vector<std::string> names;
  if (!fs::exists(experiment_file)) return names;
  const Setting experiment = read_experiment_file(experiment_file);
  if (const Setting* output = experiment.find("output")) {
    for (const Setting& stream : output->items) {
      if (const Setting* name = stream.find("name")) names.push_back(name->text);
    }
  }
  return names;
}

}  // namespace

bool is_written_by(const fs::path& file, const std::string& stream) {
  const std::string stem = file.stem().string();
  if (file.extension() != ".nc") return false;
  const bool is_dated = stem.starts_with(stream + "_") && std::ranges::count(stem.substr(stream.size()), '-') >= 2 &&
                        stem.find_first_not_of("0123456789-_T.", stream.size()) == std::string::npos;
  return stem == stream || is_dated;
}

RunRecord::RunRecord(fs::path path, Earlier earlier, Communicator ranks)
    : path_(std::move(path)), ranks_(std::move(ranks)) {
  ranks_.on_first([&] { open(earlier); });
}

void RunRecord::open(Earlier earlier) {
  try {
    fs::create_directories(path_);
    if (!fs::is_empty(path_) && !fs::exists(path_ / log_name)) {
      if (std::ranges::any_of(fs::directory_iterator(path_), is_member_of_sweep)) {
        throw InputError(fmt::format(
            "{} is a sweep, and not a run. Repeat its --sweep, or choose a new folder with --output.", path_.string()));
      }
      throw InputError(
          fmt::format("{} holds files that are not a run. Choose a new folder with --output.", path_.string()));
    }
    is_reused_ = fs::exists(path_ / log_name);
    lock(earlier != Earlier::refuse);
    if (earlier == Earlier::overwrite) {
      remove_results();
      fs::remove(path_ / origin_name);
    }
  } catch (const fs::filesystem_error& error) {
    throw InputError(fmt::format("cannot use {} as the run folder: {}.", path_.string(), error.code().message()));
  }
  log_ =
      std::make_shared<spdlog::logger>("run", std::make_shared<spdlog::sinks::basic_file_sink_st>(
                                                  (path_ / log_name).string(), /*truncate=*/earlier != Earlier::keep));
  log_->set_pattern("%Y-%m-%d %H:%M:%S  %v");
  log_->flush_on(spdlog::level::info);
}

void RunRecord::lock(bool may_exist) {
  lock_.reset(std::fopen((path_ / log_name).c_str(), may_exist ? "a" : "wx"));
  if (!lock_ && errno == EEXIST) {
    throw InputError(
        fmt::format("{} holds another run. Choose a new folder with --output, go on with --resume, or add --overwrite.",
                    path_.string()));
  }
  if (!lock_) throw fs::filesystem_error("open", std::error_code(errno, std::generic_category()));
  // Some cluster file systems have no locks, which is no reason to refuse them.
  if (flock(fileno(lock_.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw InputError(fmt::format("a run is still writing to {}. Choose a new folder with --output.", path_.string()));
  }
}

std::vector<fs::path> RunRecord::results() const {
  std::vector<fs::path> found;
  if (fs::exists(path_ / "summary.json")) found.push_back(path_ / "summary.json");
  for (const std::string& stream : stream_names(path_ / "experiment.yaml")) {
    for (const fs::path& file : fs::directory_iterator(path_)) {
      if (is_written_by(file, stream)) found.push_back(file);
    }
  }
  return found;
}

/// Checkpoints go first, so that a kill halfway leaves nothing to resume with part of its output.
void RunRecord::remove_results() const {
  const std::vector<fs::path> files = results();
  CheckpointFolder(checkpoints(), {}).clear();
  for (const fs::path& file : files) fs::remove(file);
  fs::remove_all(path_ / "segments");
  for (const std::string_view name : {std::string_view(HashLog::name), wiring_file, report_file, comparison_file})
    fs::remove(path_ / name);
}

void RunRecord::begin_again() const {
  ranks_.on_first([&] {
    if (const std::vector<fs::path> found = results(); !found.empty() && !fs::exists(path_ / unsaved_name)) {
      throw InputError(
          fmt::format("{} has no checkpoint to resume from, and a new start would replace {}. Choose a new "
                      "folder with --output, or give --overwrite in place of --resume.",
                      path_.string(), found.front().filename().string()));
    }
    remove_results();
  });
}

void RunRecord::log(std::string_view line) {
  if (log_) log_->log(spdlog::level::info, spdlog::string_view_t(line));
}

void RunRecord::write(std::string_view name, std::string_view content) const {
  ranks_.on_first([&] {
    try {
      write_whole_file(path_ / name, content);
    } catch (const std::system_error& error) {
      throw RunError(fmt::format("cannot write {}: {}.", (path_ / name).string(), error.code().message()));
    }
  });
}

std::string RunRecord::read(std::string_view name) const {
  std::string text;
  if (ranks_.rank() == 0) std::getline(std::ifstream(path_ / name), text, '\0');
  return ranks_.broadcast(text);
}

void RunRecord::remove(std::string_view name) const {
  ranks_.on_first([&] { fs::remove(path_ / name); });
}

bool RunRecord::holds_branch(const fs::path& folder) { return fs::exists(folder / origin_name); }

void RunRecord::note_origin(const fs::path& checkpoint) const { write(origin_name, fs::absolute(checkpoint).string()); }

std::string RunRecord::origin() const { return read(origin_name); }

void RunRecord::mark_unsaved(bool is_unsaved) const { is_unsaved ? write(unsaved_name, "") : remove(unsaved_name); }

void RunRecord::discard() {
  if (ranks_.rank() != 0) return;
  remove_results();
  for (const std::string_view name : {origin_name, unsaved_name}) fs::remove(path_ / name);
  if (is_reused_) return;
  std::error_code ignored;
  for (const fs::path& file : {path_ / "experiment.yaml", path_ / set_keys_name, path_ / log_name, path_})
    fs::remove(file, ignored);
}

}  // namespace ferrel::detail
