#pragma once

#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "core/decimal_parser.hpp"
#include "core/time.hpp"
#include "core/time_pattern.hpp"
#include "core/zone.hpp"

namespace wmark {

enum class TimeUnit {
  by_magnitude,
  seconds,
  milliseconds,
  microseconds,
  nanoseconds,
  excel,  // Days from 30 December 1899, by a local clock.
  ticks,  // .NET's tenths of a microsecond from the year 1, by a local clock.
};

struct TimeSyntax {
  TimeUnit unit = TimeUnit::by_magnitude;
  std::vector<TimePattern> patterns;
  bool insists_on_pattern = true;     // If false, the built-in forms are tried after the patterns.
  std::optional<Zone> zone = Zone();  // For times without a zone; nullopt rejects them.

  [[nodiscard]] bool guesses_epochs() const {
    return unit == TimeUnit::by_magnitude && patterns.empty();
  }
};

// Parses epoch numbers, the built-in calendar forms and the user's patterns, rounding down to a
// microsecond. Not thread-safe: each thread has its own.
class TimeParser {
 public:
  explicit TimeParser(TimeSyntax syntax = {});

  [[nodiscard]] Parsed<Time> parse(std::string_view text,
                                   DecimalMark mark = DecimalMark::likely_point) const;

  // Returns nullopt if `text` is invalid, falls in a repeated hour, or might match several
  // patterns.
  [[nodiscard]] std::optional<Time> parse_if_certain(std::string_view text, DecimalMark mark) const;

  [[nodiscard]] bool is_in_utc() const { return zone_is_utc_; }
  // Whether a number is an epoch time, in some unit.
  [[nodiscard]] bool reads_epochs() const {
    return syntax_.patterns.empty() && syntax_.unit < TimeUnit::excel;
  }
  [[nodiscard]] bool has_pattern() const { return !syntax_.patterns.empty(); }
  [[nodiscard]] Parsed<Time> from_epoch(Decimal number) const;
  // Converts a local time, encoded as if it were UTC, using the input's time zone.
  [[nodiscard]] Parsed<Time> from_local(Time reading) const;

  // Returns and resets the count of local times that fell in an hour repeated by a clock change.
  [[nodiscard]] int64_t take_ambiguous_count() const { return std::exchange(ambiguous_, 0); }

 private:
  [[nodiscard]] std::optional<Parsed<Time>> parse_by_patterns(std::string_view text,
                                                              DecimalMark mark) const;
  [[nodiscard]] std::optional<Parsed<Time>> parse_number(std::string_view text,
                                                         DecimalMark mark) const;
  [[nodiscard]] Parsed<Time> from_clock(const Parsed<ClockReading>& clock) const;

  TimeSyntax syntax_;
  bool zone_is_utc_;
  mutable int64_t ambiguous_ = 0;
};

}  // namespace wmark
