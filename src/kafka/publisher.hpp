#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "kafka/client.hpp"

namespace wmark {

struct OutgoingMessage {
  int64_t sequence = 0;
  std::string key;
  std::string value;  // Empty for a tombstone.
};

// How far a publisher has come. It is stored in the cluster, as a consumer group's offset.
struct Bookmark {
  int64_t sequence = 0;
  std::string note;
};

// A message that is in the topic. It points into the reader's memory.
struct PublishedMessage {
  int64_t sequence = 0;
  std::string_view key;
  std::string_view value;
  bool is_signed = false;  // False if it does not say which publisher sent it.
};

// The topic, or the client's message.max.bytes, does not allow even this one message.
class MessageTooLarge : public KafkaFault {
 public:
  using KafkaFault::KafkaFault;
};

// The topic was deleted and made anew while it was being published to.
class TopicReplaced : public Error {
 public:
  TopicReplaced() : Error(ErrorKind::failure, "was deleted and made anew") {}
};

// Writes messages to a topic in transactions. Each transaction also stores a bookmark, so a
// successor learns exactly where to go on.
class KafkaPublisher {
 public:
  // `identity` names both the transactions and the bookmark's group. Waits end with a KafkaFault
  // once `wants_stop` is true.
  KafkaPublisher(KafkaAddress address, KafkaSettings settings, std::string identity,
                 std::function<bool()> wants_stop);

  // Ends any transaction that an earlier publisher or a KafkaFault left open, and returns the last
  // bookmark that was committed. It must be the first call after a KafkaFault.
  std::optional<Bookmark> take_over();

  // Commits as many of the first messages as fit a transaction, with the bookmark for that many,
  // and returns how many. MessageTooLarge is about the first message, and leaves the publisher
  // usable.
  size_t publish(std::span<const OutgoingMessage> messages,
                 const std::function<Bookmark(size_t)>& bookmark_after);

  // Reads the topic's committed messages, except those that other publishers have signed.
  // Returns false if retention has deleted some of it.
  bool read_back(const std::function<void(const PublishedMessage&)>& visit);

 private:
  using Step = std::function<rd_kafka_error_t*()>;  // One of the library's transactional calls.

  rd_kafka_resp_err_t send(std::span<const OutgoingMessage> messages);
  void replace_producer();
  void flush();
  void commit(const Bookmark& bookmark);
  void abort();
  void complete(const Step& step);
  KafkaError retry(const Step& step);
  void check_contact();
  bool is_same_topic();

  KafkaAddress address_;
  KafkaSettings settings_;
  std::string identity_;
  std::function<bool()> wants_stop_;
  std::optional<KafkaClient> producer_;
  KafkaClient consumer_;
  std::string topic_id_;   // The first that was learnt.
  bool is_ready_ = false;  // The producer is initialised, and has no transaction open.
  size_t transaction_bytes_;
  size_t most_transaction_bytes_;
};

}  // namespace wmark
