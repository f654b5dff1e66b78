#pragma once

#include <cstdint>
#include <string>

#include "core/file.hpp"
#include "core/time.hpp"

namespace wmark {

struct ByteRange {
  int64_t start = 0;
  int64_t length = 0;  // With 0, all from `start` on.
};

// Open file description locks on one file. SQLite uses POSIX locks, which belong to the process: a
// process never conflicts with itself, and loses them all when it closes any descriptor of the
// file. These belong to this object, and conflict with POSIX locks even of the same process.
class FileLocks {
 public:
  enum class Kind { shared, exclusive };

  FileLocks() = default;
  // `flags` are those of open(). A failure is an error about `action`.
  FileLocks(const std::string& path, int flags, const std::string& action);
  FileLocks(FileLocks&&) = default;
  FileLocks& operator=(FileLocks&&) = default;
  // Unlocks. The descriptor stays open for as long as closing it could drop SQLite's locks.
  ~FileLocks();

  // Returns false if another holds a conflicting lock for all of `patience`.
  [[nodiscard]] bool lock(ByteRange range, Kind kind, Duration patience = 0);
  void unlock(ByteRange range);
  [[nodiscard]] bool is_locked_by_another(ByteRange range) const;
  [[nodiscard]] const Descriptor& file() const { return file_; }

  // Closes the descriptors that were left open, if their files have no locks any more.
  static void close_unused();

 private:
  Descriptor file_;
};

}  // namespace wmark
