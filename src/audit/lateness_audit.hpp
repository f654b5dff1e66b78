#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "audit/overdue_log.hpp"
#include "audit/tuning.hpp"
#include "engine/windows/selection_vector.hpp"
#include "engine/windows/slice_cache.hpp"

namespace wmark {

struct TuningSpec {
  WindowSpec windows;
  Target target;
  std::optional<Duration> lateness;  // By default, the least that meets the target.
  Duration least_default = 0;        // A floor for the default `lateness`.
  std::optional<Duration> current;   // A lateness to compare with.
  std::vector<std::string> cohort_fields;
  std::optional<size_t> cohort_column;  // Among a batch's keys.
};

// Finds the outcome of every lateness in one pass.
//
// An event is overdue by (the watermark before it, at zero lateness) - (its earliest window's end).
// A lateness only shifts the watermark, so the event is late exactly when lateness <= overdue.
class LatenessAudit {
 public:
  explicit LatenessAudit(TuningSpec spec) : spec_(std::move(spec)), windowing_(spec_.windows) {}

  // The watermarks are at zero lateness. A batch's first number is the amount.
  void add(const Events& events, std::span<const Watermark> watermarks);

  [[nodiscard]] Tuning finish() &&;

  // For a stream that is read in pieces; see commands/audits.hpp.
  void save(SerialWriter& out, Duration chosen_lateness);
  void merge(SerialReader& in);

 private:
  struct Tally {
    int64_t events = 0;
    LagHistogram lags;
    CurveBuilder curve;
    Totals late;  // Of a cohort, at the chosen lateness.
  };

  void count_lags(const Events& events);
  void count_cohorts(const Events& events, size_t column);
  void sample(const Events& events, std::span<const Watermark> watermarks);
  uint32_t number_of(const Windowing::Slice& slice);
  [[nodiscard]] Profile profile_of(Tally& tally) const;
  [[nodiscard]] Duration unit() const { return has_fractions_ ? kMillisecond : kSecond; }
  void share_out_late_events(Duration chosen_lateness);

  TuningSpec spec_;
  Windowing windowing_;
  Tally whole_;
  Cohorts<Tally> cohorts_;
  std::vector<Period> slices_;  // All events count as sealed until the lateness is chosen.
  absl::flat_hash_map<Time, uint32_t> slice_numbers_;
  SliceCache<std::pair<Windowing::Slice, uint32_t>> recent_{windowing_};  // With their numbers.
  OverdueLog log_;
  Totals late_at_current_;
  EventSample sample_;
  bool has_fractions_ = false;

  SelectionVector rows_;
  std::vector<uint32_t> cohort_of_row_;
};

}  // namespace wmark
