#pragma once

#include <optional>
#include <string>

#include "engine/grid.hpp"
#include "plan/window_spec.hpp"

namespace wmark {

inline constexpr int64_t kMaxWindowsPerEvent = 100'000;

// The windows of a job, as one sequence in order of their ends. No two end together, so a window
// is known by its end, and those that hold an event are consecutive.
class Windowing {
 public:
  // All events from `from` up to `to` fall in the same windows, from `first` to `last`.
  struct Slice {
    Time from = 0;
    Time to = 0;
    Window first;
    Window last;
  };

  // Throws a usage error if the specification makes no sense.
  explicit Windowing(WindowSpec spec);

  [[nodiscard]] const WindowSpec& spec() const { return spec_; }
  [[nodiscard]] Duration stride() const;  // From one window's end to the next's, as a rule.
  [[nodiscard]] bool is_hopping() const { return is_hopping_; }
  [[nodiscard]] bool is_cumulative() const { return spec_.step > 0; }

  // The first window that ends after `time`, which is also the first that holds it.
  [[nodiscard]] Window first_after(Time time) const {
    if (is_hopping_) return first_hop_after(time);
    const Window period = periods_.cell_of(time);
    return is_cumulative() ? Window{period.start, steps_.cell_of(time).end} : period;
  }
  [[nodiscard]] Window last_holding(Time time) const;
  [[nodiscard]] Window ending_at(Time end) const { return first_after(end - 1); }
  [[nodiscard]] Slice slice_of(Time time) const;

  // Periods are as long as the longest window, and do not overlap. So every window is the end of
  // one period, the beginning of the next, or both.
  [[nodiscard]] Window period_of(Time time) const { return periods_.cell_of(time); }
  [[nodiscard]] bool is_period(Window window) const { return period_of(window.start) == window; }

  [[nodiscard]] std::string describe(Window window) const;  // For a message.

 private:
  [[nodiscard]] Window first_hop_after(Time time) const;
  [[nodiscard]] Window hop_from(Time start) const;

  WindowSpec spec_;
  bool is_hopping_;
  bool hops_by_local_days_;
  Grid periods_;
  Grid steps_;  // The starts of hops, or the ends of cumulative windows.
};

}  // namespace wmark
