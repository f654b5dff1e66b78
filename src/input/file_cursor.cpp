#include "input/file_cursor.hpp"

namespace wmark {

Cursor::State FileCursor::refill(InputListener& listener) {
  if (unread.batch != nullptr && next_run(listener)) return State::ready;
  unread = {};
  if (paths_.empty()) return State::ended;
  if (!reader_) open_file();

  const State state = next_batch();
  if (state == State::ready) return next_run(listener) ? State::ready : State::working;
  return state == State::ended ? at_end_of_file(listener) : state;
}

Cursor::State FileCursor::at_end_of_file(InputListener& listener) {
  if (reader_->has_unfinished_line()) {
    context_.notify(reader_->place() +
                    ": the last line has no line break and may be unfinished, so it waits for the "
                    "next run; --final reads it now");
  }
  return close_file(listener);
}

Cursor::State FileCursor::next_batch() {
  switch (reader_->advance()) {
    case FileReader::State::ready: break;
    case FileReader::State::decoding: return State::pending;
    case FileReader::State::starved: return State::starved;
    case FileReader::State::ended: return State::ended;
  }
  const DecodedBlock& block = reader_->current();
  context_.survey.note_fields(block.batch, block.fields_present, block.field_names);
  if (context_.checks_order) context_.survey.note_order(block.batch, newest_ingest_);
  begin_batch(block.batch);
  return State::ready;
}

void FileCursor::open_file() {
  reader_.emplace(paths_[0], context_.options, context_.news, context_.notify);
}

Cursor::State FileCursor::close_file(InputListener& listener) {
  bytes_of_closed_files_ += reader_->file().stamp().size;
  reader_.reset();
  paths_.pop_front();
  listener.on_file_end();
  return State::working;
}

bool FileCursor::save_position() {
  if (reader_) reader_->save_position(unread.batch != nullptr ? first_untaken() : nullptr);
  return true;
}

int64_t FileCursor::bytes_read() const {
  return bytes_of_closed_files_ + (reader_ ? reader_->file().bytes_read() : 0);
}

}  // namespace wmark
