#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace wmark {

// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  // Takes the result of a call such as open(); if that failed, throws an error about `action`.
  Descriptor(int result, std::string_view action);
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int number() const { return number_; }

 private:
  int number_ = -1;
};

// A file's metadata. Equal stamps mean that the content is unchanged.
struct FileStamp {
  int64_t inode = 0;
  int64_t size = 0;
  int64_t changed_ns = 0;
  bool is_regular = false;
  int64_t device = 0;
  int64_t born_ns = 0;  // Zero where the file system does not say.
  int64_t modified_ns = 0;

  // The birth time distinguishes a new file from a deleted one whose inode it reuses.
  using Identity = std::array<int64_t, 3>;
  [[nodiscard]] Identity identity() const { return {device, inode, born_ns}; }
  [[nodiscard]] bool is_same_file(const FileStamp& other) const {
    return is_regular && other.is_regular && identity() == other.identity();
  }

  friend bool operator==(const FileStamp&, const FileStamp&) = default;
};

[[nodiscard]] FileStamp stamp_of(const Descriptor& file);

// The stamp of a file that does not exist is all zeros.
[[nodiscard]] FileStamp stamp_of(const std::string& path);

}  // namespace wmark
