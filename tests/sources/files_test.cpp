#include <fcntl.h>
#include <fmt/format.h>

#include "input/sources/file_names.hpp"
#include "ledger/job_folder.hpp"
#include "support/random.hpp"

// Jobs that are run again and again, as cron would, on real files.
namespace wmark::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

// One event a second, each of amount 1.
std::string numbered(int first, int last, const std::string& id = "e") {
  std::string text;
  for (int time = first; time <= last; ++time)
    text += fmt::format("{{\"id\":\"{0}{1}\",\"event_time\":{1},\"amount\":1}}\n", id, time);
  return text;
}

class Rerun : public JobFolder {
 protected:
  // Runs the job on the folder `in`, and returns how many records that run read.
  int read_now(const std::string& more = "", const std::string& source = "in") {
    const std::string summary = folder_.path("summary");
    const Outcome outcome = run_on(source, more + " --summary " + summary);
    EXPECT_EQ(outcome.code, 0) << outcome;
    return outcome.code != 0 ? -1 : std::stoi(json_at(folder_.read("summary"), "read"));
  }

  int64_t total() {
    int64_t amount = 0;
    for (const std::string& row : split_lines(ask("show")))
      amount += std::stoll(json_at(json_at(row, "values"), "amount"));
    return amount;
  }

  std::string listed(const std::string& name) {
    std::string lines;
    for (const std::string& line : split_lines(ask("sources")))
      lines += json_at(line, "source").ends_with(name + "\"") ? line : "";
    return lines;
  }

  Outcome backfill(const std::string& name, const std::string& range) {
    return wm("backfill --reason fix " + range, {ledger_, folder_.path(name)});
  }
};

TEST(FileNames, AreRelatedOnlyAsCopiesMakeThem) {
  for (const char* copy :
       {"app.log.1", "app.log.12.gz", "app.log-20260131", "app.log.2026-01-31.zst", "app.1.log",
        "app.log.part", "app.log~", "app (2).log", "old/app.log.1", "app-20260131.log",
        "app.log.1.old", "app.log-2026-W05"}) {
    EXPECT_TRUE(are_related_names("/l/app.log", "/l/" + std::string(copy))) << copy;
  }
  EXPECT_FALSE(are_related_names("/l/shop-1.csv", "/l/shop-2.csv"));
  EXPECT_FALSE(are_related_names("/l/part-00001", "/l/part-00002"));
  EXPECT_FALSE(are_related_names("/l/host-1.log", "/l/host-2.log"));
  EXPECT_FALSE(are_related_names("/l/north/sales.csv", "/l/south/sales.csv"));
}

TEST_F(Rerun, TellsABannerFromACopy) {
  for (const char* host : {"a", "b"})
    folder_.write(fmt::format("in/{}.log", host), numbered(0, 1) + numbered(2, 9, host));
  sh("cp in/a.log in/c.log");
  EXPECT_THAT(run_on("in").err, AllOf(HasSubstr("read 20:"), HasSubstr("1 copied file")));
  EXPECT_THAT(listed("c.log"), AllOf(HasSubstr(R"("state":"copy")"), HasSubstr("a.log")));
  EXPECT_THAT(listed("b.log"), HasSubstr(R"("state":"read","position":380,"records":10)"));
}

TEST_F(Rerun, CountsEqualFilesOfDifferentGroups) {
  job_ += " --by @file";
  for (const char* name : {"north.jsonl", "south.jsonl", "south.jsonl.1"})
    folder_.write(std::string("in/") + name, numbered(1, 20));
  EXPECT_EQ(read_now(), 40);
  sh("mv in/north.jsonl in/east.jsonl");
  EXPECT_EQ(read_now(), 0);
}

TEST_F(Rerun, DoubtsEveryKindOfCorrectedExport) {
  folder_.write("in/a.jsonl", numbered(1, 600));
  ASSERT_EQ(read_now(), 600);
  for (const std::string change :
       {"sed 1d", "sed 300d", "sed '600s/:1}/:2}/'", "sed '1,400s/:1}/:2}/'", "tac", "tail -n 5",
        "sed 's/$/\\r/'", "sed -n 200,400p", "sed -n 301,305p", "sed -n 2~3p",
        "sed -n 100,300p | shuf --random-source=in/a.jsonl"}) {
    sh("<in/a.jsonl " + change + " > in/b.jsonl");
    EXPECT_THAT(run_on("in"), FailsWith(4, "wm backfill")) << change;
    EXPECT_THAT(listed("b.jsonl"), HasSubstr("held back")) << change;
  }
  sh("rm in/b.jsonl");
  EXPECT_EQ(read_now(), 0);
  EXPECT_EQ(listed("b.jsonl"), "");
}

