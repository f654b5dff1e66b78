#pragma once

#include <algorithm>

#include "core/time.hpp"

namespace wmark {

struct Window {
  Time start = 0;
  Time end = 0;  // Not included.

  [[nodiscard]] constexpr bool holds(Time time) const {
    return static_cast<uint64_t>(time - start) < static_cast<uint64_t>(end - start);
  }
  [[nodiscard]] constexpr Window joined(Window other) const {
    return {std::min(start, other.start), std::max(end, other.end)};
  }
  friend bool operator==(Window, Window) = default;
};

// A promise that no event before `time` is still to come.
struct Watermark {
  Time time = kNoTime;

  [[nodiscard]] constexpr bool has_sealed(Time window_end) const { return window_end <= time; }
};

}  // namespace wmark
