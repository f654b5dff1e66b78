#include "audit/cohort_audits.hpp"

#include <algorithm>
#include "engine/watermark_tracker.hpp"

namespace wmark {

void CohortSkewAudit::add(const Events& events) {
  if (!column_) return;
  const Batch& batch = *events.batch;
  const Time now = wall_clock();
  for (size_t row = events.begin; row < events.end; ++row) {
    const Time time = batch.event_time[row];
    const Duration lag = batch.ingest_time[row] - time;
    Tally& tally = cohorts_[batch.keys[*column_][row]];
    tally.lags.add(lag);
    tally.out_of_order += time < newest_ ? 1 : 0;
    if (!is_from_future(batch, row, now, max_future_)) newest_ = std::max(newest_, time);
  }
}

std::vector<Skew> CohortSkewAudit::slowest_first() && {
  std::vector<Skew> skews;
  for (auto& [key, tally] : cohorts_.entries()) {
    skews.push_back({std::move(key), tally.out_of_order, std::move(tally.lags).finish()});
  }
  std::ranges::sort(skews, {}, [](const Skew& skew) {
    return std::pair(-skew.lags.percentile(95), std::string_view(skew.key));
  });
  return skews;
}

void CohortLateAudit::add(const Events& events, std::span<const Watermark> watermarks) {
  if (!column_) return;
  const Batch& batch = *events.batch;
  for (size_t row = events.begin; row < events.end; ++row) {
    Tally& tally = cohorts_[batch.keys[*column_][row]];
    const Time end = windowing_.first_after(batch.event_time[row]).end;
    ++tally.events;
    tally.late += watermarks[row - events.begin].has_sealed(end) ? 1 : 0;
  }
}

std::vector<CohortOutcome> CohortLateAudit::worst_first() {
  std::vector<CohortOutcome> outcomes;
  for (const auto& [key, tally] : cohorts_.entries()) {
    outcomes.push_back({key, tally.events, {tally.late, {}}});
  }
  std::ranges::sort(outcomes, &CohortOutcome::is_worse_than);
  return outcomes;
}

}  // namespace wmark
