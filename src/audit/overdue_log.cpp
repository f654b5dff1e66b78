#include "audit/overdue_log.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <string>

#include "core/error.hpp"

namespace wmark {
namespace {

Descriptor open_nameless_file() {
  const char* const chosen = std::getenv("TMPDIR");  // NOLINT(concurrency-mt-unsafe): never set
  const std::string folder = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
  std::string path = folder + "/wm-XXXXXX";
  Descriptor file(::mkostemp(path.data(), O_CLOEXEC),
                  "cannot make a temporary file in " + folder + " (TMPDIR names the folder)");
  ::unlink(path.c_str());
  return file;
}

// Repeats a call such as pread() until it has moved the whole of the numbered block.
template <typename Call>
void move_block(Call call, const Descriptor& file, std::span<OverdueEvent> block, size_t number) {
  const std::span<std::byte> bytes = std::as_writable_bytes(block);
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count = call(file.number(), &bytes[done], bytes.size() - done,
                               static_cast<off_t>(number * bytes.size() + done));
    if (count > 0) {
      done += static_cast<size_t>(count);
    } else if (count == 0 || errno != EINTR) {
      throw_system_error("cannot keep late events in a temporary file (TMPDIR names the folder)");
    }
  }
}

}  // namespace

void OverdueLog::spill() {
  if (!file_) file_ = open_nameless_file();
  move_block(::pwrite, *file_, held_, spills_++);
  held_.clear();
}

void OverdueLog::drain(const std::function<void(std::span<const OverdueEvent>)>& take) && {
  take(held_);
  if (!file_) return;
  held_.resize(most_in_memory_);
  for (size_t block = 0; block < spills_; ++block) {
    move_block(::pread, *file_, held_, block);
    take(held_);
  }
}

}  // namespace wmark
