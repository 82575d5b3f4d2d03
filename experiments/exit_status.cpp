#include "experiments/exit_status.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <new>

#include "experiments/how.hpp"
#include "experiments/kernel_report.hpp"
#include "framework/error.hpp"
#include "framework/parallel/ending.hpp"

namespace ferrel::detail {
namespace {

struct Outcome {
  int status = 0;
  std::string error;
  std::exception_ptr cause;  // it may hold things that take long to clear up
};

Outcome attempt(const std::function<void()>& work) {
  try {
    work();
    return std::fflush(stdout) == 0 ? Outcome{} : Outcome{1, "cannot write to the standard output."};
  } catch (const InputError& error) {
    return {2, error.what()};
  } catch (const std::bad_alloc&) {
    return {1, "out of memory. Try a coarser resolution, fewer levels or --precision f32."};
  } catch (const std::exception& error) {
    return {1, error.what(), std::current_exception()};
  }
}

void report(const Outcome& outcome, const std::string& where) {
  std::fflush(stdout);
  std::fprintf(stderr, "error%s: %s\n", where.c_str(), outcome.error.c_str());
}

/// The job's exit status. Of the ranks that failed, the lowest speaks.
int conclude(const Communicator& spare, Outcome outcome) {
  using namespace std::chrono_literals;
  const std::string here = fmt::format(" on rank {}", spare.rank());
  // The others may be waiting for a rank that failed. Lower ranks give up first, so that few speak.
  const auto patience = 3000ms + 2000ms * spare.rank() / spare.size();
  const bool have_all_ended = all_arrive(spare, outcome.status == 0 ? std::nullopt : std::optional(patience));
  outcome.cause = nullptr;
  if (!have_all_ended) {
    report(outcome, here);
    end_job(outcome.status);
  }
  const std::vector<std::string> statuses = spare.all_gather(std::to_string(outcome.status));
  const auto failed = std::ranges::find_if(statuses, [](const std::string& status) { return status != "0"; });
  if (failed == statuses.end()) return 0;
  if (spare.rank() == failed - statuses.begin()) report(outcome, spare.rank() == 0 ? "" : here);
  spare.barrier();  // a launcher may end all ranks as soon as one exits
  return std::stoi(*failed);
}

}  // namespace

void require_instruction_set() {
#ifdef __x86_64__
  const bool has_v3 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
  if (std::string_view(FERREL_CPU) == "x86-64-v3" && !has_v3) {
    throw RunError("this build needs a CPU with x86-64-v3 (AVX2 and FMA). Build again with -DFERREL_CPU=native.");
  }
#endif
}

int exit_status_of(const std::function<void()>& work) {
  Communicator spare;
  Outcome outcome = attempt([&] {
    spare = program_ranks().split(0);
    if (spare.rank() > 0 && std::freopen("/dev/null", "w", stdout) == nullptr) throw RunError("cannot open /dev/null.");
    require_instruction_set();
    work();
    if (const std::string report = take_kernel_reports(); !report.empty()) {
      std::fflush(stdout);
      std::fputs(report.c_str(), stderr);
    }
  });
  return conclude(spare, std::move(outcome));
}

}  // namespace ferrel::detail
