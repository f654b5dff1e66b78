#pragma once

#include <cstring>
#include <string>
#include <string_view>

#include "core/decimal.hpp"
#include "core/digits.hpp"
#include "core/text.hpp"

namespace wmark {

// A text that is written again and again. It is padded, so that copying it needs no call.
class Snippet {
 public:
  static constexpr size_t kChunk = 16;

  Snippet() = default;
  explicit Snippet(std::string text) : size_(text.size()), padded_(std::move(text)) {
    padded_.resize(size_ + kChunk);
  }

  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] const char* data() const { return padded_.data(); }

 private:
  size_t size_ = 0;
  std::string padded_ = std::string(kChunk, '\0');
};

// Puts a line together in room that is known to be ample: each `put` may spoil up to kSlack bytes
// past its end.
struct Line {
  static constexpr size_t kSlack = 64;

  [[gnu::always_inline]] void put(std::string_view text) {
    std::memcpy(end, text.data(), text.size());
    end += text.size();
  }
  [[gnu::always_inline]] void put(const Snippet& snippet) {
    put_padded(snippet.data(), snippet.size());
  }
  // Snippet::kChunk bytes past the text's end must be readable.
  [[gnu::always_inline]] void put_padded(const char* from, size_t size) {
    char* const to = end;
    for (size_t at = 0; at < size; at += Snippet::kChunk)
      std::memcpy(to + at, from + at, Snippet::kChunk);
    end = to + size;
  }
  [[gnu::always_inline]] void put(Decimal value) { end = value.write(end); }
  [[gnu::always_inline]] void put_count(int64_t count) {
    if (static_cast<uint64_t>(count) < 10) {
      *end++ = static_cast<char>('0' + count);
      return;
    }
    end = write_digits(end, static_cast<uint64_t>(count));
  }
  [[gnu::always_inline]] void put_json_string(std::string_view text) {
    end = write_json_string(end, text);
  }

  char* end = nullptr;
};

}  // namespace wmark
