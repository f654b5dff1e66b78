#include "input/file_list_cursor.hpp"

#include <algorithm>

namespace wmark {

Cursor::State FileListCursor::refill(InputListener& listener) {
  constexpr int kMostChanges = 10;
  try {
    return FileCursor::refill(listener);
  } catch (const FileChanged&) {
    close_file();
    if (++changes_ < kMostChanges) return State::working;
    throw SourceRefused(files_[0].path + " keeps being rewritten; run again once it is finished");
  }
}

Cursor::State FileListCursor::open_file(InputListener& listener) {
  if (files_.empty()) return State::ended;
  const ListedFile& file = files_[0];
  admission_.reset();
  if (intake_ != nullptr && (file.stamp.is_regular || file.table)) return admit_file(listener);
  const ReadOptions& options = context_.options.read;
  if (file.table) {
    const auto open = [table = file.table] { return table->stream(); };
    reader_ =
        std::make_unique<FileReader>(StableSource{.name = file.path, .open_table = open}, options);
  } else {
    reader_ = std::make_unique<FileReader>(file.path, options, context_.news);
  }
  return State::working;
}

Cursor::State FileListCursor::admit_file(InputListener& listener) {
  using enum Admission::Outcome;
  const ListedFile& file = files_[0];
  // Rotation may have copied the log in the middle of a line, which the log itself has whole.
  if (postponed_ != nullptr && intake_->begins_like_its_log(file)) {
    postponed_->push_back(file);
    return leave_file(listener, true);
  }
  try {
    FileTrail trail;
    admission_ = intake_->admit(file, trail);
  } catch (const Error& error) {
    if (!intake_->note_problem(file.path, error.what())) return leave_file(listener, false);
    if (error.kind() == ErrorKind::bad_data) throw SourceRefused(error.what());
    throw;
  }
  switch (admission_->outcome) {
    case read:
      reader_ = intake_->begin_reading(*admission_, context_.options);
      return State::working;
    case is_held_back: throw SourceRefused(admission_->reason);
    case is_absent:
      // With --final, a missing file must be an error, or the totals would silently be short.
      if (!context_.options.may_grow) throw_no_such_file(file.path);
      break;
    case waits_its_turn:
      if (postponed_ != nullptr) postponed_->push_back(file);
      break;
    default: break;
  }
  return leave_file(listener, admission_->outcome != is_left_out);
}

Cursor::State FileListCursor::at_end_of_file(InputListener& listener) {
  // A quoted CSV cell with more lines than this is taken for a stray quote, not an unfinished
  // write.
  constexpr int64_t kMostLinesInOpenQuote = 100;
  if (admission_) {
    const std::string problem = intake_->finish_reading(*admission_, *reader_);
    if (std::ranges::count(reader_->unfinished(), '\n') > kMostLinesInOpenQuote) {
      close_file();
      if (intake_->note_problem(files_[0].path, problem)) throw SourceRefused(problem);
    } else if (!problem.empty()) {
      context_.notify(problem + ", so it waits for the next run; --final reads it now");
    }
  }
  close_file();
  return leave_file(listener, true);
}

Cursor::State FileListCursor::leave_file(InputListener& listener, bool is_source) {
  // A copy or a rotated log gets no more events, so it must not hold the watermark in later runs.
  if (partition && admission_ && (!is_source || files_[0].is_rotated))
    listener.on_partition_gone(*partition);
  admission_.reset();
  files_.pop_front();
  changes_ = 0;
  listener.on_file_end();
  return State::working;
}

}  // namespace wmark
