#pragma once

#include <string_view>

namespace wmark {

inline constexpr const char* kNotUtf8 = "the text is not UTF-8; save it as UTF-8, or use iconv";

[[nodiscard]] bool is_utf8(std::string_view text);

}  // namespace wmark
