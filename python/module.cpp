#include "experiments/commands.hpp"
#include "experiments/exit_status.hpp"
#include "framework/error.hpp"
#include "python/bindings.hpp"
#include "python/job.hpp"

PYBIND11_MODULE(_core, module) {
  using namespace ferrel;
  using namespace ferrel::detail;
  using namespace ferrel::detail::python;
  require_instruction_set();
  module.attr("version") = FERREL_VERSION;
  py::register_exception<InputError>(module, "InputError", PyExc_ValueError);
  py::register_exception<RunError>(module, "RunError", PyExc_RuntimeError);
  module.def("main", run_program, py::call_guard<py::gil_scoped_release>());
  module.def("rank", rank_in_job);
  bind_array(module);
  bind_component(module);
  bind_model(module);
  bind_radiation(module);
}
