#include "engine/grid.hpp"

#include <algorithm>

namespace wmark {

Grid::Grid(Duration length, Duration offset, std::optional<Zone> zone)
    : length_(length), offset_(offset), zone_(std::move(zone)) {}

Time Grid::start_of(int64_t day) const {
  return offset_ == 0 ? zone_->midnight(day) : zone_->from_local(day * kDay + offset_).time;
}

int64_t Grid::day_of(Time time) const {
  if (day_span_.holds(time)) return day_;
  day_ = zone_->day_of(time - offset_);
  while (start_of(day_) > time) --day_;
  while (start_of(day_ + 1) <= time) ++day_;
  day_span_ = {start_of(day_), start_of(day_ + 1)};
  return day_;
}

Window Grid::local_cell_of(Time time) const {
  const int64_t day = day_of(time);
  if (length_ == kDay) return day_span_;
  if (length_ > kDay) {
    const int64_t first = floor_to(day, length_ / kDay);
    return {start_of(first), start_of(first + length_ / kDay)};
  }
  const Time start = day_span_.start + floor_to(time - day_span_.start, length_);
  return {start, std::min(start + length_, day_span_.end)};
}

Time Grid::add_days(Time day_start, int64_t days) const {
  return start_of(day_of(day_start) + days);
}

}  // namespace wmark
