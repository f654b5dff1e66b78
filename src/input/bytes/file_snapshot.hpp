#pragma once

#include <memory>
#include <string>

#include "input/bytes/byte_source.hpp"
#include "input/bytes/file_system.hpp"

namespace wmark {

// Thrown when a file has been truncated or rewritten since its snapshot. Earlier reads stay valid.
class FileChanged : public std::exception {};

// A file up to the size that it had at one moment. Every read checks that the bytes just before
// that size are unchanged, so nothing is ever read from a file that was truncated and has grown
// again. Any of its calls may throw FileChanged.
class FileSnapshot {
 public:
  FileSnapshot(FileSystem& system, std::string path, std::shared_ptr<RegularFile> file);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const FileStamp& stamp() const { return stamp_; }
  [[nodiscard]] Time taken_at() const { return taken_at_; }

  size_t read_at(int64_t offset, std::span<char> into) const;
  // Whether `file` still has this snapshot's last bytes at the same offset, and so has only grown.
  [[nodiscard]] bool is_start_of(RegularFile& file) const;

  // Whether it has not been written to for a while, and as far as the kernel can tell, nothing has
  // it open for writing.
  [[nodiscard]] bool is_still() const { return is_still_; }
  [[nodiscard]] bool has_writer() const { return open()->writers() == RegularFile::Writers::some; }

  // From now on, each read opens the file anew.
  void release_descriptor() { file_.reset(); }

 private:
  [[nodiscard]] std::shared_ptr<RegularFile> open() const;

  FileSystem& system_;
  std::string path_;
  std::shared_ptr<RegularFile> file_;
  Time taken_at_;
  FileStamp stamp_;
  std::string last_bytes_;
  bool is_still_ = false;
};

// Its bytes from `offset` on. The snapshot must outlive the result.
[[nodiscard]] std::unique_ptr<ByteSource> bytes_of(const FileSnapshot& file, int64_t offset = 0);

}  // namespace wmark
