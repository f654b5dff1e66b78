#include "input/bytes/inotify_watch.hpp"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstring>
#include <filesystem>
#include <thread>

namespace wmark {
namespace {

class InotifyWatch : public FolderWatch {
 public:
  explicit InotifyWatch(Doorbell& news)
      : news_(news),
        events_(::inotify_init1(IN_CLOEXEC | IN_NONBLOCK), "cannot watch files (inotify)"),
        stop_(::eventfd(0, EFD_CLOEXEC), "cannot watch files") {}
  ~InotifyWatch() override { ::eventfd_write(stop_.number(), 1); }

  void add(const std::string& path) override {
    namespace fs = std::filesystem;
    std::error_code absent;
    // A link's target changes in its own folder, and the link itself in the one that holds it.
    for (const fs::path& name : {fs::absolute(path), fs::canonical(path, absent)}) {
      // If this is refused, the regular ring still finds every change.
      ::inotify_add_watch(events_.number(),
                          (fs::is_directory(name, absent) ? name : name.parent_path()).c_str(),
                          IN_MODIFY | IN_CREATE | IN_MOVE | IN_DELETE);
    }
  }

  [[nodiscard]] uint64_t changes() const override { return changes_; }
  [[nodiscard]] uint64_t arrivals() const override { return arrivals_; }

 private:
  void work() {
    constexpr Duration kBetweenLooks = 2 * kSecond;
    std::array<pollfd, 2> waits{{{events_.number(), POLLIN, 0}, {stop_.number(), POLLIN, 0}}};
    for (Duration looked_at = steady_clock(); waits[1].revents == 0;) {
      const Duration left = std::max<Duration>(looked_at + kBetweenLooks - steady_clock(), 0);
      ::poll(waits.data(), waits.size(), static_cast<int>(left / kMillisecond) + 1);
      if (read_events() || steady_clock() - looked_at >= kBetweenLooks) {
        looked_at = steady_clock();
        ++arrivals_;
      }
      ++changes_;
      news_.ring();
    }
  }

  // Returns whether any was more than a write.
  [[nodiscard]] bool read_events() const {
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

  Doorbell& news_;
  Descriptor events_;
  Descriptor stop_;
  std::atomic<uint64_t> changes_ = 1;
  std::atomic<uint64_t> arrivals_ = 1;
  std::jthread thread_{[this] { work(); }};
};

}  // namespace

std::unique_ptr<FolderWatch> make_inotify_watch(Doorbell& news) {
  return std::make_unique<InotifyWatch>(news);
}

}  // namespace wmark
