#include <filesystem>

#include "core/time.hpp"
#include "engine/operator_kind.hpp"
#include "ledger/job_folder.hpp"
#include "ledger/queries/explain.hpp"
#include "support/scenario.hpp"

namespace wmark::test {
namespace {

using Queries = JobFolder;

TEST_F(Queries, ShowAsOfGivesWhatShowGaveThen) {
  job_ = "--size 10m --lateness 10 --by key";
  const std::vector<std::string> lines = split_lines(wm_ok("gen --events 600"));
  std::map<Time, std::string> printed;
  for (size_t first = 0; first < lines.size(); first += 100) {
    std::string text;
    for (size_t line = first; line < first + 100; ++line) text += lines[line] + '\n';
    feed(text);
    printed[wall_clock()] = ask("show");
  }
  for (const auto& [time, rows] : printed)
    EXPECT_EQ(ask("show --as-of " + in_seconds(time).to_string()), rows);
  EXPECT_NE(printed.begin()->second, printed.rbegin()->second);
}

TEST_F(Queries, ShowEveryFieldOfAGroupInWhichOneHasAZeroByte) {
  job_ = "--size 10 --lateness 0 --by a,b";
  std::string events;
  for (int event = 0; event < 100; ++event) {  // Enough for an insert of many rows.
    const std::string other = std::string(static_cast<size_t>(event), 'b');
    events += R"({"event_time":1,"a":"x\u0000y","b":")" + other + "\"}\n";
    events += R"({"event_time":1,"b":"x\u0000y","a":")" + other + "\"}\n";
  }
  feed(events, "--final");
  EXPECT_EQ(upserted(ask("show")), upserted(wm_ok("run " + job_, {folder_.path("events")})));
}

TEST_F(Queries, ExplainLeadsWithASentence) {
  job_ = "--size 1h --lateness 0 --by p --replay";
  feed(
      events_from("north:32400,48000@32400 south:32401,210@32401 north:36000,1@36000 "
                  "south:33000,700@36100 north:33001,25@36200"));
  const std::string text = ask("explain --format table --events");
  EXPECT_EQ(split_lines(text)[0],
            "09:00-10:00 on 1 January was 48,210 and is now 48,935: 2 late events added 725, most "
            "of it from p=south.");
  EXPECT_THAT(text, testing::HasSubstr("events:4"));
  EXPECT_EQ(json_at(ask("explain --since 36150"), "late"), R"({"events":1,"amount":25})");
  EXPECT_EQ(json_at(ask("explain --where p=south"), "after"), R"({"events":2,"amount":910})");
  EXPECT_EQ(json_at(ask("explain --since 100"), "total.newly_sealed"),
            R"({"events":4,"amount":48935})");
  EXPECT_THAT(wm("explain --where region=x", {ledger_}), FailsWith(2, "the fields are \"p\""));
}

TEST_F(Queries, ExplainJoinsASessionToThoseThatItReplaced) {
  job_ = "--gap 10 --lateness 0 --by p";
  feed(events_from("A:0,1 A:16,2 B:40,1 A:8,4"));
  EXPECT_EQ(split_lines(ask("explain --format table"))[0],
            "00:00:00-00:00:26 on 1 January was 3 and is now 7: 1 late event added 4, all of it "
            "from p=A.");
}

void expect_balance(const Change& change) {
  for (size_t value = 0; value < change.after.size(); ++value) {
    if (change.late[value].is_null()) continue;
    EXPECT_EQ(change.before[value] + change.late[value] + change.backfill[value],
              change.after[value]);
  }
}

