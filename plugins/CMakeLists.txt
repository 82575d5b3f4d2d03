ferrel_library(plugins ferrel_common ${CMAKE_DL_LIBS} FOLDER .)
set_property(SOURCE library.cpp PROPERTY COMPILE_DEFINITIONS
  FERREL_VERSION="${PROJECT_VERSION}" FERREL_CPU="${FERREL_CPU}")
