#include <sqlite3.h>

#include <filesystem>

#include "ledger/job_folder.hpp"

namespace wmark::test {
namespace {

using LedgerFile = JobFolder;

TEST_F(LedgerFile, CanBeReadByTheShellDuringARunButNotWritten) {
  Child child("exec wm run - --ledger job.db --by p " + job_, folder_.path());
  child.write(events_from("a:3,0.1 a:12,1 a:4,0.2") + "bad\n");
  const auto query = [&](const std::string& sql) {
    return shell("test -s job.db && sqlite3 job.db '" + sql + "'", folder_.path()).out;
  };
  ASSERT_TRUE(eventually(
      [&] { return query("SELECT window_end, p, amount FROM latest") == "10|a|0.3\n"; }));
  EXPECT_EQ(query("SELECT amount FROM sealed; SELECT cause, delta_amount FROM corrections; SELECT "
                  "count(*) FROM missed"),
            "0.1\nlate|0.2\n0\n");
  folder_.write("events", "");
  EXPECT_THAT(run_on("events", "--by p"), FailsWith(1, "a ledger has one writer"));
  child.close_input();
  EXPECT_EQ(child.wait().code, 0);
  EXPECT_EQ(query("SELECT line, record FROM bad_records"), "4|bad\n");
}

TEST_F(LedgerFile, KeepsNumbersExactAndNamesAsText) {
  const std::string name = "kind\";--";
  folder_.write(
      "events",
      R"({"event_time":1,"kind\";--":"x\u0000'y","amount":12345678901234567890.000000000001,"b":0.000001})"
      "\n");
  wm_ok("run --final --sum b " + job_, {folder_.path("events"), "--ledger", ledger_, "--by", name});
  EXPECT_THAT(
      ask("show"),
      testing::HasSubstr(
          R"({"kind\";--":"x\u0000'y"},"revision":0,"values":{"events":1,"amount":12345678901234567890.000000000001,"sum_b":0.000001})"));
}

TEST_F(LedgerFile, RefusesAnotherJob) {
  folder_.write("events", events_from("a:3,5"));
  EXPECT_THAT(run_on("events", "--by typo"), FailsWith(4, "typo"));
  feed("", "--by p");
  EXPECT_THAT(run_on("events", "--by p --size 20"),
              FailsWith(2, "it has --size 10s, and this run has --size 20s"));
  EXPECT_THAT(run_on("events"), FailsWith(2, "it has --by p, and this run has no --by"));
  EXPECT_THAT(run_on("events", "--by p --max amount"), FailsWith(2, "--max amount"));
}

TEST_F(LedgerFile, IsNotReplacedOnceItHasCountedEvents) {
  feed(events_from("a:3,5"));
  // The table has a row only for commits at which the job's clock was known.
  edit("DELETE FROM activity");
  EXPECT_THAT(run_on("events", "--by p"), FailsWith(2, "belongs to another job"));
}

TEST_F(LedgerFile, HoldsOpenStateThatIsLargerThanABlob) {
  int (*const lower_limit)(sqlite3*, char**, const sqlite3_api_routines*) =
      [](sqlite3* handle, char**, const sqlite3_api_routines*) {
        sqlite3_limit(handle, SQLITE_LIMIT_LENGTH, 4000);
        return SQLITE_OK;
      };
  std::string events;
  for (int group = 0; group < 2000; ++group)
    events += events_from("g" + std::to_string(group) + ":3,5");
  sqlite3_auto_extension(reinterpret_cast<void (*)()>(lower_limit));
  feed(events, "--by p");
  EXPECT_GT(Database(ledger_, Database::Open::existing)
                .integer("SELECT sum(length(piece)) FROM open_state"),
            4 * 4000);
  feed(events_from("g7:4,1"), "--by p --final");
  sqlite3_reset_auto_extension();
  EXPECT_EQ(shown().size(), 2000);
  EXPECT_EQ(json_at(ask("show --where p=g7"), "values"), R"({"events":2,"amount":6})");
}

