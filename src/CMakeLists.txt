# A library for each folder, but for arrow_module/, library/ and python/, whose targets are in cmake/.
function(add_layer folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(wmark_${folder} STATIC ${sources})
  target_include_directories(wmark_${folder} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(wmark_${folder} PUBLIC ${ARGN})
endfunction()

add_layer(core fmt::fmt absl::strings absl::time system::isal Threads::Threads)
add_layer(plan wmark_core)
add_layer(engine wmark_plan absl::btree absl::flat_hash_map)
add_layer(arrow_loader wmark_core ${CMAKE_DL_LIBS})
add_layer(kafka wmark_core ${CMAKE_DL_LIBS})
target_include_directories(wmark_kafka SYSTEM PUBLIC ${rdkafka_INCLUDE_DIR})
target_compile_definitions(wmark_kafka PRIVATE
  WMARK_BUNDLES_LIBRDKAFKA=$<BOOL:${WMARK_BUNDLE_LIBRDKAFKA}>)
add_layer(input wmark_arrow_loader wmark_kafka absl::flat_hash_map absl::inlined_vector
          simdjson::simdjson system::hwy system::xxhash system::zstd)
add_layer(output wmark_arrow_loader wmark_engine)
add_layer(gen wmark_output)
add_layer(audit wmark_engine)
add_layer(ledger wmark_engine wmark_input SQLite3::SQLite3)
add_layer(job wmark_audit wmark_ledger wmark_output)
add_layer(report wmark_audit wmark_ledger wmark_output)
include(report/page_files.cmake)
add_layer(monitor wmark_job PkgConfig::httplib system::prometheus-cpp-core)
add_layer(commands wmark_monitor wmark_report wmark_gen)
add_layer(results wmark_commands)
add_layer(spread wmark_commands)
add_layer(options wmark_results wmark_spread)
# Used as headers alone, so that no stream or exception passes between two C++ runtimes in the wheel.
target_include_directories(wmark_options SYSTEM PRIVATE
  $<TARGET_PROPERTY:tomlplusplus::tomlplusplus,INTERFACE_INCLUDE_DIRECTORIES>)
add_layer(cli wmark_options CLI11::CLI11)
target_compile_definitions(wmark_cli PRIVATE WMARK_VERSION="${PROJECT_VERSION}")

# The scans include themselves once for each instruction set, up to AVX2. The splitter is a hot
# loop, which the compiler inlines less in a large unit.
file(GLOB scans CONFIGURE_DEPENDS input/formats/scan/*.cpp)
set_source_files_properties(${scans} PROPERTIES COMPILE_DEFINITIONS "HWY_DISABLED_TARGETS=(HWY_AVX2-1)")
set_source_files_properties(${scans} input/formats/json_splitter.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(wm main.cpp)
# Kafka messages and evicted tables are freed by another thread than made them, and glibc's
# allocator has the two fight over a lock.
target_link_libraries(wm PRIVATE wmark_cli $<TARGET_NAME_IF_EXISTS:system::jemalloc>)
set_target_properties(wm PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS wm)
