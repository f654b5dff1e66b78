#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "audit/tuning.hpp"
#include "engine/windowing.hpp"
#include "ledger/records.hpp"

namespace wmark {

enum class Language { english, korean };

// The parts of a report that need a ledger.
struct JobHistory {
  Time watermark = kNoTime;
  Totals corrected;  // Net change to sealed windows from late events.
  Totals backfill;   // Net change from backfills.
  int64_t backfilled_windows = 0;
  std::vector<SettingsRecord> settings;  // Both oldest first.
  std::vector<BackfillRecord> backfills;
};

// All that a report says, of a file or of a ledger.
struct Report {
  std::string source;
  WindowSpec windows;
  Policy policy = Policy::update;
  bool lateness_was_given = true;
  // Each period is a window. A ledger keeps only late events, so in a ledger's report the lags and
  // the sample cover only those, the sample's watermarks are not at zero lateness, and any curve
  // starts at the job's lateness.
  Tuning tuning;
  Totals dropped;
  std::vector<Time> restated;  // The starts of the windows that late events corrected.
  int64_t out_of_order = 0;
  int64_t future = 0;
  int64_t bad = 0;
  std::optional<JobHistory> history;

  [[nodiscard]] bool has_curve() const { return !tuning.whole.curve.empty(); }
  [[nodiscard]] Zone zone() const { return windows.zone.value_or(Zone()); }
  // If false, the report shows event counts in place of amounts.
  [[nodiscard]] bool has_amounts() const;
  // The windows that changed most after sealing, and then those that miss most.
  [[nodiscard]] std::vector<Period> most_changed(size_t most) const;
};

// Fills in the outcome, under `report.policy`, of the late events in `report.tuning`.
void apply_policy(Report& report);

}  // namespace wmark
