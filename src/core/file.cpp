#include "core/file.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "core/error.hpp"

namespace wmark {
namespace {

FileStamp stamp_from(const struct stat& status) {
  // The change time, unlike the modification time, cannot be set back by `cp -p` or rsync.
  return {.inode = static_cast<int64_t>(status.st_ino),
          .size = status.st_size,
          .changed_ns = status.st_ctim.tv_sec * 1'000'000'000 + status.st_ctim.tv_nsec,
          .is_regular = S_ISREG(status.st_mode)};
}

}  // namespace

Descriptor::Descriptor(int result, std::string_view action) : number_(result) {
  if (result < 0) throw_system_error(action);
}

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

FileStamp stamp_of(const Descriptor& file) {
  struct stat status {};
  if (::fstat(file.number(), &status) != 0) throw_system_error("cannot examine an open file");
  return stamp_from(status);
}

FileStamp stamp_of(const std::string& path) {
  struct stat status {};
  return ::stat(path.c_str(), &status) == 0 ? stamp_from(status) : FileStamp{};
}

}  // namespace wmark
