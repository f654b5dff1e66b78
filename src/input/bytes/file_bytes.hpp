#pragma once

#include <memory>
#include <string>

#include "core/file.hpp"
#include "input/bytes/byte_source.hpp"
#include "input/bytes/mapped_window.hpp"

namespace wmark {

// An open file or pipe, or stdin for "-".
class InputFile {
 public:
  explicit InputFile(const std::string& path);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const FileStamp& stamp() const { return stamp_; }  // As it was when opened.

  // Returns 0 at the end, or once cancelled.
  size_t read(std::span<char> into) const;

  // Ends another thread's wait for a pipe.
  void cancel() const;

  // These are for regular files.
  size_t read_start(std::span<char> into) const;  // Leaves the offset where it is.
  void seek(int64_t offset) const;
  [[nodiscard]] std::shared_ptr<MappedWindow> map(int64_t offset, size_t size) const {
    return MappedWindow::open(file_.number(), offset, size);
  }
  [[nodiscard]] int64_t bytes_read() const;
  [[nodiscard]] FileStamp present_stamp() const { return stamp_of(file_); }

 private:
  [[nodiscard]] bool wait_for_bytes() const;

  std::string name_;
  Descriptor file_;
  FileStamp stamp_;
  Descriptor cancelled_;
};

// The file's bytes up to its present end. The file must outlive the result.
[[nodiscard]] std::unique_ptr<ByteSource> bytes_of(const InputFile& file);

}  // namespace wmark
