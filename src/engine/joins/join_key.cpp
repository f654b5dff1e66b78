#include "engine/joins/join_key.hpp"

#include <algorithm>

namespace wmark {
namespace {

std::string_view without_zero_fraction(std::string_view value) {
  const size_t sign = value.starts_with('-') ? 1 : 0;
  const size_t point = value.find_first_not_of("0123456789", sign);
  const bool has_both_parts = point > sign && point < value.size() - 1 && value[point] == '.';
  const bool is_whole =
      has_both_parts && value.find_first_not_of('0', point + 1) == std::string::npos;
  return is_whole ? value.substr(0, point) : value;
}

}  // namespace

Key without_zero_fractions(const Key& key, std::string& room) {
  const std::string_view text = key.text();
  if (!text.contains('.')) return key;
  room.clear();
  for (size_t begin = 0; begin <= text.size();) {
    const size_t end = std::min(text.find(Key::kSeparator, begin), text.size());
    if (begin > 0) room += Key::kSeparator;
    room += without_zero_fraction(text.substr(begin, end - begin));
    begin = end + 1;
  }
  return Key(room);
}

}  // namespace wmark
