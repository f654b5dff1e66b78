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

// No output may depend on the number of threads.
namespace wmark::test {
namespace {

class AnyThreads : public testing::TestWithParam<Scenario::Kind> {
 protected:
  [[nodiscard]] static Scenario sharded_scenario(int seed) {
    Scenario scenario = Scenario::make(seed, GetParam());
    scenario.has_groups = true;
    if (scenario.policy == "side") scenario.policy = "drop";  // --late-out has one shard.
    return scenario;
  }

  [[nodiscard]] std::string command_for(const Scenario& scenario) const {
    const std::string sources = GetParam() == Scenario::Kind::join
                                    ? "join " + folder_.path("left") + " " + folder_.path("right")
                                    : "run " + folder_.path("left");
    return sources + " " + scenario.flags(folder_.path());
  }

  // Runs the job on a new ledger in three parts, and returns all that it and the ledger then say.
  std::string resumed(const Scenario& scenario, int seed, std::array<int, 3> threads) {
    const std::string ledger = folder_.path("job.db");
    std::filesystem::remove(ledger);
    std::string said;
    for (size_t part = 1; part <= threads.size(); ++part) {
      const auto share = [&](const std::vector<SampleEvent>& events) {
        const auto count = static_cast<std::ptrdiff_t>(events.size() * part / threads.size());
        return lines_of({events.begin(), events.begin() + count});
      };
      folder_.write("left", share(scenario.events));
      folder_.write("right", share(scenario.right_events));
      const Outcome outcome = wm(fmt::format(
          "{} --ledger {} -o - --summary - --threads {} --block-bytes {} --commit-interval {} "
          "--cache-bytes {}{}",
          command_for(scenario), ledger, threads[part - 1], 20 + seed * 7 % 900,
          seed % 3 == 0 ? "0" : "1h", seed % 2 == 0 ? "1" : "1MiB",
          part == threads.size() ? " --final" : ""));
      said += fmt::format("{}\n{}", outcome.code, outcome.out);
      said += wm("show --view open", {ledger}).out;
    }
    for (const char* query : {"show --view missed", "explain --events", "verify"}) {
      const Outcome outcome = wm(query, {ledger});
      EXPECT_EQ(outcome.code, 0) << query << outcome;
      said += outcome.out;
    }
    if (scenario.replays) return said;
    static const std::regex kWallClock(R"re("(published_at|[a-z_]*(since|until|_at))":[0-9.]+)re");
    return std::regex_replace(said, kWallClock, "");
  }

