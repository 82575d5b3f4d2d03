# Run by `cmake --install`, with `source_folder` and `data_folder` set: installs the data if all of them are there. An
# installation's folder hides each user's own, so one with gaps would be worse than none.

file(STRINGS "${source_folder}/experiments/data/catalogue.txt" files REGEX "^[a-z]")
list(TRANSFORM files REPLACE "^.*/" "")
list(TRANSFORM files PREPEND "${data_folder}/")
foreach(file IN LISTS files)
  if(NOT EXISTS "${file}")
    message(STATUS "There is no ${file}, so no data are installed. Users get them with `ferrel data fetch`.")
    return()
  endif()
endforeach()
foreach(file IN LISTS files)
  cmake_path(GET file FILENAME name)
  file(REAL_PATH "${file}" original)
  file(INSTALL "${original}" DESTINATION "${CMAKE_INSTALL_PREFIX}/share/ferrel/data" TYPE FILE RENAME "${name}")
endforeach()
