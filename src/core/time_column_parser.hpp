#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>

#include "core/digits.hpp"
#include "core/time_parser.hpp"

namespace wmark {

// Parses a column of times. Consecutive times usually differ only in their last digits, so this
// caches the TimeParser's result for the common part and parses only the digits that change.
class TimeColumnParser {
 public:
  TimeColumnParser(const TimeParser& parser, DecimalMark mark)
      : parser_(parser), takes_points_(mark != DecimalMark::comma) {}

  // Parses lexemes while they have the format of the last `parse` call, and returns how many did.
  // Eight bytes from the start of each lexeme must be readable.
  template <typename Lexeme>
  [[gnu::noinline]] size_t parse_like_last(std::span<const Lexeme> lexemes, Time* times) const {
    size_t count = 0;
    if (const Epoch like = epoch_; like.size != kNoSize) {
      for (int64_t digits = 0; count < lexemes.size(); ++count) {
        const std::string_view text = lexemes[count].text();
        if (text.size() != like.size || (load_word(text.data()) & like.head_mask) != like.head ||
            !read_word(load_word(text.data() + text.size() - 8), 8, digits))
          break;
        times[count] = like.base + digits * like.unit;
      }
      return count;
    }
    if (const Number like = number_; like.whole_digits != kNoSize) {
      while (count < lexemes.size() && read_number(like, lexemes[count].text(), times[count]))
        ++count;
      return count;
    }
    if (calendar_.size == kNoSize) {
      while (count < lexemes.size() && read_frame(lexemes[count].text(), times[count])) ++count;
      return count;
    }
    for (const Calendar like = calendar_; count < lexemes.size(); ++count) {
      const std::string_view text = lexemes[count].text();
      if (text.size() != like.size || !read_calendar(like, text, times[count])) break;
    }
    return count;
  }

  Parsed<Time> parse(std::string_view text, DecimalMark mark) {
    const Parsed<Time> time = parser_.parse(text, mark);
    if (time && !parser_.has_pattern()) {
      number_ = parser_.reads_epochs() ? number_like(text) : Number{};
      epoch_ = epoch_like(number_, text);
      calendar_ = calendar_like(parser_, text, time.value);
    }
    if (time && calendar_.size == kNoSize && number_.whole_digits == kNoSize)
      learn_frame(text, mark);
    return time;
  }

 private:
  static constexpr size_t kNoSize = std::string_view::npos;

  // A number with a fixed count of whole digits, which determines its time unit.
  struct Number {
    size_t whole_digits = kNoSize;
    size_t kept_digits = 0;  // Any further whole digits are nanoseconds.
    Duration unit = 0;       // The value of the last kept digit.
    bool takes_point = false;
  };

  // A whole number, of which all but the last eight digits are fixed.
  struct Epoch {
    size_t size = kNoSize;
    uint64_t head_mask = 0;
    uint64_t head = 0;
    Time base = 0;
    Duration unit = 0;
  };

  // "2026-01-31T" + "12:34:56" + ".789" + "+01:00", of which the date and the offset are fixed.
  struct Calendar {
    size_t size = kNoSize;
    uint64_t date_head = 0;
    uint64_t date_tail = 0;
    uint64_t offset_mask = 0;  // Over the last eight bytes.
    uint64_t offset = 0;
    size_t fraction_digits = 0;
    Duration fraction_unit = 0;
    Time midnight = 0;
  };

  // Any other form with "12:34:56" in it, and perhaps a fraction. The text around that is fixed.
  struct Frame {
    std::string text;
    size_t clock_at = 0;
    size_t fraction_digits = 0;
    bool is_tested = false;
    int misses = 0;
    Time midnight = kNoTime;  // Set only if the digits alone give the time of day.

    [[nodiscard]] size_t clock_end() const {
      return clock_at + 8 + (fraction_digits > 0 ? fraction_digits + 1 : 0);
    }
    [[nodiscard]] bool fits(std::string_view other) const {
      const std::string_view own = text;
      return other.size() == own.size() && other.starts_with(own.substr(0, clock_at)) &&
             other.ends_with(own.substr(clock_end())) &&
             (fraction_digits == 0 || other[clock_at + 8] == own[clock_at + 8]);
    }
  };

