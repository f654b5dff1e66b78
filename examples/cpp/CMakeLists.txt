cmake_minimum_required(VERSION 4.4)
project(close_windows LANGUAGES CXX)

find_package(wmark 0.1 REQUIRED)
add_executable(close_windows close_windows.cpp)
target_link_libraries(close_windows PRIVATE wmark::wmark)
