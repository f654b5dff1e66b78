#include "options/input_options.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "options/output_options.hpp"

namespace wmark {
namespace {

// More threads than this only wait for the one that reads.
constexpr int kMostDefaultThreads = 8;
constexpr int64_t kMostThreads = 256;

int64_t default_threads() {
  cpu_set_t allowed;
  if (::sched_getaffinity(0, sizeof allowed, &allowed) != 0) return kMostDefaultThreads;
  return std::min(CPU_COUNT(&allowed), kMostDefaultThreads);
}

// Checks the sources that `input` already has, and sets how topics are read.
void read_kafka(const Arguments& arguments, InputOptions& input) {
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
  for (const InputSource& source : input.sources) {
    if (!source.is_topic()) throw_usage("topics and files cannot be read together");
    const std::string topic = parse_kafka_address(source.name).topic;
    if (!topics.insert(topic).second) throw_usage("the topic " + topic + " is named twice");
  }
  for (const char* flag : {"order-by", "follow", "input-format", "advance"}) {
    if (arguments.has(flag)) throw_usage("--" + std::string(flag) + " is for files, not topics");
  }
  if (arguments.has("encoding"))
    throw_usage("--encoding is for files; a topic's messages are JSON in UTF-8");
  kafka.start = arguments.time("start", arguments.zone("tz").value_or(Zone()));
}

}  // namespace

InputOptions read_input(const Arguments& arguments, std::vector<InputSource> sources) {
  InputOptions input{.sources = std::move(sources), .outputs = arguments.all("bad-out")};
  read_kafka(arguments, input);
  ReadOptions& read = input.files.read;
  read.format = arguments.choice<InputFormat>("input-format",
                                              {{"jsonl", InputFormat::json_lines},
                                               {"json", InputFormat::json},
                                               {"csv", InputFormat::csv},
                                               {"tsv", InputFormat::tsv},
                                               {"parquet", InputFormat::guess},
                                               {"arrow", InputFormat::guess}},
                                              InputFormat::guess);
  const int64_t threads = arguments.integer("threads", 1, default_threads());
  read.threads = static_cast<size_t>(std::min(threads, kMostThreads));
  read.block_bytes =
      static_cast<size_t>(arguments.bytes("block-bytes", static_cast<int64_t>(read.block_bytes)));
  return input;
}

InputOptions read_job_input(const Arguments& arguments, std::vector<InputSource> sources) {
  InputOptions input = read_input(arguments, std::move(sources));
  input.kafka.stops_at_end = arguments.has("stop-at-end");
  FileOptions& files = input.files;
  files.follow = arguments.has("follow");
  if (files.follow && arguments.has("order-by"))
    throw_usage("--order-by needs an input that ends, so not --follow");
  for (const std::string flag : {"rotated", "pass-over"}) {
    if (arguments.has(flag) && !arguments.has("ledger") && !files.follow)
      throw_usage("--" + flag + " needs --ledger or --follow");
  }
  files.may_grow = files.follow || (arguments.has("ledger") && !arguments.has("final"));
  files.rotated = arguments.has("rotated");
  files.pass_over = arguments.all("pass-over");
  return input;
}

BadRecordOptions read_bad_records(const Arguments& arguments, bool skips_odd) {
  if (arguments.text("bad-out", "") == "-")
    throw_usage("--bad-out needs the name of a file, and not -");
  check_names_plain_text(arguments.text("bad-out", ""));
  return {arguments.choice<bool>("on-bad", {{"stop", false}, {"skip", true}},
                                 skips_odd || arguments.has("bad-out")),
          arguments.text("bad-out", ""), skips_odd && !arguments.has("on-bad")};
}

size_t read_memory_limit(const Arguments& arguments) {
  if (arguments.has("memory")) return static_cast<size_t>(arguments.bytes("memory", 0));
  auto memory = static_cast<size_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE));
  for (const char* path :
       {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (size_t limit = 0; std::ifstream(path) >> limit) memory = std::min(memory, limit);
  }
  return memory / 2;
}

}  // namespace wmark
