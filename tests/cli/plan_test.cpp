// From options to a Plan, and a Plan's stored form.
#include <gmock/gmock.h>

#include <set>

#include "cli/parser.hpp"
#include "job/compile.hpp"
#include "options/invocation.hpp"
#include "options/plan_options.hpp"
#include "plan/differences.hpp"
#include "plan/plan_fields.hpp"
#include "support/expect.hpp"
#include "support/files.hpp"
#include "support/wm.hpp"

namespace wmark::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Pair;

Plan plan_of(const std::string& line) {
  const std::vector<std::string> words = words_of(line);
  const Arguments arguments =
      parse_arguments(command_named(words[0]), {words.begin() + 1, words.end()});
  return words[0] == "join" ? read_join_plan(arguments) : read_run_plan(arguments);
}

std::string refusal_of(const PlanFields& fields) {
  try {
    static_cast<void>(plan_from(fields));
  } catch (const UnknownInPlan& unknown) {
    return unknown.what();
  }
  return "";
}

constexpr const char* kJoinLine = "join --on k --between=-5,10 --lateness 1 ";

TEST(Plans, KeepEveryOptionThatDefinesAJob) {
  const std::string run = "run --size 1h --lateness 1 ";
  std::vector<std::string> lines{run, "run --gap 5 --lateness 1", kJoinLine};
  for (const std::string& flag : words_of(
           "--size=2h --slide=5m --step=5m --offset=-1m --tz=UTC --by=a --by=a,b --sum=a --min=a "
           "--max=a --avg=a --distinct=a --dedupe=a --lateness=2 --replay --partition-by=p "
           "--idle-timeout=1 --max-future=off --advance=file --policy=drop --horizon=0 "
           "--event-time=t --event-time=event_time --ingest-time=t --amount=t --id=t --optional=a "
           "--time-unit=ticks --time-pattern=%s --input-tz=Asia/Seoul --decimal-mark=comma "
           "--currency=$ --quote=none --encoding=utf-16 --unnest=a --order-by=a --keep-order"))
    lines.push_back(run + flag);
  for (const char* flags : {"--step 5m --restate-steps", "--dedupe a --dedupe-within 1",
                            "--partition-by p --partitions a"})
    lines.push_back(run + flags);
  for (const std::string& flag :
       words_of("--outer --left-on=a --right-on=a --left-fields=a --right-fields=a "
                "--left-dedupe=a --right-dedupe=a --right-amount=a --right-unnest=a"))
    lines.push_back(kJoinLine + flag);
  std::set<PlanFields> seen;
  for (const std::string& line : lines) {
    const PlanFields fields = fields_of(plan_of(line));
    EXPECT_TRUE(seen.insert(fields).second) << line;
    EXPECT_EQ(fields_of(plan_from(fields)), fields) << line;
  }
}

TEST(Plans, DeclareEachColumnWithTheTypeThatItsUseNeeds) {
  const PlanFields fields = fields_of(plan_of("run --size 1 --lateness 0 --by a --max a --sum a"));
  EXPECT_THAT(fields, Contains(Pair("sources[0].columns[0].type", "text")));
  EXPECT_THAT(fields, Contains(Pair("sources[0].columns[1].type", "number")));
  EXPECT_THAT(fields, testing::Not(Contains(Pair("sources[0].columns[2].name", "a"))));
}

TEST(Plans, ThatHaveAnythingUnknownAreRefusedByName) {
  const PlanFields known = fields_of(plan_of("run --size 1 --lateness 0 --by a"));
  const auto with = [&](const std::string& tag, const std::string& value) {
    PlanFields fields = known;
    std::erase_if(fields, [&](const auto& field) { return field.first == tag; });
    fields.emplace_back(tag, value);
    return refusal_of(fields);
  };
  EXPECT_EQ(refusal_of(known), "");
  EXPECT_EQ(with("version", "7"), R"(the version "7")");
  EXPECT_EQ(with("retain", "1"), R"(the field "retain")");
  EXPECT_EQ(with("stages[0].by[2]", "b"), R"(the field "stages[0].by[2]")");
  EXPECT_EQ(with("stages[1]", "rank"), R"(the stage "rank")");
  EXPECT_EQ(with("policy", "keep"), R"(the value "keep" for policy)");
  EXPECT_EQ(with("stages[0].size", "1mo"), R"(the value "1mo" for stages[0].size)");
  EXPECT_THAT(with("stages[1]", "sessions"), HasSubstr("a chain of stages"));
  EXPECT_THAT(with("stages[0].by[0]", "b"), HasSubstr(R"(undeclared column "b")"));
  EXPECT_THROW(static_cast<void>(compile({}, {})), Error);
}

