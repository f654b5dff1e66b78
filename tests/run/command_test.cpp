#include <gmock/gmock.h>

#include "cli/words.hpp"
#include "options/readers.hpp"
#include "support/expect.hpp"
#include "support/process.hpp"
#include "support/rows.hpp"
#include "support/scenario.hpp"
#include "support/wm.hpp"

namespace wmark::test {
namespace {

class RunCommand : public testing::Test {
 protected:
  Outcome run(const std::string& flags,
              const std::string& text = events_from("5,1 65,2 50,4 70,8 59,16 190,32 130,64")) {
    return wm("run " + flags, {folder_.write("events", text)});
  }

  TempFolder folder_;
};

TEST_F(RunCommand, PrintsRowsOfTheDocumentedShape) {
  const auto rows = split_lines(run("--size 60 --lateness 10 --by p",
                                    events_from("a:5,1 a:65,2 a:50,4 a:70,8 a:59,16 a:190,32"))
                                    .out);
  EXPECT_EQ(
      rows[0],
      R"({"kind":"seal","window_start":0,"window_end":60,"group":{"p":"a"},"revision":0,"values":{"events":2,"amount":5},"watermark":60})");
  EXPECT_EQ(
      rows[1],
      R"({"kind":"correction","window_start":0,"window_end":60,"group":{"p":"a"},"revision":1,"cause":"late","delta":{"events":1,"amount":16},"values":{"events":3,"amount":21},"watermark":180})");
}

TEST_F(RunCommand, RefusesWhatMakesNoSense) {
  for (const auto& [flags, message] : std::vector<std::pair<std::string, std::string>>{
           {"--size 60", "--lateness is required"},
           {"--size 60 --step 7 --lateness 0", "multiple"},
           {"--size 60 --slide 61 --lateness 0", "no longer"},
           {"--size 2d --slide 1s --lateness 0", "the limit is 100,000"},
           {"--size 60 --gap 5 --lateness 0", "--gap goes without"},
           {"--size 60 --lateness 0 --policy side", "--late-out"},
           {"--size 60 --lateness 0 --policy keep", "update, drop or side"},
           {"--size 36h --tz Asia/Seoul --lateness 0", "whole days"},
           {"--size 60 --lateness 0 -o " + folder_.path("events"),
            "both an input and an output"}}) {
    EXPECT_THAT(run(flags), FailsWith(2, message)) << flags;
  }
  EXPECT_THAT(run("--size 1h --lateness 0 --by regoin"),
              FailsWith(4, "no event has the field \"regoin\""));
}

TEST_F(RunCommand, RefusesToWriteToATopicThatEitherSideOfAJoinReads) {
  const std::string topic = "kafka://localhost:1/t";
  const std::string file = folder_.write("side.jsonl", "");
  const std::string flags = "join --on k --between=0,1 --lateness 0 --ledger " + folder_.path("db");
  for (const auto& [left, right] : {std::pair(topic, file), std::pair(file, topic)}) {
    EXPECT_THAT(wm(flags + " -o " + topic, {left, right}),
                FailsWith(2, "both an input and an output"));
  }
}

TEST_F(RunCommand, KeepsGroupsAsText) {
  const std::string events = R"({"event_time":1,"a":"=1+1","b":"x\u0000\u001b,\"y"}
{"event_time":1,"a":7}
{"event_time":1,"a":"7","b":null}
)";
  const auto json = split_lines(run("--size 10 --lateness 0 --by a,b", events).out);
  ASSERT_EQ(json.size(), 2);
  EXPECT_THAT(json[0], testing::HasSubstr(
                           R"("group":{"a":"7","b":null},"revision":0,"values":{"events":2,)"));
  EXPECT_THAT(json[1], testing::HasSubstr(R"({"a":"=1+1","b":"x\u0000\u001b,\"y"})"));
  EXPECT_THAT(run("--size 10 --lateness 0 --by a --format csv", events).out,
              testing::HasSubstr(",'=1+1,0,"));
  EXPECT_THAT(run("--size 10 --lateness 0 --by b --format table", events).out,
              testing::HasSubstr(R"(x\u0000\u001b)"));
}

TEST_F(RunCommand, SetsLateCsvRecordsAsideUnderTheirHeader) {
  run("--size 10 --lateness 0 --policy side --late-out " + folder_.path("late.csv"),
      "event_time;amount\r\n15;1\r\n3;\"2,5\"\r\n");
  EXPECT_EQ(folder_.read("late.csv"), "event_time;amount\r\n3;\"2,5\"\r\n");
}

