#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <exception>
#include <utility>

#include "couplers/branch.hpp"
#include "experiments/commands.hpp"
#include "experiments/earlier_run.hpp"
#include "experiments/hash_log.hpp"
#include "experiments/progress.hpp"
#include "experiments/report/files.hpp"
#include "experiments/report/wiring_json.hpp"
#include "experiments/run_experiment.hpp"
#include "experiments/run_member.hpp"
#include "experiments/run_record.hpp"
#include "experiments/shipped.hpp"
#include "experiments/summary.hpp"
#include "experiments/sweep/sweep.hpp"
#include "framework/device/tuning.hpp"
#include "io/checkpoint/checkpoint_folder.hpp"
#include "io/output/intervals.hpp"

namespace ferrel::detail {
namespace {

namespace fs = std::filesystem;
using Request = Interruptions::Request;

/// `ferrel run`, from the command line to the summary.
class Run {
 public:
  Run(const Setting& experiment, const CommandLine& line, std::shared_ptr<Interruptions> interruptions, bool is_member)
      : line_(line),
        is_member_(is_member),
        interruptions_(std::move(interruptions)),
        simulation_(prepare(experiment, line, log(), hashes_.trace(), OwnRanks::given)),
        folder_(run_folder_of(line, simulation_.name)) {
    ranks_ = simulation_.how.ranks;
  }

  void go() {
    Groups& groups = *simulation_.groups;
    if (simulation_.lodging)
      return serve(groups, *simulation_.lodging, [] { return static_cast<int>(Interruptions::take_signal()); });
    try {
      lead();
    } catch (const std::exception&) {
      groups.dismiss(/*has_failed=*/true);
      throw;
    }
    groups.dismiss(/*has_failed=*/false);
  }

  const fs::path& folder() const { return folder_; }
  bool is_out_of_time() const { return ending_ == Request::wall_limit; }

 private:
  /// On the model's ranks.
  void lead() {
    if (const auto file = line_.text("restart")) open_restart(*file);
    require_memory();
    if (line_.has("overwrite")) spare_initial_file();
    const bool resumes = line_.has("resume");
    using enum RunRecord::Earlier;
    record_.emplace(folder_, resumes ? keep : line_.has("overwrite") ? overwrite : refuse, ranks_);
    try {
      if (resumes) find_where_to_resume();
      if (resumes && is_done()) return say(fmt::format("The run in {} has already reached its end.", folder_.string()));
      if (line_.has("restart")) record_->note_origin(source_->name());
      record_->mark_unsaved(!continues_);
      start();
      step_to_the_end();
    } catch (const InputError& error) {
      record_->log(fmt::format("error: {}", error.what()));
      if (!has_stepped_ && !resumes) record_->discard();
      throw;
    } catch (const std::exception& error) {
      record_->log(fmt::format("error: {}", error.what()));
      throw;
    }
  }

  Log log() {
    return {[this](const std::string& text) { say(text); }};
  }

  void say(const std::string& text) {
    if (ranks_.rank() != 0) return;
    fmt::print("{}\n", text);
    std::fflush(stdout);
    if (record_) record_->log(text);
  }

  void require_memory() const {
    if (const auto lack = simulation_.lack_of_memory()) throw InputError(*lack);
  }

  void spare_initial_file() const {
    const std::string file = text_at(simulation_.model.resolved(), {"initial", "file"});
    ranks_.on_first([&] {
      if (file.empty() || !is_checkpoint_of(file, folder_)) return;
      throw InputError(fmt::format(
          "--overwrite would remove {}, which is the initial state. Choose a new folder with --output.", file));
    });
  }

  /// Whatever is wrong with the file shows before an earlier run is overwritten.
  void open_restart(const fs::path& file) {
    ranks_.on_first([&] {
      if (!is_checkpoint_of(file, folder_)) return;
      throw InputError(
          fmt::format("{} belongs to the run in {}. Go on with that run by --resume in place of --restart, "
                      "or branch into a new folder with --output.",
                      file.string(), folder_.string()));
    });
    take(std::make_unique<Checkpoint>(file, ranks_));
    if (line_.has("overwrite")) source_->verify();
  }

  void take(std::unique_ptr<Checkpoint> checkpoint) {
    source_ = std::move(checkpoint);
    last_checkpoint_ = source_->name();
    simulation_.prefer(source_->moment().precision);
    branch_ = simulation_.model.differences_from(*source_);
  }

