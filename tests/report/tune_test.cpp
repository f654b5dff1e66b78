#include <fmt/core.h>

#include "report/json.hpp"
#include "support/expect.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/wm.hpp"

namespace wmark::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Tune : public testing::Test {
 protected:
  std::string sample() { return folder_.write("sample.jsonl", wm_ok("gen")); }
  std::string csv(const std::string& rows) {
    return folder_.write("events.csv", "event_time,ingest_time,amount,region\n" + rows);
  }

  TempFolder folder_;
};

TEST_F(Tune, NamesTheSlowRegion) {
  const Json tuned(wm_ok("tune --size 60 --by region", {sample()}));
  EXPECT_EQ(tuned.text("/cohorts/0/group/region"), "south");
  EXPECT_EQ(tuned.json("/cohorts/0/meets_target"), "false");
  EXPECT_EQ(tuned.json("/cohorts/1/meets_target"), "true");
  EXPECT_EQ(tuned.text("/slowest/group/region"), "south");
  EXPECT_GT(tuned.count("/slowest/lateness"), tuned.count("/lateness"));
  EXPECT_THAT(wm_ok("tune --size 60 --by region --format table", {sample()}),
              HasSubstr("The whole meets the target, but region=south misses it."));
}

TEST_F(Tune, ShowsABurstThatTheAverageHides) {
  std::string rows;
  for (int time = 0; time < 3000; ++time) {
    rows += fmt::format("{},{},1,a\n", time, time);
    if (time >= 2000 && time < 2020) rows += fmt::format("{},{},1,a\n", time - 800, time);
  }
  const Json tuned(wm_ok("tune --size 60", {csv(rows)}));
  EXPECT_EQ(tuned.count("/lateness"), 0);
  EXPECT_EQ(tuned.json("/over_time/20"),
            R"({"from":1200,"to":1260,"events":80,"late":20,"late_amount":20,"late_share":0.25})");
  EXPECT_THAT(
      wm_ok("tune --size 60 --format table", {csv(rows)}),
      HasSubstr("Largest burst: 20 of 80 events (25.0%) in the 1m from 1970-01-01T00:20:00Z."));
}

TEST_F(Tune, GivesTheSameAtAnyBlockSize) {
  const std::string path = sample();
  const std::string usual = wm_ok("tune --size 60 --by region", {path});
  EXPECT_EQ(wm_ok("tune --size 60 --by region --threads 1 --block-bytes 300", {path}), usual);
}

TEST_F(Tune, GuardsAgainstTheFutureByDefault) {
  const std::string path = csv("0,0,1,a\n9000,1,1,a\n2,2,1,a\n");
  const Outcome guarded = wm("tune --size 60", {path});
  EXPECT_EQ(Json(guarded.out).count("/lateness"), 0);
  EXPECT_THAT(guarded.err, HasSubstr("1 event from the future"));
  EXPECT_EQ(Json(wm_ok("tune --size 60 --max-future off", {path})).count("/lateness"), 8941);
}

TEST_F(Tune, RefusesAFileThatIsNotInArrivalOrder) {
  const std::string path = csv("5,100,1,a\n70,71,1,a\n");
  EXPECT_THAT(wm("tune --size 60", {path}), FailsWith(4, "--order-by"));
  EXPECT_THAT(wm("report --size 60 --out", {folder_.path(), path}), FailsWith(4, "--order-by"));
  EXPECT_EQ(Json(wm_ok("tune --size 60 --keep-order", {path})).count("/lateness"), 0);
  EXPECT_EQ(Json(wm_ok("tune --size 60 --order-by ingest_time", {path})).count("/lateness"), 11);
}

TEST_F(Tune, RefusesATargetThatIsNoShare) {
  for (const char* target : {"0", "101%", "-5%", "most", "%"}) {
    EXPECT_THAT(wm(fmt::format("tune --size 60 --target={}", target), {csv("")}),
                FailsWith(2, "--target"));
  }
}

TEST_F(Tune, CopesWithLittleInput) {
  const Json empty(wm_ok("tune --size 60 --by region --current 5", {csv("")}));
  EXPECT_EQ(empty.json("/lateness"), "null");
  EXPECT_EQ(empty.json("/curve"), "[]");
  EXPECT_THAT(wm_ok("tune --size 60 --format table", {csv("")}), HasSubstr("no events"));
  EXPECT_THAT(wm_ok("tune --size 60 --format table", {csv("5,5,1,a\n")}),
              HasSubstr("No event is late."));
  const std::string no_ingest = folder_.write("times.csv", "event_time,amount\n70,1\n5,1\n");
  EXPECT_EQ(Json(wm_ok("tune --size 60", {no_ingest})).json("/max_lag"), "null");
  const std::string drawn = wm_ok("tune --size 60 --format table", {no_ingest});
  EXPECT_THAT(drawn, HasSubstr("Use a lateness of 11s."));
  EXPECT_THAT(drawn, HasSubstr("--ingest-time"));
}

TEST_F(Tune, AdvisesMillisecondsForFractionalTimes) {
  const Json tuned(wm_ok("tune --size 1", {csv("1.25,2,1,a\n0.5,3,1,a\n")}));
  EXPECT_EQ(tuned.thousandths("/lateness"), 251);
  EXPECT_EQ(tuned.text("/flink"),
            "WatermarkStrategy.forBoundedOutOfOrderness(Duration.ofMillis(251))");
}

TEST_F(Tune, KeepsUsersTextAsText) {
  for (const std::string name : {"it's $(x) `y`; z.csv", "line\nbreak\x1B'.csv"}) {
    const std::string path = folder_.write(name, "the time,region\n70,a\n5,\x1B[2J\n");
    const std::vector<std::string> words{path, "--event-time", "the time"};
    const std::string command = Json(wm_ok("tune --size 60", words)).text("/command");
    EXPECT_EQ(shell("wm() { printf '%s|' \"$@\"; }; " + command, folder_.path()).out,
              "run|" + path + "|--size|60|--event-time|the time|--lateness|11s|");
    EXPECT_THAT(wm_ok("tune --size 60 --by region --format table", words), Not(HasSubstr("\x1B")));
  }
}

TEST_F(Tune, SkewAndLateBreakDownByCohort) {
  const std::string path = csv("5,6,1,a\n70,71,1,a\n59,80,1,b\n65,81,1,b\n190,191,1,a\n");
  EXPECT_EQ(Json(wm_ok("skew --by region", {path})).json("/cohorts"),
            R"([{"group":{"region":"b"},"events":2,"out_of_order":2,"min_lag":16,"max_lag":21,)"
            R"("p50_lag":16,"p95_lag":21},{"group":{"region":"a"},"events":3,"out_of_order":0,)"
            R"("min_lag":1,"max_lag":1,"p50_lag":1,"p95_lag":1}])");
  EXPECT_EQ(Json(wm_ok("late --size 60 --lateness 10 --by region", {path})).json("/cohorts"),
            R"([{"group":{"region":"b"},"on_time":1,"late":1,"late_share":0.5},)"
            R"({"group":{"region":"a"},"on_time":3,"late":0,"late_share":0}])");
  EXPECT_EQ(wm_ok("late --size 60 --lateness 10 --by region,amount --format csv", {path}),
            "region,amount,on_time,late,late_share\nb,1,1,1,0.5\na,1,3,0,0\n");
}

}  // namespace
}  // namespace wmark::test
