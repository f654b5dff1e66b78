#pragma once

#include <optional>
#include <string>

#include "core/file.hpp"
#include "ledger/file_locks.hpp"

// Who may use a ledger at the same time. The system lets go of every lock if the process dies.
namespace wmark {

// The path of a file that stands beside the ledger, such as "-wal". Symbolic links are followed.
[[nodiscard]] std::string beside_ledger(const std::string& path, const char* suffix);

// Held by the one job that may write or replace the ledger of this name.
class WriterLock {
 public:
  explicit WriterLock(const std::string& ledger_path);
  WriterLock(const WriterLock&) = delete;
  WriterLock& operator=(const WriterLock&) = delete;
  ~WriterLock();

  [[nodiscard]] static bool is_held(const std::string& ledger_path);

 private:
  std::string path_;
  Descriptor file_;
};

// Held by the writer from before it opens the ledger. It repeats the locks by which SQLite knows
// that a write-ahead log is in use, in a form that a second copy of SQLite in this process sees
// and cannot drop. Such a copy would otherwise reset the log's index, and delete the log on
// closing.
class LogGuard {
 public:
  explicit LogGuard(const std::string& ledger_path);

 private:
  FileLocks ledger_;
  FileLocks index_;
};

// What a reader holds while the ledger is open.
struct ReadAccess {
  FileLocks locks;
  // There is no log and this user cannot make one, so the file is read alone. Writers wait.
  bool is_frozen = false;
};

[[nodiscard]] ReadAccess gain_read_access(const std::string& ledger_path);

}  // namespace wmark
