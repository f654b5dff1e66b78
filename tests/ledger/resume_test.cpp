#include <filesystem>

#include "ledger/job_folder.hpp"
#include "support/random.hpp"

namespace wmark::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

using Resuming = JobFolder;

TEST_F(Resuming, DoesNotPublishAStepTwice) {
  job_ = "--size 86400 --step 60 --lateness 0 --distinct p --policy drop";
  feed(events_from("u1:10,0 u2:61,0"));
  feed(events_from("u3:30,0 u4:121,0"));
  const auto rows = split_lines(ask("show --view sealed"));
  ASSERT_EQ(rows.size(), 2);
  EXPECT_EQ(json_at(rows[0], "distinct_p") + json_at(rows[1], "distinct_p"), "13");
}

TEST_F(Resuming, RemembersEveryPartition) {
  job_ += " --partition-by p --idle-timeout 1us";
  feed(events_from("a:2,1 b:3,1"));
  EXPECT_THAT(feed(events_from("a:50,1 b:6,4 b:51,1")).err, HasSubstr("0 late"));
  EXPECT_THAT(shown(), ElementsAre("seal [0,10) 6"));
}

TEST_F(Resuming, KeepsAnEventFromTheFutureOffTheWatermark) {
  job_ += " --replay";
  EXPECT_THAT(feed(events_from("3,5@3 90000,9@4")).err, HasSubstr("came from the future"));
  EXPECT_THAT(ask("status"), HasSubstr("came from the future"));
  feed(events_from("6,2@6 12,1@12"));
  EXPECT_THAT(shown(), ElementsAre("seal [0,10) 7"));
}

TEST_F(Resuming, KnowsARetry) {
  job_ += " --dedupe p";
  feed(events_from("x:3,5 x:4,5 y:12,1"));
  feed(events_from("x:3,5"));
  EXPECT_THAT(shown(), ElementsAre("seal [0,10) 5"));
  EXPECT_EQ(json_at(ask("status"), "duplicates"), "2");
}

TEST_F(Resuming, LeavesWindowsOpenUntilTold) {
  EXPECT_THAT(feed(events_from("3,5 25,1")).err, HasSubstr("1 window still open"));
  EXPECT_THAT(shown("--view open"), ElementsAre("open [20,30) 1"));
  feed("", "--seal-through 30");
  feed(events_from("26,2 44,4"), "--final");
  EXPECT_THAT(shown(), ElementsAre("seal [0,10) 5", "correction [20,30) 3", "seal [40,50) 4"));
}

TEST_F(Resuming, TakesAFileInAppendsThatAreCutAnywhere) {
  job_ = "--size 10m --lateness 30 --by region --distinct user --avg amount";
  const std::string json = wm_ok("gen --events 150");
  std::string csv = "\xEF\xBB\xBFSales\r\nevent_time,note,region,user,amount\r\n";
  for (const std::string& line : split_lines(json)) {
    csv += json_at(line, "event_time") + ",\"two\nlines\"," + json_at(line, "region") + "," +
           json_at(line, "user") + "," + json_at(line, "amount") + "\r\n";
  }
  const auto expected = upserted(wm_ok("run " + job_, {folder_.write("whole", json)}));
  Random random(1);
  for (const std::string& text : {json, csv}) {
    std::filesystem::remove(ledger_);
    folder_.write("events", "");
    for (size_t at = text == csv ? 60 : 0, from = 0; from < text.size();
         at += random.below(from < 200 ? 30 : 700)) {
      feed(text.substr(from, at - from));
      from = at;
    }
    feed("", "--final");
    EXPECT_EQ(upserted(ask("show")), expected);
  }
}

TEST_F(Resuming, WaitsForALastLineUnlessItIsProvablyWhole) {
  EXPECT_THAT(feed("event_time,amount\n3,5\n4,1").err,
              HasSubstr("events:3: the last line has no line break"));
  feed("0", "--final");
  EXPECT_THAT(shown(), ElementsAre("seal [0,10) 15"));
  EXPECT_THAT(wm("run --size 1 --lateness 0 --ledger " + folder_.path("json.db"),
                 {folder_.write("json", R"({"event_time":1})")})
                  .err,
              HasSubstr("read 1:"));
}

TEST_F(Resuming, StopsAtABadRecordAndLosesNothing) {
  folder_.write("events", events_from("3,5 12,1") + "oops\n" + events_from("4,2"));
  EXPECT_THAT(run_on("events"), FailsWith(4, "events:3:"));
  EXPECT_THAT(run_on("events"), FailsWith(4, "events:3:"));
  folder_.write("events", events_from("3,5 12,1 5,4 4,2"));
  feed("");
  EXPECT_THAT(shown(), ElementsAre("correction [0,10) 11"));
}

