// Through the real program, which has Arrow's module beside it.
#include <gmock/gmock.h>

#include <csignal>
#include <filesystem>

#include "support/expect.hpp"
#include "support/process.hpp"

namespace wmark::test {
namespace {

class ParquetOutput : public testing::Test {
 protected:
  void SetUp() override { folder_.write("a.csv", "event_time,amount\n1,0.1\n70,2\n2,4\n"); }
  Outcome sh(const std::string& command) { return shell(command, folder_.path()); }
  Outcome run(const std::string& flags) {
    return sh("wm run a.csv --size 60 --lateness 0 " + flags);
  }
  std::string total_of(const std::string& file) {
    const Outcome outcome = sh("wm windows --event-time window_start --size 1d " + file);
    return outcome.out + outcome.err;
  }
  static std::string total(const std::string& events_and_amount) {
    return R"({"size":86400,"count":1,"windows":{"0":{"events":)" + events_and_amount + "}}}\n";
  }

  TempFolder folder_;
};

TEST_F(ParquetOutput, IsReadBackFromEveryPlace) {
  for (const char* flags : {"-o o.PARQUET && mv o.PARQUET o", "-o o --format parquet",
                            "--format parquet | cat >o", "--format parquet -o /dev/stdout >o"}) {
    ASSERT_EQ(run(std::string("--policy drop ") + flags).code, 0) << flags;
    EXPECT_EQ(total_of("o"), total(R"(2,"amount":2.1)")) << flags;
    std::filesystem::remove(folder_.path("o"));
  }
  ASSERT_EQ(sh("cat a.csv | wm run - --size 60 --lateness 60 -o piped.parquet").code, 0);
  EXPECT_EQ(total_of("piped.parquet"), total(R"(2,"amount":6.1)"));
}

TEST_F(ParquetOutput, ComesFromShow) {
  ASSERT_EQ(run("--ledger job.db --final").code, 0);
  ASSERT_EQ(sh("wm show job.db -o a.parquet && wm show job.db --format parquet >b").code, 0);
  EXPECT_EQ(total_of("a.parquet"), total(R"(2,"amount":6.1)"));
  EXPECT_EQ(folder_.read("b"), folder_.read("a.parquet"));
  EXPECT_EQ(sh("wm show job.db -o o.csv && wm show job.db --format csv | cmp - o.csv").code, 0);
  EXPECT_THAT(sh("wm show job.db -o ./job.db"), FailsWith(2, "would replace the ledger"));

  folder_.write("job.toml", "ledger = 'job.db'\noutput = 'rows.jsonl'\n");
  EXPECT_EQ(sh("wm show --config job.toml").out, sh("wm show job.db").out);
}

TEST_F(ParquetOutput, IsRefusedWhereItCannotBeWritten) {
  EXPECT_THAT(run("-o o.parquet --ledger job.db"), FailsWith(2, "wm show job.db -o"));
  EXPECT_THAT(run("-o o.parquet --follow"), FailsWith(2, "never ends"));
  EXPECT_THAT(run("--format parquet --summary -"), FailsWith(2, "stdout to itself"));
  EXPECT_THAT(run("--format parquet -o o.gz"), FailsWith(2, "end it in .parquet"));
  for (const std::string flag : {"--policy side --late-out", "--summary"})
    EXPECT_THAT(run(flag + " o.parquet"), FailsWith(2, "plain text")) << flag;
  for (const std::string command : {"close", "tune", "report"})
    EXPECT_THAT(sh("wm " + command + " a.csv --size 60 --format parquet" +
                   (command == "close" ? " --lateness 0" : "")),
                FailsWith(2, "run, join and show"));
  EXPECT_EQ(sh("ls -A").out, "a.csv\n");
}

TEST_F(ParquetOutput, AFailedJobLeavesTheEarlierFile) {
  folder_.write("o.parquet", "earlier");
  for (const auto& [last, problem] : {std::pair{"never,1", "never"}, {"200,1e26", "38 digits"}}) {
    folder_.write("a.csv", std::string("event_time,amount\n1,1\n70,2\n") + last + '\n');
    EXPECT_THAT(run("-o o.parquet"), FailsWith(4, problem));
    EXPECT_EQ(folder_.read("o.parquet"), "earlier");
    EXPECT_THAT(run("--format parquet").out, testing::Not(testing::EndsWith("PAR1")));
  }
  folder_.write("a.csv", "event_time,amount\n1,1\n");
  EXPECT_THAT(sh("(ulimit -f 1; wm run a.csv --size 60 --lateness 0 -o o.parquet)"),
              FailsWith(1, "cannot write o.parquet"));
  EXPECT_EQ(sh("ls -A; cat o.parquet").out, "a.csv\no.parquet\nearlier");
}

TEST_F(ParquetOutput, AKilledJobLeavesTheEarlierFile) {
  folder_.write("o.parquet", "earlier");
  Child job("exec wm run - --size 60 --lateness 0 --policy side --late-out - -o o.parquet",
            folder_.path());
  job.write(folder_.read("a.csv"));
  ASSERT_TRUE(eventually([&] { return job.out().ends_with("2,4\n"); }));
  job.signal(SIGTERM);
  EXPECT_NE(job.wait().code, 0);
  EXPECT_EQ(folder_.read("o.parquet"), "earlier");
}

TEST_F(ParquetOutput, KeepsALinkAndAMode) {
  ASSERT_EQ(sh("touch real && chmod 600 real && ln -s real o.parquet").code, 0);
  ASSERT_EQ(run("-o o.parquet").code, 0);
  EXPECT_EQ(sh("readlink o.parquet; stat -c %a real; head -c 4 real").out, "real\n600\nPAR1");
}

}  // namespace
}  // namespace wmark::test
