// Kinds of fault that other engines have shipped. Those that need a restart are with the ledger.
#include <gmock/gmock.h>

#include "engine/watermark_tracker.hpp"
#include "support/expect.hpp"
#include "support/files.hpp"
#include "support/rows.hpp"
#include "support/wm.hpp"

namespace wmark::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class KnownFault : public testing::Test {
 protected:
  std::vector<std::string> run(const std::string& flags, const std::string& events) {
    return briefly(wm_ok(
        "run --lateness 0 " + flags,
        {folder_.write("a.jsonl", events_from(events)), "--summary", folder_.path("summary")}));
  }
  std::string summary(const char* name) { return json_at(folder_.read("summary"), name); }

  // When the first window was sealed, on the replay clock.
  std::string first_sealed_at(const std::string& flags, const std::string& events) {
    run(flags + " --final --ledger " + folder_.path("job.db"), events);
    return json_at(wm_ok("show --view sealed", {folder_.path("job.db")}), "published_at");
  }

  std::vector<std::string> join(const std::string& flags, const std::string& left,
                                const std::string& right) {
    std::vector<std::string> rows = split_lines(
        wm_ok("join --on p --between 0,5 --lateness 0 --summary " + folder_.path("summary") + flags,
              {folder_.write("left.jsonl", events_from(left)),
               folder_.write("right.jsonl", events_from(right))}));
    for (std::string& row : rows) {
      row = json_at(row, "kind") + json_at(row, "p") + json_at(row, "left.event_time") + " " +
            json_at(row, "right.event_time");
      std::ranges::replace(row, '"', ' ');
    }
    return rows;
  }

  TempFolder folder_;
};

TEST_F(KnownFault, APartitionThatNeverSpokeHoldsOnlyUntilIdle) {
  const std::string flags =
      "--size 10 --replay --partition-by p --partitions a,b --idle-timeout 30";
  const std::string events = "a:3,5@3 a:12,1@20 a:13,1@32 a:14,1@33";
  EXPECT_THAT(run(flags, events), ElementsAre("seal [0,10) 5", "seal [10,20) 3"));
  EXPECT_EQ(first_sealed_at(flags, events), "33");
}

TEST_F(KnownFault, TheLastWindowOfAQuietStreamSeals) {
  const std::string flags = "--size 10 --replay --idle-timeout 30";
  EXPECT_THAT(run(flags, "3,5@3 7,2@7 8,4@60"),
              ElementsAre("seal [0,10) 7", "correction [0,10) 11"));
  EXPECT_EQ(first_sealed_at(flags, "3,5@3 7,2@7 8,4@60"), "40");
}

TEST_F(KnownFault, ALullSealsNothingEarly) {
  EXPECT_THAT(run("--size 10 --replay --idle-timeout 30", "3,5@3 7,2@7 8,4@39"),
              ElementsAre("seal [0,10) 11"));
}

TEST_F(KnownFault, OneInputEndingDoesNotSealTheOthersWindows) {
  const std::string other = folder_.write("b.jsonl", events_from("14,2@14 16,3@30 21,1@31"));
  EXPECT_THAT(run("--size 10 --replay --idle-timeout 30 --partition-by @file " + other, "5,1@5"),
              ElementsAre("seal [0,10) 1", "seal [10,20) 5", "seal [20,30) 1"));
  EXPECT_EQ(summary("late"), "0");
}

TEST_F(KnownFault, AClockThatStepsBackLeavesTheWatermark) {
  WatermarkTracker tracker({.idle_timeout = 30 * kSecond});
  tracker.start_clock(0);
  tracker.hear(Key("a"), 7 * kSecond);
  tracker.pass_time(60 * kSecond);
  EXPECT_EQ(tracker.watermark().time, 37 * kSecond);
  tracker.pass_time(40 * kSecond);
  EXPECT_EQ(tracker.watermark().time, 37 * kSecond);
  EXPECT_THAT(
      run("--size 10 --replay --idle-timeout 30 --keep-order", "7,1@7 50,1@60 8,2@40 51,1@61"),
      ElementsAre("seal [0,10) 1", "correction [0,10) 3", "seal [50,60) 2"));
}

