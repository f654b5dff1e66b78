#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "core/serial.hpp"
#include "engine/windowing.hpp"
#include "plan/policy.hpp"

namespace wmark {

// Says what a late event does to a sealed window. A window keeps the policy under which it sealed.
class LateRules {
 public:
  // Sets the policy for the windows that `watermark` has not sealed, and the horizon.
  void change(Policy policy, std::optional<Duration> horizon, Watermark watermark);

  [[nodiscard]] Policy policy_of(Time window_end) const {
    auto era = eras_.rbegin();
    while (window_end <= era->after) ++era;
    return era->policy;
  }

  // Windows that end by the returned time are past the horizon. The time never decreases.
  [[nodiscard]] Time frozen_through(Watermark watermark) const {
    if (!horizon_ || watermark.time == kNoTime) return frozen_through_;
    return std::max(frozen_through_, watermark.time - *horizon_);
  }

  [[nodiscard]] bool corrects(Time window_end, Watermark watermark) const {
    return window_end > frozen_through(watermark) && policy_of(window_end) == Policy::update;
  }

  // No window that ends before this can be corrected, now or later.
  [[nodiscard]] Time first_correctable(Watermark watermark) const;

  // The earliest time at which an event can still change a window, or kNoTime for any.
  [[nodiscard]] Time first_changeable(const Windowing& windowing, Watermark watermark) const;

  // Whether `policy` holds for any part of this range of window ends.
  [[nodiscard]] bool applies(Policy policy, Time first_end, Time last_end) const;

  void save(SerialWriter& out, Watermark watermark) const;
  void restore(SerialReader& in);

 private:
  struct Era {
    Time after = kNoTime;
    Policy policy = Policy::update;
  };

  std::vector<Era> eras_{Era{}};
  std::optional<Duration> horizon_;
  Time frozen_through_ = kNoTime;
};

}  // namespace wmark
