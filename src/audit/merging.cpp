// How the audits of a stream's pieces are saved, and added up to the audit of the whole.
#include <algorithm>

#include "audit/cohort_audits.hpp"
#include "audit/lateness_audit.hpp"
#include "audit/window_audit.hpp"

namespace wmark {
namespace {

template <typename Tally, typename Save>
void save_cohorts(SerialWriter& out, Cohorts<Tally>& cohorts, Save save) {
  out.integer(std::ssize(cohorts.entries()));
  for (auto& [key, tally] : cohorts.entries()) {
    out.text(key);
    save(tally);
  }
}

template <typename Tally, typename Merge>
void merge_cohorts(SerialReader& in, Cohorts<Tally>& cohorts, Merge merge) {
  for (int64_t left = in.integer(); left > 0; --left) merge(cohorts[Key(in.text())]);
}

}  // namespace

void LagHistogram::save(SerialWriter& out) {
  sort_uncommon();
  out.integer(std::ssize(sorted_) + std::ssize(common_));
  for (const auto& [lag, events] : sorted_) {
    out.integer(lag);
    out.integer(events);
  }
  for (const auto& [lag, events] : common_) {
    out.integer(lag);
    out.integer(events);
  }
}

void LagHistogram::merge(SerialReader& in) {
  for (int64_t left = in.integer(); left > 0; --left) {
    int64_t& events = common_[in.integer()];
    events += in.integer();
  }
}

void WindowAudit::save(SerialWriter& out) {
  out.integer(std::ssize(accounts_));
  for (const auto& [start, account] : accounts_) {
    out.integer(start);
    out.totals(account.sealed);
    out.totals(account.late);
  }
}

void WindowAudit::merge(SerialReader& in) {
  for (int64_t left = in.integer(); left > 0; --left) {
    WindowAccount& account = accounts_[in.integer()];
    account.sealed += in.totals();
    account.late += in.totals();
  }
}

void CohortSkewAudit::save(SerialWriter& out) {
  save_cohorts(out, cohorts_, [&](Tally& tally) {
    out.integer(tally.out_of_order);
    tally.lags.save(out);
  });
}

void CohortSkewAudit::merge(SerialReader& in) {
  merge_cohorts(in, cohorts_, [&](Tally& tally) {
    tally.out_of_order += in.integer();
    tally.lags.merge(in);
  });
}

void CohortLateAudit::save(SerialWriter& out) {
  save_cohorts(out, cohorts_, [&](const Tally& tally) {
    out.integer(tally.events);
    out.integer(tally.late);
  });
}

void CohortLateAudit::merge(SerialReader& in) {
  merge_cohorts(in, cohorts_, [&](Tally& tally) {
    tally.events += in.integer();
    tally.late += in.integer();
  });
}

void CurveBuilder::save(SerialWriter& out) const {
  int64_t count = 0;
  for_each_millisecond([&](int64_t, const Totals&) { ++count; });
  out.integer(count);
  for_each_millisecond([&](int64_t milliseconds, const Totals& totals) {
    out.integer(milliseconds);
    out.totals(totals);
  });
  out.integer(std::ssize(furthest_by_slice_));
  for (const auto& [slice, watermark] : furthest_by_slice_) {
    out.integer(slice);
    out.integer(watermark);
  }
}

void CurveBuilder::merge(SerialReader& in) {
  for (int64_t left = in.integer(); left > 0; --left) {
    Totals& totals = totals_at(in.integer());
    totals += in.totals();
  }
  for (int64_t left = in.integer(); left > 0; --left) {
    Time& furthest = furthest_by_slice_.try_emplace(in.integer(), kNoTime).first->second;
    furthest = std::max(furthest, in.integer());
  }
}

void LatenessAudit::save(SerialWriter& out, Duration chosen_lateness) {
  share_out_late_events(chosen_lateness);
  const auto save_tally = [&](Tally& tally) {
    out.integer(tally.events);
    out.totals(tally.late);
    tally.lags.save(out);
    tally.curve.save(out);
  };
  save_tally(whole_);
  save_cohorts(out, cohorts_, save_tally);
  out.totals(late_at_current_);
  out.integer(has_fractions_ ? 1 : 0);
  out.integer(std::ssize(slices_));
  for (const Period& slice : slices_) {
    out.integer(slice.span.start);
    out.totals(slice.sealed);
    out.totals(slice.late);
  }
}

void LatenessAudit::merge(SerialReader& in) {
  const auto merge_tally = [&](Tally& tally) {
    tally.events += in.integer();
    tally.late += in.totals();
    tally.lags.merge(in);
    tally.curve.merge(in);
  };
  merge_tally(whole_);
  merge_cohorts(in, cohorts_, merge_tally);
  late_at_current_ += in.totals();
  has_fractions_ |= in.integer() != 0;
  for (int64_t left = in.integer(); left > 0; --left) {
    const uint32_t number = number_of(windowing_.slice_of(in.integer()));
    slices_[number].sealed += in.totals();
    slices_[number].late += in.totals();
  }
}

}  // namespace wmark
