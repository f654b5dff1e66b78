#include "cli/kafka_flags.hpp"

#include <algorithm>
#include <set>

#include "cli/ledger_flags.hpp"
#include "cli/shared_flags.hpp"

namespace wmark {

std::vector<Flag> kafka_flags() {
  return {{"kafka-option", "NAME=VALUE",
           "A librdkafka setting for kafka://HOST:PORT/TOPIC. With group.id, offsets are mirrored "
           "to that group.",
           'X'},
          {"kafka-config", "FILE", "The same, one a line. This is the place for passwords."},
          {"start", "T", "Begin a topic at this record timestamp, unless a ledger has offsets."}};
}

std::vector<Flag> kafka_job_flags() {
  return {
      {"stop-at-end", "", "Read a topic only as far as it reaches now."},
      {"accept-gap", "",
       "Go on if a topic lost records or was replaced, and record that. Also gives up on rows that "
       "were too large to publish."},
      {"republish", "",
       "Send whatever makes the output topic equal to the ledger, as after a restore."}};
}

void read_kafka_flags(const Arguments& arguments, InputOptions& input) {
  KafkaOptions& kafka = input.kafka;
  if (arguments.has("kafka-config")) kafka.settings.add_file(arguments.text("kafka-config"));
  for (const std::string& option : arguments.all("kafka-option")) kafka.settings.add(option, "-X");
  kafka.accepts_gaps = arguments.has("accept-gap");
  kafka.may_stop_short =
      arguments.has("ledger") && !arguments.has("final") && !arguments.has("seal-through");
  kafka.republishes = arguments.has("republish");
  const bool publishes = arguments.has("output") && is_kafka(arguments.text("output"));
  if (kafka.republishes && !publishes) throw_usage("--republish needs -o kafka://");
  if (std::ranges::none_of(input.sources, &InputSource::is_topic)) {
    if (kafka.accepts_gaps && !publishes)
      throw_usage("--accept-gap needs a kafka:// source or output");
    for (const char* flag : {"start", "stop-at-end"}) {
      if (arguments.has(flag)) throw_usage("--" + std::string(flag) + " needs a kafka:// source");
    }
    return;
  }
  std::set<std::string> topics;
  for (const std::string& source : names_of(input.sources)) {
    if (!is_kafka(source)) throw_usage("topics and files cannot be read together");
    const std::string topic = parse_kafka_address(source).topic;
    if (!topics.insert(topic).second) throw_usage("the topic " + topic + " is named twice");
  }
  for (const char* flag : {"order-by", "follow", "input-format", "advance"}) {
    if (arguments.has(flag)) throw_usage("--" + std::string(flag) + " is for files, not topics");
  }
  JobShape shape;
  if (arguments.has("tz")) shape.windows.zone = Zone(arguments.text("tz"));
  kafka.start = read_time_flag(arguments, "start", shape);
  kafka.partition_field =
      arguments.text("partition-by", topics.size() == 1 ? kPartitionField : kFileField);
}

}  // namespace wmark
