#pragma once

#include <memory>
#include <string>

#include "input/cursor.hpp"
#include "input/file_options.hpp"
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

// A cursor over the batches of a FileReader. Subclasses choose the files.
class FileCursor : public Cursor {
 public:
  explicit FileCursor(CursorContext context) : context_(std::move(context)) {}

  State refill(InputListener& listener) override;
  void expect_turn() override {
    if (reader_) reader_->look_ahead();
  }
  bool save_position() override;
  [[nodiscard]] int64_t bytes_read() const override;

 protected:
  // Sets `reader_` and returns `working`, or returns the cursor's state without one.
  virtual State open_file(InputListener& listener) = 0;
  virtual State at_end_of_file(InputListener& listener) = 0;
  void close_file();

  CursorContext context_;
  std::unique_ptr<FileReader> reader_;
  Time newest_ingest_ = kNoTime;

 private:
  State next_batch();

  int64_t bytes_of_closed_files_ = 0;
};

}  // namespace wmark
