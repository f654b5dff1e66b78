#include "ledger/ledger_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>

#include "ledger/guarded.hpp"
#include "ledger/job_record.hpp"
#include "ledger/records.hpp"
#include "ledger/schema.hpp"

namespace wmark {
namespace {

constexpr std::string_view kSqliteMagic = "SQLite format 3";

int64_t big_endian_at(std::string_view header, size_t offset) {
  return static_cast<int64_t>(__builtin_bswap64(load_word(&header[offset])) >> 32);
}

void check_version(const std::string& path, int64_t version) {
  if (version >= 1 && version <= kFormatVersion) return;
  throw Error(
      ErrorKind::failure,
      fmt::format("{} has ledger format {}, and this wm reads formats 1 to {}; use a newer wm",
                  path, version, kFormatVersion));
}

// Links are followed, so that every name of a ledger leads to the same lock.
std::string beside(const std::string& ledger_path, const char* suffix) {
  std::error_code unreachable;
  const auto real = std::filesystem::weakly_canonical(ledger_path, unreachable);
  return (unreachable ? ledger_path : real.string()) + suffix;
}

struct flock whole_file() { return {.l_type = F_WRLCK, .l_whence = SEEK_SET}; }

}  // namespace

bool looks_like_ledger(const std::string& path) {
  return stamp_of(path).is_regular &&
         Database(path, Database::Open::existing).header().starts_with(kSqliteMagic);
}

Database open_ledger(const std::string& path) {
  if (stamp_of(path) == FileStamp{}) throw Error(ErrorKind::not_found, path + ": no such ledger");
  if (!looks_like_ledger(path)) throw Error(ErrorKind::failure, path + " is not a wmark ledger");
  Database database(path, Database::Open::existing);
  const std::string header = database.header();
  if (big_endian_at(header, 68) != kApplicationId) {
    throw Error(ErrorKind::failure, path + " is an SQLite database, but not a wmark ledger");
  }
  check_version(path, big_endian_at(header, 60));
  database.set_tidies_on_close(false);
  // The write-ahead log may hold a newer header than the file does.
  check_version(path, database.integer("PRAGMA user_version"));
  return database;
}

void create_ledger(const std::string& path, const JobShape& shape) {
  const std::string draft = beside(path, "-new");
  // A log that outlived a deleted ledger would be applied to the new one.
  for (const char* suffix : {"-new", "-new-wal", "-new-journal", "-wal", "-shm"})
    ::unlink(beside(path, suffix).c_str());
  {
    const Database database(draft, Database::Open::create);
    database.execute(
        fmt::format("PRAGMA page_size = 8192; PRAGMA synchronous = FULL; BEGIN;"
                    "PRAGMA application_id = {}; PRAGMA user_version = {}; {}",
                    kApplicationId, kFormatVersion, tables_sql(shape)));
    for (const auto& [name, sql] : views_sql(shape)) database.execute(sql);
    Statement insert(database, "INSERT INTO job (flag, value) VALUES (?, ?)");
    for (const auto& [flag, value] : flags_of(shape)) insert.run(flag, value);
    const Checkpoint empty{.digest = digest_of_settings(database)};
    Statement(database, "INSERT INTO checkpoint VALUES (1, ?)").run(Blob{guarded(empty.save())});
    database.execute("COMMIT; PRAGMA journal_mode = WAL");
  }
  if (::rename(draft.c_str(), beside(path, "").c_str()) != 0)
    throw_system_error("cannot create " + path);
}

uint64_t digest_of_settings(const Database& database) {
  std::string bytes;
  for (const char* table : {"job", "settings", "backfills"}) {
    for (Statement rows(database, fmt::format("SELECT * FROM {} ORDER BY 1", table));
         rows.next();) {
      while (rows.has_more_columns()) SerialWriter(bytes).text(rows.text());
    }
  }
  return checksum(bytes);
}

WriterLock::WriterLock(const std::string& ledger_path) : path_(beside(ledger_path, "-lock")) {
  // The last holder removes the file, perhaps just after it was opened here.
  do {
    file_ = Descriptor(::open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666),
                       "cannot write " + ledger_path);
    struct flock lock = whole_file();
    if (::fcntl(file_.number(), F_OFD_SETLK, &lock) == 0) continue;
    if (errno != EAGAIN && errno != EACCES) throw_system_error("cannot lock " + path_);
    throw Error(ErrorKind::failure,
                ledger_path + " is being written by another wm; a ledger has one writer");
  } while (stamp_of(file_).inode != stamp_of(path_).inode);
}

WriterLock::~WriterLock() { ::unlink(path_.c_str()); }

bool WriterLock::is_held(const std::string& ledger_path) {
  const int opened = ::open(beside(ledger_path, "-lock").c_str(), O_RDONLY | O_CLOEXEC);
  if (opened < 0) return false;
  const Descriptor file(opened, "");
  struct flock lock = whole_file();
  return ::fcntl(file.number(), F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

std::vector<std::string> files_of_ledger(const std::string& path) {
  return {path, beside(path, "-wal"), beside(path, "-shm"), beside(path, "-lock")};
}

}  // namespace wmark
