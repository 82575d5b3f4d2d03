# The package `ferrel`, which can be imported from python/ in the build folder.
option(FERREL_PYTHON "Build the Python package, if Python's headers, pybind11 and DLPack are found" ON)
option(FERREL_PYTHON_HOST "Let the program load plugins that are Python files, if libpython is found" ON)
if(NOT FERREL_PYTHON)
  return()
endif()

# An active environment comes first, and then the system's Python, for which its packages of NumPy and pybind11 are.
if(NOT Python_EXECUTABLE AND NOT DEFINED ENV{VIRTUAL_ENV} AND NOT DEFINED ENV{CONDA_PREFIX} AND EXISTS /usr/bin/python3)
  set(Python_EXECUTABLE /usr/bin/python3)
endif()
find_package(Python 3.11 COMPONENTS Interpreter Development.Module OPTIONAL_COMPONENTS Development.Embed)
if(Python_FOUND)
  find_package(pybind11 2.10 CONFIG QUIET)
  find_path(DLPACK_INCLUDE_DIR dlpack/dlpack.h)
endif()
if(NOT (Python_FOUND AND pybind11_FOUND AND DLPACK_INCLUDE_DIR))
  message(NOTICE "The Python package is left out: it needs Python 3.11 or later with its headers, pybind11 and DLPack.")
  return()
endif()

set(package "${PROJECT_BINARY_DIR}/python/ferrel")
file(MAKE_DIRECTORY "${package}")
file(GLOB files CONFIGURE_DEPENDS ferrel/*.py ferrel/*.pyi ferrel/py.typed)
foreach(file IN LISTS files)
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK "${file}" "${package}/${name}" SYMBOLIC)
endforeach()

Python_add_library(ferrel_python MODULE WITH_SOABI array.cpp component.cpp job.cpp model.cpp module.cpp radiation.cpp)
set_target_properties(ferrel_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY "${package}"
                      CXX_VISIBILITY_PRESET hidden INTERPRETER "${Python_EXECUTABLE}"
                      INSTALL_RPATH "$ORIGIN/../../../../lib")
target_include_directories(ferrel_python SYSTEM PRIVATE "${DLPACK_INCLUDE_DIR}")
target_link_libraries(ferrel_python PRIVATE ferrel_shared pybind11::headers MPI::MPI_CXX)
set_source_files_properties(module.cpp PROPERTIES COMPILE_DEFINITIONS FERREL_VERSION="${PROJECT_VERSION}")
install(TARGETS ferrel_python LIBRARY DESTINATION lib/python3/dist-packages/ferrel)
install(FILES ${files} DESTINATION lib/python3/dist-packages/ferrel)

# Through this library the program starts an interpreter, for a plugin that is a Python file.
if(FERREL_PYTHON_HOST AND Python_Development.Embed_FOUND)
  add_library(ferrel_python_host MODULE host.cpp)
  set_target_properties(ferrel_python_host PROPERTIES OUTPUT_NAME ferrel_python INSTALL_RPATH_USE_LINK_PATH ON
                        LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
  target_compile_definitions(ferrel_python_host PRIVATE FERREL_PYTHON_PROGRAM="${Python_EXECUTABLE}")
  target_link_libraries(ferrel_python_host PRIVATE ferrel_options Python::Python)
  add_dependencies(ferrel_python ferrel_python_host)
  install(TARGETS ferrel_python_host LIBRARY DESTINATION lib)
endif()
