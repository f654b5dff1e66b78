#include "ledger/ledger_file.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>

#include "core/digits.hpp"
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

}  // namespace

bool looks_like_ledger(const std::string& path) {
  return stamp_of(path).is_regular &&
         Database(path, Database::Open::existing).header().starts_with(kSqliteMagic);
}

Database open_ledger(const std::string& path) {
  if (stamp_of(path) == FileStamp{}) throw Error(ErrorKind::not_found, path + ": no such ledger");
  if (!looks_like_ledger(path)) throw Error(ErrorKind::failure, path + " is not a wmark ledger");
  ReadAccess access = gain_read_access(path);
  Database database(path, access.is_frozen ? Database::Open::frozen : Database::Open::existing,
                    std::move(access.locks));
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

void create_ledger(const std::string& path, const Plan& plan) {
  const JobShape shape = shape_of(plan);
  const std::string draft = beside_ledger(path, "-new");
  // A WAL left by a deleted ledger would be applied to the new one.
  for (const char* suffix : {"-new", "-new-wal", "-new-journal", "-wal", "-shm"})
    ::unlink(beside_ledger(path, suffix).c_str());
  {
    const Database database(draft, Database::Open::create);
    database.execute(
        fmt::format("PRAGMA page_size = 8192; PRAGMA synchronous = FULL; BEGIN;"
                    "PRAGMA application_id = {}; PRAGMA user_version = {}; {}",
                    kApplicationId, kFormatVersion, tables_sql(shape)));
    for (const auto& [name, sql] : views_sql(shape)) database.execute(sql);
    write_plan(database, plan);
    Checkpoint empty;
    write_checkpoint(database, empty);
    database.execute("COMMIT; PRAGMA journal_mode = WAL");
  }
  if (::rename(draft.c_str(), beside_ledger(path, "").c_str()) != 0)
    throw_system_error("cannot create " + path);
}

std::vector<std::string> files_of_ledger(const std::string& path) {
  return {path, beside_ledger(path, "-wal"), beside_ledger(path, "-shm"),
          beside_ledger(path, "-lock")};
}

}  // namespace wmark
