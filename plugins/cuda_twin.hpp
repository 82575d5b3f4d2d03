#pragma once

// Comes first in nvcc's twin of a plugin's *.kernels.cpp file. The plugin has a CUDA runtime of its own, and a kernel's
// address means nothing to the program's. A cudaKernel_t does, and stands wherever such an address may.

#include "framework/device/shapes.hpp"

// The program's own definition gets another name, which leaves shapes.hpp's declaration to the one below. So kernels
// that no FERREL_KERNEL lists, those of expressions, get it too.
#define cuda_entry cuda_address
#include "framework/device/kernel.hpp"
#undef cuda_entry

namespace ferrel::detail {

/// Null without a GPU, and before CUDA 12.8, whose runtime is the first to take such a handle.
template <class Kernel>
const void* cuda_entry() {
#if CUDART_VERSION >= 12080
  static const cudaKernel_t handle = [] {
    cudaKernel_t found = nullptr;
    return cudaGetKernel(&found, cuda_address<Kernel>()) == cudaSuccess ? found : nullptr;
  }();
  return handle;
#else
  return nullptr;
#endif
}

}  // namespace ferrel::detail
