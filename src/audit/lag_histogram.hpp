#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <map>
#include <span>

#include "core/large_memory.hpp"
#include "core/serial.hpp"
#include "core/time.hpp"

namespace wmark {

struct LagCount {
  Duration lag = 0;
  int64_t events = 0;
};

// The exact distribution of lags. If nearly all lags differ, counting saves no memory and sorting
// costs more than the few queries do, so most stay unsorted in `single_`.
class LagDistribution {
 public:
  LagDistribution() = default;
  // `counted` is ascending.
  LagDistribution(LargeVector<LagCount> counted, LargeVector<Duration> single);

  [[nodiscard]] int64_t events() const { return events_; }
  // Calls `visit(lag, events)`, in no particular order, and perhaps several times for one lag.
  template <typename Visit>
  void for_each(Visit visit) const {
    for (const LagCount& count : counted_) visit(count.lag, count.events);
    for (const Duration lag : single_) visit(lag, int64_t{1});
  }

  // These give kNoTime if there are no events. Percentiles are by nearest rank.
  [[nodiscard]] Duration percentile(int64_t percent) const;
  [[nodiscard]] Duration min() const { return min_; }
  [[nodiscard]] Duration max() const { return max_; }

 private:
  [[nodiscard]] Duration select(int64_t rank) const;

  LargeVector<LagCount> counted_;
  LargeVector<Duration> single_;
  int64_t events_ = 0;
  Duration min_ = kNoTime;
  Duration max_ = kNoTime;
  mutable std::map<int64_t, Duration> selected_;  // By rank.
};

// Counts lags exactly, in memory proportional to the number of distinct lags.
class LagHistogram {
 public:
  void add(Duration lag) {
    // After many misses the lags are mostly distinct, so skip the look-up until the next sort.
    constexpr size_t kMostMisses = 1000;
    const auto known = misses_in_a_row_ < kMostMisses ? common_.find(lag) : common_.end();
    if (known != common_.end()) {
      ++known->second;
      misses_in_a_row_ = 0;
    } else {
      add_uncommon(lag);
    }
  }

  [[nodiscard]] LagDistribution finish() &&;

  // For a stream that is read in pieces; see commands/audits.hpp.
  void save(SerialWriter& out);
  void merge(SerialReader& in);

 private:
  void add_uncommon(Duration lag);
  void sort_uncommon();
  template <typename Items, typename CountOf>
  void merge_in(const Items& ascending, CountOf count_of);

  // A hash table is fastest while it fits in the CPU cache. Further lags are counted by sorting.
  absl::flat_hash_map<Duration, int64_t> common_;
  size_t misses_in_a_row_ = 0;  // Since `common_` filled up.
  LargeVector<Duration> unsorted_;
  size_t most_unsorted_ = 1 << 18;
  LargeVector<LagCount> sorted_;
};

}  // namespace wmark
