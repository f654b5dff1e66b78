#include "core/time_parser.hpp"

#include <absl/strings/str_replace.h>

#include <algorithm>
#include <chrono>

#include "core/text.hpp"

namespace wmark {
namespace {

constexpr int64_t kSecondsBelow = 100'000'000'000;
constexpr Parsed<Time> kOutOfRange{.problem = "is past the year 9999; check --time-unit"};
constexpr Parsed<Time> kNotATime{
    .problem = "is not an epoch number or an RFC 3339 time; for other forms give --time-pattern"};

class TimeCursor {
 public:
  explicit TimeCursor(std::string_view text) : at_(text.data()), end_(at_ + text.size()) {}

  [[nodiscard]] bool done() const { return at_ == end_; }
  [[nodiscard]] bool at_digit() const { return !done() && is_digit(*at_); }
  [[nodiscard]] char peek() const { return done() ? '\0' : *at_; }

  bool take(char c) {
    if (done() || *at_ != c) return false;
    ++at_;
    return true;
  }

  bool take(std::string_view word) {
    if (!std::string_view(at_, end_).starts_with(word)) return false;
    at_ += word.size();
    return true;
  }

  // Returns -1 if there are fewer than `least` digits.
  int number(int least, int most) {
    int value = 0;
    int count = 0;
    for (; count < most && at_digit(); ++count) value = value * 10 + (*at_++ - '0');
    return count < least ? -1 : value;
  }

  Duration fraction() {
    Duration value = 0;
    for (Duration place = kSecond / 10; at_digit(); place /= 10) value += place * (*at_++ - '0');
    return value;
  }

 private:
  const char* at_;
  const char* end_;
};

bool is_date_separator(char c) { return c == '-' || c == '/' || c == '.'; }

// Explains a date that ends with its year, which is never guessed at.
Parsed<Time> refuse_other_form(std::string_view text) {
  TimeCursor cursor(text);
  const int first = cursor.number(1, 2);
  const char separator = cursor.peek();
  if (first < 0 || !is_date_separator(separator) || !cursor.take(separator)) return kNotATime;
  const int second = cursor.number(1, 2);
  if (second < 0 || !cursor.take(separator)) return kNotATime;
  if (first <= 12 && second <= 12) {
    return {.problem = "could be day first or month first; give --time-pattern, such as %d/%m/%Y"};
  }
  return {.problem = "does not begin with its year; give --time-pattern, such as %d/%m/%Y"};
}

// These return kNoTime for what is malformed.
Duration take_time_of_day(TimeCursor& cursor) {
  int hour = cursor.number(1, 2);
  const int minute = cursor.take(':') ? cursor.number(2, 2) : -1;
  const bool has_seconds = cursor.take(':');
  const int second = has_seconds ? cursor.number(2, 2) : 0;
  if (hour < 0 || hour > 23 || minute < 0 || minute > 59 || second < 0 || second > 60) {
    return kNoTime;
  }
  Duration fraction = 0;
  if (has_seconds && (cursor.take('.') || cursor.take(','))) {
    if (!cursor.at_digit()) return kNoTime;
    fraction = cursor.fraction();
  }
  if (cursor.peek() == ' ') {
    if (const bool morning = cursor.take(" AM"); morning || cursor.take(" PM")) {
      if (hour == 0 || hour > 12) return kNoTime;
      hour = hour % 12 + (morning ? 0 : 12);
    }
  }
  return hour * kHour + minute * kMinute + second * kSecond + fraction;
}

Duration take_utc_offset(TimeCursor& cursor) {
  cursor.take(' ');
  if (cursor.take('Z') || cursor.take('z')) return 0;
  if ((cursor.take("UTC") || cursor.take("GMT")) && cursor.done()) return 0;
  const bool west = cursor.take('-');
  if (!west && !cursor.take('+')) return kNoTime;
  const int hours = cursor.number(2, 2);
  const int minutes = cursor.take(':') || cursor.at_digit() ? cursor.number(2, 2) : 0;
  if (hours < 0 || hours > 23 || minutes < 0 || minutes > 59) return kNoTime;
  if (!cursor.done()) cursor.take(" UTC");
  return (west ? -1 : 1) * (hours * kHour + minutes * kMinute);
}

bool same_shape(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right,
                            [](char a, char b) { return a == b || (is_digit(a) && is_digit(b)); });
}

// A spreadsheet shows 1767225600123 as 1.76723E+12, and saves what it shows.
bool rounded_by_spreadsheet(std::string_view text) { return text.find("E+") <= 7; }

}  // namespace

