#pragma once

#include <cstdint>
#include <memory>
#include <span>

namespace wmark {

// A stretch of a file, seen in the page cache and not copied out of it, which for JSON Lines would
// be a quarter of all the work.
//
// Touching a part that has since been truncated away would kill the process. Here it reads as zeros
// instead, and `has_shrunk` turns true.
class MappedWindow {
 public:
  // Returns null if the file cannot be mapped; it must then be read.
  static std::shared_ptr<MappedWindow> open(int descriptor, int64_t offset, size_t size);

  struct Guard;
  MappedWindow(std::span<char> pages, size_t skipped, Guard& guard)
      : pages_(pages), skipped_(skipped), guard_(guard) {}
  MappedWindow(const MappedWindow&) = delete;
  MappedWindow& operator=(const MappedWindow&) = delete;
  ~MappedWindow();

  [[nodiscard]] std::span<char> bytes() const { return pages_.subspan(skipped_); }  // Read-only.
  [[nodiscard]] bool has_shrunk() const;

 private:
  std::span<char> pages_;
  size_t skipped_;  // Between the start of the first page and the offset.
  Guard& guard_;
};

}  // namespace wmark
