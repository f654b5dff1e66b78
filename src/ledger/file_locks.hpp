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

// Open file description (OFD) locks on one file. SQLite's POSIX locks belong to the process: they
// never conflict within it, and closing any descriptor of the file drops them all. OFD locks belong
// to this object, and conflict even with POSIX locks of the same process.
class FileLocks {
 public:
  enum class Kind { shared, exclusive };

  FileLocks() = default;
  // `flags` are passed to open(). On failure, throws an error that describes `action`.
  FileLocks(const std::string& path, int flags, const std::string& action);
  FileLocks(FileLocks&&) = default;
  FileLocks& operator=(FileLocks&&) = default;
  // Unlocks. The descriptor stays open for as long as closing it could drop SQLite's locks.
  ~FileLocks();

  // Returns false if a conflicting lock is still held after waiting for `patience`.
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
