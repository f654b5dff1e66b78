#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "core/time.hpp"

namespace wmark {

// A numeric time format, such as 20260131, that would be misread as an epoch time decades away.
struct FalseEpoch {
  const char* looks_like;
  const char* remedy;

  // A message about the field's value that offers both fixes: `remedy`, or an explicit epoch unit.
  [[nodiscard]] std::string describe(std::string_view field, Decimal number) const;
};

// A cheap pre-check. Read as an epoch, no FalseEpoch format falls in the years 1992 to 2031, where
// nearly all real epoch times are.
[[nodiscard]] constexpr bool may_be_false_epoch(Time time) {
  return time < 22 * kDay * 365 || time > 62 * kDay * 365;
}

// True for the values that databases use for "no date", such as 0, 19000101 and 99991231.
[[nodiscard]] bool is_placeholder_date(Decimal number);

// Returns a source's time at an index, parsed as a number, or nullopt if the value is missing.
using NumberAt = std::function<std::optional<Parsed<Decimal>>(size_t)>;

// The format that fits all of the first few of `count` times, ignoring placeholders, or null.
// Spreadsheet serial days are considered only if `is_csv`.
[[nodiscard]] const FalseEpoch* find_false_epoch(size_t count, const NumberAt& number_at,
                                                 bool is_csv);

}  // namespace wmark
