#include "job/topic_sender.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <random>
#include <sstream>

#include "core/checksum.hpp"
#include "core/text.hpp"

namespace wmark {
namespace {

constexpr int64_t kRowsPerLoad = 50'000;

TopicOutputPosition new_position(const std::string& topic) {
  std::random_device random;
  return {topic, 0, std::uniform_int_distribution<int64_t>()(random)};
}

std::string publisher_identity(KafkaSettings settings, const TopicOutputPosition& position) {
  const std::string prefix = settings.take("transactional.id");
  return fmt::format("{}-{:016x}", prefix.empty() ? "wmark" : prefix, position.publisher_id);
}

}  // namespace

Bookmark TopicSender::Sent::bookmark() const {
  return {sequence, fmt::format("{} {} {}", digest, left_out, first_left_out)};
}

TopicSender::TopicSender(const StreamJob& job, std::function<bool()> wants_stop)
    : address_(parse_kafka_address(job.rows_to)),
      ledger_(job.ledger->path, Ledger::View::moving),
      messages_(ledger_, job.style),
      was_ever_used_(TopicOutputPosition::find(ledger_, address_.topic).has_value()),
      recorded_(TopicOutputPosition::find(ledger_, address_.topic)
                    .value_or(new_position(address_.topic))),
      publisher_(address_, job.input.kafka.settings,
                 publisher_identity(job.input.kafka.settings, recorded_), std::move(wants_stop)),
      must_republish_(job.input.kafka.republishes),
      forgets_left_out_(job.input.kafka.accepts_gaps),
      sent_{recorded_.last_sequence, recorded_.digest} {}

TopicOutputPosition TopicSender::position() const {
  return {recorded_.topic, sent_.sequence, recorded_.publisher_id, sent_.digest};
}

TopicSender::Sent TopicSender::advanced(Sent sent, int64_t sequence) const {
  if (sequence <= sent.sequence) return sent;
  for (const Publication& publication : ledger_.publications_holding(sent.sequence + 1, sequence)) {
    if (publication.first_sequence > sent.sequence)
      sent.digest = checksum(std::to_string(publication.checksum), sent.digest);
  }
  sent.sequence = sequence;
  return sent;
}

void TopicSender::check_topic() {
  std::optional<Bookmark> bookmark = publisher_.take_over();
  waiting_.clear();
  first_waiting_ = 0;
  if (must_republish_) return;
  // Kafka drops a bookmark that has not moved for some days, or whose topic was deleted. The
  // position is then recovered from the topic's messages.
  if (!bookmark) bookmark = {was_ever_used_ || has_checked_ ? last_sequence_in_topic() : 0};
  Sent theirs{bookmark->sequence};
  std::istringstream note(bookmark->note);
  const bool has_digest =
      static_cast<bool>(note >> theirs.digest >> theirs.left_out >> theirs.first_left_out);

  if (theirs.sequence < sent_.sequence) {
    if (has_rows_after(theirs.sequence, sent_.sequence))
      refuse(
          "lacks rows that were sent to it, as if it had been made anew or its cluster restored");
  } else {
    // The first check must not mistake rows that this run added for the rows in the topic.
    const bool is_ahead =
        has_checked_ || has_digest
            ? ledger_.publications_holding(theirs.sequence, theirs.sequence).empty()
            : theirs.sequence > ledger_.checkpoint().last_sequence;
    const Sent ours = advanced(sent_, theirs.sequence);
    if ((is_ahead && theirs.sequence > 0) || (has_digest && theirs.digest != ours.digest))
      refuse("has rows that the ledger lacks, so the ledger is an older copy");
    sent_ = has_digest && theirs.sequence > sent_.sequence ? theirs : ours;
  }
  if (!has_checked_ && has_digest) {
    sent_.left_out = theirs.left_out;
    sent_.first_left_out = theirs.first_left_out;
  }
  if (forgets_left_out_ && sent_.left_out > 0 && !has_checked_) {
    sent_.left_out = 0;
    store(sent_);
  }
  has_checked_ = is_settled_ = true;
}

int64_t TopicSender::last_sequence_in_topic() {
  int64_t last = 0;
  const bool is_whole = publisher_.read_back([&](const PublishedMessage& message) {
    // An unsigned row may be another ledger's, so it cannot show that this one is behind.
    last = std::max(
        last, message.is_signed ? message.sequence : std::min(message.sequence, sent_.sequence));
  });
  // Rows that retention deleted do not count as missing.
  return is_whole ? last : std::max(last, sent_.sequence);
}

bool TopicSender::has_rows_after(int64_t sequence, int64_t last) const {
  return std::ranges::any_of(
      ledger_.publications_holding(sequence + 1, last),
      [](const Publication& publication) { return publication.kind != RowKind::missed; });
}

void TopicSender::refuse(const std::string& cause) const {
  throw Error(ErrorKind::failure,
              fmt::format("the topic {} {}; --republish sends what differs, so that the topic "
                          "equals the ledger",
                          address_.topic, cause));
}

bool TopicSender::send_some() try {
  if (!is_settled_) check_topic();
  is_settled_ = false;
  bool has_more = true;
  if (must_republish_) {
    republish();
  } else if (first_waiting_ < waiting_.size()) {
    send_waiting();
  } else {
    has_more = load_waiting();
  }
  is_settled_ = true;
  return has_more;
} catch (const TopicReplaced& change) {
  refuse(std::string(change.what()) + ", and lacks the rows that were sent before");
}

bool TopicSender::load_waiting() {
  // Load the list up front, so that no ledger read stays open while waiting for Kafka.
  const std::vector<Publication> publications =
      ledger_.publications_holding(sent_.sequence + 1, sent_.sequence + kRowsPerLoad);
  waiting_.clear();
  first_waiting_ = 0;
  if (publications.empty()) return false;
  for (const Publication& publication : publications)
    messages_.append(publication, sent_.sequence, waiting_);
  last_waiting_ = publications.back().last_sequence;
  if (waiting_.empty()) sent_ = advanced(sent_, last_waiting_);
  return true;
}

void TopicSender::send_waiting() {
  const auto rest = std::span(waiting_).subspan(first_waiting_);
  Sent next;
  const auto move_past = [&](size_t count) {
    next = advanced(sent_, count < rest.size() ? rest[count - 1].sequence : last_waiting_);
    return next.bookmark();
  };
  try {
    first_waiting_ += publisher_.publish(rest, move_past);
  } catch (const MessageTooLarge&) {
    move_past(1);
    next.leave_out(rest[0].sequence);
    store(next);
    ++first_waiting_;
  }
  sent_ = next;
}

void TopicSender::store(const Sent& sent) {
  publisher_.publish({}, [&](size_t) { return sent.bookmark(); });
}

void TopicSender::republish() {
  const int64_t last = ledger_.database().integer("SELECT max(seq) FROM facts");
  const std::vector<OutgoingMessage> differing = messages_.differences(publisher_, last);
  Sent sent = advanced({sent_.sequence, sent_.digest}, last);
  // No ledger reaches this sequence number, so after an interrupted republish a normal run is
  // refused.
  constexpr int64_t kUnfinished = int64_t{1} << 62;
  for (std::span rest(differing); !rest.empty();) {
    try {
      rest = rest.subspan(publisher_.publish(rest, [&](size_t) { return Bookmark{kUnfinished}; }));
    } catch (const MessageTooLarge&) {
      sent.leave_out(rest[0].sequence);
      rest = rest.subspan(1);
    }
  }
  store(sent);
  sent_ = sent;
  must_republish_ = false;
  has_checked_ = true;
}

std::string TopicSender::describe_left_out() {
  if (sent_.left_out == 0) return "";
  auto& [sequence, name] = left_out_name_;
  if (std::exchange(sequence, sent_.first_left_out) != sent_.first_left_out) {
    std::vector<OutgoingMessage> rows;
    for (const Publication& publication : ledger_.publications_holding(sequence, sequence))
      messages_.append(publication, sequence - 1, rows);
    name = rows.empty()
               ? ""
               : fmt::format(" ({} bytes, key {})",
                             with_thousands(std::ssize(rows[0].key) + std::ssize(rows[0].value)),
                             printable(first_bytes(rows[0].key, 100)));
  }
  return fmt::format(
      "the topic {} lacks {} too large for it, first row {}{}; raise the topic's "
      "max.message.bytes and -X message.max.bytes and give --republish, or give --accept-gap to "
      "leave such rows out",
      address_.topic, count_of(sent_.left_out, "row"), sequence, name);
}

}  // namespace wmark
