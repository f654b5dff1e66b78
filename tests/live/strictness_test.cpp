// A live job stops at a wrong flag or a changed producer, as a finite one does.
#include "live/cluster.hpp"
#include "live/live_job.hpp"
#include "support/expect.hpp"

namespace wmark::test {
namespace {

class Strictness : public LiveJob {
 protected:
  // One a second, each with these further members.
  static std::string lines(int first, int count, const std::string& members = R"("amount":1)",
                           const std::string& time = "event_time") {
    std::string text;
    for (int second = first; second < first + count; ++second)
      text += fmt::format("{{\"{}\":{},{}}}\n", time, second, members);
    return text;
  }
  static std::string bad_lines(int first, int count) {
    return lines(first, count, R"("amount":1)", "ts");
  }

  void append(const std::string& text) { append_file(folder.path("in/a.jsonl"), text); }
  Outcome check() { return wm("status --check", {folder.path("job.db")}); }
  void SetUp() override { folder.write("in/a.jsonl", ""); }

  const std::string follow_ = "in --follow --ledger job.db ";
};

TEST_F(Strictness, AMisspeltFieldStopsTheJobAndLeavesTheLedgerFree) {
  append(lines(0, 50, R"("amount":1,"region":"a","order":{"number":1})"));
  for (const std::string flag : {"--amount amout", "--by regoin", "--dedupe number"}) {
    EXPECT_THAT(run(follow_ + "-o - " + flag), FailsWith(4, "the nearest is")) << flag;
    EXPECT_THAT(status(), HasSubstr(R"("read":0,)"));
    EXPECT_THAT(check(), FailsWith(5, "no event has the field"));
    EXPECT_THAT(sh("cat in/a.jsonl | " + (kRun + ("- " + flag))), FailsWith(4, "the nearest is"));
  }
  EXPECT_EQ(run("in --ledger job.db --by region").code, 0);
  EXPECT_THAT(status(), HasSubstr(R"("read":50,)"));
  EXPECT_EQ(check().code, 0);
}

TEST_F(Strictness, RowsWaitForANamedFieldUntilAThousandEventsLackIt) {
  append(lines(0, 999));
  start(follow_ + "-o - --by coupon");
  EXPECT_TRUE(says("rows wait"));
  EXPECT_TRUE(status_has("nothing is being committed"));
  EXPECT_THAT(stop(), FailsWith(4, "--optional coupon"));

  append(lines(999, 1));
  EXPECT_THAT(run(follow_ + "-o - --by coupon"), FailsWith(4, "--optional coupon"));
  start(follow_ + "--by coupon --optional coupon");
  EXPECT_TRUE(status_has(R"("read":1000,)"));
  EXPECT_EQ(stop().code, 0);
}

TEST_F(Strictness, AFieldThatComesInTimeReleasesTheRows) {
  start("- --by coupon");
  job->write(lines(0, 25));
  ASSERT_TRUE(says("rows wait"));
  EXPECT_EQ(job->out(), "");
  job->write(lines(25, 1, R"("coupon":"x")"));
  EXPECT_TRUE(prints(R"("window_start":10)"));
}

TEST_F(Strictness, AJoinsSilentSideHoldsNoCommitAndIsJudgedByItself) {
  append(lines(0, 5, R"("order":1)"));
  folder.write("right.jsonl", "");
  const std::string join =
      "wm join in right.jsonl --on order --between 0,5 --lateness 0 --follow --ledger job.db";
  job.emplace("exec " + join, folder.path());
  EXPECT_TRUE(status_has(R"("read":5,)"));
  EXPECT_EQ(stop().code, 0);
  folder.write("right.jsonl", lines(0, 5, R"("order_id":1)"));
  EXPECT_THAT(sh(join), FailsWith(4, R"(the nearest is "order_id")"));
}

TEST_F(Strictness, AFieldThatVanishesFailsTheCheckUntilItIsBack) {
  append(lines(0, 10));
  start(follow_);
  ASSERT_TRUE(status_has(R"("read":10,)"));
  append(lines(10, 600, R"("total":1)"));
  ASSERT_TRUE(status_has(R"("read":610,)"));
  EXPECT_EQ(check().code, 0);
  EXPECT_EQ(stop().code, 0);

  append(lines(610, 400, R"("total":1)"));
  start(follow_);
  EXPECT_TRUE(status_has("recent events lack the field"));
  EXPECT_EQ(stop().code, 0);
  EXPECT_EQ(run("in --ledger job.db").code, 0);
  EXPECT_THAT(check(), FailsWith(5, "--optional amount"));
  EXPECT_THAT(sh("wm status job.db --format table").out, HasSubstr("recent events lack"));

  append(lines(1010, 1));
  EXPECT_EQ(run("in --ledger job.db").code, 0);
  EXPECT_EQ(check().code, 0);
}

TEST_F(Strictness, AJobWithNoGoodRecordPassesNone) {
  append(bad_lines(0, 3));
  EXPECT_THAT(run(follow_), FailsWith(4, "no record has been good"));
  EXPECT_THAT(sh(std::string("cat in/a.jsonl | ") + kRun + "- --ledger job.db"),
              FailsWith(4, "no record has been good"));
  append(bad_lines(3, 497));
  EXPECT_THAT(run(follow_), FailsWith(4, "a.jsonl:1: no field"));
  EXPECT_EQ(run("in --ledger job.db --event-time ts").code, 0);
  EXPECT_THAT(status(), HasSubstr(R"("read":500,"on_time":500,)"));
}

TEST_F(Strictness, ALongRunOfBadRecordsStopsTheJobAtItsStart) {
  append(bad_lines(0, 1) + lines(0, 20) + bad_lines(20, 99) + lines(20, 20) + bad_lines(40, 100));
  for (const char* block : {"100000", "64", "1000"}) {
    sh("rm -f job.db*");
    for (int attempt = 0; attempt < 2; ++attempt) {
      EXPECT_THAT(run(follow_ + "--block-bytes " + block), FailsWith(4, "a.jsonl:141: no field"));
      EXPECT_THAT(status(), HasSubstr(R"("read":140,"on_time":40,)")) << block;
    }
  }
  start(follow_ + "--on-bad skip");
  EXPECT_TRUE(status_has(R"("read":240,"on_time":40,)"));
  EXPECT_EQ(stop().code, 0);
}

TEST_F(Strictness, ATopicIsCheckedLikeAFile) {
  Cluster cluster;
  Topic topic(cluster, 1);
  for (int second = 0; second < 150; ++second)
    topic.send(0, second < 30 ? lines(second, 1) : bad_lines(second, 1));
  topic.flush();
  const std::string flags = topic.url() + " --ledger job.db -o - ";
  EXPECT_THAT(run(flags + "--amount amout"), FailsWith(4, "the nearest is"));
  for (int attempt = 0; attempt < 2; ++attempt) {
    const Outcome outcome = run(flags);
    EXPECT_EQ(outcome.code, 4);
    EXPECT_THAT(outcome.err, HasSubstr(topic.name() + "/0:30: no field"));
    EXPECT_THAT(status(), HasSubstr(R"("read":30,"on_time":30,)"));
  }
}

TEST_F(Strictness, AnOutputThatIsDownFailsTheCheck) {
  if (Cluster::is_real()) GTEST_SKIP() << "the real broker is shared";
  Cluster cluster;
  const Topic out(cluster, 1);
  start("- --ledger job.db -o " + out.url());
  job->write(lines(0, 11));
  ASSERT_TRUE(eventually([&] { return out.read_all().size() == 1; }));
  cluster.stop();
  job->write(lines(11, 10));
  EXPECT_TRUE(status_has("cannot publish"));
  EXPECT_THAT(check(), FailsWith(5, "cannot publish"));
  cluster.start();
  EXPECT_TRUE(eventually([&] { return check().code == 0; }));
  EXPECT_EQ(stop().code, 0);
}

TEST_F(Strictness, RunsAreCountedForEachSource) {
  folder.write("in/a.jsonl", lines(0, 1) + bad_lines(1, 60));
  folder.write("in/b.jsonl", lines(100, 1) + bad_lines(101, 60));
  start(follow_);
  EXPECT_TRUE(status_has(R"("read":122,"on_time":2,)"));
  EXPECT_EQ(stop().code, 0);
}

TEST_F(Strictness, AFieldThatIsRenamedWithinABlockFailsTheCheck) {
  append(lines(0, 2) + lines(2, 5, R"("amount_usd":1)"));
  EXPECT_THAT(run("in --ledger job.db").err, HasSubstr("amount_usd"));
  EXPECT_THAT(check(), FailsWith(5, "amount_usd"));
  append(lines(7, 1) + lines(8, 5, R"("note":1)"));
  EXPECT_EQ(run("in --ledger job.db").code, 0);
  EXPECT_EQ(check().code, 0);
}

TEST_F(Strictness, AFieldIsJudgedForEachSource) {
  append(lines(0, 5, R"("amount_usd":1)"));
  for (int round = 0; round < 2; ++round) {
    append_file(folder.path("in/b.jsonl"), lines(100 + 5 * round, 5));
    EXPECT_EQ(run("in --ledger job.db").code, 0);
    EXPECT_THAT(check(), FailsWith(5, "a.jsonl: recent events lack"));
    EXPECT_THAT(check(), FailsWith(5, "amount_usd"));
  }
  append(lines(110, 1));
  EXPECT_EQ(run("in --ledger job.db").code, 0);
  EXPECT_EQ(check().code, 0);
}

TEST_F(Strictness, ARecordThatStopsAJobOnATopicCanBeSkipped) {
  Cluster cluster;
  Topic topic(cluster, 1);
  for (const std::string& record : {lines(0, 1, R"("amount":1e26)"), bad_lines(1, 1),
                                    lines(2, 1, R"("amount":1e26)"), lines(3, 1)})
    topic.send(0, record);
  topic.flush();
  const std::string flags = topic.url() + " --ledger job.db ";
  EXPECT_THAT(run(flags + "--stop-at-end"), FailsWith(4, "--on-bad skip"));
  const Outcome live = run(flags);
  EXPECT_EQ(live.code, 4);
  EXPECT_THAT(live.err, HasSubstr("either way; give --on-bad skip"));
  EXPECT_EQ(run(flags + "--stop-at-end --on-bad skip").code, 0);
  EXPECT_THAT(status(), HasSubstr(R"("read":4,"on_time":2,)"));
}

}  // namespace
}  // namespace wmark::test
