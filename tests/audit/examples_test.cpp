#include <fmt/core.h>

#include "support/expect.hpp"
#include "support/files.hpp"
#include "support/rows.hpp"
#include "support/wm.hpp"

namespace wmark::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Audit : public testing::Test {
 protected:
  std::string stream(const std::vector<std::pair<int64_t, int>>& times_and_amounts) {
    std::string text;
    for (const auto& [time, amount] : times_and_amounts) {
      text += fmt::format("{{\"event_time\":{},\"amount\":{}}}\n", time, amount);
    }
    return folder_.write("events.jsonl", text);
  }

  TempFolder folder_;
};

TEST_F(Audit, JudgesEachEventBeforeAdvancing) {
  const auto path = stream({{5, 1}, {65, 2}, {50, 4}, {70, 8}, {59, 16}, {190, 32}, {130, 64}});
  EXPECT_EQ(wm_ok("close --size 60 --lateness 10 --format csv --time-format epoch", {path}),
            "window,sealed_events,sealed_amount,delta_events,delta_amount,final_events,"
            "final_amount\n0,2,5,1,16,3,21\n60,2,10,0,0,2,10\n120,0,0,1,64,1,64\n"
            "180,1,32,0,0,1,32\n");
  EXPECT_EQ(wm_ok("watermark --lateness 10", {path}),
            R"({"lateness":10,"max_event_time":190,"advances":4,"final_watermark":180})"
            "\n");
}

TEST_F(Audit, SealsTheSameAtEveryBlockSize) {
  const auto path = stream({{7, 1}, {7, 2}, {6, 4}, {10, 8}});
  for (int bytes = 1; bytes < 130; ++bytes) {
    EXPECT_THAT(wm_ok("close --size 10 --lateness 0 --block-bytes", {std::to_string(bytes), path}),
                HasSubstr(R"("sealed":{"0":{"events":3,"amount":7},)"));
  }
}

TEST_F(Audit, TimesBefore1970KeepToTheirWindow) {
  EXPECT_THAT(
      wm_ok("close --size 10 --lateness 0", {stream({{-25, 1}, {-10, 2}, {-1, 4}, {0, 8}})}),
      HasSubstr(R"("sealed":{"-30":{"events":1,"amount":1},"-10":{"events":2,"amount":6},)"
                R"("0":{"events":1,"amount":8}},"corrections":[])"));
}

TEST_F(Audit, DaysBeginAtLocalMidnight) {
  EXPECT_THAT(
      wm_ok("windows --size 1d --tz Europe/Berlin", {stream({{1774821599, 1}, {1774821600, 2}})}),
      HasSubstr(R"({"1774738800":{"events":1,"amount":1},"1774821600":{"events":1,"amount":2}})"));
}

TEST_F(Audit, SaysWhenAnEventFromTheFutureMovesTheWatermark) {
  const auto path = folder_.write("a.csv", "event_time,ingest_time\n3,3\n90000,4\n6,6\n");
  const Outcome plain = wm("late --size 10 --lateness 0", {path});
  EXPECT_THAT(plain.out, HasSubstr(R"("late":1,)"));
  EXPECT_THAT(plain.notices, ElementsAre(HasSubstr("a.csv:3: an event 1d59m56s ahead")));
  const Outcome guarded = wm("late --size 10 --lateness 0 --max-future 5m", {path});
  EXPECT_THAT(guarded.out, HasSubstr(R"("late":0,)"));
  EXPECT_EQ(guarded.err, "");
}

TEST_F(Audit, TheSlowestPartitionSetsTheWatermark) {
  const auto path = folder_.write("a.csv", "event_time,p\n1,a\n2,b\n50,a\n3,b\n");
  EXPECT_THAT(wm_ok("late --size 10 --lateness 0", {path}), HasSubstr(R"("late":1,)"));
  EXPECT_THAT(wm_ok("late --size 10 --lateness 0 --partition-by p", {path}),
              HasSubstr(R"("late":0,)"));
}

TEST_F(Audit, AFileSortedByEventTimeDrawsANotice) {
  const auto path = folder_.write("a.csv", "event_time,ingest_time\n1,90\n20,21\n");
  EXPECT_THAT(wm("late --size 10 --lateness 0", {path}).notices,
              ElementsAre(HasSubstr("--order-by ingest_time")));
  EXPECT_EQ(wm("late --size 10 --lateness 0 --keep-order", {path}).err, "");
}

TEST_F(Audit, WrongUsageExits2) {
  const auto path = stream({{1, 1}});
  for (const auto& [line, message] : std::vector<std::pair<const char*, const char*>>{
           {"shrink", "not a command"},
           {"windows", "--size"},
           {"windows --size 0", "--size"},
           {"windows --size=-5", "--size"},
           {"windows --size 5x", "not a duration"},
           {"watermark", "--lateness"},
           {"late --size 1 --lateness=-1", "--lateness"},
           {"agg --size 1 --lateness 0 --policy side", "--policy"},
           {"skew --policy maybe", "--policy"},
           {"skew --size 0", "--size"},
           {"skew --lateness soon", "--lateness"},
           {"skew --sise 1", "--sise"},
           {"skew --threads 0", "--threads"},
           {"skew --format xml", "--format"},
           {"skew --input-tz Mars/Olympus", "Mars/Olympus"},
           {"skew --time-pattern dd/MM/yyyy", "strptime"}}) {
    EXPECT_THAT(wm(line, {path}), FailsWith(2, message)) << line;
  }
  EXPECT_THAT(wm("skew"), FailsWith(2, "FILE"));
}

TEST_F(Audit, AMissingFileExits3) {
  EXPECT_THAT(wm("windows --size 1", {stream({{1, 1}}), folder_.path("absent")}),
              FailsWith(3, "absent: no such file"));
}

TEST_F(Audit, FlagsWinOverTheConfigFile) {
  const auto config = folder_.write("job.toml", "size = \"1m\"\nlateness = 5\n");
  EXPECT_THAT(wm_ok("late --lateness 7 --config", {config, stream({{1, 1}})}),
              HasSubstr(R"({"size":60,"lateness":7,)"));
}

TEST(Skew, IsExactWhenNearlyEveryLagIsDifferent) {
  constexpr int64_t kEvents = 70'000;
  std::string csv = "event_time,ingest_time\n";
  std::vector<int64_t> lags;
  for (int64_t event = 0; event < kEvents; ++event) {
    lags.push_back(event * 7919 % 50'021 - 100);
    csv += std::to_string(1'000'000 - lags.back()) + ",1000000\n";
  }
  std::ranges::sort(lags);
  TempFolder folder;
  const std::string out = wm_ok("skew", {folder.write("lags.csv", csv)});
  EXPECT_EQ(json_at(out, "events"), std::to_string(kEvents));
  EXPECT_EQ(json_at(out, "min_lag"), std::to_string(lags[0]));
  EXPECT_EQ(json_at(out, "p50_lag"), std::to_string(lags[kEvents / 2 - 1]));
  EXPECT_EQ(json_at(out, "p95_lag"), std::to_string(lags[kEvents * 95 / 100 - 1]));
}

}  // namespace
}  // namespace wmark::test
