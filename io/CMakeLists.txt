ferrel_library(io ferrel_adapters ferrel_common PkgConfig::NetCDF yaml-cpp FOLDER .)
target_link_libraries(ferrel_io PRIVATE HDF5::HDF5 MPI::MPI_CXX CURL::libcurl)
# NetCDF may bring the headers of a serial HDF5.
target_include_directories(ferrel_io SYSTEM BEFORE PRIVATE ${HDF5_INCLUDE_DIRS})
