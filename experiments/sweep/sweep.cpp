#include "experiments/sweep/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/erase.hpp>
#include <cstdio>
#include <set>
#include <sstream>

#include "couplers/branch.hpp"
#include "experiments/earlier_run.hpp"
#include "experiments/exit_status.hpp"
#include "experiments/run_member.hpp"
#include "experiments/summary.hpp"
#include "experiments/sweep/members.hpp"
#include "framework/settings/units.hpp"
#include "io/experiment_file.hpp"

namespace ferrel::detail {
namespace {

namespace fs = std::filesystem;

CommandLine parsed(CommandLine blank, const Arguments& arguments) {
  blank.parse(arguments);
  return blank;
}

/// Whether a planet's first state has no noise in it, and so is the same for any seed.
bool starts_calm(const Setting& pinned) {
  if (pinned.find("initial") == nullptr) return false;
  const bool is_wave = text_at(pinned, {"initial", "type"}) == "baroclinic_wave";
  const std::string noise = text_at(pinned, {"initial", is_wave ? "noise" : "perturbation"});
  return noise.empty() || parse_quantity(noise, "K") == 0;
}

struct Planned : SweepMember {
  fs::path folder;
  Setting pinned;
  std::string heading;
  std::string machine;   ///< Device and threads, which `pinned` leaves out.
  bool is_new = true;    ///< Its folder holds nothing yet.
  bool is_done = false;  ///< It has finished with no checkpoint, which --resume would refuse.
};

/// A folder gets its experiment and origin before any member starts. From then on every member is a run to resume, so
/// --resume goes on with the sweep that was asked for, wherever it stopped.
class Sweep {
 public:
  Sweep(Setting experiment, const CommandLine& blank, const Arguments& arguments)
      : experiment_(std::move(experiment)), blank_(blank), line_(parsed(blank, arguments)), keys_(swept_keys(line_)) {
    for (SweepMember& member : sweep_members(keys_, arguments)) members_.push_back({std::move(member)});
  }

  void check() {
    plan_all(/*will_run=*/false);
    for (const Planned& member : members_) say(fmt::format("\n{}\n{}", member.folder.string(), member.heading));
  }

  void run() {
    plan_all(/*will_run=*/true);
    ranks_.on_first([&] { require_folders(); });
    for (const Planned& member : members_) {
      if (member.is_new || line_.has("overwrite")) claim(member);
    }

    std::vector<std::string> failed;
    std::size_t ended = 0;
    bool is_out_of_time = false;
    for (; ended < members_.size() && !is_stopped(); ++ended) {
      const Planned& member = members_[ended];
      say(fmt::format("\n== {} of {}: {}", ended + 1, members_.size(), member.label));
      const int status = exit_status_of([&] { is_out_of_time = go(member); });
      is_out_of_time = anywhere(is_out_of_time);
      if (is_out_of_time || (status != 0 && is_stopped())) break;
      if (status != 0) failed.push_back((member.folder / "ferrel.log").string());
    }
    conclude(ended, failed, is_out_of_time);
  }

 private:
  void say(const std::string& text) const {
    if (ranks_.rank() != 0) return;
    fmt::print("{}\n", text);
    std::fflush(stdout);
  }

  bool anywhere(bool is_so) const {
    std::array count{std::int64_t{is_so ? 1 : 0}};
    ranks_.sum(count);
    return count[0] > 0;
  }

  bool is_stopped() const { return anywhere(Interruptions::take_signal() == Interruptions::Request::stop); }

  void plan_all(bool will_run) {
    for (const SweptKey& swept : keys_) say(sweep_text(swept));
    Faults faults;
    for (Planned& member : members_) {
      if (is_stopped()) throw RunError("stopped on request, before any run had started.");
      try {
        plan(member, will_run, faults);
      } catch (const InputError& error) {
        std::istringstream lines(error.what());
        for (std::string fault; std::getline(lines, fault);) note(member, fault, faults);
      }
    }
    ranks_.on_first([&] {
      faults.throw_if_any();
      require_distinct();
      print_warnings(faults.warnings(), ranks_);
    });
  }

