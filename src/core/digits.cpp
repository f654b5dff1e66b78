#include "core/digits.hpp"

namespace wmark {

constexpr std::array<uint32_t, 10'000> kFourDigits = [] {
  std::array<uint32_t, 10'000> digits{};
  for (uint32_t value = 0; value < digits.size(); ++value) {
    digits[value] = digits[value / 10] >> 8 | value % 10 << 24;
  }
  return digits;
}();

}  // namespace wmark
