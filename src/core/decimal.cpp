#include "core/decimal.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <array>

#include "core/digits.hpp"

namespace wmark {

void Decimal::throw_overflow() { throw SumOverflow(); }

Decimal Decimal::divided_by(int64_t divisor) const {
  Int128 quotient = abs().units_ / divisor;
  const Int128 twice_remainder = abs().units_ % divisor * 2;
  if (twice_remainder > divisor || (twice_remainder == divisor && quotient % 2 == 1)) ++quotient;
  return Decimal(units_ < 0 ? -quotient : quotient);
}

char* Decimal::write_any(char* out) const {
  if (is_null()) return std::copy_n("null", 4, out);
  if (units_ < 0) *out++ = '-';
  const auto magnitude = static_cast<UInt128>(abs().units_);
  uint64_t fraction = 0;
  // 10^12 is 2^12 * 5^12. So values up to 7e10, epoch seconds among them, divide in 64 bits.
  if (const auto small = static_cast<uint64_t>(magnitude >> 12); small == magnitude >> 12) {
    const uint64_t whole = small / (kUnitsPerOne >> 12);
    out = write_digits(out, whole);
    fraction = static_cast<uint64_t>(magnitude) - whole * kUnitsPerOne;
  } else {
    out = fmt::format_to(out, FMT_COMPILE("{}"), magnitude / kUnitsPerOne);
    fraction = static_cast<uint64_t>(magnitude % kUnitsPerOne);
  }
  if (fraction == 0) return out;
  // Adding kUnitsPerOne keeps the fraction's leading zeros. The point overwrites the extra 1.
  char* end = write_digits(out, fraction + kUnitsPerOne);
  *out = '.';
  while (end[-1] == '0') --end;
  return end;
}

std::string Decimal::to_string() const {
  std::array<char, kMaxChars> text{};
  return {text.data(), write(text.data())};
}

}  // namespace wmark
