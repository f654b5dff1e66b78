#include "report/ledger_report.hpp"

#include "report/json.hpp"
#include "support/expect.hpp"
#include "support/files.hpp"
#include "support/wm.hpp"

namespace wmark::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class LedgerReport : public testing::Test {
 protected:
  void run(const std::string& flags, const std::string& name, const std::string& events) {
    wm_ok("run " + flags, {folder_.write(name, events), "--ledger", ledger_});
  }
  std::string report(const std::string& flags = "") {
    return wm_ok("report" + flags, {ledger_, "--out", folder_.path("out")});
  }
  std::string markdown() { return folder_.read("out/watermark_report.md"); }

  TempFolder folder_;
  std::string ledger_ = folder_.path("job.db");
};

TEST_F(LedgerReport, AgreesWithTheReportOnTheJobsInput) {
  for (const std::string policy : {"update", "drop"}) {
    ledger_ = folder_.path(policy + ".db");
    const std::string flags = "--size 60 --lateness 30 --by region --policy " + policy;
    run(flags + " --final", "sample.jsonl", wm_ok("gen"));
    const Json job(report());
    const Json file(
        wm_ok("report " + flags, {folder_.path("sample.jsonl"), "--out", folder_.path()}));
    for (const char* key :
         {"/size", "/lateness", "/policy", "/events", "/windows", "/on_time", "/late",
          "/late_amount", "/dropped", "/dropped_amount", "/restated", "/cohorts/0/group",
          "/cohorts/0/events", "/cohorts/0/late_amount", "/cohorts/3/late"}) {
      EXPECT_EQ(job.json(key), file.json(key)) << policy << key;
    }
  }
}

TEST_F(LedgerReport, KnowsWhatALongerLatenessWouldHaveSaved) {
  for (const std::string windows : {"--size 60", "--size 5m --slide 1m", "--size 1h --step 5m"}) {
    ledger_ = folder_.path(windows + ".db");
    run(windows + " --lateness 30", "sample.jsonl", wm_ok("gen"));
    const Json job(report());
    const Json tuned(wm_ok("tune --current 30 " + windows, {folder_.path("sample.jsonl")}));
    EXPECT_EQ(job.count("/curve/0/late"), tuned.count("/current/late"));
    EXPECT_EQ(job.count("/curve/0/restated"), tuned.count("/current/restated")) << windows;
    const std::string curve = job.json("/curve");
    ASSERT_GT(job.size("/curve"), 10);
    EXPECT_TRUE(tuned.json("/curve").ends_with(curve.substr(curve.find('}')))) << windows;
  }
}

TEST_F(LedgerReport, KeepsLateApartFromBackfillAndListsTheSettings) {
  run("--size 60 --lateness 10", "a.csv", "event_time,amount\n5,1\n70,8\n59,16\n");
  run("--size 60 --lateness 20 --policy drop --reason <slow>", "b.csv",
      "event_time,amount\n190,32\n65,64\n");
  wm_ok("backfill --from 0 --to 60 --reason refund",
        {ledger_, folder_.write("fix.csv", "event_time,amount\n5,1\n59,10\n")});
  const Json job(report());
  EXPECT_EQ(job.json("/corrected"), R"({"events":1,"amount":16})");
  EXPECT_EQ(job.json("/backfill"), R"({"events":0,"amount":-6})");
  EXPECT_EQ(job.count("/dropped_amount"), 64);
  EXPECT_EQ(job.count("/settings/0/lateness"), 10);
  EXPECT_EQ(job.text("/settings/1/reason"), "<slow>");
  EXPECT_EQ(job.json("/curve"), "[]");
  EXPECT_THAT(markdown(), HasSubstr("“&lt;slow&gt;”"));
  EXPECT_THAT(markdown(), HasSubstr("It sealed at 1, and now stands at 11."));
  EXPECT_THAT(markdown(), Not(HasSubstr("{")));
  report(" --lang ko");
  EXPECT_THAT(markdown(), HasSubstr("“refund”"));
  EXPECT_THAT(markdown(), Not(HasSubstr("{")));
}

TEST_F(LedgerReport, CopesWithAJobThatHasReadNothing) {
  run("--size 60 --lateness 10 --by region", "empty.jsonl", "");
  EXPECT_EQ(Json(report()).count("/events"), 0);
  const std::string page = ledger_html(ledger_, {.refresh = kMinute});
  EXPECT_THAT(page, HasSubstr("There are no events yet."));
  EXPECT_THAT(page, HasSubstr(R"("refresh" content="60")"));
  EXPECT_THAT(wm("report --lateness 5", {ledger_, "--out", folder_.path()}).err,
              HasSubstr("--lateness is ignored"));
}

TEST_F(LedgerReport, SaysWhenThereIsNone) {
  EXPECT_THAT(wm("report", {ledger_}), FailsWith(3, "no such ledger"));
}

}  // namespace
}  // namespace wmark::test
