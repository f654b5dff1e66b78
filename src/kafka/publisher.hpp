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

// A publisher's progress, stored in the cluster as a consumer group's offset and its metadata.
struct Bookmark {
  int64_t sequence = 0;
  std::string note;
};

// A message read back from the topic. The string views are not owned.
struct PublishedMessage {
  int64_t sequence = 0;
  std::string_view key;
  std::string_view value;
  bool is_signed = false;  // Has the header that identifies its publisher.
};

// A single message exceeds the topic's size limit or the client's message.max.bytes.
class MessageTooLarge : public KafkaFault {
 public:
  using KafkaFault::KafkaFault;
};

// The topic was deleted and recreated during publishing.
class TopicReplaced : public Error {
 public:
  TopicReplaced() : Error(ErrorKind::failure, "was deleted and made anew") {}
};

// Writes messages to a topic in transactions. Each transaction also commits a Bookmark, so the next
// publisher knows exactly where to resume.
class KafkaPublisher {
 public:
  // `identity` is both the transactional.id and the bookmark's group.id. Once `wants_stop` returns
  // true, any wait ends with a KafkaFault.
  KafkaPublisher(KafkaAddress address, KafkaSettings settings, std::string identity,
                 std::function<bool()> wants_stop);

  // Ends any transaction that an earlier publisher or a KafkaFault left open, and returns the last
  // bookmark that was committed. It must be the first call after a KafkaFault.
  std::optional<Bookmark> take_over();

  // Commits the longest prefix of `messages` that fits one transaction, together with
  // `bookmark_after(count)`, and returns the count. MessageTooLarge refers to the first message,
  // and leaves the publisher usable.
  size_t publish(std::span<const OutgoingMessage> messages,
                 const std::function<Bookmark(size_t)>& bookmark_after);

  // Reads the topic's committed messages, except those signed by other publishers. Returns false if
  // retention has deleted part of the topic.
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
  std::string topic_id_;   // The first topic id seen.
  bool is_ready_ = false;  // The producer is initialised, and has no transaction open.
  size_t transaction_bytes_;
  size_t most_transaction_bytes_;
};

}  // namespace wmark
