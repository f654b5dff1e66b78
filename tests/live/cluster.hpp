#pragma once

#include <librdkafka/rdkafka.h>
#include <librdkafka/rdkafka_mock.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kafka/client.hpp"

namespace wmark::test {

// librdkafka's mock cluster, or the real broker that scripts/checks/80-live.sh has started.
class Cluster {
 public:
  explicit Cluster(bool uses_real_broker = is_real());

  [[nodiscard]] static bool is_real();
  [[nodiscard]] const std::string& brokers() const { return brokers_; }
  void stop();
  void start();
  // These two are for the real broker: a path in its folder, and its kafka-configs tool.
  [[nodiscard]] static std::string path(const std::string& name);
  static void configure(const std::string& arguments);
  [[nodiscard]] rd_kafka_mock_cluster_t* mock() const { return mock_.get(); }

 private:
  KafkaOwned<rd_kafka_t, rd_kafka_destroy> owner_;
  KafkaOwned<rd_kafka_mock_cluster_t, rd_kafka_mock_cluster_destroy> mock_;
  std::string brokers_;
};

struct Received {
  int64_t offset = 0;
  std::string key;
  std::string value;
  std::string ledger;  // The header.
};

// A new topic, named after the test, and a producer for it.
class Topic {
 public:
  Topic(Cluster& cluster, int partitions, const std::string& suffix = "",
        const std::map<std::string, std::string>& configuration = {});

  [[nodiscard]] const std::string& name() const { return address_.topic; }
  [[nodiscard]] std::string url() const { return "kafka://" + address_.brokers + "/" + name(); }

  // An empty value is a tombstone. A timestamp of 0 is now.
  void send(int partition, const std::string& value, const std::string& key = "k",
            int64_t timestamp_ms = 0);
  void flush();
  // Sends to partition 0 in a transaction, which stays open.
  void send_in_transaction(const std::string& value);
  void end_transaction(bool commits);

  // Has partition 0 lose at least the offsets before this one. Returns where it then begins.
  int64_t expire_before(int64_t offset);
  void grow_to(size_t partitions);
  void remove();
  void remove_bookmark();  // Of the job that published here, as if it had expired.
  // The real broker's first file of partition 0.
  [[nodiscard]] std::string log_file() const;

  // All that is committed, a partition after another.
  [[nodiscard]] std::vector<Received> read_all() const;
  [[nodiscard]] int64_t group_offset(const std::string& group, size_t partition) const;

 private:
  bool is_real_;
  KafkaAddress address_;
  KafkaClient producer_;
  std::optional<KafkaClient> transaction_;
  size_t partitions_;
};

}  // namespace wmark::test
