#pragma once

#include <vector>

#include "job/backfill_job.hpp"

namespace wmark {

// The source positions to commit with a backfill, so that `wm run` counts each event of its files
// once. `job.range` must be whole windows. `newest` is the job's newest event time.
[[nodiscard]] std::vector<SourcePosition> positions_after(const BackfillJob& job,
                                                          const Ledger& ledger, Time newest,
                                                          const Notify& notify);

}  // namespace wmark
