#include "core/time_pattern.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace wmark {
namespace {

// The expansion of a composite directive in the C locale, or "" for any other directive.
std::string_view expansion_of(char letter) {
  switch (letter) {
    case 'F': return "%Y-%m-%d";
    case 'D':
    case 'x': return "%m/%d/%y";
    case 'T':
    case 'X': return "%H:%M:%S";
    case 'R': return "%H:%M";
    case 'r': return "%I:%M:%S %p";
    case 'c': return "%a %b %e %H:%M:%S %Y";
    case 'n':
    case 't': return " ";
    default: return "";
  }
}

}  // namespace

TimePattern::TimePattern(std::string_view pattern)
    : text_(pattern), is_epoch_(pattern == "%s" || pattern == "%s.%f") {
  if (is_epoch_) return;
  compile(trim(pattern));
  check_parts();
  find_spelt_offset();
  is_all_digits_ = std::ranges::all_of(steps_, [](const Step& step) { return step.width > 0; });
  // Adjacent numbers can be separated only by their widths, so both must be padded.
  for (size_t at = 1; at < steps_.size(); ++at) {
    if (steps_[at - 1].width > 0 && (steps_[at].width > 0 || steps_[at].part == fraction))
      steps_[at - 1].is_padded = steps_[at].is_padded = true;
  }
}

std::optional<TimePattern::Step> TimePattern::step_for(char letter) {
  switch (letter) {
    case 'Y': return Step{year, letter, 0, 9999, 4, true};
    case 'G': return Step{iso_year, letter, 0, 9999, 4, true};
    case 'y': return Step{short_year, letter, 0, 99, 2, true};
    case 'C': return Step{century, letter, 0, 99, 2, true};
    case 'm': return Step{month, letter, 1, 12, 2};
    case 'b':
    case 'B':
    case 'h': return Step{month, letter};
    case 'd':
    case 'e': return Step{day, letter, 1, 31, 2};
    case 'j': return Step{day_of_year, letter, 1, 366, 3};
    case 'V': return Step{iso_week, letter, 1, 53, 2};
    case 'U': return Step{sunday_week, letter, 0, 53, 2};
    case 'W': return Step{monday_week, letter, 0, 53, 2};
    case 'u': return Step{weekday, letter, 1, 7, 1};
    case 'w': return Step{weekday, letter, 0, 6, 1};
    case 'a':
    case 'A': return Step{weekday, letter};
    case 'H':
    case 'k': return Step{hour, letter, 0, 23, 2};
    case 'I':
    case 'l': return Step{half_day_hour, letter, 1, 12, 2};
    case 'p':
    case 'P': return Step{afternoon, letter};
    case 'M': return Step{minute, letter, 0, 59, 2};
    case 'S': return Step{second, letter, 0, 60, 2};
    case 'f': return Step{fraction, letter};
    case 'z': return Step{offset, letter};
    case 'Z': return Step{zone_name, letter};
    case '%': return Step{literal, letter};
    default: return std::nullopt;
  }
}

void TimePattern::compile(std::string_view pattern) {
  for (size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] != '%') {
      steps_.push_back({literal, is_space(pattern[at]) ? ' ' : pattern[at]});
      continue;
    }
    // strptime's modifiers change nothing in the C locale.
    const size_t begin = std::exchange(at, pattern.find_first_not_of("-_0^#:EO", at + 1));
    const char letter = at < pattern.size() ? pattern[at] : '\0';
    if (const std::string_view others = expansion_of(letter); !others.empty()) {
      compile(others);
      continue;
    }
    if (letter == 's') refuse("has %s, which must stand alone");
    std::optional<Step> step = step_for(letter);
    if (!step) {
      refuse(fmt::format("has {}, which is not a directive that wm reads{}",
                         printable(first_bytes(pattern.substr(begin), at + 1 - begin)),
                         has_[second] ? "; a fraction of a second is %S.%f" : ""));
    }
    if (step->part != literal && has_[step->part]) {
      refuse(fmt::format("reads what %{} stands for twice{}", letter,
                         step->part == month || step->part == minute
                             ? "; %m is the month, and %M the minute"
                             : ""));
    }
    if (step->part != literal) has_.set(step->part);
    // The fraction's step absorbs the preceding mark, since writers omit both at a whole second.
    const bool has_mark = step->part == fraction && !steps_.empty() &&
                          (steps_.back().letter == '.' || steps_.back().letter == ',');
    if (has_mark) {
      step->letter = steps_.back().letter;
      steps_.pop_back();
    }
    steps_.push_back(*step);
  }
}

