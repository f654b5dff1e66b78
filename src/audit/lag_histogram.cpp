#include "audit/lag_histogram.hpp"

#include <algorithm>

#include "core/radix_sort.hpp"

namespace wmark {

LagDistribution::LagDistribution(LargeVector<LagCount> counts) : counts_(std::move(counts)) {
  for (const LagCount& count : counts_) events_ += count.events;
}

Duration LagDistribution::percentile(int64_t percent) const {
  int64_t rank = (events_ * percent + 99) / 100;
  for (const LagCount& count : counts_) {
    rank -= count.events;
    if (rank <= 0) return count.lag;
  }
  return kNoTime;
}

void LagHistogram::add_uncommon(Duration lag) {
  constexpr size_t kMostCommon = 28'000;
  constexpr size_t kFewestSorted = 1 << 18;
  if (common_.size() < kMostCommon) {
    common_.emplace(lag, 1);
    return;
  }
  ++misses_in_a_row_;
  unsorted_.push_back(lag);
  if (unsorted_.size() >= std::max(kFewestSorted, sorted_.size())) sort_uncommon();
}

void LagHistogram::sort_uncommon() {
  radix_sort(std::span(unsorted_),
             [](Duration lag) { return static_cast<uint64_t>(lag) ^ uint64_t { 1 } << 63; });
  merge_in(unsorted_, [](Duration lag) { return LagCount{lag, 1}; });
  unsorted_.truncate(0);
  misses_in_a_row_ = 0;
}

// Works from the back, so that it needs no second list.
template <typename Items, typename CountOf>
void LagHistogram::merge_in(const Items& ascending, CountOf count_of) {
  const size_t known = sorted_.size();
  sorted_.extend(ascending.size());
  LagCount* earlier = sorted_.begin() + known;
  LagCount* merged = sorted_.end();
  for (size_t left = ascending.size(); left > 0; --left) {
    const LagCount count = count_of(ascending[left - 1]);
    while (earlier != sorted_.begin() && earlier[-1].lag >= count.lag) *--merged = *--earlier;
    if (merged != sorted_.end() && merged->lag == count.lag) {
      merged->events += count.events;
    } else {
      *--merged = count;
    }
  }
  if (earlier != merged) {
    sorted_.truncate(
        static_cast<size_t>(std::copy(merged, sorted_.end(), earlier) - sorted_.begin()));
  }
}

LagDistribution LagHistogram::finish() && {
  sort_uncommon();
  std::vector<LagCount> common;
  common.reserve(common_.size());
  for (const auto& [lag, events] : common_) common.push_back({lag, events});
  std::ranges::sort(common, {}, &LagCount::lag);
  merge_in(common, std::identity());
  return LagDistribution(std::move(sorted_));
}

}  // namespace wmark
