#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace wmark {

// kafka://HOST:PORT[,HOST:PORT...]/TOPIC
struct KafkaAddress {
  std::string brokers;
  std::string topic;
};

// Tells a topic from another of the same name. An id is empty if the brokers give none.
struct TopicIdentity {
  std::string cluster_id;
  std::string topic_id;

  friend bool operator==(const TopicIdentity&, const TopicIdentity&) = default;
};

[[nodiscard]] inline bool is_kafka(std::string_view name) { return name.starts_with("kafka://"); }
[[nodiscard]] KafkaAddress parse_kafka_address(std::string_view url);

// librdkafka properties. A later value overrides an earlier one. Values may be secrets.
class KafkaSettings {
 public:
  // `assignment` is NAME=VALUE. Error messages show `place` instead, to keep secrets out.
  void add(std::string_view assignment, const std::string& place);
  // One assignment a line. Comments begin with #.
  void add_file(const std::string& path);
  void set(std::string name, std::string value);
  // Removes a property and returns its value, or "".
  std::string take(std::string_view name);

  [[nodiscard]] const auto& all() const { return all_; }
  [[nodiscard]] std::string without_secrets(std::string message) const;

 private:
  std::vector<std::pair<std::string, std::string>> all_;
};

}  // namespace wmark
