#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace wmark {

// What a late event does to a sealed window.
enum class Policy { update, drop, side };

[[nodiscard]] constexpr std::string_view name_of(Policy policy) {
  return std::array{"update", "drop", "side"}[static_cast<size_t>(policy)];
}

}  // namespace wmark
