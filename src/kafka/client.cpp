#include "kafka/client.hpp"

#include <array>
#include <span>

#include "core/text.hpp"

namespace wmark {
namespace {

constexpr int kRequestMilliseconds = 2000;

using KafkaConfiguration = KafkaOwned<rd_kafka_conf_t, rd_kafka_conf_destroy>;

KafkaConfiguration configuration_of(rd_kafka_type_t type, const KafkaAddress& address,
                                    const KafkaSettings& settings) {
  KafkaConfiguration configuration(rd_kafka_conf_new());
  std::array<char, 512> problem{};
  const auto set = [&](const std::string& name, const std::string& value) {
    return rd_kafka_conf_set(configuration.get(), name.c_str(), value.c_str(), problem.data(),
                             problem.size()) == RD_KAFKA_CONF_OK;
  };
  set("client.id", "wmark");
  set("reconnect.backoff.max.ms", "1000");
  set("socket.keepalive.enable", "true");
  set("socket.nagle.disable", "true");
  if (type == RD_KAFKA_CONSUMER) {
    // A partition whose queue was full waits this long for a fetch of the quiet ones to return.
    set("fetch.wait.max.ms", "100");
    set("fetch.error.backoff.ms", "100");
    set("fetch.queue.backoff.ms", "10");        // Known from librdkafka 2.2 on.
    set("queued.max.messages.kbytes", "8192");  // For each partition.
  }
  for (const auto& [name, value] : settings.all()) {
    if (set(name, value)) continue;
    throw Error(ErrorKind::usage, "Kafka settings: " + settings.without_secrets(problem.data()));
  }
  // What the guarantees rest on comes last, so that a shared settings file cannot undo it.
  set("bootstrap.servers", address.brokers);
  if (type == RD_KAFKA_CONSUMER) {
    set("isolation.level", "read_committed");
    set("enable.partition.eof", "true");
    set("enable.auto.commit", "false");
    set("enable.auto.offset.store", "false");
    set("auto.offset.reset", "error");
  }
  return configuration;
}

}  // namespace

KafkaOffsets offset_list(const std::string& topic, const std::vector<int64_t>& offsets) {
  KafkaOffsets list(rd_kafka_topic_partition_list_new(static_cast<int>(offsets.size())));
  for (int32_t partition = 0; const int64_t offset : offsets) {
    rd_kafka_topic_partition_list_add(list.get(), topic.c_str(), partition++)->offset = offset;
  }
  return list;
}

KafkaClient::KafkaClient(rd_kafka_type_t type, KafkaAddress address, KafkaSettings settings)
    : address_(std::move(address)), settings_(std::move(settings)) {
  KafkaConfiguration configuration = configuration_of(type, address_, settings_);
  // The library's log would repeat each failure many times, and could quote a setting.
  rd_kafka_conf_set_log_cb(configuration.get(),
                           [](const rd_kafka_t*, int, const char*, const char*) {});
  rd_kafka_conf_set_opaque(configuration.get(), &trouble_);
  rd_kafka_conf_set_error_cb(configuration.get(),
                             [](rd_kafka_t*, int code, const char* reason, void* opaque) {
                               std::string& trouble = *static_cast<std::string*>(opaque);
                               if (code != RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN || trouble.empty())
                                 trouble = reason;
                             });
  std::array<char, 512> problem{};
  handle_ = rd_kafka_new(type, configuration.get(), problem.data(), problem.size());
  if (handle_ == nullptr) {
    throw Error(ErrorKind::usage, "Kafka settings: " + settings_.without_secrets(problem.data()));
  }
  static_cast<void>(configuration.release());  // The handle owns it now.
  topic_.reset(rd_kafka_topic_new(handle_, address_.topic.c_str(), nullptr));
  if (!topic_) {
    rd_kafka_destroy(handle_);
    throw Error(ErrorKind::usage, in_quotes(address_.topic) + " cannot be the name of a topic");
  }
}

KafkaClient::~KafkaClient() {
  topic_.reset();
  rd_kafka_destroy_flags(handle_, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
}

std::string KafkaClient::take_trouble() {
  rd_kafka_poll(handle_, 0);
  return std::exchange(trouble_, {});
}

void KafkaClient::fail(const std::string& fallback) {
  const std::string trouble = take_trouble();
  throw KafkaFault(settings_.without_secrets(trouble.empty() ? fallback : trouble));
}

void KafkaClient::check(rd_kafka_resp_err_t code) {
  if (code != RD_KAFKA_RESP_ERR_NO_ERROR) fail(rd_kafka_err2str(code));
}

void KafkaClient::check(rd_kafka_error_t* error) {
  const KafkaOwned<rd_kafka_error_t, rd_kafka_error_destroy> owned(error);
  if (owned) fail(rd_kafka_error_string(error));
  take_trouble();
}

size_t KafkaClient::count_partitions() {
  const rd_kafka_metadata_t* answer = nullptr;
  check(rd_kafka_metadata(handle_, 0, topic(), &answer, kRequestMilliseconds));
  const KafkaOwned<const rd_kafka_metadata_t, rd_kafka_metadata_destroy> metadata(answer);
  if (metadata->topic_cnt != 1) fail("the broker did not describe the topic");
  const rd_kafka_metadata_topic_t& described = *metadata->topics;
  if (described.err == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) {
    throw Error(ErrorKind::not_found, address_.brokers + " has no topic " + address_.topic);
  }
  if (described.err == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED) {
    throw Error(ErrorKind::failure, "this user may not read the topic " + address_.topic);
  }
  check(described.err);
  if (described.partition_cnt == 0) fail("the topic has no partitions yet");
  return static_cast<size_t>(described.partition_cnt);
}

std::vector<int64_t> KafkaClient::offsets_at(int64_t when, size_t partitions) {
  std::vector<int64_t> offsets(partitions, when);
  const KafkaOffsets list = offset_list(address_.topic, offsets);
  check(rd_kafka_offsets_for_times(handle_, list.get(), kRequestMilliseconds));
  for (const auto& answer : std::span(list->elems, partitions)) {
    check(answer.err);
    // A partition that has no leader is left as it was.
    if (when < 0 && answer.offset < 0) fail("a partition has no leader");
    offsets[static_cast<size_t>(answer.partition)] = answer.offset;
  }
  take_trouble();
  return offsets;
}

}  // namespace wmark
