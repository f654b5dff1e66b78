#include "input/kafka/partition_cursor.hpp"

#include <fmt/core.h>

#include <array>
#include <limits>

#include "input/kafka/positions.hpp"

namespace wmark {
namespace {

constexpr size_t kMessagesPerTaking = 64;
constexpr size_t kMessageBlockBytes = 64 << 10;
// A broker that has not answered for longer may be gone, so its quiet is no longer silence.
constexpr Duration kAnswerStaysGood = 1500 * kMillisecond;

// The library would try these for ever.
bool is_unreadable(rd_kafka_resp_err_t error) {
  return error == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED ||
         error == RD_KAFKA_RESP_ERR__BAD_COMPRESSION || error == RD_KAFKA_RESP_ERR__BAD_MSG ||
         error == RD_KAFKA_RESP_ERR__NOT_IMPLEMENTED ||
         error == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE;
}

}  // namespace

PartitionCursor::PartitionCursor(const TopicContext& context, int32_t number)
    : context_(context),
      name_(fmt::format("{}/{}", context.client.address().topic, number)),
      next_(next_offset(context.history, name_)
                .value_or(context.view.starts[static_cast<size_t>(number)])),
      last_(context.options.stops_at_end ? context.view.ends[static_cast<size_t>(number)]
                                         : std::numeric_limits<int64_t>::max()) {
  block_.partition = number;
  block_.batch.source = name_;
  if (context.options.partition_field == kPartitionField) partition = std::to_string(number);
  if (context.options.partition_field == kFileField) partition = name_;
  has_met_gap_ = next_ > known_end();
  if (!has_met_gap_) start_fetching();
}

PartitionCursor::~PartitionCursor() { stop_fetching(); }

void PartitionCursor::start_fetching() {
  queue_.reset(rd_kafka_queue_new(context_.client.handle()));
  rd_kafka_queue_cb_event_enable(
      queue_.get(), [](rd_kafka_t*, void* news) { static_cast<Doorbell*>(news)->ring(); },
      &context_.news);
  if (rd_kafka_consume_start_queue(context_.client.topic(), block_.partition, next_,
                                   queue_.get()) != 0) {
    throw Error(ErrorKind::failure,
                "cannot read " + name_ + ": " + rd_kafka_err2str(rd_kafka_last_error()));
  }
}

void PartitionCursor::stop_fetching() {
  if (!queue_) return;
  rd_kafka_queue_cb_event_enable(queue_.get(), nullptr, nullptr);
  rd_kafka_consume_stop(context_.client.topic(), block_.partition);
  queue_.reset();
}

Cursor::State PartitionCursor::refill(InputListener& listener) {
  if (unread.batch != nullptr && next_run(listener)) return State::ready;
  unread = {};
  if (has_met_gap_) pass_gap();
  if (next_ >= last_) {
    stop_fetching();
    return State::ended;
  }
  const bool has_taken = take_messages();
  if (!block_.envelopes.empty()) {
    context_.decoder.decode(block_);
    arrival = block_.arrival;
    begin_batch(block_.batch);
    return next_run(listener) ? State::ready : State::working;
  }
  if (has_taken) return State::working;
  if (is_caught_up()) return State::starved;
  if (std::exchange(was_full_, false)) context_.watch.hurry();
  return State::pending;
}

bool PartitionCursor::take_messages() {
  block_.clear();
  std::array<rd_kafka_message_t*, kMessagesPerTaking> taken{};
  bool has_taken = false;
  while (block_.text.size() < kMessageBlockBytes && next_ < last_) {
    const ssize_t count = rd_kafka_consume_batch_queue(queue_.get(), 0, taken.data(), taken.size());
    if (count <= 0) return has_taken;
    has_taken = true;
    std::array<KafkaMessage, kMessagesPerTaking> messages;
    for (size_t at = 0; at < static_cast<size_t>(count); ++at) messages[at].reset(taken[at]);
    for (size_t at = 0; at < static_cast<size_t>(count); ++at) take(*messages[at]);
  }
  was_full_ = true;
  return has_taken;
}

void PartitionCursor::take(const rd_kafka_message_t& message) {
  if (message.err == RD_KAFKA_RESP_ERR_NO_ERROR) {
    is_at_end_ = false;
    // The library goes back by itself when a new leader's log is shorter.
    if (message.offset < next_) return;
    if (message.offset < last_) context_.decoder.add(message, block_);
    next_ = std::min(message.offset + 1, last_);
  } else if (message.err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
    // Transaction markers and aborted messages have offsets, but are never delivered.
    is_at_end_ = true;
    next_ = std::min(std::max(next_, message.offset), last_);
  } else if (message.err == RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET ||
             message.err == RD_KAFKA_RESP_ERR_OFFSET_OUT_OF_RANGE) {
    has_met_gap_ = true;
  } else {
    const std::string problem = "cannot read " + name_ + ": " + rd_kafka_err2str(message.err);
    if (is_unreadable(message.err)) throw Error(ErrorKind::failure, problem);
    if (std::exchange(last_error_, message.err) != message.err)
      context_.notify(problem + "; trying again");
  }
}

bool PartitionCursor::is_caught_up() const {
  const TopicView& view = context_.view;
  if (context_.options.stops_at_end || next_ < known_end() || !view.fault.empty() ||
      steady_clock() - view.answered_at > kAnswerStaysGood) {
    return false;
  }
  if (is_at_end_) return true;
  // The end is announced only by a fetch that comes back empty, but every fetch tells where it is.
  int64_t low = 0;
  int64_t high = RD_KAFKA_OFFSET_INVALID;
  rd_kafka_get_watermark_offsets(context_.client.handle(), context_.client.address().topic.c_str(),
                                 block_.partition, &low, &high);
  return high >= 0 && next_ >= high;
}

void PartitionCursor::pass_gap() {
  constexpr int kQueryMilliseconds = 10'000;
  stop_fetching();
  int64_t low = 0;
  int64_t high = 0;
  const rd_kafka_resp_err_t error = rd_kafka_query_watermark_offsets(
      context_.client.handle(), context_.client.address().topic.c_str(), block_.partition, &low,
      &high, kQueryMilliseconds);
  // Without an answer, or if the offset is there after all, the next fetch decides again.
  if (error == RD_KAFKA_RESP_ERR_NO_ERROR && (next_ < low || next_ > high)) {
    const std::string gap = describe_gap(name_, next_, low);
    if (!context_.options.accepts_gaps) {
      throw Error(ErrorKind::failure,
                  fmt::format("{}; --accept-gap goes on from offset {} and records it", gap, low));
    }
    context_.notify(fmt::format("{}; going on from offset {}", gap, low));
    record_gap(context_.history, name_, next_, low);
    next_ = low;
  }
  has_met_gap_ = is_at_end_ = false;
  start_fetching();
}

int64_t PartitionCursor::position() const {
  const Record* untaken = unread.batch != nullptr ? first_untaken() : nullptr;
  return untaken != nullptr ? block_.offset_of(*untaken) : next_;
}

bool PartitionCursor::save_position() {
  record_next_offset(context_.history, name_, position());
  return true;
}

}  // namespace wmark
