#include <gmock/gmock.h>

#include "support/files.hpp"
#include "support/rows.hpp"
#include "support/wm.hpp"

namespace wmark::test {
namespace {

void expect_seals_of_flink(const std::string& answer, const std::string& flags) {
  TempFolder folder;
  std::vector<std::string> expected =
      split_lines(read_file(source_path("tests/run/flink/" + answer + ".csv")));
  expected.erase(expected.begin());
  ASSERT_GT(expected.size(), 50);
  for (const std::string& policy :
       std::vector<std::string>{"update", "drop", "side --late-out " + folder.path("late")}) {
    const std::string rows = wm_ok(
        "run --by key --min amount --max amount --distinct user --policy " + policy + " " + flags,
        {source_path("tests/run/flink/events.jsonl")});
    std::vector<std::string> seals;
    for (const std::string& row : split_lines(rows)) {
      if (json_at(row, "kind") != "\"seal\"") continue;
      std::string line = json_at(row, "window_start");
      for (const char* name :
           {"window_end", "key", "events", "amount", "min_amount", "max_amount", "distinct_user"}) {
        line += "," + json_at(row, name);
      }
      std::erase(line, '"');
      seals.push_back(line);
    }
    EXPECT_EQ(seals, expected) << policy;
  }
}

TEST(Flink, Tumbling) {
  expect_seals_of_flink("tumble-size60-lateness30", "--size 60 --lateness 30");
  expect_seals_of_flink("tumble-size300-lateness0", "--size 300 --lateness 0");
}

TEST(Flink, Hopping) {
  expect_seals_of_flink("hop-size300-slide60-lateness20", "--size 300 --slide 60 --lateness 20");
}

TEST(Flink, Cumulative) {
  expect_seals_of_flink("cumulate-size1800-step60-lateness10",
                        "--size 1800 --step 60 --lateness 10");
}

TEST(Flink, Sessions) {
  expect_seals_of_flink("session-gap30-lateness4000", "--gap 30 --lateness 4000");
}

}  // namespace
}  // namespace wmark::test
