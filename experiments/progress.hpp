#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include "experiments/run_record.hpp"
#include "framework/time/clock.hpp"

namespace ferrel::detail {

/// Simulated years of 365 days for each day of wall-clock time.
constexpr double sypd(Duration simulated, double wall_seconds) { return seconds(simulated) / 365 / wall_seconds; }

/// In SYPD, or for a box in its units of time.
std::string speed_text(Duration simulated, double wall_seconds, bool is_box);

/// "45 s", "12 min 5 s" or "3 h 20 min".
std::string rough_time(double wall_seconds);

/// The date, speed and time left: one line that changes on a terminal, else a line now and then; and in the log.
class Progress {
 public:
  Progress(std::int64_t total_steps, RunRecord& record, std::int64_t first_step = 0, bool is_shown = true);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// Call after each step. It does not wait for the device.
  void update(const Clock& clock, bool is_box = false);
  double wall_seconds() const;

 private:
  std::int64_t first_step_;
  std::int64_t total_steps_;
  RunRecord& record_;
  bool is_shown_;
  bool on_terminal_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double next_line_ = 0.25;  // s
  double next_log_ = 5;      // s
};

}  // namespace ferrel::detail
