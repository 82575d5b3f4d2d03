#include "experiments/verify/checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "experiments/how.hpp"
#include "experiments/verify/heap_counter.hpp"
#include "framework/settings/unit_text.hpp"
#include "framework/settings/units.hpp"

namespace ferrel::detail::verify {
namespace {

/// The plain run went through, so an error in the other is a difference too.
std::optional<std::string> difference_from_plain(Trial& trial, Variation variation) {
  const Record& plain = trial.plain();
  try {
    return first_difference(plain, trial.run(std::move(variation)));
  } catch (const RunError& error) {
    const std::string text = error.what();
    std::string cause = text.substr(0, text.find('\n'));  // without advice that is meant for a plain run
    if (cause.ends_with('.')) cause.pop_back();
    return cause;
  }
}

/// The coupler holds each field to the range that was declared for it, which may be wider than its role's.
Finding runs(Trial& trial) {
  const Role& role = trial.host().type.role;
  for (const Precision precision : {Precision::f32, Precision::f64}) {
    for (const Call& call : trial.plain(precision).calls) {
      for (const FieldKind& kind : call.is_stepping() ? role.fields : std::vector<FieldKind>{}) {
        for (const double value : written(call, kind)) {
          if (value >= kind.lowest && value <= kind.highest) continue;
          return failed(fmt::format("{} is {:g}{} {}, outside the range of the role {}. Check its unit.", kind.name,
                                    value, unit_suffix(kind.unit), call.when(), role.name));
        }
      }
    }
  }
  return passed("in f32 and f64, with every field in its valid range");
}

Finding statics(Trial& trial) {
  constexpr const char* advice =
      "Keep nothing in static, global or module variables, and draw random numbers from the seed and the time.";
  if (const auto difference = difference_from_plain(trial, {}))
    return failed(fmt::format("in a second run, {}. {}", *difference, advice));
  if (const auto difference = difference_from_plain(trial, {.has_neighbour = true}))
    return failed(fmt::format("beside another model, {}. {}", *difference, advice));
  return passed("the same bits in a second run, and beside another model");
}

/// NaN alone would not do: a comparison or a clamp may swallow it.
Finding scratch(Trial& trial) {
  for (const double value : {std::numeric_limits<double>::quiet_NaN(), 3.0}) {
    if (const auto difference = difference_from_plain(trial, {.watch = {.scratch = value}})) {
      return failed(fmt::format(
          "with scratch full of {} before each call, {}. Write scratch before reading it, or declare it as state.",
          std::isnan(value) ? "NaN" : "threes", *difference));
    }
  }
  return passed("the same bits whatever scratch holds before a call");
}

Finding imports(Trial& trial) {
  for (const Call& call : trial.plain().calls) {
    for (const Sample& sample : call.samples) {
      if (sample.verb != Verb::imports || sample.before.empty() ||
          std::memcmp(sample.before.data(), sample.after.data(), sample.before.size() * sizeof(double)) == 0)
        continue;
      const auto is_alias = [&](const Sample& other) {
        return other.name == sample.name && (other.verb == Verb::owns || other.verb == Verb::updates);
      };
      if (std::ranges::any_of(call.samples, is_alias)) continue;
      return failed(
          fmt::format("{} is imported, but changes {}. Declare it with updates, or work on a copy in scratch.",
                      sample.name, call.when()));
    }
  }
  return passed("none is written to");
}

Finding restart(Trial& trial) {
  if (const auto difference = difference_from_plain(trial, {.restarts = true})) {
    return failed(fmt::format(
        "with a restart after each step, {}. Declare all that lasts from one run to the next as state, and build "
        "constants in initialize, not in cold_start or run.",
        *difference));
  }
  return passed("the same bits with a restart from a checkpoint after each step");
}

Finding threads(Trial& trial) {
  constexpr int count = 3;
  if (trial.host().device != "cpu") return {Verdict::absent, "only cpu runs kernels on threads"};
  if (const auto difference = difference_from_plain(trial, {.threads = count})) {
    return failed(
        fmt::format("on {} threads, {}. Let no item of a kernel read what another writes, and add up in a fixed order.",
                    count, *difference));
  }
  return passed(fmt::format("the same bits on 1 thread and on {}", count));
}

Finding allocations(Trial& trial) {
  for (const Call& call : trial.plain().calls) {
    if (call.is_stepping() && call.allocations > 0) {
      return failed(fmt::format("{} of device memory {}. Declare it as scratch, or allocate it in initialize.",
                                call.allocations, call.when()));
    }
  }
  return passed("none of device memory while stepping");
}

Finding copies(Trial& trial) {
  for (const Call& call : trial.plain().calls) {
    if (call.is_stepping() && call.copies > 0) {
      return failed(fmt::format("{} between host and device {}. Work in kernels, and upload tables in initialize.",
                                call.copies, call.when()));
    }
  }
  return passed("none between host and device while stepping");
}

/// Libraries set themselves up in their first call, so that is let off.
Finding heap(Trial& trial) {
  if (trial.host().device != "cpu") return {Verdict::absent, "another device's own queue may allocate; use cpu"};
  if (HeapCounter::is_sanitized()) return {Verdict::absent, "AddressSanitizer has its own malloc"};
  HeapCounter counter(trial.folder());
  if (!counter.works())
    return not_run(
        fmt::format("calls of malloc cannot be counted. That needs glibc's {} in LD_PRELOAD.", counter.library));
  bool is_warm = false;
  int counted = 0;
  for (const Call& call : trial.run({.watch = {.heap = &counter}}).calls) {
    if (is_warm && call.heap_blocks > 0) {
      return failed(fmt::format(
          "{} allocation{} {}. Size vectors, strings and automatic arrays in initialize, or declare scratch.",
          call.heap_blocks, call.heap_blocks == 1 ? "" : "s", call.when()));
    }
    counted += is_warm ? 1 : 0;
    is_warm |= call.method == Call::Method::run;
  }
  return counted > 0 ? passed("no allocation after the first run")
                     : not_run("the component runs only once. Give a longer duration.");
}

/// A single column leaves all ranks but the first with none.
Finding ranks(Trial& trial) {
  const Communicator& ranks = program_ranks();
  if (ranks.size() == 1) return not_run("this process is alone. Start it under mpiexec.");
  const auto difference_in = [&](const Setting& experiment, const Record& alone) {
    const auto difference = first_difference(trial.run({.ranks = ranks, .experiment = experiment}), alone);
    return ranks.broadcast(difference.value_or(""));
  };

  const Host& host = trial.host();
  Record alone;
  ranks.on_first([&] { alone = trial.plain(); });
  if (const std::string difference = difference_in(host.experiment, alone); !difference.empty()) {
    return failed(fmt::format(
        "on {} ranks, {}. Go by a column's global index and not its place on the rank, and add up with a Reduction.",
        ranks.size(), difference));
  }
  const std::string text = fmt::format("the same bits on 1 rank and on {}", ranks.size());
  if (host.type.role.supplies_grid || host.is_box) return passed(text);

  try {
    ranks.on_first([&] { alone = trial.run({.experiment = host.in_one_column()}); });
  } catch (const InputError&) {
    return passed(text + "; it refuses a single column, so every rank had some");
  }
  if (const std::string difference = difference_in(host.in_one_column(), alone); !difference.empty())
    return failed(fmt::format("when ranks have no columns, {}. Let such a rank take part in every sum.", difference));
  return passed(text + ", also when some have no columns");
}

}  // namespace

std::vector<Check> general_checks() {
  return {{"runs", runs},
          {"statics", statics, false, "Two models share a process; keep nothing in static or module variables."},
          {"scratch", scratch, true, "Scratch is full of rubbish before each call; write it before reading it."},
          {"imports", imports},
          {"restart", restart, true, "A restart skips cold_start; build constants in initialize."},
          {"threads", threads, true},
          {"allocations", allocations},
          {"copies", copies},
          {"heap", heap}};
}

Check ranks_check() {
  return {"ranks", ranks, true, "A rank may have no columns, and every rank must take part in every sum."};
}

std::vector<double> written(const Call& call, const FieldKind& kind) {
  for (const Sample& sample : call.samples) {
    if (sample.name != kind.name || sample.verb == Verb::imports || sample.verb == Verb::tendency_of ||
        sample.verb == Verb::state)
      continue;
    const std::optional<Conversion> to_kind = conversion(sample.unit, kind.unit);
    if (!to_kind) {
      throw RunError(fmt::format("{} is in '{}'. Declare it in '{}', or a unit that converts to that.", kind.name,
                                 sample.unit, kind.unit));
    }
    std::vector<double> values = sample.after;
    std::ranges::transform(values, values.begin(), *to_kind);
    return values;
  }
  return {};
}

}  // namespace ferrel::detail::verify
