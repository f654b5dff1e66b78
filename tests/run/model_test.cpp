#include "run/model.hpp"

#include <gmock/gmock.h>

#include "support/files.hpp"
#include "support/rows.hpp"
#include "support/wm.hpp"

namespace wmark::test {
namespace {

class RandomJobs : public testing::TestWithParam<Scenario::Kind> {
 protected:
  std::string run(const Scenario& scenario, const std::string& more = "") {
    std::string command = "run " + folder_.write("events.jsonl", lines_of(scenario.events));
    if (scenario.kind == Scenario::Kind::join) {
      command.replace(0, 3, "join")
          .append(" " + folder_.write("right.jsonl", lines_of(scenario.right_events)));
    }
    return wm_ok(command + " " + scenario.flags(folder_.path()) + more);
  }

  TempFolder folder_;
};

TEST_P(RandomJobs, AgreeWithTheModel) {
  int64_t late = 0;
  for (int seed = 0; seed < scaled(400); ++seed) {
    const Scenario scenario = Scenario::make(seed, GetParam());
    SCOPED_TRACE("seed " + std::to_string(seed) + ": " + scenario.flags("."));
    const ModelResult expected = run_model(scenario);
    const std::string blocks =
        seed % 2 == 0 ? " --threads 1" : " --threads 3 --block-bytes " + std::to_string(seed + 1);
    const std::string rows = run(scenario, blocks + " --summary " + folder_.path("summary.json"));

    ASSERT_EQ(upserted(rows), expected.latest);
    if (GetParam() < Scenario::Kind::sessions) {
      ASSERT_EQ(rows, expected.rows);
    }
    ASSERT_EQ(run(scenario), rows) << "without the summary, and in one block";
    const std::string summary = folder_.read("summary.json");
    const auto counter = [&](const char* name) { return std::stoll(json_at(summary, name)); };
    ASSERT_EQ(counter("read"), std::ssize(scenario.events) + std::ssize(scenario.right_events));
    ASSERT_EQ(counter("on_time"), expected.on_time);
    ASSERT_EQ(counter("late"), expected.late);
    ASSERT_EQ(counter("dropped"), expected.dropped);
    ASSERT_EQ(counter("duplicates"), expected.duplicates);
    ASSERT_EQ(counter("future"), expected.future);
    if (scenario.policy == "side") {
      ASSERT_EQ(folder_.read("late.jsonl"), expected.late_out);
    }
    late += expected.late;
  }
  EXPECT_GT(late, scaled(400));
}

TEST_P(RandomJobs, EndAtTheBatchAnswerUnderUpdate) {
  for (int seed = 1000; seed < 1000 + scaled(150); ++seed) {
    Scenario scenario = Scenario::make(seed, GetParam());
    scenario.policy = "update";
    scenario.horizon.reset();
    scenario.dedupes = false;
    SCOPED_TRACE("seed " + std::to_string(seed) + ": " + scenario.flags("."));
    auto latest = upserted(run(scenario));
    auto expected = batch_answer(scenario);
    if (GetParam() == Scenario::Kind::cumulative && !scenario.restates_steps) {
      const auto is_step = [&](const auto& row) {
        const std::vector<std::string> bounds = words_of(row.first);
        return std::stoll(bounds[1]) < full_end_of(scenario, std::stoll(bounds[0]));
      };
      std::erase_if(latest, is_step);
      std::erase_if(expected, is_step);
    }
    ASSERT_EQ(latest, expected);
  }
}

INSTANTIATE_TEST_SUITE_P(EveryKind, RandomJobs,
                         testing::Values(Scenario::Kind::tumbling, Scenario::Kind::hopping,
                                         Scenario::Kind::cumulative, Scenario::Kind::sessions,
                                         Scenario::Kind::join));

TEST(CumulativeDistinct, NeverFallsFromStepToStep) {
  TempFolder folder;
  for (int seed = 0; seed < scaled(100); ++seed) {
    Scenario scenario = Scenario::make(seed, Scenario::Kind::cumulative);
    scenario.has_aggregates = true;
    std::map<std::string, int> last;
    const std::string path = folder.write("events.jsonl", lines_of(scenario.events));
    for (const std::string& row :
         split_lines(wm_ok("run " + scenario.flags(folder.path()), {path}))) {
      if (json_at(row, "kind") != "\"seal\"") continue;
      const int users = std::stoi(json_at(row, "values.distinct_user"));
      ASSERT_GE(users,
                std::exchange(last[json_at(row, "window_start") + json_at(row, "group")], users))
          << seed;
    }
  }
}

TEST(AuditCommands, JudgeEventsAsRunDoes) {
  TempFolder folder;
  for (int seed = 0; seed < scaled(200); ++seed) {
    Scenario scenario = Scenario::make(seed, Scenario::Kind::tumbling);
    scenario.policy = "update";
    scenario.horizon.reset();
    scenario.has_groups = scenario.has_aggregates = false;
    std::vector<std::string> words = words_of("late --max-future 5m " + scenario.flags("."));
    std::erase(words, "--replay");
    words.push_back(folder.write("events.jsonl", lines_of(scenario.events)));
    ASSERT_EQ(json_at(wm_words(words).out, "late"), std::to_string(run_model(scenario).late))
        << seed;
  }
}

}  // namespace
}  // namespace wmark::test
