#pragma once

#include <compare>
#include <cstdint>
#include <string>

#include "core/digits.hpp"
#include "core/error.hpp"

namespace wmark {

__extension__ using Int128 = __int128;
__extension__ using UInt128 = unsigned __int128;

class SumOverflow : public Error {
 public:
  SumOverflow()
      : Error(ErrorKind::bad_data, "a sum overflows: exact sums reach about 1.7e26 either way") {}
};

// An exact fixed-point number with twelve fractional digits and a magnitude up to about 1.7e26, or
// null. Arithmetic requires non-null operands. On overflow it throws and changes nothing.
class Decimal {
 public:
  static constexpr int kFractionDigits = 12;
  static constexpr int64_t kUnitsPerOne = 1'000'000'000'000;
  static constexpr Int128 kMaxUnits = static_cast<Int128>(~UInt128{0} >> 1);
  static constexpr size_t kMaxChars = 41;

  constexpr Decimal() = default;
  static constexpr Decimal from_units(Int128 units) { return Decimal(units); }
  static constexpr Decimal whole(int64_t value) { return Decimal(Int128{value} * kUnitsPerOne); }
  static constexpr Decimal null() { return Decimal(-kMaxUnits - 1); }

  [[nodiscard]] constexpr Int128 units() const { return units_; }
  [[nodiscard]] constexpr bool is_null() const { return *this == null(); }
  [[nodiscard]] constexpr Decimal or_zero() const { return is_null() ? Decimal() : *this; }
  [[nodiscard]] constexpr Decimal abs() const { return Decimal(units_ < 0 ? -units_ : units_); }
  [[nodiscard]] int64_t whole_part() const {
    // Most values fit 64 bits, where division is far cheaper.
    const auto small = static_cast<int64_t>(units_);
    return small == units_ ? small / kUnitsPerOne : static_cast<int64_t>(units_ / kUnitsPerOne);
  }
  // Inexact: for shares and charts, never for sums.
  [[nodiscard]] double approximate() const { return static_cast<double>(units_) / kUnitsPerOne; }

  [[gnu::always_inline]] Decimal& operator+=(Decimal other) {
    Decimal sum;
    if (__builtin_add_overflow(units_, other.units_, &sum.units_) || sum.is_null())
      throw_overflow();
    return *this = sum;
  }
  Decimal& operator-=(Decimal other) { return *this += -other; }
  constexpr Decimal operator-() const { return Decimal(-units_); }
  friend Decimal operator+(Decimal left, Decimal right) { return left += right; }
  friend Decimal operator-(Decimal left, Decimal right) { return left -= right; }
  friend constexpr auto operator<=>(Decimal, Decimal) = default;

  // Rounds half to even. The divisor is above zero.
  [[nodiscard]] Decimal divided_by(int64_t divisor) const;

  // Writes at most kMaxChars, with no trailing zeros, and returns the end.
  [[gnu::always_inline]] char* write(char* out) const {
    // Counts, and most sums, are whole and small.
    const auto low = static_cast<uint64_t>(units_);
    const uint64_t whole = low / kUnitsPerOne;
    return low == units_ && whole * kUnitsPerOne == low
               ? write_eight_digits(out, static_cast<uint32_t>(whole))
               : write_any(out);
  }
  [[nodiscard]] std::string to_string() const;

 private:
  explicit constexpr Decimal(Int128 units) : units_(units) {}
  [[noreturn]] static void throw_overflow();
  char* write_any(char* out) const;

  Int128 units_ = 0;
};

}  // namespace wmark
