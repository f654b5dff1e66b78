#pragma once

#include <functional>
#include <string>

#include "core/task_thread.hpp"
#include "ledger/ledger.hpp"
#include "ledger/ledger_file.hpp"
#include "ledger/ledger_tables.hpp"

namespace wmark {

// A ledger's only writer. Writes run on a background thread, so a failure is thrown by a later
// call, and everything uncommitted is then lost.
class LedgerWriter {
 public:
  // If `plan` is given, creates a missing ledger, and refuses one that belongs to another job.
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
  // Records problems for `wm status` without committing anything that was added. Does nothing if
  // the writer thread already has a transaction open.
  void report(std::vector<std::string> problems);
  void wait() { thread_.wait_until_idle(); }
  [[nodiscard]] bool is_idle() { return thread_.is_idle(); }

 private:
  void count_entry(size_t bytes);
  void send_entries();

  WriterLock lock_;
  // The guard must be taken before `ledger_` opens, but released before `ledger_` closes, or SQLite
  // would not checkpoint the WAL. So it is moved from `opening_guard_` to `guard_`.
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
