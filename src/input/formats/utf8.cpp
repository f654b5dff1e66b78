#include "input/formats/utf8.hpp"

#include <simdjson.h>

namespace wmark {

bool is_utf8(std::string_view text) { return simdjson::validate_utf8(text.data(), text.size()); }

}  // namespace wmark
