// Ledgers that the released program wrote, of every kind of job, and plans from later programs.
#include <filesystem>

#include "ledger/faulty_disk.hpp"
#include "ledger/job_folder.hpp"
#include "ledger/job_record.hpp"
#include "ledger/ledger.hpp"
#include "plan/plan_fields.hpp"

namespace wmark::test {
namespace {

constexpr const char* kBackfillFlags =
    "backfill --from 2026-01-01T00:00Z --to 2026-01-01T01:10Z --reason again --yes";

// The parameter is a name in jobs.txt. The fixtures stand for users' ledgers, so they stay as the
// released program made them.
class Format1 : public JobFolder, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    const std::string fixtures = source_path("tests/ledger/fixtures/format-1-kinds/");
    sh("tar -xzf " + fixtures + "ledgers.tar.gz");
    for (const std::string& line : split_lines(read_file(fixtures + "jobs.txt"))) {
      if (line.starts_with(GetParam() + " ")) words_ = words_of(line.substr(line.find(' ')));
    }
    for (std::string& word : words_) {
      if (word.ends_with(".jsonl")) word = folder_.path(word);
    }
    released_ = folder_.read(GetParam() + ".db");
    write_file(ledger_, released_);
  }

  Outcome run_into(const std::string& ledger, const std::string& more = "") {
    std::vector<std::string> words = words_;
    std::ranges::copy(words_of(more + " --ledger " + ledger), std::back_inserter(words));
    return wm_words(words);
  }

  // The same history, written by this program.
  std::string make_twin() {
    std::string twin = folder_.path("twin.db");
    EXPECT_EQ(run_into(twin).code, 0);
    if (GetParam() == "backfilled") {
      wm_ok("backfill --from 2026-01-01T00:00Z --to 2026-01-01T01:00Z --reason fix",
            {twin, folder_.path("fixed.jsonl")});
    }
    return twin;
  }

  void add_events() { append_file(folder_.path("first.jsonl"), folder_.read("second.jsonl")); }
  int64_t format() {
    return Database(ledger_, Database::Open::existing).integer("PRAGMA user_version");
  }
  bool has_fixed_windows() { return Ledger(ledger_).plan().find<FixedWindowsStage>() != nullptr; }

  std::vector<std::string> words_;
  std::string released_;
};

TEST_P(Format1, AnswersReadersAndIsLeftUntouched) {
  EXPECT_EQ(ask("show"), folder_.read(GetParam() + ".shown"));
  for (const char* reader :
       {"show --view sealed", "explain --events", "status", "sources", "verify"})
    EXPECT_NE(ask(reader), "") << reader;
  if (has_fixed_windows()) {
    EXPECT_NE(ask("report --out " + folder_.path("report")), "");
    EXPECT_THAT(wm_ok(kBackfillFlags, {"--dry-run", ledger_, folder_.path("fixed.jsonl")}),
                testing::HasSubstr(R"("applied":false)"));
  }
  EXPECT_THAT(run_into(ledger_, "--amount other"), FailsWith(2, "another job"));
  EXPECT_THAT(run_into(ledger_, "--time-unit ms"), FailsWith(2, "to --time-unit ms"));
  EXPECT_TRUE(read_file(ledger_) == released_);
  EXPECT_EQ(format(), 1);
}

TEST_P(Format1, HasThePlanThatItsFlagsGiveToday) {
  Plan expected = Ledger(make_twin()).plan();
  if (GetParam() == "left-key") {  // Format 1 did not record the right key of this job.
    std::get<IntervalJoinStage>(expected.stages.back()).on[1].clear();
    expected.sources[1].columns.clear();
  }
  EXPECT_EQ(fields_of(Ledger(ledger_).plan()), fields_of(expected));
}

TEST_P(Format1, IsMigratedByItsFirstRunAndGoesOn) {
  const std::string twin = make_twin();
  add_events();
  for (const std::string& ledger : {ledger_, twin}) {
    const Outcome outcome = run_into(ledger, "--final");
    EXPECT_EQ(outcome.code, 0) << outcome;
    EXPECT_THAT(outcome.err, testing::HasSubstr("read 80:"));
  }
  EXPECT_EQ(format(), 2);
  EXPECT_EQ(upserted(ask("show")), upserted(wm_ok("show", {twin})));
  EXPECT_EQ(fields_of(Ledger(ledger_).plan()), fields_of(Ledger(twin).plan()));
  EXPECT_EQ(
      Ledger(ledger_).database().integer("SELECT count(*) FROM sqlite_master WHERE name = 'job'"),
      0);
}

TEST_P(Format1, IsMigratedByABackfillOrRefusesIt) {
  const std::string fixed = folder_.path("fixed.jsonl");
  const PlanFields before = fields_of(Ledger(ledger_).plan());
  if (!has_fixed_windows()) {
    EXPECT_THAT(wm(kBackfillFlags, {ledger_, fixed}), FailsWith(2, "needs fixed windows"));
    EXPECT_TRUE(read_file(ledger_) == released_);
    return;
  }
  const std::string twin = make_twin();
  for (const std::string& ledger : {ledger_, twin}) wm_ok(kBackfillFlags, {ledger, fixed});
  EXPECT_EQ(format(), 2);
  EXPECT_EQ(fields_of(Ledger(ledger_).plan()), before);
  EXPECT_EQ(upserted(ask("show")), upserted(wm_ok("show", {twin})));
}

