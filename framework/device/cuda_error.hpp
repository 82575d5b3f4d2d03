#pragma once

#include <cuda_runtime_api.h>

#include <string>

#include "framework/error.hpp"

namespace ferrel::detail {

inline void require(cudaError_t status, const char* what) {
  if (status != cudaSuccess) throw RunError(std::string("CUDA failed in ") + what + ": " + cudaGetErrorString(status));
}

}  // namespace ferrel::detail
