#include "input/sources/tracked_reader.hpp"

#include <algorithm>

#include "input/sources/event_hashes.hpp"

namespace wmark {

TrackedReader::TrackedReader(const StableSource& source, const FileOptions& options,
                             CountedFile& counted, CountedFiles* files)
    : FileReader(source, options.read, counted.offset / (counted.is_table ? kBytesPerTableRow : 1),
                 counted.line),
      options_(options),
      counted_(counted),
      files_(files),
      saved_offset_(counted.offset) {}

TrackedReader::~TrackedReader() {
  if (files_ != nullptr) files_->end_reading(counted_);
}

FileReader::State TrackedReader::advance() {
  take_up_to(nullptr);
  has_block_ = false;
  const State state = FileReader::advance();
  if (state == State::ended) counted_.seen_size = counted_.offset;
  if (state != State::ready) return state;

  DecodedBlock& block = current();
  hashes_ = hash_events(block.batch, options_);
  if (is_table()) write_table_lines(block, hashes_, table_lines_);
  text_ = is_table() ? table_lines_ : block.batch.text;
  block_offset_ = counted_.offset;
  rows_taken_ = bad_taken_ = 0;
  has_block_ = true;
  mark_backfilled(block.batch);
  return state;
}

void TrackedReader::save_position(const Record* untaken) {
  take_up_to(untaken);
  if (files_ != nullptr && std::exchange(saved_offset_, counted_.offset) != counted_.offset)
    files_->save(counted_);
}

void TrackedReader::take_up_to(const Record* untaken) {
  if (!has_block_) return;
  const Batch& batch = current().batch;
  const int64_t end = untaken != nullptr ? offset_of(*untaken) : block_offset_ + std::ssize(text_);
  if (end <= counted_.offset) return;
  for (; rows_taken_ < batch.size() && offset_of(batch.records[rows_taken_]) < end; ++rows_taken_) {
    if (is_backfilled(rows_taken_)) continue;
    counted_.add_event(batch.event_time[rows_taken_], hashes_[rows_taken_]);
    ++counted_.records;
  }
  for (; bad_taken_ < batch.bad.size() && offset_of(batch.bad[bad_taken_].record) < end;
       ++bad_taken_) {
    ++counted_.records;
  }
  counted_.offset = end;
  counted_.line = batch.first_line + (untaken != nullptr ? untaken->line : current().lines);
  if (const int64_t known = counted_.content.size(); end > known) {
    counted_.content.add(
        text_.substr(static_cast<size_t>(known - block_offset_), static_cast<size_t>(end - known)));
  }
}

void TrackedReader::mark_backfilled(Batch& batch) const {
  batch.is_backfilled.clear();
  if (counted_.offset >= counted_.content.size()) return;
  for (size_t row = 0; row < batch.size(); ++row) {
    batch.is_backfilled.push_back(
        counted_.backfilled.has(batch.event_time[row], offset_of(batch.records[row])) ? 1 : 0);
  }
}

void pass_through(const StableSource& source, const FileOptions& options, CountedFile& file,
                  int64_t end) {
  TrackedReader reader(source, options, file, nullptr);
  while (reader.advance() == FileReader::State::ready) {
    const Batch& batch = reader.current().batch;
    const Record* next = nullptr;
    const auto consider = [&](const Record& record) {
      const int64_t offset = reader.offset_of(record);
      if (offset >= end && (next == nullptr || offset < reader.offset_of(*next))) next = &record;
    };
    std::ranges::for_each(batch.records, consider);
    for (const BadRecord& bad : batch.bad) consider(bad.record);
    reader.save_position(next);
    if (file.offset >= end) return;
  }
}

}  // namespace wmark
