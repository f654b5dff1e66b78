#include "core/decimal_parser.hpp"

#include <absl/strings/str_replace.h>

#include <algorithm>
#include <array>
#include <string>

#include "core/text.hpp"

namespace wmark {
namespace {

constexpr Parsed<Decimal> kNotANumber{.problem = "is not a number"};
constexpr Parsed<Decimal> kTooLarge{.problem = "is too large: numbers reach about 1.7e26"};

// Removes a leading sign, and returns whether it was a minus.
bool take_sign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative;
}

std::string_view take_digits(std::string_view& text) {
  size_t length = 0;
  while (length < text.size() && is_digit(text[length])) ++length;
  const std::string_view digits = text.substr(0, length);
  text.remove_prefix(length);
  return digits;
}

// `digits` has at most 18 digits.
int64_t value_of(std::string_view digits) {
  int64_t value = 0;
  for (const char digit : digits) value = value * 10 + (digit - '0');
  return value;
}

// The digits of `whole` and `fraction`, times ten to the `exponent`.
Parsed<Decimal> scale_digits(std::string_view whole, std::string_view fraction, int64_t exponent) {
  const int64_t count = std::ssize(whole) + std::ssize(fraction);
  const auto digit_at = [&](int64_t place) {
    if (place < 0 || place >= count) return 0;
    const auto at = static_cast<size_t>(place);
    return (at < whole.size() ? whole[at] : fraction[at - whole.size()]) - '0';
  };
  const int64_t kept = std::ssize(whole) + exponent + Decimal::kFractionDigits;
  Int128 units = 0;
  for (int64_t place = 0; place < kept && (place < count || units != 0); ++place) {
    if (units >= Decimal::kMaxUnits / 10) return kTooLarge;
    units = units * 10 + digit_at(place);
  }
  bool past_half = digit_at(kept) > 5;
  if (digit_at(kept) == 5) {
    past_half = units % 2 == 1;
    for (int64_t place = kept + 1; place < count; ++place) past_half |= digit_at(place) != 0;
  }
  return {Decimal::from_units(units + (past_half ? 1 : 0))};
}

Parsed<Decimal> parse_unsigned(std::string_view text) {
  static constexpr auto kUnitsOfLastDigit = [] {
    std::array<int64_t, Decimal::kFractionDigits + 1> units{Decimal::kUnitsPerOne};
    for (size_t digits = 1; digits < units.size(); ++digits) units[digits] = units[digits - 1] / 10;
    return units;
  }();
  const std::string_view whole = take_digits(text);
  std::string_view fraction;
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    fraction = take_digits(text);
  }
  if (whole.empty() && fraction.empty()) return kNotANumber;

  if (!text.empty()) {
    if (text[0] != 'e' && text[0] != 'E') return kNotANumber;
    text.remove_prefix(1);
    const int sign = take_sign(text) ? -1 : 1;
    const std::string_view exponent = take_digits(text);
    if (exponent.empty() || !text.empty()) return kNotANumber;
    // An 18-digit exponent already overflows or underflows any number, so the rest is ignored.
    const size_t zeros = std::min(exponent.find_first_not_of('0'), exponent.size());
    return scale_digits(whole, fraction, sign * value_of(exponent.substr(zeros, 18)));
  }
  if (whole.size() <= 18 && fraction.size() < kUnitsOfLastDigit.size()) {
    const int64_t fraction_units = value_of(fraction) * kUnitsOfLastDigit[fraction.size()];
    return {Decimal::from_units(Decimal::whole(value_of(whole)).units() + fraction_units)};
  }
  return scale_digits(whole, fraction, 0);
}

// Reads `text` on the assumption that `mark` starts the fraction, and that any other punctuation
// separates thousands.
Parsed<Decimal> parse_with_mark(std::string_view text, char mark) {
  std::string spaced;
  if (!is_ascii(text) || text.contains('\'')) {
    text = spaced = absl::StrReplaceAll(
        std::string(text),
        {{"\u00A0", " "}, {"\u202F", " "}, {"'", " "}, {"\u2019", " "}, {"\u2212", "-"}});
  }
  std::string_view rest = text;
  std::string plain = take_sign(rest) ? "-" : "";
  const std::string_view leading = take_digits(rest);
  plain += leading;
  const bool may_group = !leading.empty() && leading.size() <= 3 && leading[0] != '0';
  if (may_group && !rest.empty() && (rest[0] == ' ' || rest[0] == (mark == '.' ? ',' : '.'))) {
    for (const char separator = rest[0]; rest.starts_with(separator);) {
      rest.remove_prefix(1);
      const std::string_view group = take_digits(rest);
      if (group.size() != 3) return kNotANumber;
      plain += group;
    }
  }
  if (rest.starts_with(mark)) {
    plain += '.';
    rest.remove_prefix(1);
  } else if (!rest.empty() && rest[0] != 'e' && rest[0] != 'E') {
    return kNotANumber;
  }
  return parse_decimal(plain.append(rest));
}

