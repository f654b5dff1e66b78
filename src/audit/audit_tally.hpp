#pragma once

#include <functional>

#include "core/serial.hpp"
#include "core/time.hpp"

namespace wmark {

// What a command gathers from its events, for when the stream is read in pieces elsewhere.
struct AuditTally {
  // This uses the audits up. The lateness is the one that tune chose.
  std::function<void(SerialWriter&, Duration)> save = [](SerialWriter&, Duration) {};
  std::function<void(SerialReader&)> merge = [](SerialReader&) {};
  // Takes the newest event time before the piece.
  std::function<void(Time)> begin_after = [](Time) {};

  // The audit must outlive the result.
  template <typename Audit>
  [[nodiscard]] AuditTally with(Audit& audit) const {
    return {[&audit, first = save](SerialWriter& out, Duration lateness) {
              first(out, lateness);
              audit.save(out);
            },
            [&audit, first = merge](SerialReader& in) {
              first(in);
              audit.merge(in);
            },
            begin_after};
  }
};

}  // namespace wmark
