#pragma once

#include <cstdint>
#include <string_view>

namespace wmark {

// CRC-64. Passing the checksum of what came before gives that of the whole, even in a later run.
[[nodiscard]] uint64_t checksum(std::string_view bytes, uint64_t before = 0);

}  // namespace wmark