  TempFolder folder_;
};

TEST_P(AnyThreads, GiveTheSameBytes) {
  size_t bytes = 0;
  for (int seed = 2000; seed < 2000 + scaled(120); ++seed) {
    const Scenario scenario = sharded_scenario(seed);
    folder_.write("left", lines_of(scenario.events));
    folder_.write("right", lines_of(scenario.right_events));
    const std::string command = command_for(scenario) + " --summary -";
    SCOPED_TRACE("seed " + std::to_string(seed) + ": " + command);
    const Outcome one = wm(command + " --threads 1");
    ASSERT_EQ(one.code, 0) << one;
    // Small blocks make small rounds, so that the shards' threads are used.
    for (const int threads : {2, 4, 7}) {
      const Outcome many = wm(fmt::format("{} --threads {} --block-bytes {}", command, threads,
                                          seed * threads % 300 + 1));
      ASSERT_EQ(many.out, one.out) << threads;
      ASSERT_EQ(many.err, one.err) << threads;
    }
    bytes += one.out.size();
  }
  EXPECT_GT(bytes, scaled(120) * 2000);
}

TEST_P(AnyThreads, ResumeOneAnothersLedger) {
  for (int seed = 3000; seed < 3000 + scaled(12); ++seed) {
    const Scenario scenario = sharded_scenario(seed);
    SCOPED_TRACE("seed " + std::to_string(seed) + ": " + scenario.flags("."));
    const std::string expected = resumed(scenario, seed, {1, 1, 1});
    ASSERT_THAT(expected, testing::HasSubstr(R"("ok":true)"));
    const std::array<std::array<int, 3>, 3> changes{{{7, 4, 1}, {4, 7, 2}, {1, 7, 4}}};
    ASSERT_EQ(resumed(scenario, seed, changes[static_cast<size_t>(seed % 3)]), expected);
  }
}

INSTANTIATE_TEST_SUITE_P(EveryKind, AnyThreads,
                         testing::Values(Scenario::Kind::tumbling, Scenario::Kind::hopping,
                                         Scenario::Kind::cumulative, Scenario::Kind::sessions,
                                         Scenario::Kind::join));

TEST(Shards, AgreeOnABusyStreamWhoseSealedStateMovesToDisk) {
  const TempFolder folder;
  const std::string events = folder.path("events.jsonl");
  wm_ok(fmt::format("gen --events {} --keys 300 --span 4h -o {}", scaled(60'000), events));
  for (const std::string& job :
       {"run " + events + " --size 1m --by key --distinct region",
        "run " + events + " --size 5m --slide 1m --by key,region --max amount --dedupe id",
        "run " + events + " --gap 20 --by key",
        "join " + events + " " + events + " --on user --between=1,20 --outer"}) {
    const std::string expected = wm_ok(job + " --lateness 5 --threads 1");
    EXPECT_THAT(expected, testing::HasSubstr("correction"));
    for (const char* more : {" --threads 4", " --threads 7 --memory 6MiB"})
      EXPECT_TRUE(wm_ok(job + " --lateness 5" + more) == expected) << job << more;
  }
}

TEST(Shards, PrintTheSameRowsBeforeAWindowOverflows) {
  TempFolder folder;
  std::string text;
  for (int second = 0; second < 4000; ++second) {
    const bool is_huge = second == 3000 || second == 3009;  // One group, in two slices of a hop.
    text += fmt::format(R"({{"event_time":{},"key":"k{}","amount":{}}})", second, second % 9,
                        is_huge ? "1e26" : "1") +
            '\n';
  }
  const std::string job =
      "run " + folder.write("huge.jsonl", text) + " --size 20 --slide 2 --lateness 0 --by key";
  const Outcome one = wm(job + " --threads 1");
  EXPECT_EQ(one.code, 4);
  EXPECT_EQ(json_at(split_lines(one.out).back(), "window_end"), "3008");
  for (const char* more : {" --threads 4", " --threads 9 --block-bytes 500"}) {
    const Outcome many = wm(job + more);
    EXPECT_TRUE(many.out == one.out) << more;
    EXPECT_EQ(many.err, one.err) << more;
  }
}

TEST(Overflow, OfSeveralGroupsTogetherStopsOnlyALedgerWhichNamesTheWindow) {
  TempFolder folder;
  const std::string job = "run --size 60 --lateness 0 --by p " +
                          folder.write("huge.jsonl", R"({"event_time":500,"amount":1,"p":"a"}
{"event_time":2,"amount":9e25,"p":"b"}
{"event_time":3,"amount":9e25,"p":"c"}
)");
  EXPECT_THAT(wm_ok(job + " --policy drop --summary -"),
              testing::HasSubstr(R"("events": 2, "amount": null)"));
  const Outcome outcome = wm(job + " --ledger " + folder.path("job.db"));
  EXPECT_EQ(outcome.code, 4);
  EXPECT_THAT(outcome.err, testing::HasSubstr("window that ends at 1970-01-01T00:01:00Z"));
}

TEST(Shards, NameTheFirstEventThatOverflows) {
  TempFolder folder;
  std::string text;
  for (int line = 1; line <= 60; ++line) {
    text += fmt::format(R"({{"event_time":{},"key":"k{}","amount":{}}})", line, line % 9,
                        line > 30 ? "1e26" : "1") +
            '\n';
  }
  const std::string job =
      "run " + folder.write("huge.jsonl", text) + " --size 1h --lateness 0 --by key";
  for (const char* more : {" --threads 1", " --threads 7", " --threads 7 --block-bytes 50"}) {
    const Outcome outcome = wm(job + more);
    EXPECT_EQ(outcome.code, 4) << more;
    EXPECT_THAT(outcome.err, testing::HasSubstr("huge.jsonl:40: a sum overflows")) << more;
  }
}

}  // namespace
}  // namespace wmark::test