// Treats a literal Z, UTC or +0000 after the time of day as the offset, since users copy such
// suffixes from their data into the pattern.
void TimePattern::find_spelt_offset() {
  const auto is_clock = [](const Step& step) { return step.part >= hour && step.part <= fraction; };
  std::string text;
  for (auto step = std::find_if(steps_.rbegin(), steps_.rend(), is_clock).base();
       step != steps_.begin() && step != steps_.end() && step->part == literal; ++step)
    text += step->letter;
  TimeCursor cursor(trim(text));
  const std::optional<Duration> spelt = cursor.utc_offset();
  // In "%H-00", the digits are the minutes.
  if (cursor.done() && (trim(text).size() != 3 || !is_digit(trim(text).back())))
    spelt_offset_ = spelt;
}

void TimePattern::check_parts() const {
  const auto count = [&](std::initializer_list<Part> parts) {
    return std::ranges::count_if(parts, [&](Part part) { return has_[part]; });
  };
  const auto weeks = count({iso_week, sunday_week, monday_week});
  const auto hours = count({hour, half_day_hour});
  if (has_.none()) refuse("is not a strptime pattern, such as \"%d/%m/%Y %H:%M:%S\"");
  if (count({year, short_year, iso_year}) > 1) refuse("reads the year twice");
  if (has_[century] && !has_[short_year]) refuse("has %C without %y");
  if (has_[iso_year] != has_[iso_week])
    refuse("has only one of %G and %V, the ISO year and week; the calendar's year is %Y");
  if (weeks + count({day_of_year}) + (has_[month] || has_[day] ? 1 : 0) > 1)
    refuse("gives the day in two ways; keep one of %m with %d, %j, or a week");
  if (has_[minute] && hours == 0 && (has_year() || has_[day]))
    refuse("has %M, the minute, but no hour; the month is %m");
  if (has_[day] && !has_[month] && has_year()) refuse("has a year and a day, but no month");
  if (has_[weekday] && weeks == 0 && count({day, day_of_year}) == 0)
    refuse("has a weekday, but no day or week for it");
  if (hours > 1) refuse("reads the hour twice");
  if (has_[hour] && has_[afternoon]) refuse("has %p beside %H; on a 12-hour clock the hour is %I");
  if (has_[half_day_hour] != has_[afternoon])
    refuse("has only one of %I and %p, the hour on a 12-hour clock and its AM or PM; %H has 24");
  if (has_[second] && !has_[minute] && hours > 0) refuse("has hours and seconds, but no %M");
  if (has_[fraction] && !has_[second]) refuse("has %f, a fraction of a second, but no %S");
}

void TimePattern::refuse(std::string_view problem) const {
  throw Error(ErrorKind::usage, fmt::format("--time-pattern {} {}", in_quotes(text_), problem));
}

bool TimePattern::take(const Step& step, TimeCursor& cursor, Values& values) {
  if (step.part == literal) {
    if (step.letter != ' ') return cursor.take(step.letter);
    while (!cursor.take_all(" \t\r\n").empty() || cursor.take("\u202F")) {
    }
    return true;
  }
  int64_t& value = values[step.part];
  if (step.width > 0) {
    const bool has_space = cursor.take(' ');  // As %e pads.
    value = cursor.number(step.is_padded && !has_space ? step.width : 1, step.width);
    // Otherwise "%d %m" would split 112 at an arbitrary point.
    const bool runs_on = !step.is_padded && cursor.at_digit();
    return value >= step.least && value <= step.most && !runs_on;
  }
  switch (step.part) {
    case month: return (value = cursor.month()) > 0;
    case weekday: return (value = cursor.weekday()) > 0;
    case afternoon: return (value = cursor.take("PM") ? 1 : 0) == 1 || cursor.take("AM");
    case offset: return (value = cursor.utc_offset().value_or(kNoTime)) != kNoTime;
    default:
      if (step.letter != 'f' && !cursor.take(step.letter)) return true;
      if (!cursor.at_digit()) return false;
      value = cursor.fraction();
      return true;
  }
}

