#include "kafka/client.hpp"

#include <array>
#include <cstdlib>
#include <span>
#include <tuple>

#include "core/file.hpp"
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
  // librdkafka waits half of this between connections, so the default would delay every start.
  set("reconnect.backoff.ms", "20");
  set("socket.keepalive.enable", "true");
  set("socket.nagle.disable", "true");
  // With its bundled OpenSSL, librdkafka uses the system's certificates and ignores these
  // variables.
  for (const char* variable : {"SSL_CERT_DIR", "SSL_CERT_FILE"}) {
    const char* const path = std::getenv(variable);
    if (path != nullptr && stamp_of(path) != FileStamp{}) set("ssl.ca.location", path);
  }
  if (type == RD_KAFKA_CONSUMER) {
    // A partition whose queue was full waits this long for the idle partitions' fetch to return.
    set("fetch.wait.max.ms", "100");
    set("fetch.error.backoff.ms", "100");
    set("fetch.queue.backoff.ms", "10");
    set("check.crcs", "true");
    set("queued.max.messages.kbytes", "8192");  // For each partition.
  }
  for (const auto& [name, value] : settings.all()) {
    if (set(name, value)) continue;
    throw Error(ErrorKind::usage, "Kafka settings: " + settings.without_secrets(problem.data()));
  }
  // The settings that exactly-once delivery needs come last, so that a shared settings file cannot
  // undo it.
  set("bootstrap.servers", address.brokers);
  if (type == RD_KAFKA_CONSUMER) {
    set("isolation.level", "read_committed");
    set("enable.partition.eof", "true");
    set("enable.auto.commit", "false");
    set("enable.auto.offset.store", "false");
    set("auto.offset.reset", "error");
  } else {
    set("delivery.report.only.error", "true");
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

std::string_view header_of(const rd_kafka_message_t& message, const char* name) {
  rd_kafka_headers_t* headers = nullptr;
  const void* value = nullptr;
  size_t size = 0;
  if (rd_kafka_message_headers(&message, &headers) == RD_KAFKA_RESP_ERR_NO_ERROR)
    rd_kafka_header_get_last(headers, name, &value, &size);
  return {static_cast<const char*>(value), size};
}

KafkaClient::KafkaClient(rd_kafka_type_t type, KafkaAddress address, KafkaSettings settings)
    : address_(std::move(address)), settings_(std::move(settings)) {
  KafkaConfiguration configuration = configuration_of(type, address_, settings_);
  // The library's log would repeat each failure many times, and could quote a setting.
  rd_kafka_conf_set_log_cb(configuration.get(),
                           [](const rd_kafka_t*, int, const char*, const char*) {});
  rd_kafka_conf_set_opaque(configuration.get(), this);
  rd_kafka_conf_set_error_cb(configuration.get(), on_error);
  if (type == RD_KAFKA_PRODUCER) rd_kafka_conf_set_dr_msg_cb(configuration.get(), on_undelivered);
  std::array<char, 512> problem{};
  handle_ = rd_kafka_new(type, configuration.get(), problem.data(), problem.size());
  if (handle_ == nullptr) {
    std::string message = "Kafka settings: " + settings_.without_secrets(problem.data());
    if (message.contains("GSSAPI")) {
      message += "; set sasl.mechanism, or for Kerberos WMARK_LIBRDKAFKA=librdkafka.so.1";
    }
    throw Error(ErrorKind::usage, message);
  }
  std::ignore = configuration.release();  // The handle owns it now.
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

void KafkaClient::on_error(rd_kafka_t* /*handle*/, int code, const char* reason, void* client) {
  KafkaClient& self = *static_cast<KafkaClient*>(client);
  // ALL_BROKERS_DOWN follows every other error and gives no cause, so keep the earlier one.
  if (code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN && !self.trouble_.empty()) return;
  const bool is_login = code == RD_KAFKA_RESP_ERR__AUTHENTICATION || code == RD_KAFKA_RESP_ERR__SSL;
  // A host's other addresses may be refused outright, which must not hide a failed login.
  if (self.is_login_trouble_ && !is_login) return;
  self.trouble_ = reason;
  self.is_login_trouble_ = is_login;
}

void KafkaClient::on_undelivered(rd_kafka_t* /*handle*/, const rd_kafka_message_t* message,
                                 void* client) {
  rd_kafka_resp_err_t& first = static_cast<KafkaClient*>(client)->delivery_error_;
  const bool was_withdrawn = message->err == RD_KAFKA_RESP_ERR__PURGE_QUEUE ||
                             message->err == RD_KAFKA_RESP_ERR__PURGE_INFLIGHT;
  if (first == RD_KAFKA_RESP_ERR_NO_ERROR && !was_withdrawn) first = message->err;
}

void KafkaClient::note_success() {
  rd_kafka_poll(handle_, 0);
  trouble_.clear();
  is_login_trouble_ = false;
}

void KafkaClient::fail(const std::string& fallback) {
  rd_kafka_poll(handle_, 0);
  const std::string cause = settings_.without_secrets(trouble_.empty() ? fallback : trouble_);
  if (is_login_trouble_) throw KafkaLoginFault(cause);
  throw KafkaFault(cause);
}

void KafkaClient::check(rd_kafka_resp_err_t code) {
  if (code != RD_KAFKA_RESP_ERR_NO_ERROR) fail(rd_kafka_err2str(code));
}

void KafkaClient::check(rd_kafka_error_t* error) {
  const KafkaError owned(error);
  if (owned) fail(rd_kafka_error_string(error));
  note_success();
}

KafkaMetadata KafkaClient::ask_metadata() {
  const rd_kafka_metadata_t* answer = nullptr;
  check(rd_kafka_metadata(handle_, 0, topic(), &answer, kRequestMilliseconds));
  note_success();
  return KafkaMetadata(answer);
}

size_t KafkaClient::count_partitions() {
  const KafkaMetadata metadata = ask_metadata();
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

TopicIdentity KafkaClient::identify_topic() {
  TopicIdentity identity{.topic_id = ask_topic_id()};
  if (char* const cluster = rd_kafka_clusterid(handle_, 0)) {
    identity.cluster_id = cluster;
    rd_kafka_mem_free(handle_, cluster);
  }
  return identity;
}

std::string KafkaClient::ask_topic_id() {
  constexpr int kFirstVersionWithIds = 0x020300ff;
  if (rd_kafka_version() < kFirstVersionWithIds) return "";
  const char* name = address_.topic.c_str();
  const KafkaOwned<rd_kafka_TopicCollection_t, rd_kafka_TopicCollection_destroy> topics(
      rd_kafka_TopicCollection_of_topic_names(&name, 1));
  const KafkaOwned<rd_kafka_AdminOptions_t, rd_kafka_AdminOptions_destroy> options(
      rd_kafka_AdminOptions_new(handle_, RD_KAFKA_ADMIN_OP_ANY));
  rd_kafka_AdminOptions_set_request_timeout(options.get(), kRequestMilliseconds, nullptr, 0);
  // By default librdkafka asks the controller, which not every cluster advertises.
  const KafkaMetadata metadata = ask_metadata();
  if (metadata->broker_cnt == 0) fail("the cluster names no broker");
  rd_kafka_AdminOptions_set_broker(
      options.get(),
      metadata->orig_broker_id >= 0 ? metadata->orig_broker_id : metadata->brokers->id, nullptr, 0);
  const KafkaQueue replies(rd_kafka_queue_new(handle_));
  rd_kafka_DescribeTopics(handle_, topics.get(), options.get(), replies.get());
  const KafkaEvent reply(rd_kafka_queue_poll(replies.get(), -1));
  if (rd_kafka_event_error(reply.get()) == RD_KAFKA_RESP_ERR__UNSUPPORTED_FEATURE) return "";
  check(rd_kafka_event_error(reply.get()));
  size_t count = 0;
  const auto* const described = rd_kafka_DescribeTopics_result_topics(reply.get(), &count);
  if (count != 1) fail("the broker did not describe the topic");
  const std::string id = rd_kafka_Uuid_base64str(rd_kafka_TopicDescription_topic_id(*described));
  // Brokers before Kafka 2.8 give all zeros.
  return id.find_first_not_of('A') == std::string::npos ? "" : id;
}

std::vector<int64_t> KafkaClient::offsets_at(int64_t when, size_t partitions) {
  std::vector<int64_t> offsets(partitions, when);
  const KafkaOffsets list = offset_list(address_.topic, offsets);
  check(rd_kafka_offsets_for_times(handle_, list.get(), kRequestMilliseconds));
  for (const auto& answer : std::span(list->elems, partitions)) {
    check(answer.err);
    // For a partition with no leader, the request's offset comes back unchanged.
    if (when < 0 && answer.offset < 0) fail("a partition has no leader");
    offsets[static_cast<size_t>(answer.partition)] = answer.offset;
  }
  note_success();
  return offsets;
}

}  // namespace wmark
