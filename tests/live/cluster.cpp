#include "live/cluster.hpp"

#include <gtest/gtest.h>

#include <cstdlib>

#include "support/process.hpp"

namespace wmark::test {
namespace {

constexpr int kLongWait = 60'000;

std::string broker_variable(const std::string& name) {
  const char* value = std::getenv(("WMARK_TEST_BROKER_" + name).c_str());
  return value != nullptr ? value : "";
}

void run_broker_script(const std::string& action, const std::string& arguments = "") {
  const Outcome outcome = shell("scripts/kafka.sh " + action + " '" + broker_variable("FOLDER") +
                                    "' " + broker_variable("PORT") + " " + arguments,
                                source_path());
  ASSERT_EQ(outcome.code, 0) << outcome;
}

KafkaSettings setting(const char* name, const std::string& value) {
  KafkaSettings settings;
  settings.set(name, value);
  return settings;
}

void administer(KafkaClient& client, const std::function<void(rd_kafka_queue_t*)>& request) {
  const KafkaQueue replies(rd_kafka_queue_new(client.handle()));
  request(replies.get());
  const KafkaEvent reply(rd_kafka_queue_poll(replies.get(), kLongWait));
  ASSERT_TRUE(reply);
  client.check(rd_kafka_event_error(reply.get()));
}

void produce(KafkaClient& client, int partition, const std::string& value, const std::string& key,
             int64_t timestamp_ms) {
  client.check(rd_kafka_producev(
      client.handle(), RD_KAFKA_VTYPE_RKT, client.topic(), RD_KAFKA_VTYPE_PARTITION, partition,
      RD_KAFKA_VTYPE_MSGFLAGS, RD_KAFKA_MSG_F_COPY, RD_KAFKA_VTYPE_KEY, key.data(), key.size(),
      RD_KAFKA_VTYPE_VALUE, value.empty() ? nullptr : value.data(), value.size(),
      RD_KAFKA_VTYPE_TIMESTAMP, timestamp_ms, RD_KAFKA_VTYPE_END));
}

void await_partitions(KafkaClient& client, size_t count) {
  ASSERT_TRUE(eventually([&] {
    try {
      return client.count_partitions() == count &&
             !client.offsets_at(RD_KAFKA_OFFSET_END, count).empty();
    } catch (const Error&) {
      return false;
    }
  }));
}

}  // namespace

bool Cluster::is_real() { return !broker_variable("PORT").empty(); }

Cluster::Cluster(bool uses_real_broker) : brokers_("127.0.0.1:" + broker_variable("PORT")) {
  if (uses_real_broker) return;
  rd_kafka_conf_t* quiet = rd_kafka_conf_new();
  rd_kafka_conf_set(quiet, "log_level", "0", nullptr, 0);
  owner_.reset(rd_kafka_new(RD_KAFKA_PRODUCER, quiet, nullptr, 0));
  mock_.reset(rd_kafka_mock_cluster_new(owner_.get(), 1));
  brokers_ = rd_kafka_mock_cluster_bootstraps(mock_.get());
}

void Cluster::stop() {
  if (!mock_) return run_broker_script("stop");
  rd_kafka_mock_broker_set_down(mock_.get(), 1);
}

void Cluster::start() {
  if (!mock_) return run_broker_script("start");
  rd_kafka_mock_broker_set_up(mock_.get(), 1);
}

std::string Cluster::path(const std::string& name) {
  return broker_variable("FOLDER") + "/" + name;
}

void Cluster::configure(const std::string& arguments) { run_broker_script("configs", arguments); }

Topic::Topic(Cluster& cluster, int partitions, const std::string& suffix,
             const std::map<std::string, std::string>& configuration)
    : is_real_(cluster.mock() == nullptr),
      address_{cluster.brokers(),
               testing::UnitTest::GetInstance()->current_test_info()->name() + suffix},
      producer_(RD_KAFKA_PRODUCER, address_,
                [&] {
                  // The mock makes a topic that is asked for, so this must come before any client.
                  if (!is_real_)
                    rd_kafka_mock_topic_create(cluster.mock(), name().c_str(), partitions, 1);
                  KafkaSettings settings = setting("max.in.flight", "1");
                  settings.set("allow.auto.create.topics", "false");
                  settings.set("topic.metadata.refresh.interval.ms", "500");
                  return settings;
                }()),
      partitions_(static_cast<size_t>(partitions)) {
  if (is_real_) {
    rd_kafka_NewTopic_t* topic = rd_kafka_NewTopic_new(name().c_str(), partitions, 1, nullptr, 0);
    // Some tests stamp their messages in 1970.
    rd_kafka_NewTopic_set_config(topic, "retention.ms", "-1");
    for (const auto& [key, value] : configuration)
      rd_kafka_NewTopic_set_config(topic, key.c_str(), value.c_str());
    administer(producer_, [&](auto* replies) {
      rd_kafka_CreateTopics(producer_.handle(), &topic, 1, nullptr, replies);
    });
    rd_kafka_NewTopic_destroy(topic);
  }
  await_partitions(producer_, partitions_);
}

void Topic::send(int partition, const std::string& value, const std::string& key,
                 int64_t timestamp_ms) {
  produce(producer_, partition, value, key, timestamp_ms);
}

void Topic::flush() { producer_.check(rd_kafka_flush(producer_.handle(), kLongWait)); }

void Topic::send_in_transaction(const std::string& value) {
  if (!transaction_) {
    transaction_.emplace(RD_KAFKA_PRODUCER, address_, setting("transactional.id", name()));
    transaction_->check(rd_kafka_init_transactions(transaction_->handle(), kLongWait));
    transaction_->check(rd_kafka_begin_transaction(transaction_->handle()));
  }
  produce(*transaction_, 0, value, "k", 0);
  transaction_->check(rd_kafka_flush(transaction_->handle(), kLongWait));
}

void Topic::end_transaction(bool commits) {
  rd_kafka_t* const handle = transaction_->handle();
  transaction_->check(commits ? rd_kafka_commit_transaction(handle, kLongWait)
                              : rd_kafka_abort_transaction(handle, kLongWait));
  transaction_.reset();
}

int64_t Topic::expire_before(int64_t offset) {
  const auto beginning = [&] { return producer_.offsets_at(RD_KAFKA_OFFSET_BEGINNING, 1)[0]; };
  if (is_real_) {
    const KafkaOffsets offsets = offset_list(name(), {offset});
    rd_kafka_DeleteRecords_t* records = rd_kafka_DeleteRecords_new(offsets.get());
    administer(producer_, [&](auto* replies) {
      rd_kafka_DeleteRecords(producer_.handle(), &records, 1, nullptr, replies);
    });
    rd_kafka_DeleteRecords_destroy(records);
    return beginning();
  }
  // The mock keeps a partition's last few megabytes.
  for (; beginning() < offset; flush()) send(0, "", std::string(900'000, 'k'));
  return beginning();
}

void Topic::grow_to(size_t partitions) {
  rd_kafka_NewPartitions_t* more =
      rd_kafka_NewPartitions_new(name().c_str(), partitions, nullptr, 0);
  administer(producer_, [&](auto* replies) {
    rd_kafka_CreatePartitions(producer_.handle(), &more, 1, nullptr, replies);
  });
  rd_kafka_NewPartitions_destroy(more);
  await_partitions(producer_, partitions_ = partitions);
}

void Topic::remove() {
  rd_kafka_DeleteTopic_t* topic = rd_kafka_DeleteTopic_new(name().c_str());
  administer(producer_, [&](auto* replies) {
    rd_kafka_DeleteTopics(producer_.handle(), &topic, 1, nullptr, replies);
  });
  rd_kafka_DeleteTopic_destroy(topic);
}

void Topic::remove_bookmark() {
  rd_kafka_DeleteGroup_t* group = rd_kafka_DeleteGroup_new(read_all().at(0).ledger.c_str());
  administer(producer_, [&](auto* replies) {
    rd_kafka_DeleteGroups(producer_.handle(), &group, 1, nullptr, replies);
  });
  rd_kafka_DeleteGroup_destroy(group);
}

std::string Topic::log_file() const {
  return Cluster::path("data/" + name() + "-0/00000000000000000000.log");
}

std::vector<Received> Topic::read_all() const {
  // The mock gives its transaction markers no CRC.
  const KafkaClient consumer(RD_KAFKA_CONSUMER, address_, setting("check.crcs", "false"));
  std::vector<Received> all;
  for (int32_t partition = 0; partition < static_cast<int32_t>(partitions_); ++partition) {
    rd_kafka_consume_start(consumer.topic(), partition, 0);
    for (;;) {
      const KafkaMessage message(rd_kafka_consume(consumer.topic(), partition, kLongWait));
      if (!message || message->err != RD_KAFKA_RESP_ERR_NO_ERROR) break;
      all.push_back({message->offset,
                     {static_cast<char*>(message->key), message->key_len},
                     {static_cast<char*>(message->payload), message->len},
                     std::string(header_of(*message, "ledger"))});
    }
    rd_kafka_consume_stop(consumer.topic(), partition);
  }
  return all;
}

int64_t Topic::group_offset(const std::string& group, size_t partition) const {
  KafkaClient consumer(RD_KAFKA_CONSUMER, address_, setting("group.id", group));
  const KafkaOffsets offsets = offset_list(name(), std::vector<int64_t>(partitions_));
  consumer.check(rd_kafka_committed(consumer.handle(), offsets.get(), kLongWait));
  return offsets->elems[partition].offset;
}

}  // namespace wmark::test