TEST_F(Queries, ExplainBalancesAndNamesEveryLateEvent) {
  int windows = 0;
  for (int seed = 0; seed < scaled(60); ++seed) {
    Scenario scenario = Scenario::make(seed, static_cast<Scenario::Kind>(seed % 4));
    scenario.replays = true;
    job_ = scenario.flags(folder_.path());
    SCOPED_TRACE(std::to_string(seed) + ": " + job_);
    std::filesystem::remove(ledger_);
    folder_.write("events", "");
    feed(lines_of(scenario.events), "--final");
    Ledger ledger(ledger_);
    const auto kind = OperatorKind::of(ledger.shape());
    const auto shown_total = [&](const std::string& flags) {
      Totals total;
      for (const std::string& row : split_lines(ask("show " + flags))) {
        const auto number = [&](const char* path) { return std::stoll(json_at(row, path)); };
        if (kind->is_disjoint({number("window_start") * kSecond, number("window_end") * kSecond}))
          total += {number("values.events"), Decimal::whole(number("values.amount"))};
      }
      return total;
    };
    const Time middle = scenario.events[scenario.events.size() / 2].ingest * kSecond;
    for (const ExplainQuery& query :
         {ExplainQuery{}, ExplainQuery{middle}, ExplainQuery{.until = middle}}) {
      const auto total = explain(ledger, query, [&](const WindowChange& change) {
        ++windows;
        expect_balance(change.change);
        for (const GroupChange& group : change.groups) expect_balance(group.change);
        if (scenario.kind == Scenario::Kind::sessions && query.since) return;
        Totals evidence;
        for_each_event_behind(ledger, change,
                              [&](const LateEvent& event) { evidence.count(event.amount); });
        // A session that had not sealed brings its own events into the one that replaces it.
        if (scenario.kind == Scenario::Kind::sessions) {
          EXPECT_GT(evidence.events, 0);
        } else if (!scenario.horizon) {
          EXPECT_EQ(evidence, totals_of(change.change.late));
        }
      });
      if (!total) continue;
      const Time until = query.until == kNever ? wall_clock() : query.until;
      EXPECT_EQ(total->after, shown_total("--as-of=" + in_seconds(until).to_string()));
      if (query.since) {
        EXPECT_EQ(total->before, shown_total("--as-of=" + in_seconds(*query.since).to_string()));
      }
    }
  }
  EXPECT_GT(windows, scaled(60));
}

class Backfilling : public JobFolder {
 protected:
  Outcome backfill(const std::string& flags, const std::string& text) {
    return wm("backfill --reason fix " + flags, {ledger_, folder_.write("corrected", text)});
  }
};

TEST_F(Backfilling, KeepsItsCauseApartAndChangesNothingTwice) {
  job_ += " --by p --id amount";
  feed(events_from("a:1,1 b:2,2 a:15,4 a:3,8 a:30,1"));
  const std::string corrected = events_from("a:1,1 a:3,8 a:4,16 a:15,4");
  EXPECT_THAT(backfill("--from 0 --to 20 --dry-run", corrected).out,
              testing::HasSubstr(R"("groups_removed":[{"p":"b"}])"));
  EXPECT_EQ(shown().size(), 3);
  EXPECT_EQ(json_at(backfill("--from 0 --to 20", corrected).out, "applied"), "true");
  const std::string after = ask("show");
  EXPECT_EQ(json_at(backfill("--from 0 --to 20", corrected).out, "applied"), "false");
  EXPECT_EQ(ask("show"), after);
  const std::string why = ask("explain");
  EXPECT_EQ(json_at(why, "before.amount") + " " + json_at(why, "late.amount") + " " +
                json_at(why, "backfill.amount") + " " + json_at(why, "after.amount"),
            "3 8 14 25");
}

TEST_F(Backfilling, StillKnowsItsIdsAfterARepeat) {
  job_ += " --id p";
  feed(events_from("a:1,1 z:30,1"));
  const std::string corrected = events_from("a:1,1 b:2,2 c:3,4");
  for (const std::string name : {"first", "second", "third"}) {
    const std::string file = folder_.write(name, (name == "second" ? "\n" : "") + corrected);
    const Outcome outcome =
        wm("backfill --from 0 --to 10 --reason fix --format json", {ledger_, file});
    EXPECT_EQ(json_at(outcome.out, "applied"), name == "first" ? "true" : "false") << outcome.err;
  }
  feed(events_from("d:4,8 b:2,2"));
  EXPECT_THAT(shown(), testing::ElementsAre("correction [0,10) 15"));
}

TEST_F(Backfilling, RefusesOpenPeriodsAndAsksBeforeEmptying) {
  feed(events_from("1,1 15,4 30,1"));
  EXPECT_THAT(backfill("--from 0 --to 40", events_from("1,2")), FailsWith(2, "still open"));
  EXPECT_THAT(backfill("--from 1 --to 9", events_from("1,2")), FailsWith(2, "no whole window"));
  EXPECT_THAT(backfill("--from 0 --to 20", events_from("1,2")).err, testing::HasSubstr("--yes"));
  EXPECT_THAT(shown(), testing::ElementsAre("seal [0,10) 1", "seal [10,20) 4"));
  EXPECT_THAT(backfill("--from 0 --to 20 --yes", events_from("1,2")).err,
              testing::HasSubstr("recorded as missed"));
  feed(events_from("2,8"));
  EXPECT_THAT(shown(), testing::ElementsAre("correction [0,10) 2", "correction [10,20) 0"));
  EXPECT_THAT(shown("--view missed"), testing::ElementsAre("missed [0,10) 8"));
}

