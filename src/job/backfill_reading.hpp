#pragma once

#include "engine/engine.hpp"
#include "job/backfill_job.hpp"

namespace wmark {

// Reads a backfill's files as the ledger's job would, and gives `recount` the events of its range
// that are not duplicates. `current` has the state of that job.
void read_for_recount(const BackfillJob& job, const Ledger& ledger, Engine& current,
                      Recount& recount, const Environment& environment);

}  // namespace wmark
