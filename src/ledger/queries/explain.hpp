#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "ledger/ledger.hpp"
#include "ledger/queries/group_filter.hpp"

namespace wmark {

struct ExplainQuery {
  std::optional<Time> since;  // Without it, each window is followed from its seal.
  Time until = kNever;
  TimeRange range;
  GroupFilter groups;
  size_t value = 1;  // Index of the value by which groups are ranked.
};

// Each vector is in the order of JobShape::value_names. For counts and sums, before + late +
// backfill equals after; for other values, `late` and `backfill` are null.
struct Change {
  std::vector<Decimal> before;
  std::vector<Decimal> late;
  std::vector<Decimal> backfill;
  std::vector<Decimal> after;

  [[nodiscard]] Decimal difference(size_t value) const {
    return after[value].or_zero() - before[value].or_zero();
  }
};

struct GroupChange {
  std::string group;
  Change change;
  // The change's corrections have sequence numbers in (sequence_before, sequence_after].
  int64_t sequence_before = 0;
  int64_t sequence_after = 0;
};

struct WindowChange {
  Window window;
  // Summed over groups. If the job has groups, values other than counts and sums are null.
  Change change;
  Totals missed;
  std::vector<GroupChange> groups;  // Those that changed, the largest change first.
  std::set<int64_t> backfills;      // Their generations.
};

// Totals over the non-overlapping windows. before + late + backfill + newly_sealed equals after.
struct RangeChange {
  Totals before;
  Totals late;
  Totals backfill;
  Totals newly_sealed;
  Totals after;
  Totals missed;
};

// Visits the windows that changed, in order. Returns nothing if the job's windows cannot be summed.
std::optional<RangeChange> explain(Ledger& ledger, const ExplainQuery& query,
                                   const std::function<void(const WindowChange&)>& visit);

// The late events behind a change, in arrival order within each minute of event time.
void for_each_event_behind(const Ledger& ledger, const WindowChange& change,
                           const std::function<void(const LateEvent&)>& visit);

}  // namespace wmark
