#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "core/decimal.hpp"
#include "core/error.hpp"

namespace wmark {

using Time = int64_t;      // Microseconds since 1970-01-01T00:00:00Z.
using Duration = int64_t;  // Microseconds.

inline constexpr Duration kMillisecond = 1000;
inline constexpr Duration kSecond = 1000 * kMillisecond;
inline constexpr Duration kMinute = 60 * kSecond;
inline constexpr Duration kHour = 60 * kMinute;
inline constexpr Duration kDay = 24 * kHour;

// The bound on parsed times and durations: the end of the year 9999. Adding a few values within
// this bound cannot overflow.
inline constexpr Time kTimeLimit = 253'402'300'800 * kSecond;

inline constexpr Time kNoTime = std::numeric_limits<Time>::min();  // Before every time.
inline constexpr Time kNever = std::numeric_limits<Time>::max();   // After every time.

[[nodiscard]] constexpr int64_t floor_div(int64_t value, int64_t divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}

[[nodiscard]] constexpr int64_t floor_to(int64_t value, int64_t step) {
  return floor_div(value, step) * step;
}

// A time or duration as exact seconds; null for kNoTime.
[[nodiscard]] constexpr Decimal in_seconds(int64_t microseconds) {
  if (microseconds == kNoTime) return Decimal::null();
  return Decimal::from_units(Int128{microseconds} * (Decimal::kUnitsPerOne / kSecond));
}

// The inverse of `in_seconds`. `seconds` must not be null.
[[nodiscard]] constexpr int64_t in_microseconds(Decimal seconds) {
  return static_cast<int64_t>(seconds.units() / in_seconds(1).units());
}

[[nodiscard]] Time wall_clock();

// Never steps, unlike the wall clock. Only differences have meaning.
[[nodiscard]] Duration steady_clock();

// Reads bare seconds ("90", "0.25") or units ("250ms", "1h30m", "30 sec"), with an optional minus.
[[nodiscard]] Parsed<Duration> parse_duration(std::string_view text);

// "1h30m", "250ms": a form that parse_duration reads back.
[[nodiscard]] std::string format_duration(Duration duration);

}  // namespace wmark