TEST_F(Resuming, CountsAFolderOfExportsOnce) {
  const auto exported = [](int day, int amount) {
    return "id,event_time,amount\na" + std::to_string(day) + "," + std::to_string(day * 10 + 1) +
           ",1\nb" + std::to_string(day) + "," + std::to_string(day * 10 + 2) + "," +
           std::to_string(amount) + "\n";
  };
  const auto read_by_cron = [&] { return run_on("exports").err.substr(0, 11); };
  folder_.write("exports/day0.csv", exported(0, 2));
  sh("gzip exports/day0.csv");
  EXPECT_EQ(read_by_cron(), "wm: read 2:");
  folder_.write("exports/day1.csv", exported(1, 2));
  EXPECT_EQ(read_by_cron(), "wm: read 2:");
  sh("cd exports && gzip day1.csv && mv day0.csv.gz first.csv.gz && zcat first.csv.gz | zstd > "
     "copy.zst");
  EXPECT_EQ(read_by_cron(), "wm: read 0:");
  folder_.write("exports/day2.csv", exported(2, 2));
  EXPECT_EQ(read_by_cron(), "wm: read 2:");

  folder_.write("exports/day1.csv", exported(1, 7) + "c1,13,10\n");
  sh("gzip -f exports/day1.csv");
  EXPECT_THAT(run_on("exports"), FailsWith(4, "wm backfill"));
  wm_ok("backfill --from 10 --to 20 --reason resent",
        {ledger_, folder_.path("exports/day1.csv.gz")});
  EXPECT_EQ(read_by_cron(), "wm: read 0:");
  folder_.write("exports/day3.csv", "id,event_time,amount\nc1,13,10\nd1,14,100\n");
  EXPECT_THAT(run_on("exports").err, HasSubstr("1 duplicate"));
  EXPECT_THAT(shown(), ElementsAre("seal [0,10) 3", "correction [10,20) 118"));
}

TEST_F(Resuming, RefusesARewrittenFileUnlessItWasRotated) {
  feed("event_time,amount\n1,1\n2,2\n");
  folder_.write("events", "event_time,amount\n3,4\n4,8\n5,16\n");
  EXPECT_THAT(run_on("events"), FailsWith(4, "backfill"));
  EXPECT_THAT(feed("", "--rotated --final").err, HasSubstr("taken as rotated"));
  EXPECT_THAT(shown(), ElementsAre("seal [0,10) 31"));
}

TEST_F(Resuming, CorrectsAMonthOldDistinctCountFromDisk) {
  job_ = "--size 1d --step 1h --lateness 0 --distinct p";
  feed(events_from("a:10,1 b:20,1 c:2600000,1"));
  feed(events_from("a:30,1 z:40,1"));
  EXPECT_EQ(json_at(ask("show --from 82800 --to 86400"), "values"),
            R"({"events":4,"amount":4,"distinct_p":3})");
}

TEST_F(Resuming, AppliesANewPolicyToWindowsThatSealAfterIt) {
  feed(events_from("3,1 12,1"), "--policy drop");
  feed(events_from("25,1 4,2 13,4"), "--reason finance");
  EXPECT_THAT(shown(), ElementsAre("seal [0,10) 1", "correction [10,20) 5"));
  EXPECT_THAT(shown("--view missed"), ElementsAre("missed [0,10) 2"));
  EXPECT_THAT(
      ask("status"),
      HasSubstr(
          R"("policy":"update","horizon":null,"idle_timeout":null,"max_future":300,"until":null,"reason":"finance")"));
}

TEST_F(Resuming, ReturnsFromATemporaryLateness) {
  job_ += " --replay";
  feed(events_from("3,1@3"));
  const std::string raised = "--lateness 100 --until 50 --reason outage";
  feed(events_from("45,1@45 4,2@46"), raised);
  EXPECT_THAT(shown(), ElementsAre());
  feed(events_from("5,4@60"), raised);
  feed(events_from("61,1@61"), raised);
  EXPECT_THAT(shown(), ElementsAre("correction [0,10) 7", "seal [40,50) 1"));
  EXPECT_EQ(json_at(ask("show --view sealed"), "published_at"), "50");
  EXPECT_EQ(Database(ledger_, Database::Open::existing).integer("SELECT count(*) FROM settings"),
            3);
}

TEST_F(Resuming, RefusesToReadEventsAnotherWayWithoutAReason) {
  feed(events_from("3,1 12,1"));
  for (const std::string flag :
       {"--event-time ts", "--ingest-time at", "--id key", "--time-unit ms", "--time-pattern %s",
        "--input-tz Asia/Seoul", "--decimal-mark comma"}) {
    EXPECT_THAT(run_on("events", flag), FailsWith(2, " to " + flag + "; give the same flags"));
  }
  EXPECT_THAT(run_on("events", "--amount total --reason renamed"), FailsWith(2, "another job"));
  feed("", "--event-time event_time --input-tz UTC");
}

TEST_F(Resuming, RecordsARenamedField) {
  const std::string change = "from no --event-time to --event-time ts";
  feed(events_from("3,1"));
  EXPECT_THAT(feed("{\"ts\":12,\"amount\":2}\n", "--event-time ts --reason renamed").err,
              HasSubstr(change));
  EXPECT_THAT(ask("status"), HasSubstr("renamed (" + change + ")"));
  EXPECT_THAT(shown(), ElementsAre("seal [0,10) 1"));
  feed("", "--event-time ts");
  EXPECT_THAT(run_on("events"), FailsWith(2, "from --event-time ts to no --event-time"));
}

TEST_F(Resuming, LetsAFlagBeMendedBeforeAnyEventHasCounted) {
  folder_.write("events", "ts,amount\n3,1\n");
  EXPECT_EQ(run_on("events", "--event-time tz").code, 4);
  EXPECT_THAT(feed("", "--event-time ts").err, HasSubstr("read 1:"));
}

TEST_F(Resuming, RefusesToReadOneSideOfAJoinAnotherWay) {
  const auto join = [&](const std::string& more) {
    return wm("join --on p --between=0,5 --lateness 0 " + more,
              {folder_.path("left"), folder_.path("right"), "--ledger", ledger_});
  };
  folder_.write("left", events_from("a:3,1"));
  folder_.write("right", events_from("a:4,2"));
  EXPECT_EQ(join("").code, 0);
  for (const std::string flag : {"--right-on q", "--right-amount n", "--left-event-time ts"})
    EXPECT_THAT(join(flag), FailsWith(2, " to " + flag + ";"));
}

}  // namespace
}  // namespace wmark::test
