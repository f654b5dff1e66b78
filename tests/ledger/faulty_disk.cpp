#include "ledger/faulty_disk.hpp"

#include <sqlite3.h>

#include <filesystem>
#include <map>
#include <mutex>
#include <vector>

#include "support/files.hpp"

namespace wmark::test {
namespace {

struct DiskFile {
  std::string synced;
  std::vector<std::pair<size_t, std::string>> unsynced;
};

// Files are opened by SQLite's own file system, whose methods are then replaced by these.
struct Disk {
  std::mutex mutex;
  FaultyDisk::Fault fault{};
  int64_t operations_left = 0;
  sqlite3_vfs* real = nullptr;
  sqlite3_vfs faulty{};
  std::map<const sqlite3_io_methods*, sqlite3_io_methods> replacements;
  std::map<sqlite3_file*, std::pair<const sqlite3_io_methods*, std::string>> open;
  std::map<std::string, DiskFile> files;

  [[nodiscard]] bool is_dark() const {
    return operations_left < 0 && fault == FaultyDisk::Fault::loses_power;
  }
};

Disk& disk() {
  static Disk the_disk;
  return the_disk;
}

std::string content_of(sqlite3_file* file, const sqlite3_io_methods& methods) {
  sqlite3_int64 size = 0;
  methods.xFileSize(file, &size);
  std::string content(static_cast<size_t>(size), '\0');
  methods.xRead(file, content.data(), static_cast<int>(size), 0);
  return content;
}

int faulty_write(sqlite3_file* file, const void* bytes, int size, sqlite3_int64 offset) {
  const std::scoped_lock lock(disk().mutex);
  const auto& [methods, name] = disk().open[file];
  if (--disk().operations_left < 0) return disk().is_dark() ? SQLITE_IOERR_WRITE : SQLITE_FULL;
  disk().files[name].unsynced.emplace_back(
      offset, std::string(static_cast<const char*>(bytes), static_cast<size_t>(size)));
  return methods->xWrite(file, bytes, size, offset);
}

int faulty_sync(sqlite3_file* file, int /*flags*/) {
  const std::scoped_lock lock(disk().mutex);
  const auto& [methods, name] = disk().open[file];
  --disk().operations_left;
  if (disk().is_dark()) return SQLITE_IOERR_FSYNC;
  disk().files[name] = {content_of(file, *methods)};
  return SQLITE_OK;
}

int faulty_open(sqlite3_vfs* /*vfs*/, const char* name, sqlite3_file* file, int flags,
                int* out_flags) {
  const std::scoped_lock lock(disk().mutex);
  const int result = disk().real->xOpen(disk().real, name, file, flags, out_flags);
  if (result != SQLITE_OK || name == nullptr) return result;
  const sqlite3_io_methods* methods = file->pMethods;
  disk().open[file] = {methods, name};
  disk().files.try_emplace(name, DiskFile{content_of(file, *methods)});
  sqlite3_io_methods& replaced = disk().replacements.try_emplace(methods, *methods).first->second;
  if (replaced.xWrite != faulty_write) {
    replaced.xWrite = faulty_write;
    replaced.xSync = faulty_sync;
  }
  file->pMethods = &replaced;
  return SQLITE_OK;
}

int faulty_delete(sqlite3_vfs* /*vfs*/, const char* name, int syncs_folder) {
  const std::scoped_lock lock(disk().mutex);
  if (disk().is_dark()) return SQLITE_IOERR_DELETE;
  disk().files.erase(name);
  return disk().real->xDelete(disk().real, name, syncs_folder);
}

}  // namespace

FaultyDisk::FaultyDisk(Fault fault, int64_t operations) {
  Disk& state = disk();
  state.fault = fault;
  state.operations_left = operations;
  state.files.clear();
  state.real = sqlite3_vfs_find(nullptr);
  state.faulty = *state.real;
  state.faulty.zName = "faulty";
  state.faulty.xOpen = faulty_open;
  state.faulty.xDelete = faulty_delete;
  sqlite3_vfs_register(&state.faulty, 1);
}

FaultyDisk::~FaultyDisk() {
  sqlite3_vfs_unregister(&disk().faulty);
  sqlite3_vfs_register(disk().real, 1);
}

bool FaultyDisk::has_failed() { return disk().operations_left < 0; }

void FaultyDisk::restart(const std::string& ledger, Random& random) {
  std::filesystem::remove(ledger + "-shm");
  for (auto& [name, file] : disk().files) {
    if (name != ledger && name != ledger + "-wal") continue;
    const size_t one_in = random.pick<size_t>({1, 2, 10});
    for (const auto& [offset, bytes] : file.unsynced) {
      if (random.one_in(one_in)) continue;
      file.synced.resize(std::max(file.synced.size(), offset + bytes.size()));
      file.synced.replace(offset, bytes.size(), bytes);
    }
    write_file(name, file.synced);
  }
}

}  // namespace wmark::test
