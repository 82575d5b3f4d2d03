// A Python component is a plugin of the C interface, whose methods call a `Driver` of ferrel/_driver.py.

#include <utility>

#include "framework/component/input_file.hpp"
#include "framework/device/all_streams.hpp"
#include "plugins/foreign_component.hpp"
#include "plugins/python.hpp"
#include "python/array.hpp"
#include "python/bindings.hpp"

namespace ferrel::detail::python {
namespace {

/// May be copied and dropped without the interpreter's lock.
using Held = std::shared_ptr<const py::object>;

Held hold(py::object object) {
  return {new py::object(std::move(object)), [](const py::object* held) {
            const py::gil_scoped_acquire lock;
            delete held;
          }};
}

/// What Python's `Declarations` calls. It outlives `declare` only if the component keeps it.
struct Declaring {
  const FerrelCall* call = nullptr;
  std::vector<const FerrelField*> fields = {};

  Visit& visit() const {
    if (call == nullptr) throw InputError("Options and fields can be declared only in `declare`.");
    return *static_cast<Visit*>(call->internal);
  }
  /// So that the traceback shows the line.
  void raise_any_misuse() const {
    if (const auto error = std::exchange(visit().error, std::nullopt)) throw InputError(*error);
  }
};

template <class Result, class... Arguments>
auto through(Result (*FerrelFunctions::*function)(const FerrelCall*, Arguments...)) {
  return [function](Declaring& d, Arguments... arguments) {
    d.visit();
    if constexpr (std::is_void_v<Result>) {
      (d.call->ferrel->*function)(d.call, arguments...);
      d.raise_any_misuse();
    } else {
      const Result result = (d.call->ferrel->*function)(d.call, arguments...);
      d.raise_any_misuse();
      if constexpr (std::is_same_v<Result, const FerrelField*>) d.fields.push_back(result);
      return result;
    }
  };
}

py::bytes declare_file(const Declaring& declaring, const std::string& key, const std::string& help) {
  Declarations& d = *declaring.visit().declarations;
  const std::string name = d.text(key).help(help).required();
  if (!d.has(key)) return {};
  try {
    const InputFile file = find_input_file(name, d.where(key), d.services());
    d.pin(key, Setting::scalar(file.pinned));
    return file.path.string();
  } catch (const InputError& error) {
    d.fault(key, error.what());
    return {};
  }
}

py::tuple surroundings_of(const FerrelCall& call) {
  const FerrelGrid& grid = *call.grid;
  const FerrelPlanet& planet = *call.planet;
  return py::make_tuple(call.name, call.seed,
                        py::make_tuple(grid.global_columns, grid.levels, bytes_of(grid.longitude, grid.columns),
                                       bytes_of(grid.latitude, grid.columns), bytes_of(grid.area, grid.columns),
                                       bytes_of(grid.global_index, grid.columns)),
                        std::vector{planet.radius, planet.gravity, planet.rotation_period, planet.gas_constant,
                                    planet.heat_capacity, planet.surface_pressure, planet.obliquity,
                                    planet.eccentricity, planet.orbital_period, planet.solar_constant});
}

/// The driver returns None, or the text of an exception.
int status_of(const FerrelCall* call, const py::object& failure) {
  return failure.is_none() ? 0 : call->ferrel->fail(call, failure.cast<std::string>().c_str());
}

struct PythonType {
  ForeignType foreign;
  std::string file;
  Held make_driver;
};

class PythonComponent final : public Component {
 public:
  PythonComponent(PythonType type, Precision precision) : type_(std::move(type)), precision_(precision) {}

  void declare(Declarations& d) override {
    FerrelType& given = type_.foreign.given;
    given.type_data = this;
    // `checked` opens its memory for a call alone, and Python would crash on a view that it kept.
    const auto* kind = d.services().find<DeviceKind>();
    if (kind != nullptr && *kind == DeviceKind::checked) given.memory = FERREL_HOST_MEMORY;
    foreign_ = component_type_of(type_.foreign, type_.file).make(precision_);
    foreign_->declare(d);
  }
  void initialize(const Step& step) override {
    device_ = step.device().shared_from_this();
    foreign_->initialize(step);
  }
  void cold_start(const Step& step) override { foreign_->cold_start(step); }
  void run(const Step& step) override { foreign_->run(step); }
  bool runs_between() const override { return type_.foreign.given.run_between != nullptr; }
  void run_between(const Step& step) override { foreign_->run_between(step); }
  void settle(const Step& step) override { foreign_->settle(step); }
  void finalize(const Step& step) override { foreign_->finalize(step); }

  static int call_declare(const FerrelCall* call) {
    auto& self = *static_cast<PythonComponent*>(call->type_data);
    const py::gil_scoped_acquire lock;
    self.driver_ = hold((*self.type_.make_driver)());
    const auto declaring = std::make_shared<Declaring>(Declaring{call});
    const py::object failure = self.driver_->attr("declare")(declaring, *surroundings_of(*call));
    declaring->call = nullptr;
    self.fields_ = declaring->fields;
    self.addresses_.resize(self.fields_.size());
    return status_of(call, failure);
  }

