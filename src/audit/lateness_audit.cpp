#include "audit/lateness_audit.hpp"

#include <algorithm>

#include "core/overflow.hpp"

namespace wmark {

void LatenessAudit::add(const Events& events, std::span<const Watermark> watermarks) {
  const Time* const times = &events.batch->event_time[events.begin];
  const Time* const arrivals = &events.batch->ingest_time[events.begin];
  const Decimal* const amounts = &events.batch->numbers[0][events.begin];
  has_fractions_ = has_fractions_ || std::any_of(times, times + events.size(),
                                                 [](Time time) { return time % kSecond != 0; });
  count_lags(events);
  if (spec_.cohort_column) count_cohorts(events, *spec_.cohort_column);
  sample(events, watermarks);

  const Windowing::Slice usual = windowing_.slice_of(SelectionVector::usual_time(events));
  rows_.sort(events, watermarks, {usual.from, usual.to}, usual.first.end);
  const uint32_t usual_number = number_of(usual);
  Totals sum = slices_[usual_number].sealed;
  for (const uint32_t row : rows_.usual())
    summing_event(*events.batch, events.begin + row, [&] { sum.count(amounts[row]); });
  slices_[usual_number].sealed = sum;

  const auto slice_at = [&](Time time) -> const std::pair<Windowing::Slice, uint32_t>& {
    return recent_
        .at(time, [&](const Windowing::Slice& met) { return std::pair(met, number_of(met)); })
        .value;
  };
  for (size_t at = 0; whole_.curve.is_large() && at < rows_.others().size(); ++at) {
    const uint32_t row = rows_.others()[at];
    if (const Time end = slice_at(times[row]).first.first.end; watermarks[row].has_sealed(end))
      whole_.curve.look_ahead(watermarks[row].time - end);
  }
  for (const uint32_t row : rows_.others()) {
    const auto& [slice, number] = slice_at(times[row]);
    const Decimal amount = amounts[row];
    Totals& sealed = slices_[number].sealed;
    summing_event(*events.batch, events.begin + row, [&] { sealed.count(amount); });
    const Watermark watermark = watermarks[row];
    if (!watermark.has_sealed(slice.first.end)) continue;

    const Duration overdue = watermark.time - slice.first.end;
    const uint32_t cohort = spec_.cohort_column ? cohort_of_row_[row] : 0;
    whole_.curve.add(slice.from, watermark, overdue, amount);
    if (spec_.cohort_column) cohorts_[cohort].curve.add(slice.from, watermark, overdue, amount);
    log_.add({amount, overdue, number, cohort});
    sample_.add_overdue(row, {arrivals[row], times[row], watermark.time, overdue});
  }
}

void LatenessAudit::count_lags(const Events& events) {
  const Batch& batch = *events.batch;
  whole_.events += static_cast<int64_t>(events.size());
  for (size_t row = events.begin; row < events.end; ++row) {
    const Time arrival = batch.ingest_time[row];
    if (arrival != kNoTime) whole_.lags.add(arrival - batch.event_time[row]);
  }
}

void LatenessAudit::count_cohorts(const Events& events, size_t column) {
  const Batch& batch = *events.batch;
  cohort_of_row_.clear();
  for (size_t row = events.begin; row < events.end; ++row) {
    cohort_of_row_.push_back(cohorts_.number_of(batch.keys[column][row]));
    Tally& tally = cohorts_[cohort_of_row_.back()];
    ++tally.events;
    const Time arrival = batch.ingest_time[row];
    if (arrival != kNoTime) tally.lags.add(arrival - batch.event_time[row]);
  }
}

void LatenessAudit::sample(const Events& events, std::span<const Watermark> watermarks) {
  sample_.add_batch(events.size(), [&](size_t row) {
    const Time time = events.batch->event_time[events.begin + row];
    const Time end = windowing_.first_after(time).end;
    const Watermark watermark = watermarks[row];
    return SampledEvent{events.batch->ingest_time[events.begin + row], time, watermark.time,
                        watermark.has_sealed(end) ? watermark.time - end : kNoTime};
  });
}

uint32_t LatenessAudit::number_of(const Windowing::Slice& slice) {
  const auto [entry, is_new] =
      slice_numbers_.try_emplace(slice.from, static_cast<uint32_t>(slices_.size()));
  if (is_new) slices_.push_back({{slice.from, slice.to}});
  return entry->second;
}

Profile LatenessAudit::profile_of(Tally& tally) const {
  Profile profile{std::move(tally.lags).finish(), tally.curve.curve(windowing_, unit())};
  profile.needed = least_lateness(profile.curve, spec_.target, tally.events);
  return profile;
}

void LatenessAudit::share_out_late_events(Duration chosen_lateness) {
  std::move(log_).drain([&](std::span<const OverdueEvent> events) {
    for (const OverdueEvent& event : events) {
      if (spec_.current && event.overdue >= *spec_.current) late_at_current_.count(event.amount);
      if (event.overdue < chosen_lateness) continue;
      slices_[event.slice].late.count(event.amount);
      if (spec_.cohort_column) cohorts_[event.cohort].late.count(event.amount);
    }
  });
}

Tuning LatenessAudit::finish() && {
  Tuning tuning{.target = spec_.target,
                .unit = unit(),
                .whole = profile_of(whole_),
                .cohort_fields = spec_.cohort_fields,
                .sample = sample_.events()};
  const auto point_at = [&](Duration lateness, Totals late = {}) {
    return CurvePoint{lateness, late, whole_.curve.restated_at(windowing_, lateness)};
  };
  tuning.chosen =
      point_at(spec_.lateness.value_or(std::max(tuning.whole.needed, spec_.least_default)));
  share_out_late_events(tuning.chosen.lateness);
  if (spec_.current) tuning.current = point_at(*spec_.current, late_at_current_);
  for (auto& [key, tally] : cohorts_.entries()) {
    tuning.cohorts.push_back({{std::move(key), tally.events, tally.late}, profile_of(tally)});
    tally = {};
  }

  for (Period& slice : slices_) {
    tuning.total += slice.sealed;
    tuning.chosen.late += slice.late;
    slice.sealed = slice.sealed - slice.late;
  }
  std::ranges::sort(tuning.cohorts, &CohortOutcome::is_worse_than, &TunedCohort::outcome);
  std::ranges::sort(slices_, {}, [](const Period& slice) { return slice.span.start; });
  tuning.periods = std::move(slices_);
  return tuning;
}

}  // namespace wmark
