#include "input/bytes/file_bytes.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "core/error.hpp"

namespace wmark {
namespace {

Descriptor open_for_reading(const std::string& path) {
  // Without O_NONBLOCK, opening a named pipe waits for its writer and cannot be cancelled.
  const int result = path == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                 : ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (result < 0 && (errno == ENOENT || errno == ENOTDIR)) {
    throw_no_such_file(path);
  }
  return {result, "cannot open " + path};
}

class FileBytes : public ByteSource {
 public:
  explicit FileBytes(const InputFile& file) : file_(file) {}
  size_t read(std::span<char> into) override { return file_.read(into); }
  [[nodiscard]] const InputFile* plain_file() const override {
    return file_.stamp().is_regular ? &file_ : nullptr;
  }

 private:
  const InputFile& file_;
};

}  // namespace

InputFile::InputFile(const std::string& path)
    : name_(path == "-" ? "stdin" : path), file_(open_for_reading(path)), stamp_(stamp_of(file_)) {
  if (stamp_.is_regular) return;
  cancelled_ = Descriptor(::eventfd(0, EFD_CLOEXEC), "cannot wait for " + name_);
  // A roomier pipe lets the writer run ahead. It does no harm if this is refused.
  ::fcntl(file_.number(), F_SETPIPE_SZ, 1 << 20);
}

size_t InputFile::read(std::span<char> into) const {
  while (stamp_.is_regular || wait_for_bytes()) {
    const ssize_t count = ::read(file_.number(), into.data(), into.size());
    if (count >= 0) return static_cast<size_t>(count);
    if (errno != EINTR && errno != EAGAIN) throw_system_error("cannot read " + name_);
  }
  return 0;
}

bool InputFile::wait_for_bytes() const {
  std::array<pollfd, 2> waits{{{file_.number(), POLLIN, 0}, {cancelled_.number(), POLLIN, 0}}};
  while (::poll(waits.data(), waits.size(), -1) < 0) {
    if (errno != EINTR) throw_system_error("cannot wait for " + name_);
  }
  return waits[1].revents == 0;
}

size_t InputFile::read_start(std::span<char> into) const {
  // An error will come again when the file is read, and be reported then.
  return static_cast<size_t>(
      std::max<ssize_t>(::pread(file_.number(), into.data(), into.size(), 0), 0));
}

void InputFile::seek(int64_t offset) const {
  if (::lseek(file_.number(), offset, SEEK_SET) < 0) throw_system_error("cannot read " + name_);
}

int64_t InputFile::bytes_read() const {
  return std::max<int64_t>(::lseek(file_.number(), 0, SEEK_CUR), 0);
}

void InputFile::cancel() const {
  if (cancelled_.number() >= 0) ::eventfd_write(cancelled_.number(), 1);
}

std::unique_ptr<ByteSource> bytes_of(const InputFile& file) {
  return std::make_unique<FileBytes>(file);
}

}  // namespace wmark
