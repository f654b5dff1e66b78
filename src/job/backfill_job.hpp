#pragma once

#include <string>
#include <vector>

#include "engine/deduplicator.hpp"
#include "engine/recount.hpp"
#include "engine/watermark_tracker.hpp"
#include "input/input.hpp"
#include "job/bad_records.hpp"
#include "job/environment.hpp"
#include "ledger/ledger.hpp"

namespace wmark {

struct BackfillJob {
  std::string ledger_path;
  TimeRange range;
  std::string reason;
  InputOptions input;  // With the columns of the ledger's job.
  size_t id_column = 0;
  std::optional<DedupeSpec> dedupe;
  // The job's partitioning, which affects which events are duplicates.
  WatermarkSpec partitions;
  BadRecordOptions bad_records;
  bool is_dry_run = false;
  bool may_empty_windows = false;
};

struct BackfillResult {
  int64_t events = 0;                    // In the range.
  std::vector<RecountedWindow> windows;  // Those that differ.
  bool was_applied = false;
  bool needs_consent = false;  // Not applied, since it would empty a window.
};

// Recounts sealed windows from files, and publishes the differences in one commit.
BackfillResult run_backfill(const BackfillJob& job, const Environment& environment);

}  // namespace wmark
