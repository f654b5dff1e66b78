// One wrong clock, silence and a late start must not make a wrong number.
#include <fmt/core.h>

#include <filesystem>

#include "cli/words.hpp"
#include "core/time.hpp"
#include "ledger/job_folder.hpp"
#include "options/readers.hpp"
#include "support/scenario.hpp"

namespace wmark::test {
namespace {

class Clocks : public JobFolder {
 protected:
  static int64_t from_now(int64_t seconds) { return wall_clock() / kSecond + seconds; }

  std::string counter(const char* name) { return json_at(ask("status"), name); }

  void begin_anew(const std::string& job) {
    job_ = job;
    std::filesystem::remove(ledger_);
    folder_.write("events", "");
  }

  // As `--start` does for a topic. The sources and flags are in `line`.
  std::vector<std::string> run_from(std::optional<int64_t> start, const std::string& line) {
    Output out([](std::string_view) {});
    Console console{out};
    std::vector<std::string> notices;
    console.environment.notify = [&](const std::string& text) { notices.push_back(text); };
    StreamJob job = read_run_job(parse_run_words(words_of(line + " --ledger " + ledger_)), console);
    if (start) job.input.kafka.start = *start * kSecond;
    run_stream(job, out, console.environment);
    return notices;
  }

  std::vector<std::string> feed_from(std::optional<int64_t> start, const std::string& text,
                                     const std::string& more = "") {
    append_file(folder_.path("events"), text);
    return run_from(start, folder_.path("events") + " " + job_ + more);
  }
};

TEST_F(Clocks, AWrongClockCannotVouchForItself) {
  const std::string wrong = fmt::format("{0},9@{0}", from_now(3000));
  for (const char* flags : {"", " --replay", " --replay --idle-timeout 30"}) {
    for (const std::string& events : {"3,5@3 " + wrong + " 6,2@6 12,1@12",  //
                                      wrong + " 3,5@3 6,2@6 12,1@12"}) {
      SCOPED_TRACE(flags + events);
      begin_anew(std::string("--size 10 --lateness 0 --keep-order") + flags);
      feed(events_from(events));
      EXPECT_THAT(shown(), testing::ElementsAre("seal [0,10) 7"));
      EXPECT_EQ(counter("future") + " " + counter("late"), "1 0");
    }
  }
  const std::string audit = "late --size 10 --lateness 0 --keep-order";
  const std::string events = folder_.path("events");
  EXPECT_EQ(json_at(wm_ok(audit + " --max-future 5m --idle-timeout 30", {events}), "late"), "0");
  EXPECT_EQ(json_at(wm_ok(audit, {events}), "late"), "3");
}

TEST_F(Clocks, FinalLeavesTheFutureOpen) {
  for (const char* windows : {"--size 10", "--size 10 --slide 3", "--size 10 --step 5", "--gap 5",
                              "--size 1d --tz Asia/Seoul"}) {
    for (const int64_t wrong : {from_now(3000), int64_t{253'402'000'000}}) {
      SCOPED_TRACE(fmt::format("{} {}", windows, wrong));
      begin_anew(std::string("--lateness 0 --time-unit s ") + windows);
      EXPECT_THAT(feed(events_from(fmt::format("3,5 {},9", wrong)), "--final").err,
                  testing::HasSubstr("--seal-through"));
      EXPECT_THAT(shown(), testing::AllOf(testing::Contains(testing::EndsWith(" 5")),
                                          testing::Each(testing::EndsWith(" 5"))));
      feed(events_from("200000,1"), "--final");
      EXPECT_EQ(counter("late"), "0");
    }
  }
}

TEST_F(Clocks, FinalSealsTodayButNotWhatIsAheadOfItsArrival) {
  job_ = "--size 1d --lateness 0";
  EXPECT_THAT(feed(events_from("3,5@3 900000,9@4"), "--final").err,
              testing::HasSubstr("--seal-through"));
  EXPECT_EQ(shown().size(), 1);
  feed(events_from(fmt::format("90000,2@90000 {},1", from_now(0))), "--final");
  EXPECT_EQ(shown().size(), 4);
  EXPECT_EQ(counter("late"), "0");
}

TEST_F(Clocks, FinalLeavesAJoinsFutureOpen) {
  wm_ok("join --on p --between 0,5 --lateness 0 --outer --final --ledger " + ledger_,
        {folder_.write("left", events_from(fmt::format("a:3,5 b:{},9", from_now(3000)))),
         folder_.write("right", events_from("c:4,1"))});
  EXPECT_EQ(split_lines(ask("show")).size(), 1);
  EXPECT_EQ(counter("watermark"), "8.000001");
}

TEST_F(Clocks, StepsThatSilenceSealedTakeCorrectionsAndBackfills) {
  job_ = "--size 40 --step 10 --lateness 0 --replay --idle-timeout 5 --id amount";
  // An event seals the first step, and silence the next two.
  feed(events_from("1,1@1 12,2@12 36,4@36"));
  feed(events_from("2,8@37 41,16@38"));
  EXPECT_THAT(shown("--to 40"), testing::ElementsAre("seal [0,10) 1", "correction [0,20) 11",
                                                     "correction [0,30) 11", "seal [0,40) 15"));
  EXPECT_THAT(shown("--view missed"), testing::ElementsAre("missed [0,10) 8"));
  EXPECT_EQ(json_at(ask("explain --to 20"), "late"), R"({"events":1,"amount":8})");

  wm_ok("backfill --from 0 --to 40 --reason fix",
        {ledger_, folder_.write("fixed", events_from("1,1 25,32"))});
  feed(events_from("3,64@39"));
  EXPECT_THAT(shown("--to 40"),
              testing::ElementsAre("seal [0,10) 1", "correction [0,20) 65", "correction [0,30) 97",
                                   "correction [0,40) 97"));
}

TEST_F(Clocks, AJobPublishesOnlyWholeWindowsAfterItsStart) {
  size_t whole_rows = 0;
  for (int seed = 0; seed < scaled(48); ++seed) {
    Scenario scenario = Scenario::make(seed, static_cast<Scenario::Kind>(seed % 4));
    scenario.policy = "update";
    scenario.horizon.reset();
    scenario.dedupes = false;
    scenario.restates_steps = scenario.kind == Scenario::Kind::cumulative;
    begin_anew(scenario.flags("."));
    SCOPED_TRACE(std::to_string(seed) + ": " + job_);
    const int64_t start = scenario.events[scenario.events.size() / 3].ingest;
    // No event that arrived earlier may be dated later.
    for (SampleEvent& event : scenario.events) event.time = std::min(event.time, event.ingest);
    auto expected =
        upserted(wm_ok("run " + job_, {folder_.write("all", lines_of(scenario.events))}));
    const int64_t first_whole = start + (seed % 4 == 3 ? scenario.size : 0);
    std::erase_if(expected, [&](const auto& row) { return std::stoll(row.first) < first_whole; });

    std::erase_if(scenario.events, [&](const SampleEvent& event) { return event.ingest < start; });
    const auto middle = scenario.events.begin() + std::ssize(scenario.events) / 2 + 1;
    feed_from(start, lines_of({scenario.events.begin(), middle}));
    ASSERT_EQ(wm("verify", {ledger_}).err, "");
    // Only the first run's start counts.
    feed_from(seed % 3 == 0 ? std::optional(start + 50) : std::nullopt,
              lines_of({middle, scenario.events.end()}), " --final");
    ASSERT_EQ(upserted(ask("show")), expected);
    ASSERT_EQ(wm("verify", {ledger_}).err, "");
    whole_rows += expected.size();
  }
  EXPECT_GT(whole_rows, scaled(48));
}

TEST_F(Clocks, ABackfillMakesAWindowFromBeforeTheStartWhole) {
  job_ += " --id amount";
  EXPECT_THAT(feed_from(5, events_from("6,2 12,4 7,8")),
              testing::Contains(testing::HasSubstr("--start")));
  EXPECT_THAT(shown(), testing::IsEmpty());
  wm_ok("backfill --from 0 --to 10 --reason fill",
        {ledger_, folder_.write("fixed", events_from("1,1 6,2 7,8"))});
  feed(events_from("8,16"));
  EXPECT_THAT(shown(), testing::ElementsAre("correction [0,10) 27"));
}

TEST_F(Clocks, AnOuterJoinWithholdsALoneRowWhoseMatchMayPrecedeItsStart) {
  JobShape shape;
  shape.make_join({{"key"}, -5 * kSecond, 5 * kSecond, true});
  struct Times : RowListener {
    void on_row(const Row& row) override {
      left.push_back(row.values[JoinShape::left_time].whole_part());
    }
    std::vector<int64_t> left;
  } times;
  Engine engine({.shape = shape, .begins_at = 100 * kSecond}, times);
  engine.start();
  const Batch lefts{.event_time = {104 * kSecond, 105 * kSecond},
                    .ingest_time = {kNoTime, kNoTime},
                    .numbers = {{Decimal(), Decimal()}},
                    .keys = {{Key("a"), Key("b")}, {Key("1"), Key("2")}}};
  engine.add({&lefts, 0, 2});
  engine.seal_everything();
  EXPECT_THAT(times.left, testing::ElementsAre(105));
  ends_sound_ = false;
}

}  // namespace
}  // namespace wmark::test
