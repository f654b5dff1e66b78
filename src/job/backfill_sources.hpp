#pragma once

#include <vector>

#include "job/backfill_job.hpp"

namespace wmark {

// What `wm run` must know of a backfill's files, so that it counts each of their events once.
// `job.range` is the range of whole windows, and `newest` the newest event time of the ledger's
// job.
[[nodiscard]] std::vector<SourcePosition> positions_after(const BackfillJob& job,
                                                          const Ledger& ledger, Time newest,
                                                          const Notify& notify);

}  // namespace wmark
