// What must hold for any job, however it was stopped or backfilled.
#include <filesystem>

#include "core/time.hpp"
#include "ledger/faulty_disk.hpp"
#include "ledger/job_folder.hpp"
#include "support/scenario.hpp"

namespace wmark::test {
namespace {

class AnyJob : public JobFolder {
 protected:
  void begin(int seed, const std::string& job) {
    job_ = job;
    trace_.emplace(__FILE__, __LINE__, "seed " + std::to_string(seed) + ": " + job_);
    std::filesystem::remove(ledger_);
    std::filesystem::remove(folder_.path("late.jsonl"));
    folder_.write("events", "");
  }

  FaultyDisk without_real_syncs_{FaultyDisk::Fault::fills, kNever};
  std::optional<testing::ScopedTrace> trace_;
};

TEST_F(AnyJob, EndsWithTheSameValuesWhereverItStops) {
  for (int seed = 0; seed < scaled(100); ++seed) {
    // Most are sessions with a horizon, whose late ones wait to be published.
    Scenario scenario = Scenario::make(seed, static_cast<Scenario::Kind>(std::min(seed % 8, 3)));
    if (seed % 8 > 3) {
      scenario.policy = "update";
      scenario.horizon = seed % 30;
      scenario.lateness = 0;
      scenario.replays = false;
      scenario.idle_timeout.reset();
    }
    begin(seed, scenario.flags(folder_.path()));
    const auto unbroken =
        upserted(wm_ok("run " + job_, {folder_.write("whole", lines_of(scenario.events))}));
    std::filesystem::remove(folder_.path("late.jsonl"));
    Random random(seed);
    std::string text;
    for (const SampleEvent& event : scenario.events) {
      text += event.line();
      if (random.one_in(8)) feed(std::exchange(text, {}));
    }
    feed(text, "--final --seal-through 1790000000");
    ASSERT_EQ(upserted(ask("show")), unbroken);
  }
}

TEST_F(AnyJob, GetsOnlyWhatItMissedFromABackfillOfItsOwnInput) {
  int restored = 0;
  for (int seed = 0; seed < scaled(150); ++seed) {
    Scenario scenario = Scenario::make(seed, static_cast<Scenario::Kind>(seed % 3));
    scenario.restates_steps = scenario.kind == Scenario::Kind::cumulative;
    scenario.dedupes = seed % 5 != 0;
    if (seed % 2 == 0) scenario.dedupe_within = seed % 40 + 1;
    const std::string order = seed % 4 == 1 ? " --order-by event_time" : "";
    begin(seed, scenario.flags(folder_.path()) + order);
    feed(lines_of(scenario.events), "--final --seal-through 1790000000");
    const auto before = upserted(ask("show"));

    const Outcome outcome = wm("backfill --from=-9000 --to 1780000000 --reason same",
                               {ledger_, folder_.path("events")});
    ASSERT_EQ(outcome.code, 0) << outcome;
    scenario.policy = "update";
    scenario.horizon.reset();
    const auto complete =
        upserted(wm_ok("run " + scenario.flags(".") + order, {folder_.path("events")}));
    ASSERT_EQ(upserted(ask("show")), complete);
    ASSERT_EQ(wm("verify", {ledger_}).err, "");
    restored += before != complete ? 1 : 0;
  }
  EXPECT_GT(restored, scaled(150) / 10);
}

}  // namespace
}  // namespace wmark::test
