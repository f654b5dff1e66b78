#pragma once

#include <deque>
#include <optional>
#include <string>

#include "input/cursor.hpp"
#include "input/file_reader.hpp"
#include "input/survey.hpp"

namespace wmark {

// What the cursors of one input share.
struct CursorContext {
  const FileOptions& options;
  Survey& survey;
  Doorbell& news;
  Notify notify;
  bool checks_order = true;
};

// Reads files one after another. When following, it stays with the last, through rotation.
class FileCursor : public Cursor {
 public:
  FileCursor(std::deque<std::string> paths, CursorContext context)
      : paths_(std::move(paths)), context_(std::move(context)) {}

  State refill(InputListener& listener) override;
  bool save_position() override;
  [[nodiscard]] int64_t bytes_read() const override;

 private:
  State next_batch();
  State follow();
  void close_file();

  std::deque<std::string> paths_;  // The first is the one being read.
  CursorContext context_;
  std::optional<FileReader> reader_;
  Time newest_ingest_ = kNoTime;
  int64_t bytes_of_closed_files_ = 0;

  // When following: the file as it was when it had been read to its end.
  struct End {
    int64_t size = 0;
    std::string last_bytes;
  };
  std::optional<End> end_;
  bool is_leaving_ = false;
};

}  // namespace wmark
