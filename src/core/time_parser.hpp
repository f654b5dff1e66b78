#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/decimal_parser.hpp"
#include "core/time.hpp"
#include "core/zone.hpp"

namespace wmark {

enum class TimeUnit { by_magnitude, seconds, milliseconds, microseconds, nanoseconds };

struct TimeSyntax {
  TimeUnit unit = TimeUnit::by_magnitude;
  std::string pattern;                // Tried before the built-in forms.
  std::optional<Zone> zone = Zone();  // Of times that name none; without it they are refused.
};

// Reads epoch numbers, RFC 3339 and its relatives, and the user's pattern. Whatever is finer than
// a microsecond is floored.
class TimeParser {
 public:
  explicit TimeParser(TimeSyntax syntax = {});

  [[nodiscard]] Parsed<Time> parse(std::string_view text,
                                   DecimalMark mark = DecimalMark::likely_point) const;

  [[nodiscard]] bool is_in_utc() const { return zone_is_utc_; }
  [[nodiscard]] bool has_pattern() const { return !syntax_.pattern.empty(); }
  [[nodiscard]] Parsed<Time> from_epoch(Decimal number) const;
  // For a clock's reading that names no zone, given as if it were UTC.
  [[nodiscard]] Parsed<Time> from_local(Time reading) const;

 private:
  [[nodiscard]] std::optional<Parsed<Time>> parse_by_pattern(std::string_view text) const;
  [[nodiscard]] Parsed<Time> parse_calendar(std::string_view text) const;

  TimeSyntax syntax_;
  bool zone_is_utc_;
  bool pattern_names_zone_ = false;
  std::string pattern_sample_;
  Zone utc_;
};

}  // namespace wmark
