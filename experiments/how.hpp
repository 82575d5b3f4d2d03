#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "experiments/command_line.hpp"
#include "framework/field/field.hpp"
#include "framework/parallel/placement.hpp"
#include "framework/settings/setting.hpp"

namespace ferrel::detail {

/// Where and in what precision a command computes.
struct How {
  std::shared_ptr<Device> device;
  Precision precision;
  Communicator ranks = {};           ///< All of the job's.
  bool has_given_precision = false;  ///< Or is it only the default?
  Placement placement = {};
  /// For the user, and the same on all ranks.
  std::vector<std::string> warnings = {};

  /// This rank's share of the device's free memory.
  std::size_t free_bytes() const { return device->free_bytes() / placement.sharers; }
  /// One line on the ranks, their nodes and the path of their messages. Empty if there is only one.
  std::string ranks_text() const;
  std::string precision_name() const { return precision == Precision::f32 ? "f32" : "f64"; }
};

/// All ranks of the job. Every call gives the same communicator.
const Communicator& program_ranks();

/// Rank 0 prints them, to the standard error.
void print_warnings(const std::vector<std::string>& warnings, const Communicator& ranks);

/// For a command that is not parallel. Throws InputError if the job has several ranks.
void require_one_rank(const std::string& command);

/// How messages go between GPUs, and why.
std::string gpu_messages_text();

/// Opens the device; all ranks call it. Flags beat FERREL_DEVICE, FERREL_PRECISION and FERREL_THREADS, which beat the
/// keys `device`, `precision` and `threads`; those keys are taken out of the experiment, if there is one. Throws
/// InputError.
How choose_how(const CommandLine& line, Setting* experiment = nullptr);

/// The folder of the tables: FERREL_DATA, or else the installed tree's if it has one, or else the user's.
std::filesystem::path data_folder();

}  // namespace ferrel::detail
