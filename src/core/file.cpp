#include "core/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <optional>

#include "core/error.hpp"

namespace wmark {
namespace {

int64_t nanoseconds(statx_timestamp time) {
  return static_cast<int64_t>(static_cast<uint64_t>(time.tv_sec) * 1'000'000'000 + time.tv_nsec);
}

std::optional<FileStamp> stamp_at(int folder, const char* path, int flags) {
  struct statx status{};
  if (::statx(folder, path, flags, STATX_BASIC_STATS | STATX_BTIME, &status) != 0)
    return std::nullopt;
  // The change time, unlike the modification time, cannot be set back by `cp -p` or rsync.
  return FileStamp{
      .inode = static_cast<int64_t>(status.stx_ino),
      .size = static_cast<int64_t>(status.stx_size),
      .changed_ns = nanoseconds(status.stx_ctime),
      .is_regular = S_ISREG(status.stx_mode),
      .device = int64_t{status.stx_dev_major} << 32 | status.stx_dev_minor,
      .born_ns = (status.stx_mask & STATX_BTIME) != 0 ? nanoseconds(status.stx_btime) : 0,
      .modified_ns = nanoseconds(status.stx_mtime)};
}

}  // namespace

Descriptor::Descriptor(int result, std::string_view action) : number_(result) {
  if (result < 0) throw_system_error(action);
}

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

FileStamp stamp_of(const Descriptor& file) {
  const std::optional<FileStamp> stamp = stamp_at(file.number(), "", AT_EMPTY_PATH);
  if (!stamp) throw_system_error("cannot examine an open file");
  return *stamp;
}

FileStamp stamp_of(const std::string& path) {
  return stamp_at(AT_FDCWD, path.c_str(), 0).value_or(FileStamp());
}

}  // namespace wmark
