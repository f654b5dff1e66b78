#pragma once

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

// Reads text that is 1 to 18 digits and nothing else. Every time and amount passes through here,
// so it takes eight digits at a step, which std::from_chars does not.
[[nodiscard]] inline bool read_digits(std::string_view text, int64_t& value) {
  if (text.empty() || text.size() > 18) return false;
  uint64_t sum = 0;
  for (; text.size() >= 8; text.remove_prefix(8)) {
    uint64_t word = load_word(text.data()) ^ 0x3030303030303030;
    if ((((word + 0x7676767676767676) | word) & 0x8080808080808080) != 0) return false;
    word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FF;
    word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFF;
    sum = sum * 100'000'000 + static_cast<uint32_t>(word * 10'000 + (word >> 32));
  }
  for (const char c : text) {
    const auto digit = static_cast<uint8_t>(c - '0');
    if (digit > 9) return false;
    sum = sum * 10 + digit;
  }
  value = static_cast<int64_t>(sum);
  return true;
}

}  // namespace wmark
