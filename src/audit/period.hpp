#pragma once

#include <vector>

#include "core/totals.hpp"
#include "engine/watermark.hpp"

namespace wmark {

// What came on time for a window or a run of windows, and what came afterwards.
struct Period {
  Window span;
  Totals sealed;
  Totals late;    // Added by corrections.
  Totals missed;  // Late too, but left out.
  Totals backfill;

  [[nodiscard]] Totals all_late() const { return late + missed; }
  [[nodiscard]] Totals change() const { return late + backfill; }
  [[nodiscard]] int64_t events() const { return sealed.events + all_late().events; }
};

// Merges equal runs of adjacent periods until at most `most` remain. Gaps between periods are
// ignored, so one outlying event time does not squash the rest of a chart.
[[nodiscard]] std::vector<Period> gather_periods(const std::vector<Period>& periods, size_t most);

// The period whose late events most exceed its proportional share. Null if none stands out.
[[nodiscard]] const Period* worst_burst(const std::vector<Period>& periods);

}  // namespace wmark
