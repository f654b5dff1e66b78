#include <fmt/core.h>

#include <sstream>

#include "report/documents.hpp"
#include "report/figures.hpp"
#include "report/json.hpp"
#include "support/expect.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/random.hpp"
#include "support/wm.hpp"

namespace wmark::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class FileReport : public testing::Test {
 protected:
  // Returns the JSON file.
  std::string report(const std::string& flags, const std::string& events) {
    wm_ok("report " + flags, {folder_.write("events", events), "--out", folder_.path("out/new")});
    return written("json");
  }
  std::string written(const std::string& kind) {
    return folder_.read("out/new/watermark_report." + kind);
  }
  std::vector<std::string> headings() {
    std::vector<std::string> found;
    std::istringstream lines(written("md"));
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with("## ")) found.push_back(line);
    }
    return found;
  }

  TempFolder folder_;
};

TEST_F(FileReport, ChoosesALatenessThatLeavesSomeEventsLate) {
  const Json json(report("--size 60", wm_ok("gen")));
  EXPECT_GE(json.count("/lateness"), 1);
  EXPECT_LT(json.count("/lateness"), json.count("/max_lag"));
  EXPECT_GT(json.count("/late"), 0);
  EXPECT_EQ(json.count("/lateness"),
            Json(wm_ok("tune --size 60", {folder_.path("events")})).count("/lateness"));
}

TEST_F(FileReport, AgreesWithTheAuditCommands) {
  for (const std::string policy : {"update", "drop"}) {
    const std::string flags = " --size 60 --lateness 30 --policy " + policy;
    const Json json(report(flags, wm_ok("gen --events 20000")));
    const auto expect_as_in = [&](const std::string& command,
                                  const std::vector<std::string>& keys) {
      const Json audit(wm_ok(command + flags, {folder_.path("events")}));
      for (const std::string& key : keys) EXPECT_EQ(json.json(key), audit.json(key)) << key;
    };
    expect_as_in("agg", {"/size", "/lateness", "/policy", "/dropped", "/restated"});
    expect_as_in("late", {"/on_time", "/late"});
    expect_as_in("skew", {"/events", "/max_lag", "/p95_lag"});
    EXPECT_EQ(json.count("/windows"), 120);
    EXPECT_EQ(json.count("/dropped_amount"), policy == "drop" ? json.count("/late_amount") : 0);
    EXPECT_THAT(written("md"), HasSubstr(json.json("/late")));
  }
}

TEST_F(FileReport, TellsTheWorkedExample) {
  const std::string events = "event_time,amount\n5,1\n65,2\n50,4\n70,8\n59,16\n190,32\n130,64\n";
  EXPECT_EQ(Json(report("--size 60 --lateness 10", events)).count("/late_amount"), 80);
  EXPECT_EQ(headings().size(), 4);
  EXPECT_THAT(
      written("md"),
      HasSubstr("00:02:00Z to 1970-01-01T00:03:00Z. It sealed at 0, and now stands at 64."));
  EXPECT_THAT(written("md"), HasSubstr("No event has an ingest time"));

  report("--size 60 --lateness 10 --lang ko", events);
  EXPECT_THAT(headings(),
              testing::ElementsAre("## 무엇을 재었나", "## 허용 지연을 얼마로 잡았나",
                                   "## 늦게 온 자료를 어떻게 했나", "## 어제 숫자가 바뀐 이유"));
  EXPECT_THAT(written("md"), HasSubstr("늦게 온 2건"));
  EXPECT_THAT(written("html"), HasSubstr(R"(<html lang="ko">)"));
}

TEST_F(FileReport, FillsInEveryFigureOfEverySentence) {
  const std::string sample = wm_ok("gen --events 500");
  for (const char* language : {"en", "ko"}) {
    for (const char* flags : {"", "--lateness 0 --policy drop", "--lateness 1d", "--target 10%",
                              "--lateness 1 --policy side"}) {
      report(fmt::format("--size 60 --by region --lang {} {}", language, flags), sample);
      EXPECT_THAT(written("md"), Not(HasSubstr("{"))) << flags;
    }
  }
}

