#pragma once

#include <array>

#include "engine/windowing.hpp"

namespace wmark {

// A direct-mapped cache of one Value per recently used slice. A hit needs no division, and no
// branch that depends on which slice it is.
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

  // Calls `value_of(slice)` on a miss.
  template <typename ValueOf>
  [[gnu::always_inline]] Entry& at(Time time, ValueOf value_of) {
    if (phase_ == kNoTime) [[unlikely]] {
      phase_ = windowing_.slice_of(time).from;
    }
    // Rounding errors are harmless, since the entry is checked. The bias makes truncation a floor.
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
