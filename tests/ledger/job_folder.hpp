#pragma once

#include <gmock/gmock.h>

#include <string>

#include "ledger/sqlite.hpp"
#include "support/expect.hpp"
#include "support/process.hpp"
#include "support/rows.hpp"
#include "support/wm.hpp"

namespace wmark::test {

// A job's ledger and its input, in a folder of their own.
class JobFolder : public testing::Test {
 protected:
  Outcome run_on(const std::string& source, const std::string& more = "") {
    return wm("run " + job_ + " " + more, {folder_.path(source), "--ledger", ledger_});
  }

  // Appends to the job's file and runs the job, which must succeed.
  Outcome feed(const std::string& text, const std::string& more = "") {
    append_file(folder_.path("events"), text);
    Outcome outcome = run_on("events", more);
    EXPECT_EQ(outcome.code, 0) << outcome;
    return outcome;
  }

  std::string ask(const std::string& command) { return wm_ok(command, {ledger_}); }
  std::vector<std::string> shown(const std::string& flags = "") {
    return briefly(ask("show " + flags));
  }
  void sh(const std::string& command) {
    ASSERT_EQ(shell(command, folder_.path()).code, 0) << command;
  }
  void edit(const std::string& sql) { Database(ledger_, Database::Open::create).execute(sql); }

  void TearDown() override {
    if (ends_sound_) {
      EXPECT_EQ(wm("verify", {ledger_}).err, "");
    }
  }

  TempFolder folder_;
  std::string ledger_ = folder_.path("job.db");
  std::string job_ = "--size 10 --lateness 0";
  bool ends_sound_ = true;
};

}  // namespace wmark::test
