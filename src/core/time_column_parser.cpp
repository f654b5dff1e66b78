#include "core/time_column_parser.hpp"

#include <algorithm>

#include "core/calendar_forms.hpp"
#include "core/text.hpp"

namespace wmark {

TimeColumnParser::Number TimeColumnParser::number_like(std::string_view text) const {
  const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  if (digits <= 8 || digits > 19 || text[0] == '0') return {};
  // The unit changes at powers of ten, so the digit count fixes it. The time limit is not a power
  // of ten, so the largest number with this many digits is checked below.
  Int128 least = 1;
  for (size_t digit = 1; digit < digits; ++digit) least *= 10;
  const auto time_of = [&](Int128 number) {
    return parser_.from_epoch(Decimal::from_units(number * Decimal::kUnitsPerOne));
  };
  if (!time_of(least * 10 - 1)) return {};
  const auto unit = static_cast<Duration>(time_of(least).value / least);
  if (unit == 0) return {digits, digits - 3, 1};
  return digits <= 16 ? Number{digits, digits, unit, takes_points_} : Number{};
}

TimeColumnParser::Epoch TimeColumnParser::epoch_like(const Number& number, std::string_view text) {
  // Not for microseconds: eight digits span only 100 s, so the leading digits change too often.
  constexpr int64_t kTails = 100'000'000;
  int64_t value = 0;
  if (text.size() != number.whole_digits || number.unit == 1 || !read_digits(text, value))
    return {};
  const uint64_t mask = ~uint64_t{0} >> (16 - text.size()) * 8;
  return {text.size(), mask, load_word(text.data()) & mask, (value - value % kTails) * number.unit,
          number.unit};
}

TimeColumnParser::Calendar TimeColumnParser::calendar_like(const TimeParser& parser,
                                                           std::string_view text, Time time) {
  constexpr size_t kUpToSeconds = 19;
  if (text.size() < kUpToSeconds || !begins_with_date(text)) return {};
  Calendar like{text.size(), load_word(text.data()), load_word(text.data() + 3)};
  std::string_view offset = text.substr(kUpToSeconds);
  if (offset.starts_with('.')) {
    like.fraction_unit = kSecond;
    for (offset.remove_prefix(1); !offset.empty() && is_digit(offset[0]); offset.remove_prefix(1)) {
      ++like.fraction_digits;
      like.fraction_unit /= 10;
    }
  }
  // The fast path needs a fixed UTC offset and a 24-hour clock: no local time, and no AM or PM.
  const bool has_fixed_offset =
      trim(offset).empty() ? parser.is_in_utc() : TimeCursor(trim(offset)).utc_offset().has_value();
  if (!has_fixed_offset || offset.size() > 8 || like.fraction_digits > 6 ||
      offset.starts_with(',')) {
    return {};
  }
  like.offset_mask = offset.empty() ? 0 : ~uint64_t{0} << (8 - offset.size()) * 8;
  like.offset = load_word(text.data() + text.size() - 8) & like.offset_mask;
  Duration time_of_day = 0;
  if (!read_calendar(like, text, time_of_day)) return {};
  like.midnight = time - time_of_day;
  return like;
}

// Learns a frame by parsing two probe times, at the start and the end of the day. If the results
// are as far apart as the digits say, the digits are a 24-hour clock that did not change that day.
void TimeColumnParser::learn_frame(std::string_view text, DecimalMark mark) {
  if (frame_.text.empty() || !frame_.fits(text)) {
    // One late event from another day must not evict the current frame.
    if (frame_.midnight != kNoTime && ++frame_.misses < 8) return;
    frame_ = {};
    Duration unused = 0;
    // Search backwards, since in an access log's "2026:10:00:00", "26:10:00" looks like a clock
    // too.
    for (size_t at = text.size(); at >= 8; --at) {
      if (!read_clock(&text[at - 8], unused)) continue;
      const bool has_mark = at < text.size() && (text[at] == '.' || text[at] == ',');
      const size_t digits =
          has_mark ? TimeCursor(text.substr(at + 1)).take_all("0123456789").size() : 0;
      if (digits <= 6) frame_ = {std::string(text), at - 8, digits};
      break;
    }
    return;
  }
  // A frame is probed once, the second time that it is seen.
  if (std::exchange(frame_.is_tested, true)) return;
  const auto time_at = [&](const char* clock, char tenths) {
    std::string probe = frame_.text;
    probe.replace(frame_.clock_at, 8, clock);
    if (frame_.fraction_digits > 0)
      probe.replace(frame_.clock_at + 9, frame_.fraction_digits,
                    tenths + std::string(frame_.fraction_digits - 1, '0'));
    return parser_.parse_if_certain(probe, mark);
  };
  const std::optional<Time> start = time_at("00:00:00", '0');
  const std::optional<Time> end = time_at("23:58:57", '5');
  const Duration apart =
      kDay - kMinute - 3 * kSecond + (frame_.fraction_digits > 0 ? kSecond / 2 : 0);
  if (start && end && *end - *start == apart) frame_.midnight = *start;
}

}  // namespace wmark
