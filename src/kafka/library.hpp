#pragma once

#include <librdkafka/rdkafka.h>

#if RD_KAFKA_VERSION < 0x020300ff
// The system's header may be older than the library that is loaded. These came with version 2.3.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
using rd_kafka_TopicCollection_t = struct rd_kafka_TopicCollection_s;
using rd_kafka_TopicDescription_t = struct rd_kafka_TopicDescription_s;
using rd_kafka_Uuid_t = struct rd_kafka_Uuid_s;
rd_kafka_TopicCollection_t* rd_kafka_TopicCollection_of_topic_names(const char**, size_t);
void rd_kafka_TopicCollection_destroy(rd_kafka_TopicCollection_t*);
void rd_kafka_DescribeTopics(rd_kafka_t*, const rd_kafka_TopicCollection_t*,
                             const rd_kafka_AdminOptions_t*, rd_kafka_queue_t*);
const rd_kafka_TopicDescription_t** rd_kafka_DescribeTopics_result_topics(const rd_kafka_event_t*,
                                                                          size_t*);
const rd_kafka_Uuid_t* rd_kafka_TopicDescription_topic_id(const rd_kafka_TopicDescription_t*);
const char* rd_kafka_Uuid_base64str(const rd_kafka_Uuid_t*);
}
// NOLINTEND(readability-identifier-naming)
#endif

// librdkafka is large, so it is loaded by the first call and not when the program starts.
namespace wmark {

// Throws if the library cannot be loaded, or lacks the function.
[[nodiscard]] void* find_kafka_function(const char* name);

// Within this namespace, makes `name` stand for the loaded library's function of that name.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define WMARK_IMPORT(name)                                                                        \
  struct Imported_##name {                                                                        \
    static auto* function() {                                                                     \
      static auto* const found = reinterpret_cast<decltype(&::name)>(find_kafka_function(#name)); \
      return found;                                                                               \
    }                                                                                             \
    operator decltype (&::name)() const { return function(); }                                    \
  };                                                                                              \
  inline constexpr Imported_##name name {}
// NOLINTEND(bugprone-macro-parentheses)

// NOLINTBEGIN(readability-identifier-naming)
WMARK_IMPORT(rd_kafka_abort_transaction);
WMARK_IMPORT(rd_kafka_AdminOptions_destroy);
WMARK_IMPORT(rd_kafka_AdminOptions_new);
WMARK_IMPORT(rd_kafka_AdminOptions_set_broker);
WMARK_IMPORT(rd_kafka_AdminOptions_set_request_timeout);
WMARK_IMPORT(rd_kafka_begin_transaction);
WMARK_IMPORT(rd_kafka_clusterid);
WMARK_IMPORT(rd_kafka_commit_queue);
WMARK_IMPORT(rd_kafka_commit_transaction);
WMARK_IMPORT(rd_kafka_committed);
WMARK_IMPORT(rd_kafka_conf_destroy);
WMARK_IMPORT(rd_kafka_conf_new);
WMARK_IMPORT(rd_kafka_conf_set);
WMARK_IMPORT(rd_kafka_conf_set_dr_msg_cb);
WMARK_IMPORT(rd_kafka_conf_set_error_cb);
WMARK_IMPORT(rd_kafka_conf_set_log_cb);
WMARK_IMPORT(rd_kafka_conf_set_opaque);
WMARK_IMPORT(rd_kafka_consume);
WMARK_IMPORT(rd_kafka_consume_batch_queue);
WMARK_IMPORT(rd_kafka_consume_start);
WMARK_IMPORT(rd_kafka_consume_start_queue);
WMARK_IMPORT(rd_kafka_consume_stop);
WMARK_IMPORT(rd_kafka_consumer_group_metadata_destroy);
WMARK_IMPORT(rd_kafka_consumer_group_metadata_new);
WMARK_IMPORT(rd_kafka_DescribeTopics);
WMARK_IMPORT(rd_kafka_DescribeTopics_result_topics);
WMARK_IMPORT(rd_kafka_destroy);
WMARK_IMPORT(rd_kafka_destroy_flags);
WMARK_IMPORT(rd_kafka_err2str);
WMARK_IMPORT(rd_kafka_error_destroy);
WMARK_IMPORT(rd_kafka_error_is_retriable);
WMARK_IMPORT(rd_kafka_error_string);
WMARK_IMPORT(rd_kafka_error_txn_requires_abort);
WMARK_IMPORT(rd_kafka_event_destroy);
WMARK_IMPORT(rd_kafka_event_error);
WMARK_IMPORT(rd_kafka_flush);
WMARK_IMPORT(rd_kafka_get_watermark_offsets);
WMARK_IMPORT(rd_kafka_header_get_last);
WMARK_IMPORT(rd_kafka_init_transactions);
WMARK_IMPORT(rd_kafka_last_error);
WMARK_IMPORT(rd_kafka_mem_free);
WMARK_IMPORT(rd_kafka_mem_malloc);
WMARK_IMPORT(rd_kafka_message_destroy);
WMARK_IMPORT(rd_kafka_message_errstr);
WMARK_IMPORT(rd_kafka_message_headers);
WMARK_IMPORT(rd_kafka_message_timestamp);
WMARK_IMPORT(rd_kafka_metadata);
WMARK_IMPORT(rd_kafka_metadata_destroy);
WMARK_IMPORT(rd_kafka_new);
WMARK_IMPORT(rd_kafka_offsets_for_times);
WMARK_IMPORT(rd_kafka_poll);
WMARK_IMPORT(rd_kafka_producev);
WMARK_IMPORT(rd_kafka_query_watermark_offsets);
WMARK_IMPORT(rd_kafka_queue_cb_event_enable);
WMARK_IMPORT(rd_kafka_queue_destroy);
WMARK_IMPORT(rd_kafka_queue_new);
WMARK_IMPORT(rd_kafka_queue_poll);
WMARK_IMPORT(rd_kafka_send_offsets_to_transaction);
WMARK_IMPORT(rd_kafka_topic_destroy);
WMARK_IMPORT(rd_kafka_topic_new);
WMARK_IMPORT(rd_kafka_topic_partition_list_add);
WMARK_IMPORT(rd_kafka_topic_partition_list_destroy);
WMARK_IMPORT(rd_kafka_topic_partition_list_new);
WMARK_IMPORT(rd_kafka_TopicCollection_destroy);
WMARK_IMPORT(rd_kafka_TopicCollection_of_topic_names);
WMARK_IMPORT(rd_kafka_TopicDescription_topic_id);
WMARK_IMPORT(rd_kafka_Uuid_base64str);
WMARK_IMPORT(rd_kafka_version);
// NOLINTEND(readability-identifier-naming)

#undef WMARK_IMPORT

}  // namespace wmark
