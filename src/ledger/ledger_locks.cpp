#include "ledger/ledger_locks.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

#include "core/error.hpp"

namespace wmark {
namespace {

using LockKind = FileLocks::Kind;

// SQLite's lock ranges, fixed by its file format. Every connection holds a shared lock on
// kSqliteSharedBytes of the database, and on kSqliteIndexInUseByte of the -shm file.
constexpr ByteRange kSqliteSharedBytes{(1 << 30) + 2, 510};
constexpr ByteRange kSqliteIndexInUseByte{128, 1};
// wmark's own lock bytes, in the database file.
constexpr ByteRange kWriterByte{0, 1};
constexpr ByteRange kFrozenByte{1, 1};

constexpr Duration kLockPatience = kMinute;

[[noreturn]] void refuse_second_writer(const std::string& path) {
  throw Error(ErrorKind::failure,
              path + " is being written by another wm; a ledger has one writer");
}

void wait_for_lock(FileLocks& locks, ByteRange range, LockKind kind, const std::string& path) {
  if (!locks.lock(range, kind, kLockPatience))
    throw Error(ErrorKind::failure, path + " has been locked by another program for a minute");
}

bool has_hard_links(const std::string& path) {
  std::error_code absent;
  return stamp_of(path).is_regular && std::filesystem::hard_link_count(path, absent) > 1 && !absent;
}

bool may_write_ledger(const std::string& path) {
  const std::filesystem::path real = std::filesystem::absolute(beside_ledger(path, ""));
  return ::eaccess(real.c_str(), W_OK) == 0 && ::eaccess(real.parent_path().c_str(), W_OK) == 0;
}

struct flock whole_file() { return {.l_type = F_WRLCK, .l_whence = SEEK_SET}; }

}  // namespace

std::string beside_ledger(const std::string& path, const char* suffix) {
  std::error_code unreachable;
  const auto real = std::filesystem::weakly_canonical(path, unreachable);
  return (unreachable ? path : real.string()) + suffix;
}

WriterLock::WriterLock(const std::string& ledger_path)
    : path_(beside_ledger(ledger_path, "-lock")) {
  // The WAL is found by file name, so through a hard link recent commits could be missed or
  // repeated.
  if (has_hard_links(ledger_path)) {
    throw Error(ErrorKind::failure,
                ledger_path +
                    " has a hard link, and a ledger has one writer and one name; remove the name "
                    "that has no -wal file beside it, or make it a copy");
  }
  // The previous holder unlinks the file, perhaps just after this open(), so retry until the locked
  // file is the one at `path_`.
  do {
    file_ = Descriptor(::open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666),
                       "cannot write " + ledger_path);
    struct flock lock = whole_file();
    if (::fcntl(file_.number(), F_OFD_SETLK, &lock) == 0) continue;
    if (errno != EAGAIN && errno != EACCES) throw_system_error("cannot lock " + path_);
    refuse_second_writer(ledger_path);
  } while (stamp_of(file_).inode != stamp_of(path_).inode);
}

WriterLock::~WriterLock() { ::unlink(path_.c_str()); }

bool WriterLock::is_held(const std::string& ledger_path) {
  const int opened = ::open(beside_ledger(ledger_path, "-lock").c_str(), O_RDONLY | O_CLOEXEC);
  if (opened < 0) return false;
  const Descriptor file(opened, "");
  struct flock lock = whole_file();
  return ::fcntl(file.number(), F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

LogGuard::LogGuard(const std::string& ledger_path)
    : ledger_(ledger_path, O_RDWR, "cannot write " + ledger_path) {
  // WriterLock goes by name, so it misses a writer whose ledger was renamed. This lock does not.
  if (!ledger_.lock(kWriterByte, LockKind::exclusive)) refuse_second_writer(ledger_path);
  wait_for_lock(ledger_, kFrozenByte, LockKind::exclusive, ledger_path);
  wait_for_lock(ledger_, kSqliteSharedBytes, LockKind::shared, ledger_path);

  const std::string index = beside_ledger(ledger_path, "-shm");
  index_ = FileLocks(index, O_RDWR | O_CREAT, "cannot write " + index);
  // As in SQLite, the first opener truncates the WAL index, which a crash may have left stale.
  if (index_.lock(kSqliteIndexInUseByte, LockKind::exclusive) &&
      ::ftruncate(index_.file().number(), 0) != 0) {
    throw_system_error("cannot write " + index);
  }
  wait_for_lock(index_, kSqliteIndexInUseByte, LockKind::shared, ledger_path);
}

ReadAccess gain_read_access(const std::string& ledger_path) {
  const bool may_write = may_write_ledger(ledger_path);
  const bool may_miss_log = has_hard_links(ledger_path) && !WriterLock::is_held(ledger_path);
  if (may_write && !may_miss_log) return {};
  FileLocks locks(ledger_path, O_RDONLY, "cannot read " + ledger_path);
  if (may_miss_log && locks.is_locked_by_another(kWriterByte)) {
    throw Error(ErrorKind::failure,
                ledger_path +
                    " is a hard link to a ledger that is being written; use the job's name for it");
  }
  if (may_write) return {};

  // While this lock is held, SQLite cannot delete an existing WAL.
  wait_for_lock(locks, kSqliteSharedBytes, LockKind::shared, ledger_path);
  const auto has_log = [&] { return stamp_of(beside_ledger(ledger_path, "-wal")).is_regular; };
  // A writer that holds kFrozenByte is about to create the WAL.
  for (const Duration start = steady_clock(); !has_log();) {
    if (locks.lock(kFrozenByte, LockKind::shared, 20 * kMillisecond) && !has_log())
      return {std::move(locks), true};
    if (steady_clock() - start > kLockPatience)
      throw Error(ErrorKind::failure, ledger_path + " is being written, but has no -wal file");
  }
  locks.unlock(kFrozenByte);
  return {std::move(locks)};
}

}  // namespace wmark
