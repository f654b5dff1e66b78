#pragma once

#include <atomic>
#include <string>
#include <thread>

#include "core/doorbell.hpp"
#include "core/file.hpp"

namespace wmark {

// Rings when the kernel says that something in a folder has changed. It also rings every few
// seconds, for what the kernel cannot see, such as another machine's writes to a network mount.
class FolderWatch {
 public:
  explicit FolderWatch(Doorbell& news);
  FolderWatch(const FolderWatch&) = delete;
  FolderWatch& operator=(const FolderWatch&) = delete;
  ~FolderWatch();

  // Adding a folder again does no harm.
  void add(const std::string& folder) const;

  // These counts rise with any change, and with those that may have brought a new file.
  [[nodiscard]] const std::atomic<uint64_t>& changes() const { return changes_; }
  [[nodiscard]] uint64_t arrivals() const { return arrivals_; }

 private:
  void work();
  [[nodiscard]] bool read_events() const;

  Doorbell& news_;
  Descriptor events_;
  Descriptor stop_;
  std::atomic<uint64_t> changes_ = 1;
  std::atomic<uint64_t> arrivals_ = 1;
  std::jthread thread_{[this] { work(); }};
};

}  // namespace wmark
