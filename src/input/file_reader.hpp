#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/doorbell.hpp"
#include "core/error.hpp"
#include "input/bytes/file_bytes.hpp"
#include "input/decode_pipeline.hpp"
#include "input/source_history.hpp"
#include "input/tables/table_pipeline.hpp"

namespace wmark {

struct FileOptions {
  ReadOptions read;
  SourceHistory* history = nullptr;  // With it, only what is new is read.
  bool may_grow = false;             // An unfinished last line waits for its end.
  bool rotated = false;              // A file that changed under its position is a new file.
  bool follow = false;
  size_t identity_keys = ~size_t{0};  // A table's rows are known by this many key columns.
  std::optional<size_t> side;         // Of a join. Each side has its own history, even of one file.
};

// Reads one file, pipe or mounted table as batches, and knows how far it has come.
class FileReader {
 public:
  using State = DecodePipeline::State;

  FileReader(const std::string& path, const FileOptions& options, Doorbell& news, Notify notify);

  // Takes the current block as read, and moves to the next.
  State advance();
  [[nodiscard]] const DecodedBlock& current() const { return *current_; }

  // `untaken` is the first record of the current block that has not been taken, if any.
  void save_position(const Record* untaken);

  [[nodiscard]] const InputFile& file() const { return file_; }
  // Whether the history knew the file, whole or in part. For a reader that has not advanced.
  [[nodiscard]] bool is_resumed() const { return has_records_ || (!pipeline_ && !table_); }
  [[nodiscard]] uint64_t fingerprint() const {
    return position_.fingerprint - options_.side.value_or(0);
  }
  [[nodiscard]] bool is_archive() const { return blocks_ && blocks_->is_archive(); }
  [[nodiscard]] bool has_records() const { return has_records_; }
  [[nodiscard]] bool has_unfinished_line() const { return !unfinished_.empty(); }
  [[nodiscard]] std::string place() const;

  // After the end, reads what has been added since. With `to_the_end`, no line waits any more.
  void go_on(bool to_the_end);

 private:
  BlockReader& open_blocks();
  void resume();
  void check_unknown(const std::vector<SourcePosition>& alike) const;
  bool open_table(const std::string& path);
  void resume_table();
  State next_rows();
  void start_pipeline();
  State next_block();
  [[nodiscard]] SourcePosition position_at(const Record* untaken) const;

  const FileOptions& options_;
  Doorbell& news_;
  Notify notify_;
  InputFile file_;
  bool is_tracked_;
  bool may_grow_;
  bool has_records_ = false;
  SourcePosition position_;  // Of the current block's start.
  std::string unfinished_;
  std::optional<BlockReader> blocks_;
  std::optional<DecodePipeline> pipeline_;
  std::unique_ptr<TablePipeline> table_;  // In place of those two. Its offsets are rows.
  DecodedBlock* current_ = nullptr;
};

// The name under which a history knows the file.
[[nodiscard]] std::string recorded_name(const std::string& path);

}  // namespace wmark
