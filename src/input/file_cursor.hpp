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

// Reads files one after another.
class FileCursor : public Cursor {
 public:
  FileCursor(std::deque<std::string> paths, CursorContext context)
      : paths_(std::move(paths)), context_(std::move(context)) {}

  State refill(InputListener& listener) override;
  bool save_position() override;
  [[nodiscard]] int64_t bytes_read() const override;

 protected:
  void open_file();
  virtual State at_end_of_file(InputListener& listener);
  State close_file(InputListener& listener);

  std::deque<std::string> paths_;  // The first is the one being read.
  CursorContext context_;
  std::optional<FileReader> reader_;

 private:
  State next_batch();

  Time newest_ingest_ = kNoTime;
  int64_t bytes_of_closed_files_ = 0;
};

}  // namespace wmark
