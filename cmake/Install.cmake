# The installed tree, which may be moved. The build folder has the same bin/, lib/ and share/ferrel/data, and serves as
# Ferrel_DIR too. See docs/installing.md.

include(CMakePackageConfigHelpers)

# Writes the CMake package into `folder`. The three paths may be relative to where it will lie.
function(ferrel_write_package folder library headers c_interface)
  get_target_property(definitions ferrel_options INTERFACE_COMPILE_DEFINITIONS)
  list(APPEND definitions "FERREL_VERSION=\"${PROJECT_VERSION}\"" "FERREL_CPU=\"${FERREL_CPU}\"")
  get_filename_component(nvcc_folder "${CMAKE_CUDA_COMPILER}" DIRECTORY)
  configure_file(cmake/FerrelConfig.cmake.in "${folder}/FerrelConfig.cmake" @ONLY)
  configure_file(cmake/FerrelFunctions.cmake "${folder}/FerrelFunctions.cmake" COPYONLY)
  configure_file(cmake/FerrelKernels.cmake "${folder}/FerrelKernels.cmake" COPYONLY)
  write_basic_package_version_file("${folder}/FerrelConfigVersion.cmake" COMPATIBILITY AnyNewerVersion)
endfunction()

ferrel_write_package("${PROJECT_BINARY_DIR}" lib/libferrel.so "${PROJECT_SOURCE_DIR}"
                     "${PROJECT_SOURCE_DIR}/plugins/include")
ferrel_write_package("${PROJECT_BINARY_DIR}/package" ../../libferrel.so ../../../include/ferrel ../../../include)

# Each finds its libraries in the same way before and after it is installed.
set_target_properties(ferrel ferrel_shared PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
set_target_properties(ferrel PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")

# This may fail, since the source may be read-only. Each user's own data folder then serves.
execute_process(COMMAND "${CMAKE_COMMAND}" -E make_directory "${FERREL_DATA_FOLDER}" ERROR_QUIET)
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/ferrel")
file(CREATE_LINK "${FERREL_DATA_FOLDER}" "${PROJECT_BINARY_DIR}/share/ferrel/data" SYMBOLIC)

add_custom_target(product) # all that is installed
add_dependencies(product ferrel)
if(TARGET ferrel_python)
  add_dependencies(product ferrel_python)
endif()

install(TARGETS ferrel ferrel_shared RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
install(DIRECTORY "${PROJECT_BINARY_DIR}/package/" DESTINATION lib/cmake/Ferrel)
install(DIRECTORY plugins/include/ DESTINATION include)
install(FILES README.md LICENSE cmake/debian/copyright DESTINATION share/doc/ferrel)
foreach(licence Apache-2.0 BSD GPL-2)
  install(FILES /usr/share/common-licenses/${licence} DESTINATION share/doc/ferrel/licenses OPTIONAL)
endforeach()
install(DIRECTORY docs examples DESTINATION share/doc/ferrel MESSAGE_NEVER PATTERN __pycache__ EXCLUDE)
install(DIRECTORY experiments/yaml DESTINATION share/doc/ferrel/experiments MESSAGE_NEVER)
install(FILES experiments/data/catalogue.txt DESTINATION share/doc/ferrel/experiments/data)

install(CODE "set(source_folder [[${PROJECT_SOURCE_DIR}]])")
install(CODE "set(data_folder [[${FERREL_DATA_FOLDER}]])")
install(SCRIPT cmake/PublicHeaders.cmake)
install(SCRIPT cmake/InstallData.cmake)
