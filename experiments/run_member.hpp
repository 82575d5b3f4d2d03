#pragma once

#include <filesystem>
#include <memory>

#include "experiments/command_line.hpp"
#include "experiments/interruptions.hpp"
#include "framework/settings/setting.hpp"

namespace ferrel::detail {

/// Runs one member of a sweep, in a folder that the sweep has made ready for --resume. All ranks call it. On the
/// model's ranks it returns whether the run stopped for its `wall_limit`.
bool run_member(const Setting& experiment, const CommandLine& line, std::shared_ptr<Interruptions> interruptions);

/// Whether the file is one of the checkpoints of the run in that folder.
bool is_checkpoint_of(const std::filesystem::path& file, const std::filesystem::path& folder);

}  // namespace ferrel::detail
