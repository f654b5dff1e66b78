#include "report/figures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "core/key.hpp"

#include "core/text.hpp"

namespace wmark {
namespace {

std::vector<Duration> round_durations() {
  std::vector<Duration> ladder;
  const auto add = [&](Duration unit, std::initializer_list<int> counts) {
    for (const int count : counts) ladder.push_back(count * unit);
  };
  add(kMillisecond, {1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100, 150, 200, 300, 500, 700});
  add(kSecond, {1, 2, 3, 5, 7, 10, 15, 20, 30, 45, 60, 90});
  add(kMinute, {2, 3, 5, 7, 10, 15, 20, 30, 45, 60, 90});
  add(kHour, {2, 3, 4, 6, 8, 12, 18, 24, 36});
  add(kDay, {2, 3, 5, 7, 10, 14, 20, 30, 45, 60, 90, 180, 365});
  while (ladder.back() <= 2 * kTimeLimit) ladder.push_back(2 * ladder.back());
  return ladder;
}

// For each rung, the events whose lag is below it, and not below the rung before.
std::vector<int64_t> events_below_each(const std::vector<Duration>& ladder,
                                       const LagDistribution& lags) {
  // There may be millions of lags in no order, so a table by bit width replaces a binary search.
  std::array<size_t, 64> first_rung{};
  for (size_t width = 1; width < first_rung.size(); ++width) {
    first_rung[width] = static_cast<size_t>(
        std::ranges::upper_bound(ladder, Duration{1} << (width - 1)) - ladder.begin());
  }
  std::vector<int64_t> below(ladder.size());
  lags.for_each([&](Duration lag, int64_t events) {
    size_t rung = first_rung[std::bit_width(static_cast<uint64_t>(std::max<Duration>(lag, 0)))];
    rung += lag >= ladder[rung] ? 1 : 0;
    while (lag >= ladder[rung]) ++rung;
    below[rung] += events;
  });
  return below;
}

}  // namespace

std::string percent_of(int64_t part, int64_t whole) {
  if (part == 0) return "0%";
  if (part == whole) return "100%";
  const double percent = 100 * static_cast<double>(part) / static_cast<double>(whole);
  // Two significant digits of the distance to the nearer end.
  int digits = 1;
  for (double distance = std::min(percent, 100 - percent); distance > 0 && distance < 1;) {
    distance *= 10;
    ++digits;
  }
  const double scale = std::pow(10, digits);  // Halves round up, as they do in the page's script.
  return fmt::format("{:.{}f}%", std::round(percent * scale) / scale, digits);
}

Decimal share_of(int64_t part, int64_t whole) {
  return whole == 0 ? Decimal::null() : Decimal::whole(part).divided_by(whole);
}

std::string shortened(std::string_view text, size_t most_bytes) {
  if (text.size() <= most_bytes) return std::string(text);
  return std::string(first_bytes(text, most_bytes)) + "…";
}

std::vector<LagRange> lag_ranges(const LagDistribution& lags, size_t most) {
  if (lags.events() == 0) return {};
  const std::vector<Duration> ladder = round_durations();
  const auto rung_above = [&](Duration lag) {
    return static_cast<size_t>(std::ranges::upper_bound(ladder, lag) - ladder.begin());
  };
  const std::vector<int64_t> below = events_below_each(ladder, lags);
  const auto measurable =
      std::find_if(below.begin() + 1, below.end(), [](int64_t events) { return events > 0; });
  const size_t first =
      measurable == below.end() ? 0 : static_cast<size_t>(measurable - below.begin()) - 1;
  const size_t last = rung_above(lags.max());

  std::vector<LagRange> ranges;
  if (lags.min() < ladder[first]) ranges.push_back({kNoTime, ladder[first]});
  const size_t room = most - ranges.size();
  const size_t stride = (last - first + room - 1) / room;
  for (size_t rung = first; rung < last; rung += stride) {
    ranges.push_back({ladder[rung], ladder[std::min(rung + stride, last)]});
  }
  auto range = ranges.begin();
  for (size_t rung = 0; rung <= last; ++rung) {
    if (below[rung] == 0) continue;
    while (ladder[rung] > range->to) ++range;
    range->events += below[rung];
  }
  return ranges;
}

void write_lag_percentiles(JsonWriter& json, const LagDistribution& lags) {
  json.key("min_lag").duration(lags.min()).key("p50_lag").duration(lags.percentile(50));
  json.key("p95_lag").duration(lags.percentile(95)).key("p99_lag").duration(lags.percentile(99));
  json.key("max_lag").duration(lags.max());
}

void write_curve_point(JsonWriter& json, const CurvePoint& point) {
  json.key("lateness").duration(point.lateness).key("late").number(point.late.events);
  json.key("late_amount").number(point.late.amount).key("restated").number(point.restated);
}

void write_curve(JsonWriter& json, const Curve& curve) {
  json.key("curve").begin_array();
  for (const CurvePoint& point : curve) {
    write_curve_point(json.begin_object(true), point);
    json.end_object();
  }
  json.end_array();
}

void write_late_share(JsonWriter& json, int64_t events, const Totals& late) {
  json.key("events").number(events).key("late").number(late.events);
  json.key("late_amount").number(late.amount);
  json.key("late_share").number(share_of(late.events, events));
}

std::string json_text(const Style& style, const std::function<void(JsonWriter&)>& write) {
  std::string text;
  Output out([&](std::string_view bytes) { text += bytes; });
  JsonWriter json(out, style);
  write(json);
  out.flush();
  return text;
}

}  // namespace wmark
