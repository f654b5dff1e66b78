#include "input/follow/followed_file.hpp"

namespace wmark {

FollowedFile::FollowedFile(const std::string& path, CursorContext context,
                           const std::atomic<uint64_t>& changes)
    : FileCursor({path}, std::move(context)), changes_(changes) {
  open_file();
}

Cursor::State FollowedFile::refill(InputListener& listener) {
  return end_ ? look_again(listener) : FileCursor::refill(listener);
}

Cursor::State FollowedFile::at_end_of_file(InputListener& listener) {
  if (is_leaving_ || reader_->is_archive()) return close_file(listener);
  end_ = {reader_->file().bytes_read(), reader_->file().recent_bytes(), steady_clock()};
  changes_seen_ = 0;
  return look_again(listener);
}

Cursor::State FollowedFile::look_again(InputListener& listener) {
  // A writer goes on in a file that was renamed until it is told to open the new one.
  constexpr Duration kLongestHandover = 5 * kMinute;
  if (const uint64_t changes = changes_; std::exchange(changes_seen_, changes) == changes)
    return State::starved;
  const InputFile& file = reader_->file();
  const bool is_gone =
      file.is_deleted() || (!is_listed_ && steady_clock() - end_->reached_at > kLongestHandover);
  const int64_t size = file.present_stamp().size;
  const bool is_truncated = size < end_->size || file.recent_bytes() != end_->last_bytes;
  const bool has_grown = size > end_->size;
  if (!is_gone && !is_truncated && !has_grown) return State::starved;

  end_.reset();
  is_leaving_ = is_gone && !has_grown;
  // Until there is a record, the format and the fingerprint are not settled, so it starts afresh.
  if (is_truncated || !reader_->has_records()) {
    partition.reset();  // The next file at its path takes that over.
    return close_file(listener);
  }
  reader_->go_on(is_leaving_);
  return State::working;
}

}  // namespace wmark
