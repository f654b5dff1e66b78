#include "kafka/publisher.hpp"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/numbers.h>

#include <algorithm>

namespace wmark {
namespace {

constexpr int kStepMilliseconds = 2000;
// A transaction must finish within the broker's timeout even under a quota. So transactions start
// small, double in size after a quick one, and halve after a slow one.
constexpr size_t kFirstTransactionBytes = 128 << 10;
constexpr size_t kMostTransactionBytes = 4 << 20;
constexpr Duration kQuickTransaction = 2 * kSecond;
constexpr size_t kEnvelopeBytes = 64;

constexpr const char* kSequenceHeader = "seq";
constexpr const char* kSignatureHeader = "ledger";

KafkaSettings with_setting(KafkaSettings settings, const char* name, const std::string& value) {
  settings.take("group.id");
  settings.take("transactional.id");
  settings.set(name, value);
  return settings;
}

bool is_about_size(rd_kafka_resp_err_t code) {
  return code == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE ||
         code == RD_KAFKA_RESP_ERR_RECORD_LIST_TOO_LARGE;
}

// The count and bytes of the longest prefix that fits `room`. The first message always fits.
std::pair<size_t, size_t> first_that_fit(std::span<const OutgoingMessage> messages, size_t room) {
  size_t count = 0;
  size_t bytes = 0;
  for (const OutgoingMessage& message : messages) {
    const size_t size = message.key.size() + message.value.size() + kEnvelopeBytes;
    if (count > 0 && bytes + size > room) break;
    ++count;
    bytes += size;
  }
  return {count, bytes};
}

}  // namespace

KafkaPublisher::KafkaPublisher(KafkaAddress address, KafkaSettings settings, std::string identity,
                               std::function<bool()> wants_stop)
    : address_(std::move(address)),
      settings_(std::move(settings)),
      identity_(std::move(identity)),
      wants_stop_(std::move(wants_stop)),
      producer_(std::in_place, RD_KAFKA_PRODUCER, address_,
                with_setting(settings_, "transactional.id", identity_)),
      consumer_(RD_KAFKA_CONSUMER, address_, with_setting(settings_, "group.id", identity_)),
      transaction_bytes_(kFirstTransactionBytes),
      most_transaction_bytes_(kMostTransactionBytes) {}

std::optional<Bookmark> KafkaPublisher::take_over() {
  check_contact();
  if (!is_ready_) replace_producer();
  if (!is_same_topic()) throw TopicReplaced();
  // Under read_committed this waits for the offsets of a transaction that is still completing.
  const KafkaOffsets stored = offset_list(address_.topic, {RD_KAFKA_OFFSET_INVALID});
  consumer_.check(rd_kafka_committed(consumer_.handle(), stored.get(),
                                     static_cast<int>(kKafkaPatience / kMillisecond / 2)));
  const rd_kafka_topic_partition_t& answer = *stored->elems;
  if (answer.err != RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) consumer_.check(answer.err);
  if (answer.offset < 0) return std::nullopt;
  const std::string_view note(static_cast<const char*>(answer.metadata), answer.metadata_size);
  return Bookmark{answer.offset, std::string(note)};
}

// A new producer fences the old one, and makes the broker commit or abort its open transaction.
void KafkaPublisher::replace_producer() {
  is_ready_ = false;
  producer_.emplace(RD_KAFKA_PRODUCER, address_,
                    with_setting(settings_, "transactional.id", identity_));
  complete([&] { return rd_kafka_init_transactions(producer_->handle(), kStepMilliseconds); });
  is_ready_ = true;
}

size_t KafkaPublisher::publish(std::span<const OutgoingMessage> messages,
                               const std::function<Bookmark(size_t)>& bookmark_after) {
  for (;;) {
    const auto [count, bytes] = first_that_fit(messages, transaction_bytes_);
    // Shrink the next transaction now, in case this one fails. It grows again if this one is quick.
    const size_t allowed = std::exchange(transaction_bytes_, transaction_bytes_ / 2);
    const Duration start = steady_clock();
    is_ready_ = false;
    complete([&] { return rd_kafka_begin_transaction(producer_->handle()); });
    const rd_kafka_resp_err_t refusal = send(messages.first(count));
    if (refusal == RD_KAFKA_RESP_ERR_NO_ERROR) {
      // If the topic was recreated, a bookmark would claim rows that were lost with the old one.
      if (!is_same_topic()) {
        abort();
        throw TopicReplaced();
      }
      commit(bookmark_after(count));
      is_ready_ = true;
      if (steady_clock() - start < kQuickTransaction)
        transaction_bytes_ = std::min(std::max(allowed, 2 * bytes), most_transaction_bytes_);
      return count;
    }
    abort();
    // A rejected batch leaves a gap in the producer's sequence numbers, which an abort does not
    // fix.
    replace_producer();
    if (!is_about_size(refusal)) throw KafkaFault(rd_kafka_err2str(refusal));
    // The broker rejects whole batches, so halve until a batch fits or one message is too large.
    if (count == 1) {
      transaction_bytes_ = kFirstTransactionBytes;
      most_transaction_bytes_ = kMostTransactionBytes;
      throw MessageTooLarge(rd_kafka_err2str(refusal));
    }
    transaction_bytes_ = most_transaction_bytes_ = bytes / 2;
  }
}

// Returns why a message was not delivered, if one was not.
rd_kafka_resp_err_t KafkaPublisher::send(std::span<const OutgoingMessage> messages) {
  producer_->take_delivery_error();
  rd_kafka_resp_err_t result = RD_KAFKA_RESP_ERR_NO_ERROR;
  for (size_t next = 0; next < messages.size();) {
    const auto& [number, key, value] = messages[next];
    const std::string sequence = std::to_string(number);
    result = rd_kafka_producev(
        producer_->handle(), RD_KAFKA_VTYPE_RKT, producer_->topic(), RD_KAFKA_VTYPE_MSGFLAGS,
        RD_KAFKA_MSG_F_COPY, RD_KAFKA_VTYPE_KEY, key.data(), key.size(), RD_KAFKA_VTYPE_VALUE,
        value.empty() ? nullptr : value.data(), value.size(), RD_KAFKA_VTYPE_HEADER,
        kSequenceHeader, sequence.data(), std::ssize(sequence), RD_KAFKA_VTYPE_HEADER,
        kSignatureHeader, identity_.data(), std::ssize(identity_), RD_KAFKA_VTYPE_END);
    if (result == RD_KAFKA_RESP_ERR__QUEUE_FULL) {
      flush();
    } else if (result == RD_KAFKA_RESP_ERR_NO_ERROR) {
      ++next;
    } else {
      break;
    }
  }
  // Flush before the bookmark is sent, since these messages may be what auto-creates the topic.
  flush();
  const rd_kafka_resp_err_t undelivered = producer_->take_delivery_error();
  return undelivered != RD_KAFKA_RESP_ERR_NO_ERROR ? undelivered : result;
}

// Terminates because an undeliverable message fails at the transaction timeout.
void KafkaPublisher::flush() {
  while (rd_kafka_flush(producer_->handle(), kStepMilliseconds) != RD_KAFKA_RESP_ERR_NO_ERROR)
    check_contact();
}

void KafkaPublisher::commit(const Bookmark& bookmark) {
  rd_kafka_t* const handle = producer_->handle();
  const KafkaOwned<rd_kafka_consumer_group_metadata_t, rd_kafka_consumer_group_metadata_destroy>
      group(rd_kafka_consumer_group_metadata_new(identity_.c_str()));
  const KafkaOffsets offsets = offset_list(address_.topic, {bookmark.sequence});
  auto* const note = static_cast<char*>(rd_kafka_mem_malloc(handle, bookmark.note.size() + 1));
  offsets->elems->metadata = note;  // The list frees it.
  offsets->elems->metadata_size = bookmark.note.copy(note, bookmark.note.size());
  complete([&] {
    return rd_kafka_send_offsets_to_transaction(handle, offsets.get(), group.get(),
                                                kStepMilliseconds);
  });
  complete([&] { return rd_kafka_commit_transaction(handle, kStepMilliseconds); });
}

void KafkaPublisher::abort() {
  is_ready_ =
      !retry([&] { return rd_kafka_abort_transaction(producer_->handle(), kStepMilliseconds); });
}

// After an abortable error the producer can go on. After a fatal one, `take_over` replaces it.
void KafkaPublisher::complete(const Step& step) {
  const KafkaError error = retry(step);
  if (!error) return;
  if (rd_kafka_error_txn_requires_abort(error.get()) != 0) abort();
  throw KafkaFault(settings_.without_secrets(rd_kafka_error_string(error.get())));
}

KafkaError KafkaPublisher::retry(const Step& step) {
  const Duration deadline = steady_clock() + kMinute;
  KafkaError error(step());
  while (error && rd_kafka_error_is_retriable(error.get()) != 0 && steady_clock() < deadline) {
    check_contact();
    error.reset(step());
  }
  return error;
}

// A quota throttles only the producer's connection, so a request by the consumer distinguishes a
// slow cluster from an unreachable one.
void KafkaPublisher::check_contact() {
  if (wants_stop_()) throw KafkaFault("the cluster is slow to answer");
  consumer_.ask_metadata();
}

bool KafkaPublisher::is_same_topic() {
  const std::string id = consumer_.identify_topic().topic_id;
  if (topic_id_.empty()) topic_id_ = id;
  return id.empty() || id == topic_id_;
}

bool KafkaPublisher::read_back(const std::function<void(const PublishedMessage&)>& visit) {
  // Partitions cannot be assigned directly to `consumer_`, which has a group, so use a new client.
  KafkaSettings settings = settings_;
  settings.take("group.id");
  // A corrupt message just differs from the ledger's. A CRC error must not block its repair.
  settings.set("check.crcs", "false");
  KafkaClient reader(RD_KAFKA_CONSUMER, address_, settings);
  if (reader.ask_metadata()->topics->err == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) return true;
  const std::vector<int64_t> ends =
      reader.offsets_at(RD_KAFKA_OFFSET_END, reader.count_partitions());
  for (int32_t partition = 0; partition < std::ssize(ends); ++partition) {
    rd_kafka_consume_start(reader.topic(), partition, RD_KAFKA_OFFSET_BEGINNING);
    const absl::Cleanup stop = [&] { rd_kafka_consume_stop(reader.topic(), partition); };
    for (int64_t next = 0; next < ends[static_cast<size_t>(partition)];) {
      const KafkaMessage message(rd_kafka_consume(reader.topic(), partition, kStepMilliseconds));
      if (!message) {
        check_contact();
        continue;
      }
      if (message->err == RD_KAFKA_RESP_ERR__PARTITION_EOF) break;
      if (message->err != RD_KAFKA_RESP_ERR_NO_ERROR) reader.check(message->err);
      next = message->offset + 1;
      const std::string_view signature = header_of(*message, kSignatureHeader);
      PublishedMessage published{
          .key = {static_cast<const char*>(message->key), message->key_len},
          .value = {static_cast<const char*>(message->payload), message->len},
          .is_signed = !signature.empty()};
      if (absl::SimpleAtoi(std::string(header_of(*message, kSequenceHeader)),
                           &published.sequence) &&
          (signature.empty() || signature == identity_)) {
        visit(published);
      }
    }
  }
  return std::ranges::all_of(reader.offsets_at(RD_KAFKA_OFFSET_BEGINNING, ends.size()),
                             [](int64_t first) { return first == 0; });
}

}  // namespace wmark
