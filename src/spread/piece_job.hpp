#pragma once

#include "spread/pieces.hpp"

// What the steps of a spread command share.
namespace wmark {

[[nodiscard]] AuditJob reading_of(const StreamJob& job);

// The state in which a piece starts, as left by the earlier pieces.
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
