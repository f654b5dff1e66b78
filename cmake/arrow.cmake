# Builds the module for Parquet and Arrow IPC, with the Apache Arrow C++ of WMARK_ARROW_PREFIX, else
# the system's, else that of Arrow's wheel. Only the module sees Arrow's headers, so the other
# libraries in its prefix never stand in for the system's.
set(WMARK_ARROW_PREFIX "" CACHE PATH "Where Apache Arrow C++ is installed")
if(DEFINED ENV{WMARK_ARROW_PREFIX})
  set_property(CACHE WMARK_ARROW_PREFIX PROPERTY VALUE "$ENV{WMARK_ARROW_PREFIX}")
endif()
if(WMARK_ARROW_PREFIX)
  set(places PATHS ${WMARK_ARROW_PREFIX} PATH_SUFFIXES include lib lib64 ${CMAKE_INSTALL_LIBDIR}
             lib/${CMAKE_LIBRARY_ARCHITECTURE} NO_DEFAULT_PATH)
endif()
find_library(libarrow arrow ${places} NO_CACHE)
find_library(libparquet parquet ${places} NO_CACHE)
find_path(arrow_headers parquet/arrow/reader.h ${places} NO_CACHE)

set(oldest_arrow 21)
set(lacks_arrow ON)
if(libarrow AND libparquet AND arrow_headers)
  file(STRINGS ${arrow_headers}/arrow/util/config.h arrow_version REGEX "define ARROW_VERSION_MAJOR")
  string(REGEX MATCH "[0-9]+" arrow_version "${arrow_version}")
  if(arrow_version GREATER_EQUAL oldest_arrow)
    set(lacks_arrow OFF)
  endif()
endif()
option(WMARK_BUNDLE_ARROW "Carry Apache Arrow, and do not use the system's" ${lacks_arrow})

set(bundles_arrow OFF)
if(WMARK_ARROW_PREFIX)
  if(lacks_arrow)
    message(FATAL_ERROR
            "${WMARK_ARROW_PREFIX} has no libarrow and libparquet of version ${oldest_arrow} or later")
  endif()
elseif(WMARK_BUNDLE_ARROW)
  set(bundles_arrow ON)
  unpack_wheel(arrow
    FILES pyarrow/include pyarrow/libarrow.so.* pyarrow/libparquet.so.* *.dist-info/licenses/*
    OTHERWISE "-DWMARK_BUNDLE_ARROW=OFF uses the system's Arrow, or builds a wm without Parquet.")
  set(arrow_headers ${unpacked}/pyarrow/include)
  file(GLOB libarrow ${unpacked}/pyarrow/libarrow.so.*)
  file(GLOB libparquet ${unpacked}/pyarrow/libparquet.so.*)
  install(FILES ${libarrow} ${libparquet} DESTINATION lib/wmark)
  foreach(paper LICENSE NOTICE)
    file(GLOB text ${unpacked}/*.dist-info/licenses/${paper}.txt)
    install(FILES ${text} RENAME wmark_arrow.${paper} DESTINATION lib/wmark)
  endforeach()
elseif(lacks_arrow)
  message(WARNING "Apache Arrow ${oldest_arrow} or later was not found, so wm will have no Parquet")
  return()
endif()

add_library(wmark_arrow MODULE src/arrow_module/reader.cpp src/arrow_module/writer.cpp)
target_include_directories(wmark_arrow PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_include_directories(wmark_arrow SYSTEM PRIVATE ${arrow_headers})
target_link_libraries(wmark_arrow PRIVATE ${libparquet} ${libarrow})
set_target_properties(wmark_arrow PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(wm wmark_arrow)
install(TARGETS wmark_arrow LIBRARY DESTINATION lib/wmark)

cmake_path(GET libarrow PARENT_PATH arrow_folder)
if(bundles_arrow)
  set_target_properties(wmark_arrow PROPERTIES INSTALL_RPATH $ORIGIN)
elseif(NOT arrow_folder IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
  set_target_properties(wmark_arrow PROPERTIES INSTALL_RPATH ${arrow_folder})
endif()

# conda-forge's Arrow needs its own, newer libstdc++ and OpenSSL, and a process has only those that
# it began with. An RPATH, unlike a RUNPATH, also serves the libraries that wm's libraries load.
if(WMARK_ARROW_PREFIX AND EXISTS ${arrow_folder}/libstdc++.so.6)
  set_target_properties(wm PROPERTIES BUILD_RPATH ${arrow_folder} INSTALL_RPATH ${arrow_folder})
  target_link_options(wm PRIVATE LINKER:--disable-new-dtags)
endif()
