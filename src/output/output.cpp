#include "output/output.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <utility>

#include "core/error.hpp"

namespace wmark {
namespace {

constexpr size_t kBufferBytes = 64 << 10;

}  // namespace

Output::Output(const std::string& path, Mode mode)
    : name_(path),
      file_(::open(path.c_str(),
                   O_WRONLY | O_CREAT | O_CLOEXEC | (mode == Mode::append ? O_APPEND : O_TRUNC),
                   0666),
            "cannot write " + path) {}

Output Output::standard() {
  return {"stdout", Descriptor(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3), "cannot write stdout")};
}

void Output::make_room(size_t size) {
  if (used_ > 0) flush();
  buffer_.resize(std::max({buffer_.size(), size, kBufferBytes}));
}

void Output::flush() {
  if (std::exchange(is_outdated_, false)) truncate(0);
  const std::string_view bytes(buffer_.data(), std::exchange(used_, 0));
  if (receiver_) {
    receiver_(bytes);
  } else {
    spool_ ? send_or_spool(bytes) : send(bytes);
  }
}

void Output::begin_spooling() {
  if (!receiver_ && !stamp().is_regular) spool_.emplace();
}

void Output::end_spooling() {
  std::optional<Spool> spool = std::exchange(spool_, std::nullopt);
  while (spool && !spool->empty()) send(spool->pop(kBufferBytes));
}

bool Output::is_ready() const {
  pollfd writable{file_.number(), POLLOUT, 0};
  return ::poll(&writable, 1, 0) > 0;
}

// A pipe that is ready takes PIPE_BUF bytes without blocking.
void Output::send_or_spool(std::string_view bytes) {
  while (!spool_->empty() && is_ready()) send(spool_->pop(PIPE_BUF));
  while (spool_->empty() && !bytes.empty() && is_ready()) {
    const std::string_view part = bytes.substr(0, PIPE_BUF);
    send(part);
    bytes.remove_prefix(part.size());
  }
  if (bytes.empty() || spool_->push(bytes)) return;
  // With no room for it, the output is still whole, and the caller waits after all.
  end_spooling();
  send(bytes);
}

void Output::send(std::string_view rest) {
  while (!rest.empty()) {
    const ssize_t count = ::write(file_.number(), rest.data(), rest.size());
    if (count >= 0) {
      rest.remove_prefix(static_cast<size_t>(count));
    } else if (errno == EPIPE) {
      throw OutputClosed();
    } else if (errno == EAGAIN) {
      pollfd writable{file_.number(), POLLOUT, 0};
      ::poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      throw_system_error("cannot write " + name_);
    }
  }
}

bool Output::is_terminal() const { return ::isatty(file_.number()) != 0; }

int64_t Output::make_durable() {
  flush();
  if (::fdatasync(file_.number()) != 0) throw_system_error("cannot write " + name_);
  return stamp().size;
}

FileStamp Output::stamp() const {
  FileStamp stamp = receiver_ ? FileStamp{} : stamp_of(file_);
  if (is_outdated_) stamp.size = 0;
  return stamp;
}

void Output::truncate(int64_t length) {
  if (::ftruncate(file_.number(), length) != 0) throw_system_error("cannot write " + name_);
}

}  // namespace wmark
