#include "core/time_column_parser.hpp"

#include "core/text.hpp"

namespace wmark {

TimeColumnParser::Epoch TimeColumnParser::epoch_like(const TimeParser& parser,
                                                     std::string_view text, Time time) {
  constexpr int64_t kTails = 100'000'000;
  int64_t number = 0;
  if (text.size() <= 8 || !read_digits(text, number) || number == 0 || time % number != 0)
    return {};
  // The magnitudes at which the unit changes are multiples of kTails; the last valid time is not.
  const int64_t head = number - number % kTails;
  const Duration unit = time / number;
  if (unit == 0 || !parser.from_epoch(Decimal::whole(head + kTails - 1))) return {};
  const uint64_t mask = ~uint64_t{0} >> (16 - text.size()) * 8;
  return {text.size(), mask, load_word(text.data()) & mask, head * unit, unit};
}

TimeColumnParser::Calendar TimeColumnParser::calendar_like(const TimeParser& parser,
                                                           std::string_view text, Time time) {
  constexpr size_t kUpToSeconds = 19;
  if (text.size() < kUpToSeconds) return {};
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
      trim(offset).empty() ? parser.is_in_utc() : offset.find('M') == std::string_view::npos;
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
