# What find_package(Ferrel) gives a project to call. See docs/installing.md.

# Turns CUDA on as Ferrel's build has it, if it does and there is an nvcc.
macro(ferrel_enable_cuda)
  if(Ferrel_CUDA_COMPILER)
    set(CMAKE_CUDA_COMPILER "${Ferrel_CUDA_COMPILER}" CACHE FILEPATH "")
    set(CMAKE_CUDA_ARCHITECTURES "${Ferrel_CUDA_ARCHITECTURES}" CACHE STRING "")
    _ferrel_enable_cuda_language()
  endif()
endmacro()

# ferrel_sources(TARGET source...) adds sources to a target that links Ferrel::ferrel, and compiles each *.kernels.cpp
# for all of Ferrel's devices. If there are any, call ferrel_enable_cuda() first.
function(ferrel_sources target)
  _ferrel_host_sources(${target} "${_Ferrel_KERNEL_OPTIONS}" for_nvcc ${ARGN})
  if(NOT for_nvcc OR NOT DEFINED Ferrel_CUDA_ARCHITECTURES)
    return()
  elseif(NOT Ferrel_CUDA_COMPILER)
    message(FATAL_ERROR "This Ferrel has CUDA, so kernels need nvcc. Put it on the PATH, or build Ferrel without it.")
  elseif(NOT CMAKE_CUDA_COMPILER_LOADED)
    message(FATAL_ERROR "This Ferrel has CUDA, so its kernels need it too. Call ferrel_enable_cuda() first.")
  endif()
  set_target_properties(${target} PROPERTIES CUDA_STANDARD 20)
  foreach(source IN LISTS for_nvcc)
    file(RELATIVE_PATH relative "${CMAKE_CURRENT_SOURCE_DIR}" "${source}")
    string(MAKE_C_IDENTIFIER "${relative}" flat)
    set(twin "${CMAKE_CURRENT_BINARY_DIR}/cuda/${flat}.cu")
    file(CONFIGURE OUTPUT "${twin}" CONTENT "#include \"plugins/cuda_twin.hpp\"\n#include \"@source@\"\n" @ONLY)
    target_sources(${target} PRIVATE "${twin}")
  endforeach()
endfunction()

# ferrel_plugin(NAME source...) makes NAME.so, for the C interface or the Fortran module.
function(ferrel_plugin name)
  add_library(${name} MODULE ${ARGN})
  # Hidden symbols cannot be taken for the program's own of the same name.
  set_target_properties(${name} PROPERTIES PREFIX "" C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden
                        CUDA_VISIBILITY_PRESET hidden)
  target_include_directories(${name} PRIVATE "${_Ferrel_C_INTERFACE}")
  if(ARGN MATCHES "\\.([fF](90|03|08)|cuf|CUF)(;|$)")
    target_sources(${name} PRIVATE "${_Ferrel_C_INTERFACE}/ferrel.f90")
    set_target_properties(${name} PROPERTIES Fortran_MODULE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/modules/${name}")
  endif()
endfunction()

# ferrel_cpp_plugin(NAME source...) makes NAME.so of ordinary components, from sources as for ferrel_sources.
function(ferrel_cpp_plugin name)
  ferrel_plugin(${name})
  target_include_directories(${name} PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
  target_link_libraries(${name} PRIVATE Ferrel::ferrel)
  ferrel_sources(${name} ${ARGN})
endfunction()
