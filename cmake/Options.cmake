# What can be chosen at configure time, and the compiler flags that follow.

include(CheckLanguage)

option(FERREL_CUDA "Build the cuda device if nvcc is found" ON)
option(FERREL_TESTS "Build the tests" ON)
option(FERREL_WERROR "Treat warnings as errors" OFF)
option(FERREL_REPRODUCIBLE "Give up some speed for the same bits on every device" OFF)
set(FERREL_CPU "x86-64-v3" CACHE STRING "The value of -march; 'native' tunes for this machine")
set(FERREL_DATA_FOLDER "${PROJECT_SOURCE_DIR}/build/data" CACHE PATH "Where tables are sought without FERREL_DATA")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
# Only kernels are hot, and they get -O3 (Targets.cmake); the rest compiles much faster without it.
set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG")

set(FERREL_HAS_CUDA 0)
if(FERREL_CUDA)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    set(CMAKE_CUDA_ARCHITECTURES "80-real;90" CACHE STRING "GPU architectures")
    set(CMAKE_CUDA_STANDARD 20)
    set(CMAKE_CUDA_RUNTIME_LIBRARY Static) # which starts on a machine with no driver
    enable_language(CUDA)
    # CMake learns this flag only in 3.25.2, and Debian 12 has 3.25.1.
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
    set(FERREL_HAS_CUDA 1)
  endif()
endif()

find_program(FERREL_CCACHE ccache)
if(FERREL_CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER "${FERREL_CCACHE}")
  set(CMAKE_CUDA_COMPILER_LAUNCHER "${FERREL_CCACHE}")
endif()

add_library(ferrel_options INTERFACE)
target_include_directories(ferrel_options INTERFACE "${PROJECT_SOURCE_DIR}")
target_compile_definitions(ferrel_options INTERFACE FERREL_HAS_CUDA=${FERREL_HAS_CUDA})
target_compile_options(ferrel_options INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wdouble-promotion;-Wno-missing-field-initializers;-fno-math-errno>"
  "$<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-missing-braces>"
  "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>")
if(FERREL_REPRODUCIBLE)
  # Denormal numbers are kept, because a GPU cannot flush them in double precision.
  set(FERREL_CONTRACTION off)
  target_compile_definitions(ferrel_options INTERFACE FERREL_REPRODUCIBLE)
  target_compile_options(ferrel_options INTERFACE
    "$<$<COMPILE_LANGUAGE:CUDA>:--ftz=false;--fmad=false;--prec-div=true;--prec-sqrt=true>")
else()
  set(FERREL_CONTRACTION fast)
  target_compile_options(ferrel_options INTERFACE "$<$<COMPILE_LANGUAGE:CUDA>:--ftz=true>")
endif()
if(FERREL_WERROR)
  target_compile_options(ferrel_options INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:-Werror>" "$<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>")
endif()
