# Parquet and Arrow IPC, if Apache Arrow C++ is found. Only the module sees Arrow's headers, so the
# other libraries in its prefix never stand in for the system's.
set(WMARK_ARROW_PREFIX "" CACHE PATH "Where Apache Arrow C++ is installed")
if(DEFINED ENV{WMARK_ARROW_PREFIX})
  set_property(CACHE WMARK_ARROW_PREFIX PROPERTY VALUE "$ENV{WMARK_ARROW_PREFIX}")
endif()
find_library(arrow_LIBRARY arrow HINTS ${WMARK_ARROW_PREFIX}/lib)
find_library(parquet_LIBRARY parquet HINTS ${WMARK_ARROW_PREFIX}/lib)
find_path(parquet_INCLUDE_DIR parquet/arrow/reader.h HINTS ${WMARK_ARROW_PREFIX}/include)
if(NOT (arrow_LIBRARY AND parquet_LIBRARY AND parquet_INCLUDE_DIR))
  if(WMARK_ARROW_PREFIX)
    message(FATAL_ERROR "${WMARK_ARROW_PREFIX} has no libarrow and libparquet")
  endif()
  message(STATUS "Apache Arrow was not found, so wm will not read Parquet: see docs/install.md")
  return()
endif()

add_library(wmark_arrow MODULE ${PROJECT_SOURCE_DIR}/src/arrow_reader/module.cpp)
target_include_directories(wmark_arrow PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_include_directories(wmark_arrow SYSTEM PRIVATE ${parquet_INCLUDE_DIR})
target_link_libraries(wmark_arrow PRIVATE ${parquet_LIBRARY} ${arrow_LIBRARY})
set_target_properties(wmark_arrow PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} INSTALL_RPATH_USE_LINK_PATH ON)
add_dependencies(wm wmark_arrow)
install(TARGETS wmark_arrow LIBRARY DESTINATION lib/wmark)

# conda-forge's Arrow needs its own, newer libstdc++ and OpenSSL, and a process has only those that
# it began with. An RPATH, unlike a RUNPATH, also serves the libraries that wm's libraries load.
cmake_path(GET arrow_LIBRARY PARENT_PATH arrow_folder)
if(WMARK_ARROW_PREFIX AND EXISTS ${arrow_folder}/libstdc++.so.6)
  set_target_properties(wm PROPERTIES BUILD_RPATH ${arrow_folder} INSTALL_RPATH ${arrow_folder})
  target_link_options(wm PRIVATE LINKER:--disable-new-dtags)
endif()
