#include "experiments/run_controls.hpp"

#include "framework/settings/options.hpp"

namespace ferrel::detail {

RunControls take_run_controls(Setting& experiment, Faults& faults) {
  Setting given = Setting::map({}, experiment.where);
  for (const char* key : RunControls::keys) {
    if (const Setting* value = experiment.find(key)) given.set(key, *value);
    experiment.erase(key);
  }

  RunControls controls;
  Options top("the experiment", given, faults);
  const Setting* schedule =
      top.setting("checkpoint").help("When to write them, or none; by default only at the end").optional();
  if (schedule != nullptr && !schedule->is_map()) {
    controls.writes_checkpoints = schedule->text != "none";
    if (controls.writes_checkpoints) top.fault("checkpoint", "must be a map, such as {every: 10 d, keep: 2}, or none.");
    schedule = nullptr;
  }
  Options checkpoint("checkpoint", schedule != nullptr ? *schedule : Setting::map(), faults);
  controls.checkpoint_every =
      checkpoint.period("every").help("Time between checkpoints; one is also written at the end").positive().optional();
  if (const auto every = controls.checkpoint_every; every && every->months > 0 && every->fixed > Duration{0})
    checkpoint.fault("every", "mixes months with a fixed length. Give one of the two.");
  controls.checkpoints_kept =
      static_cast<int>(checkpoint.integer("keep").help("How many of the newest stay").within(1, 1e6).or_default(2));
  checkpoint.finish();
  top.pin("checkpoint", controls.writes_checkpoints ? checkpoint.resolved() : Setting::scalar("none"));

  controls.wall_limit = top.duration("wall_limit")
                            .help("Wall-clock time within which the run stops, with a checkpoint")
                            .positive()
                            .optional();
  if (controls.wall_limit && !controls.writes_checkpoints)
    top.fault("wall_limit", "would stop a run that cannot go on. Remove it, or 'checkpoint: none'.");
  controls.trace_hashes =
      top.flag("trace_hashes").help("Hashes every field after every turn, which is slow").or_default(false);
  controls.resolved = top.resolved();
  return controls;
}

}  // namespace ferrel::detail
