#include <gmock/gmock.h>

#include <csignal>

#include "cli/words.hpp"
#include "ledger/faulty_disk.hpp"
#include "support/process.hpp"
#include "support/rows.hpp"
#include "support/scenario.hpp"
#include "support/wm.hpp"

namespace wmark::test {
namespace {

struct Crash {};

// What must be the same however often a job was stopped.
struct Books {
  explicit Books(const std::string& ledger)
      : latest(upserted(wm_ok("show", {ledger}))), status(wm_ok("status", {ledger})) {
    for (const std::string& row : split_lines(wm_ok("show --view sealed", {ledger}))) {
      seals.push_back(row.substr(0, row.find(",\"seq\"")));
    }
    status = status.substr(status.find("\"read\""));
    status.resize(status.find("\"late_share\""));
    EXPECT_EQ(wm("verify", {ledger}).err, "");
  }

  std::vector<std::string> seals;
  std::map<std::string, std::string> latest;
  std::string status;
};

void expect_same_books(const std::string& ledger, const Books& unbroken) {
  const Books books(ledger);
  EXPECT_EQ(books.seals, unbroken.seals);
  EXPECT_EQ(books.latest, unbroken.latest);
  EXPECT_EQ(books.status, unbroken.status);
}

// A random job in a folder of its own, which commits after every few events.
class Simulation {
 public:
  explicit Simulation(int seed)
      : scenario_(Scenario::make(seed, static_cast<Scenario::Kind>(seed % 5))) {
    const bool joins = scenario_.kind == Scenario::Kind::join;
    line = (joins ? "join " : "run ") + folder.write("events.jsonl", lines_of(scenario_.events));
    if (joins) line += " " + folder.write("right.jsonl", lines_of(scenario_.right_events));
    line += " " + scenario_.flags(folder.path()) + " --final --threads 1";
    wm_ok(line, {"--ledger", folder.path("unbroken.db")});
    unbroken.emplace(folder.path("unbroken.db"));
    if (scenario_.policy == "side") late_out_ = folder.read("late.jsonl");
    line += " --block-bytes 96 --commit-interval 0 --cache-bytes " +
            std::to_string(seed % 3 * 2000 + 1) + " --ledger " + ledger;
  }

  // Returns whether the job reached its end.
  bool run(const std::function<bool()>& wants_stop) {
    Output out([&](std::string_view text) { printed += text; });
    Console console{out};
    bool has_stopped = false;
    console.environment.wants_stop = [&] { return has_stopped = wants_stop(); };
    execute(words_of(line), console);
    return !has_stopped;
  }

  void expect_unbroken_result() const {
    expect_same_books(ledger, *unbroken);
    if (scenario_.policy == "side") {
      EXPECT_EQ(folder.read("late.jsonl"), late_out_);
    }
  }

  TempFolder folder;
  std::string ledger = folder.path("job.db");
  std::string line;
  std::string printed;
  std::optional<Books> unbroken;

