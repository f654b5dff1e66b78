// When two events are the same event, and when two keys are the same key.
#include <fmt/core.h>

#include <filesystem>

#include "ledger/job_folder.hpp"
#include "support/random.hpp"

namespace wmark::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Identity : public JobFolder {
 protected:
  // Those that `wm run` finds, with no ledger.
  std::string duplicates(const std::string& flags, const std::string& events) {
    return json_at(wm_ok("run --lateness 0 -o /dev/null --summary - " + flags,
                         {folder_.write("alone", events)}),
                   "duplicates");
  }

  Outcome join(const std::string& flags, const std::string& left, const std::string& right) {
    return wm("join --between 0,5 --lateness 0 " + flags,
              {folder_.write("left", left), folder_.write("right", right)});
  }

  // The fixtures' README says how each was made.
  void unpack(const std::string& name) {
    sh("gzip -dc " + source_path("tests/ledger/fixtures/operators/" + name + ".db.gz") +
       " > job.db");
  }

  void TearDown() override {
    ends_sound_ = std::filesystem::exists(ledger_);
    JobFolder::TearDown();
  }
};

TEST_F(Identity, AnIdLastsWhileItsWindowCanChange) {
  const std::string events = events_from("a:0,1 b:200000,1 a:0,1");
  EXPECT_EQ(duplicates("--dedupe p --size 10", events), "1");
  EXPECT_EQ(duplicates("--dedupe p --gap 10", events), "1");
  EXPECT_EQ(duplicates("--dedupe p --size 10 --horizon 199991", events), "1");
  EXPECT_EQ(duplicates("--dedupe p --size 10 --horizon 199990", events), "0");
  EXPECT_EQ(duplicates("--dedupe p --size 7d --policy drop", events), "1");
  EXPECT_EQ(duplicates("--dedupe p --size 10 --policy drop", events), "0");
  EXPECT_EQ(duplicates("--dedupe p --size 10 --dedupe-within 24h", events), "0");
  EXPECT_EQ(duplicates("--dedupe p --size 10 --policy drop", events_from("a:0,1 b:86399,1 a:0,1")),
            "1");
}

TEST_F(Identity, OldIdsMoveToDiskAndStillCount) {
  constexpr int64_t kIds = 12'000;  // In memory they would take twice what is allowed.
  Random random(1);
  std::array<std::string, 3> parts;
  int64_t repeats = 0;
  const auto line_of = [](int64_t id) {
    return events_from(
        fmt::format("{}{}:{},1", id % 2 == 0 ? "" : "an-id-of-many-bytes-", id, id * 600));
  };
  for (int64_t id = 0; id < kIds; ++id) {
    std::string& part = parts[static_cast<size_t>(id * 3 / kIds)];
    part += line_of(id);
    if (!random.one_in(20)) continue;
    part += line_of(random.between(0, id));
    ++repeats;
  }
  const std::string all = parts[0] + parts[1] + parts[2];
  const std::string flags = "--size 30d --dedupe p --memory 256KiB --block-bytes 4096";
  EXPECT_EQ(duplicates(flags, all), std::to_string(repeats));
  EXPECT_THAT(wm("windows " + flags, {folder_.path("alone")}).err,
              HasSubstr(fmt::format("left out {} duplicates", repeats)));

  job_ = flags + " --lateness 0 --cache-bytes 1";
  for (const std::string& part : parts) feed(part);
  EXPECT_EQ(json_at(ask("status"), "duplicates"), std::to_string(repeats));

  // A horizon frees them.
  const auto pages = [&] {
    return Database(ledger_, Database::Open::create)
        .integer("SELECT count(*) FROM sealed_state WHERE kind = 15");
  };
  const int64_t before = pages();
  std::string more;
  for (int64_t id = kIds; id < kIds + 4000; ++id) more += line_of(id);
  feed(more, "--horizon 1d");
  EXPECT_LT(pages(), before / 2);
}

TEST_F(Identity, AnIdMayHaveSeveralFieldsAndNoneMayBeEmpty) {
  const std::string events = "a,b,event_time\nA,1,1\nA,2,1\nB,1,1\nA,2,1\n,1,1\n,1,1\nA,,1\nA,,1\n";
  EXPECT_EQ(duplicates("--size 10 --dedupe a,b", events), "1");
  EXPECT_EQ(duplicates("--size 10 --dedupe a --dedupe b", events), "1");
  for (const char* fields : {"p", "p,amount", "amount,p", "amount,p,event_time"})
    EXPECT_EQ(duplicates(std::string("--size 10 --dedupe ") + fields, events_from(":1,1 :1,1")),
              "0");

  job_ += " --dedupe a --dedupe b";
  feed(events, "--final");
  EXPECT_EQ(
      json_at(wm_ok("backfill --from 0 --to 10 --reason same", {ledger_, folder_.path("events")}),
              "windows"),
      "[]");
}

TEST_F(Identity, ABackfillDoesNotTakeADevicesIdForAnEvents) {
  job_ += " --id p";
  const std::string events = events_from("s:1,1 s:2,2 t:3,4 s:11,8 z:50,1");
  feed(events);
  const auto backfill = [&](const std::string& range) {
    return wm("backfill --reason fix " + range, {ledger_, folder_.path("events")}).err;
  };
  EXPECT_THAT(backfill("--from 0 --to 10"), HasSubstr("ids repeat"));
  backfill("--from 10 --to 20");  // Here the id comes just once.
  feed(events_from("t:3,16 s:12,32 new:4,64"));
  EXPECT_EQ(json_at(ask("status"), "duplicates"), "0");
  EXPECT_THAT(shown("--view missed"), ElementsAre("missed [0,10) 16", "missed [10,20) 32"));
  EXPECT_THAT(shown(), ElementsAre("correction [0,10) 71", "seal [10,20) 8"));
}

