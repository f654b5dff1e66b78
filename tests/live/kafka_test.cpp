#include <cstdlib>
#include <filesystem>
#include <thread>

#include "live/kafka_job.hpp"
#include "support/random.hpp"

namespace wmark::test {
namespace {

TEST_F(Kafka, ABacklogIsReadInStepAndNothingIsLate) {
  Topic topic(cluster, 3);
  for (int partition = 0; partition < 3; ++partition) {
    for (int time = 1; time <= 6000; ++time)
      topic.send(partition, event(time, 1), "k", time * 1000);
  }
  topic.flush();
  // Reading one partition after another would hold 600 windows open.
  const Outcome outcome = run_to_end(topic, "--memory 64KiB");
  EXPECT_THAT(outcome.err, HasSubstr("read 18,000: 18,000 on time"));
  EXPECT_THAT(outcome.out, HasSubstr(seal_of(10, 30, 30) + R"(,"watermark":20})"));
  EXPECT_THAT(wm_ok("skew", {topic.url()}), HasSubstr(R"("events":18000,"out_of_order":0)"));
}

TEST_F(Kafka, MessagesHaveTheirEnvelopeAsFields) {
  Topic topic(cluster, 2);
  topic.send(1, "{\n \"amount\": 5\n}", "a", 3000);
  topic.send(1, "", "tombstone", 3500);
  topic.send(1, "{\"amount\":", "b", 4000);
  topic.send(1, "{\"amount\":2}", "c", 5500);
  topic.flush();
  const Outcome outcome = run_to_end(
      topic, "--event-time @timestamp --by @partition,@offset,@key --max @timestamp --on-bad skip");
  EXPECT_THAT(outcome.out, HasSubstr(R"({"@partition":"1","@offset":"0","@key":"a"})"));
  EXPECT_THAT(
      outcome.out,
      HasSubstr(
          R"("@offset":"3","@key":"c"},"revision":0,"values":{"events":1,"amount":2,"max_@timestamp":5.5})"));
  EXPECT_THAT(outcome.err, HasSubstr("1 bad record, first " + topic.name() + "/1:2: "));
}

TEST_F(Kafka, AMessagesElementsCountOnceAcrossAStop) {
  Topic topic(cluster, 2);
  topic.send(0, R"({"r":[{"amount":1},{"amount":2}]})", "a", 3000);
  topic.send(1, R"({"r":[{"amount":4},{"amount":"x"},{"amount":8}]})", "a", 4000);
  topic.send(0, R"({"r":[]})", "a", 5000);
  topic.flush();
  const std::string flags =
      "--unnest r --event-time @timestamp --time-pattern %Y%m%d --ledger " + folder.path("job.db");
  EXPECT_EQ(run_to_end(topic, flags).code, 4);
  EXPECT_EQ(run_to_end(topic, flags + " --on-bad skip --final").code, 0);
  EXPECT_THAT(wm_ok("show", {folder.path("job.db")}), HasSubstr(R"("events":4,"amount":15)"));
}

TEST_F(Kafka, OffsetsLiveInTheLedgerAndAreMirrored) {
  Topic topic(cluster, 2);
  topic.send(0, event(1, 1));
  topic.send(1, event(2, 2));
  topic.flush();
  ASSERT_EQ(run_to_end(topic, "--ledger job.db").code, 0);
  topic.send(1, event(3, 4));
  topic.flush();
  const Outcome second = run_to_end(topic, "--ledger job.db --final -o - -X group.id=lag-tools");
  EXPECT_THAT(second.out, HasSubstr(seal_of(0, 3, 7)));
  EXPECT_EQ(topic.group_offset("lag-tools", 1), 2);
}

TEST_F(Kafka, ABadMessageStaysUnread) {
  Topic topic(cluster, 1);
  for (const std::string& value : {event(1, 1), std::string("bad"), event(2, 2)})
    topic.send(0, value);
  topic.flush();
  EXPECT_EQ(run_to_end(topic, "--ledger job.db").code, 4);
  const Outcome second = run_to_end(topic, "--ledger job.db --on-bad skip --final -o -");
  EXPECT_THAT(second.out, HasSubstr(seal_of(0, 2, 3)));
  EXPECT_THAT(second.err, HasSubstr("1 bad"));
}

TEST_F(Kafka, AQuietTopicSealsItsLastWindow) {
  Topic topic(cluster, 3);
  topic.send(0, R"({"event_time":9.9,"amount":5})");
  topic.flush();
  start(topic.url() + " --idle-timeout 200ms --ledger job.db -o - --listen 0");
  EXPECT_TRUE(prints(seal_of(0, 1, 5)));
  ASSERT_TRUE(metrics_have(R"(wmark_partition_idle{partition="2"} 1)"));
  if (const char* promtool = std::getenv("WMARK_TEST_PROMTOOL")) {
    const std::string response = get("/metrics");
    folder.write("metrics", response.substr(response.find("# HELP")));
    const Outcome verdict = sh(std::string(promtool) + " check metrics < metrics");
    EXPECT_EQ(verdict.code, 0) << verdict;
  }
  EXPECT_EQ(stop().code, 0);
}

TEST_F(Kafka, AQuietPartitionFallsIdleBesideABusyOne) {
  Topic topic(cluster, 3);
  start(topic.url() + " --idle-timeout 1s");
  int time = 0;
  EXPECT_TRUE(comes("seal", [&] {
    topic.send(1, event(++time, 1));
    return job->out();
  }));
}

TEST_F(Kafka, AnOutageIsReportedAndIsNotSilence) {
  Topic topic(cluster, 2);
  topic.send(0, event(9, 1));
  topic.send(1, event(9, 1));
  topic.flush();
  start(topic.url() + " --idle-timeout 4s --ledger job.db -o - --listen 0");
  ASSERT_TRUE(metrics_have(R"(outcome="on_time"} 2)"));
  // The job is held while the broker winds down, which takes a real one some seconds.
  job->signal(SIGSTOP);
  cluster.stop();
  job->signal(SIGCONT);
  EXPECT_TRUE(says("cannot reach the topic"));
  EXPECT_TRUE(status_has("cannot be reached"));
  EXPECT_EQ(sh("wm status job.db --check").code, 5);
  EXPECT_THAT(get("/healthz"), HasSubstr("503"));
  std::this_thread::sleep_for(std::chrono::seconds(2));
  EXPECT_EQ(job->out(), "");

  job->signal(SIGSTOP);
  cluster.start();
  topic.send(0, event(25, 1));
  topic.send(1, event(4, 7));
  topic.send(1, event(25, 1));
  topic.flush();
  job->signal(SIGCONT);
  EXPECT_TRUE(prints(seal_of(0, 3, 9)));
  EXPECT_TRUE(says("can be reached again"));
}

TEST_F(Kafka, BackPressureIsNotSilence) {
  Topic topic(cluster, 2);
  topic.send(1, event(2, 1), "b", 1);
  // These seal more rows than a pipe holds, and nobody reads it for longer than the idle timeout.
  for (int key = 0; key < 5000; ++key) topic.send(0, event(-5, 0), std::to_string(key), 2);
  topic.send(0, event(1, 1), "b", 3);
  topic.flush();
  sh("mkfifo go");
  job.emplace(kRun + topic.url() +
                  " --idle-timeout 2s --by @key --max-future off | (head -c 1; read < go; cat)",
              folder.path());
  ASSERT_TRUE(prints("{"));
  topic.send(0, event(25, 1), "b", 4);
  topic.send(1, event(4, 7), "b", 5);
  topic.send(1, event(25, 1), "b", 6);
  topic.flush();
  std::this_thread::sleep_for(std::chrono::milliseconds(2500));
  sh("echo > go");
  EXPECT_TRUE(prints(R"({"@key":"b"},"revision":0,"values":{"events":3,"amount":9})"));
}

TEST_F(Kafka, RetentionThatOvertakesTheLedgerStopsTheJob) {
  Topic topic(cluster, 1);
  const auto send = [&](int count) {
    for (; count > 0; --count, topic.flush()) topic.send(0, event(1, 1));
  };
  send(5);
  ASSERT_EQ(run_to_end(topic, "--ledger job.db").code, 0);
  send(3);
  const int64_t first = topic.expire_before(8);
  send(1);
  const std::string gap = fmt::format("offsets 5 to {} were deleted", first - 1);
  const Outcome refusal = run_to_end(topic, "--ledger job.db");
  EXPECT_EQ(refusal.code, 1);
  EXPECT_THAT(refusal.err, HasSubstr(gap));
  EXPECT_THAT(run_to_end(topic, "--ledger job.db --accept-gap --final -o -").out,
              HasSubstr(seal_of(0, 6, 6)));
  EXPECT_THAT(status(), HasSubstr(gap));
}

TEST_F(Kafka, RowsArePublishedOnceWithTheirKeys) {
  const Topic out(cluster, 2, "-out");
  folder.write("a.jsonl", event(3, 5) + event(12, 1) + event(4, 2));
  const std::string rows = run("a.jsonl").out;
  ASSERT_EQ(run("a.jsonl --ledger job.db -o " + out.url()).code, 0);
  ASSERT_EQ(run("a.jsonl --ledger job.db --final -o " + out.url()).code, 0);
  expect_rows(out, rows);
  EXPECT_THAT(out.read_all(),
              testing::Contains(testing::Field(&Received::key,
                                               R"({"window_start":0,"window_end":10,"group":{}})"))
                  .Times(2));
}

TEST_F(Kafka, RowsWaitInTheLedgerWhileTheOutputIsAway) {
  if (Cluster::is_real()) GTEST_SKIP() << "the crash test restarts the real broker";
  const Topic out(cluster, 1, "-out");
  cluster.stop();
  start("- --ledger job.db --listen 0 -o " + out.url());
  job->write(event(3, 5) + event(12, 1));
  EXPECT_TRUE(says("rows wait in the ledger"));
  EXPECT_TRUE(metrics_have("wmark_output_up 0"));
  EXPECT_THAT(sh("wm show job.db").out, HasSubstr(seal_of(0, 1, 5)));
  cluster.start();
  EXPECT_TRUE(metrics_have("wmark_output_up 1"));
  EXPECT_EQ(stop().code, 0);
  EXPECT_THAT(out.read_all(),
              testing::ElementsAre(testing::Field(&Received::value, HasSubstr(seal_of(0, 1, 5)))));
}

TEST_F(Kafka, APasswordAppearsNowhere) {
  Topic topic(cluster, 1);
  topic.send(0, event(1, 1) + " ");
  topic.flush();
  const std::string secret = "hunter2-secret";
  start(topic.url() + " --ledger job.db --listen 0 -X sasl.password=" + secret);
  ASSERT_TRUE(metrics_have(R"(outcome="on_time"} 1)"));
  std::string seen = get("/metrics") + get("/");
  const auto note = [&](const Outcome& outcome, int code) {
    EXPECT_EQ(outcome.code, code) << outcome;
    seen += outcome.out + outcome.err;
  };
  note(stop(), 0);
  note(run(topic.url() + " -X " + secret), 2);
  note(run(topic.url() + " -X sasl.pasword=" + secret), 2);
  note(run(topic.url() + " -X sasl.password=" + secret + " -X security.protocol=" + secret), 2);
  note(run("kafka://me:" + secret + "@" + cluster.brokers() + "/t"), 2);
  for (const auto& file : std::filesystem::directory_iterator(folder.path()))
    seen += read_file(file.path());
  EXPECT_EQ((seen + status()).find(secret), std::string::npos);
}

TEST_F(Kafka, WhatCannotBeSafeIsRefused) {
  const Topic topic(cluster, 1);
  EXPECT_THAT(run(topic.url() + " --policy drop").err, HasSubstr("give --idle-timeout"));
  EXPECT_THAT(run(topic.url() + " -o " + topic.url() + "2").err, HasSubstr("needs --ledger"));
  EXPECT_THAT(run(topic.url() + " a.jsonl").err, HasSubstr("cannot be read together"));
  EXPECT_THAT(run("kafka://" + cluster.brokers()).err, HasSubstr("kafka://HOST:PORT/TOPIC"));
}

TEST_F(RealKafka, AnAbsentTopicIsNamed) {
  EXPECT_EQ(run("kafka://" + cluster.brokers() + "/absent").code, 3);
}

TEST_F(RealKafka, AFiniteReadEndsAtATransactionMarker) {
  Topic topic(cluster, 1);
  topic.send_in_transaction(event(3, 5));
  topic.end_transaction(true);
  topic.send_in_transaction(event(4, 100));
  topic.end_transaction(false);
  EXPECT_THAT(run_to_end(topic).out, HasSubstr(seal_of(0, 1, 5)));
}

TEST_F(RealKafka, CompactionIsNotLoss) {
  Topic topic(
      cluster, 1, "",
      {{"cleanup.policy", "compact"}, {"segment.ms", "100"}, {"min.cleanable.dirty.ratio", "0"}});
  topic.send(0, event(1, 1), "a");
  for (int offset = 1; offset < 4; ++offset) topic.send(0, "", "b");
  topic.send(0, event(2, 2), "b");
  topic.flush();
  ASSERT_EQ(run_to_end(topic, "--ledger job.db").code, 0);
  for (int offset = 5; offset <= 9; ++offset) topic.send(0, event(3, offset < 9 ? 100 : 4), "c");
  ASSERT_TRUE(eventually([&] {
    topic.send(0, "", "starts a new segment");
    topic.flush();
    return topic.read_all().at(2).offset == 9;
  }));
  const Outcome outcome = run_to_end(topic, "--ledger job.db --final -o -");
  EXPECT_THAT(outcome.out, HasSubstr(seal_of(0, 3, 7)));
  EXPECT_THAT(outcome.err, Not(HasSubstr("offset")));
}

TEST_F(RealKafka, ALateStartPublishesNoWindowThatBeganBeforeIt) {
  Topic topic(cluster, 2);
  for (int time = 1; time < 30; ++time) topic.send(time % 2, event(time, 1), "k", time * 1000);
  topic.flush();
  const Outcome outcome = run_to_end(topic, "--start 14");
  EXPECT_THAT(outcome.err, HasSubstr("read 16:"));
  EXPECT_THAT(split_lines(outcome.out), testing::ElementsAre(HasSubstr(seal_of(20, 10, 10))));
}

TEST_F(RealKafka, AnOpenTransactionIsNotSilence) {
  Topic topic(cluster, 1);
  topic.send(0, event(9, 1));
  topic.flush();
  topic.send_in_transaction(event(9, 2));
  start(topic.url() + " --idle-timeout 200ms --policy drop");
  EXPECT_TRUE(says("a transaction is still open at offset 1"));
  EXPECT_EQ(job->out(), "");
  topic.end_transaction(true);
  EXPECT_TRUE(prints(seal_of(0, 2, 3)));
}

TEST_F(RealKafka, AFiniteReadGivesNoTotalThatATransactionCutsShort) {
  Topic topic(cluster, 1);
  topic.send(0, event(1, 1));
  topic.flush();
  topic.send_in_transaction(event(2, 10));
  topic.send(0, event(3, 100));
  topic.flush();
  const std::string open = "a transaction is still open at offset 1";
  const Outcome partial = run_to_end(topic, "--ledger job.db");
  EXPECT_EQ(partial.code, 0) << partial;
  EXPECT_THAT(partial.err, HasSubstr(open));

  // These two wait side by side.
  start(topic.url() + " --stop-at-end --ledger job.db --final");
  const Outcome audit = sh("wm windows --size 10 " + topic.url());
  EXPECT_THAT(audit, FailsWith(1, open + ", so"));
  EXPECT_EQ(audit.out, "");
  EXPECT_THAT(job->wait(), FailsWith(1, open + ", so"));
  EXPECT_EQ(sh("wm show job.db --view sealed").out, "");

  start(topic.url() + " --stop-at-end");
  ASSERT_TRUE(says("the job waits for it"));
  topic.end_transaction(true);
  EXPECT_THAT(job->wait().out, HasSubstr(seal_of(0, 3, 111)));
  EXPECT_THAT(run_to_end(topic, "--ledger job.db --final -o -").out, HasSubstr(seal_of(0, 3, 111)));
}

TEST_F(Kafka, BackfillAsksForAnExport) {
  Topic topic(cluster, 1);
  topic.send(0, event(1, 1));
  topic.flush();
  ASSERT_EQ(run_to_end(topic, "--ledger job.db --final").code, 0);
  EXPECT_THAT(sh("wm backfill job.db --from 0 --to 10 --reason x " + topic.url()),
              FailsWith(2, "export the topic"));
}

TEST_F(Kafka, AWrongClockDoesNotVouchForItself) {
  Topic topic(cluster, 1, "", {{"message.timestamp.after.max.ms", "9223372036854775807"}});
  const int64_t now = wall_clock() / kSecond / 10 * 10 - 10;
  const int64_t next_year = now + 365 * 86'400;
  topic.send(0, event(now, 1));
  topic.send(0, event(next_year, 2), "k", next_year * 1000);
  topic.send(0, event(now + 1, 4));
  topic.flush();
  const Outcome outcome = run_to_end(topic, "--policy drop");
  EXPECT_THAT(outcome.out, HasSubstr(R"("events":2,"amount":5)"));
}

TEST_F(Kafka, AValuesOwnTimestampComesFirst) {
  Topic topic(cluster, 1);
  topic.send(0, R"({"@timestamp":"1970-01-01T00:00:03.000Z","amount":5})", "k", 25'000);
  topic.flush();
  EXPECT_THAT(run_to_end(topic, "--event-time @timestamp").out, HasSubstr(seal_of(0, 1, 5)));
  EXPECT_THAT(run_to_end(topic, "--event-time @message_timestamp").out,
              HasSubstr(seal_of(20, 1, 5)));
}

// Version 0.1.0 made the ledger, when the topic had the first 15 of these messages.
TEST_F(Kafka, ALedgerOfFormat1GoesOn) {
  Topic topic(cluster, 3);
  for (int time = 0; time < 30; ++time) topic.send(time % 3, event(time, time));
  topic.flush();
  ASSERT_EQ(sh("gunzip < " + source_path("tests/live/format-1-topic.db.gz") + " > job.db").code, 0);
  const Outcome outcome = run_to_end(topic, "--ledger job.db --final");
  EXPECT_THAT(outcome.err, HasSubstr("read 15: 15 on time"));
  EXPECT_THAT(split_lines(sh("wm show job.db --view sealed").out),
              testing::ElementsAre(HasSubstr(seal_of(0, 10, 45)), HasSubstr(seal_of(10, 10, 145)),
                                   HasSubstr(seal_of(20, 10, 245))));
  EXPECT_EQ(sh("wm verify job.db").code, 0);
  if (Cluster::is_real()) topic.remove();  // Another test needs this name.
}

TEST_F(RealKafka, TlsAndScramReadAndPublish) {
  Topic in(cluster, 1, "-in");
  const Topic out(cluster, 1, "-out");
  in.send(0, event(3, 5));
  in.flush();
  const std::string broker = fmt::format("kafka://127.0.0.1:{}/", std::getenv("KAFKA_TLS_PORT"));
  const std::string login = " --kafka-config " + Cluster::path("client.properties");
  const std::string read = broker + in.name() + login;
  const Outcome outcome =
      run(read + " --stop-at-end --ledger job.db --final -o " + broker + out.name());
  ASSERT_EQ(outcome.code, 0) << outcome;
  expect_rows(out, run_to_end(in).out);

  ASSERT_EQ(sh("grep -v ssl.ca " + Cluster::path("client.properties") + " > no-ca").code, 0);
  const Outcome trusting = sh("SSL_CERT_FILE=" + Cluster::path("ca.pem") + " wm skew " + broker +
                              in.name() + " --kafka-config no-ca");
  EXPECT_EQ(trusting.code, 0) << trusting;

  const auto last_line = [&](const std::string& flags) {
    const Outcome failure = run(flags);
    EXPECT_EQ(failure.code, 1) << failure;
    return split_lines(failure.err).back();
  };
  EXPECT_THAT(last_line(read + " -X sasl.password=wrong"), HasSubstr("invalid credentials"));
  EXPECT_THAT(last_line(read + " -X ssl.ca.location=probe"),
              HasSubstr("certificate verify failed"));
  folder.write("a.jsonl", event(3, 5));
  EXPECT_THAT(last_line("a.jsonl --ledger b.db --final -o " + broker + out.name() + login +
                        " -X sasl.password=wrong"),
              HasSubstr("invalid credentials"));
}

TEST_F(RealKafka, AnAddedPartitionIsRead) {
  Topic topic(cluster, 1);
  topic.send(0, event(1, 1));
  start(topic.url() + " --listen 0");
  ASSERT_TRUE(metrics_have(R"(outcome="on_time"} 1)"));
  topic.grow_to(2);
  topic.send(1, event(2, 2));
  topic.send(1, event(10, 0));
  ASSERT_TRUE(says("the new partition"));
  topic.send(0, event(10, 0));
  EXPECT_TRUE(prints(seal_of(0, 2, 3)));
}

TEST_F(RealKafka, KillsAndABrokerRestartLoseAndRepeatNothing) {
  Topic in(cluster, 3, "-in");
  const Topic out(cluster, 3, "-out");
  std::jthread producer([&](const std::stop_token& token) {
    Random random(1);
    for (int64_t count = 0; !token.stop_requested(); ++count) {
      const std::string line = fmt::format(
          "{{\"event_time\":{},\"amount\":{},\"g\":{}}}\n",
          count / 10 - (random.one_in(20) ? random.between(0, 200) : 0), count, random.below(3));
      in.send(static_cast<int>(random.below(3)), line);
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  });
  const std::string flags = in.url() + " --by g --ledger job.db --idle-timeout off -o " + out.url();
  Random random(2);
  for (int round = 0; round < 12; ++round) {
    const size_t published = out.read_all().size();
    start(flags);
    if (round == 6) {
      cluster.stop();
      cluster.start();
    }
    // Some kills come while it starts, and the others while it publishes.
    if (round % 3 != 2) {
      ASSERT_TRUE(eventually([&] { return out.read_all().size() > published; })) << job->err();
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(random.between(0, 500)));
    job->signal(SIGKILL);
    ASSERT_EQ(job->wait().code, 128 + SIGKILL);
  }
  producer = {};
  in.flush();
  ASSERT_EQ(run(flags + " --stop-at-end --final").code, 0);

  // The producer may have repeated a message across the restart, so the topic says what was sent.
  std::string all_events;
  for (const Received& message : in.read_all()) all_events += message.value;
  folder.write("all.jsonl", all_events);
  ASSERT_EQ(run("all.jsonl --by g --ledger batch.db --final").code, 0);
  const auto latest = [&](const std::string& ledger) {
    return sh("wm show " + ledger +
              R"( | sed -E 's/.*("window_start.*"group":[^}]*).*("values[^}]*).*/\1\2/')")
        .out;
  };
  EXPECT_THAT(latest("job.db"), HasSubstr("values"));
  EXPECT_EQ(latest("job.db"), latest("batch.db"));
  EXPECT_EQ(sh("wm verify job.db").code, 0);
  expect_rows(
      out,
      sh(R"(for view in sealed corrections; do wm show job.db --view $view; done | sed -E 's/,"seq".*/}/')")
          .out);
}

}  // namespace
}  // namespace wmark::test
