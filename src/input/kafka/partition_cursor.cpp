#include "input/kafka/partition_cursor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "input/kafka/gaps.hpp"

namespace wmark {
namespace {

constexpr size_t kMessagesPerTaking = 64;
constexpr size_t kMessageBlockBytes = 64 << 10;
// After this long without an answer the broker may be down, so an empty queue no longer counts as
// an idle source.
constexpr Duration kAnswerStaysGood = 1500 * kMillisecond;
constexpr Duration kLongTransaction = 5 * kSecond;
constexpr int kQueryMilliseconds = 2000;

// librdkafka would retry after these errors for ever.
bool is_unreadable(rd_kafka_resp_err_t error) {
  return error == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED ||
         error == RD_KAFKA_RESP_ERR__BAD_COMPRESSION || error == RD_KAFKA_RESP_ERR__BAD_MSG ||
         error == RD_KAFKA_RESP_ERR__NOT_IMPLEMENTED ||
         error == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE;
}

}  // namespace

PartitionCursor::PartitionCursor(const TopicContext& context, int32_t number)
    : context_(context),
      number_(number),
      name_(name_of_partition(context.client.address().topic, static_cast<size_t>(number))),
      progress_(find_progress(context.history, name_)
                    .value_or(PartitionProgress{context.view.starts[static_cast<size_t>(number)]})),
      pipeline_(context.pool, {ReadingThread::consumer, context.pool.threads() * 2 + 4},
                std::bind_front(&PartitionCursor::take_messages, this),
                std::bind_front(&MessageDecoder::decode, &context.decoder)) {
  // Records before --start count as seen, so that they stay out if the job moves to a mirror.
  if (context.view.start && !find_progress(context.history, name_))
    progress_.stamps.add_all_before(*context.view.start);
  if (context.options.partition_field == kPartitionField) partition = std::to_string(number);
  if (context.options.partition_field == kFileField) partition = name_;
  if (progress_.next != PartitionProgress::kAfterOverlap && progress_.next <= known_end())
    start_fetching();
}

PartitionCursor::~PartitionCursor() { stop_fetching(); }

void PartitionCursor::start_fetching() {
  phase_ = progress_.last ? Phase::checking : Phase::reading;
  queue_.reset(rd_kafka_queue_new(context_.client.handle()));
  rd_kafka_queue_cb_event_enable(
      queue_.get(), [](rd_kafka_t*, void* news) { static_cast<Doorbell*>(news)->ring(); },
      &context_.news);
  if (rd_kafka_consume_start_queue(context_.client.topic(), number_,
                                   progress_.last ? progress_.last->offset : progress_.next,
                                   queue_.get()) != 0) {
    throw Error(ErrorKind::failure,
                "cannot read " + name_ + ": " + rd_kafka_err2str(rd_kafka_last_error()));
  }
}

void PartitionCursor::stop_fetching() {
  if (!queue_) return;
  rd_kafka_queue_cb_event_enable(queue_.get(), nullptr, nullptr);
  rd_kafka_consume_stop(context_.client.topic(), number_);
  queue_.reset();
}

Cursor::State PartitionCursor::refill(InputListener& listener) {
  if (unread.batch != nullptr && take_next_events(listener)) return State::ready;
  unread = {};
  finish_block();
  // A broker may come back with another log than it had.
  const bool was_in_outage = std::exchange(is_in_outage_, !context_.view.fault.empty());
  must_refetch_ |= is_in_outage_ && !was_in_outage;
  if (!resume_at_) {
    if (const std::optional<State> state = prepare_fetching()) return *state;
  }
  if (pipeline_.advance() != PipelineState::ready) return state_when_empty();
  block_ = pipeline_.current();
  resume_at_ = pipeline_.items_ahead() > 0 ? std::optional(block_->next_offset) : std::nullopt;
  moved_at_ = steady_clock();
  has_told_wait_ = false;
  if (block_->envelopes.empty()) return State::working;
  Survey& survey = context_.survey;
  survey.note_findings(block_->batch, !survey.has_seen_events());
  survey.note_fields(block_->batch, block_->fields_present, block_->field_names);
  arrival = block_->arrival;
  begin_batch(block_->batch);
  return take_next_events(listener) ? State::ready : State::working;
}

void PartitionCursor::finish_block() {
  if (block_ == nullptr) return;
  const int64_t fetched = progress_.next;
  progress_ = progress_after(block_->envelopes.size());
  progress_.next = fetched;
  block_ = nullptr;
}

// For when no block is on its way. Returns the cursor's state if no messages can be taken now.
std::optional<Cursor::State> PartitionCursor::prepare_fetching() {
  if (std::exchange(must_refetch_, false) && !is_lost()) {
    stop_fetching();
    start_fetching();
  }
  if (is_lost() && !find_place()) return State::pending;
  if (!has_ended()) return std::nullopt;
  stop_fetching();
  tell_passed_over();
  return State::ended;
}

// Returns false if the broker did not answer.
bool PartitionCursor::find_place() {
  stop_fetching();
  rd_kafka_t* const handle = context_.client.handle();
  const char* const topic = context_.client.address().topic.c_str();
  int64_t low = 0;
  int64_t high = 0;
  if (is_in_outage_ ||
      rd_kafka_query_watermark_offsets(handle, topic, number_, &low, &high, kQueryMilliseconds) !=
          RD_KAFKA_RESP_ERR_NO_ERROR) {
    return false;
  }
  const Gaps gaps(context_.history, context_.notify, context_.options.accepts_gaps);
  if (phase_ == Phase::diverged || progress_.next > high) {
    gaps.pass_truncation(name_, progress_, high);
    phase_ = Phase::lost;
  }
  if (progress_.next == PartitionProgress::kAfterOverlap) {
    const auto first_new = first_offset_from(progress_.overlap.floor());
    if (!first_new) return false;
    progress_.next = std::max(low, std::min(*first_new, high));
    progress_.passed_over += progress_.next - low;
  }
  if (progress_.next < low) gaps.pass_deletion(name_, progress_, low);
  if (progress_.last && progress_.last->offset < low) progress_.last.reset();
  start_fetching();
  return true;
}

// The first offset that is stamped then or later, or kNoEnd. Nothing if the broker did not answer.
std::optional<int64_t> PartitionCursor::first_offset_from(Time stamp) const {
  if (stamp <= 0) return 0;
  const KafkaOffsets query(rd_kafka_topic_partition_list_new(1));
  auto& answer = *rd_kafka_topic_partition_list_add(
      query.get(), context_.client.address().topic.c_str(), number_);
  answer.offset = (stamp + kMillisecond - 1) / kMillisecond;
  if (rd_kafka_offsets_for_times(context_.client.handle(), query.get(), kQueryMilliseconds) !=
          RD_KAFKA_RESP_ERR_NO_ERROR ||
      answer.err != RD_KAFKA_RESP_ERR_NO_ERROR) {
    return std::nullopt;
  }
  return answer.offset < 0 ? kNoEnd : answer.offset;
}

// From the last fetch, and negative before the first. Unlike `known_end`, it is past open
// transactions, and past the committed records that wait behind them.
int64_t PartitionCursor::high_watermark() const {
  int64_t low = 0;
  int64_t high = RD_KAFKA_OFFSET_INVALID;
  rd_kafka_get_watermark_offsets(context_.client.handle(), context_.client.address().topic.c_str(),
                                 number_, &low, &high);
  return high;
}

ReadResult PartitionCursor::take_messages(MessageBlock& block) {
  block.clear();
  block.partition = number_;
  block.batch.source = name_;
  block.wants_names = context_.survey.lacks_sample();
  std::array<rd_kafka_message_t*, kMessagesPerTaking> taken{};
  bool has_taken = false;
  while (block.text.size() < kMessageBlockBytes && !has_ended() && !is_lost() && !must_refetch_) {
    const ssize_t count = rd_kafka_consume_batch_queue(queue_.get(), 0, taken.data(), taken.size());
    if (count <= 0) break;
    has_taken = true;
    if (context_.options.stops_at_end && end_ == kNoEnd && high_watermark() >= 0)
      end_ = std::max(high_watermark(), known_end());
    std::array<KafkaMessage, kMessagesPerTaking> messages;
    for (size_t at = 0; at < static_cast<size_t>(count); ++at) messages[at].reset(taken[at]);
    for (size_t at = 0; at < static_cast<size_t>(count) && !is_lost(); ++at)
      take(*messages[at], block);
  }
  block.next_offset = progress_.next;
  return has_taken ? ReadResult::item : ReadResult::nothing_yet;
}

void PartitionCursor::take(const rd_kafka_message_t& message, MessageBlock& block) {
  if (message.err != RD_KAFKA_RESP_ERR_NO_ERROR) return take_error(message);
  if (message.offset < progress_.next) [[unlikely]] {
    // Unless it was asked to, the library goes back only when a new leader's log is shorter.
    if (phase_ == Phase::reading) {
      phase_ = Phase::lost;
    } else if (!agrees_with_progress(message)) {
      phase_ = Phase::diverged;
    } else if (message.offset + 1 == progress_.next) {
      phase_ = Phase::reading;
    }
    return;
  }
  phase_ = Phase::reading;
  if (message.offset < end_ && message.len > 0) {
    is_in_overlap(message) ? block.passed_over.push_back(message.offset)
                           : context_.decoder.add(message, block);
  }
  progress_.next = std::max(progress_.next, std::min(message.offset + 1, end_));
}

void PartitionCursor::take_error(const rd_kafka_message_t& message) {
  if (message.err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
    if (message.offset < progress_.next) {
      phase_ = Phase::lost;
      return;
    }
    // Transaction markers and aborted messages have offsets, but are never delivered.
    phase_ = Phase::reading;
    progress_.next = std::max(progress_.next, std::min(message.offset, end_));
  } else if (message.err == RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET ||
             message.err == RD_KAFKA_RESP_ERR_OFFSET_OUT_OF_RANGE) {
    phase_ = Phase::lost;
  } else {
    std::string problem = "cannot read " + name_ + ": " + rd_kafka_message_errstr(&message);
    if (problem.contains("CRC")) {
      problem += "; the broker's copy is damaged, and -X check.crcs=false reads it as it is";
    }
    if (is_unreadable(message.err)) throw Error(ErrorKind::failure, problem);
    if (std::exchange(last_error_, message.err) != message.err)
      context_.notify(problem + "; trying again");
  }
}

bool PartitionCursor::is_in_overlap(const rd_kafka_message_t& message) const {
  return !progress_.overlap.empty() && progress_.overlap.contains(timestamp_of(message));
}

// Compaction may have removed the last record, but nothing can have put another at or after it.
bool PartitionCursor::agrees_with_progress(const rd_kafka_message_t& message) const {
  if (message.offset != progress_.last->offset) return message.len == 0 || is_in_overlap(message);
  MessageBlock again;
  context_.decoder.add(message, again);
  return !again.envelopes.empty() && again.checksum_of(0) == progress_.last->checksum;
}

Cursor::State PartitionCursor::state_when_empty() {
  const TopicView& view = context_.view;
  const Duration now = steady_clock();
  if (phase_ != Phase::reading || progress_.next < known_end() || is_in_outage_ ||
      now - view.answered_at > kAnswerStaysGood) {
    return State::pending;
  }
  const int64_t high = high_watermark();
  if (progress_.next < high) await_transaction();
  if (context_.options.stops_at_end || high < 0 || progress_.next < high) return State::pending;
  moved_at_ = now;
  // A mirror that lags keeps bringing copies, so they are reported at most once a minute.
  if (now >= next_telling_) tell_passed_over();
  return State::starved;
}

// An open transaction's records may still come, so the partition is neither idle nor at its end.
void PartitionCursor::await_transaction() {
  const Duration waited = context_.view.answered_at - moved_at_;
  const KafkaOptions& options = context_.options;
  const auto open = [&] {
    return fmt::format("{}: a transaction is still open at offset {}", name_, progress_.next);
  };
  if (options.stops_at_end && options.may_stop_short && waited > kSecond) {
    context_.notify(open() + "; this run stops there, and the next reads what lies behind it");
    end_ = progress_.next;
  } else if (options.stops_at_end && waited > kKafkaPatience) {
    throw Error(ErrorKind::failure,
                open() +
                    ", so the records from there on cannot be read and totals would be short; run "
                    "again when its producer or the broker has ended it");
  } else if (waited > kLongTransaction && !std::exchange(has_told_wait_, true)) {
    context_.notify(open() + "; the job waits for it");
  }
}

void PartitionCursor::tell_passed_over() {
  const int64_t untold =
      progress_.passed_over - std::exchange(passed_over_told_, progress_.passed_over);
  if (untold == 0) return;
  context_.notify(name_ + ": " + describe_passed_over(untold));
  next_telling_ = steady_clock() + kMinute;
}

size_t PartitionCursor::count_taken() const {
  if (block_ == nullptr) return 0;
  const Record* untaken = unread.batch != nullptr ? first_untaken() : nullptr;
  return untaken != nullptr ? block_->index_of(*untaken) : block_->envelopes.size();
}

// Where reading would go on after so many of the current block's messages.
int64_t PartitionCursor::offset_after(size_t messages) const {
  if (block_ != nullptr && messages < block_->envelopes.size())
    return block_->envelopes[messages].offset;
  return resume_at_.value_or(progress_.next);
}

int64_t PartitionCursor::position() const {
  return std::max<int64_t>(offset_after(count_taken()), 0);
}

PartitionProgress PartitionCursor::progress_after(size_t messages) const {
  PartitionProgress progress = progress_;
  progress.next = offset_after(messages);
  if (block_ == nullptr) return progress;
  const auto& envelopes = block_->envelopes;
  const auto& passed_over = block_->passed_over;
  progress.passed_over +=
      std::ranges::lower_bound(passed_over, progress.next) - passed_over.begin();
  if (messages == 0) return progress;
  if (progress.records) *progress.records += static_cast<int64_t>(messages);
  for (size_t index = messages; index-- > 0;) progress.stamps.add(envelopes[index].timestamp);
  progress.last = {envelopes[messages - 1].offset, block_->checksum_of(messages - 1)};
  return progress;
}

bool PartitionCursor::save_position() {
  if (is_within_record()) return false;
  record_progress(context_.history, name_, progress_after(count_taken()));
  return true;
}

}  // namespace wmark
