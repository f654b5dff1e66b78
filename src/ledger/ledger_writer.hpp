#pragma once

#include <functional>
#include <string>

#include "core/task_thread.hpp"
#include "ledger/ledger.hpp"
#include "ledger/ledger_file.hpp"
#include "ledger/ledger_tables.hpp"

namespace wmark {

// The one writer of a ledger. The writing happens on a thread of its own while the job goes on, so
// a failure is thrown by a later call. Whatever has not been committed is lost with it.
class LedgerWriter {
 public:
  // With a plan, makes the ledger if there is none, and refuses one that belongs to another job.
  LedgerWriter(const std::string& path, const Plan* plan);

  // For the caller's thread.
  [[nodiscard]] Ledger& ledger() { return ledger_; }

  void add(const Row& row);
  void add(LateEvent event);
  void add(KeptBadRecord bad);
  [[nodiscard]] int64_t last_sequence() const { return last_sequence_; }

  // Begins a commit of all that was added, after waiting for the one before it. `then` runs on the
  // writing thread once the commit is durable.
  void commit(Commit commit, std::function<void()> then = [] {});
  // Tells `wm status` of problems, and commits nothing that was added. It does nothing once so much
  // was added that the writing has begun.
  void report(std::vector<std::string> problems);
  void wait() { thread_.wait_until_idle(); }
  [[nodiscard]] bool is_idle() { return thread_.is_idle(); }

 private:
  void count_entry(size_t bytes);
  void send_entries();

  WriterLock lock_;
  // The guard is taken before `ledger_` opens. It must go before that closes, or SQLite would leave
  // the log unmerged, so it moves from one member to the other.
  LogGuard opening_guard_;
  Ledger ledger_;
  LogGuard guard_;
  LedgerTables tables_;
  Entries entries_;
  size_t entry_bytes_ = 0;
  int64_t last_sequence_;
  std::atomic<bool> is_committing_ = false;
  TaskThread thread_;
};

}  // namespace wmark
