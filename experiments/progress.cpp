#include "experiments/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace ferrel::detail {
namespace {

constexpr const char* clear_line = "\r\033[K";

}  // namespace

std::string speed_text(Duration simulated, double wall_seconds, bool is_box) {
  if (!is_box) return fmt::format("{:.1f} SYPD", sypd(simulated, wall_seconds));
  return fmt::format("{:.3g} units of time a second", seconds(simulated) / wall_seconds);
}

std::string rough_time(double wall_seconds) {
  const auto whole = std::llround(wall_seconds);
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole % 3600 / 60);
}

Progress::Progress(std::int64_t total_steps, RunRecord& record, std::int64_t first_step, bool is_shown)
    : first_step_(first_step),
      total_steps_(total_steps),
      record_(record),
      is_shown_(is_shown),
      on_terminal_(is_shown && isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
  if (on_terminal_) std::fputs(clear_line, stderr);
}

double Progress::wall_seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

void Progress::update(const Clock& clock, bool is_box) {
  if (!is_shown_) return;
  const double now = wall_seconds();
  const bool is_log_due = now >= next_log_;
  if (!is_log_due && !(on_terminal_ && now >= next_line_)) return;

  const double done = static_cast<double>(clock.steps()) / static_cast<double>(total_steps_);
  const std::int64_t taken = clock.steps() - first_step_;
  const double seconds_left = now * static_cast<double>(total_steps_ - clock.steps()) / static_cast<double>(taken);
  const std::string time = is_box ? fmt::format("t = {}", seconds(clock.elapsed())) : to_string(clock.date());
  const std::string line = fmt::format("{}  {:3.0f}%  {}  {} left", time, std::floor(100 * done),
                                       speed_text(taken * clock.step(), now, is_box), rough_time(seconds_left));
  std::fprintf(stderr, "%s%s%s", on_terminal_ ? clear_line : "", line.c_str(), on_terminal_ ? "" : "\n");
  next_line_ = now + 0.25;
  if (is_log_due) {
    record_.log(line);
    next_log_ = now + std::clamp(now / 4, 10.0, 600.0);
  }
}

}  // namespace ferrel::detail
