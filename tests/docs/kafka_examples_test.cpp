#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>
#include <librdkafka/rdkafka.h>
#include <librdkafka/rdkafka_mock.h>

#include <regex>

#include "kafka/client.hpp"
#include "support/process.hpp"

namespace wmark::test {
namespace {

// librdkafka's mock broker stands in for localhost:9092, and each job stops at the topic's end.
class KafkaExamples : public testing::Test {
 protected:
  void SetUp() override {
    rd_kafka_conf_t* settings = rd_kafka_conf_new();
    rd_kafka_conf_set(settings, "test.mock.num.brokers", "1", nullptr, 0);
    rd_kafka_conf_set(settings, "log_level", "0", nullptr, 0);
    producer_.reset(rd_kafka_new(RD_KAFKA_PRODUCER, settings, nullptr, 0));
    rd_kafka_mock_cluster_t* cluster = rd_kafka_handle_mock_cluster(producer_.get());
    broker_ = rd_kafka_mock_cluster_bootstraps(cluster);
    for (const char* topic : {"orders", "orders-by-minute"})
      rd_kafka_mock_topic_create(cluster, topic, 1, 1);
    const KafkaOwned<rd_kafka_topic_t, rd_kafka_topic_destroy> orders(
        rd_kafka_topic_new(producer_.get(), "orders", nullptr));
    for (std::string event : {R"({"event_time":1,"amount":2,"region":"south"})",
                              R"({"event_time":200,"amount":3,"region":"south"})"}) {
      rd_kafka_produce(orders.get(), 0, RD_KAFKA_MSG_F_COPY, event.data(), event.size(), nullptr, 0,
                       nullptr);
    }
    ASSERT_EQ(rd_kafka_flush(producer_.get(), 30'000), RD_KAFKA_RESP_ERR_NO_ERROR);
  }

  // The page's blocks of that language, one after another.
  [[nodiscard]] std::string blocks(const std::string& page, const std::string& language) const {
    const std::string text = read_file(source_path(page));
    const std::regex block("```" + language + "\n([\\s\\S]*?)```");
    std::string all;
    for (auto match = std::sregex_iterator(text.begin(), text.end(), block);
         match != std::sregex_iterator(); ++match) {
      all += match->str(1);
    }
    return absl::StrReplaceAll(all,
                               {{"localhost:9092", broker_}, {"wm run", "wm run --stop-at-end"}});
  }

  KafkaOwned<rd_kafka_t, rd_kafka_destroy> producer_;
  std::string broker_;
  TempFolder folder_;
};

TEST_F(KafkaExamples, ReadAndPublish) {
  const Outcome outcome = shell("set -e\n" + blocks("docs/kafka.md", "sh"), folder_.path());
  EXPECT_EQ(outcome.code, 0) << outcome;
  EXPECT_THAT(outcome.err, testing::HasSubstr("read 2:"));
}

TEST_F(KafkaExamples, TheServicesJobRuns) {
  folder_.write("orders.toml", blocks("docs/operations.md", "toml"));
  const Outcome outcome = shell(
      "wm run --config orders.toml --ledger ledger.db --stop-at-end --listen 0", folder_.path());
  EXPECT_EQ(outcome.code, 0) << outcome;
  EXPECT_THAT(outcome.err, testing::HasSubstr("read 2:"));
}

}  // namespace
}  // namespace wmark::test
