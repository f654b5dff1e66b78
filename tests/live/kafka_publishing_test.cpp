#include <map>

#include "live/kafka_job.hpp"

namespace wmark::test {
namespace {

using testing::SizeIs;

// What compaction would leave.
std::map<std::string, std::string> latest_values(const Topic& topic) {
  std::map<std::string, std::string> latest;
  for (const Received& message : topic.read_all()) latest[message.key] = message.value;
  std::erase_if(latest, [](const auto& entry) { return entry.second.empty(); });
  return latest;
}

std::string event_of_group(const std::string& group) {
  return fmt::format("{{\"event_time\":1,\"amount\":1,\"g\":\"{}\"}}\n", group);
}

// job.db is a copy from before the topic got the windows at 10 and 20.
class RealKafkaRestore : public RealKafka {
 public:
  void SetUp() override {
    RealKafka::SetUp();
    if (IsSkipped()) return;
    out.emplace(cluster, 2);
    folder.write("a.jsonl", event(1, 1) + event(11, 2));
    ASSERT_EQ(publish("a.jsonl").code, 0);
    ASSERT_EQ(sh("cp job.db copy.db").code, 0);
    folder.write("lost.jsonl", event(21, 4) + event(31, 8));
    ASSERT_EQ(publish("lost.jsonl").code, 0);
    ASSERT_EQ(sh("cp copy.db job.db").code, 0);
    folder.write("b.jsonl", event(12, 16) + event(41, 32) + event(51, 64) + event(61, 128));
  }

  Outcome publish(const std::string& flags) {
    return run(flags + " --ledger job.db -o " + out->url());
  }

  void expect_refusals() {
    const std::string before = sh("wm show job.db").out;
    for (int attempt = 0; attempt < 2; ++attempt)
      EXPECT_THAT(publish("b.jsonl"), FailsWith(1, "older copy; --republish"));
    EXPECT_EQ(sh("wm show job.db").out, before);
    EXPECT_THAT(out->read_all(), SizeIs(3));
  }

