cmake_minimum_required(VERSION 4.4)
project(wmark VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Event-time aggregation that can account for every number it has published")

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "wmark needs GCC 16, and this is ${CMAKE_CXX_COMPILER_VERSION}; CXX names another")
endif()

option(WMARK_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
set(WMARK_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
# The Python module and the shared library are made of the same objects as the program.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-missing-field-initializers)
add_compile_options(-Wno-cpp)  # Debian's Abseil includes <ciso646>, which C++20 removed.
# Every library that is loaded costs start-up time, so load only those that are called.
add_link_options(LINKER:--as-needed)
if(WMARK_SANITIZE)
  add_compile_options(-fsanitize=${WMARK_SANITIZE} -fno-sanitize-recover=all)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${WMARK_SANITIZE})
endif()

# With paths relative to the checkout, its other builds and its clones share objects.
if(CMAKE_CXX_COMPILER_LAUNCHER MATCHES "ccache$")
  list(PREPEND CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR})
endif()

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/wheels.cmake)
include(cmake/librdkafka.cmake)
add_subdirectory(src)
if(SKBUILD)
  include(cmake/python.cmake)
else()
  include(cmake/arrow.cmake)
  include(cmake/packages.cmake)
endif()
if(WMARK_SANITIZE STREQUAL thread)
  add_library(c11_threads OBJECT tests/sanitizers/c11_threads.cpp)
  target_link_libraries(wmark_kafka INTERFACE c11_threads $<TARGET_OBJECTS:c11_threads>)
  target_link_options(wmark_kafka INTERFACE LINKER:--export-dynamic)
endif()

if(WMARK_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
