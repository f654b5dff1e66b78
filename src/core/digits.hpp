#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace wmark {

static_assert(std::endian::native == std::endian::little);

[[nodiscard]] inline uint64_t load_word(const void* bytes) {
  uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

// Every time and amount is parsed by these functions, so unlike <charconv> they have no loop.

// Reads the first `count` bytes of a word, 1 to 8, as digits. Returns false if any is not one.
[[nodiscard, gnu::always_inline]] inline bool read_word(uint64_t word, size_t count,
                                                        int64_t& value) {
  word = (word ^ 0x3030303030303030) << (8 - count) * 8;
  const uint64_t faults = ((word + 0x7676767676767676) | word) & 0x8080808080808080;
  word = (word * 0xA01 >> 8) & 0x00FF00FF00FF00FF;
  word = (word * 0x640001 >> 16) & 0x0000FFFF0000FFFF;
  value = static_cast<int64_t>(word * 0x271000000001 >> 32);
  return faults == 0;
}

// Parses text of 1 to 16 digits and nothing else. Eight bytes from its start must be readable.
[[nodiscard, gnu::always_inline]] inline bool read_digits(std::string_view text, int64_t& value) {
  const size_t size = text.size();
  if (size - 1 < 8) [[likely]] {
    return read_word(load_word(text.data()), size, value);
  }
  int64_t high = 0;
  if (size - 1 >= 16 || !read_word(load_word(text.data()), size - 8, high) ||
      !read_word(load_word(text.data() + size - 8), 8, value)) {
    return false;
  }
  value += high * 100'000'000;
  return true;
}

// The digits of each number below 10^4, as bytes from 0 to 9 in the order of writing.
extern const std::array<uint32_t, 10'000> kFourDigits;

// The writers below return the end of the number. They may overwrite bytes past that end, up to
// eight bytes from `out`.

// The value is below 10^8.
[[gnu::always_inline]] inline char* write_eight_digits(char* out, uint32_t value,
                                                       bool pads = false) {
  const uint64_t first_shown = pads ? 1 : uint64_t{1} << 56;  // The last digit is always written.
  const uint64_t digits = kFourDigits[value / 10'000] | uint64_t{kFourDigits[value % 10'000]} << 32;
  const int zeros = std::countr_zero(digits | first_shown) / 8;
  const uint64_t text = (digits | 0x3030303030303030) >> zeros * 8;
  std::memcpy(out, &text, sizeof text);
  return out + 8 - zeros;
}

[[gnu::always_inline]] inline char* write_digits(char* out, uint64_t value) {
  constexpr uint64_t kEight = 100'000'000;
  if (value < kEight) return write_eight_digits(out, static_cast<uint32_t>(value));
  const uint64_t high = value / kEight;
  if (high >= kEight) out = write_eight_digits(out, static_cast<uint32_t>(high / kEight));
  out = write_eight_digits(out, static_cast<uint32_t>(high % kEight), high >= kEight);
  return write_eight_digits(out, static_cast<uint32_t>(value % kEight), true);
}

}  // namespace wmark