// The power fails at each write and sync in turn, until the migration has been committed.
TEST_P(Format1, LosesNothingIfTheMigrationIsCutShort) {
  const std::string twin = make_twin();
  add_events();
  ASSERT_EQ(run_into(twin, "--final").code, 0);
  const auto expected = upserted(wm_ok("show", {twin}));
  int64_t operations = 0;
  for (bool is_migrated = false; !is_migrated; ++operations) {
    SCOPED_TRACE(operations);
    for (const char* suffix : {"-wal", "-shm"}) std::filesystem::remove(ledger_ + suffix);
    write_file(ledger_, released_);
    {
      const FaultyDisk disk(FaultyDisk::Fault::loses_power, operations);
      ASSERT_EQ(run_into(ledger_, "--final").code, 1);
      Random random(static_cast<int>(operations));
      FaultyDisk::restart(ledger_, random);
    }
    const FaultyDisk without_real_syncs(FaultyDisk::Fault::fills, kNever);
    is_migrated = format() == 2;
    ASSERT_EQ(wm("verify", {ledger_}).err, "");
    ASSERT_EQ(ask("show"), folder_.read(GetParam() + ".shown"));
    ASSERT_EQ(run_into(ledger_, "--final").code, 0);
    ASSERT_EQ(upserted(ask("show")), expected);
  }
  EXPECT_GT(operations, 3);
}

INSTANTIATE_TEST_SUITE_P(Kinds, Format1,
                         testing::Values("tumbling", "hopping", "cumulative", "sessions", "dedupe",
                                         "join", "left-key", "backfilled"));

class StoredPlan : public JobFolder {};

// tests/live goes on with this one, since that needs a broker.
TEST_F(StoredPlan, OfATopicInFormat1AnswersReadersUntouched) {
  sh("gzip -dc " + source_path("tests/live/format-1-topic.db.gz") + " > job.db");
  const std::string released = read_file(ledger_);
  for (const char* reader : {"show", "explain", "status", "verify"}) EXPECT_NE(ask(reader), "");
  EXPECT_EQ(split_lines(ask("sources")).size(), 3);
  EXPECT_TRUE(read_file(ledger_) == released);
}

TEST_F(StoredPlan, IsRefusedUntouchedIfItHasAnythingUnknown) {
  ends_sound_ = false;
  feed(events_from("3,5 12,1"));
  const std::string sound = read_file(ledger_);
  for (const auto& [sql, named] : std::vector<std::pair<std::string, std::string>>{
           {"UPDATE plan SET value = '2' WHERE tag = 'version'", R"(the version "2")"},
           {"UPDATE plan SET value = 'rank' WHERE tag = 'stages[0]'", R"(the stage "rank")"},
           {"INSERT INTO plan (tag, value) VALUES ('stages[0].having', 'x')",
            R"(the field "stages[0].having")"}}) {
    write_file(ledger_, sound);
    {
      // As a later program would write it, with a checksum that fits.
      const Database database(ledger_, Database::Open::existing);
      JobRecord record = read_job_record(database);
      database.execute(sql);
      write_checkpoint(database, record.checkpoint);
    }
    const std::string newer = read_file(ledger_);
    EXPECT_THAT(run_on("events"), FailsWith(1, named));
    EXPECT_THAT(wm("show", {ledger_}), FailsWith(1, named));
    EXPECT_TRUE(read_file(ledger_) == newer);
    for (const char* suffix : {"-wal", "-shm"}) std::filesystem::remove(ledger_ + suffix);
  }
  write_file(ledger_, sound);
  edit("UPDATE plan SET value = '20000000' WHERE tag = 'stages[0].size'");
  EXPECT_EQ(wm("verify", {ledger_}).code, 5);
}

TEST_F(StoredPlan, HoldsNothingOfOneRun) {
  feed(events_from("3,5 12,1"), "--threads 3 -X sasl.password=hidden -o " + folder_.path("rows"));
  const PlanFields first = fields_of(Ledger(ledger_).plan());
  feed(events_from("25,1"));
  EXPECT_EQ(fields_of(Ledger(ledger_).plan()), first);
  for (const auto& [tag, value] : first) EXPECT_EQ(value.find('/'), std::string::npos) << tag;
  EXPECT_EQ(read_file(ledger_).find("hidden"), std::string::npos);
}

TEST_F(StoredPlan, IsWhatABackfillRunsUnlessItsFlagsOverrideIt) {
  job_ = "--size 10 --lateness 0 --event-time ms --time-unit ms --amount total --id n";
  feed("n,ms,total\n1,3000,5\n2,12000,1\n");
  const std::string backfill = "backfill --from 0 --to 10 --reason fix " + ledger_;
  wm_ok(backfill, {folder_.write("same.csv", "n,ms,total\n1,3000,6\n")});
  EXPECT_THAT(shown(), testing::ElementsAre("correction [0,10) 6"));
  wm_ok(backfill + " --event-time s --time-unit s --amount sum",
        {folder_.write("other.csv", "n,s,sum\n1,3,8\n")});
  EXPECT_THAT(shown(), testing::ElementsAre("correction [0,10) 8"));
  EXPECT_EQ(Ledger(ledger_).plan().sources[0].event_time.name, "ms");
}

}  // namespace
}  // namespace wmark::test
