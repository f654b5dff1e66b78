#pragma once

#include <string_view>

#include "core/digits.hpp"
#include "core/time_parser.hpp"

namespace wmark {

// Neighbouring times in a stream differ only in their last digits. This remembers what the rest of
// one meant to a TimeParser, and reads only those digits of the next.
class TimeColumnParser {
 public:
  explicit TimeColumnParser(const TimeParser& parser) : parser_(parser) {}

  // Returns false if the text is not like the last that `parse` read. Eight bytes from its start
  // can be read.
  [[gnu::always_inline]] bool parse_like_last(std::string_view text, Time& time) const {
    if (text.size() == epoch_.size) [[likely]] {
      int64_t digits = 0;
      const bool is_like = (load_word(text.data()) & epoch_.head_mask) == epoch_.head &&
                           read_word(load_word(text.data() + text.size() - 8), 8, digits);
      time = epoch_.base + digits * epoch_.unit;
      return is_like;
    }
    return text.size() == calendar_.size && read_calendar(calendar_, text, time);
  }

  [[gnu::always_inline]] Parsed<Time> parse(std::string_view text, DecimalMark mark) {
    const Parsed<Time> time = parser_.parse(text, mark);
    if (time && !parser_.has_pattern()) {
      epoch_ = epoch_like(parser_, text, time.value);
      calendar_ = calendar_like(parser_, text, time.value);
    }
    return time;
  }

 private:
  static constexpr size_t kNoSize = std::string_view::npos;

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

  static Epoch epoch_like(const TimeParser& parser, std::string_view text, Time time);
  static Calendar calendar_like(const TimeParser& parser, std::string_view text, Time time);

  [[gnu::always_inline]] static bool read_calendar(const Calendar& like, std::string_view text,
                                                   Time& time) {
    constexpr uint64_t kColons = 0x0000FF0000FF0000;
    const char* const bytes = text.data();
    const uint64_t clock = load_word(bytes + 11) ^ 0x30303A30303A3030;
    // In the lowest byte of each pair of digits, its value.
    const uint64_t pairs = clock * 10 + (clock >> 8);
    const auto hour = static_cast<int64_t>(pairs & 0xFF);
    const auto minute = static_cast<int64_t>(pairs >> 24 & 0xFF);
    const auto second = static_cast<int64_t>(pairs >> 48 & 0xFF);
    int64_t fraction = 0;
    const bool is_like =
        load_word(bytes) == like.date_head && load_word(bytes + 3) == like.date_tail &&
        (load_word(bytes + text.size() - 8) & like.offset_mask) == like.offset &&
        (clock & kColons) == 0 &&
        (((clock + 0x7676767676767676) | clock) & 0x8080808080808080) == 0 && hour < 24 &&
        minute < 60 && second < 60 &&
        (like.fraction_digits == 0 ||
         (bytes[19] == '.' &&
          read_word(load_word(bytes + 12 + like.fraction_digits) >> (8 - like.fraction_digits) * 8,
                    like.fraction_digits, fraction)));
    time = like.midnight + hour * kHour + minute * kMinute + second * kSecond +
           fraction * like.fraction_unit;
    return is_like;
  }

  const TimeParser& parser_;
  Epoch epoch_;
  Calendar calendar_;
};

}  // namespace wmark