std::optional<std::chrono::sys_days> TimePattern::date_of(const Values& values) const {
  namespace chrono = std::chrono;
  const auto value = [&](Part part, int otherwise) {
    return has_[part] ? static_cast<int>(values[part]) : otherwise;
  };
  const int hundreds = value(century, values[short_year] < 69 ? 20 : 19);
  const chrono::year named(has_[short_year] ? hundreds * 100 + value(short_year, 0)
                                            : value(year, value(iso_year, 1970)));
  const chrono::sys_days new_year = named / 1 / 1;
  const auto if_in_year = [&](chrono::sys_days date, chrono::sys_days judged) {
    return chrono::year_month_day(judged).year() == named ? std::optional(date) : std::nullopt;
  };

  const chrono::weekday first = has_[sunday_week] ? chrono::Sunday : chrono::Monday;
  const chrono::weekday wanted =
      has_[weekday] ? chrono::weekday(static_cast<unsigned>(values[weekday])) : first;
  if (has_[iso_week]) {  // A week belongs to the year of its Thursday.
    const chrono::sys_days thursday =
        chrono::sys_days(named / 1 / chrono::Thursday[1]) + chrono::weeks(values[iso_week] - 1);
    return if_in_year(thursday - chrono::days(3) + (wanted - first), thursday);
  }
  if (has_[sunday_week] || has_[monday_week]) {
    const int week = value(sunday_week, value(monday_week, 0));
    const chrono::sys_days date =
        chrono::sys_days(named / 1 / first[1]) + chrono::weeks(week - 1) + (wanted - first);
    return has_[weekday] ? if_in_year(date, date) : std::max(date, new_year);
  }
  const chrono::year_month_day written = named / value(month, 1) / value(day, 1);
  if (!written.ok()) return std::nullopt;
  const chrono::sys_days date = chrono::sys_days(written) + chrono::days(value(day_of_year, 1) - 1);
  if (has_[weekday] && has_year() && chrono::weekday(date) != wanted) return std::nullopt;
  return if_in_year(date, date);
}

std::optional<ClockReading> TimePattern::match(std::string_view text) const {
  TimeCursor cursor(text);
  Values values{};
  ClockReading clock;
  const auto matches = [&](const Step& step) {
    if (step.part != zone_name) return take(step, cursor, values);
    clock.offset = cursor.utc_offset();
    if (!clock.offset) clock.abbreviation = cursor.take_all(kCapitals);
    return clock.offset || !clock.abbreviation.empty();
  };
  if (is_epoch_ || !std::ranges::all_of(steps_, matches)) return std::nullopt;
  // pandas writes 20260131.0 if the column has a null.
  if (is_all_digits_ && cursor.take('.')) cursor.take_all("0");
  if (!cursor.done()) return std::nullopt;
  const auto date = date_of(values);
  if (!date) return std::nullopt;
  const int64_t hours = values[hour] + values[half_day_hour] % 12 + values[afternoon] * 12;
  clock.reading = midnight_of(*date) + hours * kHour + values[minute] * kMinute +
                  values[second] * kSecond + values[fraction];
  if (spelt_offset_ && !has_[zone_name]) clock.offset = spelt_offset_;
  if (has_[offset]) clock.offset = values[offset];
  return clock;
}

bool TimePattern::resembles(std::string_view text) const {
  if (is_epoch_) return false;
  if (is_all_digits_) {
    size_t digits = 0;
    for (const Step& step : steps_) digits += static_cast<size_t>(step.width);
    // A spreadsheet drops the leading zero of 01022026.
    const bool may_be_shorter = steps_[0].part != year;
    return text.size() == digits || (may_be_shorter && text.size() + 1 == digits);
  }
  // The built-in year-first forms have the month next, so they would misread year-day-month.
  return steps_.size() > 2 && steps_[0].part == year && steps_[2].part == day &&
         !std::ranges::all_of(text, is_digit);
}

}  // namespace wmark
