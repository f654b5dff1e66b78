#include "kafka/publisher.hpp"

namespace wmark {
namespace {

constexpr int kTransactionStepMilliseconds = 5000;

KafkaSettings with_setting(KafkaSettings settings, const char* name, const std::string& value) {
  settings.take("group.id");
  settings.take("transactional.id");
  settings.set(name, value);
  return settings;
}

}  // namespace

KafkaPublisher::KafkaPublisher(const KafkaAddress& address, const KafkaSettings& settings,
                               std::string identity)
    : identity_(std::move(identity)),
      producer_(RD_KAFKA_PRODUCER, address, with_setting(settings, "transactional.id", identity_)),
      group_(RD_KAFKA_CONSUMER, address, with_setting(settings, "group.id", identity_)) {}

int64_t KafkaPublisher::take_over() {
  producer_.check(rd_kafka_init_transactions(producer_.handle(), kTransactionStepMilliseconds));
  // Under read_committed this waits for the offsets of a transaction that is still completing.
  const KafkaOffsets stored = offset_list(group_.address().topic, {RD_KAFKA_OFFSET_INVALID});
  group_.check(rd_kafka_committed(group_.handle(), stored.get(), kTransactionStepMilliseconds));
  if (stored->elems->err != RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) {
    group_.check(stored->elems->err);
  }
  return std::max<int64_t>(stored->elems->offset, 0);
}

void KafkaPublisher::begin() {
  if (std::exchange(is_in_transaction_, true)) return;
  producer_.check(rd_kafka_begin_transaction(producer_.handle()));
}

void KafkaPublisher::send(int64_t number, std::string_view key, std::string_view value) {
  begin();
  const std::string sequence = std::to_string(number);
  const auto produce = [&] {
    return rd_kafka_producev(producer_.handle(), RD_KAFKA_VTYPE_RKT, producer_.topic(),
                             RD_KAFKA_VTYPE_MSGFLAGS, RD_KAFKA_MSG_F_COPY, RD_KAFKA_VTYPE_KEY,
                             key.data(), key.size(), RD_KAFKA_VTYPE_VALUE, value.data(),
                             value.size(), RD_KAFKA_VTYPE_HEADER, "seq", sequence.data(),
                             std::ssize(sequence), RD_KAFKA_VTYPE_END);
  };
  rd_kafka_resp_err_t result = produce();
  if (result == RD_KAFKA_RESP_ERR__QUEUE_FULL) {
    producer_.check(rd_kafka_flush(producer_.handle(), kTransactionStepMilliseconds));
    result = produce();
  }
  producer_.check(result);
}

void KafkaPublisher::commit(int64_t last_number) {
  begin();
  rd_kafka_t* const handle = producer_.handle();
  // The messages go first, since they may be what makes the topic.
  producer_.check(rd_kafka_flush(handle, kTransactionStepMilliseconds));
  const KafkaOwned<rd_kafka_consumer_group_metadata_t, rd_kafka_consumer_group_metadata_destroy>
      group(rd_kafka_consumer_group_metadata_new(identity_.c_str()));
  const KafkaOffsets mark = offset_list(producer_.address().topic, {last_number});
  producer_.check(rd_kafka_send_offsets_to_transaction(handle, mark.get(), group.get(),
                                                       kTransactionStepMilliseconds));
  producer_.check(rd_kafka_commit_transaction(handle, kTransactionStepMilliseconds));
  is_in_transaction_ = false;
}

}  // namespace wmark
