#include "input/formats/utf8.hpp"

#include <simdjson.h>

#include <algorithm>

namespace wmark {

bool is_utf8(std::string_view text) { return simdjson::validate_utf8(text.data(), text.size()); }

std::string as_utf8(std::string_view text) {
  std::string valid(text);
  if (!is_utf8(text))
    std::ranges::replace_if(valid, [](char c) { return static_cast<uint8_t>(c) > 0x7F; }, '?');
  return valid;
}

}  // namespace wmark
