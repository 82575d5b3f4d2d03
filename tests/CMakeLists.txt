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

add_test(NAME Expression.MistakesDoNotCompile
         COMMAND python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/framework/field/mistakes_test.py" "${PROJECT_BINARY_DIR}")
add_test(NAME Scripts.CheckLayers COMMAND python3 "${CMAKE_CURRENT_SOURCE_DIR}/scripts/check_layers_test.py")

foreach(group Ranks Restarts Signals)
  add_test(NAME System.${group}
           COMMAND /usr/bin/python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/system/restart_test.py" $<TARGET_FILE:ferrel> ${group})
  set_tests_properties(System.${group} PROPERTIES PROCESSORS 2 ENVIRONMENT "MPIEXEC=${MPIEXEC_EXECUTABLE}")
endforeach()
foreach(topic New Schema Sweeps)
  string(TOLOWER ${topic} file)
  add_test(NAME System.${topic}
           COMMAND /usr/bin/python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/system/${file}_test.py" $<TARGET_FILE:ferrel>)
endforeach()
set_tests_properties(System.Sweeps PROPERTIES PROCESSORS 2 ENVIRONMENT "MPIEXEC=${MPIEXEC_EXECUTABLE}")
add_test(NAME System.FuzzCheckpoint
         COMMAND /usr/bin/python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/system/checkpoint_fuzz_test.py" $<TARGET_FILE:ferrel>)
add_executable(planted system/planted.cpp)
target_link_libraries(planted PRIVATE ferrel_experiments)
add_test(NAME System.Verify COMMAND /usr/bin/python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/system/verify_test.py"
         $<TARGET_FILE:ferrel> $<TARGET_FILE:planted>)
set_tests_properties(System.Verify PROPERTIES PROCESSORS 2 ENVIRONMENT "MPIEXEC=${MPIEXEC_EXECUTABLE}")
add_test(NAME System.Data COMMAND /usr/bin/python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/system/data_test.py"
         $<TARGET_FILE:ferrel> "${FERREL_DATA_FOLDER}")
add_test(NAME System.Report
         COMMAND /usr/bin/python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/system/report_test.py" $<TARGET_FILE:ferrel>)
foreach(group Readers CfReader)
  add_test(NAME System.${group} COMMAND /usr/bin/python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/system/readers_test.py"
           $<TARGET_FILE:ferrel> "${PROJECT_SOURCE_DIR}/build/cf-reader/bin/python" ${group})
  set_tests_properties(System.${group} PROPERTIES SKIP_REGULAR_EXPRESSION "OK \\(skipped")
endforeach()

# Tests that require the fixture `moved_tree` find Ferrel installed there.
set(moved_tree "${PROJECT_BINARY_DIR}/moved tree")
add_test(NAME Install.AndMove
         COMMAND sh -c [[rm -rf "$1/tree" "$2" && "$0" --install "$1" --prefix "$1/tree" && mv "$1/tree" "$2"]]
                 "${CMAKE_COMMAND}" "${PROJECT_BINARY_DIR}" "${moved_tree}")
set_tests_properties(Install.AndMove PROPERTIES FIXTURES_SETUP moved_tree)
set(ways Tree)
set(python /usr/bin/python3)
if(TARGET ferrel_python)
  list(APPEND ways Deb Wheel GitUrl)
  get_target_property(python ferrel_python INTERPRETER)
endif()
foreach(way IN LISTS ways)
  add_test(NAME Install.${way} COMMAND "${python}" -B "${CMAKE_CURRENT_SOURCE_DIR}/system/install_test.py"
           "${PROJECT_BINARY_DIR}" "${moved_tree}" ${way})
  set_tests_properties(Install.${way} PROPERTIES FIXTURES_REQUIRED moved_tree LABELS packaging
                       SKIP_REGULAR_EXPRESSION "OK \\(skipped")
endforeach()

add_test(NAME System.Plugins COMMAND /usr/bin/python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/plugins/plugins_test.py"
         "${PROJECT_BINARY_DIR}" "${moved_tree}" -v)
set_tests_properties(System.Plugins PROPERTIES PROCESSORS 2 FIXTURES_REQUIRED moved_tree
                     ENVIRONMENT "MPIEXEC=${MPIEXEC_EXECUTABLE}")
find_path(FERREL_NVTX nvtx3/nvToolsExt.h PATHS ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES} NO_DEFAULT_PATH)
if(FERREL_HAS_CUDA AND FERREL_NVTX)
  add_library(nvtx_listener MODULE system/nvtx_listener.cpp)
  target_include_directories(nvtx_listener SYSTEM PRIVATE ${FERREL_NVTX})
  set(listener $<TARGET_FILE:nvtx_listener>)
endif()
add_test(NAME System.Tuning
         COMMAND python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/system/tuning_test.py" $<TARGET_FILE:ferrel> ${listener})
add_test(NAME Scripts.Sweep COMMAND python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/scripts/sweep_test.py")
add_test(NAME Scripts.Ratchet COMMAND python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/scripts/ratchet_test.py")
add_test(NAME Scripts.Benchmarks
         COMMAND /usr/bin/python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/scripts/benchmarks_test.py" "${FERREL_DATA_FOLDER}")
add_test(NAME Scripts.CheckPtx COMMAND python3 "${CMAKE_CURRENT_SOURCE_DIR}/scripts/check_ptx_test.py")
if(FERREL_REPRODUCIBLE AND FERREL_HAS_CUDA)
  add_test(NAME Reproducible.GpuCodeRoundsAsACpuDoes
           COMMAND "${PROJECT_SOURCE_DIR}/scripts/check-ptx" "${PROJECT_BINARY_DIR}")
endif()
add_subdirectory(python)

add_subdirectory(manual)