TEST_F(RunCommand, TakesFlagsFromAFileButItsOwnWin) {
  const std::string config =
      folder_.write("job.toml",
                    "size = 60\nlateness = \"1h\"\nmax = [\"amount\"]\nidle_timeout = "
                    "\"off\"\ntarget = \"99%\"\n");
  EXPECT_EQ(run("--lateness 10 --config " + config).out,
            run("--size 60 --lateness 10 --max amount").out);
  EXPECT_THAT(run("--config " + folder_.write("bad.toml", "\nsise = 1\n")),
              FailsWith(2, "bad.toml:2: \"sise\""));
}

TEST_F(RunCommand, CanMoveTheWatermarkOnlyBetweenFiles) {
  const std::string first = folder_.write("first", events_from("25,1 3,2"));
  EXPECT_THAT(
      briefly(
          run("--size 10 --lateness 0 --advance file " + first, events_from("45,4 21,8 4,16")).out),
      testing::ElementsAre("seal [0,10) 2", "correction [0,10) 18", "seal [20,30) 9",
                           "seal [40,50) 4"));
}

TEST_F(RunCommand, SpendsNothingOnEmptyWindows) {
  EXPECT_EQ(briefly(run("--size 3us --slide 1us --lateness 0", events_from("0,1 1700000000,2")).out)
                .size(),
            6);
}

TEST_F(RunCommand, NamesWhatOutgrewTheMemory) {
  const std::string events = wm_ok("gen --events 30000 --span 1d");
  EXPECT_THAT(run("--size 1d --lateness 0 --by id --memory 100k", events),
              FailsWith(1, "too many groups"));
  EXPECT_THAT(
      run("--size 1 --lateness 0 --partition-by region --partitions moon --memory 100k", events),
      FailsWith(1, "partition moon has not spoken and holds the watermark"));
}

TEST_F(RunCommand, GivesTheSameRowsWhenSealedStateMovesToDisk) {
  for (int seed = 0; seed < scaled(80); ++seed) {
    const Scenario scenario = Scenario::make(seed, static_cast<Scenario::Kind>(seed % 4));
    const std::string flags = scenario.flags(folder_.path()) + " --block-bytes 64 ";
    const std::string expected = run(flags, lines_of(scenario.events)).out;
    std::string rows;
    Output out([&](std::string_view text) { rows += text; });
    StreamJob job = read_run_job(parse_run_words(words_of(flags + folder_.path("events"))), {out});
    job.sealed_memory_limit = seed % 8 < 4 ? 0 : 4000;
    run_stream(job, out, {});
    ASSERT_EQ(rows, expected) << seed;
  }
}

TEST_F(RunCommand, SealsAtOnceOnASlowPipeAndBySilence) {
  Child child("exec wm run - --size 1 --lateness 0 --idle-timeout 200ms", folder_.path());
  child.write(events_from("0,5 1.5,2"));
  ASSERT_TRUE(eventually([&] { return briefly(child.out()).size() == 2; })) << child.out();
  child.write(events_from("1.7,4"));
  ASSERT_TRUE(eventually([&] { return briefly(child.out()).size() == 3; })) << child.out();
  EXPECT_THAT(briefly(child.out()),
              testing::ElementsAre("seal [0,1) 5", "seal [1,2) 2", "correction [1,2) 6"));
}

TEST_F(RunCommand, KeepsTheRightSidesLateEventsOfASortedJoin) {
  const std::string on_time = R"({"k":1,"n":1,"event_time":1000})"
                              "\n";
  const std::string late = R"({"k":1,"n":2,"event_time":5})"
                           "\n";
  wm_ok("join --on k --between 0,1 --lateness 0 --horizon 1 --order-by n --right-late-out",
        {folder_.path("late"), folder_.write("left", on_time),
         folder_.write("right", late + on_time)});
  EXPECT_EQ(folder_.read("late"), late);
}

TEST_F(RunCommand, ReadsAnInnerJoinsRows) {
  folder_.write("left", events_from("a:10,1 b:20,2"));
  folder_.write("right", events_from("a:11,30 a:12,40 b:99,50"));
  const Outcome outcome = shell(
      "wm join left right --on p --between 0,5 --lateness 0 | wm run - --size 60 --lateness 5 --by "
      "p --sum right.amount",
      folder_.path());
  EXPECT_EQ(json_at(outcome.out, "values"), R"({"events":2,"amount":2,"sum_right.amount":70})")
      << outcome;
}

}  // namespace
}  // namespace wmark::test
