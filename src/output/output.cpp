#include "output/output.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "core/error.hpp"

namespace wmark {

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
  constexpr size_t kBufferBytes = 64 << 10;
  flush();
  buffer_.resize(std::max({buffer_.size(), size, kBufferBytes}));
}

void Output::flush() {
  std::string_view rest(buffer_.data(), std::exchange(used_, 0));
  if (receiver_) {
    receiver_(rest);
    return;
  }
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

void Output::truncate(int64_t length) {
  if (::ftruncate(file_.number(), length) != 0) throw_system_error("cannot write " + name_);
}

}  // namespace wmark
