#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "components/spectral_element/cells.hpp"
#include "experiments/bench.hpp"
#include "experiments/bench_remap.kernels.hpp"
#include "experiments/best_time.hpp"
#include "experiments/commands.hpp"
#include "experiments/overrides.hpp"
#include "experiments/simulation.hpp"
#include "framework/grid/remapping.hpp"

namespace ferrel::detail {
namespace {

using Json = nlohmann::ordered_json;

/// Rough, and in closed form, so that another program can be given the same.
double pattern(double longitude, double latitude) {
  return 2 + std::sin(37 * longitude + 1) * std::cos(23 * latitude) + std::sin(latitude + 2 * longitude) / 2;
}

double integral(const Grid& grid, std::span<const double> values) {
  long double sum = 0;
  for (Index i = 0; i < grid.columns(); ++i) sum += static_cast<long double>(grid.area[i] * values[i]);
  return static_cast<double>(sum);
}

struct Case {
  Mesh source;
  Mesh target;
  Index rows;
  Index repeats;
  bool shows_values;
};

Json measure(const How& how, const Case& task) {
  Device& device = *how.device;
  const Grid& from = *task.source.grid;
  const Grid& to = *task.target.grid;
  const ValueType type = how.precision == Precision::f32 ? ValueType::f32 : ValueType::f64;
  Remapping remapping;
  BestTime weights;
  for (Index turn = 0; turn < std::min<Index>(task.repeats, 2); ++turn) {
    weights.take(how,
                 [&] { remapping = {device, task.source, task.target, RemapMethod::conservative, {type, task.rows}}; });
  }

  const auto field = [&](ValueType of, Shape shape) {
    const AnyField made(of, shape);
    made.allocate(device);
    fill(made, 1);
    return made;
  };
  const AnyField source = field(type, {task.rows, from.columns()});
  const AnyField target = field(type, {task.rows, to.columns()});
  const Index sums = padded(static_cast<Index>(source.bytes() / sizeof(float)) / 16);
  const AnyField read = field(ValueType::f32, {4, 4 * sums});
  const AnyField written = field(ValueType::f32, {1, sums});
  BestTime apply, stream;  // by turns, so that each pushes the other's data out of the caches
  for (Index turn = 0; turn < task.repeats; ++turn) {
    apply.take(how, [&] { remapping.apply(source, target); });
    stream.take(how, [&] { device.launch({sums}, ReadSixteen{read.view<const float>(), written.view<float>()}); });
  }
  const auto streamed = static_cast<double>(read.bytes() + written.bytes());
  const auto moved = static_cast<double>(source.bytes() + target.bytes());

  std::vector<double> before(from.columns());
  for (Index i = 0; i < from.columns(); ++i) before[i] = pattern(from.longitude[i], from.latitude[i]);
  const AnyField level = field(type, {1, from.columns()});
  const AnyField result = field(type, {1, to.columns()});
  upload(level, before);
  remapping.apply(level, result);
  const std::vector<double> after = to_host_as_double(result);

  Json report = {{"source_columns", from.columns()},
                 {"target_columns", to.columns()},
                 {"weights_seconds", weights.seconds},
                 {"weights_cpu_seconds", weights.cpu_seconds},
                 {"apply_seconds", apply.seconds},
                 {"apply_cpu_seconds", apply.cpu_seconds},
                 {"bytes_per_second", streamed / stream.seconds},
                 {"bound_seconds", stream.seconds * moved / streamed},
                 {"bound_cpu_seconds", stream.cpu_seconds * moved / streamed},
                 {"conservation_error", std::abs(integral(to, after) / integral(from, before) - 1)}};
  if (task.shows_values) report["values"] = after;
  return report;
}

}  // namespace

void bench_remap_command(const Arguments& arguments) {
  CommandLine line("bench remap",
                   "Times conservative weights, and their use, from 0.25 to 1 degree and from a cubed sphere as fine. "
                   "--set takes source and target (counts of latitudes), elements (along a cube's edge; 0 for none), "
                   "rows, repeats, and values (to list a remapped pattern in the JSON).");
  if (!line.flag("json", "print the result as JSON").how().parse(arguments)) return;
  require_one_rank("bench remap");
  const Setting settings = settings_of(line);
  Faults faults;
  Options options("bench remap", settings, faults);
  const auto source = static_cast<int>(options.integer("source").within(1, 1800).or_default(720));
  const auto target = static_cast<int>(options.integer("target").within(1, 1800).or_default(180));
  const auto elements = static_cast<int>(options.integer("elements").within(0, 256).or_default(120));
  const Index rows = options.integer("rows").within(1, 128).or_default(32);
  const Index repeats = options.integer("repeats").within(1, 1000).or_default(10);
  const bool shows_values = options.flag("values").or_default(false);
  options.finish();
  faults.throw_if_any();
  const How how = choose_how(line);

  const double columns = std::max(2.0 * source * source, 54.0 * elements * elements) + 2.0 * target * target;
  if (const auto bytes = static_cast<std::size_t>(columns * (17 * static_cast<double>(rows) + 300));
      bytes > how.free_bytes()) {
    throw InputError(fmt::format("These grids need about {}, but {} has {} free. Use fewer rows or latitudes.",
                                 in_bytes(bytes), how.device->name(), in_bytes(how.free_bytes())));
  }

  Json report = report_head("remap", how);
  report["rows"] = rows;
  const Mesh coarse = lat_lon_mesh(2 * target, target, 1);
  report["lat_lon"] = measure(how, {lat_lon_mesh(2 * source, source, 1), coarse, rows, repeats, shows_values});
  if (elements > 0)
    report["cube"] =
        measure(how, {spectral_element::detail::cubed_sphere_mesh(elements, 1), coarse, rows, repeats, false});
  print_warnings(how.warnings, how.ranks);
  if (line.has("json")) return fmt::print("{}\n", report.dump(2));
  for (const char* name : {"lat_lon", "cube"}) {
    if (!report.contains(name)) continue;
    const auto figure = [&](const char* key) { return report[name][key].get<double>(); };
    fmt::print(
        "remap from {}, {} to {} columns, {} on {}: weights {:.3f} s; {} rows in {:.2f} ms, {:.2f} times the "
        "bandwidth bound; conserved to {:.1e}\n",
        name, figure("source_columns"), figure("target_columns"), how.precision_name(), how.device->description(),
        figure("weights_seconds"), rows, 1e3 * figure("apply_seconds"),
        figure("apply_seconds") / figure("bound_seconds"), figure("conservation_error"));
  }
}

}  // namespace ferrel::detail
