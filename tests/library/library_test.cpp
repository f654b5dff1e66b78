// The shared library, through its public header.
#include <gmock/gmock.h>

#include <functional>
#include <wmark/wmark.hpp>

#include "support/arrow_stream.hpp"
#include "support/files.hpp"
#include "support/wm.hpp"

namespace wmark::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

using Numbers = std::vector<int64_t>;

Array events_at(const Numbers& times, const Numbers& amounts) {
  return record("", {column("event_time", "l", times), column("amount", "l", amounts)});
}

Result add(Job& job, const Array& events) {
  HandMadeStream table(events, 2);
  ArrowArrayStream stream = table.open();
  return job.add(stream);
}

std::pair<int, std::string> failure_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const Failure& failure) {
    return {failure.exit_code(), failure.what()};
  }
  return {0, ""};
}

TEST(Library, EachCallOfAJobReturnsTheRowsThatItPublished) {
  Job job(words_of("--size 60 --lateness 10"));
  EXPECT_EQ(add(job, events_at({5, 65, 50}, {1, 2, 4})).output, "");
  EXPECT_EQ(add(job, events_at({70, 59}, {8, 16})).output,
            R"({"kind":"seal","window_start":0,"window_end":60,"group":{},"revision":0,)"
            R"("values":{"events":2,"amount":5},"watermark":60})"
            "\n");

  Job moved = std::move(job);
  EXPECT_EQ(moved.publish_corrections().output,
            R"({"kind":"correction","window_start":0,"window_end":60,"group":{},"revision":1,)"
            R"("cause":"late","delta":{"events":1,"amount":16},)"
            R"("values":{"events":3,"amount":21},"watermark":60})"
            "\n");
  EXPECT_EQ(moved.finish().output,
            R"({"kind":"seal","window_start":60,"window_end":120,"group":{},"revision":0,)"
            R"("values":{"events":2,"amount":10},"watermark":120})"
            "\n");
  EXPECT_EQ(moved.finish().output, "");
}

TEST(Library, AJobGivesTheRowsOfRunHoweverItsEventsAreDivided) {
  constexpr int64_t kEvents = 300;
  Numbers times;
  Numbers amounts;
  std::string csv = "event_time,amount\n";
  for (int64_t row = 0; row < kEvents; ++row) {
    times.push_back(1000 + row * 5 - row * 7919 % 97);
    amounts.push_back(row % 4);
    csv += std::to_string(times.back()) + "," + std::to_string(amounts.back()) + "\n";
  }
  TempFolder folder;
  const std::string file = folder.write("same.csv", csv);

  for (const std::string flags :
       {"--size 60 --lateness 5 --by amount", "--size 60 --slide 20 --lateness 5 --policy drop",
        "--size 5m --step 1m --lateness 5 --distinct amount --format csv",
        "--gap 7 --lateness 5 --max amount", "--size 60 --lateness 5 --dedupe event_time",
        "--size 60 --lateness 5 --partition-by amount --partitions 0,1,2,3 --policy drop"}) {
    const std::string expected = wm_ok("run " + flags, {file});
    for (const int64_t rows : {int64_t{1}, int64_t{75}, kEvents}) {
      Job job(words_of(flags));
      std::string output;
      for (int64_t first = 0; first < kEvents; first += rows) {
        const auto part = [&](const Numbers& all) {
          return Numbers(all.begin() + first, all.begin() + first + rows);
        };
        output += add(job, events_at(part(times), part(amounts))).output;
      }
      EXPECT_EQ(output + job.finish().output, expected) << flags << ", " << rows << " at a time";
    }
  }
}

TEST(Library, AJobGoesOnAfterABadEvent) {
  Job job(words_of("--size 60 --lateness 0"));
  const Array third_is_null = record("", {column("event_time", "l", {1, 61, 0, 62}, "\x0B")});
  EXPECT_THAT(failure_of([&] { static_cast<void>(add(job, third_is_null)); }),
              Pair(4, "<batch>:3: event_time has no value"));
  EXPECT_THAT(job.publish_corrections().output, HasSubstr(R"("window_end":60)"));
  EXPECT_EQ(add(job, events_at({63}, {7})).output, "");
  EXPECT_THAT(job.finish().output, HasSubstr(R"("values":{"events":2,"amount":7})"));
}

Array huge_amounts_at(const Numbers& times) {
  // A decimal with a scale of -26, whose values are two words each.
  Numbers ones;
  for (size_t row = 0; row < times.size(); ++row) ones.insert(ones.end(), {1, 0});
  Array amounts = column("amount", "d:1,-26", ones);
  amounts.length = std::ssize(times);
  return record("", {column("event_time", "l", times), amounts});
}

TEST(Library, AJobGoesOnWithoutAnEventThatWouldOverflow) {
  for (const std::string windows : {"--size 60", "--size 60 --step 2", "--gap 60"}) {
    Job job(words_of(windows + " --lateness 0"));
    EXPECT_THAT(failure_of([&] { static_cast<void>(add(job, huge_amounts_at({1, 2}))); }),
                Pair(4, HasSubstr("<batch>:2: a sum overflows")));
    EXPECT_EQ(add(job, events_at({1}, {7})).output, "");
    EXPECT_THAT(job.finish().output,
                HasSubstr(R"({"events":2,"amount":100000000000000000000000007})"));
  }
}

