#pragma once

#include <cstdint>
#include <string_view>

namespace wmark {

// CRC-64. To extend a checksum, pass the earlier result as `before`. Stable across runs.
[[nodiscard]] uint64_t checksum(std::string_view bytes, uint64_t before = 0);

}  // namespace wmark