TEST_F(Identity, ABackfillReadsFilesInStepAsTheJobDid) {
  job_ += " --dedupe p --partition-by @file";
  folder_.write("in/a.jsonl", events_from("s:1,1@1 x:3,2@9 z:50,0@50"));
  folder_.write("in/b.jsonl", events_from("x:2,4@2 y:50,0@50"));
  ASSERT_EQ(run_on("in").code, 0);
  wm_ok("backfill --from 0 --to 10 --reason same", {ledger_, folder_.path("in")});
  EXPECT_THAT(shown(), ElementsAre("seal [0,10) 5"));
}

TEST_F(Identity, ABackfillDoesNotRestoreARepeatThatTheJobMissed) {
  job_ += " --dedupe p --policy drop";
  feed(events_from("a:1,1 c:1,0 z:200000,2 a:1,1 b:2,4 c:200001,8"), "--final");
  wm_ok("backfill --from 0 --to 200010 --reason same", {ledger_, folder_.path("events")});
  EXPECT_THAT(shown(), ElementsAre("correction [0,10) 5", "seal [200000,200010) 10"));
}

TEST_F(Identity, JoinKeysDifferButForAWholeNumbersZeroFraction) {
  const auto matches = [&](const std::string& left, const std::string& right) {
    return !join("--left-on a --left-on b --right-on c,d", "a,b,event_time\n" + left + ",1\n",
                 "c,d,event_time\n" + right + ",2\n")
                .out.empty();
  };
  EXPECT_TRUE(matches("101,x", "101.0,x"));
  EXPECT_TRUE(matches("1.5,-7.000", "1.5,-7"));
  for (const auto& [left, right] : std::vector<std::pair<std::string, std::string>>{{"007", "7"},
                                                                                    {"1.10", "1.1"},
                                                                                    {"v1.0", "v1"},
                                                                                    {"1.0.0", "1"},
                                                                                    {"1.", "1"},
                                                                                    {"-.0", "-"}})
    EXPECT_FALSE(matches("x," + left, "x," + right)) << left;
}

TEST_F(Identity, ExplainFindsALateEventUnderEitherSpellingOfItsKey) {
  join("--on p --ledger " + ledger_, events_from("101:10,1@1 x:30,1@2"),
       events_from("y:30,1@3 101.0:12,1@4"));
  EXPECT_THAT(ask("explain --events --format table"), HasSubstr("right:2"));
}

TEST_F(Identity, AJoinThatMatchesNothingShowsAKeyOfEachSide) {
  const std::string left = "{\"event_time\":0}\n" + events_from("A-1:1,1");
  EXPECT_THAT(join("--on p", left, events_from("a1:2,1")).err,
              HasSubstr(R"(a left key is "A-1" and a right key is "a1")"));
  EXPECT_THAT(join("--on p", left, events_from("a1:2,1 A-1:3,1")).err,
              testing::Not(HasSubstr("left key")));
}

TEST_F(Identity, EachSideOfAJoinHasItsOwnDuplicates) {
  const std::string events = events_from("k:1,1 k:1,1 k:1,2");
  EXPECT_EQ(split_lines(join("--on p --dedupe p,amount", events, events).out).size(), 4);
  EXPECT_EQ(
      split_lines(join("--on p --right-dedupe p --dedupe-within 1h", events, events).out).size(),
      3);
  const std::string flags = "--on p --left-dedupe p --right-dedupe amount --ledger " + ledger_;
  join(flags, events, events);
  EXPECT_THAT(join(flags, events + events, events + events).err, HasSubstr("6 duplicates"));
  EXPECT_EQ(split_lines(ask("show")).size(), 2);
}

TEST_F(Identity, IdsAndStepsThatTheFirstVersionSavedGoOn) {
  unpack("steps");
  job_ = "--size 40 --step 10 --lateness 0 --replay --idle-timeout 5 --dedupe p --id p";
  // `b` was read, and `s` only backfilled. Steps that silence sealed then were not kept.
  feed(events_from("b:50,2@200001 s:3,16@200001 n:2,32@200001"));
  EXPECT_EQ(json_at(ask("status"), "duplicates"), "2");
  EXPECT_THAT(shown("--to 40"), ElementsAre("seal [0,10) 1", "seal [0,20) 1", "seal [0,30) 1",
                                            "correction [0,40) 49"));
}

TEST_F(Identity, SessionsThatTheFirstVersionSavedGoOn) {
  unpack("sessions");
  job_ = "--gap 10 --horizon 15 --lateness 0";
  feed(events_from("120,4 128,8 105,16"), "--final");
  EXPECT_THAT(shown(), ElementsAre("correction [100,110) 2", "seal [112,138) 13"));
}

TEST_F(Identity, JoinKeysThatTheFirstVersionSavedStillMatch) {
  unpack("join");
  const Outcome outcome = join("--on p --outer --final --ledger " + ledger_, events_from("103:4,1"),
                               events_from("101:2,1 102.00:2,1"));
  ASSERT_EQ(outcome.code, 0) << outcome;
  std::vector<std::string> pairs;
  for (const auto& [pair, sides] : upserted(ask("show"))) pairs.push_back(pair);
  EXPECT_THAT(pairs, ElementsAre("\"1:2\"", "\"2:3\"", "\"3:1\""));
}

}  // namespace
}  // namespace wmark::test
