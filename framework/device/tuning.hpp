#pragma once

// The environment's settings for speed. None of them changes a result. See docs/gpu.md.

#include <functional>
#include <string>

namespace ferrel::detail {

struct Tuning {
  int max_waves = 0;          ///< FERREL_CUDA_MAX_WAVES; 0 is no limit.
  int column_threads = 128;   ///< FERREL_COLUMN_MAX_THREADS: in a block of `Columns` or `Items`.
  int team_threads = 128;     ///< FERREL_DSS_MAX_THREADS: in a block of `Teams`.
  bool kernel_stats = false;  ///< FERREL_KERNEL_STATS

  bool operator==(const Tuning&) const = default;
};

/// `environment` is `std::getenv`, or a test's stand-in. Throws one InputError with every fault.
Tuning read_tuning(const std::function<const char*(const char*)>& environment);

/// This process's settings, read once.
const Tuning& process_tuning();

/// "FERREL_CUDA_MAX_WAVES=0 ...", with every setting.
std::string to_string(const Tuning& tuning);

}  // namespace ferrel::detail
