#pragma once

#include <optional>

#include "core/zone.hpp"
#include "engine/watermark.hpp"

namespace wmark {

// Cuts the time axis into cells of one length.
//
// In a time zone, whole days begin at local midnight. Shorter cells count from each midnight, and
// the day's last ends at the next. The offset moves those midnights, by the local clock.
class Grid {
 public:
  Grid(Duration length, Duration offset, std::optional<Zone> zone);

  [[nodiscard]] Window cell_of(Time time) const {
    if (zone_) return local_cell_of(time);
    const Time start = floor_to(time - offset_, length_) + offset_;
    return {start, start + length_};
  }

  // Moves the start of a local day by whole local days.
  [[nodiscard]] Time add_days(Time day_start, int64_t days) const;

 private:
  [[nodiscard]] Window local_cell_of(Time time) const;
  [[nodiscard]] int64_t day_of(Time time) const;
  [[nodiscard]] Time start_of(int64_t day) const;

  Duration length_;
  Duration offset_;
  std::optional<Zone> zone_;

  // The last day that was looked up, since the zone's rules are slow to consult.
  mutable Window day_span_;
  mutable int64_t day_ = 0;
};

}  // namespace wmark
