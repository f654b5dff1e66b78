#include "live/live_job.hpp"

namespace wmark::test {
namespace {

class Follow : public LiveJob {
 protected:
  void append(const std::string& name, const std::string& text) {
    append_file(folder.path(name), text);
  }
  void must(const std::string& command) { ASSERT_EQ(sh(command).code, 0) << command; }
};

TEST_F(Follow, AQuietPipeSealsItsLastWindow) {
  start("- --idle-timeout 200ms");
  job->write(R"({"event_time":9.9,"amount":5})"
             "\n");
  EXPECT_TRUE(prints(seal_of(0, 1, 5)));
}

TEST_F(Follow, AQuietFileSealsItsLastWindow) {
  folder.write("a.jsonl", R"({"event_time":9.9,"amount":5})"
                          "\n");
  start("a.jsonl --follow --idle-timeout 200ms");
  EXPECT_TRUE(prints(seal_of(0, 1, 5)));
  EXPECT_EQ(stop().code, 0);
}

TEST_F(Follow, ARenamedFileIsReadOnBesideItsSuccessor) {
  folder.write("a.jsonl", event(-1, 0) + event(1, 1));
  start("a.jsonl --follow");
  ASSERT_TRUE(prints(seal_of(-10, 1, 0)));
  must("mv a.jsonl a.jsonl.1");
  append("a.jsonl.1", event(2, 2));
  folder.write("a.jsonl", event(3, 4) + event(10, 0));
  ASSERT_TRUE(prints(seal_of(0, 3, 7)));
  append("a.jsonl.1", event(20, 0));
  EXPECT_TRUE(prints(seal_of(10, 1, 0)));
}

TEST_F(Follow, AFileThatRegrewPastItsPositionIsRotatedOrRefused) {
  folder.write("a.csv", "event_time,amount\n1,1\n2,2\n");
  ASSERT_EQ(run("a.csv --ledger job.db").code, 0);
  folder.write("a.csv", "event_time,amount\n3,4\n4,8\n5,16\n");
  const Outcome refusal = run("a.csv --ledger job.db");
  EXPECT_EQ(refusal.code, 4);
  EXPECT_THAT(refusal.err, HasSubstr("backfill"));

  start("a.csv --ledger job.db --follow -o -");
  append("a.csv", "10,0\n");
  EXPECT_TRUE(prints(seal_of(0, 5, 31)));
  EXPECT_THAT(job->err(), HasSubstr("rotated"));
}

TEST_F(Follow, HalfALineWaitsForItsEnd) {
  folder.write("a.csv", "event_time,amount\n-1,0\n1,1\n2,2");
  start("a.csv --follow");
  ASSERT_TRUE(prints(seal_of(-10, 1, 0)));
  append("a.csv", "0\n10,0\n");
  EXPECT_TRUE(prints(seal_of(0, 2, 21)));
}

TEST_F(Follow, AnEmptyFolderIsWatchedForFiles) {
  must("mkdir logs");
  start("logs --follow --ledger job.db -o -");
  ASSERT_TRUE(status_has("running"));
  folder.write("logs/day/a.jsonl", "");
  append("logs/day/a.jsonl", event(1, 1) + event(10, 0));
  EXPECT_TRUE(prints(seal_of(0, 1, 1)));
}

TEST_F(Follow, RotatedAndCompressedCopiesCountOnce) {
  folder.write("logs/a.log", event(1, 1));
  start("logs --follow --ledger job.db -o -");
  ASSERT_TRUE(status_has(R"("read":1,)"));
  must("mv logs/a.log logs/a.log.1");
  append("logs/a.log.1", event(2, 2));
  folder.write("logs/a.log", event(3, 4));
  must("gzip logs/a.log.1");
  ASSERT_TRUE(status_has(R"("read":3,)"));

  // Copy and truncate, with a line that only the copy has by the time the job looks.
  job->signal(SIGSTOP);
  append("logs/a.log", event(4, 8));
  must("mv logs/a.log.1.gz logs/a.log.2.gz && cp logs/a.log logs/a.log.1 && : > logs/a.log");
  job->signal(SIGCONT);
  append("logs/a.log", event(5, 16));
  ASSERT_TRUE(status_has(R"("read":5,)"));
  EXPECT_EQ(stop().code, 0);

  start("logs --follow --ledger job.db -o -");
  append("logs/a.log", event(10, 0));
  EXPECT_TRUE(prints(seal_of(0, 5, 31)));
  EXPECT_THAT(stop().err, HasSubstr("read 1:"));
}

TEST_F(Follow, ACopyWaitsWhileItsOriginalIsRead) {
  folder.write("logs/a.bak", event(1, 1));
  folder.write("logs/a.log", event(1, 1) + event(2, 2));
  start("logs --follow");
  ASSERT_TRUE(says("a.bak begins like"));
  append("logs/a.log", event(10, 0));
  EXPECT_TRUE(prints(seal_of(0, 2, 3)));
}

TEST_F(Follow, AnArchiveWaitsUntilItIsWhole) {
  folder.write("new", event(1, 1) + event(10, 0));
  must("gzip new && mkdir logs && head -c 30 new.gz > logs/new.gz");
  start("logs --follow");
  ASSERT_TRUE(says("waits until it changes"));
  must("tail -c +31 new.gz >> logs/new.gz");
  EXPECT_TRUE(prints(seal_of(0, 1, 1)));
}

TEST_F(Follow, HoldsBackWhatItCannotReadAndGoesOn) {
  folder.write("logs/a.csv", "event_time,amount\n1,1\n2,1\n3,1\n4,1\n");
  start("logs --follow --ledger job.db --listen 0 -o -");
  ASSERT_TRUE(status_has(R"("read":4,)"));
  must("sed -i 3d logs/a.csv && echo 1234 > logs/app.pid && printf 'BZh91AY' > logs/old.bz2");
  folder.write("logs/config.json", "{\"port\":80}\n");
  folder.write("logs/quote.csv", "event_time,amount\n5,\"1\n6,1\n");
  folder.write("logs/renamed.csv", "event_time,total\n7,1\n");
  ASSERT_TRUE(metrics_have("wmark_held_back_files 6\n"));
  folder.write("logs/b.jsonl", event(8, 1) + event(10, 0));
  EXPECT_TRUE(prints(seal_of(0, 5, 5)));
  const Outcome check = sh("wm status job.db --check");
  EXPECT_EQ(check.code, 5);
  for (const char* name :
       {"a.csv", "app.pid", "old.bz2", "config.json", "quote.csv:2", "renamed.csv"})
    EXPECT_THAT(check.err, HasSubstr(name));

  must("rm logs/old.bz2 logs/config.json && sed -i s/total/amount/ logs/renamed.csv");
  must("printf 'event_time,amount\\n5,1\\n6,1\\n' > logs/quote.csv");
  ASSERT_TRUE(metrics_have("wmark_held_back_files 2\n"));
  ASSERT_TRUE(status_has(R"("read":9,)"));
  EXPECT_EQ(stop().code, 0);
  EXPECT_EQ(sh("wm status job.db --check").code, 5);

  start("logs --follow --ledger job.db --pass-over logs/a.csv --pass-over logs/app.pid");
  ASSERT_TRUE(says("taken as counted"));
  append("logs/a.csv", "11,1\n");
  EXPECT_TRUE(status_has(R"("read":10,)"));
  EXPECT_TRUE(eventually([&] { return sh("wm status job.db --check").code == 0; }));
}

TEST_F(Follow, StopsIfItsFlagsFitNoFile) {
  folder.write("logs/a.csv", "event_time,amount\n1,1\n");
  EXPECT_EQ(run("logs --follow --amount amout").code, 4);
}

TEST_F(Follow, ReadsMoreFilesThanItMayOpenAndStillInStep) {
  for (int time = 0; time < 300; ++time)
    folder.write(fmt::format("logs/{}.jsonl", time), event(time, 1));
  job.emplace(std::string("ulimit -n 128; exec ") + kRun + "logs --follow --ledger job.db",
              folder.path());
  EXPECT_TRUE(status_has(R"("read":300,"on_time":300,)"));
}

TEST_F(Follow, ADeletedFileStopsHoldingTheWatermark) {
  folder.write("logs/a.jsonl", event(1, 1));
  folder.write("logs/b.jsonl", event(2, 2) + event(50, 0));
  start("logs --follow --partition-by @file --idle-timeout off --ledger job.db -o -");
  ASSERT_TRUE(status_has(R"("read":3,)"));
  must("rm logs/a.jsonl");
  EXPECT_TRUE(prints(seal_of(0, 2, 3)));
}

TEST_F(Follow, ALogIsReadOnAfterItIsMovedAwayOrDeleted) {
  folder.write("logs/a.log", event(1, 1));
  start("logs --follow --ledger job.db");
  ASSERT_TRUE(status_has(R"("read":1,)"));
  must("mv logs/a.log elsewhere");
  append("elsewhere", event(2, 1));
  ASSERT_TRUE(status_has(R"("read":2,)"));
  job->signal(SIGSTOP);
  append("elsewhere", event(3, 1));
  must("rm elsewhere");
  job->signal(SIGCONT);
  EXPECT_TRUE(status_has(R"("read":3,)"));
}

TEST_F(Follow, StatusNamesTheSilentPartitionAndCheckSeesADeath) {
  folder.write("a.jsonl", event(1, 1));
  folder.write("b.jsonl", event(50, 1));
  start("a.jsonl b.jsonl --follow --partition-by @file --ledger job.db");
  ASSERT_TRUE(status_has("partition a.jsonl has been silent for"));
  EXPECT_THAT(status(), HasSubstr("holds the watermark at 1970-01-01T00:00:01Z"));
  const Outcome healthy = sh("wm status job.db --check");
  EXPECT_EQ(healthy.code, 0);
  EXPECT_EQ(healthy.out + healthy.err, "");
  EXPECT_EQ(sh("wm status job.db --check --max-lag 1h").code, 5);

  job->signal(SIGKILL);
  job->wait();
  const Outcome dead = sh("wm status job.db --check");
  EXPECT_EQ(dead.code, 5);
  EXPECT_THAT(dead.err, HasSubstr("the job died"));
}

TEST_F(Follow, CheckSeesALateGroupAndBadRecords) {
  std::string lines;
  const auto add = [&](int count, int time, const char* region) {
    while (count-- > 0)
      lines += fmt::format("{{\"event_time\":{},\"region\":\"{}\"}}\n", time, region);
  };
  add(200, 1, "north");
  add(1, 20, "north");
  add(20, 2, "south");
  folder.write("a.jsonl", lines);
  ASSERT_EQ(run("a.jsonl --by region --ledger job.db").code, 0);
  const Outcome late = sh("wm status job.db --check --max-late 50%");
  EXPECT_EQ(late.code, 5);
  EXPECT_THAT(late.err, HasSubstr("region=south"));
  EXPECT_EQ(sh("wm status job.db --check").code, 0);

  append("a.jsonl", "nonsense\n");
  ASSERT_EQ(run("a.jsonl --by region --ledger job.db --on-bad skip").code, 0);
  EXPECT_THAT(sh("wm status job.db --check").err, HasSubstr("1 bad record"));
}

}  // namespace
}  // namespace wmark::test
