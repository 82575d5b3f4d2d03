# Which compiler takes which file, in Ferrel's own build and in its users'.

# A *.kernels.cpp file is compiled by the host compiler, with `kernel_options`, and again by nvcc; *.host.kernels.cpp
# and *.cuda.kernels.cpp hold a schedule for one of them alone. Adds the host's files to the target, and lists nvcc's.
function(_ferrel_host_sources target kernel_options for_nvcc)
  set(others "")
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source)
    if(NOT source MATCHES "\\.cuda\\.kernels\\.cpp$")
      target_sources(${target} PRIVATE "${source}")
    endif()
    if(source MATCHES "\\.kernels\\.cpp$")
      set_source_files_properties("${source}" TARGET_DIRECTORY ${target} PROPERTIES COMPILE_OPTIONS "${kernel_options}")
      if(NOT source MATCHES "\\.host\\.kernels\\.cpp$")
        list(APPEND others "${source}")
      endif()
    endif()
  endforeach()
  set(${for_nvcc} "${others}" PARENT_SCOPE)
endfunction()

# enable_language(CUDA), with a flag that CMake learns only in 3.25.2. Debian 12 has 3.25.1.
macro(_ferrel_enable_cuda_language)
  enable_language(CUDA)
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
endmacro()
