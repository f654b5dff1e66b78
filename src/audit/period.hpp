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

// Joins neighbours, the same number each time, until there are at most `most`. Gaps between periods
// count for nothing, so one event with a wild time does not squeeze the rest into a corner.
[[nodiscard]] std::vector<Period> gather_periods(const std::vector<Period>& periods, size_t most);

// The one with the most late events beyond its fair part of them. Null if none stands out.
[[nodiscard]] const Period* worst_burst(const std::vector<Period>& periods);

}  // namespace wmark
