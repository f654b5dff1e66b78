#include "input/bytes/file_snapshot.hpp"

#include <algorithm>

namespace wmark {
namespace {

constexpr int64_t kGuardBytes = 512;
// How long a file must be unchanged to count as finished: if the kernel confirms that it has no
// writer, and if it cannot tell.
constexpr Duration kRestWithNoWriter = 30 * kSecond;
constexpr Duration kRestWithUnknownWriters = 5 * kMinute;

class SnapshotBytes : public ByteSource {
 public:
  SnapshotBytes(const FileSnapshot& file, int64_t offset) : file_(file), offset_(offset) {}

  size_t read(std::span<char> into) override {
    const size_t count = file_.read_at(offset_, into);
    offset_ += static_cast<int64_t>(count);
    return count;
  }

  bool jump(int64_t bytes) override {
    offset_ += bytes;
    return true;
  }

 private:
  const FileSnapshot& file_;
  int64_t offset_;
};

}  // namespace

FileSnapshot::FileSnapshot(FileSystem& system, std::string path, std::shared_ptr<RegularFile> file)
    : system_(system),
      path_(std::move(path)),
      file_(std::move(file)),
      taken_at_(system.now()),
      stamp_(file_->stamp()),
      last_bytes_(static_cast<size_t>(std::min(stamp_.size, kGuardBytes)), '\0') {
  if (file_->read_at(stamp_.size - std::ssize(last_bytes_), last_bytes_) < last_bytes_.size())
    throw FileChanged();
  if (const Duration rest = taken_at_ - stamp_.modified_ns / 1000; rest >= kRestWithNoWriter) {
    const RegularFile::Writers writers = file_->writers();
    is_still_ = writers == RegularFile::Writers::none ||
                (writers == RegularFile::Writers::unknown && rest >= kRestWithUnknownWriters);
    // A writer may have finished its line and left since the stamp was taken.
    is_still_ = is_still_ && file_->stamp() == stamp_;
  }
}

std::shared_ptr<RegularFile> FileSnapshot::open() const {
  if (file_) return file_;
  std::shared_ptr<RegularFile> file = system_.open(path_);
  if (!file || !file->stamp().is_same_file(stamp_)) throw FileChanged();
  return file;
}

size_t FileSnapshot::read_at(int64_t offset, std::span<char> into) const {
  if (offset >= stamp_.size) return 0;
  into = into.first(std::min(into.size(), static_cast<size_t>(stamp_.size - offset)));
  const std::shared_ptr<RegularFile> file = open();
  // Checked after the read, so that a truncation just before it is seen too.
  if (file->read_at(offset, into) < into.size() || !is_start_of(*file)) throw FileChanged();
  return into.size();
}

bool FileSnapshot::is_start_of(RegularFile& file) const {
  std::string now(last_bytes_.size(), '\0');
  return file.read_at(stamp_.size - std::ssize(now), now) == now.size() && now == last_bytes_;
}

std::unique_ptr<ByteSource> bytes_of(const FileSnapshot& file, int64_t offset) {
  return std::make_unique<SnapshotBytes>(file, offset);
}

}  // namespace wmark
