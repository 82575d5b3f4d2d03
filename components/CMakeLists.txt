# Each folder is a family, and becomes the library ferrel_<folder>.
ferrel_library(common ferrel_framework FOLDER common)

add_library(ferrel_components INTERFACE)
file(GLOB families CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *)
list(REMOVE_ITEM families common CMakeLists.txt)
foreach(family IN LISTS families)
  ferrel_library(${family} ferrel_common FOLDER ${family})
  target_link_libraries(ferrel_components INTERFACE ferrel_${family})
endforeach()
target_link_libraries(ferrel_spectral PRIVATE PkgConfig::FFTW "${OPENBLAS_LIBRARY}" OpenMP::OpenMP_CXX)

ferrel_split_precisions(ferrel_radiation radiation/rrtmgp_longwave.kernels.cpp radiation/rrtmgp_shortwave.kernels.cpp)
ferrel_split_precisions(ferrel_spectral_element spectral_element/primitive_equations.kernels.cpp)
