#pragma once

#include <string_view>

#include "core/decimal.hpp"
#include "core/error.hpp"

namespace wmark {

// What is known of the character that starts a number's fraction. It matters only for numbers
// such as 1,234 and 1.234, where it could also separate thousands.
enum class DecimalMark {
  likely_point,  // 1.234 has a fraction; 1,234 is ambiguous; 1,5 is refused.
  unknown,       // Both are ambiguous.
  point,
  comma,
};

// Reads a number as programs write it: a sign, digits, a point and an exponent. Digits past the
// twelfth of the fraction round half to even.
[[nodiscard]] Parsed<Decimal> parse_decimal(std::string_view text);

// Also reads numbers as people write them: 1,234.50, 1.234,50, 1 234,5.
[[nodiscard]] Parsed<Decimal> parse_decimal(std::string_view text, DecimalMark mark);

// Reads an amount, which may also have a currency sign before or after it: $1.50, -€3, 1,5 €.
struct Amount {
  Decimal number;
  std::string_view currency;  // Part of the text; empty if it has none.
};
[[nodiscard]] Parsed<Amount> parse_amount(std::string_view text, DecimalMark mark);

// True for text like 1.234, where some locales read the point as a thousands separator.
[[nodiscard]] inline bool could_be_thousands(std::string_view text) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  return text.size() > 4 && text.size() < 8 && text[text.size() - 4] == '.' && text[0] != '0';
}

// The decimal mark that `text` must be using, or `unknown` if the text does not settle it.
[[nodiscard]] DecimalMark mark_proved_by(std::string_view text);

}  // namespace wmark
