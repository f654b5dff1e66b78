#pragma once

#include <memory>
#include <string>
#include <vector>

#include "input/decoding.hpp"
#include "kafka/client.hpp"

namespace wmark {

// Consecutive messages of one partition, with their values as JSON Lines.
struct MessageBlock {
  struct Envelope {
    int64_t offset = 0;
    Time timestamp = kNoTime;
    size_t begin = 0;  // Of its line in `text`.
    std::optional<std::string_view> key;
  };

  void clear();
  // How many of the messages come before this record.
  [[nodiscard]] size_t index_of(const Record& record) const;
  // Of a message's timestamp and value.
  [[nodiscard]] uint64_t checksum_of(size_t index) const;

  // These are set as the messages are taken,
  int32_t partition = 0;
  std::string text;
  std::vector<Envelope> envelopes;
  Arena keys;
  std::vector<int64_t> passed_over;  // The offsets of messages that were left out as copies.
  int64_t next_offset = 0;           // Where reading goes on after this block.
  bool wants_names = false;

  // and these as they are decoded.
  Batch batch;                // Its line numbers are offsets.
  std::vector<Time> arrival;  // For each of the batch's rows.
  std::vector<bool> fields_present;
  std::vector<std::string> field_names;  // Of the first event, if `wants_names`.
};

// kNoTime if it has none.
[[nodiscard]] Time timestamp_of(const rd_kafka_message_t& message);

// Turns messages into batches, and gives them fields for their partition, offset, key and
// timestamp. All the partitions of an input share one.
class MessageDecoder {
 public:
  MessageDecoder(const ReadOptions& options, const WorkerPool& pool);
  MessageDecoder(const MessageDecoder&) = delete;
  MessageDecoder& operator=(const MessageDecoder&) = delete;
  ~MessageDecoder();

  // Copies the message to the end of the block.
  void add(const rd_kafka_message_t& message, MessageBlock& block) const;
  // The pool's threads may call this at the same time, each with its own number.
  void decode(MessageBlock& block, size_t thread);

 private:
  struct ThreadState;

  ReadOptions options_;
  bool wants_keys_;
  PerThread<ThreadState> threads_;
};

}  // namespace wmark
