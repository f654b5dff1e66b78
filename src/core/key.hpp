#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/arena.hpp"
#include "core/decimal.hpp"
#include "core/digits.hpp"

namespace wmark {

// The values of zero or more text fields, such as a group, as bytes that sort as the values do:
// they are joined by a zero byte, and a null is 0xFF, which UTF-8 never holds.
//
// Up to 15 bytes are stored inline, so hashing and comparing take a few instructions. A longer key
// points to text that it does not own; `kept_in` copies that text to an arena.
class Key {
 public:
  static constexpr char kSeparator = '\0';
  static constexpr std::string_view kNull = "\xFF";

  Key() = default;

  [[gnu::always_inline]] explicit Key(std::string_view text) {
    const char* bytes = text.data();
    const size_t size = text.size();
    if (size > kInlineBytes) {
      point_to(text);
      return;
    }
    // Overlapping loads copy any length without a loop.
    if (size >= 8) {
      words_ = {load_word(bytes), load_word(bytes + size - 8) >> 8 >> (kInlineBytes - size) * 8};
    } else if (size >= 4) {
      words_[0] = load_half(bytes) | load_half(bytes + size - 4) << (size - 4) * 8;
    } else if (size > 0) {
      for (const size_t at : {size_t{0}, size / 2, size - 1}) {
        words_[0] |= uint64_t{static_cast<uint8_t>(bytes[at])} << at * 8;
      }
    }
    words_[1] |= uint64_t{size} << 56;
  }

  // A faster constructor. Eight bytes from the start of `text` must be readable, even if it is
  // shorter.
  [[gnu::always_inline]] static Key of_padded(std::string_view text) {
    if (text.size() - 1 >= 8) return Key(text);
    Key key;
    key.words_ = {load_word(text.data()) & ~uint64_t{0} >> (8 - text.size()) * 8,
                  uint64_t{text.size()} << 56};
    return key;
  }

  // Appends another field's value if the result fits inline. Otherwise returns false, unchanged.
  [[nodiscard, gnu::always_inline]] bool try_append(const Key& part) {
    const size_t offset = (words_[1] >> 56) + 1;
    const size_t size = offset + (part.words_[1] >> 56);  // A long key's flag makes this large.
    if (size > kInlineBytes) return false;
    const UInt128 added = (UInt128{part.words_[1] << 8 >> 8} << 64 | part.words_[0]) << offset * 8;
    words_[0] |= static_cast<uint64_t>(added);
    words_[1] = (words_[1] << 8 >> 8) | static_cast<uint64_t>(added >> 64) | uint64_t{size} << 56;
    return true;
  }

  // Valid for as long as this object is.
  [[nodiscard]] std::string_view text() const {
    if (is_long()) return {std::bit_cast<const char*>(words_[0]), static_cast<uint32_t>(words_[1])};
    return {reinterpret_cast<const char*>(words_.data()), words_[1] >> 56};
  }

  [[nodiscard]] Key kept_in(Arena& arena) const {
    Key kept = *this;
    if (is_long()) kept.words_[0] = std::bit_cast<uint64_t>(arena.keep(text()).data());
    return kept;
  }

  // False only if the text lacks `byte`, which must be above 15. Always true for a long key.
  [[nodiscard, gnu::always_inline]] bool may_have(char byte) const {
    constexpr uint64_t kOnes = 0x0101010101010101;
    const auto has_in = [&](uint64_t word) {
      word ^= kOnes * static_cast<uint8_t>(byte);
      return ((word - kOnes) & ~word & kOnes << 7) != 0;
    };
    return is_long() || has_in(words_[0]) || has_in(words_[1]);
  }

  [[nodiscard]] bool is_long() const { return (words_[1] >> 63) != 0; }
  [[nodiscard]] bool ends_in_null() const { return text().ends_with(kNull[0]); }

