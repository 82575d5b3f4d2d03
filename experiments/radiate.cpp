#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <numeric>

#include "components/radiation/radiation_solver.hpp"
#include "experiments/commands.hpp"
#include "experiments/how.hpp"
#include "experiments/output_path.hpp"
#include "experiments/overrides.hpp"
#include "experiments/radiate_inputs.hpp"
#include "experiments/radiate_output.hpp"
#include "framework/error.hpp"

namespace ferrel::detail {
namespace {

using namespace radiate;
namespace fs = std::filesystem;

/// All that the file and the flags ask for.
struct Job {
  Sources sources;
  Rules rules;
  Index chunk_limit = 0;
  std::uint64_t seed = 0;
  bool heating_rates = false, direct_beam = false;
};

void read_method(Options& options, Job& job) {
  RadiationOptions& method = job.rules.options;
  const auto refuse_unless = [&](bool matters, std::initializer_list<const char*> keys, std::string_view what) {
    for (const char* key : keys) {
      if (!matters && options.has(key)) options.fault(key, fmt::format("it would have no effect without {}.", what));
    }
  };
  const bool is_rfmip = job.sources.dialect == Dialect::rfmip;
  job.chunk_limit = options.integer("chunk").within(1, 1e6).or_default(8192);
  job.heating_rates = options.flag("heating_rates").or_default(!is_rfmip);
  job.direct_beam = options.flag("direct_beam").or_default(!is_rfmip);
  method.band_fluxes = options.flag("band_fluxes").or_default(false);
  method.clear_sky = options.flag("clear_sky").or_default(false);
  if (options.choice("outside_tables", {"stop", "clamp"}).or_default("stop") == "clamp")
    method.outside_tables = RadiationOptions::OutsideTables::clamp;
  method.layer_above_top = options.flag("layer_above_top").or_default(false);
  refuse_unless(!job.sources.has("surface_pressure"), {"layer_above_top"},
                "pressures at the levels: the top layer already reaches zero pressure");

  method.longwave_two_stream =
      options.choice("longwave", {"no_scattering", "two_stream"}).or_default("no_scattering") == "two_stream";
  method.longwave_angles = static_cast<int>(options.integer("longwave_angles").within(1, 4).or_default(1));
  refuse_unless(!method.longwave_two_stream, {"longwave_angles"}, "longwave=no_scattering");

  const std::string roughness = options.choice("ice_roughness", {"smooth", "medium", "rough"}).or_default("medium");
  if (roughness != "medium") method.ice_roughness = roughness == "rough" ? IceRoughness::rough : IceRoughness::smooth;
  const bool is_exponential =
      options.choice("overlap", {"maximum_random", "exponential_random"}).or_default("maximum_random") !=
      "maximum_random";
  if (is_exponential) method.overlap = CloudOverlap::exponential_random;
  job.rules.decorrelation_length = options.option("decorrelation_length", "m").positive().or_default(2000);
  job.seed = options.integer("seed").at_least(0).or_default(0);
  refuse_unless(is_exponential, {"decorrelation_length"}, "overlap=exponential_random");
  refuse_unless(job.sources.clouds, {"ice_roughness", "overlap", "seed"}, "clouds");
  refuse_unless(!job.sources.clouds || job.sources.has("ice_water"), {"ice_roughness"}, "ice_water");
}

Job plan(const NetcdfSlabs& file, const Setting& settings) {
  Faults faults;
  Options options("radiate", settings, faults);
  const bool is_reduced = options.choice("tables", {"full", "reduced"}).or_default("full") == "reduced";
  const auto table = rrtmgp::open_table(NetcdfReader(), data_folder(), Light::shortwave,
                                        is_reduced ? rrtmgp::Resolution::reduced : rrtmgp::Resolution::full);
  Job job = {.sources = find_sources(file, options, table->numbers("tsi_default").at(0))};
  read_method(options, job);
  options.finish();
  faults.throw_if_any();

  const Sources& sources = job.sources;
  if (sources.grid.layer.size >= rrtmgp::most_layers) {
    throw InputError(fmt::format("{}: it has {} layers, and must have fewer than {}.", file.path(),
                                 sources.grid.layer.size, rrtmgp::most_layers));
  }
  job.rules.limits = rrtmgp::read_limits(*table);
  RadiationOptions& method = job.rules.options;
  method.reduced_tables = is_reduced;
  method.columns = sources.grid.chunk(0, job.chunk_limit).columns;
  method.layers = static_cast<int>(sources.grid.layer.size);
  method.surface_first = is_surface_first(file, sources);
  if (!sources.has("level_temperature")) method.interpolate = RadiationOptions::Interpolate::temperature;
  for (const auto& [key, source] : sources.by_key) {
    if (quantity(key).is_gas()) method.gases[key] = layout_of(key, source);
  }
  method.clouds = sources.clouds;
  if (sources.aerosols) method.aerosols.assign(rrtmgp::aerosol_names.begin(), rrtmgp::aerosol_names.end());
  return job;
}

/// A chunk with fewer columns than the field repeats its last.
void upload_chunk(const AnyField& field, const std::vector<double>& values, Index columns) {
  const Shape shape = field.shape();
  if (columns == shape.columns) return upload(field, std::span(values));
  std::vector<double> wider(shape.size());
  for (Index i = 0; i < shape.size(); ++i)
    wider[i] = values[i / shape.columns * columns + std::min(i % shape.columns, columns - 1)];
  upload(field, std::span<const double>(wider));
}

/// The names are those of CMIP, where it has one.
template <class Real>
void add_results(Output& output, const RadiationSolver<Real>& solver, const Job& job) {
  const RadiationOptions& options = solver.options();
  const auto lights = {std::tuple<Light, std::string, std::string>{Light::longwave, "l", "longwave"},
                       {Light::shortwave, "s", "shortwave"}};
  const auto add_flux = [&](std::string name, std::string standard_name, std::string long_name, const AnyField& field,
                            std::string band = {}) {
    output.add({std::move(name), std::move(standard_name), std::move(long_name), "W m-2", Vertical::level, field,
                std::move(band)});
  };
  for (const Sky sky : {Sky::all, Sky::clear}) {
    if (sky == Sky::clear && !options.clear_sky) continue;
    const std::string tag = sky == Sky::all ? "" : "cs", assuming = sky == Sky::all ? "" : "_assuming_clear_sky";
    for (const auto& [light, letter, word] : lights) {
      const std::string flux = fmt::format("{}_flux_in_air{}", word, assuming);
      add_flux(fmt::format("r{}u{}", letter, tag), "upwelling_" + flux, "", solver.up_flux(light, sky));
      add_flux(fmt::format("r{}d{}", letter, tag), "downwelling_" + flux, "", solver.down_flux(light, sky));
    }
    if (job.direct_beam) add_flux("rsddir" + tag, "", "Direct downwelling shortwave flux", solver.direct_flux(sky));
    for (const auto& [light, letter, word] : lights) {
      if (!job.heating_rates) break;
      output.add({fmt::format("tntr{}{}", letter, tag),
                  fmt::format("tendency_of_air_temperature_due_to_{}_heating{}", word, assuming), "", "K s-1",
                  Vertical::layer, solver.heating_rate(light, sky)});
    }
  }
  for (const auto& [light, letter, word] : lights) {
    if (!options.band_fluxes) break;
    const std::string band = word + "_band";
    output.add_bands(band, solver.band_wavenumbers(light));
    add_flux(fmt::format("r{}u_band", letter), "", "Upwelling flux in a band", solver.band_up_flux(light), band);
    add_flux(fmt::format("r{}d_band", letter), "", "Downwelling flux in a band", solver.band_down_flux(light), band);
  }
  if (options.aerosols.empty()) return;
  output.add({"od550aer", "atmosphere_optical_thickness_due_to_ambient_aerosol_particles",
              "Aerosol optical depth in the band of 550 nm", "1", Vertical::none, solver.aerosol_optical_depth()});
}

/// Returns the number of values that were clamped.
template <class Real>
Index solve_chunks(const NetcdfSlabs& file, Job& job, Device& device, Output& output) {
  RadiationSolver<Real> solver(device, job.rules.options, NetcdfReader(), data_folder());
  if (job.sources.aerosols)
    job.rules.aerosol_bins =
        NetcdfReader().open(data_folder() / "rrtmgp-aerosols-merra-sw.nc")->numbers("merra_aero_bin_lims");
  const std::map<std::string, AnyField> inputs = inputs_of(solver);
  add_results(output, solver, job);

  Index clamped = 0;
  for (Index first = 0; first < job.sources.grid.columns();) {
    const Chunk chunk = job.sources.grid.chunk(first, job.chunk_limit);
    const Air air = read_air(file, job.sources, job.rules, chunk);
    for (const auto& [key, field] : inputs) {
      if (air.values.contains(key)) upload_chunk(field, air.values.at(key), chunk.columns);
    }
    try {
      solver.solve({.seed = job.seed, .first_column = first});
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", file.path(), error.what()));
    }
    output.write(chunk, air);
    const std::vector<double> counts = to_host_as_double(solver.clamp_count(), CopyFor::output);
    clamped += air.clamped + static_cast<Index>(std::accumulate(counts.begin(), counts.begin() + chunk.columns, 0.0));
    first += chunk.columns;
  }
  return clamped;
}

}  // namespace

void radiate_command(const Arguments& arguments) {
  CommandLine line("radiate",
                   "Computes RRTMGP fluxes for the columns of a CF, RFMIP or all-sky file. --set gives options, and "
                   "inputs that the file lacks; see docs/radiate.md.");
  if (!line.positional("IN.nc").positional("OUT.nc").how().parse(arguments)) return;
  require_one_rank("radiate");
  const Setting settings = settings_of(line);
  const How how = choose_how(line);
  print_warnings(how.warnings, how.ranks);
  const fs::path input_path = line.text("IN.nc").value_or(""), output_path = line.text("OUT.nc").value_or("");
  check_output_path(input_path, output_path);

  const auto file = NetcdfSlabs::open(input_path);
  Job job = plan(*file, settings);
  for (const std::string& note : job.sources.notes) fmt::print(stderr, "note: {}\n", note);
  const bool single_precision = how.precision == Precision::f32;
  Output output(output_path,
                {{"Conventions", "CF-1.8"},
                 {"title", job.sources.clouds ? "All-sky broadband fluxes" : "Clear-sky broadband fluxes"},
                 {"source", fmt::format("Ferrel rrtmgp, {} on {}", how.precision_name(), how.device->name())},
                 {"settings", settings.entries.empty() ? "" : to_string(settings)}},
                *file, job.sources, single_precision);
  const Index clamped =
      (single_precision ? solve_chunks<float> : solve_chunks<double>)(*file, job, *how.device, output);
  output.finish();

  if (clamped > 0) fmt::print(stderr, "warning: {} values lay beyond the tables, and took their edge.\n", clamped);
  const std::vector<std::string> names = output.names();
  fmt::print("Wrote {} and {} for {} columns of {} layers to {} ({} on {}).\n",
             fmt::join(names.begin(), names.end() - 1, ", "), names.back(), job.sources.grid.columns(),
             job.sources.grid.layer.size, output_path.string(), how.precision_name(), how.device->name());
}

}  // namespace ferrel::detail
