#include "audit/lag_histogram.hpp"

#include <algorithm>
#include <bit>

#include "core/radix_sort.hpp"

namespace wmark {

LagDistribution::LagDistribution(LargeVector<LagCount> counted, LargeVector<Duration> single)
    : counted_(std::move(counted)), single_(std::move(single)) {
  Duration least = kNever;
  Duration most = kNoTime;
  int64_t total = 0;
  for_each([&](Duration lag, int64_t events) {
    least = std::min(least, lag);
    most = std::max(most, lag);
    total += events;
  });
  events_ = total;
  min_ = total > 0 ? least : kNoTime;
  max_ = most;
}

Duration LagDistribution::percentile(int64_t percent) const {
  int64_t rank = std::max<int64_t>((events_ * percent + 99) / 100, 1);
  if (!single_.empty()) {
    const auto [known, is_new] = selected_.try_emplace(rank);
    return is_new ? known->second = select(rank) : known->second;
  }
  for (const LagCount& count : counted_) {
    rank -= count.events;
    if (rank <= 0) return count.lag;
  }
  return kNoTime;
}

// Radix selection: each pass counts the lags by their next bits, and keeps the range with the rank.
Duration LagDistribution::select(int64_t rank) const {
  constexpr int kBitsPerPass = 15;
  Duration low = min_;
  auto span = static_cast<uint64_t>(max_ - min_);
  while (span > 0) {
    const int shift = std::max(static_cast<int>(std::bit_width(span)) - kBitsPerPass, 0);
    std::vector<int64_t> counts((span >> shift) + 1);
    for_each([=, counts = counts.data()](Duration lag, int64_t events) {
      const auto offset = static_cast<uint64_t>(lag - low);
      if (offset <= span) counts[offset >> shift] += events;
    });
    size_t found = 0;
    for (; rank > counts[found]; ++found) rank -= counts[found];
    low += static_cast<Duration>(found << shift);
    span = (uint64_t{1} << shift) - 1;
  }
  return low;
}

void LagHistogram::add_uncommon(Duration lag) {
  constexpr size_t kMostCommon = 28'000;

  if (common_.size() < kMostCommon) {
    common_.emplace(lag, 1);
    return;
  }
  ++misses_in_a_row_;
  unsorted_.push_back(lag);
  if (unsorted_.size() < most_unsorted_) return;
  const size_t before = sorted_.size() + unsorted_.size();
  sort_uncommon();
  // Among n lags drawn from d different ones, about n * n / 2d repeat. Sorting again saves no
  // memory until about d have come.
  constexpr size_t kMostGrowth = 64;
  const size_t repeats = before - sorted_.size();
  const size_t different = before / (2 * repeats + 1) * before;
  most_unsorted_ =
      std::max({most_unsorted_, sorted_.size(), std::min(different, kMostGrowth * sorted_.size())});
}

void LagHistogram::sort_uncommon() {
  radix_sort(std::span(unsorted_),
             [](Duration lag) { return static_cast<uint64_t>(lag) ^ uint64_t { 1 } << 63; });
  merge_in(unsorted_, [](Duration lag) { return LagCount{lag, 1}; });
  unsorted_.truncate(0);
  misses_in_a_row_ = 0;
}

// Merges in place from the back, so it needs no second array.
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
  std::vector<LagCount> common;
  common.reserve(common_.size());
  for (const auto& [lag, events] : common_) common.push_back({lag, events});
  std::ranges::sort(common, {}, &LagCount::lag);
  merge_in(common, std::identity());
  return {std::move(sorted_), std::move(unsorted_)};
}

}  // namespace wmark
