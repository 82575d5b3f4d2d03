# Everything comes from the system; scripts/setup installs it.

find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Boost REQUIRED CONFIG COMPONENTS program_options serialization)
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
set(HDF5_PREFER_PARALLEL ON)
find_package(HDF5 REQUIRED COMPONENTS C)
if(NOT HDF5_IS_PARALLEL)
  message(FATAL_ERROR "Ferrel needs an HDF5 built with MPI. Install one, and name its folder in HDF5_ROOT.")
endif()
find_package(CURL REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(spdlog REQUIRED)
find_package(xsimd REQUIRED)
set_target_properties(xsimd PROPERTIES INTERFACE_LINK_LIBRARIES "")  # Debian asks for xtl, which we do not use
find_package(yaml-cpp REQUIRED)

find_package(PkgConfig REQUIRED)
pkg_check_modules(NetCDF REQUIRED IMPORTED_TARGET netcdf)
pkg_check_modules(NetCDFCxx QUIET netcdf-cxx4) # only its Autotools build has this file
find_library(NETCDF_CXX_LIBRARY NAMES netcdf_c++4 netcdf-cxx4 HINTS ${NetCDFCxx_LIBRARY_DIRS} REQUIRED)
find_path(NETCDF_CXX_HEADERS ncFile.h HINTS ${NetCDFCxx_INCLUDE_DIRS} REQUIRED)
target_link_libraries(PkgConfig::NetCDF INTERFACE "${NETCDF_CXX_LIBRARY}")
target_include_directories(PkgConfig::NetCDF INTERFACE "${NETCDF_CXX_HEADERS}")
pkg_check_modules(xxHash REQUIRED IMPORTED_TARGET libxxhash)
find_library(UDUNITS_LIBRARY udunits2 REQUIRED)
pkg_check_modules(FFTW REQUIRED IMPORTED_TARGET fftw3 fftw3f)
# Its OpenMP build starts no threads of its own, and may be called from ours.
find_library(OPENBLAS_LIBRARY openblas PATH_SUFFIXES openblas-openmp REQUIRED)

if(FERREL_TESTS)
  find_package(GTest REQUIRED)
  find_package(rapidcheck REQUIRED)
endif()
