#include "core/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace wmark {

std::string printable(std::string_view text) {
  std::string shown;
  for (size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<uint8_t>(text[at]);
    const auto next = static_cast<uint8_t>(at + 1 < text.size() ? text[at + 1] : 0);
    if (byte < 0x20 || byte == 0x7F) {
      shown += fmt::format("\\u{:04x}", byte);
    } else if (byte == 0xC2 && next >= 0x80 && next < 0xA0) {  // The C1 controls, in UTF-8.
      shown += fmt::format("\\u{:04x}", next);
      ++at;
    } else {
      shown += text[at];
    }
  }
  return shown;
}

void append_json_string(std::string& out, std::string_view text) {
  const auto may_need_escape = [](uint8_t c) {
    return c < 0x20 || c == '"' || c == '\\' || c == 0x7F || c == 0xC2;
  };
  out += '"';
  if (std::ranges::none_of(text, may_need_escape)) {
    out += text;
  } else {
    std::string escaped;
    for (const char c : text) {
      if (c == '"' || c == '\\') escaped += '\\';
      escaped += c;
    }
    out += printable(escaped);
  }
  out += '"';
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

}  // namespace wmark
