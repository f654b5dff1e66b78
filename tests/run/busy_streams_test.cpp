// Streams with enough events and groups to take the paths that small ones never do: runs of events,
// keys that pass from window to window, tables beyond the cache, and groups that are forgotten.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "run/model.hpp"
#include "support/files.hpp"
#include "support/rows.hpp"
#include "support/wm.hpp"

namespace wmark::test {
namespace {

// Its keys drift, so that a window has most of those before it and some new ones.
std::vector<SampleEvent> busy_events(int count, int each_second, size_t keys) {
  Random random(count);
  std::vector<SampleEvent> events(static_cast<size_t>(count));
  for (int index = 0; SampleEvent& event : events) {
    event.ingest = index / each_second;
    event.time = event.ingest - (random.one_in(5) ? random.between(0, 40) : 0);
    if (!random.one_in(8)) event.amount = random.between(-20, 99);
    const size_t key = random.below(keys) + static_cast<size_t>(event.ingest) * keys / 64;
    event.key =
        fmt::format("{}{}", key % 3 == 0 ? "a key that is too long to stand in place " : "", key);
    if (!random.one_in(9)) event.user = std::to_string(random.below(6));
    event.partition = random.pick({"p", "q"});
    event.id = std::to_string(index - (random.one_in(40) ? random.between(1, 200) : 0));
    ++index;
  }
  return events;
}

class BusyStreams : public testing::Test {
 protected:
  std::string run(const Scenario& scenario, const std::string& more = "") {
    return wm_ok("run " + scenario.flags(folder_.path()) + more,
                 {folder_.write("events.jsonl", lines_of(scenario.events))});
  }

  TempFolder folder_;
};

TEST_F(BusyStreams, GiveTheModelsRows) {
  using enum Scenario::Kind;
  for (int seed = 0; seed < scaled(24); ++seed) {
    Scenario scenario{
        .kind = std::array{tumbling, hopping, cumulative}[static_cast<size_t>(seed % 3)],
        .size = 10,
        .stride = seed % 3 == 0 ? 10 : 5,
        .has_groups = seed % 5 != 4,
        .has_aggregates = seed % 2 == 0,
        .lateness = 2,
        .has_partitions = seed % 4 == 3,
        .events = busy_events(2000 + seed, 25, 40)};
    if (seed % 4 == 1) scenario.horizon = 7;
    if (seed % 4 == 2) scenario.policy = "drop";
    if (seed % 7 < 2) scenario.dedupe_within = 4;
    scenario.restates_steps = seed == 8;
    SCOPED_TRACE(scenario.flags("."));
    ASSERT_EQ(run(scenario), run_model(scenario).rows);
  }
}

TEST_F(BusyStreams, WithManyGroupsEndAtTheBatchAnswer) {
  const Scenario scenario{
      .size = 100, .stride = 100, .has_groups = true, .events = busy_events(12'000, 100, 20'000)};
  EXPECT_EQ(upserted(run(scenario)), batch_answer(scenario));
}

TEST_F(BusyStreams, OfAJoinWithManyKeysGiveEveryPair) {
  const std::vector<SampleEvent> left = busy_events(9000, 200, 40'000);
  const std::vector<SampleEvent> right = busy_events(9001, 200, 40'000);
  std::multimap<std::string, int64_t> right_times;
  for (const SampleEvent& event : right) right_times.emplace(*event.key, event.time);

  // A range of under a minute shares its table with others.
  for (const int64_t most : {20, 90}) {
    size_t pairs = 0;
    for (const SampleEvent& event : left) {
      for (auto [match, end] = right_times.equal_range(*event.key); match != end; ++match)
        pairs += match->second >= event.time && match->second <= event.time + most ? 1 : 0;
    }
    const std::string rows = wm_ok(fmt::format("join --on key --between 0,{} --lateness 2", most),
                                   {folder_.write("left.jsonl", lines_of(left)),
                                    folder_.write("right.jsonl", lines_of(right))});
    EXPECT_GT(pairs, 100U);
    EXPECT_EQ(split_lines(rows).size(), pairs);
  }
}

TEST_F(BusyStreams, OfSessionsForgetGroupsAndLoseNothing) {
  const Scenario scenario{.kind = Scenario::Kind::sessions,
                          .size = 3,
                          .has_groups = true,
                          .events = busy_events(2500, 10, 3000)};
  const auto expected = batch_answer(scenario);
  EXPECT_EQ(upserted(run(scenario)), expected);

  const std::string ledger =
      " --commit-interval 0 --block-bytes 9000 --ledger " + folder_.path("job.db");
  Scenario most = scenario;
  most.events.resize(2200);
  run(most, ledger);
  run(scenario, ledger + " --final");
  EXPECT_EQ(upserted(wm_ok("show", {folder_.path("job.db")})), expected);
  wm_ok("verify", {folder_.path("job.db")});
}

}  // namespace
}  // namespace wmark::test
