#include "input/file_cursor.hpp"

namespace wmark {

Cursor::State FileCursor::refill(InputListener& listener) {
  if (unread.batch != nullptr && next_run(listener)) return State::ready;
  unread = {};
  if (paths_.empty()) return State::ended;
  if (end_) return follow();
  if (!reader_) reader_.emplace(paths_[0], context_.options, context_.news, context_.notify);

  const State state = next_batch();
  if (state == State::ready) return next_run(listener) ? State::ready : State::working;
  if (state != State::ended) return state;
  if (context_.options.follow && paths_.size() == 1 && reader_->file().stamp().is_regular) {
    end_ = {reader_->file().bytes_read(), reader_->file().recent_bytes()};
    return follow();
  }
  if (reader_->has_unfinished_line()) {
    context_.notify(reader_->place() +
                    ": the last line has no line break and may be unfinished, so it waits for the "
                    "next run; --final reads it now");
  }
  close_file();
  paths_.pop_front();
  listener.on_file_end();
  return State::working;
}

Cursor::State FileCursor::next_batch() {
  switch (reader_->advance()) {
    case FileReader::State::ready: break;
    case FileReader::State::decoding: return State::pending;
    case FileReader::State::starved: return State::starved;
    case FileReader::State::ended: return State::ended;
  }
  const DecodedBlock& block = reader_->current();
  context_.survey.note_fields(block.fields_present, block.field_names);
  if (context_.checks_order) context_.survey.note_order(block.batch, newest_ingest_);
  begin_batch(block.batch);
  return State::ready;
}

Cursor::State FileCursor::follow() {
  const InputFile& file = reader_->file();
  // Looked at first: whatever the writer put in the old file before it moved on is then seen.
  const FileStamp at_path = stamp_of(paths_[0]);
  const bool is_replaced = at_path.inode != file.stamp().inode && at_path.size > 0;
  const bool is_truncated = file.recent_bytes() != end_->last_bytes;
  const bool has_grown = file.present_stamp().size > end_->size;
  if (!is_replaced && !is_truncated && !has_grown) return State::starved;

  end_.reset();
  // Until there is a record, the format and the fingerprint are not settled.
  if (is_truncated || is_leaving_ || !reader_->has_records()) {
    close_file();
  } else {
    is_leaving_ = !has_grown;
    reader_->go_on(is_leaving_);
  }
  return State::working;
}

void FileCursor::close_file() {
  bytes_of_closed_files_ += reader_->file().stamp().size;
  reader_.reset();
  is_leaving_ = false;
}

bool FileCursor::save_position() {
  if (reader_) reader_->save_position(unread.batch != nullptr ? first_untaken() : nullptr);
  return true;
}

int64_t FileCursor::bytes_read() const {
  return bytes_of_closed_files_ + (reader_ ? reader_->file().bytes_read() : 0);
}

}  // namespace wmark
