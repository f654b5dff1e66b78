#include <absl/strings/str_split.h>
#include <gmock/gmock.h>

#include "support/files.hpp"
#include "support/rows.hpp"
#include "support/wm.hpp"

namespace wmark::test {
namespace {

std::vector<std::string> answer_of_flink(const std::string& name) {
  std::vector<std::string> lines =
      split_lines(read_file(source_path("tests/run/flink/" + name + ".csv")));
  lines.erase(lines.begin());
  EXPECT_GT(lines.size(), 50);
  return lines;
}

// In the form of those answers.
std::vector<std::string> seals_on_flinks_events(const std::string& flags) {
  const std::string rows = wm_ok("run --by key --min amount --max amount --distinct user " + flags,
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
  return seals;
}

void expect_seals_of_flink(const std::string& answer, const std::string& flags) {
  const TempFolder folder;
  for (const std::string& policy :
       std::vector<std::string>{"update", "drop", "side --late-out " + folder.path("late")}) {
    EXPECT_EQ(seals_on_flinks_events(flags + " --policy " + policy), answer_of_flink(answer))
        << policy;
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

// Flink forgets a session once it is published, and so lets a late event begin one that overlaps
// it. wm drops that event. Only there may the two differ.
TEST(Flink, SessionsWithLateEvents) {
  struct Span {
    explicit Span(const std::string& line) {
      const std::vector<std::string> cells = absl::StrSplit(line, ',');
      start = std::stoll(cells[0]);
      end = std::stoll(cells[1]);
      key = cells[2];
      events = std::stoll(cells[3]);
    }
    int64_t start = 0;
    int64_t end = 0;
    int64_t events = 0;
    std::string key;
  };
  std::vector<std::string> expected;
  std::vector<Span> overlapping;
  std::map<std::string, int64_t> last_ends;
  int64_t events = 0;
  for (const std::string& line : answer_of_flink("session-gap30-lateness10.5")) {
    const Span session(line);
    events += session.events;
    const bool overlaps = session.start <= std::exchange(last_ends[session.key], session.end);
    overlaps ? overlapping.push_back(session) : expected.push_back(line);
  }
  EXPECT_LT(events, 1300) << "of 1,500: the others were late";
  EXPECT_GT(expected.size(), 10 * overlapping.size());

  std::vector<std::string> seals = seals_on_flinks_events("--gap 30 --lateness 10.5 --policy drop");
  std::erase_if(seals, [&](const std::string& line) {
    const Span seal(line);
    return std::ranges::any_of(overlapping, [&](const Span& other) {
      return seal.key == other.key && other.start < seal.start && seal.end <= other.end;
    });
  });
  EXPECT_EQ(seals, expected);
}

}  // namespace
}  // namespace wmark::test
