# All that Ferrel's build needs, for users without root. See docs/installing.md.
name: ferrel
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - gxx_linux-64=12  # which every CUDA from 12.0 accepts
  - cmake>=3.25
  - make  # for CMake's default generator, with which plugins are built
  - ninja
  - pkg-config

  - fftw
  - fmt=9
  - hdf5=1.14.*=mpi_openmpi*
  - libboost-devel
  - libcurl
  - libnetcdf=*=mpi_openmpi*
  - netcdf-cxx4
  - nlohmann_json
  - openblas=*=*openmp*
  - openmpi
  - openssl
  - spdlog>=1.11  # earlier builds bundle another fmt
  - udunits2
  - xsimd=10
  - xxhash
  - yaml-cpp

  - python>=3.11
  - dlpack
  - hatchling
  - netcdf4
  - numpy
  - pip
  - pybind11
  - xarray
