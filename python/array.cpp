#include "python/array.hpp"

#include <dlpack/dlpack.h>

#include "framework/device/foreign_work.hpp"
#include "python/bindings.hpp"

namespace ferrel::detail::python {
namespace {

/// DLPack 1.0's DLManagedTensorVersioned, which Debian 12's header lacks.
struct VersionedTensor {
  std::uint32_t major_version = 1;
  std::uint32_t minor_version = 0;
  void* manager_ctx = nullptr;
  void (*deleter)(VersionedTensor*) = nullptr;
  std::uint64_t flags = 0;
  DLTensor dl_tensor = {};
};
constexpr std::uint64_t read_only_flag = 1;

template <class Tensor>
constexpr const char* capsule_name = std::is_same_v<Tensor, VersionedTensor> ? "dltensor_versioned" : "dltensor";

template <class Tensor>
struct Export {
  Tensor tensor = {};
  Array array;
  std::vector<std::int64_t> shape, strides;
};

/// A consumer may call it on any thread, and the interpreter's lock keeps two from the device's pool at once.
template <class Tensor>
void delete_export(Tensor* tensor) {
  if (Py_IsInitialized() == 0) return;
  const PyGILState_STATE lock = PyGILState_Ensure();
  delete static_cast<Export<Tensor>*>(tensor->manager_ctx);
  PyGILState_Release(lock);
}

/// A consumer renames the capsule, and then owns the tensor.
template <class Tensor>
void delete_unless_taken(PyObject* capsule) {
  if (PyCapsule_IsValid(capsule, capsule_name<Tensor>) != 0)
    delete_export(static_cast<Tensor*>(PyCapsule_GetPointer(capsule, capsule_name<Tensor>)));
}

DLDevice place_of(const Array& array) {
  if (!array.device) return {kDLCPU, 0};
  return array.device->kind() == DeviceKind::cuda ? DLDevice{kDLCUDA, flushed_place(*array.device).ordinal}
                                                  : DLDevice{kDLExtDev, 0};
}

template <class Tensor>
py::object capsule_of(const Array& array, const std::vector<std::int64_t>& shape, bool is_read_only) {
  auto held = std::make_unique<Export<Tensor>>();
  held->array = array;
  held->shape = shape;
  held->strides.assign(shape.size(), array.shape.stride());
  held->strides.back() = 1;
  Tensor& tensor = held->tensor;
  tensor.dl_tensor = {.data = array.data,
                      .device = place_of(array),
                      .ndim = static_cast<int>(shape.size()),
                      .dtype = {static_cast<std::uint8_t>(is_real(array.type) ? kDLFloat : kDLInt),
                                static_cast<std::uint8_t>(8 * size_of(array.type)), 1},
                      .shape = held->shape.data(),
                      .strides = held->strides.data()};
  tensor.deleter = delete_export<Tensor>;
  if constexpr (std::is_same_v<Tensor, VersionedTensor>) tensor.flags = is_read_only ? read_only_flag : 0;
  PyObject* capsule = PyCapsule_New(&tensor, capsule_name<Tensor>, delete_unless_taken<Tensor>);
  if (capsule == nullptr) throw py::error_already_set();
  tensor.manager_ctx = held.release();
  return py::reinterpret_steal<py::object>(capsule);
}

/// With the padding.
py::bytes download(const Array& array) {
  std::vector<char> values(array.shape.rows * array.shape.stride() * size_of(array.type));
  if (!values.empty()) array.device->copy_to_host(values.data(), array.data, values.size(), CopyFor::output);
  return bytes_of(values);
}

py::dict layout_of(const Array& array) {
  const DLDevice place = place_of(array);
  return py::dict(py::arg("address") = reinterpret_cast<std::uintptr_t>(array.data), py::arg("rows") = array.shape.rows,
                  py::arg("columns") = array.shape.columns, py::arg("stride") = array.shape.stride(),
                  py::arg("type") = (is_real(array.type) ? "<f" : "<i") + std::to_string(size_of(array.type)),
                  py::arg("device") = array.device ? array.device->name() : "cpu",
                  py::arg("place") = py::make_tuple(static_cast<int>(place.device_type), place.device_id));
}

}  // namespace

Array array_of(const AnyField& field) {
  Device& device = field.device();
  return {field.data(field.type()), field.shape(), field.type(),
          device.kind() == DeviceKind::cpu ? nullptr : device.shared_from_this(), std::make_shared<AnyField>(field)};
}

void bind_array(py::module_& module) {
  py::class_<Array>(module, "Array")
      .def("layout", layout_of)
      .def("download", download)
      .def("capsule", capsule_of<DLManagedTensor>)
      .def("versioned_capsule", capsule_of<VersionedTensor>);
}

}  // namespace ferrel::detail::python
