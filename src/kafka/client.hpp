#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "core/time.hpp"
#include "kafka/address.hpp"
#include "kafka/library.hpp"

namespace wmark {

// How long a finite job keeps trying a cluster that does not answer.
inline constexpr Duration kKafkaPatience = 20 * kSecond;

template <auto Destroy>
struct KafkaDeleter {
  void operator()(auto* object) const { Destroy(object); }
};
template <typename Object, auto Destroy>
using KafkaOwned = std::unique_ptr<Object, KafkaDeleter<Destroy>>;

using KafkaTopic = KafkaOwned<rd_kafka_topic_t, rd_kafka_topic_destroy>;
using KafkaQueue = KafkaOwned<rd_kafka_queue_t, rd_kafka_queue_destroy>;
using KafkaMessage = KafkaOwned<rd_kafka_message_t, rd_kafka_message_destroy>;
using KafkaEvent = KafkaOwned<rd_kafka_event_t, rd_kafka_event_destroy>;
using KafkaError = KafkaOwned<rd_kafka_error_t, rd_kafka_error_destroy>;
using KafkaMetadata = KafkaOwned<const rd_kafka_metadata_t, rd_kafka_metadata_destroy>;
using KafkaOffsets =
    KafkaOwned<rd_kafka_topic_partition_list_t, rd_kafka_topic_partition_list_destroy>;

// A partition list in which partition i has `offsets[i]`.
[[nodiscard]] KafkaOffsets offset_list(const std::string& topic,
                                       const std::vector<int64_t>& offsets);

// Empty if the message has no such header.
[[nodiscard]] std::string_view header_of(const rd_kafka_message_t& message, const char* name);

// A request failed, and may succeed later.
class KafkaFault : public Error {
 public:
  explicit KafkaFault(const std::string& message) : Error(ErrorKind::failure, message) {}
};

// The broker refused the login, or TLS could not be set up.
class KafkaLoginFault : public KafkaFault {
 public:
  using KafkaFault::KafkaFault;
};

// A connection to a cluster, for one topic. Only one thread at a time may make requests.
class KafkaClient {
 public:
  // Throws a usage error if a setting is wrong. It does not wait for a broker.
  KafkaClient(rd_kafka_type_t type, KafkaAddress address, KafkaSettings settings);
  KafkaClient(const KafkaClient&) = delete;
  KafkaClient& operator=(const KafkaClient&) = delete;
  ~KafkaClient();

  [[nodiscard]] rd_kafka_t* handle() const { return handle_; }
  [[nodiscard]] rd_kafka_topic_t* topic() const { return topic_.get(); }
  [[nodiscard]] const KafkaAddress& address() const { return address_; }

  // On an error, throw a KafkaFault. Its message is the last connection error, if there was one.
  void check(rd_kafka_resp_err_t code);
  void check(rd_kafka_error_t* error);

  // Returns and clears the first delivery error that a flush has found since the last call.
  rd_kafka_resp_err_t take_delivery_error() { return std::exchange(delivery_error_, {}); }

  // Succeeds whenever a broker answers.
  KafkaMetadata ask_metadata();
  // Throws a plain Error, not a retriable KafkaFault, if the topic is absent or forbidden.
  [[nodiscard]] size_t count_partitions();
  [[nodiscard]] TopicIdentity identify_topic();
  // Each partition's first offset at or after `when`, in milliseconds; negative if there is none.
  // `when` may also be RD_KAFKA_OFFSET_BEGINNING or RD_KAFKA_OFFSET_END.
  [[nodiscard]] std::vector<int64_t> offsets_at(int64_t when, size_t partitions);

 private:
  static void on_error(rd_kafka_t* handle, int code, const char* reason, void* client);
  static void on_undelivered(rd_kafka_t* handle, const rd_kafka_message_t* message, void* client);
  std::string ask_topic_id();
  void note_success();
  [[noreturn]] void fail(const std::string& fallback);

  KafkaAddress address_;
  KafkaSettings settings_;
  // The connection error since the last successful request, if any.
  std::string trouble_;
  bool is_login_trouble_ = false;
  rd_kafka_resp_err_t delivery_error_ = RD_KAFKA_RESP_ERR_NO_ERROR;
  rd_kafka_t* handle_ = nullptr;
  KafkaTopic topic_;
};

}  // namespace wmark
