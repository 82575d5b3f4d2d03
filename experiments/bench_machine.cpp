// `ferrel bench machine`: the rates of copying and of arithmetic from which the benchmarks' bounds follow.

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "experiments/bench.hpp"
#include "experiments/bench_machine.kernels.hpp"
#include "experiments/bench_transposes.hpp"
#include "experiments/best_time.hpp"
#include "experiments/commands.hpp"
#include "experiments/simulation.hpp"

namespace ferrel::detail {
namespace {

constexpr Index kibibyte = 1024, mebibyte = 1024 * kibibyte;

/// How many times a second `work(times)` does its job, at best. A trial is long enough to hide a launch, and short
/// enough that some are not interrupted. One thread is timed by its own clock, which other programs do not advance.
template <class Work>
double best_rate(const How& how, const Work& work) {
  constexpr double shortest_trial = 1e-3, all_trials = 0.15;  // [s]
  constexpr int most_times = 1 << 20;
  const bool is_one_thread = how.device->kind() != DeviceKind::cuda && how.device->threads() == 1;
  const auto best_of = [&](int trials, int times) {
    BestTime best;
    for (int trial = 0; trial < trials; ++trial) best.take(how, [&] { work(times); });
    return is_one_thread ? best.cpu_seconds : best.seconds;
  };
  int times = 1;
  double seconds = best_of(3, times);
  while (seconds < shortest_trial && times < most_times) seconds = best_of(3, times *= 2);
  const int trials = std::max(3, static_cast<int>(all_trials / std::max(seconds, shortest_trial)));
  return times / std::min(seconds, best_of(trials, times));
}

/// Bytes read plus bytes written each second, by the quicker of a kernel and the C library.
double copy_rate(const How& how, Index bytes) {
  const Shape shape{1, bytes / Index{sizeof(float)}};
  const Field<float> source = zeros<float>(*how.device, shape), target = zeros<float>(*how.device, shape);
  const auto rate_of = [&](void (*method)(const AnyField&, const AnyField&)) {
    return best_rate(how, [&](int times) {
      for (int time = 0; time < times; ++time) method(source, target);
    });
  };
  return 2 * static_cast<double>(bytes) * std::max(rate_of(copy), rate_of(copy_plainly));
}

/// A multiply-add is two operations.
template <class Real>
double operation_rate(const How& how) {
  const Index columns = Index{4} * lane_count * how.device->workers();
  const Field<Real> values = zeros<Real>(*how.device, {1, columns});
  const auto work = [&](int rounds) { how.device->launch({columns}, MultiplyAndAdd<Real>{values, 1, 1, rounds}); };
  return 2 * MultiplyAndAdd<Real>::per_round * static_cast<double>(columns) * best_rate(how, work);
}

/// The bytes of each of a copy's two arrays.
struct Sizes {
  Index cached;  ///< Both fit the second-level cache.
  Index uncached;
};

Sizes sizes_for(const Device& device) {
  if (device.kind() == DeviceKind::checked) return {4 * kibibyte, 64 * kibibyte};
  if (device.kind() == DeviceKind::cuda) return {8 * mebibyte, 512 * mebibyte};
  return {128 * kibibyte * device.threads(), 16 * mebibyte * std::max(16, device.threads())};
}

}  // namespace

void bench_machine_command(const Arguments& arguments) {
  CommandLine line("bench machine",
                   "Measures what bounds the other benchmarks: copying in cache and in memory, as bytes read plus "
                   "bytes written, and fused multiply-adds in both precisions, as two operations each.");
  if (!line.flag("json", "print the result as JSON").how().parse(arguments)) return;
  require_one_rank("bench machine");
  if (!line.all("set").empty()) throw InputError("--set: bench machine has no settings. Remove it.");
  const How how = choose_how(line);
  print_warnings(how.warnings, how.ranks);
  const Sizes sizes = sizes_for(*how.device);
  if (const auto bytes = static_cast<std::size_t>(2 * sizes.uncached); bytes > how.free_bytes()) {
    throw InputError(fmt::format("bench machine needs {} to outgrow the caches, but {} has {} free.", in_bytes(bytes),
                                 how.device->name(), in_bytes(how.free_bytes())));
  }

  const double cache = copy_rate(how, sizes.cached), memory = copy_rate(how, sizes.uncached);
  const double f32 = operation_rate<float>(how), f64 = operation_rate<double>(how);
  if (!line.has("json")) {
    return fmt::print("{}: copies {:.1f} GB/s in cache and {:.1f} in memory; {:.1f} Gflop/s in f32 and {:.1f} in f64\n",
                      how.device->description(), cache / 1e9, memory / 1e9, f32 / 1e9, f64 / 1e9);
  }
  const nlohmann::ordered_json report = {{"benchmark", "machine"},
                                         {"device", how.device->name()},
                                         {"hardware", how.device->description()},
                                         {"threads", how.device->threads()},
                                         {"cache_array_bytes", sizes.cached},
                                         {"cache_bytes_per_second", cache},
                                         {"memory_array_bytes", sizes.uncached},
                                         {"memory_bytes_per_second", memory},
                                         {"f32_flops", f32},
                                         {"f64_flops", f64}};
  fmt::print("{}\n", report.dump(2));
}

}  // namespace ferrel::detail
