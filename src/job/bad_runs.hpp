#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "core/batch.hpp"

namespace wmark {

// Tells the odd bad record, which a live job skips by default, from a run of them, which means a
// wrong flag or a changed producer. A source's position passes each bad record as it is taken, so
// the job must not commit while there is a doubt.
class BadRuns {
 public:
  explicit BadRuns(bool has_had_events) : has_had_events_(has_had_events) {}

  void note_events(const Batch& batch) {
    has_had_events_ = true;
    if (!runs_.empty()) end_run(batch.source);
  }

  // Throws StoppedAtBadRecord if the record is part of a long run.
  void check(const Batch& batch, const BadRecord& bad) const;
  // Whether skipping it would begin a doubt, since the batch ends before its run does.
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
  [[nodiscard]] bool has_open_run() const { return !runs_.empty(); }

 private:
  struct Run {
    int64_t length = 0;
    std::string first;  // Its place and problem.
  };

  [[nodiscard]] bool has_suspect() const;
  void end_run(std::string_view source);
  [[nodiscard]] bool has_only_bad() const { return !has_had_events_ && !first_.empty(); }

  bool has_had_events_;
  std::string first_;
  std::map<std::string, Run, std::less<>> runs_;  // Of the sources whose last record was bad.
  // One run at a time holds commits, or odd records in many sources could hold them for ever.
  std::string suspect_;
  Duration suspect_quiet_for_ = 0;
  Duration silence_ = 0;  // Since the last bad record.
};

}  // namespace wmark