TEST_F(LedgerFile, RefusesAJoinWithItsSidesSwapped) {
  const std::string left = folder_.write("left", events_from("a:3,5"));
  const std::string right = folder_.write("right", events_from("a:4,1"));
  const std::string join = "join --on p --between 0,5 --lateness 0 --ledger " + ledger_;
  wm_ok(join, {left, right});
  EXPECT_THAT(wm(join, {right, left}), FailsWith(2, "other side"));
}

TEST_F(LedgerFile, DoesNotMixFormatsInItsOutput) {
  const std::string output = "-o " + folder_.path("rows");
  feed(events_from("3,5 12,1"), output + " --format csv");
  EXPECT_THAT(run_on("events", output), FailsWith(2, "another --format"));
  feed(events_from("25,1"), output + " --format csv");
  EXPECT_EQ(split_lines(folder_.read("rows")).size(), 3);
}

TEST_F(LedgerFile, IsRefusedUntouchedIfNewerForeignOrDamaged) {
  ends_sound_ = false;
  EXPECT_THAT(wm("show", {ledger_}), FailsWith(3, "no such ledger"));
  feed(events_from("3,5 12,1"));
  const std::string sound = read_file(ledger_);
  const auto expect_refusal = [&](const std::string& message) {
    const std::string before = read_file(ledger_);
    EXPECT_THAT(run_on("events"), FailsWith(1, message));
    EXPECT_EQ(read_file(ledger_), before);
    write_file(ledger_, sound);
    for (const char* suffix : {"-wal", "-shm"}) std::filesystem::remove(ledger_ + suffix);
  };
  edit("PRAGMA user_version = 3");
  expect_refusal("use a newer wm");
  edit("PRAGMA application_id = 7");
  expect_refusal("not a wmark ledger");
  write_file(ledger_, "a letter that is long enough to have a header");
  expect_refusal("not a wmark ledger");
  write_file(ledger_, sound.substr(0, sound.size() / 2));
  expect_refusal("damaged");
  write_file(ledger_, std::string(sound).replace(8192 * 4, 8192, 8192, 'x'));
  expect_refusal("damaged");
  edit("UPDATE open_state SET piece = 'x' || piece");
  expect_refusal("fails its checksum");
}

TEST_F(LedgerFile, FailsVerificationAfterAnyEdit) {
  ends_sound_ = false;
  feed(events_from("a:3,5 b:4,1 a:12,1 a:5,2 a:25,1"), "--by p --max amount");
  const std::string sound = read_file(ledger_);
  EXPECT_EQ(json_at(ask("verify"), "ok"), "true");
  for (const char* sql :
       {"UPDATE facts SET v1 = 6 WHERE seq = 1", "UPDATE facts SET v2 = 9 WHERE seq = 2",
        "UPDATE facts SET g0 = 'c' WHERE seq = 2", "UPDATE facts SET d1 = 3, v1 = 8 WHERE seq = 3",
        "DELETE FROM facts WHERE seq = 2", "DELETE FROM runs WHERE kind = 'correction'",
        "UPDATE runs SET published_at = 1",
        "UPDATE runs SET window_start = -10 WHERE first_seq = 1", "DELETE FROM evidence",
        "DELETE FROM open_state", "UPDATE settings SET lateness = 5", "DROP VIEW latest",
        "DROP TABLE facts", "UPDATE sealed_state SET page = 'x' || page",
        "DELETE FROM sealed_state"}) {
    write_file(ledger_, sound);
    edit(sql);
    EXPECT_EQ(wm("verify", {ledger_}).code, 5) << sql;
  }
}

