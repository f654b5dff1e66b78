# Chooses the librdkafka that wmark loads, and makes the target wmark::rdkafka for programs that
# link it outright. Before 2.6.1 it cannot log in to Kafka 4 with SCRAM, so an older system's gives
# only its header, and the library is taken from Confluent's wheel.
file(STRINGS ${rdkafka_INCLUDE_DIR}/librdkafka/rdkafka.h system_version
     REGEX "^#define RD_KAFKA_VERSION +0x")
string(REGEX MATCH "0x[0-9a-f]+" system_version "${system_version}")
math(EXPR system_version ${system_version})
math(EXPR oldest_version 0x020601ff)
set(is_needed OFF)
if(SKBUILD OR system_version LESS oldest_version)
  set(is_needed ON)
endif()
option(WMARK_BUNDLE_LIBRDKAFKA "Carry a current librdkafka, and do not use the system's" ${is_needed})

set(librdkafka ${rdkafka_LIBRARY})
if(WMARK_BUNDLE_LIBRDKAFKA)
  unpack_wheel(librdkafka FILES confluent_kafka.libs *.dist-info/licenses/*
    OTHERWISE "-DWMARK_BUNDLE_LIBRDKAFKA=OFF uses the system's librdkafka as it is.")
  file(GLOB librdkafka ${unpacked}/confluent_kafka.libs/librdkafka*)
  file(GLOB licence ${unpacked}/*.dist-info/licenses/LICENSE)

  # src/kafka/library.cpp looks beside the program.
  foreach(folder ${PROJECT_BINARY_DIR} ${PROJECT_BINARY_DIR}/tests)
    file(MAKE_DIRECTORY ${folder})
    file(CREATE_LINK ${librdkafka} ${folder}/wmark_rdkafka.so SYMBOLIC)
  endforeach()
  set(destination DESTINATION lib/wmark)
  if(SKBUILD)
    set(destination DESTINATION wmark COMPONENT python)
  endif()
  install(FILES ${librdkafka} RENAME wmark_rdkafka.so ${destination})
  install(FILES ${licence} RENAME wmark_rdkafka.LICENSE ${destination})
endif()

add_library(wmark::rdkafka SHARED IMPORTED)
set_target_properties(wmark::rdkafka PROPERTIES IMPORTED_LOCATION ${librdkafka})
