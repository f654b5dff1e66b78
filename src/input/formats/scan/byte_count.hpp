#pragma once

#include <string_view>

namespace wmark {

// In vector instructions chosen at run time.
[[nodiscard]] size_t count_byte(std::string_view text, char byte);

}  // namespace wmark
