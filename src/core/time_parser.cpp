#include "core/time_parser.hpp"

#include <algorithm>

#include "core/calendar_forms.hpp"
#include "core/text.hpp"

namespace wmark {
namespace {

constexpr int64_t kSecondsBelow = 100'000'000'000;
constexpr Parsed<Time> kOutOfRange{.problem = "is past the year 9999; check --time-unit"};
constexpr Parsed<Time> kNoMatch{.problem = "does not match --time-pattern"};

// A spreadsheet shows 1767225600123 as 1.76723E+12, and saves what it shows.
bool rounded_by_spreadsheet(std::string_view text) { return text.find("E+") <= 7; }

Int128 floored(Int128 units, Int128 units_per_step) {
  const Int128 steps = units / units_per_step;
  return steps * units_per_step > units ? steps - 1 : steps;
}

Parsed<Time> checked(Int128 time) {
  if (time <= -kTimeLimit || time >= kTimeLimit) return kOutOfRange;
  return {static_cast<Time>(time)};
}

// A serial day is inexact: 02:00 is 0.08333... of a day. Returns the roundest time (minute, second
// or millisecond) that is consistent with the written digits.
Parsed<Time> reading_of_serial_day(Decimal days) {
  constexpr int64_t kUnixEpoch = 25'569;
  // Excel counts a 29 February 1900 that never was.
  if (days < Decimal::whole(61)) return {.problem = "is no spreadsheet's day after February 1900"};
  if (days > Decimal::whole(kTimeLimit / kDay + kUnixEpoch)) return kOutOfRange;
  int64_t last_digit = 1;
  while (last_digit < Decimal::kUnitsPerOne / 10'000 && days.units() % (last_digit * 10) == 0)
    last_digit *= 10;
  const Int128 written = (days.units() - Decimal::whole(kUnixEpoch).units()) * kDay;
  Int128 nearest = 0;
  for (const Duration step : {kMinute, kSecond, kMillisecond}) {
    const Int128 length = Int128{step} * Decimal::kUnitsPerOne;
    nearest = floored(written + length / 2, length) * length;
    if (std::max(nearest - written, written - nearest) * 2 <= Int128{last_digit} * kDay) break;
  }
  return checked(nearest / Decimal::kUnitsPerOne);
}

Parsed<Time> reading_of_ticks(Decimal ticks) {
  constexpr int64_t kUnixEpoch = 719'162;
  return checked(floored(ticks.units(), Int128{Decimal::kUnitsPerOne} * 10) -
                 Int128{kUnixEpoch} * kDay);
}

}  // namespace

TimeParser::TimeParser(TimeSyntax syntax)
    : syntax_(std::move(syntax)), zone_is_utc_(syntax_.zone && syntax_.zone->is_utc()) {}

Parsed<Time> TimeParser::parse(std::string_view text, DecimalMark mark) const {
  text = trim(text);
  if (const auto by_pattern = parse_by_patterns(text, mark)) return *by_pattern;
  if (!begins_with_date(text)) {
    if (const auto by_number = parse_number(text, mark)) return *by_number;
  }
  const Parsed<ClockReading> clock = parse_calendar_form(text);
  return clock || !has_pattern() ? from_clock(clock) : kNoMatch;
}

std::optional<Time> TimeParser::parse_if_certain(std::string_view text, DecimalMark mark) const {
  const int64_t counted = take_ambiguous_count();
  const Parsed<Time> time = parse(text, mark);
  const bool is_certain = std::exchange(ambiguous_, counted) == 0 && syntax_.patterns.size() <= 1;
  return time && is_certain ? std::optional(time.value) : std::nullopt;
}

// Returns nothing if the built-in forms are to be tried.
std::optional<Parsed<Time>> TimeParser::parse_by_patterns(std::string_view text,
                                                          DecimalMark mark) const {
  if (!has_pattern()) return std::nullopt;
  std::optional<Parsed<Time>> time;
  for (const TimePattern& pattern : syntax_.patterns) {
    const auto clock = pattern.match(text);
    if (!clock) continue;
    const Parsed<Time> next = from_clock({*clock});
    if (time && time->value != next.value)
      return Parsed<Time>{.problem = "matches two of the time patterns, as different times"};
    time = next;
  }
  if (time) return time;
  const auto resembles = [&](const TimePattern& pattern) { return pattern.resembles(text); };
  if (std::ranges::any_of(syntax_.patterns, resembles)) return kNoMatch;
  if (std::ranges::any_of(syntax_.patterns, &TimePattern::is_epoch))
    time = parse_number(text, mark);
  if (time || !syntax_.insists_on_pattern) return time;
  return Parsed<Time>{.problem =
                          "does not match --time-pattern; for another form too, repeat the flag, "
                          "with %s for epoch numbers"};
}

// Returns nullopt if `text` is not a number.
std::optional<Parsed<Time>> TimeParser::parse_number(std::string_view text,
                                                     DecimalMark mark) const {
  auto number = parse_decimal(text, mark);
  // An epoch with a point may stand beside amounts with decimal commas.
  if (!number && mark == DecimalMark::comma) number = parse_decimal(text, DecimalMark::unknown);
  if (!number && !parse_decimal(text, DecimalMark::point)) return std::nullopt;
  if (!number) return Parsed<Time>{.problem = number.problem};
  if (!rounded_by_spreadsheet(text)) return from_epoch(number.value);
  return Parsed<Time>{.problem =
                          "was rounded by a spreadsheet; export the column as whole numbers"};
}

Parsed<Time> TimeParser::from_clock(const Parsed<ClockReading>& clock) const {
  if (!clock) return {.problem = clock.problem};
  const auto& [reading, offset, abbreviation] = clock.value;
  if (offset) return checked(reading - *offset);
  if (abbreviation.empty()) return from_local(reading);
  const auto time = syntax_.zone ? syntax_.zone->from_local(reading, abbreviation) : std::nullopt;
  ambiguous_ += time && time->is_ambiguous ? 1 : 0;
  if (time) return {time->time};
  return {.problem =
              "has an abbreviation that --input-tz does not use at that time; give a zone that "
              "does, such as America/New_York for EST in winter, or Etc/GMT+5 with the letters "
              "spelt out in --time-pattern"};
}

Parsed<Time> TimeParser::from_local(Time reading) const {
  if (zone_is_utc_) return {reading};
  if (!syntax_.zone) return {.problem = "names no time zone; with --tz, give --input-tz as well"};
  const Zone::Instant instant = syntax_.zone->from_local(reading);
  ambiguous_ += instant.is_ambiguous ? 1 : 0;
  return {instant.time};
}

Parsed<Time> TimeParser::from_epoch(Decimal number) const {
  if (syntax_.unit >= TimeUnit::excel) {
    const Parsed<Time> reading =
        syntax_.unit == TimeUnit::excel ? reading_of_serial_day(number) : reading_of_ticks(number);
    return reading ? from_local(reading.value) : reading;
  }
  const auto is_in = [&](TimeUnit unit, int64_t below) {
    return syntax_.unit == TimeUnit::by_magnitude ? number.abs() < Decimal::whole(below)
                                                  : syntax_.unit == unit;
  };
  int64_t units_per_microsecond = Decimal::kUnitsPerOne * 1000;
  if (is_in(TimeUnit::seconds, kSecondsBelow)) {
    units_per_microsecond = Decimal::kUnitsPerOne / kSecond;
  } else if (is_in(TimeUnit::milliseconds, kSecondsBelow * 1000)) {
    units_per_microsecond = Decimal::kUnitsPerOne / kMillisecond;
  } else if (is_in(TimeUnit::microseconds, kSecondsBelow * 1'000'000)) {
    units_per_microsecond = Decimal::kUnitsPerOne;
  }
  return checked(floored(number.units(), units_per_microsecond));
}

}  // namespace wmark
