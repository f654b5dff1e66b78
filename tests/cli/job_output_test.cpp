#include <gmock/gmock.h>

#include <filesystem>

#include "support/expect.hpp"
#include "support/process.hpp"
#include "support/wm.hpp"

namespace wmark::test {
namespace {

class JobOutput : public testing::Test {
 protected:
  void SetUp() override { folder_.write("a.csv", "event_time,amount\n1,1\n70,2\n2,4\n"); }
  Outcome run(const std::string& flags) {
    return shell("wm run a.csv --size 60 --lateness 0 " + flags, folder_.path());
  }

  TempFolder folder_;
};

TEST_F(JobOutput, IsCsvIfItsNameSaysSo) {
  EXPECT_EQ(run("-o out.CSV").code, 0);
  EXPECT_THAT(folder_.read("out.CSV"), testing::StartsWith("kind,"));
  EXPECT_EQ(run("-o out.csv --format json").code, 0);
  EXPECT_THAT(folder_.read("out.csv"), testing::StartsWith("{"));
}

TEST_F(JobOutput, ADashIsNeverAFilesName) {
  for (const char* rows : {"-o rows", "--ledger job.db"})
    EXPECT_EQ(run(std::string("--policy side --late-out - ") + rows).out,
              "event_time,amount\n2,4\n");
  EXPECT_THAT(run("--policy side --late-out -"), FailsWith(2, "-o FILE"));
  EXPECT_THAT(run("--bad-out -"), FailsWith(2, "name of a file"));
  EXPECT_THAT(run("--ledger -"), FailsWith(2, "name of a file"));
  EXPECT_FALSE(std::filesystem::exists(folder_.path("-")));
}

TEST_F(JobOutput, AReaderThatLeavesFailsTheJob) {
  wm_ok("gen --events 5000 --keys 5000 -o", {folder_.path("a.csv")});
  for (const std::string flags : {"", "--ledger job.db -o -"})
    EXPECT_THAT(run("--by key " + flags + " | head -n 1 >/dev/null"), FailsWith(1, "has left"));
}

TEST_F(JobOutput, IsNotLeftUnfilteredByAFilterInTheConfig) {
  for (const std::string key : {"where", "from", "to"}) {
    folder_.write("job.toml", key + " = \"1\"");
    EXPECT_THAT(run("--config job.toml"),
                FailsWith(2, "job.toml:1: \"" + key + "\" does not filter"));
  }
  folder_.write("job.toml", "max-lag = \"1m\"");
  EXPECT_EQ(run("--config job.toml").code, 0);
}

TEST_F(JobOutput, OutlastsARunWithAMisspeltField) {
  folder_.write("a.csv", R"({"event_time":1,"amount":1})"
                         "\n");
  for (const std::string flags : {"-o out.csv ", "-o out.csv --ledger job.db "}) {
    folder_.write("out.csv", "older\n");
    for (const char* mistake : {"--by nope", "--event-time nope", "--amount nope"}) {
      EXPECT_THAT(run(flags + mistake), FailsWith(4, "nope"));
      EXPECT_EQ(folder_.read("out.csv"), "older\n") << flags << mistake;
    }
    EXPECT_EQ(run(flags).code, 0);
    EXPECT_THAT(folder_.read("out.csv"), testing::Not(testing::HasSubstr("older")));
  }
}

TEST_F(JobOutput, IsNeverPlainTextUnderAnArchivesName) {
  for (const char* flags :
       {"-o o.csv.gz", "-o o.parquet --format csv", "--policy side --late-out o.ZST"})
    EXPECT_THAT(run(flags), FailsWith(2, "plain text"));
}

}  // namespace
}  // namespace wmark::test
