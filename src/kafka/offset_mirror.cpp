#include "kafka/offset_mirror.hpp"

#include <algorithm>

namespace wmark {
namespace {

// A commit waits up to the session timeout for the group coordinator, and blocks closing the
// client.
KafkaSettings with_brief_session(KafkaSettings settings) {
  settings.set("session.timeout.ms", "2000");
  return settings;
}

}  // namespace

OffsetMirror::OffsetMirror(const KafkaAddress& address, KafkaSettings settings)
    : client_(RD_KAFKA_CONSUMER, address, with_brief_session(std::move(settings))),
      replies_(rd_kafka_queue_new(client_.handle())) {}

void OffsetMirror::commit(const std::vector<int64_t>& offsets, Duration limit) {
  const Duration deadline = steady_clock() + limit;
  rd_kafka_poll(client_.handle(), 0);
  while (offsets != committed_) {
    if (in_flight_.empty()) {
      const KafkaOffsets list = offset_list(client_.address().topic, offsets);
      if (rd_kafka_commit_queue(client_.handle(), list.get(), replies_.get(), nullptr, nullptr) !=
          RD_KAFKA_RESP_ERR_NO_ERROR)
        return;
      in_flight_ = offsets;
    }
    const Duration left = std::max<Duration>(deadline - steady_clock(), 0);
    const KafkaEvent reply(
        rd_kafka_queue_poll(replies_.get(), static_cast<int>(left / kMillisecond)));
    if (!reply) return;
    const bool has_failed = rd_kafka_event_error(reply.get()) != RD_KAFKA_RESP_ERR_NO_ERROR;
    if (!has_failed) committed_ = in_flight_;
    in_flight_.clear();
    if (has_failed && left == 0) return;
  }
}

}  // namespace wmark
