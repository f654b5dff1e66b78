#include "report/ledger_report.hpp"

#include <algorithm>
#include <filesystem>

#include "engine/operator_kind.hpp"
#include "ledger/queries/status.hpp"

namespace wmark {
namespace {

Totals& part_for(const Publication& publication, Period& window) {
  if (publication.kind == RowKind::seal) return window.sealed;
  if (publication.kind == RowKind::missed) return window.missed;
  return publication.cause == Cause::backfill ? window.backfill : window.late;
}

const WindowSpec& fixed_windows_of(const JobShape& shape) {
  if (const WindowSpec* windows = OperatorKind::of(shape)->fixed_windows()) return *windows;
  throw Error(
      ErrorKind::usage,
      "the report needs fixed windows; for sessions and joins see wm explain and wm status");
}

class LedgerReporter {
 public:
  LedgerReporter(const std::string& path, Target target)
      : ledger_(path),
        status_(read_status(ledger_)),
        windowing_(fixed_windows_of(ledger_.shape())),
        kind_(OperatorKind::of(ledger_.shape())),
        has_cohorts_(!ledger_.shape().by.empty() && kind_->has_disjoint_windows()) {
    const EngineSpec job = ledger_.engine_spec();
    const Counters& counters = status_.counters;
    report_ = {.source = std::filesystem::path(path).filename(),
               .windows = job.shape.windows,
               .policy = job.policy,
               .tuning = {.target = target,
                          .total = {Activity::of(counters).events, {}},
                          .chosen = {job.watermark.lateness, counters.late},
                          .cohort_fields = job.shape.by},
               .dropped = counters.dropped,
               .future = counters.future,
               .bad = counters.bad,
               .history = JobHistory{.watermark = status_.watermark,
                                     .settings = status_.settings,
                                     .backfills = ledger_.backfills()}};
  }

  Report report() && {
    ledger_.for_each_window({}, std::bind_front(&LedgerReporter::add_window, this));
    ledger_.for_each_late_event({}, std::bind_front(&LedgerReporter::add_late_event, this));
    report_.tuning.whole.lags = std::move(lags_).finish();
    finish_curve();
    finish_sample();
    finish_cohorts();
    return std::move(report_);
  }

 private:
  void add_window(std::span<const Publication> publications) {
    Period& window = report_.tuning.periods.emplace_back(Period{publications[0].window});
    const bool is_tile = kind_->is_disjoint(window.span);
    bool was_backfilled = false;
    for (const Publication& publication : publications) {
      part_for(publication, window) += publication.added;
      was_backfilled |= publication.cause == Cause::backfill;
      if (publication.kind == RowKind::seal) {
        seals_.add_batch(1, [&](size_t) {
          return SampledEvent{publication.published_at, kNoTime, publication.watermark};
        });
      }
      if (!has_cohorts_ || !is_tile || publication.cause == Cause::backfill) continue;
      ledger_.for_each_row(publication, [&](const Row& row) {
        cohorts_[Key(row.group)].events += totals_of(row.added()).events;
      });
    }
    JobHistory& history = *report_.history;
    if (window.late.events > 0) report_.restated.push_back(window.span.start);
    report_.tuning.chosen.restated += window.all_late().events > 0 ? 1 : 0;
    history.backfilled_windows += was_backfilled ? 1 : 0;
    // Windows may overlap, and an event should count once.
    if (is_tile || !kind_->has_disjoint_windows()) {
      history.corrected += window.late;
      history.backfill += window.backfill;
    }
  }

  void add_late_event(const LateEvent& event) {
    const Windowing::Slice slice = windowing_.slice_of(event.event_time);
    const Watermark unshifted{event.watermark + report_.tuning.chosen.lateness};
    const Duration overdue = unshifted.time - slice.first.end;
    curve_.add(slice.from, unshifted, overdue, event.amount);
    if (event.event_time % kSecond != 0) report_.tuning.unit = kMillisecond;

    // A group's other events are known only for the periods that have sealed.
    const Time period_end = windowing_.period_of(event.event_time).end;
    if (has_cohorts_ && Watermark{status_.watermark}.has_sealed(period_end)) {
      cohorts_[Key(event.group)].late.count(event.amount);
    }
    if (event.ingest_time == kNoTime) return;
    lags_.add(event.ingest_time - event.event_time);
    const SampledEvent sampled{event.ingest_time, event.event_time, event.watermark, overdue};
    late_events_.add_batch(1, [&](size_t) { return sampled; });
    late_events_.add_overdue(0, sampled);
  }

  // The late events tell what a greater lateness would have saved, if one lateness judged them all.
  void finish_curve() {
    Tuning& tuning = report_.tuning;
    const auto is_other = [&](const SettingsRecord& record) {
      return record.settings.lateness != tuning.chosen.lateness;
    };
    if (std::ranges::any_of(status_.settings, is_other)) return;
    Curve& curve = tuning.whole.curve;
    curve = curve_.curve(windowing_, tuning.unit);
    std::erase_if(curve,
                  [&](const CurvePoint& at) { return at.lateness <= tuning.chosen.lateness; });
    curve.insert(curve.begin(), tuning.chosen);
    tuning.whole.needed = least_lateness(curve, tuning.target, tuning.total.events);
  }

  void finish_sample() {
    std::vector<SampledEvent>& sample = report_.tuning.sample;
    sample = late_events_.events();
    // A job that reads old files seals on a clock that has nothing to do with their arrival.
    if (!ledger_.checkpoint().replays && !ledger_.checkpoint().is_live) return;
    std::ranges::copy(seals_.events(), std::back_inserter(sample));
    std::ranges::stable_sort(sample, {}, &SampledEvent::arrival);
  }

  void finish_cohorts() {
    std::vector<TunedCohort>& cohorts = report_.tuning.cohorts;
    for (auto& [key, tally] : cohorts_.entries()) {
      // A late event's correction may still be waiting to be published.
      cohorts.push_back({{std::move(key), std::max(tally.events, tally.late.events), tally.late}});
    }
    std::ranges::sort(cohorts, &CohortOutcome::is_worse_than, &TunedCohort::outcome);
  }

  struct GroupTally {
    int64_t events = 0;
    Totals late;
  };

  Ledger ledger_;
  Status status_;
  Windowing windowing_;
  std::unique_ptr<OperatorKind> kind_;
  bool has_cohorts_;
  Report report_;
  Cohorts<GroupTally> cohorts_;
  LagHistogram lags_;
  CurveBuilder curve_;
  EventSample seals_;
  EventSample late_events_;
};

}  // namespace

Report report_on_ledger(const std::string& path, Target target) {
  return LedgerReporter(path, target).report();
}

std::string ledger_html(const std::string& path, const PageOptions& options) {
  return report_html(report_on_ledger(path), options);
}

}  // namespace wmark
