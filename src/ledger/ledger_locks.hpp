#pragma once

#include <optional>
#include <string>

#include "core/file.hpp"
#include "ledger/file_locks.hpp"

// Locks that control concurrent use of a ledger. The kernel releases them if the process dies.
namespace wmark {

// The path of one of the ledger's companion files, such as "-wal". Follows symbolic links.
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

// The writer takes this before it opens the ledger. It duplicates SQLite's "WAL in use" locks as
// OFD locks, which a second copy of SQLite in this process can see and cannot drop. Otherwise that
// copy would reset the WAL index, and delete the WAL on close.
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
  // There is no WAL and this user cannot create one, so the file is read as immutable. Writers wait
  // until the reader is done.
  bool is_frozen = false;
};

[[nodiscard]] ReadAccess gain_read_access(const std::string& ledger_path);

}  // namespace wmark
