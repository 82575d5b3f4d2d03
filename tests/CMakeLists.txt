# One program for each folder below, and for each family of components: test_framework, test_physics, ...
include(GoogleTest)

ferrel_library(test_support ferrel_couplers ferrel_io ferrel_single_column ferrel_surface GTest::gtest GTest::gmock
               rapidcheck FOLDER support)
set_source_files_properties(support/data.cpp PROPERTIES COMPILE_DEFINITIONS
  "FERREL_DATA_FOLDER=\"${FERREL_DATA_FOLDER}\";FERREL_TEST_DATA_FOLDER=\"${PROJECT_SOURCE_DIR}/../shared/data\"")

set(launcher env "MPIEXEC=${MPIEXEC_EXECUTABLE}" "${PROJECT_SOURCE_DIR}/scripts/launch-ranks")
string(JOIN " " launcher_text ${launcher})
set_source_files_properties(support/ranks.cpp PROPERTIES COMPILE_DEFINITIONS
  "FERREL_LAUNCHER=\"${launcher_text}\";FERREL_PROGRAM=\"${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/ferrel\"")

function(ferrel_tests folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${folder}/*.cpp")
  if(NOT sources)
    return()
  endif()
  cmake_path(GET folder FILENAME name)
  add_executable(test_${name})
  ferrel_sources(test_${name} ${sources})
  target_link_libraries(test_${name} PRIVATE ferrel_test_support GTest::gtest_main ${ARGN})
  gtest_discover_tests(test_${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
endfunction()

ferrel_tests(framework ferrel_spectral ferrel_spectral_element)
ferrel_tests(adapters)
ferrel_tests(couplers)
ferrel_tests(io ferrel_io)
ferrel_tests(experiments ferrel_experiments)
add_dependencies(test_experiments ferrel)
ferrel_tests(components/common)
ferrel_tests(components/single_column ferrel_single_column)
ferrel_tests(components/spectral ferrel_spectral)
target_sources(test_spectral PRIVATE io/output/prescribed_air.cpp)
ferrel_tests(components/spectral_element ferrel_spectral_element)
# Operators of every degree: fully optimized, they take five times as long to compile.
set_property(SOURCE components/spectral_element/toolkit/space_probes.kernels.cpp APPEND PROPERTY COMPILE_OPTIONS -Og)
ferrel_tests(components/physics ferrel_physics)
ferrel_tests(components/surface ferrel_surface)
ferrel_tests(components/radiation ferrel_radiation ferrel_io)

# test_ranks is one program for all layers. It runs whole, once for each number of ranks.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ranks/*.cpp)
add_executable(test_ranks)
ferrel_sources(test_ranks ${sources} experiments/heap.cpp io/output/prescribed_air.cpp
               "${CMAKE_CURRENT_SOURCE_DIR}/components/spectral_element/toolkit/heat.kernels.cpp")
target_link_libraries(test_ranks PRIVATE ferrel_test_support ferrel_experiments)
foreach(ranks 2 3 5)
  add_test(NAME Ranks.${ranks} COMMAND ${launcher} ${ranks} $<TARGET_FILE:test_ranks>
           WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties(Ranks.${ranks} PROPERTIES PROCESSORS 2)
endforeach()
add_test(NAME Ranks.MoreThanElements COMMAND ${launcher} 8 $<TARGET_FILE:test_ranks>
         --gtest_filter=SplitCore.*SixElements*)
set_tests_properties(Ranks.MoreThanElements PROPERTIES PROCESSORS 2)

# It brings its own stand-in for the CUDA runtime, so it cannot share a program with real kernels.
if(FERREL_HAS_CUDA)
  file(GLOB sources CONFIGURE_DEPENDS cuda_graphs/*.cpp)
  add_executable(test_cuda_graphs ${sources})
  target_include_directories(test_cuda_graphs SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
  target_link_libraries(test_cuda_graphs PRIVATE ferrel_framework GTest::gmock GTest::gtest_main)
  target_link_options(test_cuda_graphs PRIVATE LINKER:--wrap=dlopen,--wrap=dlsym) # for its stand-in for cuFFT
  gtest_discover_tests(test_cuda_graphs DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
  add_test(NAME CudaRanks.3 COMMAND ${launcher} 3 $<TARGET_FILE:test_cuda_graphs> --gtest_filter=CudaRanks.*)
  set_tests_properties(CudaRanks.3 PROPERTIES TIMEOUT 120)
endif()

# script_test(NAME script [argument...] [PYTHON interpreter] [PROPERTIES name value...])
function(script_test name script)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" PYTHON PROPERTIES)
  if(NOT arg_PYTHON)
    set(arg_PYTHON /usr/bin/python3) # which has Debian's modules
  endif()
  add_test(NAME ${name} COMMAND "${arg_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/${script}" ${arg_UNPARSED_ARGUMENTS})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "MPIEXEC=${MPIEXEC_EXECUTABLE}" ${arg_PROPERTIES})
endfunction()

# For a test that loads Ferrel into Python, or into another program that was built without the sanitizers. Their runtime
# must be the first library of a process, and such programs never free all that they hold.
function(preload_sanitizers name)
  if(FERREL_ASAN_RUNTIME)
    set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT
                 "LD_PRELOAD=${FERREL_ASAN_RUNTIME} libstdc++.so.6" LSAN_OPTIONS=detect_leaks=0)
  endif()
endfunction()

# Tests that require the fixture `moved_tree` find Ferrel installed there.
set(moved_tree "${PROJECT_BINARY_DIR}/moved tree")
add_test(NAME Install.AndMove
         COMMAND sh -c [[rm -rf "$1/tree" "$2" && "$0" --install "$1" --prefix "$1/tree" && mv "$1/tree" "$2"]]
                 "${CMAKE_COMMAND}" "${PROJECT_BINARY_DIR}" "${moved_tree}")
set_tests_properties(Install.AndMove PROPERTIES FIXTURES_SETUP moved_tree)

script_test(Expression.MistakesDoNotCompile framework/field/mistakes_test.py "${PROJECT_BINARY_DIR}")
script_test(System.Plugins plugins/plugins_test.py "${PROJECT_BINARY_DIR}" "${moved_tree}" -v
            PROPERTIES PROCESSORS 2 FIXTURES_REQUIRED moved_tree)
script_test(Scripts.Benchmarks scripts/benchmarks_test.py "${FERREL_DATA_FOLDER}")
script_test(Scripts.CheckLayers scripts/check_layers_test.py)
script_test(Scripts.CheckPtx scripts/check_ptx_test.py)
script_test(Scripts.Ratchet scripts/ratchet_test.py)
script_test(Scripts.Sweep scripts/sweep_test.py)
if(FERREL_REPRODUCIBLE AND FERREL_HAS_CUDA)
  add_test(NAME Reproducible.GpuCodeRoundsAsACpuDoes
           COMMAND "${PROJECT_SOURCE_DIR}/scripts/check-ptx" "${PROJECT_BINARY_DIR}")
endif()

add_subdirectory(system)
add_subdirectory(python)
add_subdirectory(manual)
