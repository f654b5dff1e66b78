# Takes libraries that the system lacks from their makers' Python wheels. The build folders inside
# a checkout share one copy of each.
cmake_path(IS_PREFIX PROJECT_SOURCE_DIR ${PROJECT_BINARY_DIR} is_inside_checkout)
if(is_inside_checkout)
  set(wheels_folder ${PROJECT_SOURCE_DIR}/build/wheels)
else()
  set(wheels_folder ${PROJECT_BINARY_DIR}/wheels)
endif()

# Sets `unpacked` to a folder with the FILES of the wheel that cmake/NAME.txt pins. OTHERWISE tells
# the user how to build without it.
function(unpack_wheel name)
  cmake_parse_arguments(PARSE_ARGV 1 wheel "" OTHERWISE FILES)
  set(pin ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${name}.txt)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pin})
  file(READ ${pin} pinned)
  string(MD5 digest "${pinned};${wheel_FILES};${CMAKE_HOST_SYSTEM_PROCESSOR}")
  set(folder ${wheels_folder}/${name}-${digest})
  set(unpacked ${folder} PARENT_SCOPE)

  file(LOCK ${folder}.lock GUARD FUNCTION)
  if(EXISTS ${folder})
    return()
  endif()
  find_package(Python REQUIRED COMPONENTS Interpreter)
  file(REMOVE_RECURSE ${folder}.part)
  execute_process(
    COMMAND ${Python_EXECUTABLE} -m pip download --quiet --disable-pip-version-check --no-deps
            --only-binary :all: --python-version 3.15 --requirement ${pin} --dest ${folder}.part
    RESULT_VARIABLE has_failed ERROR_VARIABLE problem)
  if(has_failed)
    message(FATAL_ERROR
            "pip could not download the wheel that ${pin} names:\n${problem}\n${wheel_OTHERWISE}")
  endif()
  file(GLOB archive ${folder}.part/*.whl)
  file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${folder}.part PATTERNS ${wheel_FILES})
  file(REMOVE ${archive})
  file(RENAME ${folder}.part ${folder})
endfunction()
