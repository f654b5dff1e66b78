#include "core/text.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>
#include <fmt/compile.h>

#include <algorithm>
#include <array>

#include "core/digits.hpp"

namespace wmark {

namespace {

constexpr auto kMayNeedEscape = [] {
  std::array<bool, 256> may{};
  for (size_t byte = 0; byte < may.size(); ++byte) {
    may[byte] = byte < 0x20 || byte == 0x7F || byte == 0xC2 || byte == '"' || byte == '\\';
  }
  return may;
}();

char* write_printable(char* out, std::string_view text, bool escapes_quotes) {
  for (size_t at = 0; at < text.size(); ++at) {
    auto byte = static_cast<uint8_t>(text[at]);
    if (kMayNeedEscape[byte]) [[unlikely]] {
      const auto next = static_cast<uint8_t>(at + 1 < text.size() ? text[at + 1] : 0);
      // The C1 controls take two bytes in UTF-8.
      if (byte < 0x20 || byte == 0x7F || (byte == 0xC2 && next >= 0x80 && next < 0xA0)) {
        if (byte == 0xC2) byte = static_cast<uint8_t>(text[++at]);
        out = fmt::format_to(out, FMT_COMPILE("\\u00{:x}{:x}"), byte >> 4, byte & 15);
        continue;
      }
      if (byte != 0xC2 && escapes_quotes) *out++ = '\\';
    }
    *out++ = static_cast<char>(byte);
  }
  return out;
}

}  // namespace

bool is_ascii(std::string_view text) {
  uint64_t any = 0;
  for (; text.size() >= 8; text.remove_prefix(8)) any |= load_word(text.data());
  for (const char c : text) any |= static_cast<uint8_t>(c);
  return (any & 0x8080808080808080) == 0;
}

std::string printable(std::string_view text) {
  std::string shown(text.size() * kMostBytesPerEscape, '\0');
  return {shown.data(), write_printable(shown.data(), text, false)};
}

char* write_json_string(char* out, std::string_view text) {
  *out = '"';
  out = write_printable(out + 1, text, true);
  *out = '"';
  return out + 1;
}

void append_json_string(std::string& out, std::string_view text) {
  const size_t size = out.size();
  out.resize(size + text.size() * kMostBytesPerEscape + 2);
  out.resize(static_cast<size_t>(write_json_string(&out[size], text) - out.data()));
}

std::string_view first_bytes(std::string_view text, size_t most) {
  if (text.size() <= most) return text;
  while (most > 0 && (static_cast<uint8_t>(text[most]) & 0xC0) == 0x80) --most;
  return text.substr(0, most);
}

std::string in_quotes(std::string_view text) {
  const std::string_view shown = first_bytes(text, 60);
  return fmt::format("\"{}{}\"", printable(shown), shown.size() < text.size() ? "..." : "");
}

std::string with_thousands(std::string number) {
  const size_t first_digit = number.starts_with('-') ? 1 : 0;
  for (size_t at = std::min(number.find('.'), number.size()); at > first_digit + 3; at -= 3) {
    number.insert(at - 3, ",");
  }
  return number;
}

std::string with_thousands(int64_t number) { return with_thousands(std::to_string(number)); }

std::string count_of(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_thousands(count), noun, count == 1 ? "" : "s");
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](char c) {
    return absl::ascii_isalnum(static_cast<uint8_t>(c)) ||
           std::string_view("@%+=:,./_-").contains(c);
  };
  std::string word(text);
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  if (printable(word) != word) return "$'" + absl::CEscape(word) + "'";
  return "'" + absl::StrReplaceAll(word, {{"'", R"('\'')"}}) + "'";
}

}  // namespace wmark
