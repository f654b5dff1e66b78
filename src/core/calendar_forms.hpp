#pragma once

#include <string_view>

#include "core/time_cursor.hpp"

namespace wmark {

// Whether it begins as 2026-01-31 or 2026/1/31 does.
[[nodiscard]] inline bool begins_with_date(std::string_view text) {
  return text.size() >= 8 && is_digit(text[3]) &&
         (text[4] == '-' || text[4] == '/' || text[4] == '.') && is_digit(text[5]) &&
         (text[6] == text[4] || text[7] == text[4]);
}

// Reads the dates and times that need no pattern, since they can mean only one thing: those that
// begin with their year, and those that name their month.
[[nodiscard]] Parsed<ClockReading> parse_calendar_form(std::string_view text);

}  // namespace wmark
