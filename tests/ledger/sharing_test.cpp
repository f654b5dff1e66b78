// A ledger among its readers, and under other names.
#include <dlfcn.h>
#include <fmt/core.h>
#include <sqlite3.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <future>

#include "ledger/job_folder.hpp"
#include "ledger/ledger.hpp"

namespace wmark::test {
namespace {

class LedgerSharing : public JobFolder {
 protected:
  Child start_job() { return {"exec wm run - --ledger job.db " + job_, folder_.path()}; }
  Outcome in_shell(const std::string& command) { return shell(command, folder_.path()); }
  // Whether another process comes to see this many rows.
  bool comes_to_show(int rows) {
    return eventually(
        [&] { return std::ranges::count(in_shell("wm show job.db").out, '\n') == rows; });
  }
};

// Opens the ledger with a copy of SQLite that knows nothing of this program's, reads, and closes.
void read_with_another_sqlite(const std::string& path) {
  static void* const kLibrary = ::dlmopen(LM_ID_NEWLM, "libsqlite3.so.0", RTLD_NOW);
  ASSERT_NE(kLibrary, nullptr);
  const auto find = []<typename Function>(Function* ours, const char* name) {
    auto* const theirs = reinterpret_cast<Function*>(::dlsym(kLibrary, name));
    EXPECT_NE(theirs, ours);
    return theirs;
  };
  sqlite3* handle = nullptr;
  ASSERT_EQ(find(sqlite3_open, "sqlite3_open")(path.c_str(), &handle), SQLITE_OK);
  EXPECT_EQ(
      find(sqlite3_exec, "sqlite3_exec")(handle, "SELECT * FROM latest", nullptr, nullptr, nullptr),
      SQLITE_OK);
  EXPECT_EQ(find(sqlite3_close, "sqlite3_close")(handle), SQLITE_OK);
}

TEST_F(LedgerSharing, ASecondSqliteInTheWritersProcessLosesNoCommit) {
  ends_sound_ = !is_sanitized();
  if (is_sanitized()) GTEST_SKIP() << "sanitizers cannot load a second C library";
  sh("mkfifo pipe");
  auto job = std::async(std::launch::async, [&] { return run_on("pipe"); });
  std::ofstream pipe(folder_.path("pipe"));
  pipe << events_from("1,1 11,1") << std::flush;
  ASSERT_TRUE(comes_to_show(1));
  const int64_t log = stamp_of(ledger_ + "-wal").inode;

  read_with_another_sqlite(ledger_);
  // The process now has none of SQLite's locks, so another takes itself for the last to close.
  sh("sqlite3 job.db 'SELECT * FROM latest'");
  ASSERT_EQ(stamp_of(ledger_ + "-wal").inode, log);
  pipe << events_from("21,1") << std::flush;
  EXPECT_TRUE(comes_to_show(2));

  pipe.close();
  EXPECT_EQ(job.get().code, 0);
  EXPECT_FALSE(std::filesystem::exists(ledger_ + "-wal"));
}

TEST_F(LedgerSharing, AWriterLeavesTheLocksOfAReaderInItsProcess) {
  feed(events_from("1,1 11,1"));
  const Ledger reader(ledger_);
  feed(events_from("21,1"));
  sh("sqlite3 job.db 'SELECT * FROM latest'");
  EXPECT_TRUE(std::filesystem::exists(ledger_ + "-wal"));
}

TEST_F(LedgerSharing, NoOtherNameGetsPastTheWriter) {
  Child job = start_job();
  job.write(events_from("1,1 11,1"));
  ASSERT_TRUE(comes_to_show(1));
  const std::string second = "wm run /dev/null " + job_ + " --ledger other.db";
  EXPECT_THAT(in_shell("ln job.db other.db; " + second), FailsWith(1, "hard link"));
  EXPECT_THAT(in_shell("wm show other.db"), FailsWith(1, "hard link"));
  EXPECT_THAT(in_shell("rm job.db; " + second), FailsWith(1, "being written by another wm"));
  sh("mv other.db job.db");

  // The last commits are in job.db-wal, which the other name would not find.
  job.signal(SIGKILL);
  job.wait();
  EXPECT_THAT(in_shell("ln job.db other.db; " + second), FailsWith(1, "hard link"));
  sh("rm other.db");
  EXPECT_EQ(shown().size(), 1);
}

TEST_F(LedgerSharing, AReaderWhoseOutputWaitsHoldsNoSnapshot) {
  wm_ok("gen --events 4000 --keys 2000 -o", {folder_.path("events")});
  feed("", "--by key --final");
  const std::string whole = ask("show");
  ASSERT_GT(whole.size(), 300'000);
  // The pager takes one line, and then waits for a key.
  Child pager("exec 3<&0; wm show job.db | { read -r line; echo \"$line\"; read -r -u 3; cat; }",
              folder_.path());
  ASSERT_TRUE(eventually([&] { return !pager.out().empty(); }));
  EXPECT_TRUE(eventually([&] { return !std::filesystem::exists(ledger_ + "-wal"); }));
  pager.write("\n");
  EXPECT_TRUE(pager.wait().out == whole);
  EXPECT_TRUE(in_shell("TMPDIR=/no/such/folder wm show job.db | { sleep 0.2; cat; }").out == whole);
}

TEST_F(LedgerSharing, AUserWhoMayOnlyReadSeesAStoppedRunningOrDeadJob) {
  // Root may write whatever the modes say, unless it gives that up.
  const std::string as_reader = ::geteuid() == 0 ? "setpriv --bounding-set -dac_override " : "";
  const auto rows_read = [&](const std::string& forbidden) {
    const Outcome outcome = in_shell(
        fmt::format("chmod a-w {0}; {1} wm verify job.db >/dev/null && {1} wm show job.db; "
                    "code=$?; chmod u+w {0}; exit $code",
                    forbidden, as_reader));
    EXPECT_EQ(outcome.code, 0) << outcome;
    return std::ranges::count(outcome.out, '\n');
  };
  feed(events_from("1,1 11,1"));
  EXPECT_EQ(rows_read(". job.db"), 1);
  // A log that such a reader made would be one that the job could not write.
  EXPECT_EQ(rows_read("job.db"), 1);
  EXPECT_FALSE(std::filesystem::exists(ledger_ + "-wal"));

  Child job = start_job();
  job.write(events_from("21,1"));
  ASSERT_TRUE(comes_to_show(2));
  EXPECT_EQ(rows_read(". job.db*"), 2);
  job.signal(SIGKILL);
  job.wait();
  EXPECT_EQ(rows_read(". job.db*"), 2);
}

}  // namespace
}  // namespace wmark::test
