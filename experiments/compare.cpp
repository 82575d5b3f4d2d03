#include "experiments/compare.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "couplers/branch.hpp"
#include "experiments/commands.hpp"
#include "experiments/how.hpp"
#include "experiments/run_record.hpp"
#include "framework/settings/unit_text.hpp"
#include "io/checkpoint/checkpoint_folder.hpp"
#include "io/checkpoint/reader.hpp"

namespace ferrel::detail {

void Discrepancy::add(long double a, long double b, std::int64_t place) {
  if (count_++ == 0) place_ = place;
  if (!std::isfinite(a) || !std::isfinite(b)) {
    ++not_finite_;
  } else if (a == b) {
    ++zeros_;
  } else {
    const long double size = std::abs(a - b);
    largest_relative_ = std::max(largest_relative_, static_cast<double>(size / std::max(std::abs(a), std::abs(b))));
    if (static_cast<double>(size) <= largest_) return;
    largest_ = static_cast<double>(size);
    place_ = place;
  }
}

std::string Discrepancy::describe(std::int64_t total, const std::string& unit, const std::string& where) const {
  const std::string at = where.empty() ? "" : " at " + where;
  std::string text = fmt::format("{} of {} values differ", count_, total);
  if (largest_ > 0) {
    text += fmt::format(", by up to {:.3g}{}{}; relative, up to {:.3g}", largest_, unit_suffix(unit), at,
                        largest_relative_);
  } else if (!at.empty()) {
    text += ", the first" + at;
  }
  if (not_finite_ > 0) text += fmt::format("; {} with NaN or infinity", not_finite_);
  if (zeros_ > 0) text += fmt::format("; {} only in the sign of zero", zeros_);
  return text;
}

namespace {

namespace fs = std::filesystem;

bool is_folder(const fs::path& path) {
  std::error_code ignored;  // opening it as a file will say what is wrong
  return fs::is_directory(path, ignored);
}

fs::path checkpoint_of(const fs::path& operand) {
  if (!is_folder(operand)) return operand;
  const std::vector<fs::path> files = CheckpointFolder(operand / "checkpoints", {}).files();
  if (!files.empty()) return files.front();
  throw InputError(fmt::format("there is no checkpoint in {}. Name a run's folder, or a checkpoint file.",
                               (operand / "checkpoints").string()));
}

std::vector<std::string> shared_streams(const CheckpointReader& a, const CheckpointReader& b) {
  std::vector<std::string> names;
  const Setting* streams = a.header().moment.experiment.find("output");
  if (streams == nullptr) return names;
  for (const Setting& stream : streams->items) {
    const std::string name = text_at(stream, {"name"});
    const Setting* twin = find_entry(b.header().moment.experiment, "output", name);
    if (twin != nullptr && *twin == stream) names.push_back(name);
  }
  return names;
}

void compare(const std::string& first, const std::string& second) {
  const CheckpointReader a(checkpoint_of(first), {});
  const CheckpointReader b(checkpoint_of(second), {});
  a.verify();
  b.verify();

  Comparison result{first, second};
  compare_states(a, b, result);
  if (is_folder(first) && is_folder(second)) {
    const bool has_branch = RunRecord::holds_branch(first) || RunRecord::holds_branch(second);
    compare_output(first, second, has_branch ? std::vector<std::string>{} : shared_streams(a, b), result);
    compare_traces(first, second, result);
  }
  for (const std::string& line : differences(a.header().moment.experiment, b.header().moment.experiment))
    result.notes.push_back("experiment: " + line);

  if (result.differences.empty()) {
    fmt::print("identical: {} and {}, at {}\n", first, second, a.header().moment.date);
  } else {
    fmt::print("different: {} and {}\n", first, second);
  }
  for (const std::string& line : result.differences) fmt::print("  {}\n", line);
  if (!result.notes.empty()) fmt::print("also:\n");
  for (const std::string& line : result.notes) fmt::print("  {}\n", line);
  if (!result.differences.empty()) throw RunError(fmt::format("{} and {} differ.", first, second));
}

}  // namespace

void compare_command(const Arguments& arguments) {
  CommandLine line("compare",
                   "Compares two run folders or checkpoint files bit for bit. The exit status is 0 if they are "
                   "identical, and 1 if they differ.");
  if (!line.positional("A").positional("B").parse(arguments)) return;
  program_ranks().on_first([&] { compare(*line.text("A"), *line.text("B")); });
}

}  // namespace ferrel::detail
