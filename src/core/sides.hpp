#pragma once

#include <array>
#include <string>
#include <string_view>

#include "core/key.hpp"

namespace wmark {

// The two inputs of a join.
inline constexpr std::array<std::string_view, 2> kSideNames{"left", "right"};

// Qualifies a partition's name with its join side, such as "left/3".
[[nodiscard]] inline std::string partition_of_side(size_t side, std::string_view partition) {
  return std::string(kSideNames[side])
      .append("/")
      .append(partition == Key::kNull ? "null" : partition);
}

}  // namespace wmark
