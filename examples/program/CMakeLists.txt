# A project of its own, to copy:  cmake -S examples/program -B my-program
cmake_minimum_required(VERSION 3.25)
project(MyProgram LANGUAGES CXX)

find_package(Ferrel 0.1 REQUIRED)
add_executable(extremes extremes.cpp)
target_link_libraries(extremes PRIVATE Ferrel::ferrel)
