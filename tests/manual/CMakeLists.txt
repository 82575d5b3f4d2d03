# One test for each page of the manual, against an installed tree. See docs/writing-the-manual.md.
add_executable(test_manual snippets_test.cpp)
target_link_libraries(test_manual PRIVATE ferrel_test_support ferrel_experiments GTest::gtest_main)
gtest_discover_tests(test_manual DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES LABELS manual)

function(manual_test name script)
  add_test(NAME Manual.${name} COMMAND /usr/bin/python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/${script}" ${ARGN})
  set_tests_properties(Manual.${name} PROPERTIES FIXTURES_REQUIRED moved_tree LABELS manual
                       ENVIRONMENT "MPIEXEC=${MPIEXEC_EXECUTABLE}" SKIP_RETURN_CODE 77)
endfunction()

file(GLOB_RECURSE pages CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/docs" "${PROJECT_SOURCE_DIR}/docs/*.md")
list(TRANSFORM pages REPLACE "\\.md$" "")
if(NOT TARGET ferrel_python_host)
  list(REMOVE_ITEM pages new python tutorials/python-component)
endif()
foreach(page README ${pages})
  manual_test(${page} run.py --prefix "${moved_tree}" ${page})
endforeach()
manual_test(Runner runner_test.py "${moved_tree}")
