#pragma once

#include <functional>
#include <string>

#include "input/file_cursor.hpp"
#include "input/sources/intake.hpp"

namespace wmark {

// Reads what a followed file had when it was admitted. A damaged file does not end the job: the
// cursor returns `left` and reports the reason to `on_end`.
class FollowedFile : public FileCursor {
 public:
  struct End {
    enum class Kind { finished, waits_for_line, waits_in_quotes, changed, is_stuck };
    Kind kind = Kind::finished;
    std::string problem;
    Time newest_ingest = kNoTime;
  };

  FollowedFile(Admission admission, Intake& intake, CursorContext context, Time newest_ingest,
               std::function<void(const End&)> on_end);

 private:
  State refill(InputListener& listener) override;
  State open_file(InputListener& listener) override;
  State at_end_of_file(InputListener& listener) override;
  void check_bad_record(const Batch& batch, const BadRecord& bad) const override;
  State leave(End::Kind kind, const std::string& problem);

  Admission admission_;
  Intake& intake_;
  std::function<void(const End&)> on_end_;
};

}  // namespace wmark