  /// It changes nothing until all is known to fit.
  void find_where_to_resume() {
    earlier_ = EarlierRun(*record_);
    if (auto newest = CheckpointFolder(record_->checkpoints(), ranks_).newest(log())) {
      take(std::move(newest));
      std::ranges::copy(earlier_.control_differences(simulation_.pinned()), std::back_inserter(branch_.differences));
      earlier_.require_repeated(source_->moment().experiment, simulation_.model, line_.all("set"), branch_.differences);
      require_memory();
      continues_ = is_saved_ = true;
      return;
    }
    if (const std::string origin = record_->origin(); !origin.empty()) {
      take(std::make_unique<Checkpoint>(origin, ranks_));
      source_->verify();
      require_memory();
    }
    earlier_.require_same(simulation_.model, simulation_.pinned());
    record_->begin_again();
    if (!is_member_)
      say(fmt::format("{} has no checkpoint yet, so the run starts from its beginning.", folder_.string()));
  }

  /// Whether the folder holds the whole of this very run, whose summary a run of no steps should not replace.
  bool is_done() const {
    if (!continues_ || !branch_.differences.empty() || source_->moment().steps != simulation_.model.total_steps())
      return false;
    return !record_->read("summary.json").empty();
  }

  void start() {
    Model& model = simulation_.model;
    if (source_ && (!continues_ || !branch_.differences.empty()) &&
        source_->moment().elapsed == model.total_steps() * model.clock().step()) {
      simulation_.warnings.push_back(
          fmt::format("{} stands at the end of the run, so no step is taken. The duration counts from the experiment's "
                      "start; give a longer --duration.",
                      source_->name()));
    }
    for (const std::string& warning : simulation_.warnings) {
      if (ranks_.rank() == 0) fmt::print(stderr, "warning: {}\n", warning);
      record_->log("warning: " + warning);
    }
    say(heading(simulation_));
    record_->log("tuning: " + to_string(process_tuning()));
    record_->log("wiring\n" + wiring_text(model.wiring()));
    if (source_) {
      say(restart_text(simulation_, *source_, branch_));
      ranks_.on_first([&] { HashLog::cut(folder_, source_->moment().steps); });
    }
    if (simulation_.controls.trace_hashes) ranks_.on_first([&] { hashes_.open(folder_); });

    // A run that cannot go on keeps its record. A new one needs its record first, since that names its files.
    if (!continues_) earlier_.replace(*record_, simulation_.pinned(), line_.all("set"));
    if (source_) {
      model.resume(simulation_.how.device, *source_);
    } else {
      model.start(simulation_.how.device);
    }
    if (continues_) earlier_.replace(*record_, simulation_.pinned(), line_.all("set"));
    record_->remove("summary.json");
    record_->write(wiring_file, wiring_json(model.wiring(), model.box() != nullptr));
    simulation_.first_step = model.clock().steps();
    if (std::exchange(source_, nullptr)) save();  // a branch's origin may be pruned at any time
    simulation_.checkpoint_seconds = 0;
  }

  bool is_checkpoint_due() const {
    const Clock& clock = simulation_.model.clock();
    const std::optional<Period>& every = simulation_.controls.checkpoint_every;
    return every && Intervals(clock, *every).around(clock.elapsed() - clock.step()).end <= clock.elapsed();
  }

  void save() {
    if (is_saved_ || !simulation_.controls.writes_checkpoints) return;
    Model& model = simulation_.model;
    model.device().synchronize();
    const auto begin = std::chrono::steady_clock::now();
    const Snapshot snapshot = model.snapshot();
    ranks_.on_first([&] { hashes_.flush(); });
    last_checkpoint_ = CheckpointFolder(record_->checkpoints(), ranks_)
                           .save(snapshot, provenance_of(simulation_), simulation_.controls.checkpoints_kept);
    record_->mark_unsaved(false);
    is_saved_ = true;
    simulation_.checkpoint_seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - begin).count();
    record_->log("wrote " + last_checkpoint_);
  }

  /// Returns what ended the steps.
  Request take_steps(Progress& progress) {
    Model& model = simulation_.model;
    while (!model.finished()) {
      model.step();
      has_stepped_ = true;
      is_saved_ = false;
      progress.update(model.clock(), model.box() != nullptr);
      if (is_checkpoint_due() && !model.finished()) save();
      const auto heard = static_cast<Request>(simulation_.groups->take_request());
      const Request request = interruptions_->poll(ranks_, simulation_.controls.wall_limit, heard);
      if (request == Request::checkpoint) {
        save();
        say(is_saved_ ? "Checkpoint on request: " + last_checkpoint_ : "The experiment says 'checkpoint: none'.");
      } else if (request != Request::none && !model.finished()) {
        return request;
      }
    }
    return Request::none;
  }

  /// Output and summary matter more than the last checkpoint, so its error waits for them.
  std::exception_ptr try_to_save() {
    try {
      save();
    } catch (const RunError&) {
      return std::current_exception();
    }
    return nullptr;
  }

