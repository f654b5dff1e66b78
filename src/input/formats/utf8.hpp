#pragma once

#include <string>
#include <string_view>

namespace wmark {

inline constexpr const char* kNotUtf8 =
    "is not UTF-8; give --encoding with the input's, such as windows-1252 or utf-16";

[[nodiscard]] bool is_utf8(std::string_view text);

// The text itself, or if it is not UTF-8, with a question mark for each byte beyond ASCII.
[[nodiscard]] std::string as_utf8(std::string_view text);

}  // namespace wmark