  /// A fault that many members share is told once, of the first. Its label already gives the swept values.
  void note(const Planned& member, std::string fault, Faults& faults) {
    for (const std::string& assignment : parsed(blank_, member.arguments).all("sweep"))
      boost::erase_all(fault, fmt::format("--sweep {}: ", assignment));
    if (told_.insert(fault).second) faults.add(fault.starts_with(' ') ? "" : "in " + member.label, fault);
  }

  void plan(Planned& member, bool will_run, Faults& faults) {
    const CommandLine line = parsed(blank_, member.arguments);
    Simulation simulation =
        will_run ? prepare(experiment_, line, Log{}, {}, OwnRanks::given) : prepare_check(experiment_, line);
    if (folder_.empty()) folder_ = run_folder_of(line, simulation.name);
    member.folder = folder_ / member.label;
    if (will_run) look_at_folder(member, simulation);
    if (member.is_new && std::erase(member.arguments, "--resume") > 0)
      return plan(member, will_run, faults);  // which now opens its initial files too
    ranks_.together([&] {
      if (simulation.lodging) return;
      if (const auto file = line.text("restart")) {
        const Checkpoint origin(*file, simulation.how.ranks);
        if (&member == &members_.front()) origin.verify();
        simulation.prefer(origin.moment().precision);
        simulation.model.differences_from(origin);
      }
      const std::optional<std::string> lack = simulation.lack_of_memory();
      if (lack && will_run) throw InputError(*lack);
      if (lack) faults.warn(member.label, *lack);
    });
    for (const std::string& warning : simulation.warnings) faults.warn("", warning);
    member.pinned = simulation.pinned();
    if (std::ranges::count(keys_, "seed", &SweptKey::key) > 0 && (line.has("restart") || starts_calm(member.pinned))) {
      faults.warn(
          "--sweep seed",
          "all members start from the same state, and part only if a component draws random numbers. For noise, "
          "start them with 'initial: {file: FILE, perturbation: 0.5 K}', where FILE may be a checkpoint, or give "
          "an analytic state its 'perturbation' or 'noise'.");
    }
    member.heading = heading(simulation);
    member.machine = fmt::format("{} {}", simulation.how.device->name(), simulation.how.device->threads());
  }

  /// It changes nothing.
  void look_at_folder(Planned& member, Simulation& simulation) const {
    std::error_code absent;
    member.is_new = !anywhere(ranks_.rank() == 0 && fs::exists(member.folder, absent) &&
                              !(fs::is_directory(member.folder) && fs::is_empty(member.folder)));
    if (member.is_new) return;
    const bool may_reuse = line_.has("resume") || line_.has("overwrite");
    const RunRecord record(member.folder, may_reuse ? RunRecord::Earlier::keep : RunRecord::Earlier::refuse, ranks_);
    const std::string saved = record.read("experiment.yaml");
    if (line_.has("overwrite")) return;
    member.is_new = saved.empty();
    if (member.is_new) return;

    // As in any --resume, the precision stays unless one is chosen; but this member may have no checkpoint to tell it.
    if (!simulation.how.has_given_precision) {
      const std::string precision = text_at(parse_yaml(saved, member.folder.string()), {"precision"});
      simulation.prefer(precision == "f64" ? Precision::f64 : Precision::f32);
      member.arguments.insert(member.arguments.begin(), {"--precision", simulation.how.precision_name()});
    }
    const bool has_summary = !record.read("summary.json").empty();
    member.is_done = anywhere(ranks_.rank() == 0 && has_summary && !simulation.controls.writes_checkpoints &&
                              saved == to_yaml(simulation.pinned()));
  }

