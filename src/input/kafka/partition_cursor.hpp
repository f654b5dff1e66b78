#pragma once

#include <string>

#include "input/cursor.hpp"
#include "input/kafka/message_decoder.hpp"
#include "input/kafka/options.hpp"
#include "input/source_history.hpp"
#include "kafka/topic_watch.hpp"

namespace wmark {

// What the cursors of one topic share.
struct TopicContext {
  const KafkaOptions& options;
  KafkaClient& client;
  TopicWatch& watch;
  const TopicView& view;
  MessageDecoder& decoder;
  SourceHistory& history;
  Doorbell& news;
  const Notify& notify;
};

// Reads one partition of a topic through a queue of its own, so that the library fetches no more of
// it while it is ahead of the others.
class PartitionCursor : public Cursor {
 public:
  PartitionCursor(const TopicContext& context, int32_t number);
  ~PartitionCursor() override;

  State refill(InputListener& listener) override;
  bool save_position() override;

  [[nodiscard]] const std::string& name() const { return name_; }  // "orders/3"
  // The first offset that has not been taken.
  [[nodiscard]] int64_t position() const;
  [[nodiscard]] int64_t backlog() const { return std::max<int64_t>(known_end() - position(), 0); }

 private:
  [[nodiscard]] int64_t known_end() const {
    return context_.view.ends[static_cast<size_t>(block_.partition)];
  }
  void start_fetching();
  void stop_fetching();
  bool take_messages();
  void take(const rd_kafka_message_t& message);
  [[nodiscard]] bool is_caught_up() const;
  void pass_gap();

  TopicContext context_;
  std::string name_;
  int64_t next_;  // Past all that has left the queue.
  int64_t last_;  // Reading stops before it.
  KafkaQueue queue_;
  MessageBlock block_;
  bool is_at_end_ = false;
  bool has_met_gap_ = false;
  bool was_full_ = false;
  rd_kafka_resp_err_t last_error_ = RD_KAFKA_RESP_ERR_NO_ERROR;
};

}  // namespace wmark
