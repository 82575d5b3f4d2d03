# The real program, as a user installs and starts it.
set(program $<TARGET_FILE:ferrel>)
set(may_skip SKIP_REGULAR_EXPRESSION "OK \\(skipped")

script_test(System.Data data_test.py ${program} "${FERREL_DATA_FOLDER}")
script_test(System.FuzzCheckpoint checkpoint_fuzz_test.py ${program})
script_test(System.New new_test.py ${program})
script_test(System.Report report_test.py ${program})
script_test(System.Schema schema_test.py ${program})
script_test(System.Sweeps sweeps_test.py ${program} PROPERTIES PROCESSORS 2)
foreach(group Ranks Restarts Signals)
  script_test(System.${group} restart_test.py ${program} ${group} PROPERTIES PROCESSORS 2)
endforeach()
foreach(group Readers CfReader)
  script_test(System.${group} readers_test.py ${program} "${PROJECT_SOURCE_DIR}/build/cf-reader/bin/python" ${group}
              PROPERTIES ${may_skip})
endforeach()

add_executable(planted planted.cpp)
target_link_libraries(planted PRIVATE ferrel_experiments)
script_test(System.Verify verify_test.py ${program} $<TARGET_FILE:planted> PROPERTIES PROCESSORS 2)
if(FERREL_ASAN_RUNTIME) # One planted defect must end in a plain segmentation fault.
  set_property(TEST System.Verify APPEND PROPERTY ENVIRONMENT FERREL_SANITIZED=1 ASAN_OPTIONS=handle_segv=0)
endif()

find_path(FERREL_NVTX nvtx3/nvToolsExt.h PATHS ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES} NO_DEFAULT_PATH)
if(FERREL_HAS_CUDA AND FERREL_NVTX)
  add_library(nvtx_listener MODULE nvtx_listener.cpp)
  target_include_directories(nvtx_listener SYSTEM PRIVATE ${FERREL_NVTX})
  set(listener $<TARGET_FILE:nvtx_listener>)
endif()
script_test(System.Tuning tuning_test.py ${program} ${listener})

set(ways Tree)
if(TARGET ferrel_python)
  list(APPEND ways Deb Wheel GitUrl)
  get_target_property(python ferrel_python INTERPRETER)
endif()
if(FERREL_ASAN_RUNTIME) # It needs every object from ccache, which keeps those with debugging data for one folder.
  list(REMOVE_ITEM ways GitUrl)
endif()
foreach(way IN LISTS ways)
  script_test(Install.${way} install_test.py "${PROJECT_BINARY_DIR}" "${moved_tree}" ${way} PYTHON ${python}
              PROPERTIES FIXTURES_REQUIRED moved_tree LABELS packaging ${may_skip})
  preload_sanitizers(Install.${way})
endforeach()
