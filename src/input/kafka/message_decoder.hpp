#pragma once

#include <memory>
#include <string>
#include <vector>

#include "input/decoder.hpp"
#include "input/survey.hpp"
#include "kafka/client.hpp"

namespace wmark {

// Consecutive messages of one partition, with their values as JSON Lines.
struct MessageBlock {
  struct Envelope {
    int64_t offset = 0;
    Time timestamp = kNoTime;
    size_t begin = 0;  // Of its line.
    std::optional<std::string_view> key;
  };

  void clear();
  // How many of the messages come before this record.
  [[nodiscard]] size_t index_of(const Record& record) const;
  // Of a message's timestamp and value.
  [[nodiscard]] uint64_t checksum_of(size_t index) const;

  int32_t partition = 0;
  std::string text;
  std::vector<Envelope> envelopes;
  Arena keys;
  Batch batch;                // Its line numbers are offsets.
  std::vector<Time> arrival;  // For each of the batch's rows.
};

// kNoTime if it has none.
[[nodiscard]] Time timestamp_of(const rd_kafka_message_t& message);

// Turns messages into batches, and gives them fields for their partition, offset, key and
// timestamp.
class MessageDecoder {
 public:
  MessageDecoder(const ReadOptions& options, Survey& survey);

  void add(const rd_kafka_message_t& message, MessageBlock& block) const;
  void decode(MessageBlock& block);

 private:
  ReadOptions options_;
  Survey& survey_;
  bool wants_keys_;
  const MessageBlock* current_ = nullptr;
  std::unique_ptr<Format> format_;
  Decoder decoder_;
};

}  // namespace wmark