  void step_to_the_end() {
    Model& model = simulation_.model;
    try {
      std::optional<Progress> progress(std::in_place, model.total_steps(), *record_, simulation_.first_step,
                                       ranks_.rank() == 0);
      ending_ = take_steps(*progress);
      const std::exception_ptr unsaved = try_to_save();
      model.finish();
      const double wall_seconds = progress->wall_seconds();
      progress.reset();
      if (model.finished() || (is_out_of_time() && !unsaved)) sum_up(wall_seconds);
      if (unsaved) std::rethrow_exception(unsaved);
    } catch (const RunError& error) {
      if (last_checkpoint_.empty()) throw;
      throw RunError(fmt::format("{}\n  Last good checkpoint: {}", error.what(), last_checkpoint_));
    }

    const std::string place = fmt::format("at {}. The output so far is in {}{}.", to_string(model.clock().date()),
                                          folder_.string(), is_saved_ ? "; add --resume to go on" : "");
    if (ending_ == Request::stop) throw RunError("stopped on request " + place);
    say(is_out_of_time() ? "Stopped for wall_limit " + place : "The results are in " + folder_.string());
  }

  void sum_up(double wall_seconds) {
    record_->mark_unsaved(false);
    record_->write("summary.json", summary_json(simulation_, wall_seconds));
    say(timing_text(simulation_, wall_seconds));
    if (const fs::path segments = folder_ / "segments"; fs::exists(segments))
      say(fmt::format("{} holds records of a stream that the run no longer has, and so has not joined.",
                      segments.string()));
  }

  const CommandLine& line_;
  const bool is_member_;  // of a sweep
  const std::shared_ptr<Interruptions> interruptions_;
  Communicator ranks_;
  HashLog hashes_;
  std::optional<RunRecord> record_;  // which outlives the model, and so holds the folder while its streams close
  Simulation simulation_;
  fs::path folder_;
  std::unique_ptr<Checkpoint> source_;
  EarlierRun earlier_;
  BranchReport branch_;
  std::string last_checkpoint_;
  Request ending_ = Request::none;
  bool continues_ = false;  // from a checkpoint of the same folder
  bool is_saved_ = false;   // whether the folder has a checkpoint of the present state
  bool has_stepped_ = false;
};

/// A failed run joins its output as it goes out of scope, which takes rank 0 a while. Held by its error, it does so
/// once the ranks have agreed that all have failed, and none will abort the job for waiting.
class FailedRun : public RunError {
 public:
  FailedRun(const RunError& error, std::shared_ptr<Run> run) : RunError(error), run_(std::move(run)) {}

 private:
  std::shared_ptr<Run> run_;
};

/// Whether it stopped for its `wall_limit`.
bool carry_out(const std::shared_ptr<Run>& run) {
  try {
    run->go();
  } catch (const RunError& error) {
    throw FailedRun(error, run);
  }
  return run->is_out_of_time();
}

}  // namespace

bool is_checkpoint_of(const fs::path& file, const fs::path& folder) {
  std::error_code missing;
  return fs::equivalent(fs::weakly_canonical(file, missing).parent_path(), folder / "checkpoints", missing);
}

bool run_member(const Setting& experiment, const CommandLine& line, std::shared_ptr<Interruptions> interruptions) {
  return carry_out(std::make_shared<Run>(experiment, line, std::move(interruptions), /*is_member=*/true));
}

void run_command(const Arguments& arguments) { run_experiment(arguments, nullptr); }

fs::path run_experiment(const Arguments& arguments, const Setting* given) {
  CommandLine line("run", "Runs an experiment: a YAML file, or one that `ferrel info` lists.");
  line.positional("EXPERIMENT")
      .option("duration", "TIME", "how long to simulate from the experiment's start, such as 10d or 1year")
      .option("output", "FOLDER", "where to write (default: runs/<name>)")
      .flag("overwrite", "replace an earlier run in that folder")
      .flag("resume", "go on from the newest good checkpoint in that folder")
      .option("restart", "FILE", "begin a new run from a checkpoint")
      .repeatable("sweep", "KEY=a,b,c", "run once for each value, in FOLDER/KEY=VALUE; may be repeated")
      .how();
  const CommandLine blank = line;
  if (!line.parse(arguments)) return {};
  if (line.has("resume") && (line.has("restart") || line.has("overwrite"))) {
    throw InputError(
        fmt::format("--resume goes on with the run in a folder, and --{} begins a new one. Give one of the two.",
                    line.has("restart") ? "restart" : "overwrite"));
  }
  const Setting experiment = given != nullptr ? *given : load_experiment(*line.text("EXPERIMENT"));
  if (line.has("sweep")) {
    run_sweep(experiment, blank, arguments);
    return {};
  }
  const auto run = std::make_shared<Run>(experiment, line, std::make_shared<Interruptions>(), /*is_member=*/false);
  carry_out(run);
  return run->folder();
}

}  // namespace ferrel::detail
