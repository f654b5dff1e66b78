#pragma once

#include <string>

#include "input/file_options.hpp"
#include "input/file_reader.hpp"
#include "input/sources/counted_files.hpp"

namespace wmark {

// Reads what a source has beyond a CountedFile's offset, and keeps that up to date with the records
// that are taken. It marks the events that a backfill has accounted for.
class TrackedReader : public FileReader {
 public:
  // If `files` is given, progress is saved there. Call its `begin_reading` first.
  TrackedReader(const StableSource& source, const FileOptions& options, CountedFile& counted,
                CountedFiles* files);
  ~TrackedReader() override;

  State advance() override;
  void save_position(const Record* untaken) override;
  [[nodiscard]] int64_t bytes_read() const override { return std::min(counted_.offset, size()); }

  [[nodiscard]] uint64_t hash_of(size_t row) const { return hashes_[row]; }
  [[nodiscard]] bool is_backfilled(size_t row) const {
    const std::vector<uint8_t>& marks = current().batch.is_backfilled;
    return !marks.empty() && marks[row] != 0;
  }
  // The CountedFile's offset of a record of the current block.
  [[nodiscard]] int64_t offset_of(const Record& record) const {
    return block_offset_ + (is_table() ? record.line * kBytesPerTableRow : record.begin);
  }

 private:
  void take_up_to(const Record* untaken);
  void mark_backfilled(Batch& batch) const;

  const FileOptions& options_;
  CountedFile& counted_;
  CountedFiles* files_;
  int64_t saved_offset_;

  // Of the current block.
  bool has_block_ = false;
  std::string_view text_;
  std::vector<uint64_t> hashes_;
  std::string table_lines_;
  int64_t block_offset_ = 0;
  size_t rows_taken_ = 0;
  size_t bad_taken_ = 0;
};

// Takes the source's records as counted, up to the offset `end`, without giving them to anyone.
void pass_through(const StableSource& source, const FileOptions& options, CountedFile& file,
                  int64_t end);

}  // namespace wmark
