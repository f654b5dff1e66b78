#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "core/doorbell.hpp"
#include "core/error.hpp"
#include "input/bytes/file_bytes.hpp"
#include "input/bytes/file_snapshot.hpp"
#include "input/tables/table_pipeline.hpp"
#include "input/text_pipeline.hpp"

namespace wmark {

// A file or a table that gives the same records each time it is read.
struct StableSource {
  std::string name;
  std::shared_ptr<FileSnapshot> file;                        // Null for a table in memory.
  std::function<std::shared_ptr<TableSource>()> open_table;  // Empty for text.
  bool may_grow = false;  // A last line with no line break is then left unread.
  int64_t padding = 0;    // Zero bytes that the file is known to begin with.

  [[nodiscard]] std::unique_ptr<BlockReader> open_blocks(const ReadOptions& options) const {
    return std::make_unique<BlockReader>(bytes_of(*file, padding),
                                         SourceTraits{name, false, may_grow}, options);
  }
};

// Damage past which a source cannot be read.
class DamagedSource : public Error {
 public:
  DamagedSource(const std::string& place, const InputFault& fault)
      : Error(ErrorKind::bad_data, place + ": " + fault.what()) {}
};

// Reads one file, pipe or table as batches.
class FileReader {
 public:
  using State = PipelineState;

  FileReader(const std::string& path, const ReadOptions& options, Doorbell& news);
  // Resumes after `skipped` bytes of records, or rows of a table. `line` is the line number there.
  FileReader(StableSource source, const ReadOptions& options, int64_t skipped = 0,
             int64_t line = 1);
  FileReader(const FileReader&) = delete;
  FileReader& operator=(const FileReader&) = delete;
  virtual ~FileReader() = default;

  // Takes the current block as read, and moves to the next.
  virtual State advance();
  [[nodiscard]] DecodedBlock& current() const { return *current_; }
  // Says that the next block will soon be wanted.
  void look_ahead() {
    if (text_) text_->look_ahead();
  }

  // `untaken` is the first record of the current block that has not been taken, if any.
  virtual void save_position(const Record* /*untaken*/) {}

  // Whether no event comes before the current block.
  [[nodiscard]] bool has_leading_records() const { return has_leading_records_; }
  [[nodiscard]] bool is_table() const { return is_table_; }
  [[nodiscard]] virtual int64_t bytes_read() const { return file_ ? file_->bytes_read() : 0; }
  [[nodiscard]] int64_t size() const;
  // After the end: the last record, if it was left unread since it may be unfinished.
  [[nodiscard]] const std::string& unfinished() const { return unfinished_; }
  [[nodiscard]] std::string place() const;  // Of the current block, or of the end.

 private:
  [[nodiscard]] Decoding& decoding();
  void start_table(int64_t skipped);
  void start_text(std::function<std::unique_ptr<BlockReader>()> open, Doorbell* news);
  State next_block();

  const ReadOptions& options_;
  StableSource source_;
  std::optional<InputFile> file_;  // Used when `source_` has no snapshot.
  bool is_table_ = false;
  bool is_at_first_record_;
  bool has_leading_records_ = is_at_first_record_;
  int64_t line_;
  std::string unfinished_;
  std::unique_ptr<Decoding> own_decoding_;  // If the options bring none.
  // One of these two is set, until the source has ended.
  std::optional<TextPipeline> text_;
  std::unique_ptr<TablePipeline> table_;
  DecodedBlock* current_ = nullptr;
};

}  // namespace wmark
