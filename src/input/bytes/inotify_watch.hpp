#pragma once

#include "input/bytes/file_system.hpp"

namespace wmark {

// Rings when the kernel says that something in a folder has changed. It also rings every few
// seconds, for what the kernel cannot see, such as another machine's writes to a network mount.
[[nodiscard]] std::unique_ptr<FolderWatch> make_inotify_watch(Doorbell& news);

}  // namespace wmark
