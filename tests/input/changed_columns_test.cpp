#include <gmock/gmock.h>

#include "support/expect.hpp"
#include "support/files.hpp"
#include "support/wm.hpp"

namespace wmark::test {
namespace {

TEST(ChangedColumns, AHeaderThatChangesInAFileIsNeverSkipped) {
  TempFolder folder;
  const auto windows = [&](const std::string& header) {
    return wm("windows --size 60 --on-bad skip",
              {folder.write("a.csv", "event_time,amount,tax\n1,1,0\n" + header + "\n2,2,0\n")});
  };
  for (const char* header :
       {"event_time,tax,amount", "amount,event_time,tax", "ts,tax,amount", "event_time,tax",
        "event_time,2026,tax,amount", R"("event_time";"amount";"tax")"}) {
    EXPECT_THAT(windows(header), FailsWith(4, "a.csv:3: the header changes")) << header;
  }
  for (const char* row : {R"("Event_Time", amount ,tax)", "Total,3,amount", "the end"})
    EXPECT_THAT(windows(row).out, testing::HasSubstr(R"("events":2,"amount":3)")) << row;
}

TEST(ChangedColumns, OnlySomeFilesHavingTheAmountIsRefused) {
  TempFolder folder;
  const std::string with = folder.write("with.csv", "event_time,amount\n1,5\n");
  const std::string without = folder.write("without.csv", "event_time,total\n2,5\n");
  EXPECT_THAT(wm("windows --size 60", {with, without}),
              FailsWith(4, R"(without.csv: no field "amount")"));
  EXPECT_THAT(wm("windows --size 60", {without, with}), FailsWith(4, "without.csv has no field"));
  EXPECT_THAT(wm_ok("windows --size 60 --amount amount --optional amount", {with, without}),
              testing::HasSubstr(R"("events":2,"amount":5)"));

  const std::string run = "run --size 60 --lateness 0 --ledger " + folder.path("job.db");
  wm_ok(run, {with});
  EXPECT_THAT(wm(run, {without}), FailsWith(4, "--optional amount"));
  EXPECT_THAT(wm(run + " --optional amount", {without}).err, testing::HasSubstr("read 1"));

  const std::string other = "run --size 60 --lateness 0 --ledger " + folder.path("other.db");
  wm_ok(other, {without});
  EXPECT_THAT(wm(other, {with}), FailsWith(4, "earlier runs has no field"));
}

}  // namespace
}  // namespace wmark::test