  // The eight bytes from `at`, zero-padded, as a big-endian number, which sorts as the bytes do.
  [[nodiscard]] uint64_t bytes_from(size_t at) const {
    if (!is_long()) return static_cast<uint64_t>(big_endian() >> 8 << 8 << at * 8 >> 64);
    uint64_t word = 0;
    text().copy(reinterpret_cast<char*>(&word), sizeof word, at);
    return __builtin_bswap64(word);
  }

  [[gnu::always_inline]] friend bool operator==(const Key& left, const Key& right) {
    return left.words_[1] == right.words_[1] &&
           (left.words_[0] == right.words_[0] || (left.is_long() && has_same_text(left, right)));
  }

  [[gnu::always_inline]] friend bool operator<(const Key& left, const Key& right) {
    if (!left.is_long() && !right.is_long()) return left.big_endian() < right.big_endian();
    return left.text() < right.text();
  }

  // True only for equal keys, and for all that are short. It has no branch.
  [[nodiscard, gnu::always_inline]] bool is_identical(const Key& other) const {
    return ((words_[0] ^ other.words_[0]) | (words_[1] ^ other.words_[1])) == 0;
  }
  // Weaker than Hash, and only its high bits are good. Equal long keys may differ in it.
  [[nodiscard, gnu::always_inline]] uint64_t quick_hash() const {
    return (words_[0] * 0xD6E8FEB86659FD93 + words_[1]) * 0x9E3779B97F4A7C15;
  }

  struct Hash {
    [[gnu::always_inline]] size_t operator()(const Key& key) const {
      const uint64_t head = key.is_long() ? 0 : key.words_[0];
      return fold(fold(head ^ 0x243F6A8885A308D3) ^ key.words_[1]);
    }
  };

 private:
  static constexpr size_t kInlineBytes = 15;

  static uint64_t load_half(const char* bytes) {
    uint32_t half = 0;
    std::memcpy(&half, bytes, sizeof half);
    return half;
  }

  static uint64_t fold(uint64_t word) {
    const UInt128 product = UInt128{word} * 0x9E3779B97F4A7C15;
    return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
  }

  [[nodiscard]] UInt128 big_endian() const {
    return UInt128{__builtin_bswap64(words_[0])} << 64 | __builtin_bswap64(words_[1]);
  }
  static bool has_same_text(const Key& left, const Key& right);
  void point_to(std::string_view text);

  // Short: the bytes, then the size in the last. Long: a pointer, then size, hash and a flag.
  std::array<uint64_t, 2> words_{};
};

using KeyPart = std::optional<std::string>;  // Nothing for null.

// Appends one field's value to the text of a key.
void append_key_part(std::string& key_text, std::optional<std::string_view> value);

[[nodiscard]] std::string with_zeros_restored(std::string_view part);

// Calls `visit(field, value)` for each field of a key, with nullopt for null. `value` points into
// `key_text`, unless it contains a zero byte: then it is valid only during the call.
template <typename Visit>
void for_each_key_part(std::string_view key_text, size_t field_count, Visit visit) {
  const bool has_zeros = key_text.contains('\xC0');
  for (size_t field = 0; field < field_count; ++field) {
    const std::string_view part =
        field + 1 == field_count ? key_text : key_text.substr(0, key_text.find(Key::kSeparator));
    key_text.remove_prefix(std::min(part.size() + 1, key_text.size()));
    if (part.size() == 1 && part[0] == Key::kNull[0]) {
      visit(field, std::nullopt);
    } else if (!has_zeros || !part.contains('\xC0')) {
      visit(field, part);
    } else {
      visit(field, with_zeros_restored(part));
    }
  }
}

[[nodiscard]] std::string join_key(const std::vector<KeyPart>& parts);
[[nodiscard]] std::vector<KeyPart> split_key(std::string_view key_text, size_t field_count);

// "region=south, app=null", fit for a terminal.
[[nodiscard]] std::string describe_key(std::string_view key_text,
                                       const std::vector<std::string>& fields);

}  // namespace wmark
