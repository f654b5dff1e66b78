#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "core/time.hpp"

namespace wmark {

// A way of writing times as numbers that would pass for epoch times, decades away.
struct FalseEpoch {
  const char* looks_like;
  const char* remedy;

  // A sentence about a field's value, with both ways on.
  [[nodiscard]] std::string describe(std::string_view field, Decimal number) const;
};

// None of the forms lands in the years 1992 to 2031, where nearly all true epoch times are.
[[nodiscard]] constexpr bool may_be_false_epoch(Time time) {
  return time < 22 * kDay * 365 || time > 62 * kDay * 365;
}

// Whether it is how databases mark "no date" among real ones: 0, 19000101, 99991231.
[[nodiscard]] bool is_placeholder_date(Decimal number);

// One of a source's times, read as a number; nothing if it has no value.
using NumberAt = std::function<std::optional<Parsed<Decimal>>(size_t)>;

// The form that all the leading ones of `count` times fit, placeholders aside, if any.
// Spreadsheets' days are looked for only with `is_csv`.
[[nodiscard]] const FalseEpoch* find_false_epoch(size_t count, const NumberAt& number_at,
                                                 bool is_csv);

}  // namespace wmark
