#pragma once

// The parts of the module ferrel._core, which ferrel/_core.pyi describes. What users call is written in Python.

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <vector>

namespace ferrel::detail::python {

namespace py = pybind11;

void bind_array(py::module_& module);
void bind_component(py::module_& module);
void bind_model(py::module_& module);
void bind_radiation(py::module_& module);

/// For `numpy.frombuffer`. pybind11's own NumPy header would tie a build to one major version of NumPy.
template <class T>
py::bytes bytes_of(const T* values, std::size_t count) {
  return {reinterpret_cast<const char*>(values), count * sizeof(T)};
}

template <class T>
py::bytes bytes_of(const std::vector<T>& values) {
  return bytes_of(values.data(), values.size());
}

}  // namespace ferrel::detail::python
