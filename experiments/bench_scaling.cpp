#include <fmt/core.h>
#include <sys/resource.h>

#include <chrono>
#include <nlohmann/json.hpp>
#include <thread>

#include "components/common/planet.hpp"
#include "components/spectral_element/halo.hpp"
#include "experiments/bench.hpp"
#include "experiments/bench_scaling_halos.hpp"
#include "experiments/builtin.hpp"
#include "experiments/commands.hpp"
#include "experiments/shipped.hpp"

namespace ferrel::detail {
namespace {

using Json = nlohmann::ordered_json;
using spectral_element::detail::CubedSphere;
using spectral_element::detail::HaloRecord;

constexpr double fine_spacing = 25e3;  // [m]
constexpr int many_ranks = 1024;
constexpr int most_gpus = 64;

/// One run of the model. Times and sizes are the greatest over its ranks.
struct Timing {
  double seconds = 0;
  double waiting_seconds = 0;
  double memory_bytes = 0;    ///< The device's peak so far.
  double resident_bytes = 0;  ///< The process's peak so far.
  double rows_an_exchange = 0;
  std::uint64_t state_hash = 0;
};

Timing time_on(const Communicator& ranks, const Simulation& simulation) {
  HaloRecord record;
  Services services = builtin_services();
  services.provide(ranks);
  services.provide(&record);
  Model model(simulation.model.resolved(), builtin_registry(), simulation.how.precision, std::move(services));
  model.start(simulation.how.device);
  const double seconds = time_steps(model);

  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  double most[] = {record.waiting_seconds, static_cast<double>(model.device().memory().statistics().peak_bytes),
                   1024.0 * static_cast<double>(usage.ru_maxrss),
                   static_cast<double>(record.rows) / static_cast<double>(std::max<Index>(record.exchanges, 1))};
  ranks.maximum(most);
  return {seconds, most[0], most[1], most[2], most[3], model.state_hash()};
}

/// All ranks and rank 0 alone take turns, and the best time of each counts. All ranks go first, and the sizes are
/// those of the first turn, because peaks never fall.
std::pair<Timing, Timing> time_both(const Simulation& simulation, Index repeats) {
  const Communicator& ranks = simulation.how.ranks;
  const auto keep_best = [](Timing& best, const Timing& latest) {
    if (best.seconds == 0) best = latest;
    if (latest.seconds > best.seconds) return;
    best.seconds = latest.seconds;
    best.waiting_seconds = latest.waiting_seconds;
  };
  Timing all, one;
  for (Index turn = 0; turn < repeats; ++turn) {
    const auto start = std::chrono::steady_clock::now();
    keep_best(all, time_on(ranks, simulation));
    simulation.how.device->memory().release_unused();
    // A rank that waits in MPI spins, which would slow the lone one and flatter the ratio.
    if (ranks.rank() > 0) std::this_thread::sleep_for(ranks.size() * (std::chrono::steady_clock::now() - start));
    ranks.on_first([&] { keep_best(one, time_on({}, simulation)); });
    simulation.how.device->memory().release_unused();
  }
  return {all, one};
}

Json json_of(const Timing& timing) {
  return {{"seconds", timing.seconds},
          {"waiting_seconds", timing.waiting_seconds},
          {"memory_bytes", static_cast<Index>(timing.memory_bytes)},
          {"peak_resident_bytes", static_cast<Index>(timing.resident_bytes)},
          {"state_hash", fmt::format("{:016x}", timing.state_hash)}};
}

/// The model's inputs, in the units of the command line.
Json assumptions_of(const CommandLine& line) {
  Setting given;
  for (const std::string key : {"latency", "bandwidth", "element-time"}) {
    if (const auto value = line.text(key)) given.set(key, Setting::scalar(*value, "--" + key));
  }
  Faults faults;
  Options options("bench scaling", given, faults);
  const double latency = options.option("latency").within(0, 1e9).or_default(10);
  const double bandwidth = options.option("bandwidth").within(1e-9, 1e9).or_default(12.5);
  const double element_time = options.option("element-time").within(1e-9, 1e9).or_default(1);
  faults.throw_if_any();
  return {{"latency_us", latency}, {"bandwidth_gb_per_s", bandwidth}, {"element_level_time_ns", element_time}};
}

Json halo_model(const CubedSphere& sphere, const Simulation& simulation, const Json& assumptions, double rows) {
  const double value_bytes = simulation.how.precision == Precision::f32 ? 4 : 8;
  const HaloAssumptions assumed{1e-6 * assumptions["latency_us"].get<double>(),
                                1e9 * assumptions["bandwidth_gb_per_s"].get<double>(),
                                1e-9 * assumptions["element_level_time_ns"].get<double>() * simulation.model.levels(),
                                rows * spectral_element::detail::nodes * value_bytes};
  Json table = Json::array();
  for (int gpus = 1; gpus <= most_gpus; gpus *= 2) {
    const HaloForecast forecast = forecast_exchange(sphere, gpus, assumed);
    const double speedup = sphere.elements() * assumed.element_time / forecast.seconds;
    table.push_back({{"gpus", gpus},
                     {"elements", forecast.elements},
                     {"boundary_elements", forecast.boundary_elements},
                     {"messages", forecast.messages},
                     {"bytes", forecast.bytes},
                     {"modelled_speedup", speedup},
                     {"modelled_efficiency", speedup / gpus}});
  }
  return {{"note", "A model of the core alone, not a measurement. Counts and sizes are the real partitions'."},
          {"resolution_km", fine_spacing / 1e3},
          {"assumed", assumptions},
          {"values_a_node", rows},
          {"per_exchange", table}};
}

void print(const Json& report) {
  const auto number = [](const Json& object, const char* key) { return object.at(key).get<double>(); };
  const auto text = [](const Json& object, const char* key) { return object.at(key).get<std::string>(); };
  fmt::print("{}: {} columns x {} levels, {} steps, {} on {} (best of {})\n", text(report, "experiment"),
             number(report, "columns"), number(report, "levels"), number(report, "steps"), text(report, "precision"),
             text(report, "hardware"), number(report, "repeats"));
  fmt::print("  ranks   seconds   waiting   fields a rank   resident a rank   state hash\n");
  for (const auto& [ranks, key] : {std::pair{1.0, "one_rank"}, {number(report, "ranks"), "all_ranks"}}) {
    const Json& run = report.at(key);
    fmt::print("  {:5}{:10.3f}{:10.3f}{:>16}{:>18}   {}\n", ranks, number(run, "seconds"),
               number(run, "waiting_seconds"), in_bytes(run.at("memory_bytes")),
               in_bytes(run.at("peak_resident_bytes")), text(run, "state_hash"));
  }
  fmt::print("  speed-up {:.2f}{}\n\n", number(report, "speedup"),
             report.at("ranks") == 1 ? "; start it with mpirun to compare more ranks" : "");

  const Json& partition = report.at("partition");
  fmt::print("Partitioning {} km ({} elements) for {} ranks: {:.3f} s on the slowest, {:.3f} s for all in turn\n\n",
             number(partition, "resolution_km"), number(partition, "elements"), number(partition, "ranks"),
             number(partition, "slowest_rank_seconds"), number(partition, "all_ranks_seconds"));

  const Json& model = report.at("halo_model");
  const Json& assumed = model.at("assumed");
  fmt::print("{}\nOne exchange at {} km, assuming {} us a message, {} GB/s, and {} ns an element and level:\n",
             text(model, "note"), number(model, "resolution_km"), number(assumed, "latency_us"),
             number(assumed, "bandwidth_gb_per_s"), number(assumed, "element_level_time_ns"));
  fmt::print("   GPUs  elements  boundary  messages      sent  speed-up  efficiency\n");
  for (const Json& row : model.at("per_exchange")) {
    fmt::print("  {:5}{:10}{:10}{:10}{:>10}{:10.1f}{:11.0f}%\n", number(row, "gpus"), number(row, "elements"),
               number(row, "boundary_elements"), number(row, "messages"), in_bytes(row.at("bytes")),
               number(row, "modelled_speedup"), 100 * number(row, "modelled_efficiency"));
  }
}

}  // namespace

void bench_scaling_command(const Arguments& arguments) {
  CommandLine line(
      "bench scaling",
      "Under mpirun, times an experiment at 200 km on all ranks and on one. It also times partitioning, and "
      "models the core on up to 64 GPUs.");
  line.option("experiment", "NAME", "a shipped experiment (default: aquaplanet)")
      .option("duration", "TIME", "how long to simulate (default: 2h)")
      .option("repeats", "N", "runs on each side; the best counts (default: 3)")
      .option("latency", "MICROSECONDS", "the model's time for each message (default: 10)")
      .option("bandwidth", "GB_PER_SECOND", "the model's rate of sending from a GPU (default: 12.5)")
      .option("element-time", "NANOSECONDS", "the model's work on an element's level between exchanges (default: 1)");
  if (!line.flag("json", "print JSON").how().parse(arguments)) return;
  const Index repeats = line.count("repeats", 3, 1000);
  const Json assumptions = assumptions_of(line);

  const std::string name = line.text("experiment").value_or("aquaplanet");
  Setting experiment = shipped_experiment(name);
  if (experiment.find("resolution") == nullptr) {
    throw InputError(fmt::format("--experiment {} has no global grid to split. Try aquaplanet.", name));
  }
  experiment.set("resolution", Setting::scalar("200 km"));
  experiment.set("duration", Setting::scalar("2 h"));
  const Simulation simulation = prepare_benchmark(std::move(experiment), line);
  const How& how = simulation.how;
  double share = static_cast<double>(simulation.model.wiring().bytes);
  how.ranks.maximum({&share, 1});
  how.ranks.on_first([&] {
    if (share * how.ranks.size() <= static_cast<double>(how.device->free_bytes())) return;
    throw InputError("the whole model does not fit on one rank. Use a coarser resolution or fewer levels.");
  });

  const auto [all, one] = time_both(simulation, repeats);
  how.ranks.on_first([&, &all = all, &one = one] {
    const int edge =
        CubedSphere::elements_per_edge_for(fine_spacing / Planet{}.radius, spectral_element::detail::degree);
    const PartitionTimes partition = time_partitions(edge, many_ranks);
    const CubedSphere sphere(edge, spectral_element::detail::degree);
    Json report = report_head("scaling", how);
    report.update({{"experiment", name},
                   {"columns", simulation.model.grid().space->global_size},
                   {"levels", simulation.model.levels()},
                   {"steps", simulation.model.total_steps()},
                   {"repeats", repeats},
                   {"one_rank", json_of(one)},
                   {"all_ranks", json_of(all)},
                   {"speedup", one.seconds / all.seconds},
                   {"partition",
                    {{"resolution_km", fine_spacing / 1e3},
                     {"elements", sphere.elements()},
                     {"ranks", many_ranks},
                     {"sphere_seconds", partition.sphere},
                     {"slowest_rank_seconds", partition.slowest_rank},
                     {"all_ranks_seconds", partition.all_ranks}}},
                   {"halo_model", halo_model(sphere, simulation, assumptions, one.rows_an_exchange)}});
    if (line.has("json")) return fmt::print("{}\n", report.dump(2, ' ', false, Json::error_handler_t::replace));
    print(report);
  });
}

}  // namespace ferrel::detail
