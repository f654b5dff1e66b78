#include "input/follow/followed_file.hpp"

namespace wmark {

FollowedFile::FollowedFile(Admission admission, Intake& intake, CursorContext context,
                           Time newest_ingest, std::function<void(const End&)> on_end)
    : FileCursor(std::move(context)),
      admission_(std::move(admission)),
      intake_(intake),
      on_end_(std::move(on_end)) {
  newest_ingest_ = newest_ingest;
}

Cursor::State FollowedFile::refill(InputListener& listener) {
  try {
    return FileCursor::refill(listener);
  } catch (const FileChanged&) {
    return leave(End::Kind::changed, "");
  } catch (const DamagedSource& damage) {
    return leave(End::Kind::is_stuck, damage.what());
  } catch (const SourceRefused& refusal) {
    return leave(End::Kind::is_stuck, refusal.what());
  }
}

Cursor::State FollowedFile::open_file(InputListener& /*listener*/) {
  reader_ = intake_.begin_reading(admission_, context_.options);
  return State::working;
}

Cursor::State FollowedFile::at_end_of_file(InputListener& /*listener*/) {
  const std::string problem = intake_.finish_reading(admission_, *reader_);
  const bool is_quoted = reader_->unfinished().contains('\n');
  return leave(problem.empty() ? End::Kind::finished
               : is_quoted     ? End::Kind::waits_in_quotes
                               : End::Kind::waits_for_line,
               problem);
}

void FollowedFile::check_bad_record(const Batch& batch, const BadRecord& bad) const {
  if (!bad.can_skip) throw SourceRefused(batch.place_of(bad.record) + ": " + bad.problem);
}

Cursor::State FollowedFile::leave(End::Kind kind, const std::string& problem) {
  close_file();
  on_end_({kind, problem, newest_ingest_});
  return State::left;
}

}  // namespace wmark