TEST_F(KnownFault, OneTimestampFromTheFutureMakesNothingLate) {
  EXPECT_THAT(run("--size 10 --replay", "3,5@3 90000,9@4 6,2@6 12,1@12"),
              ElementsAre("seal [0,10) 7", "seal [10,20) 1", "seal [90000,90010) 9"));
  EXPECT_EQ(summary("future") + " " + summary("late"), "1 0");
}

TEST_F(KnownFault, DropsThatCancelOutAreSeen) {
  EXPECT_THAT(
      run("--size 10 --policy side --late-out " + folder_.path("late"), "3,5 12,1 4,100 5,-100"),
      ElementsAre("seal [0,10) 5", "seal [10,20) 1"));
  EXPECT_THAT(summary("missed"),
              HasSubstr(R"({"window_start": 0, "window_end": 10, "events": 2, "amount": 0})"));
  EXPECT_EQ(folder_.read("late"), events_from("4,100 5,-100"));
}

TEST_F(KnownFault, APartlyMissedHopIsCounted) {
  EXPECT_THAT(run("--size 10 --slide 5 --policy drop", "3,1 12,1 7,4"),
              ElementsAre("seal [-5,5) 1", "seal [0,10) 1", "seal [5,15) 5", "seal [10,20) 1"));
  EXPECT_EQ(summary("late") + " " + summary("dropped") + " " + summary("missed.amount"), "1 0 4");
}

TEST_F(KnownFault, BatchBoundariesDoNotMatter) {
  for (int bytes = 1; bytes < 130; bytes += 7) {
    EXPECT_THAT(run("--size 10 --block-bytes " + std::to_string(bytes), "7,1 7,2 6,4 10,8"),
                ElementsAre("seal [0,10) 7", "seal [10,20) 8"));
  }
}

TEST_F(KnownFault, DaysAreLocalDays) {
  const std::string events = "1774821599,1 1774821600,2";
  EXPECT_THAT(run("--size 1d --tz Europe/Berlin", events),
              ElementsAre("seal [1774738800,1774821600) 1", "seal [1774821600,1774908000) 2"));
  // The day has 23 hours, so its last window of five hours has three.
  EXPECT_EQ(run("--size 5h --tz Europe/Berlin", events)[0], "seal [1774810800,1774821600) 1");
  EXPECT_EQ(run("--size 1d --step 1h --tz Europe/Berlin", "1774738800,1").size(), 23);
  EXPECT_EQ(run("--size 1d --step 1h --tz Europe/Berlin", "1792879200,1").size(), 25);
  EXPECT_THAT(run("--size 2d --slide 1d --tz Europe/Berlin", "1774821599,1"),
              ElementsAre("seal [1774652400,1774821600) 1", "seal [1774738800,1774908000) 1"));
  EXPECT_EQ(run("--size 1d --offset 6h --tz Europe/Berlin", "1774738800,1")[0],
            "seal [1774674000,1774756800) 1");
}

TEST_F(KnownFault, TimesBefore1970StayInTheirWindows) {
  EXPECT_THAT(run("--size 10", "-25,1 -10,2 -1,4 0,8"),
              ElementsAre("seal [-30,-20) 1", "seal [-10,0) 6", "seal [0,10) 8"));
}

TEST_F(KnownFault, AnOverflowNamesItsPlace) {
  std::string events;
  for (int line = 1; line <= 60; ++line) events += line == 20 || line == 41 ? "1,1e26 " : "1,1 ";
  const std::string path = folder_.write("a.jsonl", events_from(events));
  for (const char* command :
       {"run --size 10", "run --gap 10", "run --size 10 --block-bytes 50", "close --size 10"}) {
    EXPECT_THAT(wm(command, {"--lateness", "0", path}), FailsWith(4, "a.jsonl:41: a sum overflows"))
        << command;
  }
  // No one event is to blame where the parts of a window are added up.
  EXPECT_THAT(wm("run --size 10 --step 5 --lateness 0",
                 {folder_.write("a.jsonl", events_from("1,1e26 6,1e26"))})
                  .err,
              HasSubstr("to 1970-01-01T00:00:10Z: a sum overflows"));
}