TimeParser::TimeParser(TimeSyntax syntax)
    : syntax_(std::move(syntax)), zone_is_utc_(syntax_.zone && syntax_.zone->is_utc()) {
  std::string& pattern = syntax_.pattern;
  if (pattern.empty()) return;
  // Abseil's %Y takes any number of digits, and it has its own spelling for fractions.
  absl::StrReplaceAll({{"%%", "%%"}, {"%Y", "%E4Y"}, {"%S.%f", "%E*S"}, {"%f", "%E*f"}}, &pattern);
  for (const char* zone_field : {"%z", "%Ez", "%E*z", "%s"}) {
    pattern_names_zone_ |= pattern.find(zone_field) != std::string::npos;
  }
  pattern_sample_ = utc_.format(pattern, 1'800'000'000 * kSecond);
}

Parsed<Time> TimeParser::parse(std::string_view text, DecimalMark mark) const {
  text = trim(text);
  if (const auto by_pattern = parse_by_pattern(text)) return *by_pattern;
  const bool is_calendar =
      text.size() >= 8 && is_date_separator(text[4]) && (text[6] == text[4] || text[7] == text[4]);
  if (is_calendar) return parse_calendar(text);
  const auto number = parse_decimal(text, mark);
  if (number && rounded_by_spreadsheet(text)) {
    return {.problem = "was rounded by a spreadsheet; export the column as whole numbers"};
  }
  if (number) return from_epoch(number.value);
  if (!syntax_.pattern.empty()) return {.problem = "does not match --time-pattern"};
  if (parse_decimal(text, DecimalMark::point)) return {.problem = number.problem};
  return refuse_other_form(text);
}

std::optional<Parsed<Time>> TimeParser::parse_by_pattern(std::string_view text) const {
  if (syntax_.pattern.empty()) return std::nullopt;
  const auto time = utc_.parse(syntax_.pattern, text);
  if (!time) {
    // Another field may use a built-in form, but 20261341 is no epoch number under %Y%m%d.
    if (!same_shape(text, pattern_sample_)) return std::nullopt;
    return Parsed<Time>{.problem = "does not match --time-pattern"};
  }
  if (*time <= -kTimeLimit || *time >= kTimeLimit) return kOutOfRange;
  return pattern_names_zone_ ? Parsed<Time>{*time} : from_local(*time);
}

Parsed<Time> TimeParser::parse_calendar(std::string_view text) const {
  TimeCursor cursor(text);
  const char separator = text[4];
  const int year = cursor.number(4, 4);
  const int month = cursor.take(separator) ? cursor.number(1, 2) : -1;
  const int day = cursor.take(separator) ? cursor.number(1, 2) : -1;
  if (year < 0 || month < 0 || day < 0) return kNotATime;
  const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
  if (!date.ok()) return {.problem = "is not a date of the calendar"};
  Time reading = std::chrono::sys_days(date).time_since_epoch().count() * kDay;
  if (cursor.done()) return from_local(reading);

  if (!cursor.take('T') && !cursor.take(' ') && !cursor.take('t')) return kNotATime;
  const Duration time_of_day = take_time_of_day(cursor);
  if (time_of_day == kNoTime) return kNotATime;
  reading += time_of_day;
  if (cursor.done()) return from_local(reading);

  const Duration offset = take_utc_offset(cursor);
  if (offset == kNoTime || !cursor.done()) return kNotATime;
  return {reading - offset};
}

Parsed<Time> TimeParser::from_local(Time reading) const {
  if (zone_is_utc_) return {reading};
  if (!syntax_.zone) return {.problem = "names no time zone; with --tz, give --input-tz as well"};
  return {syntax_.zone->from_local(reading)};
}

Parsed<Time> TimeParser::from_epoch(Decimal number) const {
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
  Int128 time = number.units() / units_per_microsecond;
  if (time * units_per_microsecond > number.units()) --time;
  if (time <= -kTimeLimit || time >= kTimeLimit) return kOutOfRange;
  return {static_cast<Time>(time)};
}

}  // namespace wmark
