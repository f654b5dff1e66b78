#pragma once

#include <array>
#include <span>
#include <string_view>

#include "core/text.hpp"
#include "input/formats/format.hpp"

namespace wmark {

// Neighbouring amounts have the same currency sign and decimal mark. Once one has been parsed in
// full, this reads only the digits of the following amounts that have the same prefix, suffix and
// mark.
class AmountColumnParser {
 public:
  explicit AmountColumnParser(DecimalMark mark) : mark_(mark) {}

  // Takes the form of a valid amount as the one to expect. Its text must outlive the parser.
  void learn(const Lexeme& lexeme) {
    std::string_view text = lexeme.text();
    if (text.starts_with('-')) text.remove_prefix(1);
    const size_t first = text.find_first_of("0123456789");
    prefix_ = text.substr(0, first);
    suffix_ = text.substr(text.find_last_of("0123456789") + 1);
    // A sign or a mark among them would change what the digits mean.
    const auto is_inert = [](std::string_view affix) {
      return affix.find_first_of("+-.,") == std::string_view::npos && !affix.contains("\u2212");
    };
    is_ready_ = is_inert(prefix_) && is_inert(suffix_);
    kind_ = lexeme.kind;
    const DecimalMark mark = kind_ == Lexeme::Kind::literal ? DecimalMark::point : mark_;
    point_ = mark == DecimalMark::comma ? ',' : '.';
    has_assumed_point_ |= mark == DecimalMark::likely_point && could_be_thousands(text);
    takes_three_decimals_ = mark == DecimalMark::point || mark == DecimalMark::comma ||
                            (prefix_.empty() && suffix_.empty() &&
                             mark == DecimalMark::likely_point && has_assumed_point_);
  }

  // Parses lexemes for as long as they have the form given to `learn`, and returns how many did.
  [[gnu::noinline]] size_t parse_like_last(std::span<const Lexeme> lexemes,
                                           Decimal* numbers) const {
    size_t count = 0;
    while (is_ready_ && count < lexemes.size() && read(lexemes[count], numbers[count])) ++count;
    return count;
  }

 private:
  [[gnu::always_inline]] bool read(const Lexeme& lexeme, Decimal& number) const {
    static constexpr std::array<int64_t, 9> kUnitsOfLastDigit{
        0,          100'000'000'000, 10'000'000'000, 1'000'000'000, 100'000'000,
        10'000'000, 1'000'000,       100'000,        10'000};
    std::string_view text = lexeme.text();
    if (lexeme.kind != kind_ || text.size() <= prefix_.size() + suffix_.size()) return false;
    const bool is_negative = text[0] == '-';
    text.remove_prefix(is_negative ? 1 : 0);
    // Affixes are a few bytes, for which a loop is quicker than memcmp.
    for (const char c : prefix_) {
      if (text[0] != c) return false;
      text.remove_prefix(1);
    }
    for (size_t left = suffix_.size(); left > 0; --left) {
      if (text.back() != suffix_[left - 1]) return false;
      text.remove_suffix(1);
    }
    int64_t whole = 0;
    int64_t fraction = 0;
    size_t at = 0;
    for (; at < text.size() && at < 18 && is_digit(text[at]); ++at)
      whole = whole * 10 + (text[at] - '0');
    if (at == 0) return false;
    size_t decimals = 0;
    if (at < text.size()) {
      decimals = text.size() - at - 1;
      if (text[at] != point_ || decimals - 1 >= 8 ||
          (decimals == 3 && !takes_three_decimals_ && text[0] != '0'))
        return false;
      for (++at; at < text.size(); ++at) {
        if (!is_digit(text[at])) return false;
        fraction = fraction * 10 + (text[at] - '0');
      }
    }
    const Int128 units =
        Decimal::whole(whole).units() + Int128{fraction} * kUnitsOfLastDigit[decimals];
    number = Decimal::from_units(is_negative ? -units : units);
    return true;
  }

  DecimalMark mark_;
  bool is_ready_ = false;
  Lexeme::Kind kind_ = Lexeme::Kind::absent;
  std::string_view prefix_;
  std::string_view suffix_;
  char point_ = '.';
  bool has_assumed_point_ = false;
  bool takes_three_decimals_ = false;  // Unless the mark is settled, 1.234 needs a closer look.
};

}  // namespace wmark
