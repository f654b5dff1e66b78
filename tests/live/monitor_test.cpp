#include <absl/strings/match.h>
#include <absl/strings/str_split.h>

#include <set>

#include "live/live_job.hpp"

namespace wmark::test {
namespace {

using Monitoring = LiveJob;

TEST_F(Monitoring, MetricsFollowTheJobAndItsLedger) {
  start("- --ledger job.db --listen 0");
  job->write(R"({"event_time":3,"ingest_time":5,"amount":5})"
             "\n" +
             event(12, 1) + event(4, 7) + "bad\n");
  ASSERT_TRUE(metrics_have(R"(wmark_corrections_total{cause="late"} 1)"));
  ASSERT_TRUE(metrics_have(R"(wmark_events_total{outcome="bad"} 1)"));
  const std::string metrics = get("/metrics");
  for (const char* line :
       {"wmark_watermark_timestamp_seconds 12", R"(wmark_events_total{outcome="on_time"} 2)",
        R"(wmark_events_total{outcome="late"} 1)", "wmark_late_amount 7", "wmark_open_windows 1",
        R"(wmark_delivery_lag_seconds_bucket{le="1"} 0)",
        R"(wmark_delivery_lag_seconds_bucket{le="5"} 1)", "wmark_processing_delay_seconds_count 1",
        "wmark_commit_duration_seconds_count", "wmark_held_back_files 0"}) {
    EXPECT_THAT(metrics, HasSubstr(line));
  }
  EXPECT_THAT(get("/healthz"), HasSubstr("200 OK"));
  EXPECT_THAT(get("/"), HasSubstr("<html"));
  EXPECT_THAT(get("/other"), HasSubstr("404"));
  EXPECT_THAT(get("/metrics", "-d x"), HasSubstr("405"));
  EXPECT_EQ(stop().code, 0);

  start("- --ledger job.db --listen 0");
  EXPECT_TRUE(metrics_have(R"(wmark_corrections_total{cause="late"} 1)"));
}

TEST_F(Monitoring, LabelsAreBoundedAndEscaped) {
  start("- --partition-by p --listen 0");
  job->write(R"({"event_time":1,"p":"a\"b\n"})"
             "\n");
  for (int partition = 0; partition < 500; ++partition)
    job->write(fmt::format("{{\"event_time\":1,\"p\":\"{:x>1000}\"}}\n", partition));
  ASSERT_TRUE(metrics_have(R"(wmark_partitions{state="active"} 501)"));
  const std::string metrics = get("/metrics");
  EXPECT_THAT(metrics, HasSubstr(R"(wmark_partition_idle{partition="a\"b\\)"));
  const std::vector<std::string> lines = absl::StrSplit(metrics, '\n');
  EXPECT_EQ(std::ranges::count_if(
                lines, [](const auto& line) { return line.starts_with("wmark_partition_idle"); }),
            64);
  EXPECT_THAT(lines, testing::Each(testing::SizeIs(testing::Lt(250))));
}

TEST_F(Monitoring, TheNullPartitionHasASeriesOfItsOwn) {
  start("- --partition-by p --listen 0");
  for (const char* name : {"null", R"("null")", R"("null~")"})
    job->write(fmt::format("{{\"event_time\":1,\"p\":{}}}\n", name));
  ASSERT_TRUE(metrics_have(R"(wmark_partitions{state="active"} 3)"));
  std::set<std::string> series;
  for (const auto line : absl::StrSplit(get("/metrics"), '\n')) {
    if (absl::StartsWith(line, "wmark_partition_idle")) series.emplace(line);
  }
  EXPECT_EQ(series.size(), 3);
}

TEST_F(Monitoring, StuckClientsHoldUpNeitherOthersNorTheJobNorItsEnd) {
  start("- --ledger job.db -o - --listen 0");
  // More of them than the server has threads, each trickling a request that never ends.
  const Child clients(
      fmt::format(
          "trap '' PIPE; for n in $(seq 20 99); do eval \"exec $n<>/dev/tcp/127.0.0.1/{}\"; "
          "echo 'GET /metrics HTTP/1.1'$'\\r' >&$n; echo connected; "
          "for m in $(seq 20 $n); do printf x >&$m; done; done; "
          "while :; do for n in $(seq 20 99); do printf x >&$n; done; read -t 0.3; done",
          port()),
      folder.path());
  ASSERT_TRUE(eventually([&] { return std::ranges::count(clients.out(), '\n') >= 80; }));
  EXPECT_THAT(get("/healthz", "--max-time 60"), HasSubstr("200 OK"));
  job->write(event(1, 5) + event(10, 0));
  EXPECT_TRUE(prints(seal_of(0, 1, 5)));
  EXPECT_EQ(stop().code, 0);
}

TEST_F(Monitoring, APortThatIsTakenOrMalformedIsRefused) {
  start("- --listen 0");
  const Outcome second = run(fmt::format("- --listen {}", port()));
  EXPECT_EQ(second.code, 1);
  EXPECT_THAT(second.err, HasSubstr("cannot listen"));
  EXPECT_EQ(run("- --listen 70000").code, 2);
}

}  // namespace
}  // namespace wmark::test