  void learn_frame(std::string_view text, DecimalMark mark);
  [[nodiscard]] Number number_like(std::string_view text) const;
  static Epoch epoch_like(const Number& number, std::string_view text);
  static Calendar calendar_like(const TimeParser& parser, std::string_view text, Time time);

  [[gnu::always_inline]] static bool read_number(const Number& like, std::string_view text,
                                                 Time& time) {
    // Indexed by a fraction's digit count: the value of its last digit, in units of 1e-8.
    static constexpr std::array<int64_t, 9> kWorth{0,    10'000'000, 1'000'000, 100'000, 10'000,
                                                   1000, 100,        10,        1};
    int64_t kept = 0;
    if (text.size() < like.whole_digits || text[0] == '0' ||
        !read_digits({text.data(), like.kept_digits}, kept))
      return false;
    size_t rest = text.size() - like.kept_digits;
    const bool has_point = text.size() > like.whole_digits;
    if (has_point && (!like.takes_point || text[like.whole_digits] != '.' || --rest - 1 >= 8))
      return false;
    int64_t fraction = 0;
    if (rest > 0 && !read_word(load_word(text.end() - 8) >> (8 - rest) * 8, rest, fraction))
      return false;
    time = kept * like.unit + fraction * kWorth[rest] * like.unit / 100'000'000;
    return true;
  }

  [[gnu::always_inline]] static bool read_clock(const char* bytes, Duration& time_of_day) {
    constexpr uint64_t kColons = 0x0000FF0000FF0000;
    const uint64_t clock = load_word(bytes) ^ 0x30303A30303A3030;
    // Puts the value of each two-digit pair in the pair's low byte.
    const uint64_t pairs = clock * 10 + (clock >> 8);
    const auto hour = static_cast<int64_t>(pairs & 0xFF);
    const auto minute = static_cast<int64_t>(pairs >> 24 & 0xFF);
    const auto second = static_cast<int64_t>(pairs >> 48 & 0xFF);
    time_of_day = hour * kHour + minute * kMinute + second * kSecond;
    return (clock & kColons) == 0 &&
           (((clock + 0x7676767676767676) | clock) & 0x8080808080808080) == 0 && hour < 24 &&
           minute < 60 && second < 60;
  }

  // Parses the `digits` digits, at most eight, that end at `end`.
  [[gnu::always_inline]] static bool read_fraction(const char* end, size_t digits, int64_t& value) {
    return read_word(load_word(end - 8) >> (8 - digits) * 8, digits, value);
  }

  [[gnu::always_inline]] static bool read_calendar(const Calendar& like, std::string_view text,
                                                   Time& time) {
    const char* const bytes = text.data();
    Duration time_of_day = 0;
    int64_t fraction = 0;
    const bool is_like =
        read_clock(bytes + 11, time_of_day) && load_word(bytes) == like.date_head &&
        load_word(bytes + 3) == like.date_tail &&
        (load_word(bytes + text.size() - 8) & like.offset_mask) == like.offset &&
        (like.fraction_digits == 0 ||
         (bytes[19] == '.' &&
          read_fraction(bytes + 20 + like.fraction_digits, like.fraction_digits, fraction)));
    time = like.midnight + time_of_day + fraction * like.fraction_unit;
    return is_like;
  }

  [[gnu::always_inline]] bool read_frame(std::string_view text, Time& time) const {
    static constexpr std::array<Duration, 7> kUnit{0, 100'000, 10'000, 1000, 100, 10, 1};
    Duration time_of_day = 0;
    int64_t fraction = 0;
    const size_t digits = frame_.fraction_digits;
    if (frame_.midnight == kNoTime || !frame_.fits(text) ||
        !read_clock(&text[frame_.clock_at], time_of_day) ||
        (digits > 0 && !read_fraction(text.data() + frame_.clock_end(), digits, fraction)))
      return false;
    time = frame_.midnight + time_of_day + fraction * kUnit[digits];
    return true;
  }

  const TimeParser& parser_;
  bool takes_points_;
  Number number_;
  Epoch epoch_;
  Calendar calendar_;
  Frame frame_;
};

}  // namespace wmark