  std::optional<Topic> out;
};

TEST_F(RealKafkaRestore, IsRefusedEveryTimeUntilItIsRepublished) {
  expect_refusals();
  ASSERT_EQ(publish("b.jsonl --republish").code, 0);
  // A tombstone for the window at 20, a new value for that at 10, and two new windows.
  EXPECT_THAT(out->read_all(), SizeIs(3 + 4));
  ASSERT_EQ(publish("b.jsonl --final").code, 0);
  const Topic fresh(cluster, 1, "-fresh");
  ASSERT_EQ(run("b.jsonl --ledger job.db -o " + fresh.url()).code, 0);
  EXPECT_THAT(latest_values(fresh), SizeIs(5));
  EXPECT_EQ(latest_values(*out), latest_values(fresh));
}

TEST_F(RealKafkaRestore, IsRefusedAfterItHasOutgrownTheTopic) {
  ASSERT_EQ(run("b.jsonl --ledger job.db").code, 0);
  expect_refusals();
}

TEST_F(RealKafkaRestore, IsRefusedAfterTheBookmarkHasExpired) {
  out->remove_bookmark();
  expect_refusals();
}

TEST_F(RealKafkaRestore, IsRepublishedAtOnceByALiveJob) {
  start("- --republish --ledger job.db -o " + out->url());
  EXPECT_TRUE(eventually([&] { return latest_values(*out).size() == 1; }));
  job->write(event(21, 4));
  EXPECT_TRUE(eventually([&] { return latest_values(*out).size() == 2; }));
  EXPECT_EQ(stop().code, 0);
}

TEST_F(RealKafka, ARecreatedOutputIsRefusedUntilItIsRepublished) {
  std::optional<Topic> out(std::in_place, cluster, 1);
  const std::string flags = "--ledger job.db -o " + out->url();
  const auto recreate = [&] {
    out->remove();
    out.emplace(cluster, 1);
  };
  const auto expect_repair = [&](size_t rows) {
    for (int attempt = 0; attempt < 2; ++attempt)
      EXPECT_THAT(run("- " + flags), FailsWith(1, "--republish"));
    EXPECT_THAT(out->read_all(), SizeIs(0));
    EXPECT_EQ(run("- --republish " + flags).code, 0);
    EXPECT_EQ(run("- " + flags).code, 0);
    EXPECT_THAT(out->read_all(), SizeIs(rows));
  };
  start("- " + flags);
  job->write(event(1, 1) + event(11, 2));
  ASSERT_TRUE(eventually([&] { return !out->read_all().empty(); }));
  recreate();
  job->write(event(21, 4));
  EXPECT_THAT(job->wait(), FailsWith(1, "--republish"));
  expect_repair(2);

  recreate();  // While no job runs.
  expect_repair(2);
}

TEST_F(RealKafka, RowsThatRetentionTookAreNotMissed) {
  Topic out(cluster, 1);
  folder.write("a.jsonl", event(1, 1) + event(11, 2));
  const std::string flags = "a.jsonl --ledger job.db -o " + out.url();
  ASSERT_EQ(run(flags).code, 0);
  out.remove_bookmark();
  EXPECT_EQ(run(flags).code, 0);
  out.expire_before(1);
  EXPECT_EQ(run(flags).code, 0);
}

TEST_F(RealKafka, ABacklogDrainsUnderAQuota) {
  constexpr size_t kGroups = 120'000;
  Cluster::configure(
      "--alter --entity-type clients --entity-name slow --add-config producer_byte_rate=500000");
  const Topic out(cluster, 3);
  std::string events;
  for (size_t group = 0; group < kGroups; ++group) events += event_of_group(std::to_string(group));
  folder.write("a.jsonl", events);
  const Outcome outcome =
      run("a.jsonl --by g --ledger job.db --final -X client.id=slow -o " + out.url());
  EXPECT_EQ(outcome.code, 0) << outcome;
  EXPECT_EQ(out.read_all().size(), kGroups);
  EXPECT_EQ(latest_values(out).size(), kGroups);
}

TEST_F(RealKafka, ARowThatIsTooLargeIsNamedAndTheRestGoOn) {
  const Topic out(cluster, 1, "", {{"max.message.bytes", "2000"}});
  std::string events = event_of_group("m" + std::string(3000, 'x'));
  for (char group = 'a'; group <= 'z'; ++group) events += event_of_group({group});
  const std::string flags = "--by g --ledger job.db -o " + out.url();
  start("- " + flags);
  job->write(events + event(10, 0));
  EXPECT_TRUE(says("1 row too large for it, first row 14 ("));
  EXPECT_TRUE(eventually([&] { return out.read_all().size() == 26; }));
  EXPECT_TRUE(status_has(R"(mxxx)"));
  EXPECT_EQ(sh("wm status job.db --check").code, 5);
  EXPECT_EQ(stop().code, 1);

  EXPECT_THAT(run("- " + flags), FailsWith(1, "first row 14"));
  Cluster::configure(
      "--alter --entity-type topics --add-config max.message.bytes=20000 --entity-name " +
      out.name());
  EXPECT_EQ(run("- --republish " + flags).code, 0);
  EXPECT_THAT(out.read_all(), SizeIs(27));
  EXPECT_EQ(run("- " + flags).code, 0);
}

TEST_F(RealKafka, ARowThatTheClientRefusesCanBeGivenUp) {
  const Topic out(cluster, 1);
  folder.write("a.jsonl", event_of_group(std::string(600'000, 'a')) + event_of_group("b"));
  const std::string flags = "a.jsonl --by g --final --ledger job.db -o " + out.url();
  EXPECT_THAT(run(flags), FailsWith(1, "first row 1 ("));
  EXPECT_EQ(run(flags + " --accept-gap").code, 0);
  EXPECT_EQ(run(flags).code, 0);
  EXPECT_THAT(out.read_all(), SizeIs(1));
}

TEST_F(RealKafka, AFencedPublisherTakesOverAgain) {
  const Topic out(cluster, 1);
  start("- --ledger job.db -o " + out.url());
  job->write(event(1, 1) + event(11, 2));
  ASSERT_TRUE(eventually([&] { return !out.read_all().empty(); }));
  KafkaSettings settings;
  settings.set("transactional.id", out.read_all()[0].ledger);
  KafkaClient rival(RD_KAFKA_PRODUCER, parse_kafka_address(out.url()), settings);
  rival.check(rd_kafka_init_transactions(rival.handle(), 60'000));
  job->write(event(21, 4));
  EXPECT_TRUE(eventually([&] { return out.read_all().size() == 2; }));
  EXPECT_EQ(stop().code, 0);
  EXPECT_THAT(out.read_all(), SizeIs(2));
}

}  // namespace
}  // namespace wmark::test
