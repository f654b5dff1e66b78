#pragma once

#include "job/audit_job.hpp"
#include "job/stream_job.hpp"
#include "spread/pieces.hpp"

// What the steps of a spread command share.
namespace wmark {

// Runs an audit command or tune up to where it would read, and hands that reading to `visit`.
void visit_audit(
    const Words& words, const Console& console,
    const std::function<void(const AuditJob&, const AuditConsumer&, const AuditTally&)>& visit);

[[nodiscard]] StreamJob stream_job_of(const Words& words, const Console& console);

// How any of the commands reads its input and moves its watermark.
[[nodiscard]] AuditJob reading_of(const Words& words, const Console& console);

// What the pieces before it leave to a piece.
struct PieceStart {
  explicit PieceStart(std::string_view saved);

  // Throws if the piece is no longer the one that was outlined.
  StreamFacts read(AuditJob job, const AuditConsumer& consumer,
                   const Environment& environment) const;

  int64_t events = 0;
  Time newest = kNoTime;
  std::string tracker;
  std::vector<std::string> fields_seen;
};

}  // namespace wmark
