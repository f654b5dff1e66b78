#include "support/process.hpp"

#include <gmock/gmock.h>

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
