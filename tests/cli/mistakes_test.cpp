#include <gmock/gmock.h>

#include "options/command.hpp"
#include "support/expect.hpp"
#include "support/files.hpp"
#include "support/wm.hpp"

namespace wmark::test {
namespace {

TEST(Mistakes, AreToldWithWhatWasProbablyMeant) {
  for (const auto& [line, message] : std::vector<std::pair<std::string, std::string>>{
           {"rnu x", "did you mean run?"},
           {"help explian", "did you mean explain?"},
           {"version", "did you mean --version?"},
           {"--size 1h run x", "the command comes first: wm run"},
           {"dance", "see wm --help"},
           {"run x --latness 3", "did you mean --lateness?"},
           {"run x --event_time=ts", "did you mean --event-time?"},
           {"run x --group-by region", "did you mean --by?"},
           {"run x --out rows", "did you mean --output?"},
           {"run x -size 1h", "did you mean --size?"},
           {"close x --by region", "see wm close --help"},
           {"show --ledger x", "name the file alone, as in: wm show job.db"},
           {"run x --replay=no", "--replay takes no value"},
           {"run x", "--size is required, as in: wm run events.jsonl --size"},
           {"join x", "RIGHT is missing"},
           {"backfill", "01:00Z --reason"},
           {"gen x", "too many; for example: wm gen"}}) {
    EXPECT_THAT(wm(line), FailsWith(2, message)) << line;
  }
}

TEST(Mistakes, NoFlagTakesTheNextForItsValue) {
  for (const Command& command : all_commands()) {
    for (const Option& flag : command.public_options()) {
      if (flag.is_switch()) continue;
      const std::string name = "--" + std::string(flag.name);
      for (const std::string& words : {name, name + " --final", name + "= x"}) {
        EXPECT_THAT(wm(command.name, words_of(words)), FailsWith(2, name + " needs a value"));
      }
    }
  }
  EXPECT_THAT(wm("run x --ledger -o rows"), FailsWith(2, "--ledger needs a value"));
}

TEST(Mistakes, AKeyInAConfigFileIsToldToo) {
  TempFolder folder;
  EXPECT_THAT(wm("run x --config", {folder.write("job.toml", "latenes = 3")}),
              FailsWith(2, "did you mean lateness?"));
}

class MistakesWithFiles : public testing::Test {
 protected:
  void SetUp() override { wm_ok(run_, {"--ledger", ledger_}); }

  TempFolder folder_;
  std::string events_ = folder_.write("events.csv", "event_time,shop\n3,a\n25,a\n");
  std::string ledger_ = folder_.path("job.db");
  std::string run_ = "run " + events_ + " --size 10 --lateness 0 --by shop";
};

TEST_F(MistakesWithFiles, AStrayInputIsExplained) {
  EXPECT_THAT(wm(run_ + " region"), FailsWith(3, "region: no such file; if it is part of --by"));
  EXPECT_THAT(wm("skew --size 10 absent"), FailsWith(3, "absent: no such file\n"));
  EXPECT_THAT(wm("skew", {ledger_}), FailsWith(4, "a database, not events"));
}

TEST_F(MistakesWithFiles, AnEmptyAnswerSaysWhy) {
  EXPECT_THAT(wm(run_, {"--ledger", ledger_}).err, testing::HasSubstr("nothing new"));
  for (const auto& [line, message] : std::vector<std::pair<std::string, std::string>>{
           {"explain --where shop=b", "Nothing has been published for this --where."},
           {"explain --from 500", "Nothing has been published in this range."},
           {"explain --where shop=a", "No window for this --where has changed"},
           {"show --where shop=b", "no rows for this --where;"},
           {"show --view corrections", "no corrections\n"},
           {"show --as-of 100", "without --replay"}}) {
    const Outcome outcome = wm(line + " --format table", {ledger_});
    EXPECT_THAT(outcome.out + outcome.err, testing::HasSubstr(message)) << line;
  }
}

}  // namespace
}  // namespace wmark::test
