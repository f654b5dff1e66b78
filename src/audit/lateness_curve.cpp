#include "audit/lateness_curve.hpp"

#include <algorithm>
#include <deque>

namespace wmark {

Duration least_lateness(const Curve& curve, Target target, int64_t events) {
  const auto misses = [&](const CurvePoint& at) { return !target.is_met(at.late.events, events); };
  return std::ranges::partition_point(curve, misses)->lateness;
}

std::vector<Duration> CurveBuilder::overdue_by_window(const Windowing& windowing) const {
  struct Reach {
    Time first_end;
    Time last_end;
    Time watermark;
    auto operator<=>(const Reach&) const = default;
  };
  std::vector<Reach> reaches;
  reaches.reserve(furthest_by_slice_.size());
  for (const auto& [from, watermark] : furthest_by_slice_) {
    const Windowing::Slice slice = windowing.slice_of(from);
    reaches.push_back({slice.first.end, slice.last.end, watermark});
  }
  std::sort(reaches.begin(), reaches.end());

  // A sliding maximum: of the slices in the current window, the front has the furthest watermark.
  std::vector<Duration> overdue;
  std::deque<Reach> within;
  Time end = 0;
  for (auto next = reaches.begin(); next != reaches.end() || !within.empty();) {
    if (within.empty()) end = next->first_end;
    for (; next != reaches.end() && next->first_end <= end; ++next) {
      while (!within.empty() && within.back().watermark <= next->watermark) within.pop_back();
      within.push_back(*next);
    }
    overdue.push_back(within.front().watermark - end);
    end = windowing.first_after(end).end;
    while (!within.empty() && std::min(within.front().last_end, within.front().watermark) < end) {
      within.pop_front();
    }
  }
  return overdue;
}

int64_t CurveBuilder::restated_at(const Windowing& windowing, Duration lateness) const {
  return std::ranges::count_if(overdue_by_window(windowing),
                               [=](Duration overdue) { return overdue >= lateness; });
}

void CurveBuilder::densify() {
  constexpr size_t kMostPlacesPerUsed = 16;
  std::vector<size_t> used;
  used.reserve(sparse_.size());
  for (const auto& [milliseconds, totals] : sparse_)
    used.push_back(static_cast<size_t>(milliseconds));
  std::ranges::sort(used);
  const size_t before = dense_.size();
  while (!used.empty() && used.back() - before >= kMostPlacesPerUsed * used.size()) used.pop_back();
  if (!used.empty())
    std::fill_n(dense_.extend(used.back() + 1 - before), used.back() + 1 - before, Totals());
  for (const size_t at : used) dense_[at] = sparse_.extract(static_cast<int64_t>(at)).mapped();
  sparse_.rehash(0);
  next_densifying_ = std::max(next_densifying_, 2 * sparse_.size());
}

Curve CurveBuilder::curve(const Windowing& windowing, Duration unit) const {
  // First, the events and windows that each lateness is the smallest to make on time.
  Curve savings;
  const auto saving = [=](Duration overdue) { return floor_to(overdue, unit) + unit; };
  savings.push_back({});
  for_each_millisecond([&](int64_t milliseconds, const Totals& totals) {
    savings.push_back({saving(milliseconds * kMillisecond), totals, 0});
  });
  for (const Duration overdue : overdue_by_window(windowing)) {
    savings.push_back({saving(overdue), {}, 1});
  }
  const auto unsorted = std::ranges::is_sorted_until(savings, {}, &CurvePoint::lateness);
  std::ranges::sort(unsorted, savings.end(), {}, &CurvePoint::lateness);
  std::ranges::inplace_merge(savings, unsorted, {}, &CurvePoint::lateness);
  std::ranges::reverse(savings);

  Curve curve;
  curve.reserve(savings.size());
  CurvePoint unsaved;
  for (const CurvePoint& saved : savings) {
    unsaved.lateness = saved.lateness;
    if (curve.empty() || curve.back().lateness != saved.lateness) curve.push_back(unsaved);
    unsaved.late += saved.late;
    unsaved.restated += saved.restated;
  }
  std::ranges::reverse(curve);
  return curve;
}

}  // namespace wmark