TEST(Library, AJobEndsIfTwoSessionsOverflowAsTheyMerge) {
  Job job(words_of("--gap 20 --lateness 1h"));
  EXPECT_EQ(add(job, huge_amounts_at({1, 31})).output, "");
  EXPECT_THAT(failure_of([&] { static_cast<void>(add(job, events_at({16}, {1}))); }),
              Pair(4, HasSubstr("overflows")));
  EXPECT_THAT(failure_of([&] { static_cast<void>(job.finish()); }),
              Pair(4, HasSubstr("cannot go on")));
}

TEST(Library, AJobReturnsEachNoticeOnce) {
  Job job(words_of("--size 60 --lateness 0"));
  const Array no_amounts = record("", {column("event_time", "l", {1})});
  EXPECT_THAT(add(job, no_amounts).notices, ElementsAre(HasSubstr("--amount")));
  EXPECT_THAT(add(job, no_amounts).notices, ElementsAre());
}

TEST(Library, AJobRefusesWhatItCannotDo) {
  const auto refusal = [](const std::string& flags) {
    return failure_of([&] { const Job job(words_of(flags)); });
  };
  EXPECT_THAT(refusal("--size 60"), Pair(2, HasSubstr("--lateness")));
  EXPECT_THAT(refusal("--size 60 --lateness 0 --ledger a.db"), Pair(2, HasSubstr("no --ledger")));
  EXPECT_THAT(refusal("--size 60 --lateness 0 a.jsonl"), Pair(2, HasSubstr("only flags")));
  EXPECT_THAT(refusal("--size 60 --lateness 0 --format parquet"),
              Pair(2, HasSubstr("not as Parquet")));

  EXPECT_THAT(refusal("--size 60 --lateness 0 --emit latest"), Pair(2, HasSubstr("use run")));
  EXPECT_THAT(refusal("--size 60 --lateness 0 --emit changes --memory 1GiB"), Pair(0, ""));

  Job job(words_of("--size 60 --lateness 0"));
  ArrowArrayStream released{};
  EXPECT_THAT(failure_of([&] { static_cast<void>(job.add(released)); }),
              Pair(4, HasSubstr("read already")));
}

TEST(Library, NamedOptionsDoWhatWordsDo) {
  const Options options =
      Options().set("size", "60").set("lateness", "10").set("time_format", "iso").set("keep-order");
  const Array events = events_at({5, 70, 6}, {1, 2, 4});
  Job named(options);
  Job worded({"--size=60", "--lateness=10", "--time-format=iso", "--keep-order"});
  EXPECT_EQ(add(named, events).output, add(worded, events).output);
  EXPECT_EQ(named.finish().output, worded.finish().output);

  TempFolder folder;
  HandMadeStream table(events_at({5}, {2}), 2);
  ArrowArrayStream stream = table.open();
  EXPECT_THAT(
      call("late", {folder.write("first.csv", "event_time\n70\n")}, options, &stream).output,
      HasSubstr(R"("late_by_window":{"1970-01-01T00:00:00Z":1})"));
}

TEST(Library, NamedOptionsAreCheckedAgainstTheTable) {
  const auto refusal = [](const std::string& command, const Options& options) {
    return failure_of([&] { static_cast<void>(call(command, {"x"}, options)); });
  };
  EXPECT_THAT(refusal("run", Options().set("sise", "1")), Pair(2, HasSubstr("mean --size?")));
  EXPECT_THAT(refusal("run", Options().set("size")), Pair(2, HasSubstr("needs a value")));
  EXPECT_THAT(refusal("run", Options().set("final", "no")), Pair(2, HasSubstr("takes no value")));
  EXPECT_THAT(refusal("rnu", {}), Pair(2, HasSubstr("did you mean run?")));
  EXPECT_THAT(refusal("manual", {}), Pair(2, HasSubstr("only for the command line")));
}

// As the manual of the first release has it.
TEST(Library, CallTakesWordsInBraces) {
  TempFolder folder;
  const std::string file = folder.write("events.csv", "event_time,amount\n70,1\n");
  const char* const path = file.c_str();
  EXPECT_THAT(call({"close", "--size=1m", "--lateness=30s", "--", path}).output,
              HasSubstr(R"("final":{"60":{"events":1,"amount":1}})"));
  Job job({"--size=1m", "--lateness=30s"});
  EXPECT_EQ(job.finish().output, "");
}

TEST(Library, CallTakesAStreamAsItsLastSource) {
  TempFolder folder;
  const std::string first = folder.write("first.csv", "event_time,amount\n70,1\n");
  HandMadeStream table(events_at({5}, {2}), 2);
  ArrowArrayStream stream = table.open();
  EXPECT_EQ(call({"late", first, "--size=60", "--lateness=10"}, &stream).output,
            R"({"size":60,"lateness":10,"on_time":1,"late":1,"late_by_window":{"0":1}})"
            "\n");
  EXPECT_THAT(failure_of([&] { static_cast<void>(call({"skew", folder.path("absent")})); }),
              Pair(3, HasSubstr("no such file")));
}

}  // namespace
}  // namespace wmark::test
