#include "support/process.hpp"

#include <gmock/gmock.h>

#include "support/random.hpp"
#include "support/wm.hpp"

namespace wmark::test {
namespace {

using testing::HasSubstr;

TEST(Process, ReadsStdinAsItReadsAFile) {
  TempFolder folder;
  const std::string events = "{\"event_time\":5,\"amount\":1}\n{\"event_time\":65,\"amount\":2}\n";
  Child child("exec wm windows - --size 60", folder.path());
  child.write(events);
  child.close_input();
  EXPECT_EQ(child.wait().out, wm_ok("windows --size 60", {folder.write("a.jsonl", events)}));
}

TEST(Process, EndsQuietlyWhenTheReaderLeaves) {
  const TempFolder folder;
  const Outcome outcome = shell("wm gen --events 1000000 | head -n 1 | wc -l", folder.path());
  EXPECT_EQ(outcome.code, 0);
  EXPECT_EQ(outcome.out, "1\n");
  EXPECT_EQ(outcome.err, "");
}

TEST(Process, IgnoresTheMachinesZoneAndLocale) {
  TempFolder folder;
  const std::string path = folder.write("a.csv", "event_time,amount\n2026-01-31 01:00,1234.5\n");
  const std::string line = "windows --size 1d --format table ";
  EXPECT_EQ(shell("env TZ=Asia/Seoul LC_ALL=de_DE.UTF-8 wm " + line + path, folder.path()).out,
            wm_ok(line, {path}));
}

TEST(Process, MemoryDoesNotGrowWithTheStream) {
  if (is_sanitized()) GTEST_SKIP() << "sanitizers hold on to freed memory";
  const TempFolder folder;
  const auto peak_kib = [&](const std::string& command, const std::string& events) {
    const Outcome outcome = shell("env time -o gen.peak -f %M wm gen --events " + events +
                                      " | env time -o audit.peak -f %M wm " + command +
                                      " - --size 60 --lateness 30 --threads 2",
                                  folder.path());
    EXPECT_EQ(outcome.code, 0) << outcome;
    return std::stoi(folder.read("gen.peak")) + std::stoi(folder.read("audit.peak"));
  };
  for (const char* command : {"skew", "close"}) {
    const int peak = peak_kib(command, "1000000");
    EXPECT_LT(peak, 64 << 10) << command;
    EXPECT_LT(peak, peak_kib(command, "100000") + (4 << 10)) << command;
  }
}

TEST(Process, AFailedWriteIsAnError) {
  const TempFolder folder;
  for (const char* command :
       {"wm gen >/dev/full", "wm gen -o /dev/full", "wm gen >&-", "wm gen | wm skew - >/dev/full",
        "wm --help >/dev/full", "wm gen -o no/such/folder", "ulimit -f 1; wm gen -o large"}) {
    const Outcome outcome = shell(command, folder.path());
    EXPECT_EQ(outcome.code, 1) << command;
    EXPECT_THAT(outcome.err, HasSubstr("cannot write")) << command;
  }
}

}  // namespace
}  // namespace wmark::test
