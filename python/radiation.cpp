#include "experiments/how.hpp"
#include "experiments/radiate_inputs.hpp"
#include "framework/settings/units.hpp"
#include "io/data/cf_units.hpp"
#include "io/netcdf_reader.hpp"
#include "python/array.hpp"
#include "python/bindings.hpp"

namespace ferrel::detail::python {
namespace {

/// A solver of either precision.
struct Radiation {
  std::map<std::string, AnyField> inputs, results;
  std::function<void(std::uint64_t seed)> solve;
};

/// `plan` is a `_Plan` of ferrel/_radiation.py, which has checked it.
RadiationOptions options_of(const py::object& plan) {
  const auto flag = [&](const char* key) { return plan.attr(key).cast<bool>(); };
  const auto text = [&](const char* key) { return plan.attr(key).cast<std::string>(); };
  const auto names = [&](const char* key) { return plan.attr(key).cast<std::vector<std::string>>(); };
  using enum RadiationOptions::Interpolate;
  using enum RadiationOptions::OutsideTables;
  RadiationOptions options;
  options.columns = plan.attr("columns").cast<Index>();
  options.layers = plan.attr("layers").cast<int>();
  options.surface_first = flag("surface_first");
  options.interpolate = flag("has_level_temperature") ? nothing
                        : flag("has_level_pressure")  ? temperature
                                                      : temperature_and_pressure;
  options.layer_above_top = flag("layer_above_top");
  options.outside_tables = text("outside_tables") == "clamp" ? clamp : stop;
  for (const std::string& gas : names("gases")) options.gases[gas] = GasLayout::field;
  for (const std::string& gas : names("constant_gases")) options.gases[gas] = GasLayout::constant;
  options.aerosols = names("aerosols");
  options.clouds = flag("clouds");
  if (flag("has_overlap_parameter")) options.overlap = CloudOverlap::exponential_random;
  options.reduced_tables = text("tables") == "reduced";
  options.longwave_two_stream = text("longwave") == "two_stream";
  options.clear_sky = flag("clear_sky");
  options.gravity = plan.attr("gravity").cast<double>();
  options.heat_capacity = plan.attr("heat_capacity").cast<double>();
  return options;
}

/// Named as `ferrel radiate` names them.
template <class Real>
std::map<std::string, AnyField> results_of(const RadiationSolver<Real>& solver) {
  std::map<std::string, AnyField> results;
  for (const Sky sky : {Sky::all, Sky::clear}) {
    if (sky == Sky::clear && !solver.options().clear_sky) continue;
    const std::string tag = sky == Sky::all ? "" : "cs";
    results["rsddir" + tag] = solver.direct_flux(sky);
    for (const Light light : {Light::longwave, Light::shortwave}) {
      const std::string kind = light == Light::longwave ? "rl" : "rs";
      results[kind + "u" + tag] = solver.up_flux(light, sky);
      results[kind + "d" + tag] = solver.down_flux(light, sky);
      results["tnt" + kind + tag] = solver.heating_rate(light, sky);
    }
  }
  return results;
}

template <class Real>
Radiation make(Device& device, const RadiationOptions& options) {
  const auto solver = std::make_shared<RadiationSolver<Real>>(device, options, NetcdfReader(), data_folder());
  return {radiate::inputs_of(*solver), results_of(*solver),
          [solver](std::uint64_t seed) { solver->solve({.seed = seed}); }};
}

Radiation make_radiation(const py::object& plan) {
  const auto device = Device::open(plan.attr("device").cast<std::string>(), plan.attr("threads").cast<int>());
  return (plan.attr("precision").cast<std::string>() == "f32" ? make<float> : make<double>)(*device, options_of(plan));
}

/// Each input is a contiguous buffer of doubles. The next call overwrites the results.
py::dict solve(const Radiation& radiation, const py::dict& inputs, std::uint64_t seed) {
  for (const auto& [name, values] : inputs) {
    const py::buffer_info buffer = values.cast<py::buffer>().request();
    upload(radiation.inputs.at(name.cast<std::string>()),
           std::span(static_cast<const double*>(buffer.ptr), buffer.size));
  }
  {
    const py::gil_scoped_release unlock;
    radiation.solve(seed);
  }
  py::dict results;
  for (const auto& [name, field] : radiation.results) results[py::str(name)] = array_of(field);
  return results;
}

/// A label of quite another kind was left by arithmetic, as "degree" is on a cosine, and says nothing.
bool needs_conversion(const std::string& label, const std::string& unit) {
  const std::string spelt = standard_spelling(label);
  if (const std::optional<Conversion> convert = conversion(spelt, unit)) return !convert->is_identity();
  return unit == "mol mol-1" && conversion(spelt, "kg kg-1");
}

}  // namespace

void bind_radiation(py::module_& module) {
  module.def("needs_conversion", needs_conversion);
  py::class_<Radiation>(module, "Radiation").def(py::init(&make_radiation)).def("solve", solve);
}

}  // namespace ferrel::detail::python
