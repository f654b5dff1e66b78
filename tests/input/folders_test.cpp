#include <absl/strings/str_join.h>

#include <algorithm>

#include "input/folder_order.hpp"
#include "input/reading.hpp"
#include "support/process.hpp"

namespace wmark::test {
namespace {

using Folders = Reading;

constexpr const char* kSideRun = "run --size 60 --lateness 0 --policy side --late-out ";

TEST_F(Folders, NamesAreSortedAsTheirEventsArrived) {
  for (const char* line :
       {"month=2 month=09 month=10", "2026-9-30 2026-10-1", "part-2.csv.gz part-10.csv",
        "app.log.10.gz app.log.2.gz app.log.1 app.log b.log.1 b.log", "app.log.2 app.log.1",
        "app.log.old app.log", "app.log-20260130.gz app.log-20260131 app.log",
        "app-2026-01-30.log app-2026-01-31.log app.log", "app.2.log app.1.log app.log",
        "syslog.2.gz syslog.1 syslog", "server.1.log server.2.log", "data.csv.1 data.csv.2",
        "01HN10Z.json 01HN9AZ.json", "0000000f 00000010 0000001a"}) {
    std::vector<std::string> names = words_of(line);
    std::ranges::reverse(names);
    sort_by_arrival(names);
    EXPECT_EQ(absl::StrJoin(names, " "), line);
  }
}

TEST_F(Folders, ARotatedLogInventsNoLateEvents) {
  folder_.write("in/app.log", "{\"event_time\":200}\n");
  folder_.write("in/old/app.log.1", "{\"event_time\":100}\n");
  folder_.write("in/old/app.log.2", "{\"event_time\":0}\n");
  for (const std::string& more : {std::string(), " --ledger " + folder_.path("job.db")})
    EXPECT_THAT(wm("run --size 60 --lateness 0" + more, {folder_.path("in")}).err,
                HasSubstr("3 on time"));
}

TEST_F(Folders, AFoldersNameIsAFieldThatARecordMayOverride) {
  folder_.write("in/day=1/city=S%C3%A3o%20Paulo/a.csv", "event_time,amount\n1,1\n");
  folder_.write("in/day=2/city=__HIVE_DEFAULT_PARTITION__/a.jsonl",
                R"({"event_time":1,"amount":2})"
                "\n"
                R"({"event_time":1,"amount":4,"day":9})");
  const std::string rows = wm_ok("run --size 60 --lateness 0 --by day,city", {folder_.path("in")});
  for (const char* group : {R"({"day":"1","city":"São Paulo"})", R"({"day":"2","city":null})",
                            R"({"day":"9","city":null})"})
    EXPECT_THAT(rows, HasSubstr(group));
  expect_clean("dt=1970-01-01 00%3A01%3A10/x=1/a.csv", "event_time,amount\n70,1.5\n5,2\n");
  EXPECT_THAT(read("dt=2026-01-31/a.csv", "sku,amount\nx,1\ny,2\n", "--event-time dt").out,
              HasSubstr(R"("1769817600":{"events":2,"amount":3})"));
}

TEST_F(Folders, EqualFilesInTwoPartitionsAreNoCopies) {
  for (const std::string shop : {"a", "b"})
    folder_.write("in/shop=" + shop + "/part.csv", "event_time,amount\n1,1\n2,2\n3,3\n4,4\n");
  const std::string run = "run --size 60 --lateness 0 --ledger " + folder_.path("job.db");
  EXPECT_THAT(wm(run + "2 --by shop", {folder_.path("in")}).err, HasSubstr("read 8"));
  EXPECT_THAT(wm(run + "2 --by shop", {folder_.path("in")}).err, HasSubstr("read 0"));
  // To a job that does not read the field, the second could as well be a spare copy.
  for (const char* rows : {"1,1\n2,2\n3,3\n4,4\n", "9,1\n"}) {
    for (const std::string shop : {"a", "b"})
      folder_.write("in/shop=" + shop + "/part.csv", std::string("event_time,amount\n") + rows);
    const std::string job = run + rows[0];
    EXPECT_THAT(wm(job, {folder_.path("in")}), FailsWith(4, "--rotated"));
    EXPECT_THAT(wm(job + " --rotated", {folder_.path("in")}).err,
                HasSubstr(rows[0] == '1' ? "read 4" : "read 1"));
    EXPECT_THAT(wm(job, {folder_.path("in")}).err, HasSubstr("read 0"));
  }
}

TEST_F(Folders, APartitionIsKnownHoweverItIsNamed) {
  folder_.write("in/_shop=a/part.csv", "event_time,amount\n1,1\n");
  for (const char* place : {"in", "in/_shop=a"}) {
    EXPECT_THAT(shell("wm run . --size 60 --lateness 0 --by _shop", folder_.path(place)).out,
                HasSubstr(R"({"_shop":"a"})"));
  }
  EXPECT_THAT(read("month=202601/a.csv", "amount\n1\n", "--event-time month"),
              FailsWith(4, "%Y%m"));
}

TEST_F(Folders, ACountedFileInAnotherFormatIsUnsure) {
  const std::string run = "run --size 60 --lateness 0 --ledger " + folder_.path("job.db");
  folder_.write("in/sales.csv", "event_time,amount\n70,1.5\n5,2\n");
  wm_ok(run, {folder_.path("in")});
  folder_.write("in/sales.jsonl", kLines);
  EXPECT_THAT(wm(run, {folder_.path("in")}), FailsWith(4, "in another format"));
  folder_.write("in/sales.jsonl", "{\"event_time\":99999,\"amount\":1}\n");
  EXPECT_THAT(wm(run, {folder_.path("in")}).err, HasSubstr("read 1"));
}

TEST_F(Folders, APartThatIsEmptyOrAllZerosIsRefused) {
  for (const size_t size : {0U, 4096U})
    EXPECT_THAT(read("part.parquet", std::string(size, '\0')),
                FailsWith(4, "does not begin as Parquet"));
}

TEST_F(Folders, ALateNumberKeepsItsValueWithoutTheRowThatSettledItsMark) {
  const std::string run =
      kSideRun + folder_.path("late.csv") + " --ledger " + folder_.path("job.db");
  const std::vector<std::pair<const char*, const char*>> steps{
      {"event_time,amount\n500,\"12,50\"\n1,1.234\n", "1234}"},
      {"event_time;amount\n2;0,5\n", "1234.5}"},
      {"event_time;amount\n501;1,5\n3;2,125\n", "1236.625}"},
      {"event_time,amount\n4,2.5\n", "1239.125}"}};
  for (size_t step = 0; step < steps.size(); ++step) {
    folder_.write("in/" + std::to_string(step) + ".csv", steps[step].first);
    wm_ok(run, {folder_.path("in")});
    EXPECT_THAT(wm_ok("windows --size 60", {folder_.path("late.csv")}),
                HasSubstr(steps[step].second));
  }
}

TEST_F(Folders, ATableWithALogIsRefused) {
  for (const auto& [mark, advice] : std::vector<std::pair<std::string, std::string>>{
           {"_delta_log/0.json", "polars.scan_delta("},
           {".hoodie/hoodie.properties", "HudiTableBuilder"},
           {"metadata/v10.metadata.json", "v10.metadata.json\")"}}) {
    TempFolder lake;
    lake.write("t/" + mark, "{}");
    if (mark.starts_with("metadata")) lake.write("t/metadata/v9.metadata.json", "{}");
    const std::string file = lake.write("t/data/day=1/a.csv", "event_time\n1\n");
    ASSERT_EQ(shell("mkdir .links; ln -s ../t/data .links/x", lake.path()).code, 0);
    for (const char* place : {"", "t", "t/data/day=1", ".links"})
      EXPECT_THAT(wm(kCloseLine, {lake.path(place)}), FailsWith(4, advice)) << place;
    EXPECT_EQ(wm(kCloseLine, {file}).code, 0);
  }
}

TEST_F(Folders, LateEventsOfAnyColumnOrderCanBeReadAgain) {
  folder_.write("in/shop=a/1.csv", "event_time,note,amount\n100,,1\n5,x,20\n");
  folder_.write("in/shop=b/2.csv",
                "Amount;Event Time;note\r\n1.000,5;6;\"a,\"\"b\n\"\r\n1.234;7;\r\n");
  folder_.write("in/shop=c/3.csv", "amount,event_time\n0.125,8\n");
  const std::string read_back = "run --size 60 --lateness 0 --by shop,note";
  for (const std::string name : {"late.csv", "late.jsonl"}) {
    wm_ok(kSideRun + folder_.path(name) + " --by shop", {folder_.path("in")});
    const std::string rows = wm_ok(read_back, {folder_.path(name)});
    for (const char* row :
         {R"("a","note":"x"},"revision":0,"values":{"events":1,"amount":20})",
          R"("b","note":"a,\"b\u000a"},"revision":0,"values":{"events":1,"amount":1000.5})",
          R"("b","note":null},"revision":0,"values":{"events":1,"amount":1234})",
          R"("c","note":null},"revision":0,"values":{"events":1,"amount":0.125})"})
      EXPECT_THAT(rows, HasSubstr(row)) << folder_.read(name);
  }
}

TEST_F(Folders, ALaterRunKeepsTheLateFilesColumns) {
  const std::string run =
      kSideRun + folder_.path("late.csv") + " --ledger " + folder_.path("job.db");
  folder_.write("in/1.csv", "event_time,qty,amount\n100,1,1\n5,2,20\n");
  wm_ok(run, {folder_.path("in")});
  folder_.write("in/2.csv", "event_time,amount,qty\n6,40,3\n");
  wm_ok(run, {folder_.path("in")});
  EXPECT_EQ(folder_.read("late.csv"), "event_time,qty,amount\n5,2,20\n6,3,40\n");

  folder_.write("in/3.csv", "event_time,amount,new\n7,80,x\n");
  EXPECT_THAT(wm(run, {folder_.path("in")}),
              FailsWith(4, R"(no column "new"; name a file that ends in .jsonl)"));
  wm_ok(run + " --late-out " + folder_.path("late.jsonl"), {folder_.path("in")});
  EXPECT_EQ(folder_.read("late.jsonl"), R"({"event_time":"7","amount":"80","new":"x"})"
                                        "\n");
}

}  // namespace
}  // namespace wmark::test
