#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "audit/cohorts.hpp"
#include "audit/lag_histogram.hpp"
#include "core/batch.hpp"
#include "engine/windowing.hpp"

// `skew` and `late` by cohort. Events are judged against the whole stream, so the cohorts' counts
// add up to its counts. `column` is among a batch's keys; without one, there are no cohorts.
namespace wmark {

struct Skew {
  std::string key;
  int64_t out_of_order = 0;
  LagDistribution lags;
};

class CohortSkewAudit {
 public:
  CohortSkewAudit(std::optional<size_t> column, std::optional<Duration> max_future)
      : column_(column), max_future_(max_future) {}

  void add(const Events& events);  // Each has an ingest time.

  [[nodiscard]] std::vector<Skew> slowest_first() &&;  // By the 95th percentile of lag.

  // For a stream that is read in pieces; see commands/audits.hpp.
  void save(SerialWriter& out);
  void merge(SerialReader& in);
  void begin_after(Time newest) { newest_ = newest; }

 private:
  struct Tally {
    int64_t out_of_order = 0;
    LagHistogram lags;
  };

  std::optional<size_t> column_;
  std::optional<Duration> max_future_;
  Time newest_ = kNoTime;
  Cohorts<Tally> cohorts_;
};

class CohortLateAudit {
 public:
  CohortLateAudit(WindowSpec windows, std::optional<size_t> column)
      : windowing_(std::move(windows)), column_(column) {}

  void add(const Events& events, std::span<const Watermark> watermarks);

  [[nodiscard]] std::vector<CohortOutcome> worst_first();

  // For a stream that is read in pieces; see commands/audits.hpp.
  void save(SerialWriter& out);
  void merge(SerialReader& in);

 private:
  struct Tally {
    int64_t events = 0;
    int64_t late = 0;
  };

  Windowing windowing_;
  std::optional<size_t> column_;
  Cohorts<Tally> cohorts_;
};

}  // namespace wmark
