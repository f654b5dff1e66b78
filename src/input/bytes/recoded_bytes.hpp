#pragma once

#include <memory>
#include <string>

#include "input/bytes/byte_source.hpp"

namespace wmark {

[[nodiscard]] bool is_known_encoding(const std::string& name);

// Gives the text as UTF-8. Bytes that the encoding does not have throw an InputFault, and so does
// half a character at the end, unless the source `may_grow`.
[[nodiscard]] std::unique_ptr<ByteSource> recode(std::unique_ptr<ByteSource> source,
                                                 const std::string& encoding, bool may_grow);

}  // namespace wmark
