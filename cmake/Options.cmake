# What can be chosen at configure time, and the compiler flags that follow.

include(CheckLanguage)

option(FERREL_CUDA "Build the cuda device if nvcc is found" ON)
option(FERREL_TESTS "Build the tests" ON)
option(FERREL_WERROR "Treat warnings as errors" OFF)
option(FERREL_REPRODUCIBLE "Give up some speed for the same bits on every device" OFF)
set(FERREL_CPU "x86-64-v3" CACHE STRING "The value of -march; 'native' tunes for this machine")
set(FERREL_DATA_FOLDER "${PROJECT_SOURCE_DIR}/build/data" CACHE PATH "The data folder of this build")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_INSTALL_LIBDIR lib) # on every system, since the parts of a tree find each other by relative paths
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON) # keeps the MPI, HDF5 and BLAS that were linked
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
# Only kernels are hot, and they get -O3; the rest compiles much faster without it.
set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG")

set(FERREL_HAS_CUDA 0)
if(FERREL_CUDA)
  set(ENV{PATH} "$ENV{PATH}:/usr/local/cuda/bin")
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    execute_process(COMMAND "${CMAKE_CUDA_COMPILER}" --version OUTPUT_VARIABLE nvcc_version)
  endif()
  if(NOT CMAKE_CUDA_COMPILER)
    message(NOTICE "There is no working nvcc, so the cuda device is left out.")
  elseif(nvcc_version MATCHES "release ([0-9]+)" AND CMAKE_MATCH_1 LESS 12)
    message(NOTICE "nvcc ${CMAKE_MATCH_1} lacks C++20, so the cuda device is left out; it needs CUDA 12 or later.")
  else()
    set(CMAKE_CUDA_ARCHITECTURES "80-real;90" CACHE STRING "GPU architectures")
    set(CMAKE_CUDA_STANDARD 20)
    set(CMAKE_CUDA_RUNTIME_LIBRARY Static) # which starts on a machine with no driver
    _ferrel_enable_cuda_language()
    set(FERREL_HAS_CUDA 1)
  endif()
endif()

find_program(FERREL_CCACHE ccache)
if(FERREL_CCACHE)
  # With a base folder, copies of the source in different places share their objects, pip's among them.
  set(CMAKE_CXX_COMPILER_LAUNCHER env "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}" "${FERREL_CCACHE}")
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${CMAKE_CXX_COMPILER_LAUNCHER})
endif()

add_library(ferrel_options INTERFACE)
target_include_directories(ferrel_options INTERFACE "${PROJECT_SOURCE_DIR}")
target_compile_definitions(ferrel_options INTERFACE FERREL_HAS_CUDA=${FERREL_HAS_CUDA})
target_compile_options(ferrel_options INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wdouble-promotion;-Wno-missing-field-initializers;-fno-math-errno>"
  # Clang warns of every widening, not only of arithmetic, and of libstdc++ 12's own stable_sort.
  "$<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-missing-braces;-Wno-double-promotion;-Wno-deprecated-declarations>")
set(FERREL_CUDA_OPTIONS --expt-relaxed-constexpr)
if(FERREL_REPRODUCIBLE)
  # Denormal numbers are kept, because a GPU cannot flush them in double precision.
  set(contraction off)
  target_compile_definitions(ferrel_options INTERFACE FERREL_REPRODUCIBLE)
  list(APPEND FERREL_CUDA_OPTIONS --ftz=false --fmad=false --prec-div=true --prec-sqrt=true)
else()
  # Clang fuses each register of a pack in its own way, so a column's bits would depend on its place, and so on the ranks.
  set(contraction "$<IF:$<CXX_COMPILER_ID:Clang>,off,fast>")
  list(APPEND FERREL_CUDA_OPTIONS --ftz=true)
endif()
target_compile_options(ferrel_options INTERFACE "$<$<COMPILE_LANGUAGE:CUDA>:${FERREL_CUDA_OPTIONS}>")
# Only kernels use the newer instructions, so a program can start on any CPU and say what it lacks.
set(FERREL_KERNEL_OPTIONS -march=${FERREL_CPU} -ffp-contract=${contraction} "$<$<NOT:$<CONFIG:Debug>>:-O3>")
if(FERREL_WERROR)
  target_compile_options(ferrel_options INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:-Werror>" "$<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>")
endif()
