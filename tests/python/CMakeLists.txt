if(NOT TARGET ferrel_python)
  return()
endif()

get_property(python TARGET ferrel_python PROPERTY INTERPRETER)
foreach(group model dataset component program ranks radiation)
  add_test(NAME Python.${group}
           COMMAND "${python}" -B -m pytest -q -p no:cacheprovider "${CMAKE_CURRENT_SOURCE_DIR}/${group}_test.py")
  set_tests_properties(Python.${group} PROPERTIES ENVIRONMENT
    "PYTHONPATH=${PROJECT_BINARY_DIR}/python;FERREL_PROGRAM=$<TARGET_FILE:ferrel>;MPIEXEC=${MPIEXEC_EXECUTABLE}")
  preload_sanitizers(Python.${group})
endforeach()
set_tests_properties(Python.ranks PROPERTIES PROCESSORS 2)
