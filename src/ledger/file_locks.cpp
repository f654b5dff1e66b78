#include "ledger/file_locks.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <mutex>
#include <thread>
#include <vector>

#include "core/error.hpp"

namespace wmark {
namespace {

struct flock request_for(ByteRange range, int type) {
  return {.l_type = static_cast<int16_t>(type),
          .l_whence = SEEK_SET,
          .l_start = range.start,
          .l_len = range.length};
}

bool is_locked(const Descriptor& file, ByteRange range) {
  struct flock request = request_for(range, F_WRLCK);
  return ::fcntl(file.number(), F_OFD_GETLK, &request) == 0 && request.l_type != F_UNLCK;
}

struct LeftOpen {
  std::mutex mutex;
  std::vector<Descriptor> files;
};

LeftOpen& left_open() {
  static LeftOpen the_list;
  return the_list;
}

// Reuses a descriptor that was left open, so that repeated reads do not accumulate descriptors.
Descriptor open_for_locks(const std::string& path, int flags, const std::string& action) {
  const auto fits = [&](const Descriptor& file) {
    struct stat wanted{};
    struct stat held{};
    return ::stat(path.c_str(), &wanted) == 0 && ::fstat(file.number(), &held) == 0 &&
           wanted.st_dev == held.st_dev && wanted.st_ino == held.st_ino &&
           (::fcntl(file.number(), F_GETFL) & O_ACCMODE) == (flags & O_ACCMODE);
  };
  const std::scoped_lock lock(left_open().mutex);
  std::vector<Descriptor>& files = left_open().files;
  const auto found = std::ranges::find_if(files, fits);
  if (found == files.end()) return {::open(path.c_str(), flags | O_CLOEXEC, 0666), action};
  Descriptor file = std::move(*found);
  files.erase(found);
  return file;
}

}  // namespace

FileLocks::FileLocks(const std::string& path, int flags, const std::string& action)
    : file_(open_for_locks(path, flags, action)) {}

FileLocks::~FileLocks() {
  if (file_.number() < 0) return;
  unlock({});
  {
    const std::scoped_lock lock(left_open().mutex);
    left_open().files.push_back(std::move(file_));
  }
  close_unused();
}

void FileLocks::close_unused() {
  const std::scoped_lock lock(left_open().mutex);
  std::erase_if(left_open().files, [](const Descriptor& file) { return !is_locked(file, {}); });
}

bool FileLocks::lock(ByteRange range, Kind kind, Duration patience) {
  struct flock request = request_for(range, kind == Kind::shared ? F_RDLCK : F_WRLCK);
  for (const Duration start = steady_clock();
       ::fcntl(file_.number(), F_OFD_SETLK, &request) != 0;) {
    if (errno != EAGAIN && errno != EACCES) throw_system_error("cannot lock the ledger");
    if (steady_clock() - start >= patience) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return true;
}

void FileLocks::unlock(ByteRange range) {
  struct flock request = request_for(range, F_UNLCK);
  ::fcntl(file_.number(), F_OFD_SETLK, &request);
}

bool FileLocks::is_locked_by_another(ByteRange range) const { return is_locked(file_, range); }

}  // namespace wmark
