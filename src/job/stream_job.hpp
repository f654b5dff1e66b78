#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "engine/engine.hpp"
#include "input/input.hpp"
#include "job/bad_records.hpp"
#include "job/environment.hpp"
#include "output/row_writer.hpp"
#include "plan/plan.hpp"

namespace wmark {

class JobObserver;

struct LedgerOptions {
  std::string path;
  std::string reason;         // For a change of settings.
  std::optional<Time> until;  // If set, the lateness is temporary and ends at this time.
  // The time between commits for a job that reads files, which bounds the work redone after a
  // crash.
  Duration commit_interval = 500 * kMillisecond;
  // How much sealed state stays cached in memory after it is saved to the ledger.
  size_t cache_bytes = size_t{32} << 20;
};

// What is particular to one run of a plan: locations, outputs, the ledger and limits.
struct RunOptions {
  InputOptions input;
  std::optional<InputOptions> right_input;  // Of a join.
  BadRecordOptions bad_records;
  std::optional<LedgerOptions> ledger;
  JobObserver* observer = nullptr;

  std::string rows_to = "-";  // A path, a topic, "-" for the console, or empty for nowhere.
  Style style;
  std::string late_out;
  std::string right_late_out;
  bool emits_latest = false;  // Only each final row is written, at the end of input.
  bool sums_missed = false;

  std::optional<Time> seal_through;
  bool is_final = true;  // The end of input seals everything.
  size_t memory_limit = ~size_t{0};
  size_t sealed_memory_limit = size_t{256} << 20;  // Without a ledger.

  [[nodiscard]] bool is_endless() const {
    return input.is_endless() || (right_input && right_input->is_endless());
  }
};

// A plan and one run of it, with the columns numbered. See job/compile.hpp.
struct StreamJob : RunOptions {
  Plan plan;
  EngineSpec engine;
};

// Of one run, not of the ledger's whole life.
struct StreamSummary {
  Counters counters;
  Time watermark = kNoTime;
  int64_t open_windows = 0;
  std::string why_open;
  int64_t new_copies = 0;                         // Files that were found to repeat counted ones.
  std::vector<std::pair<Window, Totals>> missed;  // In order, if `sums_missed`.
};

// Runs until the input ends or a stop is wanted.
StreamSummary run_stream(const StreamJob& job, Output& console, const Environment& environment);

}  // namespace wmark