TEST(Plans, DifferencesInReadingNameTheSideThatChanged) {
  const auto change = [](const std::string& before, const std::string& after) {
    return describe_reading_change(plan_of(kJoinLine + before), plan_of(kJoinLine + after));
  };
  EXPECT_EQ(change("", "--id n"), "from no --id to --id n");
  EXPECT_EQ(change("--id n", "--id n --right-id m"), "from --right-id n to --right-id m");
  EXPECT_EQ(change("", "--right-on j"), "from --right-on k to --right-on j");
  EXPECT_EQ(change("--id n", "--left-id n --right-id n"), "");
  EXPECT_EQ(change("--dedupe a --dedupe-within 24h", "--dedupe a --dedupe-within 1d"), "");
  EXPECT_EQ(change("", "--id id --quote double --input-tz UTC --currency $ --optional a"), "");
}

TEST(NamedOptions, GiveThePlanThatFlagsAndTomlDo) {
  const Command& run = command_named("run");
  const PlanFields expected =
      fields_of(plan_of("run --size 1m --lateness 5 --by a --by b --event-time t --replay"));
  const NamedOptions named{{"size", "1m"}, {"lateness", "5"},   {"by", "a"},
                           {"by", "b"},    {"event_time", "t"}, {"replay", ""}};
  EXPECT_EQ(fields_of(read_run_plan(bind_options(run, named))), expected);

  TempFolder folder;
  const std::string toml = folder.write(
      "job.toml",
      "source = 'x'\nsize = '1m'\nlateness = 5\nby = ['a', 'b']\nevent_time = 't'\nreplay = true");
  Arguments arguments = bind_options(run, {{"config", toml}});
  complete_arguments(run, arguments);
  EXPECT_EQ(fields_of(read_run_plan(arguments)), expected);
}

// The table's type for an option must be the one that its reader checks.
TEST(NamedOptions, OfACheckedTypeRefuseAMalformedValue) {
  using enum ValueType::Kind;
  TempFolder folder;
  const std::string events = folder.write("events", "event_time,id\n1,1\n");
  const std::string job = " --size 10 --lateness 0 --dedupe id --ledger " + folder.path("job.db");
  wm_ok("run " + events + job);
  int refusals = 0;
  for (const std::string& line :
       {"run " + events + job, "tune " + events + " --size 10", "show " + folder.path("job.db"),
        "status " + folder.path("job.db"), std::string("gen")}) {
    for (const Option& option : command_named(words_of(line)[0]).public_options()) {
      const std::set checked{choice, duration, time, zone, count, bytes, share};
      if (!checked.contains(option.value.kind) || option.name == "start") continue;
      EXPECT_THAT(wm(line, {"--" + std::string(option.name) + "=?"}), FailsWith(2, R"("?")"))
          << line << " --" << option.name;
      ++refusals;
    }
  }
  EXPECT_GT(refusals, 50);
}

TEST(Emit, LatestIsRefusedWhereNoRowIsEverFinal) {
  TempFolder folder;
  const std::string events = folder.write("events", "");
  for (const std::string& job :
       {"run --size 1 --lateness 0 --emit latest " + events,
        kJoinLine + std::string("--emit latest ") + events + " " + events}) {
    EXPECT_THAT(wm(job + " --follow"), FailsWith(2, "never ends; leave out --follow"));
    EXPECT_THAT(wm(job + " --ledger", {folder.path("job.db")}),
                FailsWith(2, "wm show " + folder.path("job.db")));
    EXPECT_EQ(wm(job).code, 0);
  }
}

}  // namespace
}  // namespace wmark::test
