#include "input/follow/folder_watch.hpp"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <array>
#include <cstring>

namespace wmark {

FolderWatch::FolderWatch(Doorbell& news)
    : news_(news),
      events_(::inotify_init1(IN_CLOEXEC | IN_NONBLOCK), "cannot watch files (inotify)"),
      stop_(::eventfd(0, EFD_CLOEXEC), "cannot watch files") {}

FolderWatch::~FolderWatch() { ::eventfd_write(stop_.number(), 1); }

void FolderWatch::add(const std::string& folder) const {
  // If this is refused, the regular ring still finds every change.
  ::inotify_add_watch(events_.number(), folder.c_str(),
                      IN_MODIFY | IN_CREATE | IN_MOVE | IN_DELETE | IN_CLOSE_WRITE);
}

void FolderWatch::work() {
  constexpr Duration kBetweenLooks = 2 * kSecond;
  std::array<pollfd, 2> waits{{{events_.number(), POLLIN, 0}, {stop_.number(), POLLIN, 0}}};
  for (Duration looked_at = steady_clock(); waits[1].revents == 0;) {
    ::poll(waits.data(), waits.size(), kBetweenLooks / kMillisecond);
    if (read_events() || steady_clock() - looked_at >= kBetweenLooks) {
      looked_at = steady_clock();
      ++arrivals_;
    }
    ++changes_;
    news_.ring();
  }
}

// Returns whether any was more than a write.
bool FolderWatch::read_events() const {
  std::array<char, 16 << 10> bytes{};
  const ssize_t size = ::read(events_.number(), bytes.data(), bytes.size());
  struct {
    int watch;
    uint32_t mask, cookie, name_size;
  } event{};  // An inotify_event, without the name that follows it.
  static_assert(sizeof event == sizeof(inotify_event));
  for (size_t at = 0; static_cast<ssize_t>(at) < size; at += sizeof event + event.name_size) {
    std::memcpy(&event, &bytes[at], sizeof event);
    if (event.mask != IN_MODIFY) return true;
  }
  return false;
}

}  // namespace wmark