// The fixture is never made again: it stands for the ledgers that users have.
TEST_F(LedgerFile, OfFormat1StillOpensAndGoesOn) {
  const std::string fixtures = source_path("tests/ledger/fixtures/");
  sh("gzip -dc " + fixtures + "format-1.db.gz > job.db");
  const std::string as_released = read_file(ledger_);
  const auto format = [&] {
    return Database(ledger_, Database::Open::existing).integer("PRAGMA user_version");
  };
  EXPECT_EQ(ask("show"), read_file(fixtures + "format-1.latest.jsonl"));
  for (const char* reader : {"status", "verify"}) ask(reader);
  folder_.write("events", "");
  EXPECT_THAT(run_on("events"), FailsWith(2, "another job"));
  EXPECT_TRUE(read_file(ledger_) == as_released);
  EXPECT_EQ(format(), 1);
  job_ = "--size 20 --step 10 --lateness 0 --by p --distinct amount --avg amount --replay";
  feed(events_from("a:5,5@50 a:6,7@51 a:61,1@61"));
  EXPECT_EQ(format(), 2);
  EXPECT_EQ(json_at(ask("show --from 10 --to 20 --where p=a"), "values"),
            R"({"events":5,"amount":20,"avg_amount":4,"distinct_amount":4})");
  EXPECT_EQ(json_at(ask("show --from 50 --to 60"), "values.events"), "1");
}

TEST_F(LedgerFile, ShowsAllThatCameBeforeAnObstacleAndNamesIt) {
  const std::string good = events_from("3,5 12,1 4,2");
  folder_.write("events", good + "{\"event_time\":\"soon\"}\n");
  for (int attempt = 0; attempt < 2; ++attempt) {
    EXPECT_THAT(run_on("events"), FailsWith(4, "events:4"));
    EXPECT_THAT(shown(), testing::ElementsAre("correction [0,10) 7"));
    EXPECT_THAT(wm("status --check", {ledger_}), FailsWith(5, "events:4"));
  }
  folder_.write("events", good + events_from("13,1"));
  feed("");
  EXPECT_EQ(wm("status --check", {ledger_}).code, 0);

  folder_.write("events", events_from("3,5 12,1 4,3 13,1"));
  EXPECT_EQ(run_on("events").code, 4);
  EXPECT_THAT(wm("status --check", {ledger_}), FailsWith(5, "could not go on"));
}

TEST_F(LedgerFile, RestoredFromABackupWritesNoRowTwice) {
  const std::string output = "-o " + folder_.path("rows");
  feed(events_from("3,5 12,1"), output);
  const std::string backup = read_file(ledger_);
  const std::string cut =
      "truncate -s " + std::to_string(folder_.read("rows").size()) + " " + folder_.path("rows");
  feed(events_from("25,1"), output);
  sh("rm job.db*");
  write_file(ledger_, backup);
  for (int attempt = 0; attempt < 2; ++attempt)
    EXPECT_THAT(run_on("events", output), FailsWith(2, cut));
  sh(cut);
  feed("", output);
  EXPECT_THAT(briefly(folder_.read("rows")),
              testing::ElementsAre("seal [0,10) 5", "seal [10,20) 1"));
}

TEST_F(LedgerFile, SkipsARecordThatOverflowsIfAskedTo) {
  for (const char* windows :
       {"--size 10", "--size 10 --slide 5", "--size 10 --step 5", "--gap 10"}) {
    SCOPED_TRACE(windows);
    sh("rm -f job.db* events");
    job_ = std::string("--lateness 0 --on-bad skip ") + windows;
    feed(events_from("1,1e26"));
    EXPECT_THAT(feed(events_from("6,1e26 7,1 50,1")).err,
                testing::HasSubstr("events:2: a sum overflows"));
    EXPECT_THAT(shown(), testing::Contains(testing::EndsWith(" 100000000000000000000000001")));
    EXPECT_EQ(json_at(ask("status"), "bad"), "1");
  }
}

TEST_F(LedgerFile, JudgesALateOverflowByItsWindow) {
  feed(events_from("50,1 1,1e26 11,1e26"));
  EXPECT_EQ(shown().size(), 2);
  EXPECT_EQ(json_at(ask("status"), "late_amount"), "null");
  feed(events_from("2,1e26 3,1"), "--on-bad skip");
  EXPECT_THAT(shown(), testing::Contains("correction [0,10) 100000000000000000000000001"));
}

}  // namespace
}  // namespace wmark::test
