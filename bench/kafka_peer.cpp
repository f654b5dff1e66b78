// The live suite's producer, and the bare consumer that wm is compared with.
//   kafka_peer BROKERS TOPIC fill EVENTS | pace EVENTS_A_SECOND | drain EVENTS

#include <librdkafka/rdkafka.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <string>
#include <thread>

namespace {

constexpr int kPartitions = 3;  // As scripts/kafka.sh makes them.

long long now_us() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::microseconds>(now).count();
}

void send(rd_kafka_t* client, rd_kafka_topic_t* topic, long long id, long long time_us) {
  std::array<char, 160> text{};
  const int size = std::snprintf(
      text.data(), text.size(),
      R"({"id":%lld,"key":"k%lld","event_time":%lld,"amount":%lld,"user":"u%lld","region":"south"})",
      id, id % 100, time_us, id % 997, id * 7919 % 1000000);
  while (rd_kafka_produce(topic, static_cast<int>(id % kPartitions), RD_KAFKA_MSG_F_COPY,
                          text.data(), static_cast<size_t>(size), nullptr, 0, nullptr) != 0) {
    rd_kafka_poll(client, 1);
  }
}

int fill(rd_kafka_t* client, rd_kafka_topic_t* topic, long long events) {
  const long long start = now_us() - events * 1000;
  for (long long id = 0; id < events; ++id) send(client, topic, id, start + id * 1000);
  return rd_kafka_flush(client, 60'000) == RD_KAFKA_RESP_ERR_NO_ERROR ? 0 : 1;
}

[[noreturn]] void pace(rd_kafka_t* client, rd_kafka_topic_t* topic, long long rate) {
  for (long long id = 0, start = now_us();;) {
    for (const long long now = now_us(); id < (now - start) * rate / 1'000'000; ++id) {
      send(client, topic, id, now);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

int drain(rd_kafka_t* client, rd_kafka_topic_t* topic, long long events) {
  rd_kafka_queue_t* queue = rd_kafka_queue_new(client);
  for (int partition = 0; partition < kPartitions; ++partition) {
    rd_kafka_consume_start_queue(topic, partition, 0, queue);
  }
  std::array<rd_kafka_message_t*, 1000> messages{};
  while (events > 0) {
    const auto wanted = static_cast<size_t>(std::min<long long>(events, messages.size()));
    const ssize_t count = rd_kafka_consume_batch_queue(queue, 30'000, messages.data(), wanted);
    if (count <= 0) return 1;
    for (size_t at = 0; at < static_cast<size_t>(count); ++at)
      rd_kafka_message_destroy(messages[at]);
    events -= count;
  }
  return 0;
}

}  // namespace

int main(int count, char** words) {
  if (count != 5) return 2;
  const std::string task = words[3];
  const long long number = std::stoll(words[4]);
  rd_kafka_conf_t* settings = rd_kafka_conf_new();
  rd_kafka_conf_set(settings, "bootstrap.servers", words[1], nullptr, 0);
  rd_kafka_conf_set(settings, "socket.nagle.disable", "true", nullptr, 0);
  // Retries on a new topic would otherwise reorder the messages, and so make some late.
  if (task == "fill") rd_kafka_conf_set(settings, "enable.idempotence", "true", nullptr, 0);
  if (task == "drain") {
    rd_kafka_conf_set(settings, "check.crcs", "true", nullptr, 0);  // As wm does.
    // With the default limit, the consumer sleeps for a second whenever its queue fills.
    rd_kafka_conf_set(settings, "queued.min.messages", "10000000", nullptr, 0);
    rd_kafka_conf_set(settings, "queued.max.messages.kbytes", "1000000", nullptr, 0);
  }
  rd_kafka_t* client =
      rd_kafka_new(task == "drain" ? RD_KAFKA_CONSUMER : RD_KAFKA_PRODUCER, settings, nullptr, 0);
  rd_kafka_topic_t* topic = rd_kafka_topic_new(client, words[2], nullptr);
  if (task == "pace") pace(client, topic, number);
  return task == "fill" ? fill(client, topic, number) : drain(client, topic, number);
}
