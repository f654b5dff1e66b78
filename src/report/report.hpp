#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "audit/tuning.hpp"
#include "engine/windowing.hpp"

namespace wmark {

enum class Language { english, korean };

// A lateness and a policy that a job ran under.
struct SettingsChange {
  Time at = 0;
  Duration lateness = 0;
  std::string policy;
  std::string reason;
  Time until = kNoTime;  // When a temporary lateness ends.
};

// What only a ledger can tell.
struct JobHistory {
  Duration gap = 0;  // Above zero for session windows.
  Time watermark = kNoTime;
  Totals backfill;  // The net change that backfills made.
  int64_t backfilled_windows = 0;
  std::vector<SettingsChange> settings;  // Oldest first.
};

// All that a report says, of a file or of a ledger.
struct Report {
  std::string source;
  WindowSpec windows;
  std::string policy = "update";
  bool lateness_was_given = true;
  // Each period is a window. A ledger has no curve, and knows the lags only of its late events.
  Tuning tuning;
  Totals dropped;
  std::vector<Time> restated;  // The starts of the windows that late events corrected.
  int64_t out_of_order = 0;
  int64_t future = 0;
  int64_t bad = 0;
  std::optional<JobHistory> history;

  [[nodiscard]] bool drops_late() const { return policy != "update"; }
  [[nodiscard]] bool has_curve() const { return !tuning.whole.curve.empty(); }
  [[nodiscard]] Zone zone() const { return windows.zone.value_or(Zone()); }
  // If not, events stand in for amounts.
  [[nodiscard]] bool has_amounts() const;
  // The windows that changed most after sealing, or that miss most, largest first.
  [[nodiscard]] std::vector<Period> most_changed(size_t most) const;
};

// Fills in what the policy makes of the late events in `report.tuning`.
void apply_policy(Report& report);

}  // namespace wmark
