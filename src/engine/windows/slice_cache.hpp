#pragma once

#include <array>

#include "engine/windowing.hpp"

namespace wmark {

// Something about each of the slices that were met lately. It finds an event's without a division,
// or a branch that depends on which it is.
template <typename Value>
class SliceCache {
 public:
  explicit SliceCache(const Windowing& windowing)
      : windowing_(windowing),
        slices_per_microsecond_(1 / static_cast<double>(windowing.stride())) {}

  struct Entry {
    Window span;  // Of event times.
    Value value{};
  };

  // `value_of(slice)` is asked if it is not here.
  template <typename ValueOf>
  [[gnu::always_inline]] Entry& at(Time time, ValueOf value_of) {
    if (phase_ == kNoTime) [[unlikely]] {
      phase_ = windowing_.slice_of(time).from;
    }
    // Any place will do, since the entry is checked; the bias only makes truncation a floor.
    const double place = static_cast<double>(time - phase_) * slices_per_microsecond_;
    Entry& entry = entries_[static_cast<size_t>(static_cast<int64_t>(place + 1048576.000001)) %
                            entries_.size()];
    if (!entry.span.holds(time)) [[unlikely]] {
      const Windowing::Slice slice = windowing_.slice_of(time);
      entry = {{slice.from, slice.to}, value_of(slice)};
    }
    return entry;
  }

 private:
  const Windowing& windowing_;
  std::array<Entry, 128> entries_;
  double slices_per_microsecond_;
  Time phase_ = kNoTime;
};

}  // namespace wmark
