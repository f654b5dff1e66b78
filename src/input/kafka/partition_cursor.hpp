#pragma once

#include <limits>
#include <string>
#include <vector>

#include "input/cursor.hpp"
#include "input/kafka/message_decoder.hpp"
#include "input/kafka/options.hpp"
#include "input/kafka/positions.hpp"
#include "kafka/topic_watch.hpp"

namespace wmark {

// What the cursors of one topic share.
struct TopicContext {
  const KafkaOptions& options;
  KafkaClient& client;
  const TopicView& view;
  MessageDecoder& decoder;
  SourceHistory& history;
  Doorbell& news;
  const Notify& notify;
};

// Reads one partition of a topic through a queue of its own, so that the library fetches no more of
// it while it is ahead of the others. Fetching begins at the last record that was read, to check
// that the log still holds it.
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
  static constexpr int64_t kNoEnd = std::numeric_limits<int64_t>::max();

  enum class Phase {
    lost,      // The log's bounds must be looked up before any more is fetched.
    diverged,  // The same, and the log is known to differ from what was read.
    checking,  // Messages from before `progress_.next` are coming.
    reading,
  };

  [[nodiscard]] int64_t known_end() const {
    return context_.view.ends[static_cast<size_t>(block_.partition)];
  }
  [[nodiscard]] bool is_lost() const { return phase_ <= Phase::diverged; }
  [[nodiscard]] bool has_ended() const {
    return phase_ == Phase::reading && progress_.next >= end_;
  }
  [[nodiscard]] size_t count_taken() const;
  [[nodiscard]] PartitionProgress progress_after(size_t messages) const;
  void start_fetching();
  void stop_fetching();
  bool find_place();
  [[nodiscard]] std::optional<int64_t> first_offset_from(Time stamp) const;
  [[nodiscard]] int64_t high_watermark() const;
  bool take_messages();
  void take(const rd_kafka_message_t& message);
  void take_error(const rd_kafka_message_t& message);
  [[nodiscard]] bool is_in_overlap(const rd_kafka_message_t& message) const;
  [[nodiscard]] bool agrees_with_progress(const rd_kafka_message_t& message) const;
  State state_when_empty();
  void await_transaction();
  void tell_passed_over();

  TopicContext context_;
  std::string name_;
  // Its `next` is past all that has left the queue. The rest is as it was before `block_`.
  PartitionProgress progress_;
  int64_t end_ = kNoEnd;  // Reading stops before it. The first fetch of a finite read sets it.
  Phase phase_ = Phase::lost;
  KafkaQueue queue_;
  MessageBlock block_;
  std::vector<int64_t> passed_over_;  // The offsets that were left out of `block_`.
  int64_t passed_over_told_ = progress_.passed_over;
  Duration next_telling_ = 0;
  bool has_told_wait_ = false;
  bool is_in_outage_ = false;
  Duration moved_at_ = steady_clock();  // Or was last found caught up.
  rd_kafka_resp_err_t last_error_ = RD_KAFKA_RESP_ERR_NO_ERROR;
};

}  // namespace wmark