 private:
  Scenario scenario_;
  std::string late_out_;
};

TEST(Crashes, AtRandomPointsChangeNothing) {
  const FaultyDisk without_real_syncs(FaultyDisk::Fault::fills, kNever);
  int stops = 0;
  for (int seed = 0; stops < scaled(1200); ++seed) {
    Simulation simulation(seed);
    SCOPED_TRACE("seed " + std::to_string(seed) + ": " + simulation.line);
    simulation.line += " -o " + simulation.folder.path("rows.jsonl");
    Random random(seed);
    for (bool has_ended = false; !has_ended; stops += has_ended ? 0 : 1) {
      try {
        has_ended =
            simulation.run([&] { return random.one_in(6) ? throw Crash() : random.one_in(12); });
      } catch (const Crash&) {
        if (random.one_in(4)) {
          ASSERT_EQ(wm("verify", {simulation.ledger}).err, "");
        }
      }
    }
    simulation.expect_unbroken_result();
    const std::string rows = simulation.folder.read("rows.jsonl");
    EXPECT_EQ(upserted(rows), simulation.unbroken->latest);
    EXPECT_EQ(split_lines(rows).size(),
              simulation.unbroken->seals.size() +
                  split_lines(wm_ok("show --view corrections", {simulation.ledger})).size());
    if (HasFailure()) return;
  }
}

void simulate_failing_disk(FaultyDisk::Fault fault) {
  int failures = 0;
  for (int seed = 0; failures < scaled(120); ++seed) {
    std::optional<Simulation> simulation;
    {
      const FaultyDisk without_real_syncs(fault, kNever);
      simulation.emplace(seed);
    }
    SCOPED_TRACE("seed " + std::to_string(seed) + ": " + simulation->line);
    simulation->line += " -o -";
    Random random(seed);
    for (bool has_ended = false; !has_ended;) {
      const FaultyDisk disk(fault, random.between(0, 300));
      try {
        has_ended = simulation->run([] { return false; });
      } catch (const Error& error) {
        ASSERT_TRUE(FaultyDisk::has_failed()) << error.what();
        ASSERT_EQ(error.kind(), ErrorKind::failure);
        ++failures;
      }
      if (fault == FaultyDisk::Fault::loses_power) FaultyDisk::restart(simulation->ledger, random);
    }
    simulation->expect_unbroken_result();
    // A row is printed only once it is durable, so no loss can make one be published twice.
    std::vector<std::string> rows = split_lines(simulation->printed);
    std::ranges::sort(rows);
    EXPECT_EQ(std::ranges::adjacent_find(rows), rows.end());
    if (testing::Test::HasFailure()) return;
  }
}

TEST(Crashes, LostUnsyncedWritesChangeNothing) {
  simulate_failing_disk(FaultyDisk::Fault::loses_power);
}

TEST(Crashes, AFullDiskChangesNothing) { simulate_failing_disk(FaultyDisk::Fault::fills); }

class RealProcess : public testing::Test {
 protected:
  RealProcess() {
    wm_ok("gen --span 2d --keys 3 --events " + std::to_string(scaled(100'000)),
          {"-o", folder_.path("events.jsonl")});
    EXPECT_EQ(shell("gzip -k1 events.jsonl && wm run events.jsonl --ledger unbroken.db" + job_,
                    folder_.path())
                  .code,
              0);
  }

  TempFolder folder_;
  std::string job_ =
      " --size 1h --step 10m --lateness 30 --by key --distinct user --replay --final";
};

TEST_F(RealProcess, SurvivesKills) {
  const std::string ledger = folder_.path("job.db");
  const auto read_so_far = [&] { return json_at(wm("status", {ledger}).out, "read"); };
  int kills = 0;
  for (bool has_ended = false; !has_ended;) {
    const std::string before = read_so_far();
    Child child("exec wm run events.jsonl.gz --ledger job.db --commit-interval 0 --block-bytes " +
                    std::to_string(scaled(20'000)) + job_,
                folder_.path());
    ASSERT_TRUE(eventually([&] { return read_so_far() != before || !child.err().empty(); }));
    if (kills < 12) child.signal(kills % 4 == 3 ? SIGTERM : SIGKILL);
    const Outcome outcome = child.wait();
    ASSERT_THAT(outcome.code, testing::AnyOf(0, 128 + SIGKILL)) << outcome;
    has_ended = outcome.code == 0 && !outcome.err.contains("still open") &&
                read_so_far() == std::to_string(scaled(100'000));
    kills += has_ended ? 0 : 1;
    ASSERT_EQ(wm("verify", {ledger}).err, "");
  }
  EXPECT_GT(kills, 0);
  expect_same_books(ledger, Books(folder_.path("unbroken.db")));
}

TEST_F(RealProcess, GoesOnAfterRunningOutOfSpace) {
  const std::string command = "wm run events.jsonl --ledger job.db --commit-interval 0" + job_;
  const Outcome starved = shell("ulimit -f 250; " + command, folder_.path());
  EXPECT_EQ(starved.code, 1) << starved;
  EXPECT_THAT(starved.err, testing::HasSubstr("job.db: "));
  EXPECT_EQ(wm("verify", {folder_.path("job.db")}).err, "");
  EXPECT_EQ(shell(command, folder_.path()).code, 0);
  expect_same_books(folder_.path("job.db"), Books(folder_.path("unbroken.db")));
}

}  // namespace
}  // namespace wmark::test