// The length of the currency sign that the text begins with: one of Unicode's, or a dollar sign
// after its country, as in R$ and US$.
size_t currency_sign_at(std::string_view text) {
  const size_t letters = text.find_first_not_of(kCapitals);
  if (letters <= 3 && text[letters] == '$') return letters + 1;
  const auto is_in = [&](std::string_view first, std::string_view last) {
    const std::string_view start = text.substr(0, first.size());
    return start.size() == first.size() && start >= first && start <= last;
  };
  if (is_in("£", "£") || is_in("¥", "¥")) return 2;
  return is_in("\u20A0", "\u20BF") || is_in("฿", "฿") || is_in("￥", "￦") ? 3 : 0;
}

// Strips a leading or trailing currency sign and stores it in `sign`. A minus may come first.
std::string without_currency(std::string_view text, std::string_view& sign) {
  const size_t last = text.find_last_of("0123456789");
  const size_t first = text.find_first_of("0123456789.,");
  for (size_t at = 0; at < text.size() && last != std::string_view::npos; ++at) {
    const size_t length = at < first || at > last ? currency_sign_at(text.substr(at)) : 0;
    // After a number, M$ means millions.
    if (length == 0 || (at > last && text[at] >= 'A' && text[at] <= 'Z')) continue;
    sign = text.substr(at, length);
    const auto bare = [](std::string_view side) {
      for (const std::string_view space : {"\u00A0", "\u202F"}) {
        if (side.starts_with(space)) side.remove_prefix(space.size());
        if (side.ends_with(space)) side.remove_suffix(space.size());
      }
      return std::string(trim(side));
    };
    return bare(text.substr(0, at)) + bare(text.substr(at + length));
  }
  return std::string(text);
}

}  // namespace

Parsed<Decimal> parse_decimal(std::string_view text) {
  const bool negative = take_sign(text);
  Parsed<Decimal> number = parse_unsigned(text);
  if (negative) number.value = -number.value;
  return number;
}

Parsed<Decimal> parse_decimal(std::string_view text, DecimalMark mark) {
  const bool point_is_safe = mark == DecimalMark::likely_point || mark == DecimalMark::point;
  if (point_is_safe || !text.contains('.')) {
    if (const auto plain = parse_decimal(text)) return plain;
  }
  text = trim(text);
  if (mark == DecimalMark::comma) {
    const auto number = parse_with_mark(text, ',');
    if (number || !parse_with_mark(text, '.')) return number;
    return {.problem = "has a decimal point, but this input has decimal commas"};
  }
  const auto with_point = parse_with_mark(text, '.');
  const auto with_comma = parse_with_mark(text, ',');
  if (!with_comma) return with_point;
  if (!with_point && mark == DecimalMark::point) {
    return {.problem = "has a decimal comma, but this input has decimal points"};
  }
  if (!with_point && point_is_safe) {
    // Accepting the comma would hide that a 1.234 in another record had been misread.
    return {.problem = "has a decimal comma; give --decimal-mark comma"};
  }
  if (!with_point || with_point.value == with_comma.value) return with_comma;
  if (mark == DecimalMark::point || (point_is_safe && !text.contains(','))) {
    return with_point;
  }
  return {.problem = "could have a fraction or a thousands separator; give --decimal-mark"};
}

Parsed<Amount> parse_amount(std::string_view text, DecimalMark mark) {
  Amount amount;
  const bool may_have_sign =
      !text.empty() && !(is_digit(text.back()) && is_digit(text[text[0] == '-' ? 1 : 0]));
  const std::string bare = may_have_sign ? without_currency(text, amount.currency) : "";
  // Money seldom has three decimals, so €1.234 may well mean 1234.
  const bool is_doubtful = mark == DecimalMark::likely_point && could_be_thousands(bare);
  const Parsed<Decimal> number =
      amount.currency.empty() ? parse_decimal(text, mark)
                              : parse_decimal(bare, is_doubtful ? DecimalMark::unknown : mark);
  amount.number = number.value;
  return {amount, number.problem};
}

DecimalMark mark_proved_by(std::string_view text) {
  if (text.find_first_of(".,") == std::string_view::npos) return DecimalMark::unknown;
  std::string_view currency;
  const std::string bare = without_currency(text, currency);
  const bool point = static_cast<bool>(parse_with_mark(bare, '.'));
  const bool comma = static_cast<bool>(parse_with_mark(bare, ','));
  if (point == comma) return DecimalMark::unknown;
  return point ? DecimalMark::point : DecimalMark::comma;
}

}  // namespace wmark
