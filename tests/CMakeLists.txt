file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC wmark_cli system::gmock GTest::gtest system::csv)
target_compile_definitions(test_support PRIVATE
  WMARK_PROGRAM="$<TARGET_FILE:wm>" WMARK_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  WMARK_SANITIZE="${WMARK_SANITIZE}")

# Every other folder is one program and one ctest entry. In a unity build its files are compiled
# as one, so names must differ even between their anonymous namespaces.
file(GLOB test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cpp)
list(TRANSFORM test_sources REPLACE "/.*" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
foreach(folder IN LISTS folders)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder}_test ${sources})
  target_link_libraries(${folder}_test PRIVATE test_support GTest::gtest_main)
  # Optimising the tests themselves would take longer than running them.
  target_compile_options(${folder}_test PRIVATE -O0)
  add_dependencies(${folder}_test wm)
  add_test(NAME ${folder} COMMAND ${folder}_test --gtest_brief=1)
endforeach()
target_compile_options(test_support PRIVATE -O0)
target_link_libraries(library_test PRIVATE wmark)
target_link_libraries(docs_test PRIVATE wmark::rdkafka)
target_link_libraries(live_test PRIVATE wmark::rdkafka)

if(WMARK_SANITIZE MATCHES fuzzer)
  file(GLOB targets CONFIGURE_DEPENDS fuzz/*_target*.cpp)
  add_executable(fuzzer fuzz/libfuzzer/main.cpp ${targets})
  target_include_directories(fuzzer PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(fuzzer PRIVATE wmark_input system::csv)
  target_compile_options(fuzzer PRIVATE -O0)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
