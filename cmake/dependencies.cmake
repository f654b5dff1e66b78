# Looks for every library before it fails, so that one message names all that are missing.
set(missing_packages "")

macro(need_package name debian_package)
  find_package(${name} QUIET)
  if(NOT ${name}_FOUND)
    list(APPEND missing_packages ${debian_package})
  endif()
endmacro()

# For libraries that ship no CMake package everywhere. Makes the target system::<library>.
macro(need_library library header debian_package)
  find_library(${library}_LIBRARY ${library})
  find_path(${library}_INCLUDE_DIR ${header})
  if(${library}_LIBRARY AND ${library}_INCLUDE_DIR)
    add_library(system::${library} UNKNOWN IMPORTED)
    set_target_properties(system::${library} PROPERTIES
      IMPORTED_LOCATION ${${library}_LIBRARY}
      INTERFACE_INCLUDE_DIRECTORIES ${${library}_INCLUDE_DIR})
  else()
    list(APPEND missing_packages ${debian_package})
  endif()
endmacro()

find_package(Threads REQUIRED)
need_package(absl libabsl-dev)
need_package(CLI11 libcli11-dev)
need_package(fmt libfmt-dev)
need_package(simdjson libsimdjson-dev)
need_package(SQLite3 libsqlite3-dev)
need_package(tomlplusplus libtomlplusplus-dev)
need_library(hwy hwy/highway.h libhwy-dev)
need_library(isal isa-l/igzip_lib.h libisal-dev)
need_library(zstd zstd.h libzstd-dev)
if(WMARK_TESTS)
  need_package(GTest libgtest-dev)
  need_library(gmock gmock/gmock.h libgmock-dev)
  need_library(csv csv.h libcsv-dev)
endif()

if(missing_packages)
  list(JOIN missing_packages " " names)
  message(FATAL_ERROR "Libraries are missing. On Debian or Ubuntu:\n  apt-get install ${names}\n")
endif()
