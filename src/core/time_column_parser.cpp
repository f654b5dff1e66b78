#include "core/time_column_parser.hpp"

#include <algorithm>

#include "core/calendar_forms.hpp"
#include "core/text.hpp"

namespace wmark {

TimeColumnParser::Number TimeColumnParser::number_like(std::string_view text) const {
  const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  if (digits <= 8 || digits > 19 || text[0] == '0') return {};
  // The magnitudes at which the unit changes are powers of ten; the last valid time is not.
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
  // The last eight digits of microseconds span too little for the others to stay the same.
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
  // Local clocks may be changed within the day, and AM and PM count hours their own way.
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

}  // namespace wmark
