#pragma once

#include <memory>

#include "framework/field/field.hpp"

namespace ferrel::detail::python {

/// A field's memory, which lasts while Python holds this.
struct Array {
  void* data = nullptr;
  Shape shape;
  ValueType type = ValueType::f32;
  std::shared_ptr<Device> device;  ///< Null if the host can read the memory.
  std::shared_ptr<const void> owner;
};

Array array_of(const AnyField& field);

}  // namespace ferrel::detail::python
