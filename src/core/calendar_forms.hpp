#pragma once

#include <string_view>

#include "core/time_cursor.hpp"

namespace wmark {

// True if `text` starts like 2026-01-31 or 2026/1/31.
[[nodiscard]] inline bool begins_with_date(std::string_view text) {
  return text.size() >= 8 && is_digit(text[3]) &&
         (text[4] == '-' || text[4] == '/' || text[4] == '.') && is_digit(text[5]) &&
         (text[6] == text[4] || text[7] == text[4]);
}

// Parses the unambiguous forms, which need no pattern: those that start with the year or spell out
// the month.
[[nodiscard]] Parsed<ClockReading> parse_calendar_form(std::string_view text);

}  // namespace wmark
