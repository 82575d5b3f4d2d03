#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "components/spectral/sphere/spherical_transform.hpp"
#include "experiments/bench.hpp"
#include "experiments/bench_transposes.hpp"
#include "experiments/best_time.hpp"
#include "experiments/commands.hpp"
#include "experiments/how.hpp"
#include "experiments/overrides.hpp"
#include "experiments/simulation.hpp"
#include "framework/error.hpp"
#include "framework/settings/options.hpp"

namespace ferrel::detail {
namespace {

using spectral::Sphere;

constexpr double infinity = std::numeric_limits<double>::infinity();

struct Problem {
  int fields;
  bool is_wind;
  Index repeats;
};

/// A white spectrum with no mean, which benchmarks/transforms_peer.py can make too.
std::vector<double> white_spectrum(const Sphere& sphere, int fields) {
  std::vector<double> values;
  values.reserve(sphere.degrees().size() * 2 * fields);
  for (Index row = 0; row < Index{2} * fields; ++row) {
    for (std::size_t i = 0; i < sphere.degrees().size(); ++i) {
      const Index n = sphere.degrees()[i], m = sphere.orders()[i];
      const bool is_zero = row % 2 == 0 ? n == 0 : m == 0;
      values.push_back(
          is_zero ? 0 : static_cast<double>((31 * n * n + 17 * m * m + 7 * n * m + 101 * row) % 2003) / 1001 - 1);
    }
  }
  return values;
}

template <class Real>
void require_memory(const How& how, const Sphere& sphere, int fields) {
  const std::size_t values = fields * (sphere.grid()->columns() + 4 * sphere.coefficients()->size());
  const std::size_t copies = how.device->kind() == DeviceKind::cuda ? 0 : 6 * sphere.degrees().size() * fields;
  const std::size_t bytes = values * sizeof(Real) + copies * sizeof(double) +
                            spectral::SphericalTransform<Real>::bytes_needed(how.device->kind(), sphere, fields);
  if (bytes <= how.free_bytes()) return;
  throw InputError(fmt::format("{} fields at T{} need {}, and {} has {}. Set fewer fields or a lower truncation.",
                               fields, sphere.truncation(), in_bytes(bytes), how.device->name(),
                               in_bytes(how.free_bytes())));
}

/// The first field's value a third of the way from pole to pole, at the second longitude.
template <class Real>
double probe(const Sphere& sphere, const Field<Real>& first_field) {
  const std::vector<Index>& columns = sphere.grid()->space->global_index;
  const auto found = std::ranges::find(columns, Index{sphere.rings() / 3} * sphere.longitudes() + 1);
  double value = found == columns.end() ? -infinity : to_host_as_double(first_field)[found - columns.begin()];
  sphere.ranks().maximum({&value, 1});
  return value;
}

template <class Real>
void measure(nlohmann::ordered_json& report, const How& how, const Sphere& sphere, const Problem& problem) {
  using Transform = spectral::SphericalTransform<Real>;
  using Clock = std::chrono::steady_clock;
  Device& device = *how.device;
  how.ranks.together([&] { require_memory<Real>(how, sphere, problem.fields); });
  const auto before = Clock::now();
  const Transform transform(device, sphere, problem.fields);
  device.synchronize();
  report["setup_seconds"] = std::chrono::duration<double>(Clock::now() - before).count();
  report["work_bytes"] = device.memory().statistics().used_bytes;

  const std::vector<double> spectrum = white_spectrum(sphere, problem.fields);
  const Field<const Real> given = constant<Real>(device, {2 * problem.fields, sphere.coefficients()->size()}, spectrum);
  const Field<Real> found = allocate_like(given);
  const Field<Real> values = allocate<Real>(device, {problem.fields, sphere.grid()->columns()});
  const auto half = [](const auto& field, int which) {
    return spectral::rows_of(field, which * field.shape().rows / 2, field.shape().rows / 2);
  };
  const auto there = problem.is_wind
                         ? Transform::wind_of(half(given, 0), half(given, 1), half(values, 0), half(values, 1))
                         : Transform::values_of(given, values);
  const auto back = problem.is_wind ? Transform::curl_and_divergence_of(half(values, 0), half(values, 1),
                                                                        half(found, 0), half(found, 1))
                                    : Transform::coefficients_of(values, found);

  const auto round_trip = [&] {
    transform.to_grid({there});
    transform.to_coefficients({back});
  };
  round_trip();  // touches all memory, and builds the graphs on a GPU
  BestTime best;
  for (Index repeat = 0; repeat < problem.repeats; ++repeat) best.take(how, round_trip);
  report["seconds"] = best.seconds;
  report["cpu_seconds"] = best.cpu_seconds;

  double error = 0;
  const std::vector<Real> result = to_host(found);
  for (std::size_t i = 0; i < result.size(); ++i) {
    error = std::isnan(result[i]) ? infinity : std::max(error, std::abs(static_cast<double>(result[i]) - spectrum[i]));
  }
  how.ranks.maximum({&error, 1});
  if (error == infinity) throw RunError("The round trip gave values that are not finite.");
  report["round_trip_error"] = error;

  if (problem.is_wind) return;
  const Field<Real> first_field = allocate<Real>(device, {1, sphere.grid()->columns()});
  transform.to_grid({Transform::values_of(spectral::rows_of(given, 0, 2), first_field)});
  report["probe"] = probe(sphere, first_field);
}

void report_transposes(nlohmann::ordered_json& report, const How& how, int repeats, bool as_json) {
  const ValueType type = how.precision == Precision::f32 ? ValueType::f32 : ValueType::f64;
  std::string text;
  for (const auto& times : measure_transposes(*how.device, how.ranks, type, repeats)) {
    report["transposes"].push_back({{"case", times.name},
                                    {"bytes", times.bytes},
                                    {"local_seconds", times.local},
                                    {"waiting_seconds", times.waiting},
                                    {"copy_seconds", times.copy},
                                    {"ratio", times.local / times.copy}});
    text += fmt::format("{:42}{:8.3f} ms of local work: {:.2f} times a copy of {}\n", times.name, 1e3 * times.local,
                        times.local / times.copy, in_bytes(times.bytes));
  }
  if (how.ranks.rank() == 0) fmt::print("{}", as_json ? report.dump(2) + "\n" : text);
}

}  // namespace

void bench_transforms_command(const Arguments& arguments) {
  CommandLine line("bench transforms",
                   "Times spherical harmonics to a Gaussian grid and back. --set takes truncation (85), fields (64), "
                   "kind (scalar, wind) and repeats (10). With kind=transposes it times those of a TransposableField.");
  if (!line.flag("json", "print the result as JSON").how().parse(arguments)) return;
  Faults faults;
  Options options("bench transforms", settings_of(line), faults);
  const auto truncation = options.integer("truncation").within(1, Sphere::highest_truncation).or_default(85);
  const auto fields = options.integer("fields").within(1, 100'000).or_default(64);
  const std::string kind = options.choice("kind", {"scalar", "wind", "transposes"}).or_default("scalar");
  const auto repeats = options.integer("repeats").within(1, 10'000).or_default(10);
  if (kind == "wind" && fields % 2 != 0) options.fault("fields", "a wind is two fields; give an even number.");
  for (const char* key : {"truncation", "fields"}) {
    if (kind == "transposes" && options.has(key)) options.fault(key, "has no effect on transposes. Remove it.");
  }
  options.finish();
  faults.throw_if_any();
  const How how = choose_how(line);
  print_warnings(how.warnings, how.ranks);

  nlohmann::ordered_json report = report_head("transforms", how);
  report.update({{"kind", kind}, {"repeats", repeats}});
  if (kind == "transposes") return report_transposes(report, how, static_cast<int>(repeats), line.has("json"));

  const Sphere sphere(static_cast<int>(truncation), 1, how.ranks);
  report.update(
      {{"truncation", truncation}, {"longitudes", sphere.longitudes()}, {"rings", sphere.rings()}, {"fields", fields}});
  const Problem problem{static_cast<int>(fields), kind == "wind", repeats};
  (how.precision == Precision::f32 ? measure<float> : measure<double>)(report, how, sphere, problem);
  if (how.ranks.rank() > 0) return;
  if (line.has("json")) {
    fmt::print("{}\n", report.dump(2));
  } else {
    fmt::print("{} {} fields at T{}, there and back, {} on {}: {:.2f} ms (best of {}), error {:.1e}\n", fields, kind,
               truncation, how.precision_name(), how.device->description(), 1e3 * report["seconds"].get<double>(),
               repeats, report["round_trip_error"].get<double>());
  }
}

}  // namespace ferrel::detail
