#pragma once

#include <limits>
#include <string>
#include <vector>

#include "core/ordered_pipeline.hpp"
#include "input/cursor.hpp"
#include "input/kafka/message_decoder.hpp"
#include "input/kafka/options.hpp"
#include "input/kafka/positions.hpp"
#include "input/survey.hpp"
#include "kafka/topic_watch.hpp"

namespace wmark {

// What the cursors of one topic share.
struct TopicContext {
  const KafkaOptions& options;
  KafkaClient& client;
  const TopicView& view;
  WorkerPool& pool;
  MessageDecoder& decoder;
  Survey& survey;
  SourceHistory& history;
  Doorbell& news;
  const Notify& notify;
};

// Reads one partition of a topic through a queue of its own, so that the library fetches no more of
// it while it is ahead of the others. Fetching begins at the last record that was read, to check
// that the log still holds it.
//
// The job's thread copies messages from the queue into blocks, which all threads decode. Whatever
// changes the place to fetch from waits until those blocks have been delivered.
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
    return context_.view.ends[static_cast<size_t>(number_)];
  }
  [[nodiscard]] bool is_lost() const { return phase_ <= Phase::diverged; }
  [[nodiscard]] bool has_ended() const {
    return phase_ == Phase::reading && progress_.next >= end_;
  }
  [[nodiscard]] size_t count_taken() const;
  [[nodiscard]] PartitionProgress progress_after(size_t messages) const;
  [[nodiscard]] int64_t offset_after(size_t messages) const;
  void finish_block();
  std::optional<State> prepare_fetching();
  void start_fetching();
  void stop_fetching();
  bool find_place();
  [[nodiscard]] std::optional<int64_t> first_offset_from(Time stamp) const;
  [[nodiscard]] int64_t high_watermark() const;
  ReadResult take_messages(MessageBlock& block);
  void take(const rd_kafka_message_t& message, MessageBlock& block);
  void take_error(const rd_kafka_message_t& message);
  [[nodiscard]] bool is_in_overlap(const rd_kafka_message_t& message) const;
  [[nodiscard]] bool agrees_with_progress(const rd_kafka_message_t& message) const;
  State state_when_empty();
  void await_transaction();
  void tell_passed_over();

  TopicContext context_;
  int32_t number_;
  std::string name_;
  // `next` is the offset after the last message taken from `queue_`. The other members cover only
  // the blocks before `block_`.
  PartitionProgress progress_;
  int64_t end_ = kNoEnd;  // Reading stops before it. The first fetch of a finite read sets it.
  Phase phase_ = Phase::lost;
  KafkaQueue queue_;
  const MessageBlock* block_ = nullptr;  // The one that is being delivered.
  std::optional<int64_t> resume_at_;     // After `block_`, while later blocks wait in the pipeline.
  int64_t passed_over_told_ = progress_.passed_over;
  Duration next_telling_ = 0;
  bool has_told_wait_ = false;
  bool is_in_outage_ = false;
  bool must_refetch_ = false;           // An outage has begun since fetching did.
  Duration moved_at_ = steady_clock();  // When it last got messages, or was caught up.
  rd_kafka_resp_err_t last_error_ = RD_KAFKA_RESP_ERR_NO_ERROR;
  OrderedPipeline<MessageBlock> pipeline_;
};

}  // namespace wmark
