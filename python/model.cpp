#include <fmt/core.h>

#include "components/common/short_names.hpp"
#include "couplers/branch.hpp"
#include "experiments/extension.hpp"
#include "experiments/interruptions.hpp"
#include "experiments/run_experiment.hpp"
#include "experiments/shipped.hpp"
#include "experiments/summary.hpp"
#include "framework/component/box_core.hpp"
#include "framework/device/all_streams.hpp"
#include "framework/grid/point_interpolation.hpp"
#include "framework/settings/units.hpp"
#include "io/experiment_file.hpp"
#include "python/array.hpp"
#include "python/bindings.hpp"
#include "python/job.hpp"

namespace ferrel::detail::python {
namespace {

namespace fs = std::filesystem;

void unlocked(const std::function<void()>& work) {
  const py::gil_scoped_release unlock;
  in_job(work);
}

/// Messages then name an entry as the script does: experiment['components'][1]['depth'].
void mark_as_dict(Setting& setting, const std::string& where) {
  setting.where = where;
  for (std::size_t i = 0; i < setting.items.size(); ++i)
    mark_as_dict(setting.items[i], fmt::format("{}[{}]", where, i));
  for (auto& [key, value] : setting.entries) mark_as_dict(value, fmt::format("{}['{}']", where, key));
}

/// A dict comes as JSON, which is YAML, and so meets the rules and limits of a file.
Setting read(const std::string& source, bool is_dict) {
  if (!is_dict) return load_experiment(source);
  Setting experiment = parse_yaml(source, "the dict");
  mark_as_dict(experiment, "experiment");
  return with_parents(std::move(experiment));
}

py::object to_python(const Setting& setting) {
  if (setting.is_scalar()) return py::str(setting.text);
  py::list items;
  py::dict entries;
  for (const Setting& item : setting.items) items.append(to_python(item));
  for (const auto& [key, value] : setting.entries) entries[py::str(key)] = to_python(value);
  return setting.is_list() ? py::object(items) : py::object(entries);
}

void say(const std::string& text) {
  fmt::print("{}\n", text);
  std::fflush(stdout);
}

void make_empty_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw InputError(fmt::format("cannot make the folder {}: {}.", folder.string(), error.message()));
  if (!fs::is_empty(folder))
    throw InputError(fmt::format("{} is not empty. Give the model a new folder as its output.", folder.string()));
}

Simulation started(const Setting& experiment, const Arguments& flags) {
  CommandLine line("Model", "");
  line.option("duration", "TIME", "").option("output", "FOLDER", "").option("restart", "FILE", "").how().parse(flags);
  Simulation simulation = prepare(experiment, line, Log{say});
  const Communicator& ranks = simulation.how.ranks;
  std::optional<Checkpoint> source;
  if (const auto file = line.text("restart")) {
    source.emplace(*file, ranks);
    simulation.prefer(source->moment().precision);
    const BranchReport branch = simulation.model.differences_from(*source);
    if (ranks.rank() == 0) say(restart_text(simulation, *source, branch));
  }
  if (const auto lack = simulation.lack_of_memory()) throw InputError(*lack);
  if (const auto folder = line.text("output")) ranks.on_first([&] { make_empty_folder(*folder); });
  if (source) {
    simulation.model.resume(simulation.how.device, *source);
  } else {
    simulation.model.start(simulation.how.device);
  }
  return simulation;
}

std::unique_ptr<Simulation> make_model(const std::string& source, bool is_dict, const Arguments& flags) {
  std::unique_ptr<Simulation> simulation;
  unlocked([&] { simulation = std::make_unique<Simulation>(started(read(source, is_dict), flags)); });
  return simulation;
}

/// Returns the run's folder. Ctrl-C, which the run hears itself, comes out as it does anywhere in Python.
py::bytes run(const std::string& source, bool is_dict, Arguments flags) {
  fs::path folder;
  try {
    unlocked([&] {
      const Setting experiment = read(source, is_dict);
      flags.emplace_back("EXPERIMENT");
      folder = run_experiment(flags, &experiment);
    });
  } catch (const RunError& error) {
    if (Interruptions::take_signal() != Interruptions::Request::stop) throw;
    PyErr_SetString(PyExc_KeyboardInterrupt, error.what());
    throw py::error_already_set();
  }
  return folder.string();
}

/// The name, the unit and whether it is exchanged, of each field that a component declared.
py::list fields_of(const Model& model) {
  py::list fields;
  for (const ComponentReport& component : model.wiring().components) {
    if (component.type == "output") continue;
    for (const auto& [verb, name, unit, note] : component.fields) {
      const bool is_exchanged = verb == "owns" || verb == "adds to";
      if (!is_exchanged && verb != "state" && verb != "tendency of") continue;
      const std::string owner = is_exchanged ? "" : component.name + (verb == "state" ? "." : ".held_tendency_of_");
      fields.append(py::make_tuple(owner + name, unit, is_exchanged));
    }
  }
  return fields;
}

/// Of each face, p / p_s at the planet's own surface pressure. The experiment has that in whatever unit it was given.
std::vector<double> hybrid_faces(const Setting& experiment) {
  const double surface_pressure = parse_quantity(text_at(experiment, {"planet", "surface_pressure"}), "Pa");
  const Setting& levels = *experiment.find("levels");
  const std::vector<Setting>&a = levels.find("a")->items, &b = levels.find("b")->items;
  std::vector<double> faces;
  for (std::size_t k = 0; k < a.size(); ++k)
    faces.push_back(parse_quantity(a[k].text, "Pa") / surface_pressure + parse_quantity(b[k].text, "1"));
  return faces;
}

py::dict facts_of(const Simulation& simulation) {
  const Model& model = simulation.model;
  const Grid& grid = model.grid();
  py::dict facts;
  facts["experiment"] = to_python(simulation.pinned());
  facts["heading"] = heading(simulation);
  facts["warnings"] = simulation.how.ranks.rank() == 0 ? simulation.warnings : std::vector<std::string>{};
  facts["ranks"] = simulation.how.ranks.size();
  facts["dt"] = model.clock().step().count();
  facts["start"] = to_string(model.clock().start());
  facts["calendar"] = model.clock().calendar().name();
  facts["faces"] = model.box() != nullptr ? std::vector<double>{} : hybrid_faces(model.resolved());
  facts["total_steps"] = model.total_steps();
  facts["fields"] = fields_of(model);
  facts["grid"] = py::make_tuple(grid.space->global_size, model.levels(), bytes_of(grid.longitude),
                                 bytes_of(grid.latitude), bytes_of(grid.area), bytes_of(grid.space->global_index));
  py::list axes;
  if (const BoxGrid* box = model.box()) {
    const auto add = [&](const Axis& axis) {
      axes.append(py::make_tuple(axis.name, axis.unit, bytes_of(axis.values)));
    };
    add(box->vertical);
    for (const Axis& axis : box->horizontal) add(axis);
  }
  facts["box"] = axes;
  return facts;
}

/// With where its points lie: on the grid's "columns", "everywhere" alike, or on a space of its "own".
py::tuple field_of(const Simulation& simulation, const std::string& name) {
  const AnyField field = simulation.model.field(name);
  const Space* space = field.space().get();
  const Space& columns = *simulation.model.grid().space;
  const bool is_on_grid = space != nullptr && space->name == columns.name && space->global_size == columns.global_size;
  return py::make_tuple(array_of(field), space == nullptr ? "everywhere" : is_on_grid ? "columns" : "own");
}

/// For each point of a regular grid, row by row: the first of its terms. For each term: its column and its weight.
py::tuple stencils(const Simulation& simulation, const std::vector<double>& longitudes,
                   const std::vector<double>& latitudes) {
  std::vector<Index> firsts, columns;
  std::vector<double> weights;
  for (const double latitude : latitudes) {
    for (const double longitude : longitudes) {
      firsts.push_back(std::ssize(columns));
      for (const StencilTerm& term : simulation.model.grid().stencil(longitude, latitude)) {
        columns.push_back(term.column);
        weights.push_back(term.weight);
      }
    }
  }
  return py::make_tuple(bytes_of(firsts), bytes_of(columns), bytes_of(weights));
}

/// `[component][row][point]` of a vector, in each point's own east and north.
py::bytes vector_at(const Simulation& simulation, const std::string& eastward, const std::string& northward,
                    const std::vector<double>& longitudes, const std::vector<double>& latitudes) {
  const Model& model = simulation.model;
  Grid plain = model.grid();  // which hides its sharp stencil, as streams do not use that
  plain.stencil = std::cref(model.grid().stencil);
  const PointInterpolation points(plain, longitudes, latitudes);
  return bytes_of(points.on_levels({model.field(eastward), model.field(northward)}));
}

py::list all_gather(const Simulation& simulation, const std::string& part) {
  py::list parts;
  for (const std::string& bytes : simulation.how.ranks.all_gather(part)) parts.append(py::bytes(bytes));
  return parts;
}

std::int64_t steps_in(const Simulation& simulation, const std::string& length) {
  const Clock& clock = simulation.model.clock();
  const Duration span =
      clock.calendar().between(clock.date(), clock.calendar().add(clock.date(), parse_period(length)));
  if (span % clock.step() != Duration{0})
    throw InputError(fmt::format("'{}' is not a whole number of steps of {}.", length, to_string(clock.step())));
  return span / clock.step();
}

py::list short_name_table() {
  py::list table;
  for (const ShortName& entry : short_names())
    table.append(py::make_tuple(entry.name, entry.field, entry.long_name, entry.standard_name.value_or(entry.field)));
  return table;
}

}  // namespace

void bind_model(py::module_& module) {
  module.def("run", run);
  module.def("short_names", short_name_table);
  py::class_<Simulation>(module, "Model")
      .def(py::init(&make_model))
      .def("facts", facts_of)
      .def("field", field_of)
      .def("stencils", stencils)
      .def("vector_at", vector_at)
      .def("all_gather", all_gather)
      .def("steps_in", steps_in)
      .def("steps", [](const Simulation& self) { return self.model.clock().steps(); })
      .def("date", [](const Simulation& self) { return to_string(self.model.clock().date()); })
      .def("step", [](Simulation& self) { unlocked([&] { self.model.step(); }); })
      .def("wait", [](Simulation& self) { unlocked([&] { wait_for_all_streams(self.model.device()); }); })
      .def("finish", [](Simulation& self) { unlocked([&] { self.model.finish(); }); })
      .def("checkpoint",
           [](const Simulation& self, const std::string& file) {
             unlocked([&] { write_checkpoint(file, self.model.snapshot(), provenance_of(self)); });
           })
      .def("state_hash", [](const Simulation& self) {
        std::uint64_t hash = 0;
        unlocked([&] { hash = self.model.state_hash(); });
        return hash;
      });
}

}  // namespace ferrel::detail::python
