#pragma once

// The header of every *.kernels.cpp file, and of no other. A kernel is declared in a *.kernels.hpp file,
//
//   template <class Real>
//   struct Warm {
//     using Shape = Columns;                        // or Items, or Teams<16>
//     static constexpr const char* label = "warm";
//     View<Real> temperature;
//     Real amount;
//     template <class Lanes>
//     FERREL_FUNCTION void operator()(Lanes at) const;
//   };
//
// defined in the *.kernels.cpp file, which ends with `FERREL_KERNEL(ferrel::Warm);` outside any namespace, and started
// from plain C++ by `device.launch({columns, levels}, Warm<Real>{temperature, amount})`. See docs/kernels.md.

#ifdef __CUDACC__
#include "framework/device/cuda_kernel.hpp"
#else
#include "framework/device/host_kernel.hpp"
#endif

/// Compiles a kernel template for both precisions. FERREL_KERNEL_INSTANCE(Kernel<float, 5>) does so for one type.
#ifndef FERREL_ONE_PRECISION  // see ferrel_split_precisions in cmake/Targets.cmake
#define FERREL_KERNEL(Kernel)            \
  FERREL_KERNEL_INSTANCE(Kernel<float>); \
  FERREL_KERNEL_INSTANCE(Kernel<double>)
#else
#define FERREL_KERNEL(Kernel) FERREL_KERNEL_INSTANCE(Kernel<FERREL_ONE_PRECISION>)
#endif
