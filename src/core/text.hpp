#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace wmark {

inline constexpr std::string_view kCapitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";

[[nodiscard]] constexpr bool is_space(char c) {
  return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

[[nodiscard]] constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

[[nodiscard]] constexpr std::string_view trim_end(std::string_view text) {
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

[[nodiscard]] constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  return trim_end(text);
}

[[nodiscard]] bool is_ascii(std::string_view text);

// Escapes control characters, so that a terminal displays them and does not interpret them.
[[nodiscard]] std::string printable(std::string_view text);

inline constexpr size_t kMostBytesPerEscape = 6;

// Write a JSON string with every control character escaped, so it is safe for a terminal.
// `write_json_string` returns the end, and needs kMostBytesPerEscape per byte plus two for quotes.
char* write_json_string(char* out, std::string_view text);
void append_json_string(std::string& out, std::string_view text);

// The longest prefix of UTF-8 `text` that has at most `most` bytes and splits no character.
[[nodiscard]] std::string_view first_bytes(std::string_view text, size_t most);

// A user's value for a message: printable, quoted, and cut short if long.
[[nodiscard]] std::string in_quotes(std::string_view text);

// One word of a shell command, quoted if it needs to be.
[[nodiscard]] std::string shell_word(std::string_view text);

// "-1234567.5" becomes "-1,234,567.5".
[[nodiscard]] std::string with_thousands(std::string number);
[[nodiscard]] std::string with_thousands(int64_t number);

// "1 event", "2,500 events".
[[nodiscard]] std::string count_of(int64_t count, std::string_view noun);

}  // namespace wmark
