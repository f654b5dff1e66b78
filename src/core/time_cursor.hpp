#pragma once

#include <absl/strings/match.h>

#include <array>
#include <chrono>
#include <optional>
#include <span>
#include <string_view>

#include "core/text.hpp"
#include "core/time.hpp"

namespace wmark {

// A date and a time of day as they were written, before any time zone is applied.
struct ClockReading {
  Time reading = 0;                // As if the clock were in UTC.
  std::optional<Duration> offset;  // From UTC, if the text gives one.
  std::string_view abbreviation;   // Such as CET, if the text has one and no offset.
};

[[nodiscard]] inline Time midnight_of(std::chrono::sys_days day) {
  return day.time_since_epoch().count() * kDay;
}

// Consumes the parts of a written time, left to right. A part that is absent consumes nothing.
class TimeCursor {
 public:
  explicit TimeCursor(std::string_view text) : rest_(text) {}

  [[nodiscard]] bool done() const { return rest_.empty(); }
  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] char peek() const { return done() ? '\0' : rest_[0]; }
  [[nodiscard]] bool at_digit() const { return is_digit(peek()); }

  bool take(char c) {
    if (done() || rest_[0] != c) return false;
    rest_.remove_prefix(1);
    return true;
  }

  // Ignores case.
  bool take(std::string_view word) {
    if (!absl::StartsWithIgnoreCase({rest_.data(), rest_.size()}, {word.data(), word.size()}))
      return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  // Consumes and returns the longest prefix made of characters in `bytes`.
  std::string_view take_all(std::string_view bytes) {
    const std::string_view taken = rest_.substr(0, rest_.find_first_not_of(bytes));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  // Returns -1 if there are fewer than `least` digits. They are consumed even then.
  int number(int least, int most) {
    int value = 0;
    int count = 0;
    for (; count < most && at_digit(); ++count) value = value * 10 + take_digit();
    return count < least ? -1 : value;
  }

  // The digits after a second's decimal mark.
  Duration fraction() {
    Duration value = 0;
    for (Duration place = kSecond / 10; at_digit(); place /= 10) value += place * take_digit();
    return value;
  }

  // Consume an English name, in full or as three letters. Return its 1-based number, or -1.
  int month() {
    if (take("Sept")) {
      take("ember");
      return 9;
    }
    return name(std::array<std::string_view, 12>{"January", "February", "March", "April", "May",
                                                 "June", "July", "August", "September", "October",
                                                 "November", "December"});
  }
  int weekday() {
    return name(std::array<std::string_view, 7>{"Monday", "Tuesday", "Wednesday", "Thursday",
                                                "Friday", "Saturday", "Sunday"});
  }

  // Z, UTC, GMT, +01, +0100, +01:00, or GMT+0100.
  std::optional<Duration> utc_offset() {
    TimeCursor ahead = *this;
    const bool is_named = ahead.take("UTC") || ahead.take("GMT") || ahead.take("Z");
    const bool is_west = ahead.take('-');
    Duration offset = 0;
    if (is_west || ahead.take('+')) {
      const int hours = ahead.number(2, 2);
      const int minutes = ahead.take(':') || ahead.at_digit() ? ahead.number(2, 2) : 0;
      if (hours < 0 || hours > 23 || minutes < 0 || minutes > 59) return std::nullopt;
      offset = hours * kHour + minutes * kMinute;
    } else if (!is_named) {
      return std::nullopt;
    }
    *this = ahead;
    return is_west ? -offset : offset;
  }

 private:
  int take_digit() {
    const int digit = rest_[0] - '0';
    rest_.remove_prefix(1);
    return digit;
  }

  int name(std::span<const std::string_view> names) {
    for (size_t index = 0; index < names.size(); ++index) {
      if ((peek() | ' ') != (names[index][0] | ' ') || !take(names[index].substr(0, 3))) continue;
      take(names[index].substr(3));
      return static_cast<int>(index) + 1;
    }
    return -1;
  }

  std::string_view rest_;
};

}  // namespace wmark
