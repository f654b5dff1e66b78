#pragma once

#include <atomic>
#include <optional>
#include <string>

#include "input/file_cursor.hpp"

namespace wmark {

// Reads one file as it grows, whatever it is renamed to. It ends when the file is truncated or
// deleted; what then stands at its path is another file.
class FollowedFile : public FileCursor {
 public:
  // Opens the file at once. It is looked at again only when `changes` has risen.
  FollowedFile(const std::string& path, CursorContext context,
               const std::atomic<uint64_t>& changes);

  [[nodiscard]] bool is_open() const { return reader_.has_value(); }
  [[nodiscard]] const FileReader& reader() const { return *reader_; }

  // Whether the file still has a name among the followed ones.
  void set_listed(bool is_listed) { is_listed_ = is_listed; }

 private:
  State refill(InputListener& listener) override;
  State at_end_of_file(InputListener& listener) override;
  State look_again(InputListener& listener);

  // The file as it was when it had been read to its end.
  struct End {
    int64_t size = 0;
    std::string last_bytes;
    Duration reached_at = 0;
  };

  const std::atomic<uint64_t>& changes_;
  uint64_t changes_seen_ = 0;
  std::optional<End> end_;
  bool is_listed_ = true;
  bool is_leaving_ = false;
};

}  // namespace wmark