TEST_F(KnownFault, PartitionsCountTowardsMemory) {
  std::string events;
  for (int partition = 0; partition < 3000; ++partition)
    events += std::to_string(partition) + ":1,1 ";
  const std::string path = folder_.write("a.jsonl", events_from(events));
  for (const char* command : {"run", "late"}) {
    EXPECT_THAT(
        wm(command, words_of(path + " --size 10 --lateness 0 --partition-by p --memory 100KiB")),
        FailsWith(1, "partitions; give --partition-by"));
  }
}

TEST_F(KnownFault, SessionsNeverOverlap) {
  const std::string events = "A:100,1 B:112,1 A:107,2 B:140,1";
  EXPECT_THAT(run("--gap 10 --by p", events),
              ElementsAre("seal [100,110) 1", "withdraw [100,110) 0", "correction [100,117) 3",
                          "seal [112,122) 1", "seal [140,150) 1"));
  EXPECT_THAT(run("--gap 10 --by p --policy drop", events),
              ElementsAre("seal [100,110) 1", "seal [112,122) 1", "seal [140,150) 1"));
  EXPECT_EQ(summary("dropped_amount"), "2");
}

TEST_F(KnownFault, ALateEventBridgesTwoSealedSessions) {
  EXPECT_THAT(run("--gap 10 --by p", "A:0,1 A:16,2 B:40,1 A:8,4"),
              ElementsAre("seal [0,10) 1", "seal [16,26) 2", "withdraw [0,10) 0",
                          "withdraw [16,26) 0", "correction [0,26) 7", "seal [40,50) 1"));
}

TEST_F(KnownFault, AJoinDoesNotDiscardLateRowsUnseen) {
  EXPECT_THAT(join("", "k:10,1@1 x:30,1@2", "y:30,1@3 k:12,1@4"),
              ElementsAre(" correction  k 10 12"));
  EXPECT_THAT(join(" --policy drop", "k:10,1@1 x:30,1@2", "y:30,1@3 k:12,1@4"), ElementsAre());
  EXPECT_EQ(summary("dropped"), "1");
}

TEST_F(KnownFault, AnOuterJoinKeepsTheMatchOrTheLoneRow) {
  EXPECT_THAT(join(" --outer", "k:10,1 j:15,1 x:30,1", "k:14,1 x:30,1"),
              ElementsAre(" seal  k 10 14", " seal  x 30 30", " seal  j 15 "));
  EXPECT_THAT(
      join(" --outer", "k:10,1@1 x:30,1@2", "x:30,1@3 k:12,1@4"),
      ElementsAre(" seal  x 30 30", " seal  k 10 ", " withdraw  k 10 ", " correction  k 10 12"));
}

TEST_F(KnownFault, NullsThatAreSpeltOrEmptyIdentifyNothing) {
  const std::string csv = folder_.write(
      "a.csv", "event_time,id,k,amount\n1,NULL,a,1\n2,NULL,a,2\n3,NA,a,4\n4,NA,a,8\n");
  for (const char* id : {"id", "k,id"}) {
    EXPECT_THAT(briefly(wm_ok("run --size 10 --lateness 0 --dedupe", {id, csv})),
                ElementsAre("seal [0,10) 7"));
  }
  const auto pairs = [&](const std::string& on, const std::string& path) {
    return split_lines(wm_ok("join --between 0,0 --lateness 0 --on " + on, {path, path})).size();
  };
  const std::string json = folder_.write("a.jsonl", R"({"event_time":1,"id":"","k":"a"}
{"event_time":2,"id":"NULL","k":"a"}
)");
  for (const char* on : {"id", "id,k"}) {
    EXPECT_EQ(pairs(on, csv), 2);
    EXPECT_EQ(pairs(on, json), 1);
  }
}

}  // namespace
}  // namespace wmark::test
