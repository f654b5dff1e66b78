#pragma once

#include <absl/strings/str_split.h>

#include <algorithm>

#include "live/cluster.hpp"
#include "live/live_job.hpp"
#include "support/expect.hpp"
#include "support/rows.hpp"

namespace wmark::test {

class Kafka : public LiveJob {
 public:
  void TearDown() override { job.reset(); }

  Outcome run_to_end(const Topic& topic, const std::string& flags = "") {
    return run(topic.url() + " --stop-at-end " + flags);
  }

  // The topic's values must be the rows that were published, each once.
  static void expect_rows(const Topic& topic, const std::string& rows) {
    std::vector<std::string> values;
    for (const Received& message : topic.read_all()) values.push_back(message.value);
    std::vector<std::string> lines = absl::StrSplit(rows, '\n', absl::SkipEmpty());
    std::ranges::sort(values);
    std::ranges::sort(lines);
    EXPECT_FALSE(lines.empty());
    EXPECT_EQ(values, lines);
  }

  Cluster cluster;
};

// What the mock does not model: aborts, compaction, offsets by time or in transactions, limits,
// logins, files on a disk, and topics that grow or go.
class RealKafka : public Kafka {
 protected:
  void SetUp() override {
    if (!Cluster::is_real()) GTEST_SKIP() << "a real broker is needed; make check ONLY=live";
  }
};

}  // namespace wmark::test
