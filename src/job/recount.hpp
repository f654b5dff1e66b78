#pragma once

#include <map>
#include <vector>

#include "engine/state/state_table.hpp"
#include "engine/windows/silent_steps.hpp"
#include "job/backfill_job.hpp"

namespace wmark {

// A backfill's events in its range, run through the ledger's job with nothing late.
struct Recount {
  std::map<TableId, StateTable> windows;
  std::map<TableId, StateTable> sightings;
  StateTable ids{1};
  bool all_have_ids = true;
  uint64_t digest = 0;
  int64_t events = 0;
  // How much of each file `wm run` must from now on take as read.
  std::vector<SourcePosition> positions;
};

// `newest` is the newest event time that the ledger's job has seen, and `silent_steps` are its own.
[[nodiscard]] Recount recount_files(const BackfillJob& job, const Ledger& ledger, Time newest,
                                    const SilentSteps& silent_steps,
                                    const Environment& environment);

}  // namespace wmark
