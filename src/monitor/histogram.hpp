#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/time.hpp"

namespace wmark {

// Counts durations in fixed buckets. Unlike prometheus-cpp's own it takes no lock, since it is fed
// every event.
struct DurationHistogram {
  static constexpr std::array<Duration, 16> kBounds{kMillisecond,
                                                    5 * kMillisecond,
                                                    25 * kMillisecond,
                                                    50 * kMillisecond,
                                                    100 * kMillisecond,
                                                    250 * kMillisecond,
                                                    kSecond,
                                                    5 * kSecond,
                                                    15 * kSecond,
                                                    30 * kSecond,
                                                    kMinute,
                                                    5 * kMinute,
                                                    15 * kMinute,
                                                    kHour,
                                                    6 * kHour,
                                                    kDay};

  // Clamps at zero: clock skew can give negative lengths, and a falling sum looks like a restart.
  void add(Duration length) {
    length = std::max<Duration>(length, 0);
    ++counts[static_cast<size_t>(std::ranges::lower_bound(kBounds, length) - kBounds.begin())];
    sum += static_cast<double>(length);
  }

  std::array<uint64_t, kBounds.size() + 1> counts{};
  double sum = 0;  // Microseconds.
};

}  // namespace wmark
