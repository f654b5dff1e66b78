#include "input/file_cursor.hpp"

namespace wmark {

Cursor::State FileCursor::refill(InputListener& listener) {
  if (unread.batch != nullptr && take_next_events(listener)) return State::ready;
  unread = {};
  if (!reader_) {
    if (const State state = open_file(listener); !reader_) return state;
  }
  const State state = next_batch();
  if (state == State::ready) return take_next_events(listener) ? State::ready : State::working;
  return state == State::ended ? at_end_of_file(listener) : state;
}

Cursor::State FileCursor::next_batch() {
  switch (reader_->advance()) {
    case FileReader::State::ready: break;
    case FileReader::State::busy: return State::pending;
    case FileReader::State::starved: return State::starved;
    case FileReader::State::ended: return State::ended;
  }
  const DecodedBlock& block = reader_->current();
  // This comes before the survey, so that if that throws, the saved position is the start of the
  // block.
  begin_batch(block.batch);
  context_.survey.note_findings(block.batch, reader_->has_leading_records());
  context_.survey.note_fields(block.batch, block.fields_present, block.field_names,
                              reader_->is_table() && context_.options.read.unnest.empty());
  if (context_.checks_order)
    context_.survey.note_order(block.batch, newest_ingest_, block.is_in_ingest_order);
  return State::ready;
}

void FileCursor::close_file() {
  save_position();
  unread = {};
  if (reader_) bytes_of_closed_files_ += reader_->size();
  reader_.reset();
}

bool FileCursor::save_position() {
  if (is_within_record()) return false;
  if (reader_) reader_->save_position(unread.batch != nullptr ? first_untaken() : nullptr);
  return true;
}

int64_t FileCursor::bytes_read() const {
  return bytes_of_closed_files_ + (reader_ ? reader_->bytes_read() : 0);
}

}  // namespace wmark
