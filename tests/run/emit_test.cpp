#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <regex>

#include "support/files.hpp"
#include "support/random.hpp"
#include "support/rows.hpp"
#include "support/scenario.hpp"
#include "support/wm.hpp"

namespace wmark::test {
namespace {

// Only a ledger numbers and dates its rows.
std::string without_publication(const std::string& shown) {
  static const std::regex kPublication(R"(,"seq":\d+,"published_at":-?[0-9.]+)");
  return std::regex_replace(shown, kPublication, "");
}

TEST(EmitLatest, PrintsWhatShowWould) {
  TempFolder folder;
  const std::string ledger = folder.path("job.db");
  int corrected = 0;
  for (int seed = 0; seed < scaled(100); ++seed) {
    Scenario scenario = Scenario::make(seed, static_cast<Scenario::Kind>(seed % 5));
    if (scenario.policy == "side") scenario.policy = "update";
    // With a ledger, --final would leave the windows of these open.
    for (auto* events : {&scenario.events, &scenario.right_events}) {
      for (SampleEvent& event : *events) event.time = std::min(event.time, event.ingest);
    }
    std::string job = folder.write("left", lines_of(scenario.events));
    job = scenario.kind == Scenario::Kind::join
              ? "join " + job + " " + folder.write("right", lines_of(scenario.right_events))
              : "run " + job;
    job += " " + scenario.flags(folder.path());
    SCOPED_TRACE("seed " + std::to_string(seed) + ": " + job);
    std::filesystem::remove(ledger);
    wm_ok(job + " --final --ledger " + ledger);
    const std::string latest =
        wm_ok(fmt::format("{} --emit latest --threads {}", job, seed % 8 + 1));
    ASSERT_EQ(latest, without_publication(wm_ok("show " + ledger)));
    corrected += latest.contains("correction") ? 1 : 0;
  }
  EXPECT_GT(corrected, scaled(100) / 5);
}

TEST(EmitLatest, KeepsOneRowOfAGroupThatIsCorrectedAgainAndAgain) {
  TempFolder folder;
  std::string text;
  for (int second = 0; second < 6000; ++second) {
    for (const int time : {second, 0})
      text +=
          fmt::format(R"({{"event_time":{},"amount":1,"k":"a group with a long name"}})", time) +
          '\n';
  }
  const auto rows = split_lines(
      wm_ok("run --size 1 --lateness 0 --by k --emit latest", {folder.write("events", text)}));
  ASSERT_EQ(rows.size(), 6000);
  EXPECT_EQ(json_at(rows[0], "values.events"), "6001");
  EXPECT_EQ(json_at(rows[0], "revision"), "5999");
  EXPECT_EQ(json_at(rows[0], "group.k"), R"("a group with a long name")");
}

TEST(EmitLatest, IsTheSameInEachFormatAtAnyThreadsAndCountsAgainstMemory) {
  const TempFolder folder;
  const std::string events = folder.path("events.jsonl");
  wm_ok("gen --events 40000 --keys 500 --span 4h -o " + events);
  const std::string job = "run " + events + " --size 1m --lateness 5 --by key";
  for (const char* flags : {" --emit latest", " --emit latest --format csv", " --format csv"}) {
    const std::string expected = wm_ok(job + flags + " --threads 1");
    EXPECT_GT(expected.size(), 1 << 20);
    EXPECT_TRUE(wm_ok(job + flags + " --threads 9") == expected) << flags;
  }
  const Outcome outcome = wm(job + " --emit latest --memory 1MiB");
  EXPECT_EQ(outcome.code, 1);
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err, testing::HasSubstr("--emit latest"));
}

}  // namespace
}  // namespace wmark::test
