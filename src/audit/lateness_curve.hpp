#pragma once

#include <absl/container/flat_hash_map.h>

#include <vector>

#include "core/large_memory.hpp"
#include "core/prefetch.hpp"
#include "core/serial.hpp"
#include "core/totals.hpp"
#include "engine/windowing.hpp"

namespace wmark {

// What one lateness leads to.
struct CurvePoint {
  Duration lateness = 0;
  Totals late;
  int64_t restated = 0;  // Windows that sealed without one of their events.
};

// A point at zero lateness, then at each whole number of units where the outcome changes. At the
// last point, nothing is late.
using Curve = std::vector<CurvePoint>;

// The share of events that should be on time.
struct Target {
  Decimal percent = Decimal::whole(99);

  [[nodiscard]] Decimal share() const { return percent.divided_by(100); }
  [[nodiscard]] bool is_met(int64_t late, int64_t events) const {
    return Int128{events - late} * Decimal::whole(100).units() >= percent.units() * events;
  }
};

[[nodiscard]] Duration least_lateness(const Curve& curve, Target target, int64_t events);

// Gathers the events that are late at zero lateness into a curve.
class CurveBuilder {
 public:
  // `slice` is the start of the event's slice, and `watermark` is at zero lateness.
  void add(Time slice, Watermark watermark, Duration overdue, Decimal amount) {
    totals_at(overdue / kMillisecond).count(amount);
    Time& furthest = furthest_by_slice_.try_emplace(slice, kNoTime).first->second;
    furthest = std::max(furthest, watermark.time);
  }

  // Prefetches what `add` will need for an event with this `overdue`.
  void look_ahead(Duration overdue) const {
    const auto at = static_cast<size_t>(overdue / kMillisecond);
    if (at < dense_.size()) prefetch(&dense_[at]);
  }
  [[nodiscard]] bool is_large() const { return !dense_.empty(); }

  // `unit` is a whole number of milliseconds.
  [[nodiscard]] Curve curve(const Windowing& windowing, Duration unit) const;
  [[nodiscard]] int64_t restated_at(const Windowing& windowing, Duration lateness) const;

  // For a stream that is read in pieces; see commands/audits.hpp.
  void save(SerialWriter& out) const;
  void merge(SerialReader& in);

 private:
  // The greatest overdue time of each window that has a late event at zero lateness.
  [[nodiscard]] std::vector<Duration> overdue_by_window(const Windowing& windowing) const;

  [[nodiscard]] Totals& totals_at(int64_t milliseconds) {
    if (static_cast<size_t>(milliseconds) < dense_.size())
      return dense_[static_cast<size_t>(milliseconds)];
    if (sparse_.size() < next_densifying_) return sparse_[milliseconds];
    densify();
    return totals_at(milliseconds);
  }
  void densify();
  // Calls `visit(milliseconds, totals)` for each non-empty entry: `dense_` in order, then
  // `sparse_`.
  template <typename Visit>
  void for_each_millisecond(Visit visit) const {
    for (size_t at = 0; at < dense_.size(); ++at) {
      if (dense_[at].events > 0) visit(static_cast<int64_t>(at), dense_[at]);
    }
    for (const auto& [milliseconds, totals] : sparse_) visit(milliseconds, totals);
  }

  // The events by how many milliseconds they are overdue. A hash table that outgrows the cache is
  // slow, so the first milliseconds move to an array once enough of them occur.
  LargeVector<Totals> dense_;
  absl::flat_hash_map<int64_t, Totals> sparse_;
  size_t next_densifying_ = 1 << 16;
  absl::flat_hash_map<Time, Time> furthest_by_slice_;
};

}  // namespace wmark