TEST_F(Rerun, DoubtsAnExportWhoseEveryLineHasChanged) {
  folder_.write("in/a.jsonl", numbered(1, 50));
  ASSERT_EQ(read_now(), 50);
  sh("sed 's/:1}/:2}/' in/a.jsonl > 'in/a (1).jsonl'");
  EXPECT_THAT(run_on("in"), FailsWith(4, "--pass-over '" + folder_.path("in/a (1).jsonl") + "'"));
  sh("rm in/a\\ * && sed -i.bak 's/:1}/:2}/' in/a.jsonl");
  EXPECT_THAT(run_on("in"), FailsWith(4, "same event times"));
}

TEST_F(Rerun, LeavesOverlapsToDedupe) {
  job_ += " --dedupe id";
  folder_.write("in/a.jsonl", numbered(1, 60));
  folder_.write("in/b.jsonl", numbered(30, 90));
  EXPECT_EQ(read_now(), 121);
  folder_.write("in/b.jsonl", numbered(60, 100));
  EXPECT_EQ(read_now("--final"), 41);
  EXPECT_EQ(total(), 100);
}

TEST_F(Rerun, DoesNotDoubtFilesOfFewDistinctLines) {
  Random random(1);
  for (int shop = 0; shop < 20; ++shop) {
    std::string text = fmt::format("event_time,amount\n1,{}\n", 1000 + shop);
    for (int row = 1; row < 500; ++row) text += fmt::format("1,{}\n", random.below(20));
    folder_.write(fmt::format("in/{}.csv", shop), text);
  }
  EXPECT_EQ(read_now(), 10'000);
}

TEST_F(Rerun, WaitsForAFileThatIsBeingWrittenAnew) {
  folder_.write("in/a.jsonl", numbered(1, 100));
  ASSERT_EQ(read_now(), 100);
  folder_.write("in/a.jsonl", numbered(1, 50));
  EXPECT_EQ(read_now(), 0);
  EXPECT_THAT(listed("a.jsonl"), HasSubstr("waiting"));
  folder_.write("in/a.jsonl", numbered(1, 110));
  EXPECT_EQ(read_now(), 10);
}

TEST_F(Rerun, PassesOverWhatAFileHoldsNowAndReadsWhatItGains) {
  const std::string path = folder_.write("in/a.jsonl", numbered(1, 100));
  ASSERT_EQ(read_now(), 100);
  sh("sed -i 5d in/a.jsonl");
  EXPECT_THAT(run_on("in"), FailsWith(4, "--pass-over " + path));
  EXPECT_EQ(read_now("--pass-over " + path), 0);
  append_file(path, numbered(101, 103));
  EXPECT_EQ(read_now(), 3);
}

TEST_F(Rerun, FindsWhatWasRotatedOutOfANamedLog) {
  folder_.write("app.log.1", numbered(-9, 0));
  sh("touch -d yesterday app.log.1");
  folder_.write("app.log", numbered(1, 10));
  ASSERT_EQ(read_now("", "app.log"), 10);
  append_file(folder_.path("app.log"), numbered(11, 15));
  sh("mv app.log.1 app.log.2 && cp app.log app.log.1 && gzip app.log.1");
  folder_.write("app.log", std::string(100, '\0') + numbered(16, 17));
  EXPECT_EQ(read_now("", "app.log"), 7);
  EXPECT_THAT(listed("app.log.2"), HasSubstr("before the job began"));
}

TEST_F(Rerun, FindsTheFirstRotationOfALogThatWasEmpty) {
  job_ += " --by @file";
  const std::string log = folder_.write("app.log", "");
  ASSERT_EQ(read_now("", "app.log"), 0);
  append_file(log, numbered(1, 10));
  sh("touch -d '+1 second' app.log && mv app.log app-20260131.log");
  folder_.write("app.log", numbered(11, 15));
  EXPECT_EQ(read_now("", "app.log"), 15);
  append_file(log, numbered(16, 17));
  sh("mv app.log app.log.done");
  folder_.write("app.log", numbered(18, 20));
  EXPECT_EQ(read_now("", "app.log"), 5);
}

TEST_F(Rerun, ANumberedLogStillHoldsTheWatermark) {
  job_ += " --partition-by @file";
  folder_.write("in/worker.1.log", numbered(1, 3, "a"));
  folder_.write("in/worker.2.log", numbered(1, 35));
  ASSERT_EQ(read_now(), 38);
  EXPECT_EQ(json_at(ask("status"), "watermark"), "3");
}

TEST_F(Rerun, ReadsALastLineOnceItsFileIsStill) {
  const std::string path = folder_.write("in/a.csv", "event_time,amount\n1,1\n2,12");
  EXPECT_EQ(read_now(), 1);
  sh("touch -d yesterday in/a.csv");
  {
    const Descriptor writer(::open(path.c_str(), O_WRONLY | O_CLOEXEC), "open");
    EXPECT_EQ(read_now(), 0);
  }
  EXPECT_EQ(read_now(), 1);
  append_file(path, "34\n");
  EXPECT_THAT(run_on("in"), FailsWith(4, "has grown since"));
  EXPECT_THAT(run_on("in", "--rotated"), FailsWith(4, "has grown since"));
  EXPECT_EQ(read_now("--seal-through 10 --pass-over " + path), 0);
}

TEST_F(Rerun, MendsALastLineThatGrewByABackfill) {
  const std::string path = folder_.write("in/a.csv", "event_time,amount\n1,1\n25,2\n2,12");
  sh("touch -d yesterday in/a.csv");
  ASSERT_EQ(read_now(), 3);
  append_file(path, "34\n26,4\n");
  ASSERT_EQ(backfill("in", "--from 0 --to 10").code, 0);
  EXPECT_EQ(read_now("--final"), 1);
  EXPECT_EQ(total(), 1241);
}

TEST_F(Rerun, RefusesAQuoteThatIsNeverClosed) {
  std::string text = "event_time,amount,note\n1,1,ok\n2,1,\"cut off\n";
  for (int time = 3; time < 200; ++time) text += fmt::format("{},1,ok\n", time);
  folder_.write("in/a.csv", text);
  EXPECT_THAT(run_on("in"), FailsWith(4, "a.csv:3: a quote"));
  sh("sed -i 's/cut off/&\"/' in/a.csv");
  EXPECT_EQ(read_now(), 198);
}

TEST_F(Rerun, PassesOverPartialDownloads) {
  folder_.write("in/a.csv.part", "event_time,amount\n1,1\n2,2");
  EXPECT_EQ(read_now("--final"), 0);
  EXPECT_THAT(listed("a.csv.part"), HasSubstr("passed over"));
  EXPECT_EQ(json_at(wm_ok("skew", {folder_.path("in")}), "events"), "0");
}

TEST_F(Rerun, DoesNotWaitForAPartitionWhoseFileIsGone) {
  job_ += " --partition-by @file";
  folder_.write("in/a.jsonl", numbered(1, 3, "a"));
  folder_.write("in/b.jsonl", numbered(1, 35));
  sh("cp in/b.jsonl in/c.jsonl");
  ASSERT_EQ(read_now(), 38);
  EXPECT_EQ(json_at(ask("status"), "watermark"), "3");
  sh("rm in/a.jsonl");
  EXPECT_EQ(read_now(), 0);
  EXPECT_EQ(json_at(ask("status"), "watermark"), "35");
}

// A version has the old events in any order, with some changed, dropped or added in the range, and
// new ones anywhere after them. Whatever `run` then does, no event may be lost or doubled.
TEST_F(Rerun, CountsEachEventOfABackfilledFileOnce) {
  for (int seed = 0; seed < scaled(60); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    sh("rm -rf in job.db*");
    job_ = std::string("--size 10 --lateness 0") + random.pick({"", " --dedupe id"});
    folder_.write("in/a.jsonl", numbered(0, 99));
    ASSERT_EQ(read_now(), 100);
    const bool is_version = !random.one_in(3);
    std::vector<std::string> lines;
    for (int time = 0; time < 100; ++time) {
      const bool is_in_range = time >= 30 && time < 50;
      if (is_in_range && random.one_in(4)) lines.push_back(numbered(time, time, "fix"));
      if (is_in_range ? is_version && !random.one_in(4) : is_version)
        lines.push_back(numbered(time, time));
    }
    lines.push_back(numbered(31, 31, "one") + numbered(41, 41, "one"));
    for (size_t left = random.one_in(2) ? lines.size() : 0; left > 1; --left)
      std::swap(lines[left - 1], lines[random.below(left)]);
    std::string text = fmt::format("{}", fmt::join(lines, ""));
    for (int count = 0; count < 10; ++count) {
      const auto time = static_cast<int>(random.between(0, 130));
      text += numbered(time, time, fmt::format("new{}-", count));
    }
    const std::string name = is_version && random.one_in(2) ? "in/a.jsonl" : "in/b.jsonl";
    folder_.write(name, text);
    ASSERT_EQ(backfill(name, "--from 30 --to 50").code, 0);
    read_now("--final");
    EXPECT_EQ(total(), std::ranges::count(text, '\n') + (is_version ? 0 : 80));
    EXPECT_EQ(read_now(), 0);
    EXPECT_EQ(ask("show --view missed"), "");
  }
}

TEST_F(Rerun, DoubtsAVersionThatDiffersOutsideItsBackfill) {
  folder_.write("in/a.jsonl", numbered(0, 99));
  ASSERT_EQ(read_now(), 100);
  sh("sed -i '15d; 76s/:1}/:2}/' in/a.jsonl");
  EXPECT_THAT(backfill("in", "--from 10 --to 20").err, HasSubstr("from 1970-01-01T00:01:15Z"));
  EXPECT_THAT(run_on("in"), FailsWith(4, "to 1970-01-01T00:01:16Z also differ"));
  ASSERT_EQ(backfill("in", "--from 70 --to 80").code, 0);
  EXPECT_EQ(read_now("--final"), 0);
  EXPECT_EQ(total(), 100);
}

TEST_F(Rerun, KnowsARetryOfAnEventThatOnlyABackfillCounted) {
  job_ += " --dedupe id";
  folder_.write("in/a.jsonl", numbered(0, 29));
  ASSERT_EQ(read_now(), 30);
  folder_.write("in/b.jsonl", numbered(5, 5, "x") + R"({"id":"x5","event_time":28,"amount":1})"
                                                    "\n");
  ASSERT_EQ(backfill("in", "--from 0 --to 10").code, 0);
  read_now("--final");
  EXPECT_EQ(total(), 31);
}

TEST_F(Rerun, AsksBeforeABackfillLeavesACountedFileOut) {
  folder_.write("in/a.jsonl", numbered(0, 29, "a"));
  folder_.write("in/b.jsonl", numbered(0, 29, "b"));
  ASSERT_EQ(read_now(), 60);
  sh("cp in/a.jsonl before && sed -i 5d in/a.jsonl");
  EXPECT_THAT(backfill("in/a.jsonl", "--from 0 --to 10"), FailsWith(2, "b.jsonl also gave events"));
  ASSERT_EQ(backfill("in", "--from 0 --to 10").code, 0);
  EXPECT_EQ(read_now("--final"), 0);
  EXPECT_EQ(total(), 59);
  sh("cp before in/a.jsonl");
  EXPECT_THAT(run_on("in"), FailsWith(4, "a.jsonl has changed"));
}

TEST_F(Rerun, DoesNotBackfillFromTwoVersionsAtOnce) {
  folder_.write("in/a.jsonl", numbered(0, 29));
  ASSERT_EQ(read_now(), 30);
  sh("sed 5d in/a.jsonl > in/b.jsonl");
  EXPECT_THAT(backfill("in", "--from 0 --to 10"), FailsWith(4, "give only the one"));
}

// The released program read events 1 to 100 as app.log, 101 to 150 after that was renamed to
// app.log.1, and 151 to 170 from the next app.log.
TEST_F(Rerun, GoesOnFromALedgerOfFormat1) {
  sh("zcat " + source_path("tests/sources/format-1.db.gz") + " > job.db");
  folder_.write("in/app.log", numbered(151, 180));
  folder_.write("in/app.log.1", numbered(1, 150));
  folder_.write("in/spare", numbered(1, 120));
  EXPECT_THAT(listed("app.log.1"), HasSubstr(R"("records":null)"));
  sh("sed 1d in/app.log.1 > in/a-fix");
  EXPECT_THAT(run_on("in"), FailsWith(4, "shares many records"));
  sh("rm in/a-fix");
  EXPECT_EQ(read_now("--final"), 10);
  EXPECT_THAT(listed("app.log.1"), HasSubstr(R"("records":150)"));
  EXPECT_EQ(total(), 180);
}

}  // namespace
}  // namespace wmark::test
