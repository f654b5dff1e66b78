#pragma once

#include <map>
#include <vector>

#include "engine/engine.hpp"
#include "engine/state/state_table.hpp"
#include "job/backfill_job.hpp"

namespace wmark {

// A backfill's events in its range, run through the ledger's job with nothing late.
struct Recount {
  std::map<TableId, StateTable> windows;
  std::map<TableId, StateTable> sightings;
  StateTable ids{1};  // Each with its mark: see Backfills.
  bool all_have_ids = true;
  bool has_repeated_ids = false;
  uint64_t digest = 0;
  int64_t events = 0;
  // How much of each file `wm run` must from now on take as read.
  std::vector<SourcePosition> positions;
};

// `current` has the state of the ledger's job.
[[nodiscard]] Recount recount_files(const BackfillJob& job, const Ledger& ledger, Engine& current,
                                    const Environment& environment);

}  // namespace wmark
