#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "core/batch.hpp"

namespace wmark {

// A live job skips an occasional bad record by default. A streak of them means a wrong flag or a
// changed producer, and stops it. A source's position moves past each skipped record, so the job
// must not commit while `doubt` says that a streak may be beginning.
class BadStreaks {
 public:
  explicit BadStreaks(bool has_had_events) : has_had_events_(has_had_events) {}

  void note_events(const Batch& batch) {
    has_had_events_ = true;
    if (!streaks_.empty()) end_streak(batch.source);
  }

  // Throws StoppedAtBadRecord if the record is part of a long streak.
  void check(const Batch& batch, const BadRecord& bad) const;
  // Whether skipping it would begin a doubt, since the batch ends before its streak does.
  [[nodiscard]] bool would_raise_doubt(const Batch& batch, const BadRecord& bad) const;
  void note_skipped(const Batch& batch, const BadRecord& bad);

  // Called after each turn of reading.
  void pass_turn(Duration length);
  // Throws if all records so far were bad, and the sources have had nothing more for a while.
  void pass_silence(Duration length);
  // Throws if all records were bad.
  void check_end() const;

  // A sentence, while the records last skipped may yet prove to be more than the odd one.
  [[nodiscard]] std::optional<std::string> doubt() const;
  [[nodiscard]] bool has_open_streak() const { return !streaks_.empty(); }

 private:
  struct Streak {
    int64_t length = 0;
    std::string first;  // Its place and problem.
  };

  [[nodiscard]] bool has_suspect() const;
  void end_streak(std::string_view source);
  [[nodiscard]] bool has_only_bad() const { return !has_had_events_ && !first_.empty(); }

  bool has_had_events_;
  std::string first_;
  std::map<std::string, Streak, std::less<>> streaks_;  // Of the sources whose last record was bad.
  // One streak at a time holds commits, or odd records in many sources could hold them for ever.
  std::string suspect_;
  Duration suspect_quiet_for_ = 0;
  Duration silence_ = 0;  // Since the last bad record.
};

}  // namespace wmark
