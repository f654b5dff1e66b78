#include "audit/lag_histogram.hpp"

#include <algorithm>

namespace wmark {

LagDistribution::LagDistribution(std::vector<LagCount> counts) : counts_(std::move(counts)) {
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
  unsorted_.push_back(lag);
  if (unsorted_.size() >= std::max(kFewestSorted, sorted_.size())) sort_uncommon();
}

void LagHistogram::sort_uncommon() {
  std::ranges::sort(unsorted_);
  std::vector<LagCount> merged;
  merged.reserve(sorted_.size() + unsorted_.size());
  auto earlier = sorted_.begin();
  for (const Duration lag : unsorted_) {
    while (earlier != sorted_.end() && earlier->lag <= lag) merged.push_back(*earlier++);
    if (merged.empty() || merged.back().lag != lag) merged.push_back({lag, 0});
    ++merged.back().events;
  }
  merged.insert(merged.end(), earlier, sorted_.end());
  sorted_ = std::move(merged);
  unsorted_.clear();
}

LagDistribution LagHistogram::finish() && {
  sort_uncommon();
  const auto uncommon = std::ssize(sorted_);
  for (const auto& [lag, events] : common_) sorted_.push_back({lag, events});
  std::ranges::sort(sorted_.begin() + uncommon, sorted_.end(), {}, &LagCount::lag);
  std::ranges::inplace_merge(sorted_, sorted_.begin() + uncommon, {}, &LagCount::lag);
  return LagDistribution(std::move(sorted_));
}

}  // namespace wmark
