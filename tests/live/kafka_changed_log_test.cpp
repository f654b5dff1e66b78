#include <array>
#include <deque>
#include <filesystem>
#include <fstream>
#include <random>
#include <set>

#include "input/kafka/positions.hpp"
#include "ledger/ledger.hpp"
#include "live/kafka_job.hpp"

namespace wmark::test {
namespace {

// Each has that amount, and is stamped with that second, in a batch of its own.
void send_amounts(Topic& topic, int first, int last, int partitions = 1) {
  for (int amount = first; amount <= last; ++amount, topic.flush())
    topic.send(amount % partitions, event(1, amount), "k", amount * 1000);
}

TEST_F(RealKafka, ARecreatedTopicIsNoticedEvenIfItIsLonger) {
  std::optional<Topic> topic(std::in_place, cluster, 1);
  send_amounts(*topic, 1, 3);
  ASSERT_EQ(run_to_end(*topic, "--ledger job.db").code, 0);
  start(topic->url() + " --ledger job.db --idle-timeout off --listen 0");
  ASSERT_TRUE(metrics_have(topic->name() + "/0"));
  topic->remove();
  topic.emplace(cluster, 1);
  EXPECT_THAT(job->wait(), FailsWith(1, "--accept-gap"));

  send_amounts(*topic, 4, 8);
  for (int attempt = 0; attempt < 2; ++attempt)
    EXPECT_THAT(run_to_end(*topic, "--ledger job.db"), FailsWith(1, "deleted and made anew"));
  EXPECT_EQ(run_to_end(*topic, "--ledger job.db --accept-gap").code, 0);
  EXPECT_THAT(run_to_end(*topic, "--ledger job.db --final -o -").out, HasSubstr(seal_of(0, 8, 36)));
  EXPECT_THAT(status(), HasSubstr("deleted and made anew"));
  const std::vector<SourceSummary> partitions =
      summarize_partitions(Ledger(folder.path("job.db")).sources());
  ASSERT_EQ(partitions.size(), 1);
  EXPECT_EQ(partitions[0].position, 5);
  EXPECT_EQ(partitions[0].records, 8);
  EXPECT_THAT(partitions[0].reason, HasSubstr("deleted and made anew"));
}

TEST_F(Kafka, AMirrorOnAnotherClusterCountsNothingTwice) {
  Cluster first_cluster(false);
  Topic first(first_cluster, 3);
  send_amounts(first, 1, 6, 3);
  ASSERT_EQ(run_to_end(first, "--ledger job.db").code, 0);

  // The mirror has other partitions, and has yet to get some of what was counted.
  Topic mirror(cluster, 2);
  send_amounts(mirror, 1, 4, 2);
  EXPECT_THAT(run_to_end(mirror, "--ledger job.db"), FailsWith(1, "this is the cluster"));
  ASSERT_EQ(run_to_end(mirror, "--ledger job.db --accept-gap").code, 0);
  send_amounts(mirror, 5, 8, 2);
  EXPECT_THAT(run_to_end(mirror, "--ledger job.db --final -o -").out, HasSubstr(seal_of(0, 8, 36)));
}

TEST(StampSet, HoldsAllThatWasAddedAndOnlyThatAmongTheLatest) {
  std::mt19937 random(1);
  for (int size = 0; size < 100; ++size) {
    std::set<Time> added;
    std::array<StampSet, 2> halves;
    for (int count = 0; count < size; ++count) {
      const auto stamp = static_cast<Time>(random() % 300);
      added.insert(stamp);
      halves[random() % 2].add(stamp);
    }
    halves[0].add(halves[1]);
    std::string bytes;
    SerialWriter out(bytes);
    halves[0].save(out);
    SerialReader in(bytes);
    const StampSet stamps = StampSet::restored(in);
    size_t later = 0;
    for (Time stamp = 300; stamp >= 0; --stamp) {
      later += added.count(stamp);
      ASSERT_EQ(stamps.contains(stamp), added.contains(stamp) || later > StampSet::kMostExact);
    }
  }
}

TEST_F(RealKafka, AFastClockNeitherRepeatsNorHidesRecordsOfALaggingMirror) {
  std::optional<Topic> topic(std::in_place, cluster, 1);
  const int64_t ahead = (wall_clock() + 30 * kMinute) / kMillisecond;
  const auto send_the_rest = [&] {
    topic->send(0, event(1, 41), "k", ahead);
    send_amounts(*topic, 42, 50);
  };
  send_amounts(*topic, 1, 40);
  send_the_rest();
  ASSERT_EQ(run_to_end(*topic, "--ledger job.db").code, 0);
  topic->remove();
  topic.emplace(cluster, 1);
  send_amounts(*topic, 1, 10);
  EXPECT_THAT(run_to_end(*topic, "--ledger job.db --accept-gap").err,
              HasSubstr("passed over 10 records"));

  send_amounts(*topic, 11, 40);
  send_the_rest();
  send_amounts(*topic, 51, 52);
  const Outcome outcome = run_to_end(*topic, "--ledger job.db --final -o -");
  EXPECT_THAT(outcome.out, HasSubstr(seal_of(0, 52, 52 * 53 / 2)));
  EXPECT_THAT(outcome.err, HasSubstr("passed over 40 records"));
  EXPECT_THAT(sh("wm sources job.db").out, HasSubstr("passed over 50 records"));
}

// The ledger names its topic, and so this test.
class RealKafkaMirror : public RealKafka {};

TEST_F(RealKafkaMirror, ALedgerOfFormat1GoesOn) {
  // The ledger has read five records of each partition, which are the times 0 to 14.
  std::optional<Topic> topic;
  const auto fill = [&](int count) {
    topic.emplace(cluster, 3);
    // The first record has the latest of the stamps that were counted.
    for (int time = 0; time < count; ++time)
      topic->send(time % 3, event(time, time), "k", time == 0 ? 14'500 : time * 1000);
    topic->flush();
  };
  fill(15);
  ASSERT_EQ(sh("gunzip < " + source_path("tests/live/format-1-topic.db.gz") + " > job.db").code, 0);
  ASSERT_EQ(run_to_end(*topic, "--ledger job.db").code, 0);
  topic->remove();
  fill(20);
  const Outcome outcome = run_to_end(*topic, "--ledger job.db --accept-gap --final");
  EXPECT_THAT(outcome.err, HasSubstr("read 5: 5 on time"));
  EXPECT_THAT(sh("wm show job.db --view sealed").out, HasSubstr(seal_of(10, 10, 145)));
  topic->remove();
}

TEST_F(RealKafka, ATruncatedLogIsNoticedAndNothingCountsTwice) {
  // After the loss, these are shorter than, as long as, and longer than what was read.
  std::deque<Topic> topics;
  std::vector<uintmax_t> sizes;
  for (const char* suffix : {"-shorter", "-equal", "-longer", "-live"}) {
    Topic& topic = topics.emplace_back(cluster, 1, suffix);
    send_amounts(topic, 1, 2);
    sizes.push_back(std::filesystem::file_size(topic.log_file()));
    send_amounts(topic, 3, 4);
    ASSERT_EQ(run_to_end(topic, "--ledger " + topic.name()).code, 0);
  }
  start(topics[3].url() + " --idle-timeout off --listen 0 --ledger " + topics[3].name());
  ASSERT_TRUE(metrics_have(topics[3].name() + "/0"));
  cluster.stop();
  ASSERT_TRUE(says("cannot reach"));
  job->signal(SIGSTOP);
  for (size_t index = 0; index < topics.size(); ++index) {
    std::filesystem::path file = topics[index].log_file();
    std::filesystem::resize_file(file, sizes[index]);
    for (const char* kind : {".index", ".timeindex"}) remove(file.replace_extension(kind));
  }
  cluster.start();
  for (int index = 0; Topic& topic : topics) send_amounts(topic, 5, 5 + index++);
  job->signal(SIGCONT);
  EXPECT_THAT(job->wait(), FailsWith(1, "the log was truncated"));

  for (int events = 5; const Topic& topic : topics) {
    const std::string ledger = "--ledger " + topic.name();
    EXPECT_THAT(run_to_end(topic, ledger), FailsWith(1, "the log was truncated"));
    EXPECT_THAT(run_to_end(topic, ledger + " --accept-gap --final -o -").out,
                HasSubstr(seal_of(0, events, events * (events + 1) / 2)));
    ++events;
  }
}

TEST_F(RealKafka, ADamagedBatchIsNotCounted) {
  Topic topic(cluster, 1);
  send_amounts(topic, 1, 2);
  const size_t digit = read_file(topic.log_file()).find(R"("amount":2)") + 9;
  std::fstream(topic.log_file()).seekp(static_cast<std::streamoff>(digit)) << '7';
  EXPECT_THAT(run_to_end(topic), FailsWith(1, "failed CRC32C check"));
  EXPECT_THAT(run_to_end(topic, "-X check.crcs=false").out, HasSubstr(seal_of(0, 2, 8)));
}

}  // namespace
}  // namespace wmark::test
