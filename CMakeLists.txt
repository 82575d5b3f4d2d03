cmake_minimum_required(VERSION 3.25)
project(Ferrel VERSION 0.1.0 LANGUAGES C CXX)

include(cmake/FerrelKernels.cmake)
include(cmake/Options.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(framework)
add_subdirectory(adapters)
add_subdirectory(components)
add_subdirectory(couplers)
add_subdirectory(io)
add_subdirectory(plugins)
add_subdirectory(experiments)
add_subdirectory(python)

include(cmake/Install.cmake)
include(cmake/DebianPackage.cmake)

if(FERREL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
