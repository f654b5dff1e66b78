#pragma once

#include <string>

#include "core/file.hpp"
#include "engine/job_shape.hpp"
#include "ledger/sqlite.hpp"

// Making, recognising and locking the file.
namespace wmark {

// Whether a regular file begins as an SQLite database does.
[[nodiscard]] bool looks_like_ledger(const std::string& path);

// Opens a ledger of this format or an earlier one, and refuses anything else without touching it.
[[nodiscard]] Database open_ledger(const std::string& path);

// Makes an empty ledger. It appears whole or not at all.
void create_ledger(const std::string& path, const JobShape& shape);

// Of the small tables that say what the job is and how it was changed.
[[nodiscard]] uint64_t digest_of_settings(const Database& database);

// Held by the one process that may write. The system lets go of it if the process dies.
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

// The ledger and the files that stand beside it while it is in use.
[[nodiscard]] std::vector<std::string> files_of_ledger(const std::string& path);

}  // namespace wmark
