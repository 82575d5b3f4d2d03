ferrel_library(experiments ferrel_components ferrel_couplers ferrel_io ferrel_plugins Boost::program_options
               nlohmann_json::nlohmann_json spdlog::spdlog FOLDER .)
target_link_libraries(ferrel_experiments PRIVATE OpenSSL::Crypto)
set_source_files_properties(verify.cpp PROPERTIES COMPILE_DEFINITIONS FERREL_MPIEXEC="${MPIEXEC_EXECUTABLE}")

# Each file of yaml/, templates/ and report/page/ becomes a {folder, name, text} in embedded.cpp.
file(GLOB embedded CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" yaml/*.yaml templates/*/*.in
     report/page/*.html report/page/*.css report/page/*.js)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${embedded})
set(files "")
foreach(file IN LISTS embedded)
  cmake_path(GET file PARENT_PATH folder)
  cmake_path(GET file STEM LAST_ONLY name)
  file(READ "${file}" text)
  string(APPEND files "{\"${folder}\", \"${name}\", R\"text(${text})text\"},\n")
endforeach()
file(CONFIGURE OUTPUT generated/embedded_files.inc CONTENT "@files@" @ONLY)

# Each line of data/catalogue.txt becomes an entry in data/catalogue.cpp.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS data/catalogue.txt)
file(STRINGS data/catalogue.txt entries REGEX "^[a-z]")
list(TRANSFORM entries REPLACE "^([^ ]+) ([^ ]+) ([^ ]+) ([^ ]+)$" [[{"\1", \2, "\3", "\4"}]])
list(JOIN entries ",\n" entries)
file(CONFIGURE OUTPUT generated/data_catalogue.inc CONTENT "@entries@\n" @ONLY)
set_source_files_properties(embedded.cpp data/catalogue.cpp PROPERTIES
  INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR}/generated")

string(REPLACE ";" " " architectures "${CMAKE_CUDA_ARCHITECTURES}")
set_property(SOURCE exit_status.cpp inspect.cpp program.cpp summary.cpp PROPERTY COMPILE_DEFINITIONS
  FERREL_VERSION="${PROJECT_VERSION}" FERREL_CPU="${FERREL_CPU}"
  FERREL_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
  FERREL_CUDA_BUILD="${CMAKE_CUDA_COMPILER_VERSION} for ${architectures}")

# libferrel.so is all of Ferrel, for the program, Python, C++ plugins and users' programs.
get_target_property(families ferrel_components INTERFACE_LINK_LIBRARIES)
set(parts ferrel_framework ferrel_adapters ferrel_common ${families} ferrel_couplers ferrel_io ferrel_plugins
          ferrel_experiments)
add_library(ferrel_shared SHARED)
foreach(part IN LISTS parts)
  target_sources(ferrel_shared PRIVATE $<TARGET_OBJECTS:${part}>)
endforeach()
set_target_properties(ferrel_shared PROPERTIES OUTPUT_NAME ferrel LINKER_LANGUAGE CXX
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
target_link_libraries(ferrel_shared PUBLIC ferrel_options fmt::fmt xsimd PRIVATE ferrel_experiments)
target_link_options(ferrel_shared PRIVATE LINKER:-Bsymbolic-functions) # its own calls need no lookup at start-up

add_executable(ferrel main.cpp)
target_link_libraries(ferrel PRIVATE ferrel_shared)