TEST_F(FileReport, CopesWithLittleInput) {
  const Json empty(report("--size 60", ""));
  EXPECT_EQ(empty.count("/events"), 0);
  EXPECT_EQ(empty.json("/max_lag"), "null");
  EXPECT_THAT(written("md"), HasSubstr("There are no events"));
  EXPECT_EQ(headings().size(), 4);

  const Json one(report("--size 60", "event_time,ingest_time,amount\n5,6,1\n"));
  EXPECT_EQ(one.count("/lateness"), 1);
  EXPECT_EQ(one.count("/on_time"), 1);
  EXPECT_THAT(written("md"), HasSubstr("0 late events"));
}

TEST_F(FileReport, ReadsAPipeOnce) {
  const Outcome piped = shell("wm gen | wm report - --size 60", folder_.path());
  EXPECT_EQ(piped.out, folder_.read("watermark_report.json"));
  EXPECT_EQ(Json(piped.out).json("/restated"),
            Json(report("--size 60", wm_ok("gen"))).json("/restated"));
}

TEST_F(FileReport, DrawsTheSameAtAnyBlockSize) {
  report("--size 60", wm_ok("gen"));
  const std::string usual = written("html");
  report("--size 60 --block-bytes 700", wm_ok("gen"));
  EXPECT_TRUE(written("html") == usual);
}

TEST_F(FileReport, KeepsUsersTextAsText) {
  report("--size 60 --lateness 0 --by g",
         "event_time,g\n70,a\n5,\"</script><b>|\"\"*{late}{{data}}\n# x\"\n");
  EXPECT_THAT(written("md"),
              HasSubstr(R"(g=&lt;/script&gt;&lt;b&gt;\|"\*{late}{{data}}\\u000a# x)"));
  EXPECT_THAT(written("html"), HasSubstr("g=&lt;/script&gt;&lt;b&gt;|&quot;*{late}{{data}}"));
  EXPECT_THAT(written("html"), Not(HasSubstr("<b>")));
}

TEST_F(FileReport, StaysSmallWithManyWindowsLagsAndCohorts) {
  Random random(1);
  std::string events = "event_time,ingest_time,amount,g\n";
  for (int64_t index = 0; index < scaled(100'000); ++index) {
    const int64_t now = 1'767'225'600'000 + index * 1000;
    const int64_t lag = random.between(0, int64_t{1} << random.between(0, 39));
    events += fmt::format("{},{},1.25,{}{}\n", now - lag, now, index % 2000,
                          std::string(index < 20 ? 50'000 : 0, '<'));
  }
  EXPECT_GT(Json(report("--size 1 --by g", events)).count("/windows"), scaled(50'000));
  EXPECT_LT(written("html").size(), 600'000);
}

TEST_F(FileReport, SaysWhenItCannotWrite) {
  const std::string path = folder_.write("events.csv", "event_time,amount\n1,1\n");
  EXPECT_THAT(wm("report --size 60", {path, "--out", path + "/below"}),
              FailsWith(1, "cannot make"));
  EXPECT_THAT(wm("report --size 60 --lang fr", {path}), FailsWith(2, "en or ko"));
  EXPECT_THAT(wm("report", {path}), FailsWith(2, "--size"));
}

TEST(Page, RefreshesOnlyIfAsked) {
  EXPECT_THAT(report_html({}, {.refresh = 15 * kSecond}), HasSubstr(R"("refresh" content="15")"));
  EXPECT_THAT(report_html({}, {}), Not(HasSubstr(R"("refresh")")));
}

TEST(Figures, NeverRoundAShareToAllOrNone) {
  EXPECT_EQ(percent_of(1, 10'000'000), "0.000010%");
  EXPECT_EQ(percent_of(99'999, 100'000), "99.9990%");
  EXPECT_EQ(percent_of(1, 16), "6.3%");
}

}  // namespace
}  // namespace wmark::test
