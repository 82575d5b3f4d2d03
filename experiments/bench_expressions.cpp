#include <fmt/core.h>

#include <cmath>
#include <functional>
#include <nlohmann/json.hpp>

#include "experiments/bench.hpp"
#include "experiments/bench_expressions.kernels.hpp"
#include "experiments/best_time.hpp"
#include "experiments/commands.hpp"
#include "experiments/overrides.hpp"
#include "experiments/simulation.hpp"

namespace ferrel::detail {
namespace {

using Json = nlohmann::ordered_json;

constexpr Index levels = 32;
constexpr double dt = 0.125;

struct Size {
  const char* name;
  Index bytes;  ///< Of all fields of a formula.
  Index calls;  ///< In one timing.
  Index repeats;
};

/// Values in [0, 1), other ones for each `seed`.
template <class Real>
void set_pattern(const Field<Real>& field, Index seed) {
  std::vector<Real> values(field.shape().size());
  for (Index i = 0; i < std::ssize(values); ++i) values[i] = static_cast<Real>((7 * i + 131 * seed) % 1021) / 1021;
  upload(field, std::span<const Real>(values));
}

/// `results` are what the formula sets. `moved` counts the bytes that it must read and write.
template <class Real>
Json measure(const How& how, const char* name, const Size& size, std::size_t moved,
             const std::vector<AnyField>& results, const std::function<void(bool by_hand)>& formula) {
  double difference = 0;
  for (const AnyField& result : results) {
    std::vector<double> values[2];
    for (const bool by_hand : {false, true}) {
      if (result.shape().size() > 1) set_pattern(Field<Real>(result), 0);
      formula(by_hand);
      values[by_hand] = to_host_as_double(result);
    }
    for (std::size_t i = 0; i < values[0].size(); ++i) {
      const double gap = std::abs(values[0][i] - values[1][i]);
      if (gap > difference || std::isnan(gap)) difference = gap;
    }
  }

  const Shape half{1, static_cast<Index>(moved / 2 / sizeof(Real))};
  const Field<Real> source = zeros<Real>(*how.device, half);
  const Field<Real> target = zeros<Real>(*how.device, half);
  const auto take = [&](BestTime& best, const auto& work) {
    best.take(how, [&] {
      for (Index call = 0; call < size.calls; ++call) work();
    });
  };
  BestTime expression, hand, copying;
  for (Index turn = 0; turn < size.repeats; ++turn) {
    // Each follows the copy, and so finds the caches alike.
    for (const bool by_hand : {false, true}) {
      take(copying, [&] { copy(source, target); });
      take(by_hand ? hand : expression, [&] { formula(by_hand); });
    }
  }
  const auto calls = static_cast<double>(size.calls);
  return {{"case", fmt::format("{}, {}", name, size.name)},
          {"bytes", moved},
          {"seconds", expression.seconds / calls},
          {"hand_seconds", hand.seconds / calls},
          {"copy_seconds", copying.seconds / calls},
          {"cpu_seconds", expression.cpu_seconds / calls},
          {"hand_cpu_seconds", hand.cpu_seconds / calls},
          {"copy_cpu_seconds", copying.cpu_seconds / calls},
          {"over_hand", expression.seconds / hand.seconds},
          {"over_copy", expression.seconds / copying.seconds},
          {"difference", difference}};
}

template <class Real>
void measure_all(const How& how, const Size& size, Json& cases) {
  using Formulas = TimedFormulas<Real>;
  Index seed = 0;
  const auto field = [&](Shape shape) {
    const Field<Real> made = allocate<Real>(*how.device, shape);
    set_pattern(made, ++seed);
    return made;
  };
  const auto columns_for = [&](Index fields) { return padded(size.bytes / (fields * levels * Index{sizeof(Real)})); };
  const auto measure_update = [&](const char* name, auto* formula, Shape shape, Shape last) {
    const Field<Real> a = field(shape), b = field(shape), c = field(shape), d = field(last);
    cases.push_back(measure<Real>(how, name, size, 3 * a.bytes() + d.bytes(), {a},
                                  [&](bool by_hand) { formula(by_hand, a, b, c, d, dt); }));
  };
  measure_update("update", &Formulas::update, {levels, columns_for(4)}, {levels, columns_for(4)});
  how.device->memory().release_unused();
  measure_update("surface", &Formulas::surface, {levels, columns_for(3)}, {1, columns_for(3)});
  const Index elements = columns_for(3) / lane_count;
  measure_update("elements", &Formulas::elements, {elements * levels, lane_count}, {elements, lane_count});
  how.device->memory().release_unused();
  {
    const Shape shape{levels, columns_for(9)};
    const auto state = [&] { return std::array{field(shape), field(shape), field(shape)}; };
    const auto y = state(), start = state(), rate = state();
    cases.push_back(measure<Real>(how, "state", size, 12 * y[0].bytes(), {y[0], y[1], y[2]},
                                  [&](bool by_hand) { Formulas::stage(by_hand, y, start, rate, dt); }));
  }
  how.device->memory().release_unused();
  const Field<Real> summed = field({levels, columns_for(4)});
  const Reduction total(*how.device);
  cases.push_back(measure<Real>(how, "sum", {size.name, size.bytes, (size.calls + 15) / 16, size.repeats},
                                summed.bytes(), {total.result()},
                                [&](bool by_hand) { Formulas::total(by_hand, total, summed); }));
}

}  // namespace

void bench_expressions_command(const Arguments& arguments) {
  CommandLine line("bench expressions",
                   "Times field expressions beside hand-written kernels, and beside a copy of as many bytes. --set "
                   "takes small and large (the KiB of a formula's fields, in cache and out of it) and repeats.");
  if (!line.flag("json", "print the result as JSON").how().parse(arguments)) return;
  require_one_rank("bench expressions");
  const Setting settings = settings_of(line);
  Faults faults;
  Options options("bench expressions", settings, faults);
  const Index small = options.integer("small").within(4, 1 << 22).or_default(384) * 1024;
  const Index large = options.integer("large").within(4, 1 << 22).or_default(1 << 17) * 1024;
  const Index repeats = options.integer("repeats").within(1, 1000).or_default(10);
  options.finish();
  faults.throw_if_any();
  const How how = choose_how(line);
  if (const auto bytes = static_cast<std::size_t>(4 * std::max(small, large)); bytes > how.free_bytes()) {
    throw InputError(fmt::format("These fields need about {}, but {} has {} free. Set a smaller 'large'.",
                                 in_bytes(bytes), how.device->name(), in_bytes(how.free_bytes())));
  }

  Json report = report_head("expressions", how);
  // Short timings are many, so that some escape all interruptions.
  const Size sizes[] = {{"in cache", small, std::clamp<Index>(large / small, 1, 100), 10 * repeats},
                        {"out of cache", large, 1, repeats}};
  for (const Size& size : sizes) {
    (how.precision == Precision::f32 ? measure_all<float> : measure_all<double>)(how, size, report["cases"]);
  }
  print_warnings(how.warnings, how.ranks);
  if (line.has("json")) return fmt::print("{}\n", report.dump(2));
  fmt::print("expressions, {} on {}\n{:24}{:>14}{:>14}{:>14}{:>10}\n", how.precision_name(), how.device->description(),
             "microseconds", "expression", "by hand", "copy", "ratio");
  for (const Json& row : report["cases"]) {
    const auto figure = [&](const char* key) { return row[key].get<double>(); };
    fmt::print("{:24}{:14.2f}{:14.2f}{:14.2f}{:10.2f}\n", row["case"].get<std::string>(), 1e6 * figure("seconds"),
               1e6 * figure("hand_seconds"), 1e6 * figure("copy_seconds"), figure("over_hand"));
  }
}

}  // namespace ferrel::detail