TEST_F(Backfilling, LeavesAFilesNewEndForTheJob) {
  job_ += " --id p";
  feed(events_from("a:5,1 b:15,2"));
  const std::string grown =
      folder_.write("events", events_from("a:5,10 b:15,2 c:17,4 s:6,20 d:25,8"));
  const Outcome outcome = wm("backfill --from 0 --to 13 --reason fix", {ledger_, grown});
  EXPECT_THAT(outcome.err, testing::HasSubstr("only whole windows"));
  EXPECT_THAT(feed("", "--final").err, testing::HasSubstr("read 2: 2 on time"));
  EXPECT_THAT(shown(),
              testing::ElementsAre("correction [0,10) 30", "seal [10,20) 6", "seal [20,30) 8"));
}

TEST_F(Backfilling, KnowsADuplicateOfAnEventOutsideItsRange) {
  job_ += " --dedupe p";
  const std::string events = events_from("a:9,1 a:11,1 b:15,2 z:50,1");
  feed(events);
  EXPECT_EQ(json_at(backfill("--from 10 --to 20", events).out, "windows"), "[]");
}

TEST_F(Backfilling, LeavesAStragglerToTheHopsThatItDidNotRecount) {
  job_ += " --slide 5 --id p";
  feed(events_from("a:1,1 z:50,1"));
  backfill("--from 0 --to 10", events_from("s:7,100 a:1,1"));
  feed(events_from("s:7,100"));
  EXPECT_THAT(shown("--to 15"), testing::ElementsAre("seal [-5,5) 1", "correction [0,10) 101",
                                                     "correction [5,15) 100"));
}

TEST_F(Backfilling, RefusesFilesThatLackTheAmount) {
  feed(events_from("1,7 50,1"));
  EXPECT_THAT(backfill("--from 0 --to 10", "event_time,amt\n1,7\n"), FailsWith(4, "\"amount\""));
}

TEST_F(Queries, ASessionThatWillReplaceOthersIsOpen) {
  job_ = "--gap 10 --lateness 0 --by p";
  feed(events_from("A:0,1 B:12,1 A:8,4"));
  EXPECT_THAT(shown("--view open --where p=A"), testing::ElementsAre("open [0,18) 5"));
}

TEST_F(Backfilling, LetsStragglersCorrectTheRecountExactly) {
  for (int seed = 0; seed < scaled(45); ++seed) {
    Scenario scenario = Scenario::make(seed, static_cast<Scenario::Kind>(seed % 3));
    scenario = {.kind = scenario.kind,
                .size = scenario.size,
                .stride = scenario.stride,
                .restates_steps = scenario.kind == Scenario::Kind::cumulative,
                .has_groups = true,
                .has_aggregates = true,
                .has_prices = true,
                .has_zone = scenario.has_zone,
                .has_partitions = scenario.has_partitions,
                .dedupes = scenario.dedupes,
                .events = scenario.events};
    job_ = scenario.flags(".") + " --keep-order";
    SCOPED_TRACE(std::to_string(seed) + ": " + job_);
    std::array<std::string, 3> parts;  // Withdrawn, backfilled and straggling.
    for (size_t index = 0; index < scenario.events.size() + 3; ++index) {
      SampleEvent event = scenario.events[index % scenario.events.size()];
      event.id = std::to_string(index);
      event.price = event.price.value_or(0);
      parts[index % 3] += event.line();
    }
    std::filesystem::remove(ledger_);
    folder_.write("events", "");
    feed(parts[0], "--seal-through 1800000000");
    ASSERT_EQ(backfill("--from=-9000 --to 1800000000 --yes", parts[1]).code, 0);
    feed(parts[2] + parts[1]);
    auto latest = upserted(ask("show"));
    std::erase_if(latest, [](const auto& row) { return json_at(row.second, "events") == "0"; });
    EXPECT_EQ(latest,
              upserted(wm_ok("run " + job_, {folder_.write("truth", parts[1] + parts[2])})));
    EXPECT_EQ(wm("verify", {ledger_}).err, "");
  }
}

}  // namespace
}  // namespace wmark::test
