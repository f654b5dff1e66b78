#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "audit/cohorts.hpp"
#include "audit/event_sample.hpp"
#include "audit/lag_histogram.hpp"
#include "audit/lateness_curve.hpp"
#include "audit/period.hpp"

namespace wmark {

// How late the events of a stream or a cohort are, whatever lateness is chosen.
struct Profile {
  LagDistribution lags;  // Of the events that have an ingest time.
  Curve curve;
  Duration needed = 0;  // The least lateness that meets the target.

  [[nodiscard]] Duration covering_all() const { return curve.back().lateness; }
};

struct TunedCohort {
  CohortOutcome outcome;  // At the chosen lateness.
  Profile profile;
};

// The answer to "which lateness, and at what cost?"
struct Tuning {
  Target target;
  Duration unit = kSecond;  // The granularity of `curve` and `needed` in each Profile.
  Totals total;
  Profile whole;
  CurvePoint chosen;
  std::optional<CurvePoint> current;
  std::vector<std::string> cohort_fields;
  std::vector<TunedCohort> cohorts;  // Worst first.
  // At the chosen lateness, in order. For tumbling windows, each is a window.
  std::vector<Period> periods;
  std::vector<SampledEvent> sample;

  [[nodiscard]] bool meets_target(const CohortOutcome& cohort) const {
    return target.is_met(cohort.late.events, cohort.events);
  }
  // The cohort that needs the greatest lateness, or null if there are none.
  [[nodiscard]] const TunedCohort* slowest() const {
    const auto found = std::ranges::max_element(
        cohorts, {}, [](const TunedCohort& cohort) { return cohort.profile.needed; });
    return found == cohorts.end() ? nullptr : &*found;
  }
};

}  // namespace wmark
