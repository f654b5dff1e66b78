#include "core/calendar_forms.hpp"

#include <algorithm>

namespace wmark {
namespace {

constexpr Parsed<ClockReading> kNotATime{
    .problem = "is not an epoch number or an RFC 3339 time; for other forms give --time-pattern"};
constexpr Parsed<ClockReading> kNotADate{.problem = "is not a date of the calendar"};

// Returns the error for a numeric date with the year last. Day and month order is never guessed.
Parsed<ClockReading> refuse_other_form(std::string_view text) {
  TimeCursor cursor(text);
  const int first = cursor.number(1, 2);
  const std::string_view separator = cursor.take_all("-/.");
  const int second = cursor.number(1, 2);
  if (first < 0 || separator.size() != 1 || second < 0 || !cursor.take(separator[0]))
    return kNotATime;
  if (first <= 12 && second <= 12) {
    return {.problem = "could be day first or month first; give --time-pattern, such as %d/%m/%Y"};
  }
  return {.problem = "does not begin with its year; give --time-pattern, such as %d/%m/%Y"};
}

// Returns kNoTime for malformed text. `has_colons` is false for ISO 8601's basic format.
Duration take_time_of_day(TimeCursor& cursor, bool has_colons = true) {
  const auto has_more = [&] { return has_colons ? cursor.take(':') : cursor.at_digit(); };
  int hour = cursor.number(has_colons ? 1 : 2, 2);
  const int minute = has_more() ? cursor.number(2, 2) : -1;
  const bool has_seconds = has_more();
  const int second = has_seconds ? cursor.number(2, 2) : 0;
  if (hour < 0 || hour > 23 || minute < 0 || minute > 59 || second < 0 || second > 60) {
    return kNoTime;
  }
  Duration fraction = 0;
  if (has_seconds && (cursor.take('.') || cursor.take(','))) {
    if (!cursor.at_digit()) return kNoTime;
    fraction = cursor.fraction();
  }
  // Java and browsers put a narrow space before AM.
  TimeCursor ahead = cursor;
  if (!cursor.done() && !ahead.take(' ')) ahead.take("\u202F");
  const bool is_morning = ahead.take("AM");
  if ((is_morning || ahead.take("PM")) && (ahead.done() || ahead.peek() == ' ')) {
    if (hour == 0 || hour > 12) return kNoTime;
    hour = hour % 12 + (is_morning ? 0 : 12);
    cursor = ahead;
  }
  return hour * kHour + minute * kMinute + second * kSecond + fraction;
}

void take_zone(TimeCursor& cursor, ClockReading& clock) {
  TimeCursor ahead = cursor;
  const bool has_space = ahead.take(' ');
  clock.offset = ahead.utc_offset();
  if (!clock.offset && has_space) clock.abbreviation = ahead.take_all(kCapitals);
  if (clock.offset || !clock.abbreviation.empty()) cursor = ahead;
}

// True if nothing is left but a zone name, which is redundant after an exact offset. Java writes
// [Europe/Paris], mail (CET), and Go either CET or +03, perhaps followed by its monotonic clock.
bool ends_time(TimeCursor cursor, const ClockReading& clock) {
  if (cursor.done()) return true;
  if (!clock.offset) return false;
  cursor.take(' ');
  const std::string_view rest = cursor.rest();
  if (rest.starts_with('[')) return rest.ends_with(']');
  if (rest.starts_with('(')) return rest.ends_with(')');
  const std::string_view name = cursor.take_all(kCapitals);
  const bool is_name = name.empty() ? cursor.utc_offset() == clock.offset : name.size() >= 3;
  return is_name && (cursor.done() || cursor.take(" m="));
}

Parsed<ClockReading> on_date(ClockReading clock, int year, int month, int day, int weekday = -1) {
  if (year < 0 || month < 0 || day < 0) return kNotATime;
  const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
  if (!date.ok()) return kNotADate;
  if (weekday >= 0 && static_cast<int>(std::chrono::weekday(date).iso_encoding()) != weekday)
    return {.problem = "names a weekday that its date does not fall on"};
  clock.reading += midnight_of(date);
  return {clock};
}

// 2026-01-31T10:00:00Z and its relatives. With no separator, 20260131T100000Z.
Parsed<ClockReading> parse_year_first(std::string_view text, std::optional<char> separator) {
  TimeCursor cursor(text);
  const auto next_number = [&] {
    if (!separator) return cursor.number(2, 2);
    return cursor.take(*separator) ? cursor.number(1, 2) : -1;
  };
  const int year = cursor.number(4, 4);
  const int month = next_number();
  const int day = next_number();
  ClockReading clock;
  if (cursor.take('T') || cursor.take(' ') || cursor.take('t')) {
    clock.reading = take_time_of_day(cursor, separator.has_value());
    if (clock.reading == kNoTime) return kNotATime;
    if (!cursor.done()) take_zone(cursor, clock);
  }
  return ends_time(cursor, clock) ? on_date(clock, year, month, day) : kNotATime;
}

// The forms of mail, HTTP, access logs, date(1) and JavaScript. They have the same parts in
// different orders, and a year of four digits cannot be taken for the day.
Parsed<ClockReading> parse_named_month(std::string_view text) {
  constexpr std::string_view kGaps = " ,.-/";
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  TimeCursor cursor(text);
  const int weekday = cursor.weekday();
  int year = -1;
  int month = -1;
  int day = -1;
  const auto take_date_part = [&] {
    TimeCursor ahead = cursor;
    ahead.take_all(kGaps);
    const size_t digits = TimeCursor(ahead).take_all("0123456789").size();
    int& part = digits == 0 ? month : digits == 4 ? year : day;
    if (part >= 0 || digits == 3 || digits > 4) return false;
    part = digits == 0 ? ahead.month() : ahead.number(1, 4);
    if (part >= 0) cursor = ahead;
    return part >= 0;
  };
  while (take_date_part()) {
  }
  if (month < 0) return refuse_other_form(text);

  ClockReading clock;
  if (!cursor.done()) {
    if (!cursor.take(" at ") && cursor.take_all(" ,:@T").empty()) return kNotATime;
    clock.reading = take_time_of_day(cursor);
    if (clock.reading == kNoTime) return kNotATime;
    take_zone(cursor, clock);
    if (year < 0 && cursor.take(' ')) year = cursor.number(4, 4);
  }
  return ends_time(cursor, clock) ? on_date(clock, year, month, day, weekday) : kNotATime;
}

}  // namespace

Parsed<ClockReading> parse_calendar_form(std::string_view text) {
  if (begins_with_date(text)) return parse_year_first(text, text[4]);
  if (text.size() > 8 && text[8] == 'T' && std::ranges::all_of(text.substr(0, 8), is_digit))
    return parse_year_first(text, std::nullopt);
  return parse_named_month(text);
}

}  // namespace wmark