  /// On a GPU each side waits for the other, so Python may use any stream.
  static int call_method(const FerrelCall* call, const char* method) {
    auto& self = *static_cast<PythonComponent*>(call->type_data);
    const FerrelStep& step = *call->step;
    const bool is_on_gpu = step.memory == FERREL_CUDA_MEMORY;
    if (is_on_gpu) self.device_->synchronize();
    const py::gil_scoped_acquire lock;
    self.show_fields(is_on_gpu);
    const py::object failure =
        self.driver_->attr("call")(method, step.seconds, step.begin, step.steps, step.year, step.month, step.day,
                                   step.time_of_day, step.year_fraction, step.rank, step.ranks, step.communicator);
    if (is_on_gpu) wait_for_all_streams(*self.device_);
    return status_of(call, failure);
  }

 private:
  /// Views are made once, unless memory moves. They own the inner component, and so its fields and their host copies.
  void show_fields(bool is_on_gpu) {
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      const FerrelField& field = *fields_[i];
      if (std::exchange(addresses_[i], field.data) == field.data) continue;
      constexpr ValueType types[] = {ValueType::f32, ValueType::f64, ValueType::i32, ValueType::i64};
      driver_->attr("attach")(i, Array{field.data,
                                       {field.rows, field.columns},
                                       types[field.type - FERREL_F32],
                                       is_on_gpu ? device_ : nullptr,
                                       foreign_});
    }
  }

  PythonType type_;
  Precision precision_;
  std::shared_ptr<Device> device_;
  std::shared_ptr<Component> foreign_;
  std::vector<const FerrelField*> fields_;
  std::vector<std::optional<void*>> addresses_;
  Held driver_;
};

/// `entry` is a `TypeEntry` of ferrel/_driver.py.
ComponentType type_of(const py::handle& entry) {
  const auto text = [&](const char* key) { return entry.attr(key).cast<std::string>(); };
  const auto if_defined = [&](const char* name, FerrelMethod method) {
    return entry.attr("methods").contains(name) ? method : nullptr;
  };
  const std::string name = text("name"), help = text("help"), role = text("role");
  constexpr auto call = PythonComponent::call_method;
  FerrelType given{.size = sizeof(FerrelType),
                   .type = name.c_str(),
                   .help = help.c_str(),
                   .role = role.c_str(),
                   .memory = FERREL_HOST_MEMORY | (entry.attr("uses_gpu").cast<bool>() ? FERREL_CUDA_MEMORY : 0),
                   .declare = PythonComponent::call_declare,
                   .initialize = if_defined("initialize", [](const FerrelCall* c) { return call(c, "initialize"); }),
                   .cold_start = if_defined("cold_start", [](const FerrelCall* c) { return call(c, "cold_start"); }),
                   .run = [](const FerrelCall* c) { return call(c, "run"); },
                   .run_between = if_defined("run_between", [](const FerrelCall* c) { return call(c, "run_between"); }),
                   .settle = if_defined("settle", [](const FerrelCall* c) { return call(c, "settle"); }),
                   .finalize = if_defined("finalize", [](const FerrelCall* c) { return call(c, "finalize"); })};

  std::vector<ForeignType> added;
  Visit visit{.types = &added};
  const auto add = [](const FerrelCall* c) {
    c->ferrel->add_type(c, static_cast<const FerrelType*>(c->type_data));
    return 0;
  };
  visit.make(add, {.type_data = &given});
  if (visit.error) throw InputError("has a faulty class, " + name + ": " + *visit.error);
  const PythonType type{added.front(), text("file"), hold(entry.attr("make_driver"))};
  return {name, type.foreign.role, help,
          [type](Precision precision) { return std::make_unique<PythonComponent>(type, precision); }};
}

std::vector<ComponentType> types_of(const py::object& entries) {
  std::vector<ComponentType> types;
  for (const py::handle entry : entries) types.push_back(type_of(entry));
  return types;
}

std::vector<ComponentType> load_file(const std::filesystem::path& file) {
  const py::gil_scoped_acquire lock;
  const py::object entries = py::module_::import("ferrel._driver").attr("load_plugin")(py::bytes(file.string()));
  if (py::isinstance<py::str>(entries)) throw InputError(entries.cast<std::string>());
  return types_of(entries);
}

}  // namespace

void bind_component(py::module_& module) {
  set_python_loader(load_file);
  module.def("set_script_types", [](const py::object& entries) { script_types() = types_of(entries); });
  const py::class_<FerrelField> handle(module, "FieldHandle");
  py::class_<Declaring, std::shared_ptr<Declaring>>(module, "Declaring")
      .def("number", through(&FerrelFunctions::number))
      .def("integer", through(&FerrelFunctions::integer))
      .def("flag", through(&FerrelFunctions::flag))
      .def("text", through(&FerrelFunctions::text))
      .def("file", declare_file)
      .def("refuse", through(&FerrelFunctions::refuse))
      .def("field", through(&FerrelFunctions::field), py::return_value_policy::reference)
      .def("within", through(&FerrelFunctions::within))
      .def("time_mean", through(&FerrelFunctions::time_mean))
      .def("or_default", through(&FerrelFunctions::or_default))
      .def("budget_flux", through(&FerrelFunctions::budget_flux))
      .def("budget_store", through(&FerrelFunctions::budget_store))
      .def("longest_step", through(&FerrelFunctions::longest_step))
      .def("default_period", through(&FerrelFunctions::default_period))
      .def("runs_at_end_of_period", through(&FerrelFunctions::runs_at_end_of_period));
}

}  // namespace ferrel::detail::python