  void require_distinct() const {
    for (auto member = members_.begin(); member != members_.end(); ++member) {
      const auto twin = std::find_if(members_.begin(), member, [&](const Planned& other) {
        return other.pinned == member->pinned && other.machine == member->machine;
      });
      if (twin == member) continue;
      throw InputError(
          fmt::format("{} and {} are the same run: the key has no effect here, or a flag or a later --set replaces it.",
                      twin->label, member->label));
    }
  }

  void require_folders() const {
    std::set<std::string> inputs{line_.text("restart").value_or("")};
    for (const Planned& member : members_) inputs.insert(text_at(member.pinned, {"initial", "file"}));
    inputs.erase("");
    const auto fresh = std::ranges::find_if(members_, &Planned::is_new);
    for (const Planned& member : members_) {
      if (line_.has("resume") && fresh != members_.end() && RunRecord::holds_branch(member.folder)) {
        throw InputError(
            fmt::format("{} is a branch, but {} is new, and would start from the beginning. Run the new "
                        "values with --restart, and the others with --resume.",
                        member.label, fresh->label));
      }
      for (const std::string& file : inputs) {
        if (!line_.has("overwrite") || !is_checkpoint_of(file, member.folder)) continue;
        throw InputError(fmt::format(
            "--overwrite would remove {}, from which the sweep starts. Choose a new folder with --output.", file));
      }
    }
  }

  void claim(const Planned& member) const {
    using enum RunRecord::Earlier;
    const RunRecord record(member.folder,
                           line_.has("overwrite") ? overwrite
                           : line_.has("resume")  ? keep
                                                  : refuse,
                           ranks_);
    if (const auto file = line_.text("restart")) record.note_origin(*file);
    if (!line_.has("resume")) record.mark_unsaved(true);
    EarlierRun().replace(record, member.pinned, parsed(blank_, member.arguments).all("set"));
  }

  bool go(const Planned& member) {
    if (member.is_done) {
      say(fmt::format("The run in {} has already reached its end.", member.folder.string()));
      return false;
    }
    Arguments arguments = without_option(without_option(member.arguments, "output"), "restart");
    for (const char* flag : {"--overwrite", "--resume"}) std::erase(arguments, flag);
    arguments.insert(arguments.begin(), {"--resume", "--output=" + member.folder.string()});
    return run_member(experiment_, parsed(blank_, arguments), interruptions_);
  }

  void conclude(std::size_t ended, const std::vector<std::string>& failed, bool is_out_of_time) const {
    std::string text =
        fmt::format("{} of {} runs are done, in {}.", ended - failed.size(), members_.size(), folder_.string());
    if (ended < members_.size()) {
      text +=
          fmt::format(" The sweep stopped {}; go on with --resume{}.", is_out_of_time ? "for wall_limit" : "on request",
                      line_.has("restart") || line_.has("overwrite") ? " in place of --restart or --overwrite" : "");
    }
    if (!failed.empty()) text += fmt::format(" {} failed; see\n  {}", failed.size(), fmt::join(failed, "\n  "));
    say("");
    if (!failed.empty() || (ended < members_.size() && !is_out_of_time)) throw RunError(text);
    say(text);
  }

  const Setting experiment_;  // read once, so that an edit of the file changes no later member
  const CommandLine& blank_;
  const CommandLine line_;
  const std::vector<SweptKey> keys_;
  const Communicator& ranks_ = program_ranks();
  // One for all members, so that wall_limit counts from the program's start.
  const std::shared_ptr<Interruptions> interruptions_ = std::make_shared<Interruptions>();
  fs::path folder_;
  std::vector<Planned> members_;
  std::set<std::string> told_;
};

}  // namespace

void run_sweep(Setting experiment, const CommandLine& blank, const Arguments& arguments) {
  Sweep(std::move(experiment), blank, arguments).run();
}

void check_sweep(Setting experiment, const CommandLine& blank, const Arguments& arguments) {
  Sweep(std::move(experiment), blank, arguments).check();
}

}  // namespace ferrel::detail
